//! Every action of the viewer, by the name that key bindings use.

macro_rules! commands {
    ($($name:ident $label:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command {
            $($name,)*
        }

        impl Command {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }

            /// For menus and buttons.
            pub fn label(self) -> &'static str {
                match self {
                    $(Self::$name => $label,)*
                }
            }
        }
    };
}

commands! {
    New "New scene",
    Open "Open…",
    OpenDemo "Open the demo",
    AddFile "Add a mesh, prefab or heightmap…",
    Save "Save",
    SaveAs "Save as…",
    ExportGlb "Export the selection as GLB…",
    Screenshot "Save a screenshot…",
    SavePicture "Save a picture…",
    SaveOrthophoto "Save an orthophoto…",
    ExportMeasurements "Export the measurements…",
    ExportProfile "Export the profile…",
    Pack "Pack into a folder…",
    CopyRenderLine "Copy the render command",
    CancelJob "Cancel the opening or export",
    Quit "Quit",

    Undo "Undo",
    Redo "Redo",
    AddNode "Add an empty node",
    AddTerrain "Add flat terrain",
    Duplicate "Duplicate",
    Delete "Delete",
    Attach "Attach to…",
    Detach "Detach",
    AddSpringArm "Add a spring arm",
    AddIk "Add IK",
    ReachFor "Reach for a node…",
    SelectParent "Select the parent",
    Cancel "Cancel",
    MoveTool "Move",
    TurnTool "Turn",
    ScaleTool "Scale",
    SelectMode "Select",
    MeasureMode "Measure",
    SectionMode "Section",
    ModellingMode "Model",
    FoliageMode "Foliage",
    SculptMode "Sculpt",
    Play "Play or pause",
    Rewind "Rewind",

    Find "Find a part",
    Hide "Hide",
    Isolate "Isolate",
    Ghost "Ghost",
    GhostOthers "Ghost the rest",
    ShowAll "Show all",

    MeasurePoint "Point",
    MeasureDistance "Distance",
    MeasurePath "Path",
    MeasureAngle "Angle",
    MeasureArea "Area",
    AddNote "Note",
    FinishMeasurement "Finish",
    SnapToVertices "Snap to vertices",

    CutLevel "Cut level",
    CutUpright "Cut upright",
    CutBox "Cut a box",
    FlipSection "Keep the other side",
    FaceSection "Look at the cut",
    RemoveSection "Remove the section",
    Sections "Sections",

    Accept "Accept",
    Extrude "Extrude",
    Subdivide "Subdivide",
    Displace "Displace",
    Weld "Weld",
    Simplify "Simplify",
    EditTriangle "Edit a triangle",
    ProjectUvs "Project UVs",
    TransformUvs "Transform UVs",
    BakeMaps "Bake maps",
    Convert "Convert",
    AddBox "Box",
    AddSphere "Sphere",
    AddCylinder "Cylinder",
    AddCone "Cone",
    AddTorus "Torus",
    AddPlane "Plane",

    SmallerBrush "Smaller brush",
    LargerBrush "Larger brush",
    InvertBrush "Invert the brush",
    SmoothingBrush "Smooth",
    AddFoliageType "New type from the selection",
    Scatter "Scatter on the selection",
    RemoveFoliageType "Remove the type and its plants",

    OrbitCamera "Orbit",
    FlyCamera "Fly",
    WalkCamera "Walk",
    FollowCamera "Follow a spring arm",
    FrameAll "Frame all",
    FrameSelection "Frame the selection",
    FirstCamera "Back to the first camera",
    Orthographic "Orthographic",
    ViewFront "Front",
    ViewBack "Back",
    ViewLeft "Left",
    ViewRight "Right",
    ViewTop "Top",
    ViewBottom "Bottom",
    ViewCorner "Corner",
    AddBookmark "Bookmark this view",
    NextBookmark "Next bookmark",
    RecordPath "Record a path, or stop",
    FlyForward "Fly forward",
    FlyBack "Fly back",
    FlyLeft "Fly left",
    FlyRight "Fly right",
    FlyUp "Fly up",
    FlyDown "Fly down",

    LookLit "Lit",
    LookColors "Plain colours",
    LookClay "Clay",
    LookHeight "By height",
    LookWireframe "Wireframe",
    Edges "Edges",
    GroundGrid "Ground grid",
    ScaleBar "Scale bar",
    SunMode "Drag the sun",
    ResetSun "Put the sun back",
    BackgroundStudio "Studio",
    BackgroundSky "Sky",
    BackgroundColor "A colour",
    BackgroundTransparent "Transparent",
    UpY "Y up",
    UpZ "Z up",
    UpX "X up",
    UpMinusY "-Y up",
    UpMinusZ "-Z up",
    UpMinusX "-X up",
    Shadows "Shadows",
    AmbientOcclusion "Ambient occlusion",
    AntiAliasing "Anti-aliasing",
    AllOpaque "All opaque",

    NextView "Next debug view",
    PreviousView "Previous debug view",
    MoreDetail "Halve the error",
    LessDetail "Double the error",
    NextTraversal "Other traversal",
    NextRasteriser "Next rasteriser",
    Occlusion "Occlusion culling",
    FreezeCulling "Freeze culling",
    RestartDevice "Restart the graphics device",
    NextTab "Next tab",
    HidePanels "Hide the panels",
    Help "Keys and mouse",
}
