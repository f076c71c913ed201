mod colors;
mod containers;
mod flaws;
mod parts;
mod sharing;
mod slices;
mod udim;

use base64::Engine;
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::*;
use crate::mesh::{Alpha, Map, Material, Wrap};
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
        ("a.fbx", containers::fbx("", "").into()),
        ("a.3mf", containers::flat_3mf()),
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
    assert_fails(read("a.dwg", "?"), "unknown kind of file");
    assert_fails(import("missing.ply"), "missing.ply: ");
    for (key, value, expected) in [
        ("extensionsRequired", json!(["EXT_unheard_of"]), "EXT_unheard_of"),
        ("extensionsRequired", json!(["ACME_materials_unheard_of"]), "ACME_materials_unheard_of"),
        ("nodes", json!([{"children": [0]}]), "its own ancestor"),
        ("buffers", json!([{"uri": "gone.bin"}]), "gone.bin"),
        ("bufferViews", json!([{"buffer": 0, "byteLength": 40}]), "holds 3"),
    ] {
        let mut document = gltf();
        document[key] = value;
        assert_fails(read("a.gltf", document.to_string()), expected);
    }
}

fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_raw(pixels.len() as u32, 1, pixels.as_flattened().to_vec())
        .unwrap()
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

/// Imports the first of several files, and gives its side files that exist too.
fn read_among(files: &[(&str, &[u8])]) -> (Result<Model>, usize) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let path = folder.path().join(files[0].0);
    (import(&path), side_files(&path).unwrap().iter().filter(|file| file.is_file()).count())
}

#[test]
fn an_obj_finds_its_materials_and_images_however_they_are_named() {
    let obj = format!(
        "mtllib my library.MTL\nvt 0 0.25\n{}usemtl leaf #2\nf 1/1 2/1 3/1\nusemtl Glass\nf 1 2 3\nusemtl lost\nf 1 2 3\n",
        OBJ
    );
    let library = "newmtl leaf #2\nKd 0 0 0\nmap_Kd -s 2 4 -clamp on C:\\Users\\a\\Maps\\a leaf.PNG\nnewmtl glass\nKd 1 0.5 0\nTr 0.25\nNs 30\nmap_Kd gone.png\n";
    let (model, side_files) = read_among(&[
        ("a.obj", obj.as_bytes()),
        ("My Library.mtl", library.as_bytes()),
        ("maps/A Leaf.png", &png(&[[9; 4], [255; 4]])),
    ]);
    let model = model.unwrap();
    let [_, leaf, glass, lost] = &model.materials[..] else { panic!("{:?}", model.materials) };
    assert_eq!((&model.meshes[0].triangle_materials[..], side_files), (&[0, 0, 1, 2, 3][..], 2));
    let map = leaf.base_color_map.unwrap();
    assert_eq!((leaf.base_color, leaf.alpha, map.wrap), ([1.0; 4], Alpha::Mask(0.5), [Wrap::Clamp; 2]));
    assert_eq!(map.transform.transform_point2([0.5, 0.75].into()), [1.0, 0.0].into());
    assert_eq!((glass.alpha, glass.base_color_map, glass.roughness), (Alpha::Blend, None, 0.5));
    assert!(glam::Vec4::from(glass.base_color).abs_diff_eq([1.0, 0.214, 0.0, 0.75].into(), 1e-3));
    assert_eq!(lost.base_color, Material::default().base_color);
}

#[test]
fn smoothing_groups_decide_which_faces_share_normals() {
    let normals_on_the_fold = |[first, second]: [&str; 2]| {
        let model =
            read("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ns {first}\nf 1 2 3\ns {second}\nf 2 1 4\n"))
                .unwrap();
        let mesh = &model.meshes[0];
        [mesh.triangles[0][0], mesh.triangles[1][1]]
            .map(|vertex| mesh.normals[vertex as usize].map(|value| (10.0 * value).round() as i32))
    };
    assert_eq!(normals_on_the_fold(["1", "1"]), [[0, 7, 7]; 2]);
    assert_eq!([["1", "2"], ["off", "0"]].map(normals_on_the_fold), [[[0, 0, 10], [0, 10, 0]]; 2]);
}

#[test]
fn a_chamfer_in_its_smoothing_group_leaves_a_flat_flat() {
    let vertices = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 1.1 0 -0.1\nv 1.1 1 -0.1\n";
    let mesh = &read("a.obj", format!("{vertices}s 1\nf 1 2 3 4\nf 2 5 6 3\n")).unwrap().meshes[0];
    for &vertex in mesh.triangles[..2].as_flattened() {
        assert!(mesh.normals[vertex as usize][2] > 0.9999, "{:?}", mesh.normals);
    }
}

#[test]
fn faces_may_have_their_own_colours_and_texture_coordinates() {
    let header = String::from_utf8(ply("ascii", b""))
        .unwrap()
        .replace("face 1", "face 2")
        .replace("end_header", "property list uchar float texcoord\ncomment TextureFile a b.png\nend_header");
    let text = format!("{header}0 0 0\n2 0 0\n2 1.5 0\n0 1.5 0\n3 0 1 2 6 0 0 1 0 1 1\n3 0 2 3 6 0.5 0.25 1 1 0 1\n");
    let (model, side_files) = read_among(&[("a.ply", text.as_bytes()), ("a b.png", &png(&[[9; 4]]))]);
    let (mesh, material) = (model.as_ref().unwrap().meshes[0].clone(), model.unwrap().materials[0].clone());
    assert_eq!([0, 1].map(|face| mesh.uvs[mesh.triangles[face][0] as usize]), [[0.0, 1.0], [0.5, 0.75]]);
    assert_eq!((material.base_color_map, side_files), (Some(Map::new(0)), 1));

    let mesh =
        &read("a.off", "OFF 3 2 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 255 0 0\n3 0 2 1 0.0 1.0 0.0 1.0").unwrap().meshes[0];
    assert_eq!([0, 1].map(|face| mesh.colors[mesh.triangles[face][0] as usize]), [[255, 0, 0, 255], [0, 255, 0, 255]]);
}

/// Adds a buffer, a view and an accessor of floats, and gives the accessor's index.
fn add_accessor(document: &mut Value, shape: &str, count: usize, values: &[f32]) -> usize {
    let data = base64::engine::general_purpose::STANDARD.encode(bytemuck::cast_slice(values));
    let mut push =
        |key: &str, value: Value| document[key].as_array_mut().map(|list| (list.len(), list.push(value)).0).unwrap();
    let buffer = push("buffers", json!({"uri": format!("data:;base64,{data}")}));
    let view = push("bufferViews", json!({"buffer": buffer, "byteLength": 4 * values.len()}));
    push("accessors", json!({"bufferView": view, "componentType": 5126, "count": count, "type": shape}))
}

#[test]
fn a_gltf_shows_its_default_pose_and_its_instances() {
    let reach = |change: &dyn Fn(&mut Value)| {
        let mut document = gltf();
        change(&mut document);
        let model = read("a.gltf", document.to_string()).unwrap();
        (model.triangle_count(), model.bounds().max.to_array())
    };
    let morphed = |document: &mut Value| {
        document["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": 0}]);
        document["meshes"][0]["weights"] = json!([0.5]);
    };
    assert_eq!(reach(&morphed), (2, [3.0, 2.25, 0.0]));
    let skinned = |document: &mut Value| {
        let (joints, weights) =
            (add_accessor(document, "VEC4", 4, &[0.0; 16]), add_accessor(document, "VEC4", 4, &[0.25; 16]));
        let inverse = add_accessor(document, "MAT4", 1, &glam::Mat4::from_translation(Vec3::X).to_cols_array());
        document["meshes"][0]["primitives"][0]["attributes"] =
            json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights});
        document["skins"] = json!([{"joints": [1], "inverseBindMatrices": inverse}]);
        document["nodes"] =
            json!([{"mesh": 0, "skin": 0, "translation": [0, 0, 5], "children": [1]}, {"scale": [2, 2, 2]}]);
    };
    assert_eq!(reach(&skinned), (2, [6.0, 3.0, 5.0]));
    let instanced = |document: &mut Value| {
        let translations = add_accessor(document, "VEC3", 2, &[0.0, 0.0, 0.0, 10.0, 0.0, 1.0]);
        document["nodes"] = json!([{"mesh": 0, "scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": translations}}}}]);
    };
    assert_eq!(reach(&instanced), (4, [24.0, 3.0, 2.0]));
    let compressed = |document: &mut Value| {
        let code = meshopt::encode_vertex_buffer(&SQUARE).unwrap();
        let view = json!({"buffer": 0, "byteLength": code.len(), "byteStride": 12, "count": 4, "mode": "ATTRIBUTES"});
        document["buffers"] =
            json!([{"uri": format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(code))}, {}]);
        document["bufferViews"] =
            json!([{"buffer": 1, "byteLength": 48, "extensions": {"KHR_meshopt_compression": view}}]);
    };
    assert_eq!(reach(&compressed), (2, [2.0, 1.5, 0.0]));
}

#[test]
fn a_gltfs_materials_lights_and_cameras_reach_the_asset() {
    let mut document = gltf();
    let transform = json!({"KHR_texture_transform": {"offset": [1, 0], "rotation": std::f64::consts::FRAC_PI_2, "scale": [2, 2], "texCoord": 1}});
    document["images"] = json!([{"uri": "a%20b.png"}, {"uri": "https://example.invalid/b.png"}]);
    document["samplers"] = json!([{"magFilter": 9728, "wrapS": 33648, "wrapT": 33071}]);
    document["textures"] = json!([{"source": 0, "sampler": 0}, {"source": 1}]);
    document["materials"] = json!([{
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": transform}}, "normalTexture": {"index": 1},
        "alphaMode": "MASK", "emissiveFactor": [1, 0, 0], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 3}},
    }]);
    document["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 5}]}});
    document["cameras"] = json!([{"perspective": {"yfov": 1, "znear": 0.5}}]);
    document["nodes"] = json!([{"mesh": 0, "translation": [0, 7, 0], "camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}]);
    let model = read_among(&[("a.gltf", document.to_string().as_bytes()), ("a b.png", &png(&[[9; 4]]))]).0.unwrap();
    let (material, map) = (&model.materials[0], model.materials[0].base_color_map.unwrap());
    assert_eq!((material.emissive, material.alpha, material.normal_map), ([3.0, 0.0, 0.0], Alpha::Mask(0.5), None));
    assert_eq!((map.nearest, map.uses_second_uvs, map.wrap), (true, true, [Wrap::Mirror, Wrap::Clamp]));
    assert!(map.transform.transform_point2([1.0, 0.0].into()).abs_diff_eq([1.0, -2.0].into(), 1e-6));
    let asset = crate::testing::baked(model);
    assert_eq!(
        (asset.lights()[0].position.y, asset.lights()[0].color.x, asset.cameras()[0].eye.y, asset.cameras()[0].near),
        (7.0, 5.0, 7.0, 0.5)
    );
}

#[test]
fn files_that_ask_for_too_much_are_refused() {
    assert_fails(
        read("a.ply", String::from_utf8(ply("ascii", b"")).unwrap().replace("vertex 4", "vertex 4000000000")),
        "too many",
    );
    assert_fails(read("a.ply", ply("ascii", b"0 0 0\n2 0 0\n2 1 0\n0 1 0\n3 0 1 2\n3 0 2 3\n")), "goes on after");
    assert_fails(read("a.off", "OFF\n4000000000 1 0\n"), "too many");
    assert_fails(read("a.gltf", format!("{{\"nodes\": {}", "[".repeat(100_000))), "not valid glTF");
    let mut huge = png(&[[0; 4]]);
    huge[16..24].copy_from_slice(&[60_000u32.to_be_bytes(); 2].concat());
    let checksum = crc32fast::hash(&huge[12..29]);
    huge[29..33].copy_from_slice(&checksum.to_be_bytes());
    let files: [(&str, &[u8]); 3] = [
        ("a.obj", b"mtllib a.mtl\nv 0 0 0\nvt 0 0\nusemtl a\nf 1/1 1/1 1/1"),
        ("a.mtl", b"newmtl a\nmap_Kd a.png"),
        ("a.png", &huge),
    ];
    assert_fails(read_among(&files).0, "60000x60000");
    for (key, value, expected) in [
        ("accessors", json!([{"componentType": 5126, "count": 1u64 << 40, "type": "VEC3"}]), "far more than"),
        ("buffers", json!([{"uri": "http://example.invalid/a.bin"}]), "does not use the network"),
        ("buffers", json!([{"uri": "."}]), "not a regular file"),
    ] {
        let mut document = gltf();
        document[key] = value;
        assert_fails(read("a.gltf", document.to_string()), expected);
    }
}

#[test]
fn one_vertex_does_not_decide_for_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        crate::import(folder.path().join(name)).unwrap()
    };
    let survey = read(
        "a.off",
        "COFF\n4 1 0\n0 0 0 1 1 1 255\n5000000.1 0 0 0 0 1 255\n5000001 0 0 200 9 9 255\n5000001 1 0 2 2 2 255\n3 1 2 3\n",
    );
    assert_eq!(
        (survey.bounds().min.x, survey.meshes[0].colors[1], survey.meshes[0].colors[3]),
        (5000000.1, [0, 0, 1, 255], [2, 2, 2, 255])
    );
    let facet = "facet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet\n";
    assert_eq!(read("a.stl", &format!("solid a\n{facet}{facet}endsolid a\n")).triangle_count(), 2);
}

#[test]
fn bytes_import_as_their_file_does() {
    for (name, bytes) in squares() {
        let model = import_bytes(name, &bytes, &[], &ImportSettings::default()).unwrap();
        assert_eq!(areas(&model), [3.0, 3.0], "{name}");
        assert_eq!(model.meshes[0].positions, read(name, &bytes).unwrap().meshes[0].positions, "{name}");
    }
    assert_fails(import_bytes("a.obj", b"f 1 2 3\n", &[], &ImportSettings::default()), "a.obj: ");
}

#[test]
fn bytes_find_their_side_files_among_those_given_and_never_on_disk() {
    let (mut document, buffer) = (gltf(), floats(&SQUARE, f32::to_le_bytes));
    document["buffers"][0]["uri"] = json!("../Data/square.bin");
    let text = document.to_string();
    let from = |name: &str, side_files: &[(&str, &[u8])]| {
        import_bytes(name, text.as_bytes(), side_files, &ImportSettings::default())
    };
    assert_eq!(areas(&from("models/a.gltf", &[("data/square.bin", &buffer)]).unwrap()), [3.0, 3.0]);

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.gltf");
    std::fs::write(&file, &text).unwrap();
    std::fs::write(folder.path().join("square.bin"), &buffer).unwrap();
    assert_eq!(areas(&import(&file).unwrap()), [3.0, 3.0]);
    assert_fails(from(file.to_str().unwrap(), &[]), "not among the side files");
}
