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

#[test]
#[cfg(feature = "bake")]
fn gloss_and_tangents_come_back_from_a_glb_and_from_a_baked_file() {
    use crate::testing::{baked, card, picture};
    use crate::*;
    let mut model = card(2, picture(glam::UVec2::splat(2), |_| [9, 99, 199, 255]), |own| {
        for (map, number) in own.maps_mut().into_iter().zip(0..) {
            let transform = glam::Affine2::from_translation(glam::Vec2::X * number as f32);
            *map = Some(Map { transform, ..Map::new(0) });
        }
        (own.transmission, own.ior) = (0.5, 1.25);
        own.specular = Specular { strength: 0.1, color: [2.0, 0.2, 0.3], ..own.specular };
        own.clearcoat = Clearcoat { strength: 0.4, roughness: 0.6, normal_scale: 0.7, ..own.clearcoat };
        own.sheen = Sheen { color: [0.8, 0.9, 1.0], roughness: 0.15, ..own.sheen };
        own.volume =
            Volume { thickness: 3.0, attenuation_color: [0.25, 0.35, 0.45], attenuation_distance: 4.0, ..own.volume };
    });
    let mesh = &mut model.meshes[0];
    mesh.normals = vec![[0.0, 1.0, 0.0]; mesh.positions.len()];
    mesh.tangents = vec![[0.0, 0.0, 1.0, -1.0]; mesh.positions.len()];

    let from_glb = read("a.glb", model.to_glb().unwrap()).unwrap();
    assert_eq!((&from_glb.materials[0], &from_glb.warnings), (&model.materials[0], &Vec::new()));
    let mut from_bake = baked(model.clone()).to_model().unwrap();
    // The bake makes a texture for each use of an image.
    from_bake.materials[0].maps_mut().into_iter().flatten().for_each(|map| map.image = 0);
    assert_eq!(from_bake.materials[0], model.materials[0]);
    assert_eq!([&from_glb.meshes[0].tangents, &from_bake.meshes[0].tangents], [&model.meshes[0].tangents; 2]);

    // As a program that knows nothing of either would leave it.
    let edits: [fn(&mut Mesh); 2] = [|mesh| _ = mesh.tangents.pop(), |mesh| mesh.normals.fill([0.0, 0.6, 0.8])];
    for edit in edits {
        let mut edited = model.clone();
        edit(&mut edited.meshes[0]);
        edited.materials[0].sheen.color_map = Some(Map::new(7));
        let asset = baked(edited);
        assert!(asset.to_model().unwrap().meshes[0].tangents.is_empty());
        assert!(asset.materials()[0].sheen.color_map.is_none() && asset.warnings()[0].contains("does not exist"));
    }

    // Only the second material's triangle has none.
    model.materials.push(Material::default());
    let mesh = &mut model.meshes[0];
    let plain = Mesh {
        triangle_materials: vec![1],
        normals: vec![[0.0, 0.0, 1.0]; 4],
        ..Mesh::new(SQUARE.to_vec(), vec![[0, 1, 2]])
    };
    mesh.append(&plain, &DAffine3::IDENTITY);
    let tangents = read("a.glb", model.to_glb().unwrap()).unwrap().meshes.remove(0).tangents;
    assert_eq!((tangents.first(), tangents.last()), (Some(&[0.0, 0.0, 1.0, -1.0]), Some(&[0.0; 4])));
}
