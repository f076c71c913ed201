//! Sets of images, one for each unit square of the texture coordinates.

use glam::{UVec2, Vec2};

use super::*;
use crate::testing::picture;

/// The red that each triangle shows, from images whose red is their number less 1000. The triangles have these corners in the file.
fn reds(statement: &str, files: &[&str], corners: &[[f32; 2]], reach: f32) -> (Vec<Option<u8>>, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("textures")).unwrap();
    for name in files {
        let number: u32 = name.split('.').find_map(|part| part.parse().ok()).unwrap();
        picture(UVec2::ONE, |_| [(number - 1000) as u8, 0, 0, 255]).save_png(folder.path().join(name)).unwrap();
    }
    let mut obj = "mtllib a.mtl\nusemtl skin\n".to_owned();
    for ([u, v], x) in corners.iter().zip(0..) {
        obj += &format!("v {x} 0 0\nv {x} 1 0\nv {x} 0 1\nvt {u} {v}\nvt {} {v}\nvt {u} {}\n", u + reach, v + reach);
        obj += "f -3/-3 -2/-2 -1/-1\n";
    }
    std::fs::write(folder.path().join("a.obj"), obj).unwrap();
    std::fs::write(folder.path().join("a.mtl"), format!("newmtl skin\nmap_Kd {statement}\n")).unwrap();
    let (model, known) =
        (import(folder.path().join("a.obj")).unwrap(), side_files(folder.path().join("a.obj")).unwrap());
    assert!(files.iter().all(|name| known.contains(&folder.path().join(name))), "{known:?}");

    let mesh = &model.meshes[0];
    let red_of = |triangle: usize| {
        let map = model.materials[usize::from(mesh.material_of(triangle))].base_color_map?;
        let uv = map.transform.transform_point2(mesh.uvs[mesh.triangles[triangle][0] as usize].into());
        let within = Vec2::from(corners[triangle]).rem_euclid(Vec2::ONE);
        assert!(map.wrap == [Wrap::Repeat; 2] || uv.distance(Vec2::new(within.x, 1.0 - within.y)) < 1e-5, "{uv}");
        Some(model.images[map.image].pixels().unwrap()[0][0])
    };
    ((0..corners.len()).map(red_of).collect(), model.warnings.concat())
}

#[test]
fn each_triangle_gets_the_image_of_its_square() {
    let corners = [[0.25, 0.5], [1.25, 0.25], [2.5, 1.0]];
    let expected = (vec![Some(1), Some(2), Some(13)], String::new());
    let beside = ["a.1001.png", "a.1002.png", "a.1013.png"];
    for statement in ["a.<UDIM>.png", "A.%(UDIM)d.PNG", "a.1001.png"] {
        assert_eq!(reds(statement, &beside, &corners, 0.25), expected, "{statement}");
    }
    let below = ["textures/a.1001.png", "textures/a.1002.png", "textures/a.1013.png"];
    assert_eq!(reds(r"C:\work\textures\a.<UDIM>.png", &below, &corners, 0.25), expected);
}

#[test]
fn a_square_without_an_image_and_a_triangle_across_two_are_named() {
    let (found, warning) = reds("a.<UDIM>.png", &["a.1002.png"], &[[0.25, 0.5], [1.25, 0.25]], 0.25);
    assert!(found == [None, Some(2)] && warning.contains("UDIM set has no image"), "{warning}");
    assert!(reds("a.<UDIM>.png", &["a.1001.png"], &[[0.25, 0.25]], 1.0).1.contains("crosses"));
    assert!(reds("a.<UDIM>.png", &[], &[[0.25, 0.25]], 0.25).1.contains("a.<UDIM>.png"));
}

#[test]
fn an_image_that_repeats_is_no_set_whatever_its_name() {
    let found = reds("a.1001.png", &["a.1001.png", "a.1002.png"], &[[0.0, 0.0], [1.0, 0.0]], 2.0);
    assert_eq!(found, (vec![Some(1); 2], String::new()));
}

#[test]
fn an_fbx_reads_its_sets_and_only_the_images_that_it_needs() {
    let objects = r#"Material: 3, "Material::skin", "" { }
        Texture: 4, "Texture::skin", "" { RelativeFilename: "a.<UDIM>.png" }"#;
    let connections = "C: \"OO\", 3, 2\nC: \"OP\", 4, 3, \"DiffuseColor\"";
    let text = containers::fbx(objects, connections).replace("0,0.25,1,0,1,1,0,1", "1,0,2,0,2,1,1,1");
    let png = picture(UVec2::ONE, |_| [2, 0, 0, 255]).to_png().unwrap();
    let side_files = [("a.1001.png", &b"broken"[..]), ("a.1002.png", &png)];
    let model = import_bytes("a.fbx", text.as_bytes(), &side_files, &Default::default()).unwrap();
    let map = model.materials[usize::from(model.meshes[0].material_of(0))].base_color_map.unwrap();
    assert!(model.images[map.image].pixels().unwrap()[0][0] == 2 && model.warnings.is_empty(), "{:?}", model.warnings);
}
