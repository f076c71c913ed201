//! A file that is read in slices gives the triangles that it gives whole.

use std::fmt::Write;

use super::*;
use crate::Mesh;
use crate::testing::{hills, picture, terrain};

const SLICE_TRIANGLES: usize = 700;

fn sheet() -> Mesh {
    let mut mesh = terrain(70, [0.0; 2], hills);
    fastrand::Rng::with_seed(1).shuffle(&mut mesh.triangles);
    mesh
}

fn both_ways(name: &str, bytes: impl AsRef<[u8]>, drops_parts: bool) -> (Result<Model>, Result<Imported>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    std::fs::write(
        folder.path().join("a.mtl"),
        "newmtl red\nKd 1 0 0\nnewmtl photo\nmap_Kd a.png\nnewmtl set\nmap_Kd a.1001.png\n",
    )
    .unwrap();
    for name in ["a.png", "a.1001.png", "a.1002.png"] {
        picture(glam::UVec2::ONE, |_| [9; 4]).save_png(folder.path().join(name)).unwrap();
    }
    (import(&path), import_in_slices(&path, folder.path(), SLICE_TRIANGLES, drops_parts, &Progress::default()))
}

/// Each corner's place, and its attributes with their defaults.
fn corners(mesh: &Mesh) -> Vec<(DVec3, String)> {
    let of_corner = |(corner, &vertex): (usize, &u32)| {
        let index = vertex as usize;
        let attributes = (
            mesh.normals.get(index).copied().unwrap_or_default(),
            mesh.uvs.get(index).copied().unwrap_or_default(),
            mesh.colors.get(index).copied().unwrap_or([255; 4]),
            mesh.material_of(corner / 3),
        );
        (mesh.origin + mesh.position(vertex), format!("{attributes:?}"))
    };
    mesh.triangles.as_flattened().iter().enumerate().map(of_corner).collect()
}

#[track_caller]
fn assert_alike(name: &str, bytes: impl AsRef<[u8]>) {
    let (Ok(whole), Ok(Imported::Sliced(model, slices))) = both_ways(name, bytes, false) else { panic!("not sliced") };
    assert!(slices.iter().len() > 10);
    let (found, expected) =
        (Vec::from_iter(slices.iter().flat_map(|slice| corners(&slice.unwrap()))), corners(&whole.meshes[0]));
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(&expected) {
        assert!(found.0.distance(expected.0) < 1e-6 && found.1 == expected.1, "{found:?} is not {expected:?}");
    }
    assert_eq!((&model.materials, &model.meshes[0].parts), (&whole.materials, &whole.meshes[0].parts));
    assert_eq!((model.images.len(), model.warnings.len()), (whole.images.len(), whole.warnings.len()));
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, reason: &str) {
    let (Ok(_), Ok(Imported::Refused(found))) = both_ways(name, bytes, false) else { panic!("not refused") };
    assert!(found.contains(reason), "{found}");
}

/// A text PLY far from zero. `vertex` and `face` give what follows the usual values.
fn sheet_ply(header: [&str; 3], vertex: impl Fn(usize) -> String, face: impl Fn(usize) -> String) -> String {
    let (mesh, [comment, of_vertex, of_face]) = (sheet(), header);
    let mut text = format!("ply\nformat ascii 1.0\n{comment}element vertex {}\n", mesh.positions.len());
    write!(text, "property double x\nproperty double y\nproperty double z\n{of_vertex}").unwrap();
    writeln!(
        text,
        "element face {}\nproperty list uchar uint vertex_indices\n{of_face}end_header",
        mesh.triangles.len()
    )
    .unwrap();
    for (number, [x, y, z]) in mesh.positions.iter().enumerate() {
        writeln!(text, "{} {y} {z} {}", f64::from(*x) + 5e6, vertex(number)).unwrap();
    }
    for (number, [a, b, c]) in mesh.triangles.iter().enumerate() {
        writeln!(text, "3 {a} {b} {c} {}", face(number)).unwrap();
    }
    text
}

#[test]
fn a_ply_keeps_what_its_vertices_and_its_faces_hold() {
    let floats = |names: &[&str]| String::from_iter(names.iter().map(|name| format!("property float {name}\n")));
    let (colors, nothing) = (floats(&["red", "green", "blue"]), |_| String::new());
    // The first colours are so dark that they could run to 1.
    assert_alike("a.ply", sheet_ply(["", &colors, ""], |vertex| format!("1 0 {}", vertex / 100), nothing));
    let normal = |vertex| if vertex == 77 { "nan 0 0".to_owned() } else { format!("0 {vertex} 1") };
    assert_alike("a.ply", sheet_ply(["", &floats(&["nx", "ny", "nz"]), ""], normal, nothing));
    let textured = ["comment TextureFile a.png\n", &colors, "property list uchar float texcoord\n"];
    let uvs = |face| if face % 9 < 4 { "0".to_owned() } else { format!("6 0 0 1 0 0 {}", face % 2) };
    assert_alike("a.ply", sheet_ply(textured, |_| "0.5 0 1".to_owned(), uvs));
    assert_alike("a.ply", sheet_ply(["", "", &colors], nothing, |face| format!("9 9 {}", face % 200)));

    assert_refused("a.ply", sheet_ply([""; 3], |_| "10 20 30".to_owned(), nothing), "header does not name");
    let (whole, sliced) =
        both_ways("a.ply", sheet_ply([""; 3], nothing, nothing).replacen("\n3 ", "\n3 99999", 1), false);
    assert_fails(sliced, whole.unwrap_err().to_string().split_once("a.ply").unwrap().1);
}

/// `before` gives the lines before each face.
fn sheet_obj(corner: impl Fn(u32) -> String, before: impl Fn(usize) -> &'static str) -> String {
    let (mesh, mut text) = (sheet(), "mtllib a.mtl\no scan\n".to_owned());
    for [x, y, z] in &mesh.positions {
        writeln!(text, "v {x} {y} {z} {x} 0 {z}\nvt {x} {z}\nvn {y} 1 0").unwrap();
    }
    for (face, corners) in mesh.triangles.iter().enumerate() {
        writeln!(text, "{}f {}", before(face), corners.map(|vertex| corner(vertex + 1)).join(" ")).unwrap();
    }
    text + "f 1 2 73 72\nf 1 2\n"
}

#[test]
fn an_obj_keeps_its_attributes_and_materials() {
    let plain = |vertex: u32| vertex.to_string();
    let materials = |face: usize| ["usemtl red\n", "usemtl photo\n", ""][(face % 1500).min(900) / 450];
    assert_alike("a.obj", sheet_obj(plain, |_| ""));
    assert_alike("a.obj", sheet_obj(plain, |_| "s off\n"));
    assert_alike("a.obj", sheet_obj(|vertex| format!("{vertex}/{vertex}/{vertex}"), materials));

    // One triangle that leaves its square shows for the whole mesh that the images are no UDIM set.
    let in_second_square =
        sheet_obj(|vertex| format!("{vertex}/-1"), |face| if face == 0 { "usemtl set\nvt 1.5 0.5\n" } else { "" });
    assert_alike("a.obj", in_second_square.replace("f 1 2 73 72", "f 1/-1 2/-1 73/1"));

    let far_then_near =
        sheet_ply([""; 3], |_| String::new(), |_| String::new()).replace("element face 9800", "element face 9801");
    let far_then_near = far_then_near.replace("element vertex 5041", "element vertex 5044").replacen(
        "\n3 ",
        "\n0 0 0\n1 0 0\n0 1 0\n3 ",
        1,
    );
    assert_refused("a.ply", far_then_near + "3 5041 5042 5043\n", "far from zero");
    assert_refused("a.obj", sheet_obj(plain, |_| "s 1\n"), "smoothing groups");
    let grouped = sheet_obj(plain, |face| if face == 5000 { "g rest\n" } else { "" });
    assert_refused("a.obj", &grouped, "objects or groups");
    assert!(matches!(both_ways("a.obj", &grouped, true).1, Ok(Imported::Sliced(..))));
    assert_refused("a.obj", sheet_obj(plain, |_| "") + "v 0 0 0 200 0 0\n", "later colours");
    assert!(matches!(both_ways("a.obj", OBJ, false), (Ok(whole), Ok(Imported::Whole(model))) if model == whole));
}

#[test]
fn an_stl_keeps_its_colours() {
    let mesh = sheet();
    let facets =
        || mesh.triangles.iter().map(|corners| corners.map(|corner| mesh.positions[corner as usize])).enumerate();
    let binary = |attribute: fn(usize) -> u16| {
        let mut bytes = [vec![0; 80], (mesh.triangles.len() as u32).to_le_bytes().into()].concat();
        for (number, corners) in facets() {
            bytes.extend(
                [vec![0; 12], floats(&corners, f32::to_le_bytes), attribute(number).to_le_bytes().into()].concat(),
            );
        }
        bytes
    };
    assert_alike("a.stl", binary(|_| 0));
    assert_alike("a.stl", binary(|facet| if facet < 3000 { 0x8001 + facet as u16 } else { 0 }));
    assert_refused("a.stl", binary(|facet| if facet > 3000 { 0x8001 } else { 0 }), "later colours");

    let mut text = "solid a\n".to_owned();
    for (number, corners) in facets() {
        let vertices = corners.map(|[x, y, z]| format!("vertex {x} {y} {z}\n")).concat();
        let before = [(1000, "color 1 0 0\n"), (2000, "endsolid\nsolid b\n")]
            .map(|(at, lines)| if number == at { lines } else { "" });
        writeln!(text, "{}facet normal 0 0 1\nouter loop\n{vertices}endloop\nendfacet", before.concat()).unwrap();
    }
    assert_alike("a.stl", text + "endsolid\n");
}

#[test]
fn a_glimpse_finds_vertices_all_over_a_file_and_nothing_else() {
    let mesh = sheet();
    let point = |&vertex: &u32| mesh.position(vertex);
    let header = |format: &str| {
        let counts = (mesh.positions.len(), mesh.triangles.len());
        format!("ply\r\nformat {format} 1.0\r\nelement vertex {}\r\nproperty uchar a\r\nproperty float x\r\n", counts.0)
            + &format!("property float y\r\nproperty float z\r\nelement face {}\r\n", counts.1)
            + "property list uchar uint vertex_indices\r\nend_header\r\n"
    };
    let (mut obj, mut text_ply, mut ply) = (String::new(), header("ascii"), header("binary_big_endian").into_bytes());
    for &[x, y, z] in &mesh.positions {
        write!(obj, "v {x:?} {y:?} {z:?}\rvn 7 7 7\r").unwrap();
        writeln!(text_ply, "0 {x:?} {y:?} {z:?}").unwrap();
        ply.extend([&[0], [x, y, z].map(f32::to_be_bytes).as_flattened()].concat());
    }
    let (mut text_stl, mut stl) =
        ("solid\n".to_owned(), [&[0; 80][..], &(mesh.triangles.len() as u32).to_le_bytes()].concat());
    for corners @ [a, b, c] in &mesh.triangles {
        writeln!(obj, "f {} {} {}", a + 1, b + 1, c + 1).unwrap();
        writeln!(text_ply, "3 {a} {b} {c}").unwrap();
        ply.extend([&[3], corners.map(u32::to_be_bytes).as_flattened()].concat());
        let lines = corners.iter().map(point).map(|at| format!("vertex {} {} {}\n", at.x, at.y, at.z));
        write!(text_stl, "facet normal 7 7 7\nouter loop\n{}endloop\nendfacet\n", String::from_iter(lines)).unwrap();
        let positions = corners.map(|corner| mesh.positions[corner as usize].map(f32::to_le_bytes));
        stl.extend([&[7; 12], positions.as_flattened().as_flattened(), &[0; 2]].concat());
    }
    let vertices: std::collections::HashSet<_> =
        mesh.positions.iter().map(|position| position.map(f32::to_bits)).collect();
    let folder = tempfile::tempdir().unwrap();
    let files =
        [("a.obj", obj.into()), ("a.ply", text_ply.into()), ("b.ply", ply), ("a.stl", text_stl.into()), ("b.stl", stl)];
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::write(&path, &bytes).unwrap();
        let found: std::collections::HashSet<_> =
            glimpse(&path).iter().map(|point| point.as_vec3().to_array().map(f32::to_bits)).collect();
        assert!(found.is_subset(&vertices) && found.len() > vertices.len() / 10, "{name}: {}", found.len());
        // A file that is cut off is the import's to report.
        std::fs::write(&path, &bytes[..10]).unwrap();
        assert!(glimpse(&path).is_empty(), "{name}");
    }
}
