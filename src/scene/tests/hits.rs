//! What a trace tells of what it has hit.

use std::collections::BTreeSet;

use super::*;
use crate::{Material, Model};

fn down(scene: &Scene, x: f64, z: f64) -> Hit {
    scene.trace(&Ray::new(point(x, 50.0, z), -DVec3::Y)).unwrap().unwrap()
}

#[test]
fn a_hit_names_its_mesh_copy_placement_material_and_triangle() {
    // Two squares of eight triangles each. The second has another material in its far half.
    let mut model = Model::from(crate::testing::terrain(2, [0.0; 2], |_, _| 0.0));
    model.materials.push(Material::default());
    model.meshes.push(Mesh { triangle_materials: vec![0, 0, 0, 0, 1, 1, 1, 1], ..model.meshes[0].clone() });
    model.nodes.push(crate::Node {
        mesh: Some(1),
        transform: DAffine3::from_translation(DVec3::X * 2.0),
        ..Default::default()
    });
    let mut scene = Scene::new();
    scene.add_mesh("squares", baked(model)).unwrap();
    scene
        .add(Node { repeat: Some(Repeat::new([2, 1, 1].into(), DVec3::X * 10.0).into()), ..Node::of_mesh("squares") })
        .unwrap();
    for (x, z, copy, mesh, material) in [(0.1, 0.8, 0, 0, 0), (2.1, 0.1, 0, 1, 0), (12.1, 0.8, 1, 1, 1)] {
        let hit = down(&scene, x, z);
        assert_eq!((scene.mesh_of(&hit), hit.copy(), scene.plant_of(&hit)), (Some("squares"), Some(copy), None));
        assert_eq!(hit.in_asset, Some(AssetHit { placement: mesh, mesh, material }));
        let around: Bounds = hit.corners.into_iter().collect();
        assert!(around.distance(hit.point) < 1e-9 && around.size().abs_diff_eq(point(0.5, 0.0, 0.5), 1e-6));
    }
    let places = (0..400).map(|index| {
        (f64::from(index % 10) * 0.1 + 0.03 + f64::from(index / 200) * 2.0, f64::from(index / 10 % 20) * 0.05 + 0.01)
    });
    assert_eq!(places.map(|(x, z)| down(&scene, x, z).triangle).collect::<BTreeSet<_>>().len(), 16);
}

#[test]
fn a_hit_names_its_plant() {
    let mut scene = stocked();
    let ground = scene.add(hills(60, 1.0)).unwrap();
    let bare = down(&scene, 0.2, 0.3);
    assert_eq!((bare.in_asset, scene.mesh_of(&bare), bare.copy()), (None, None, None));
    assert_ne!(bare.triangle, down(&scene, 0.2, 1.3).triangle);
    let kind = FoliageType { spacing: 0.5, scale: [0.1; 2], max_slope: 90.0, solid: true, ..FoliageType::new("cube") };
    scene.set_foliage_type("crates", kind).unwrap();
    assert!(scene.scatter("crates", cube_around(28.0), 1).unwrap() > 1500);
    for (number, plant) in scene.plants("crates", ground).enumerate().step_by(97) {
        let hit = down(&scene, plant.translation.x, plant.translation.z);
        assert_eq!((scene.plant_of(&hit), scene.mesh_of(&hit)), (Some(("crates", number)), Some("cube")));
    }
}
