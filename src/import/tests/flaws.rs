//! A flaw in something optional costs a warning, and never the model.

use super::*;

const CORNERS: &str = "0 0 0\n2 0 0\n2 1.5 0\n0 1.5 0\n";

fn ply_with(properties: &[&str], body: &str) -> String {
    let more: String = properties.iter().map(|name| format!("property float {name}\n")).collect();
    String::from_utf8(ply("ascii", body.as_bytes())).unwrap().replace("element face", &format!("{more}element face"))
}

fn gltf_with(change: impl FnOnce(&mut Value)) -> String {
    let mut document = gltf();
    change(&mut document);
    document.to_string()
}

fn with_attribute(name: &str, shape: &str, count: usize, values: &[f32]) -> String {
    gltf_with(|document| {
        let accessor = add_accessor(document, shape, count, values);
        document["meshes"][0]["primitives"][0]["attributes"][name] = accessor.into();
    })
}

#[test]
fn the_square_is_drawn_and_the_flaw_is_named_with_its_place() {
    let stl = |name: usize| squares().into_iter().filter(|(name, _)| *name == "a.stl").nth(name).unwrap().1;
    let (text_stl, mut uncounted_stl) = (String::from_utf8(stl(0)).unwrap(), stl(1));
    uncounted_stl[80] = 0;
    let normals = ["nx", "ny", "nz"];
    let binary_ply = ply("binary_little_endian", &[floats(&SQUARE, f32::to_le_bytes), vec![4, 0, 1, 2, 3]].concat());
    let at = binary_ply.windows(6).position(|word| word == b"face 1").unwrap();
    let uncounted_ply = [&binary_ply[..at], b"face 0", &binary_ply[at + 6..]].concat();
    let cases: Vec<(&str, Vec<u8>, &str)> = vec![
        ("a.obj", OBJ.replace("vn 0 0 1", "vn 0 0").into(), "normal (line 5)"),
        ("a.obj", OBJ.replace("vn 0 0 1", "vn -1.#IND -1.#IND -1.#IND").into(), "normal (line 5)"),
        ("a.obj", OBJ.replace("//1", "//7").into(), "normal (line 6, and 3 more)"),
        ("a.obj", format!("vt nan x\n{}", OBJ.replace("//", "/1/")).into(), "texture coordinate (line 1)"),
        ("a.obj", format!("vt 0 0\n{}", OBJ.replace("2//", "2/0/")).into(), "texture coordinate (line 7"),
        ("a.obj", OBJ.replace("v 2 0 0", "v 2 0 0 1 nan 0").into(), "colour (line 2)"),
        ("a.obj", format!("{OBJ}f 1 2\nf\n").into(), "three corners (line 7, and 1 more)"),
        (
            "a.ply",
            ply_with(&normals, "0 0 0 0 0 1\n2 0 0 0\n2 1.5 0 1.#QNAN 0 0\n0 1.5 0 0 0 1\n4 0 1 2 3\n").into(),
            "normal (vertex 1, and 1 more)",
        ),
        (
            "a.ply",
            ply_with(&["red", "green", "blue"], "0 0 0 1 1 1\n2 0 0 x 0 0\n2 1.5 0 1 1 1\n0 1.5 0 1 1 1\n4 0 1 2 3\n")
                .into(),
            "colour (vertex 1)",
        ),
        ("a.ply", ply_with(&[], &format!("{CORNERS}4 0 1 2 3 9\n")).into(), "extra values (face 0)"),
        (
            "a.ply",
            ply_with(&[], &format!("{CORNERS}2 0 1\n4 0 1 2 3\n")).replace("face 1", "face 2").into(),
            "three corners (face 0)",
        ),
        (
            "a.ply",
            ply_with(&[], &format!("{CORNERS}3 0 1 2\n3 0 2 3\n")).replace("face 1", "face 0").into(),
            "never filled in",
        ),
        (
            "a.ply",
            ply_with(&["red", "green", "blue"], "0 0 0 1\n2 0 0 1 1 1\n2 1.5 0\n1 1 1\n0 1.5 0 1 1 1\n4 0 1\n2 3\n")
                .into(),
            "colour (vertex 0)",
        ),
        (
            "a.gltf",
            gltf_with(|file| file["materials"] = json!([{"emissiveFactor": [0, null]}])).into(),
            "colour (material 0)",
        ),
        (
            "a.gltf",
            gltf_with(|file| file["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = (-1).into()).into(),
            "normal (mesh 0)",
        ),
        ("a.ply", uncounted_ply, "never filled in"),
        ("a.off", format!("NOFF\n4 1 0\n{CORNERS}4 0 1 2 3\n").into(), "normal (vertex 0, and 3 more)"),
        ("a.off", format!("OFF\n4 0 0\n{CORNERS}4 0 1 2 3\n").into(), "never filled in"),
        ("a.off", format!("OFF\n4 1 0\n{CORNERS}4 0 1 2 3 nan 0 0\n").into(), "colour (line 7)"),
        ("a.stl", uncounted_stl, "never filled in"),
        ("a.stl", text_stl.replacen("vertex 2 0 0", "vertex 2 0 0 1", 1).into(), "extra values (line 5)"),
        (
            "a.stl",
            text_stl
                .replace("endsolid", "facet normal 0 0 1 outer loop vertex 0 0 0 endloop endfacet\nendsolid")
                .into(),
            "three corners (line 16)",
        ),
        ("a.gltf", with_attribute("NORMAL", "VEC3", 1, &[0.0, 0.0, 1.0]).into(), "normal (mesh 0)"),
        (
            "a.gltf",
            with_attribute("TEXCOORD_0", "VEC2", 4, &[f32::NAN; 8]).into(),
            "texture coordinate (vertex 0, and 3 more)",
        ),
        ("a.gltf", with_attribute("COLOR_0", "SCALAR", 4, &[0.0; 4]).into(), "colour (mesh 0)"),
        (
            "a.gltf",
            gltf_with(|file| file["meshes"][0]["primitives"][0]["material"] = 3.into()).into(),
            "material that does not exist",
        ),
        (
            "a.gltf",
            gltf_with(|file| file["materials"] = json!([{"normalTexture": {"index": 2}}])).into(),
            "texture 2, which",
        ),
        (
            "a.gltf",
            gltf_with(|file| file["nodes"][0]["camera"] = 0.into()).into(),
            "camera that does not exist (node 0)",
        ),
        (
            "a.gltf",
            gltf_with(|file| file["extensionsRequired"] = json!(["KHR_materials_iridescence"])).into(),
            "KHR_materials_iridescence",
        ),
    ];
    for (name, bytes, expected) in cases {
        let model = read(name, bytes).unwrap_or_else(|error| panic!("{expected}: {error}"));
        assert_eq!(areas(&model), [3.0; 2], "{name}: {expected}");
        assert!(
            model.warnings.len() == 1 && model.warnings[0].contains(expected),
            "{name}: {expected}: {:?}",
            model.warnings
        );
        assert_eq!(crate::testing::baked(model.clone()).warnings(), model.warnings);
    }
}

#[test]
fn comments_among_the_numbers_change_nothing() {
    for (name, text) in [
        ("a.ply", ply_with(&[], &format!("comment corners\n{CORNERS}obj_info faces\n4 0 1 2 3 {{ a square }}\n"))),
        ("a.off", format!("OFF\n4 1 0\n// corners\n{CORNERS}4 0 1 2 3 // a square\n")),
        ("a.obj", OBJ.replace("-1//1", "-1//1 // a square")),
    ] {
        let model = read(name, text).unwrap();
        assert_eq!((areas(&model), model.warnings), (vec![3.0; 2], vec![]), "{name}");
    }
}

#[test]
fn bad_positions_truncation_and_lying_counts_stay_errors() {
    assert_fails(
        read("a.ply", ply_with(&[], "0 0 0\n2 0\n2 1.5 0\n0 1.5 0\n4 0 1 2 3\n")),
        "vertex 1: line 12: the number of values",
    );
    assert_fails(read("a.ply", ply_with(&[], "0 0 0\n2 x 0\n2 1.5 0\n0 1.5 0\n4 0 1 2 3\n")), "\"x\" is not a number");
    assert_fails(read("a.ply", ply_with(&[], &format!("{CORNERS}4 0 1 2"))), "ends too early");
    let colored = ply_with(&[], &format!("{CORNERS}3 0 1 2 9\n3 0 2 1"));
    let colored = colored.replace("face 1", "face 2").replace("end_header", "property uchar red\nend_header");
    assert_fails(read("a.ply", colored), "ends too early");
    assert_fails(read("a.off", format!("OFF\n5 1 0\n{CORNERS}3 0 1 2\n3 0 2 3\n")), "faces follow after 4");
    assert_fails(read("a.fbx", containers::fbx("", "").trim_end().trim_end_matches('}')), "ends too early");
    assert_fails(read("a.off", format!("OFF\n4 2 0\n{CORNERS}4 0 1 2 3\n")), "ends before its 2 faces");
    assert_fails(read("a.stl", [&[1; 80][..], &[1, 0, 0, 0], &[0; 100]].concat()), "counts 1 triangles");
    let cut = gltf_with(|file| {
        file["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = add_accessor(file, "VEC3", 4, &[1.0; 12]).into();
        file["bufferViews"][1]["byteLength"] = 96.into();
    });
    assert_fails(read("a.gltf", cut), "buffer view 1");
}

#[test]
fn gltf_1_is_named() {
    assert_fails(read("a.gltf", r#"{"asset": {"version": "1.0"}, "scene": "main", "nodes": {}}"#), "glTF 1.0");
    assert_fails(read("a.glb", b"glTF\x01\0\0\0\x20\0\0\0"), "glTF 1.0");
}

#[test]
fn a_node_with_two_parents_is_shown_twice_and_a_centre_moves_all() {
    let text = gltf_with(|file| {
        file["scenes"][0]["nodes"] = json!([0, 1]);
        file["nodes"] = json!([{"children": [2]}, {"children": [2], "translation": [0, 0, 1]}, {"mesh": 0}]);
        file["extensionsRequired"] = json!(["CESIUM_RTC"]);
        file["extensions"] = json!({"CESIUM_RTC": {"center": [5e6, 0, 0]}});
    });
    let model = read("a.gltf", text).unwrap();
    assert_eq!((model.triangle_count(), model.bounds().max), (4, DVec3::new(5e6 + 2.0, 1.5, 1.0)));
    let doubling = (1..=40).map(|next| json!({"children": [next, next]})).chain([json!({"mesh": 0})]);
    assert_fails(read("a.gltf", gltf_with(|file| file["nodes"] = doubling.collect())), "copies");
}

#[test]
fn a_name_in_a_legacy_code_page_is_explained() {
    let obj = [b"mtllib \xb5\xd8\xd0\xce.mtl\n", OBJ.as_bytes()].concat();
    let warnings = read_among(&[("a.obj", &obj), ("\u{5730}\u{5f62}.mtl", b"newmtl a")]).0.unwrap().warnings;
    assert!(
        warnings[0].contains("code page") && warnings[0].contains("UTF-8") && !warnings[0].contains('/'),
        "{warnings:?}"
    );
}

#[test]
fn the_asset_tells_of_a_texture_that_breaks_off() {
    let (obj, whole) = (format!("mtllib a.mtl\nusemtl a\nvt 0 0\n{OBJ}"), png(&[[9; 4]; 64]));
    let files: [(&str, &[u8]); 3] =
        [("a.obj", obj.as_bytes()), ("a.mtl", b"newmtl a\nmap_Kd a.png"), ("a.png", &whole[..whole.len() - 24])];
    let asset = crate::testing::baked(read_among(&files).0.unwrap());
    assert!(asset.warnings().len() == 1 && asset.warnings()[0].contains("a.png"), "{:?}", asset.warnings());
}

#[test]
fn a_library_that_a_failed_export_left_empty_is_not_passed_over() {
    let obj = format!("mtllib a.mtl\nusemtl brick\n{OBJ}");
    let warnings = read_among(&[("a.obj", obj.as_bytes()), ("a.mtl", b"")]).0.unwrap().warnings;
    assert!(warnings.len() == 1 && warnings[0].contains(r#""brick", which no library has"#), "{warnings:?}");
}
