//! FBX and 3MF.

use std::io::{Cursor, Write};

use super::colors::color_of;
use super::*;

/// The square in metres, as the object 1 under the node 2.
pub(super) fn fbx(objects: &str, connections: &str) -> String {
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{ FBXVersion: 7400 }}
GlobalSettings: {{ Properties70: {{
    P: "UpAxis", "int", "Integer", "", 1
    P: "UpAxisSign", "int", "Integer", "", 1
    P: "FrontAxis", "int", "Integer", "", 2
    P: "FrontAxisSign", "int", "Integer", "", 1
    P: "CoordAxis", "int", "Integer", "", 0
    P: "CoordAxisSign", "int", "Integer", "", 1
    P: "UnitScaleFactor", "double", "Number", "", 100
}} }}
Objects: {{
    Geometry: 1, "Geometry::square", "Mesh" {{
        Vertices: *12 {{ a: 0,0,0,2,0,0,2,1.5,0,0,1.5,0 }}
        PolygonVertexIndex: *4 {{ a: 0,1,2,-4 }}
        LayerElementUV: 0 {{
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            UV: *8 {{ a: 0,0.25,1,0,1,1,0,1 }}
        }}
    }}
    Model: 2, "Model::wall", "Mesh" {{ }}
    {objects}
}}
Connections: {{
    C: "OO", 1, 2
    C: "OO", 2, 0
    {connections}
}}
"#
    )
}

fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let relations = br#"<Relationships><Relationship Id="a" Target="/3D/a.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"#;
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("_rels/.rels", &relations[..])].iter().chain(parts) {
        archive.start_file(*name, zip::write::SimpleFileOptions::default().compression_level(Some(6))).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn model_part(unit: &str, resources: &str, build: &str) -> Vec<u8> {
    format!(r#"<model unit="{unit}"><resources>{resources}</resources><build>{build}</build></model>"#).into()
}

/// The object 1. Each of its triangles gets these attributes.
fn square_object(attributes: [&str; 2]) -> String {
    let vertices = SQUARE.map(|[x, y, z]| format!(r#"<vertex x="{x}" y="{y}" z="{z}"/>"#)).concat();
    let [first, second] = attributes;
    let triangles = format!(r#"<triangle v1="0" v2="1" v3="2" {first}/><triangle v1="0" v2="2" v3="3" {second}/>"#);
    format!(
        r#"<object id="1" name="wall"><mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh></object>"#
    )
}

/// The square, stood up so that it ends where the other formats have it.
pub(super) fn flat_3mf() -> Vec<u8> {
    let build = r#"<item objectid="1" transform="1 0 0 0 0 1 0 -1 0 0 0 0"/>"#;
    zipped(&[("3D/a.model", &model_part("meter", &square_object(["", ""]), build))])
}

#[test]
fn an_fbx_has_its_instances_materials_unit_and_axes() {
    let objects = r#"Model: 3, "Model::copy", "Mesh" { Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A", 0,0,10 } }
    Material: 4, "Material::red", "" { Properties70: { P: "DiffuseColor", "Color", "", "A", 1,0,0 } }
    Material: 5, "Material::brick", "" { }
    Texture: 6, "Texture::brick", "" { RelativeFilename: "maps\brick.png" }"#;
    let connections = r#"C: "OO", 1, 3
    C: "OO", 3, 2
    C: "OO", 5, 2
    C: "OO", 4, 3
    C: "OP", 6, 5, "DiffuseColor""#;
    let in_centimetres_with_z_up = fbx(objects, connections)
        .replace(r#""UpAxis", "int", "Integer", "", 1"#, r#""UpAxis", "int", "Integer", "", 2"#)
        .replace(r#""FrontAxis", "int", "Integer", "", 2"#, r#""FrontAxis", "int", "Integer", "", 1"#)
        .replace(r#""FrontAxisSign", "int", "Integer", "", 1"#, r#""FrontAxisSign", "int", "Integer", "", -1"#)
        .replace(r#""", 100"#, r#""", 1"#);
    let brick = png(&[[200, 120, 40, 255]]);
    let (model, side_files) = read_among(&[("a.fbx", in_centimetres_with_z_up.as_bytes()), ("maps/brick.png", &brick)]);
    let model = model.unwrap();
    assert!(model.bounds().size().abs_diff_eq(DVec3::new(0.02, 0.1, 0.015), 1e-9) && model.bounds().max.y > 0.09);
    assert_eq!((color_of(&model, 0), model.meshes[0].uvs[0], side_files), ([200, 120, 40], [0.0, 0.75], 1));
    assert_eq!(model.materials[usize::from(model.meshes[1].material_of(0))].base_color, [1.0, 0.0, 0.0, 1.0]);
    assert_eq!((model.nodes[2].name.as_str(), model.nodes[2].parent), ("copy", Some(1)));

    assert_fails(read("a.fbx", fbx("", "").replace("2,-4", "2,-9")), "it is damaged");
    assert_fails(read("a.fbx", "Not FBX at all"), "FBX");
}

#[test]
fn a_3mf_has_its_parts_colours_textures_unit_and_axes() {
    let groups = r##"<basematerials id="5"><base name="clay" displaycolor="#C87828"/></basematerials>
        <m:colorgroup id="6"><m:color color="#FF0000"/><m:color color="#0000FF"/></m:colorgroup>
        <m:texture2d id="7" path="/3D/A.png" contenttype="image/png"/>
        <m:texture2dgroup id="8" texid="7"><m:tex2coord u="0.5" v="0.25"/></m:texture2dgroup>"##;
    let read_with = |attributes: [&str; 2]| {
        let assembly = r#"<object id="1" name="house"><components><component objectid="1" p:path="/3D/b.model"/>
            <component objectid="1" p:path="/3D/b.model" transform="1 0 0 0 1 0 0 0 1 0 0 10"/></components></object>"#;
        let root = model_part("millimeter", assembly, r#"<item objectid="1"/>"#);
        let other = model_part("millimeter", &format!("{groups}{}", square_object(attributes)), "");
        read("a.3mf", zipped(&[("3D/a.model", &root), ("3D/b.model", &other), ("3D/a.png", &png(&[[0, 99, 0, 255]]))]))
            .unwrap()
    };
    let model = read_with([r#"pid="5" p1="0""#, r#"pid="6" p1="1" p2="0" p3="0""#]);
    assert_eq!([0, 1].map(|triangle| color_of(&model, triangle)), [[200, 120, 40], [0, 0, 255]]);
    assert_eq!(model.nodes.iter().map(|node| node.name.as_str()).collect::<Vec<_>>(), ["", "house", "wall", "wall"]);
    let bounds = model.bounds();
    assert!(
        bounds.min.abs_diff_eq(DVec3::new(0.0, 0.0, -0.0015), 1e-9)
            && bounds.max.abs_diff_eq(DVec3::new(0.002, 0.01, 0.0), 1e-9)
    );

    let model = read_with([r#"pid="8" p1="0""#, r#"pid="6" p1="9""#]);
    assert_eq!(
        (color_of(&model, 0), model.meshes[0].uvs[model.meshes[0].triangles[0][0] as usize]),
        ([0, 99, 0], [0.5, 0.75])
    );
    assert!(model.warnings[0].contains("colour (triangle 1 of object 1)"), "{:?}", model.warnings);
}

#[test]
fn a_3mf_that_stands_for_too_much_is_refused() {
    let of = |resources: &str| {
        read("a.3mf", zipped(&[("3D/a.model", &model_part("meter", resources, r#"<item objectid="2"/>"#))]))
    };
    let holder = |id: u32, held: u32| {
        format!(
            r#"<object id="{id}"><components><component objectid="{held}"/><component objectid="{held}"/></components></object>"#
        )
    };
    assert_fails(of(&holder(2, 2)), "contains itself");
    let doubling: String =
        (2..40).map(|id| holder(id, id + 1)).chain([holder(40, 1), square_object(["", ""])]).collect();
    assert_fails(of(&doubling), "nodes");
    assert_fails(of(&" ".repeat(24 << 20)), "inflates to more than");
}

#[test]
fn an_fbx_has_its_tangents_with_their_sign() {
    let layer = |kind: &str, values: &str| {
        format!(
            "LayerElement{kind}: 0 {{\nMappingInformationType: \"AllSame\"\nReferenceInformationType: \"Direct\"\n\
             {kind}s: *3 {{ a: {values} }}\n}}\n"
        )
    };
    let layers = layer("Normal", "0,0,1") + &layer("Tangent", "0,1,0") + &layer("Binormal", "1,0,0");
    let elements = ["Normal", "UV", "Tangent", "Binormal"]
        .map(|kind| format!("LayerElement: {{\nType: \"LayerElement{kind}\"\nTypedIndex: 0\n}}\n"));
    let with_layers = format!("{layers}Layer: 0 {{\n{}}}\nPolygonVertexIndex:", elements.concat());
    let model = read("a.fbx", fbx("", "").replacen("PolygonVertexIndex:", &with_layers, 1)).unwrap();
    assert_eq!(model.meshes[0].tangents, [[0.0, 1.0, 0.0, -1.0]; 4]);
}
