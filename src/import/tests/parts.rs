//! An OBJ's objects and groups.

use super::*;

/// For each triangle, the names from its part up. `F` stands for a face.
fn names(statements: &str) -> Vec<String> {
    let text = format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{}", statements.replace(';', "\n").replace('F', "f 1 2 3"));
    let model = read("a.obj", text).unwrap();
    assert_eq!((model.meshes.len(), &model.nodes), (1, &Model::from(crate::Mesh::default()).nodes));
    let mesh = &model.meshes[0];
    let of_triangle = |triangle: usize| {
        let own = mesh.triangle_parts.get(triangle).map(|&part| part as usize).or(mesh.parts.len().checked_sub(1));
        let upward = std::iter::successors(own, |&part| mesh.parts[part].parent);
        upward.map(|part| mesh.parts[part].name.as_str()).collect::<Vec<_>>().join("<")
    };
    (0..mesh.triangles.len()).map(of_triangle).collect()
}

#[test]
fn objects_and_groups_become_parts_of_the_one_mesh() {
    assert_eq!(names("F;g;F"), ["", ""]);
    assert_eq!(names("F;g a;f 1 2 3 1;g b;F;g a;F;g;F"), ["", "a", "a", "b", "a", ""]);
    assert_eq!(names("o car;F;g door;F;o my bus;F;g door;F"), ["car", "door<car", "my bus", "door<my bus"]);
    assert_eq!(names("g door;o car;F;F"), ["door<car", "door<car"]);
    assert_eq!(names("o Box #3 # made today;g Box #3;F;g default;g lid;F"), ["Box #3", "lid<Box #3"]);
    assert_eq!(names("g m1 wall house;F;g m2\thouse;F"), ["m1 wall house<m1<wall<house", "m2 house<m2<house"]);
}
