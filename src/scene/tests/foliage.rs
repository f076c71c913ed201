//! Terrain, and what grows on it and on meshes.

use std::sync::Arc;

use glam::Vec3Swizzles;

use super::*;
use crate::testing::{clusters_of, cut, open_edges, triangles_of};

fn meadow(kind: FoliageType) -> (Scene, NodeId, NodeId) {
    let mut scene = stocked();
    let ground = scene.add(hills(41, 0.5)).unwrap();
    let slab = scene
        .add(Node::of_mesh("cube").with_transform(Transform::at(point(3.0, 5.0, 3.0)).with_scale(point(6.0, 0.5, 4.0))))
        .unwrap();
    scene.set_foliage_type("plants", kind).unwrap();
    (scene, ground, slab)
}

fn plants(scene: &Scene, base: NodeId) -> Vec<DAffine3> {
    scene.plants("plants", base).collect()
}

fn tiles(scene: &mut Scene, ground: NodeId) -> Vec<Arc<super::super::meshes::geometry::Geometry>> {
    scene.wait_for_terrain().unwrap();
    scene.tiles[&ground].geometries.clone()
}

#[test]
fn tiles_meet_at_any_levels_also_after_sculpting() {
    let (mut scene, ground, _) = meadow(FoliageType::new("cube"));
    let (mut before, mut random) = (tiles(&mut scene, ground), Random(1));
    // The second touches only the first tile's last samples, and so the normals of those beside it.
    // The last is so high that the tiles around must keep their seams for longer.
    for (center, radius, height, rebaked) in [
        (point(-7.0, 0.0, -7.0), 1.5, 0.02, 1..2),
        (point(-2.5, 0.0, -7.25), 0.4, 0.02, 2..3),
        (point(-2.0, 0.0, -2.75), 2.0, 0.02, 4..5),
        (point(-7.0, 0.0, -7.0), 1.5, 2.0, 3..9),
    ] {
        scene.sculpt(ground, center, radius, Sculpt::Raise(height)).unwrap();
        assert!(scene.is_baking_terrain());
        let now = tiles(&mut scene, ground);
        let changed = now.iter().zip(&before).filter(|(a, b)| !Arc::ptr_eq(a, b)).count();
        assert!(now.len() == 9 && rebaked.contains(&changed), "{changed} tiles");
        let grid = now[0].asset.directory().meshes[0].grid;
        for _ in 0..20 {
            // One camera judges all tiles, and each has its own pages resident.
            let (eye, slope) = (20_000.0 * random.point().as_vec3(), random.between(-10.0, 0.0).exp2() as f32);
            let cuts = now.iter().flat_map(|tile| {
                let (directory, finest) = (tile.asset.directory(), random.below(3) as u8);
                assert_eq!(directory.meshes[0].grid, grid);
                let last_level = directory.groups[0].level;
                let is_open = |group: usize| {
                    let group = &directory.groups[group];
                    let is_loaded = group.level >= finest || group.level + 5 >= last_level;
                    is_loaded && group.error > slope * (group.sphere.center.distance(eye) - group.sphere.radius)
                };
                triangles_of(cut(&clusters_of(&tile.asset), is_open))
            });
            // Only the terrain's own rim is open.
            let is_on_rim = |corner: &[i32; 3]| {
                let place = grid.mesh_from_grid().transform_point3(corner.map(f64::from).into()).xz();
                (place.abs() / glam::DVec2::new(10.0, 10.75)).max_element() > 0.8
            };
            assert!(open_edges(&cuts.collect::<Vec<_>>()).as_flattened().iter().all(is_on_rim));
        }
        before = now;
    }
}

#[test]
fn sculpting_raises_lowers_and_smooths() {
    let (mut scene, ground, _) = meadow(FoliageType::new("cube"));
    scene.set_transform(ground, Transform::at(point(100.0, 0.0, 0.5)).with_scale(DVec3::splat(2.0))).unwrap();
    let height = |scene: &Scene, x: f64| {
        scene.trace(&Ray::new(point(100.0 + x, 50.0, 0.0), DVec3::NEG_Y)).unwrap().unwrap().point.y
    };
    let (middle, outside, center) = (height(&scene, 0.0), height(&scene, 3.0), point(100.0, 0.0, 0.0));
    scene.sculpt(ground, center, 3.0, Sculpt::Raise(2.0)).unwrap();
    scene.sculpt(ground, center, 3.0, Sculpt::Lower(0.5)).unwrap();
    assert!((height(&scene, 0.0) - middle - 1.5).abs() < 1e-3 && height(&scene, 3.0) == outside);
    scene.sculpt(ground, center, 3.0, Sculpt::Smooth(1.0)).unwrap();
    assert!((middle + 0.5..middle + 1.3).contains(&height(&scene, 0.0)));
    scene.sculpt(ground, center, 3.0, Sculpt::Lower(1e9)).unwrap();
    assert!(height(&scene, 0.0).abs() < 1e-9);
}

#[test]
fn scattering_is_seeded_and_keeps_the_types_limits() {
    let kind = FoliageType {
        density: 3.0,
        spacing: 0.4,
        scale: [0.2, 0.5],
        max_slope: 14.0,
        align: 1.0,
        ..FoliageType::new("pebble")
    };
    let [(scene, ground, slab), same, other] = [1, 1, 2].map(|seed| {
        let (mut scene, ground, slab) = meadow(kind.clone());
        let fence = Transform::at(point(-5.0, 0.0, -5.0)).with_scale(point(4.0, 20.0, -4.0));
        scene.add(Node { volume: Some(Volume::default()), ..Node::of_mesh("cube").with_transform(fence) }).unwrap();
        scene.scatter("plants", cube_around(9.0), seed).unwrap();
        scene.paint("plants", Brush::new(point(0.0, 2.0, -4.0), 4.0), seed).unwrap();
        (scene, ground, slab)
    });
    assert!(records(&scene) == records(&same.0) && records(&scene) != records(&other.0));
    assert_eq!(scene.foliage_bases("plants"), [ground, slab]);
    let all: Vec<_> = [ground, slab]
        .into_iter()
        .flat_map(|base| plants(&scene, base).into_iter().map(move |plant| (base, plant)))
        .collect();
    assert!(all.len() > 300 && plants(&scene, slab).len() > 25, "{}", all.len());
    for (index, (base, plant)) in all.iter().enumerate() {
        let hit = scene.trace(&Ray::new(plant.translation + 0.01 * DVec3::Y, DVec3::NEG_Y)).unwrap().unwrap();
        let Transform { rotation, scale, .. } = (*plant).into();
        assert!(hit.node == *base && (hit.distance - 0.01).abs() < 1e-9 && hit.normal.y.acos().to_degrees() <= 14.001);
        assert!(
            (rotation * DVec3::Y).distance(hit.normal) < 1e-5
                && (0.2..=0.5).contains(&scale.x)
                && (scale.z - scale.y).abs() < 1e-5
        );
        assert!(all[..index].iter().all(|(_, other)| other.translation.distance(plant.translation) >= 0.4));
        assert!((plant.translation.xz() + 5.0).abs().max_element() > 2.0);
    }
}

#[test]
fn painting_fills_up_to_the_density_and_erasing_clears() {
    let (mut scene, _, slab) = meadow(FoliageType { density: 400.0, ..FoliageType::new("cube") });
    let brush = Brush::new(point(3.0, 5.25, 3.0), 1.5);
    let count = scene.paint("plants", brush, 1).unwrap();
    assert!((2827..=2828).contains(&count) && scene.paint("plants", brush, 2).unwrap() <= 1);
    let erased = scene.erase("plants", Brush { radius: 0.75, ..brush }).unwrap();
    assert!(
        (600..800).contains(&erased)
            && plants(&scene, slab)
                .iter()
                .all(|plant| (0.75..=1.5).contains(&plant.translation.distance(brush.center)))
    );
    scene.erase("plants", Brush { radius: 9.0, ..brush }).unwrap();
    assert_eq!(scene.foliage_bases("plants"), []);
    assert_fails(scene.scatter("plants", cube_around(1e4), 1), "the limit is");
}

#[test]
fn foliage_follows_its_base_after_a_save_and_a_reload() {
    let (mut scene, ground, slab) = meadow(FoliageType { solid: true, scale: [0.1; 2], ..FoliageType::new("cube") });
    scene.scatter("plants", cube_around(9.0), 1).unwrap();
    let (folder, mut random) = (Folder::new(), Random(6));
    for base in [slab, ground, slab] {
        let (other, before, old) = (
            if base == slab { ground } else { slab },
            plants(&scene, base),
            DAffine3::from(scene.world_transform(base).unwrap()),
        );
        let (untouched, moved) = (plants(&scene, other), any_transform(&mut random));
        scene = folder.reloaded(&scene);
        scene.set_transform(base, moved).unwrap();
        assert!(before.len() > 10 && plants(&scene, base).len() == before.len() && plants(&scene, other) == untouched);
        plants(&scene, base)
            .into_iter()
            .zip(before)
            .for_each(|(now, before)| assert_alike(now, DAffine3::from(moved) * old.inverse() * before));
    }
    scene.remove(slab).unwrap();
    assert_eq!((scene.foliage_bases("plants"), scene.nodes_in_box(cube_around(99.0))), (vec![ground], vec![ground]));
}

#[test]
fn foliage_is_put_onto_sculpted_terrain_again() {
    let (mut scene, ground, slab) = meadow(FoliageType { density: 5.0, align: 1.0, ..FoliageType::new("cube") });
    scene.remove(slab).unwrap();
    scene
        .set_transform(
            ground,
            Transform::IDENTITY.with_rotation(DQuat::from_rotation_y(1.0)).with_scale(point(1.0, 2.0, 1.5)),
        )
        .unwrap();
    scene.scatter("plants", cube_around(9.0), 1).unwrap();
    let before = plants(&scene, ground);
    scene.sculpt(ground, DVec3::X, 3.0, Sculpt::Raise(2.0)).unwrap();
    let (now, mut raised) = (plants(&scene, ground), 0);
    for (now, before) in now.iter().zip(&before) {
        let hit = scene.trace(&Ray::new(before.translation.with_y(50.0), DVec3::NEG_Y)).unwrap().unwrap();
        assert_near(now.translation, hit.point);
        assert!(
            now.matrix3.y_axis.distance(hit.normal) < 1e-5
                && (now == before || now.translation.xz().distance(glam::DVec2::X) < 4.0)
        );
        raised += u32::from(now.translation.y > before.translation.y + 0.5);
    }
    assert!(now.len() == before.len() && raised > 30);
}

#[test]
fn heightmaps_are_read_at_sixteen_bits() {
    let (folder, map) =
        (Folder::new(), Heightmap::from_fn(UVec2::splat(3), |at| (at.x * 257 + at.y * 20_001) as u16).unwrap());
    std::fs::write(folder.path("a.png"), map.to_png().unwrap()).unwrap();
    let raw: Vec<u8> = (0..9).flat_map(|index| map.get(UVec2::new(index % 3, index / 3)).to_le_bytes()).collect();
    std::fs::write(folder.path("a.R16"), raw).unwrap();
    ["a.png", "a.R16"].into_iter().for_each(|name| assert_eq!(Heightmap::open(folder.path(name)).unwrap(), map));
    assert_fails(Heightmap::open(folder.write("b.r16", "12345")), "b.r16: its 5 bytes are no square");
    assert_fails(Heightmap::open(folder.write("b.png", "12345")), "b.png: it is no PNG");
}
