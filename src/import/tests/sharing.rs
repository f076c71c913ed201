//! Vertices that primitives share, in files of others and in Scree's own.

use glam::{DAffine3, DMat3, DMat4};

use super::*;
use crate::mesh::{Image, Mesh};

#[test]
fn primitives_and_meshes_take_only_the_shared_vertices_that_they_use() {
    let mut document = gltf();
    let halves = [[0.0, 1.0, 2.0], [0.0, 2.0, 3.0]].map(|corners| add_accessor(&mut document, "SCALAR", 3, &corners));
    let twin = document["accessors"][0].clone();
    document["accessors"].as_array_mut().unwrap().push(twin);
    let [first, second] = [(0, halves[0]), (3, halves[1])]
        .map(|(positions, indices)| json!({"attributes": {"POSITION": positions}, "indices": indices}));
    document["meshes"] = json!([{"primitives": [first, second]}, {"primitives": [second]}]);
    document["nodes"] = json!([{"mesh": 0, "children": [1]}, {"mesh": 1}]);
    let model = read("a.gltf", document.to_string()).unwrap();
    assert_eq!((areas(&model), &model.meshes[0].positions[..]), (vec![3.0; 2], &SQUARE[..]));
    assert_eq!(model.meshes[1].positions, [SQUARE[0], SQUARE[2], SQUARE[3]]);
}

#[test]
fn an_export_has_no_shear_and_no_map_without_coordinates() {
    let sheared = DMat3::from_cols_array(&[1.0, 0.2, 0.0, 0.7, -2.0, 0.3, 0.1, 0.0, 3.0]);
    for matrix in [sheared, sheared * DMat3::from_diagonal(DVec3::new(1.0, 1.0, 0.0)), DMat3::ZERO] {
        let mut model = Model::from(Mesh::new(SQUARE.to_vec(), vec![[0, 1, 2]]));
        model.nodes[0].transform = DAffine3::from_mat3_translation(matrix, DVec3::Y);
        model.images = vec![Image::from_pixels([1, 1].into(), vec![[9; 4]]).unwrap()];
        model.materials[0].base_color_map = Some(Map { uses_second_uvs: true, ..Map::new(0) });
        let again = read("a.glb", model.to_glb().unwrap()).unwrap();
        let placed = crate::mesh::placements(&again.nodes)[0].transform;
        assert!(DMat4::from(placed).abs_diff_eq(model.nodes[0].transform.into(), 1e-12), "{placed}");
        for DMat3 { x_axis, y_axis, z_axis } in again.nodes.iter().map(|node| node.transform.matrix3) {
            assert!([x_axis.dot(y_axis), y_axis.dot(z_axis), z_axis.dot(x_axis)].iter().all(|dot| dot.abs() < 1e-12));
        }
        assert_eq!([again.meshes[0].uvs.len(), again.meshes[0].second_uvs.len()], [4, 4]);
    }
}
