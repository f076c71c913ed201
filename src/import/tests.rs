use base64::Engine;
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::*;
use crate::testing::{Random, assert_fails};

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.5, 0.0], [0.0, 1.5, 0.0]];
const OBJ: &str = "v 0 0 0\nv 2 0 0\nv 2 1.5 0\nv 0 1.5 0\nvn 0 0 1\nf 1//1 2//1 -2//1 -1//1\n";

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Model> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    import(folder.path().join(name))
}

fn ply(format: &str, body: &[u8]) -> Vec<u8> {
    let vertices = "element vertex 4\nproperty float x\nproperty float y\nproperty float z";
    let header = format!(
        "ply\nformat {format} 1.0\n{vertices}\nelement face 1\nproperty list uchar uchar vertex_indices\nend_header\n"
    );
    [header.as_bytes(), body].concat()
}

fn floats(values: &[[f32; 3]], encode: fn(f32) -> [u8; 4]) -> Vec<u8> {
    values.as_flattened().iter().flat_map(|&value| encode(value)).collect()
}

fn gltf() -> Value {
    let data = base64::engine::general_purpose::STANDARD.encode(floats(&SQUARE, f32::to_le_bytes));
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}],
        "buffers": [{"byteLength": 48, "uri": format!("data:;base64,{data}")}],
    })
}

/// The same square in every format.
fn squares() -> Vec<(&'static str, Vec<u8>)> {
    let halves = [[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|corner| SQUARE[corner]));
    let vertex = |[x, y, z]: [f32; 3]| format!("vertex {x} {y} {z}\n");
    let text_facets = halves
        .map(|corners| format!("facet normal 0 0 1\nouter loop\n{}endloop\nendfacet\n", corners.map(vertex).concat()));
    let binary_facets = halves.map(|corners| [vec![0; 12], floats(&corners, f32::to_le_bytes), vec![0; 2]].concat());
    let face = vec![4, 0, 1, 2, 3];
    vec![
        ("a.obj", OBJ.into()),
        ("a.OBJ", format!("\u{feff}{}", OBJ.replace('\n', "\r").replace(' ', "\t")).into()),
        ("a.obj", format!("\u{feff}{OBJ}").encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("a.ply", ply("ascii", b"0 0 0\n2 0 0\n2 1.5 0\n0 1.5 0\n4 0 1 2 3\n")),
        ("a.ply", ply("binary_little_endian", &[floats(&SQUARE, f32::to_le_bytes), face.clone()].concat())),
        ("a.ply", ply("binary_big_endian", &[floats(&SQUARE, f32::to_be_bytes), face].concat())),
        ("a.stl", format!("solid a\n{}endsolid a\n", text_facets.concat()).into()),
        ("a.stl", [format!("{:80}\x02\0\0\0", "solid, though binary").into(), binary_facets.concat()].concat()),
        ("a.off", b"OFF\n4 1 0\n0 0 0\n2 0 0\n2 1.5 0\n0 1.5 0\n4 0 1 2 3\n".into()),
        ("a.gltf", gltf().to_string().into()),
    ]
}

/// Twice each triangle's area, signed by whether it faces +Z.
fn areas(model: &Model) -> Vec<f32> {
    let mesh = &model.meshes[0];
    let corners =
        mesh.triangles.iter().map(|corners| corners.map(|corner| Vec3::from(mesh.positions[corner as usize])));
    corners.map(|[a, b, c]| (b - a).cross(c - a).z).collect()
}

#[test]
fn every_format_gives_the_same_square() {
    for (name, bytes) in squares() {
        let model = read(name, bytes).unwrap();
        assert_eq!((areas(&model), model.bounds().max), (vec![3.0; 2], DVec3::new(2.0, 1.5, 0.0)), "{name}");
    }
}

#[test]
fn damaged_files_give_an_error_that_names_them_or_a_valid_model() {
    let mut random = Random(1);
    for (name, bytes) in squares() {
        for _ in 0..300 {
            let (mut damaged, at) = (bytes.clone(), random.below(bytes.len()));
            match random.below(3) {
                0 => damaged.truncate(at),
                1 => damaged[at] = random.below(256) as u8,
                _ => _ = damaged.splice(at..at, *b"99999999"),
            }
            match read(name, damaged) {
                Ok(model) => model.validate().unwrap(),
                failure => assert_fails(failure, name),
            }
        }
    }
}

#[test]
fn a_concave_polygon_is_covered_once() {
    let model =
        read("a.obj", "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 3 4 0\nv 3 1 0\nv 1 1 0\nv 1 4 0\nv 0 4 0\nf 1 2 3 4 5 6 7 8")
            .unwrap();
    assert_eq!(areas(&model).iter().map(|area| area.abs()).sum::<f32>(), 20.0);
}

#[test]
fn survey_coordinates_keep_their_precision() {
    let model = read("a.obj", "v 5000000.001 0 0\nv 5000000.003 0 0\nv 5000000.001 0.002 0\nf 1 2 3").unwrap();
    assert!((model.bounds().size().x - 0.002).abs() < 1e-8);
}

#[test]
fn a_gltf_keeps_its_node_tree() {
    let mut document = gltf();
    document["nodes"] = json!([{"translation": [10, 0, 0], "children": [1, 2]}, {"mesh": 0, "scale": [2, 2, 2]}, {"mesh": 0, "name": "second"}]);
    let model = read("a.gltf", document.to_string()).unwrap();
    assert_eq!((model.meshes.len(), model.triangle_count(), model.bounds().max.x), (1, 4, 14.0));
    assert_eq!((model.nodes[2].name.as_str(), model.nodes[2].parent), ("second", Some(0)));
}

#[test]
fn errors_give_the_place_and_the_cause() {
    assert_fails(read("a.obj", OBJ.replace("2 1.5", "nan 1.5")), "a.obj: line 3: the position [NaN, 1.5, 0] is NaN");
    assert_fails(read("a.obj", OBJ.replace("1.5", "1,5")), "comma");
    assert_fails(read("a.obj", OBJ.replace("-1//1", "9")), "line 6: the face uses vertex 9");
    assert_fails(read("a.ply", ply("binary_little_endian", &[0; 30])), "vertex 2: the file ends too early");
    assert_fails(read("a.stl", ""), "the file is empty");
    assert_fails(read("a.fbx", "?"), "unknown kind of file");
    assert_fails(import("missing.ply"), "missing.ply: ");
    for (key, value, expected) in [
        ("extensionsRequired", json!(["EXT_unheard_of"]), "EXT_unheard_of"),
        ("nodes", json!([{"children": [0]}]), "its own ancestor"),
        ("buffers", json!([{"uri": "gone.bin"}]), "gone.bin"),
        ("bufferViews", json!([{"buffer": 0, "byteLength": 40}]), "holds 3"),
    ] {
        let mut document = gltf();
        document[key] = value;
        assert_fails(read("a.gltf", document.to_string()), expected);
    }
}
