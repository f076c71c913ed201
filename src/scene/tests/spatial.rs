//! The octree and traces, against brute force.

use std::collections::BTreeMap;

use super::*;
use crate::testing::{ROCK, clusters_of, cut, triangles_of};
use crate::{Camera, Projection};

#[test]
fn octree_queries_equal_brute_force_after_random_edits() {
    for seed in 0..4 {
        let (mut octree, mut random, mut known) =
            (Octree::new([1, 4, 8, 30][seed], [0.0, 0.5][seed % 2]), Random(seed as u64), BTreeMap::new());
        let any_box = |random: &mut Random| {
            let center = random.point() * [0.0, 1.0, 30.0, 30.0, 1e6][random.below(5)] + 5e6 * (seed / 3) as f64;
            Bounds::from_iter([center, center + random.point() * [0.0, 0.3, 20.0][random.below(3)]])
        };
        let (mut most_cells, mut found) = (0, 0);
        for round in 0..3000 {
            let chosen =
                known.iter().nth(random.below(known.len().max(1))).map(|(&id, &(bounds, value))| (id, bounds, value));
            match (random.below(5), chosen) {
                (0, Some((id, _, value))) => assert_eq!(
                    (octree.remove(id), octree.remove(id), known.remove(&id).is_some()),
                    (Some(value), None, true)
                ),
                (way @ (1 | 2), Some((id, old, value))) => {
                    let bounds = if way == 1 {
                        any_box(&mut random)
                    } else {
                        Bounds::transformed(&old, &DAffine3::from_translation(random.point()))
                    };
                    octree.set_bounds(id, bounds).unwrap();
                    known.insert(id, (bounds, value));
                }
                _ => {
                    let bounds = any_box(&mut random);
                    assert!(known.insert(octree.insert(bounds, round).unwrap(), (bounds, round)).is_none());
                }
            }
            most_cells = most_cells.max(octree.cell_count());
            if round % 15 != 0 {
                continue;
            }
            let (area, center, radius) =
                (any_box(&mut random), any_box(&mut random).center(), random.between(0.0, 15.0));
            let frustum = Frustum::of(&Camera::looking_at(center, center + random.point()), 1.5);
            let mut same = |query: Vec<(ElementId, &i32)>, test: &dyn Fn(&Bounds) -> bool| {
                let expected: BTreeMap<_, _> =
                    known.iter().filter(|(_, (bounds, _))| test(bounds)).map(|(&id, (_, value))| (id, value)).collect();
                assert_eq!((query.len(), &BTreeMap::from_iter(query)), (expected.len(), &expected));
                found += expected.len();
            };
            same(octree.in_box(area).collect(), &|bounds| bounds.touches(&area));
            same(octree.in_sphere(center, radius).collect(), &|bounds| bounds.distance(center) <= radius);
            same(octree.in_frustum(frustum).collect(), &|bounds| frustum.may_see(bounds));
            let least = |measure: &dyn Fn(&Bounds) -> Option<f64>| {
                known.values().filter_map(|(bounds, _)| measure(bounds)).min_by(f64::total_cmp)
            };
            assert_eq!(octree.nearest(center).map(|found| found.1), least(&|bounds| Some(bounds.distance(center))));
            let (ray, boxes) = (
                Ray::new(center, area.center() - center).with_radius(radius / 10.0),
                BTreeMap::from_iter(known.values().map(|&(bounds, value)| (value, bounds))),
            );
            assert_eq!(
                octree.along_ray(&ray, |value, _| ray.enters(&boxes[value])).map(|found| found.1),
                least(&|bounds| ray.enters(bounds))
            );
        }
        assert_eq!(octree.len(), known.len());
        known.keys().for_each(|&id| assert_eq!(octree.get(id).map(|found| found.1), Some(known[&id].0)));
        known.keys().for_each(|&id| _ = octree.remove(id));
        assert!(most_cells > 100 && octree.cell_count() == 1 && found > 5000, "{most_cells} {found}");
        assert_fails(octree.insert(Bounds::EMPTY, 0), "empty");
    }
}

#[test]
fn a_frustum_holds_what_the_camera_sees() {
    let camera = Camera {
        projection: Projection::Perspective { fov_y: 90.0 },
        near: 1.0,
        ..Camera::looking_at(DVec3::X, point(1.0, 0.0, -1.0))
    };
    let parallel = Camera { projection: Projection::Orthographic { height: 2.0 }, ..camera };
    let sees = |camera: &Camera, place: [f64; 3]| Frustum::of(camera, 2.0).may_see(&Bounds::from_iter([place.into()]));
    assert_eq!(
        [[20.9, 9.9, -10.0], [21.1, 0.0, -10.0], [1.0, -10.1, -10.0], [1.0, 0.0, -0.9]]
            .map(|place| sees(&camera, place)),
        [true, false, false, false]
    );
    assert_eq!(
        [[-0.9, -0.9, -50.0], [-1.1, 0.0, -50.0], [1.0, 1.1, -50.0]].map(|place| sees(&parallel, place)),
        [true, false, false]
    );
}

fn source_triangles(asset: &Asset) -> Vec<[DVec3; 3]> {
    let (clusters, grid) = (clusters_of(asset), asset.directory().meshes[0].grid.mesh_from_grid());
    triangles_of(cut(&clusters, |_| true))
        .iter()
        .map(|corners| corners.map(|corner| grid.transform_point3(corner.map(f64::from).into())))
        .collect()
}

/// The nearest of the face and the three edges.
fn distance_to(point: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    let (normal, edges) = ((b - a).cross(c - a).normalize(), [(a, b), (b, c), (c, a)]);
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0) {
        return (point - a).dot(normal).abs();
    }
    let to_edge = |(from, to): (DVec3, DVec3)| {
        point.distance(from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
    };
    edges.map(to_edge).into_iter().fold(f64::MAX, f64::min)
}

#[test]
fn a_sphere_stops_where_it_first_touches_a_triangle() {
    let (mut random, mut hits) = (Random(3), 0);
    for _ in 0..3000 {
        let (triangle, radius) = ([0; 3].map(|_| random.point()), [0.0, 0.05, 0.5][random.below(3)]);
        let (start, end) = (2.0 * random.point(), random.point());
        let ray = Ray::between(start, end).with_radius(radius);
        let contact = ray.touches(triangle);
        if let Some(contact) = contact {
            let gap = distance_to(ray.at(contact.distance), triangle);
            assert!((gap - radius).abs() < 1e-9 || (contact.distance == 0.0 && gap < radius));
            assert_near(contact.point + contact.normal * gap, ray.at(contact.distance));
            assert!(distance_to(contact.point, triangle) < 1e-9);
            hits += 1;
        }
        let before = (0..100)
            .map(|step| f64::from(step) / 100.0 * contact.map_or(start.distance(end), |contact| contact.distance));
        before.filter(|&along| along > 0.0).for_each(|along| assert!(distance_to(ray.at(along), triangle) >= radius));
    }
    assert!(hits > 500);
}

#[test]
fn traces_equal_brute_force_after_random_edits() {
    let (cube, pebble) = (source_triangles(&CUBE), source_triangles(&PEBBLE));
    let (mut hits, mut plants) = (0, 0);
    for seed in 0..3 {
        let ((mut scene, _folder), mut random) = (playground(), Random(seed));
        for _ in 0..12 {
            (0..8).for_each(|_| drop(edit_at_random(&mut scene, &mut random)));
            let mut triangles = Vec::new();
            for id in scene.nodes() {
                let mut add = |source: &[[DVec3; 3]], world: DAffine3| {
                    triangles
                        .extend(source.iter().map(|corners| (id, corners.map(|corner| world.transform_point3(corner)))))
                };
                for copies in scene.copies(id) {
                    copies
                        .transforms()
                        .for_each(|world| add(if copies.mesh() == "pebble" { &pebble } else { &cube }, world));
                }
                if let Some(terrain) = &scene.node(id).unwrap().terrain {
                    add(&terrain.all_triangles(), scene.world_transform(id).unwrap().into());
                }
            }
            for round in 0..12 {
                let aim =
                    triangles.get(random.below(triangles.len().max(1))).map_or(DVec3::ZERO, |(_, corners)| corners[0]);
                let ray = Ray::between(12.0 * random.point(), aim + 0.3 * random.point())
                    .with_radius(if round % 3 == 0 { 0.2 } else { 0.0 });
                let expected = triangles
                    .iter()
                    .filter_map(|&(id, corners)| Some((id, ray.touches(corners)?)))
                    .min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
                let hit = scene.trace(&ray).unwrap();
                assert_eq!(hit.is_some(), expected.is_some());
                if let Some((hit, (_, expected))) = hit.zip(expected) {
                    assert!((hit.distance - expected.distance).abs() < 1e-9, "{hit:?} {expected:?}");
                    // Snapping can put two nodes in one place.
                    assert!(
                        triangles.iter().any(|&(id, corners)| id == hit.node && distance_to(hit.point, corners) < 1e-9)
                    );
                    (hits, plants) = (hits + 1, plants + u32::from(hit.is_foliage));
                }
            }
        }
    }
    assert!(hits > 200 && plants > 20, "{hits} {plants}");
}

#[test]
fn no_ray_escapes_from_a_streamed_mesh_far_from_the_origin() {
    let (folder, mut scene, mut random, far) = (Folder::new(), Scene::new(), Random(4), point(5e6, -5e6, 5e6));
    ROCK.save(folder.path("rock.scree")).unwrap();
    scene.add_mesh("rock", Asset::open(folder.path("rock.scree")).unwrap()).unwrap();
    let rock =
        scene.add(Node::of_mesh("rock").with_transform(Transform::at(far).with_scale(point(-1.0, 1.0, 1.0)))).unwrap();
    let triangles = source_triangles(&ROCK);
    for _ in 0..300 {
        // Straight at a vertex, where a leak is likeliest.
        let corner = triangles[random.below(triangles.len())][0] * point(-1.0, 1.0, 1.0);
        let hit = scene.trace(&Ray::new(far, corner)).unwrap().unwrap();
        assert!(hit.node == rock && hit.is_back && hit.normal.dot(corner) < 0.0);
        assert_near(hit.point, far + corner);
    }
    scene.add_mesh("rock", Asset::open(folder.path("rock.scree")).unwrap()).unwrap();
    folder.write("rock.scree", "");
    assert_fails(scene.trace(&Ray::new(far, DVec3::X)), "rock.scree");
}
