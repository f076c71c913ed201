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
    ModellingMode "Model",
    FoliageMode "Foliage",
    SculptMode "Sculpt",
    Play "Play or pause",
    Rewind "Rewind",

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
    Scatter "Scatter on the selection",
    RemoveFoliageType "Remove the type and its plants",

    OrbitCamera "Orbit",
    FlyCamera "Fly",
    FollowCamera "Follow a spring arm",
    FrameAll "Frame all",
    FrameSelection "Frame the selection",
    FirstCamera "Back to the first camera",
    Orthographic "Orthographic or perspective",
    RecordPath "Record a path, or stop",
    FlyForward "Fly forward",
    FlyBack "Fly back",
    FlyLeft "Fly left",
    FlyRight "Fly right",
    FlyUp "Fly up",
    FlyDown "Fly down",

    NextView "Next debug view",
    PreviousView "Previous debug view",
    MoreDetail "Halve the error",
    LessDetail "Double the error",
    NextTraversal "Other traversal",
    NextRasteriser "Next rasteriser",
    Occlusion "Occlusion on or off",
    Shadows "Shadows on or off",
    FreezeCulling "Freeze or release culling",
    RestartDevice "Restart the graphics device",
    HidePanels "Hide or show the panels",
    Help "Keys and mouse",
}
