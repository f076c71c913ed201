//! The names of parts.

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
    assert_eq!(names("g car;o door;F;o lid;F"), ["door<car", "lid<car"]);
    assert_eq!(names("o Box #3 # made today;g Box #3;F;g default;g lid;F"), ["Box #3", "lid<Box #3"]);
    assert_eq!(names("g m1 wall house;F;g m2\thouse;F"), ["m1 wall house<m1<wall<house", "m2 house<m2<house"]);
}

#[test]
fn a_skinned_mesh_stays_below_its_node_and_an_unnamed_node_takes_its_meshs_name() {
    let mut document = gltf();
    document["meshes"][0]["name"] = json!("sheet");
    document["nodes"] = json!([
        {"name": "rig", "translation": [5, 0, 0], "children": [1, 2]},
        {"name": "cloak", "mesh": 0, "skin": 0, "scale": [2, 2, 2]},
        {"mesh": 0},
    ]);
    document["skins"] = json!([{"joints": [0]}]);
    let asset = crate::testing::baked(read("a.gltf", document.to_string()).unwrap());
    let [plain, skinned] = asset.placements()[..] else { panic!("{:?}", asset.nodes()) };
    assert!(
        asset.parts().names(plain.node).eq(["sheet", "rig"]) && asset.parts().names(skinned.node).eq(["cloak", "rig"])
    );
    assert_eq!(skinned.transform, glam::DAffine3::IDENTITY);
}
