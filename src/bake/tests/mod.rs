mod geometry;
mod large;
mod normals;
mod parts;
mod revision;
mod skins;
mod textures;

use glam::{DVec3, IVec3, Vec3};

use super::*;
use crate::Mesh;
use crate::testing::*;

fn file_bytes(asset: &Asset) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    asset.save(folder.path().join("a.scree")).unwrap();
    std::fs::read(folder.path().join("a.scree")).unwrap()
}

/// Bakes a small mesh as a huge one is baked.
fn in_regions(mesh: Mesh) -> Asset {
    let region_triangles = mesh.triangles.len() / 5;
    bake_in_regions(&mesh.into(), &BakeSettings::default(), &Progress::default(), region_triangles, Spool::new())
        .unwrap()
}

/// Opens random groups, each only after all that hold its simplified form. The shares of meshes that meet have one
/// sphere and one error, and so open together.
fn random_openings(
    asset: &Asset,
    clusters: &[(usize, crate::asset::cluster::Cluster)],
    random: &mut Random,
) -> Vec<bool> {
    let (chance, groups) = (random.between(0.85, 1.0), &asset.directory().groups);
    let first_share = |own: usize| {
        let is_alike =
            |other: &&crate::asset::Group| (other.sphere, other.error) == (groups[own].sphere, groups[own].error);
        own - groups[..own].iter().rev().take_while(is_alike).count()
    };
    let mut is_open: Vec<bool> =
        groups.iter().map(|group| group.error.is_infinite() || random.between(0.0, 1.0) < chance).collect();
    for (group, cluster) in clusters {
        if let Some(finer) = cluster.finer_group {
            is_open[first_share(finer as usize)] &= is_open[first_share(*group)];
        }
    }
    (0..groups.len()).map(|group| is_open[first_share(group)]).collect()
}

#[test]
fn random_cuts_of_a_closed_mesh_are_closed() {
    let mut random = Random(1);
    let mut seamed = Model::from(Mesh::rock(2, 48));
    seamed.materials.push(crate::Material { double_sided: false, ..Default::default() });
    seamed.meshes[0].triangle_materials = (0..8 * 48 * 48).map(|triangle| (triangle / 700 % 2) as u16).collect();
    for asset in [
        ROCK.clone(),
        baked(seamed),
        baked(scaffold(&mut random)),
        in_regions(Mesh::rock(3, 64)),
        large::from_disk(large::shuffled(Mesh::rock(3, 64))),
    ] {
        let clusters = clusters_of(&asset);
        let mut sizes = Vec::new();
        for _ in 0..40 {
            let is_open = random_openings(&asset, &clusters, &mut random);
            let mut triangles = triangles_of(cut(&clusters, |group| is_open[group]));
            assert_eq!(open_edges(&triangles), Vec::<[[i32; 3]; 2]>::new());
            sizes.push(triangles.len());
            triangles.pop();
            assert_eq!(open_edges(&triangles).len(), 3);
        }
        sizes.sort_unstable();
        sizes.dedup();
        assert!(sizes.len() > 10, "the cuts hardly differ: {sizes:?}");
    }
}

#[test]
fn full_detail_is_the_source_without_degenerates_and_repeats() {
    let mut mesh = Mesh::rock(3, 20);
    let ([a, b, c], count) = (mesh.triangles[0], mesh.triangles.len());
    mesh.triangles.extend([[a, a, b], [b, c, a], [a, c, b]]);
    let asset = baked(mesh.clone());
    let grid = asset.directory().meshes[0].grid;
    let snapped = |corner: u32| {
        ((Vec3::from(mesh.positions[corner as usize]).as_dvec3() - grid.origin) / grid.step + 0.5)
            .floor()
            .as_ivec3()
            .to_array()
    };
    let sorted = |triangles: Vec<[[i32; 3]; 3]>| {
        let mut triangles: Vec<_> =
            triangles.into_iter().map(|[a, b, c]| [a, b, c].min([b, c, a]).min([c, a, b])).collect();
        triangles.sort_unstable();
        triangles
    };
    let expected = mesh.triangles[..count].iter().chain([&[a, c, b]]).map(|corners| corners.map(snapped)).collect();
    assert_eq!(sorted(triangles_of(cut(&clusters_of(&asset), |_| true))), sorted(expected));
    assert_eq!(asset.info().triangles, count as u64 + 3);
}

#[test]
fn clusters_are_full_and_the_graph_ends_in_a_few_triangles() {
    assert_eq!(in_regions(Mesh::rock(3, 64)).info().root_clusters, 1);
    let info = ROCK.info();
    assert!(info.cluster_triangles >= 115 * info.clusters, "{info:?}");
    assert!(info.root_clusters == 1 && info.root_triangles <= 8, "{info:?}");
}

#[test]
fn errors_rise_and_spheres_nest_toward_the_root() {
    let groups = &ROCK.directory().groups;
    for (group, cluster) in clusters_of(&ROCK) {
        let Some(finer) = cluster.finer_group else { continue };
        let (group, finer) = (&groups[group], &groups[finer as usize]);
        assert!(finer.error < group.error && finer.distance < group.distance && group.distance <= group.error);
        assert!(finer.sphere.center.distance(group.sphere.center) + finer.sphere.radius < group.sphere.radius);
        assert!(
            cluster.vertices.iter().all(|vertex| vertex.point().distance(finer.sphere.center) <= finer.sphere.radius)
        );
    }
}

/// Written apart from the bake's own distances, so that the two cannot share a mistake.
fn distance_to_triangle(point: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    let (normal, edges) = ((b - a).cross(c - a), [(a, b), (b, c), (c, a)]);
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal).abs() / normal.length();
    }
    let to_edge = |(from, to): (DVec3, DVec3)| {
        point.distance(from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
    };
    edges.map(to_edge).into_iter().fold(f64::INFINITY, f64::min)
}

/// The largest distance from 45 points of each triangle of `from` to `to`, or `least` if that is more.
fn farthest_sample(from: &[[DVec3; 3]], to: &[[DVec3; 3]], least: f64) -> f64 {
    let boxes: Vec<_> = to.iter().map(|&[a, b, c]| (a.min(b).min(c), a.max(b).max(c), [a, b, c])).collect();
    let of_triangle = |&[a, b, c]: &[DVec3; 3]| {
        let (low, high) = (a.min(b).min(c) - 2.0 * least, a.max(b).max(c) + 2.0 * least);
        let mut near: Vec<_> = boxes
            .iter()
            .filter(|other| other.0.cmple(high).all() && other.1.cmpge(low).all())
            .map(|other| other.2)
            .collect();
        let samples = (0..=8)
            .flat_map(|i| (0..=8 - i).map(move |j| a + (b - a) * f64::from(i) / 8.0 + (c - a) * f64::from(j) / 8.0));
        let distance = |point: DVec3| match near.iter().position(|&other| distance_to_triangle(point, other) <= least) {
            Some(found) => {
                near.swap(0, found);
                least
            }
            None => near.iter().map(|&other| distance_to_triangle(point, other)).fold(f64::INFINITY, f64::min),
        };
        samples.map(distance).fold(least, f64::max)
    };
    from.par_iter().map(of_triangle).reduce(|| least, f64::max)
}

#[test]
fn no_cut_lies_further_from_the_source_than_its_error() {
    for (name, mesh) in [
        ("rock", Mesh::rock(4, 32)),
        ("terrain", terrain(64, [0.0; 2], hills)),
        ("scaffold", scaffold(&mut Random(2))),
        ("scaffold", scaffold(&mut Random(3))),
        ("rough rock", Mesh::rock(5, 14)),
        ("rock from disk", Mesh::rock(4, 32)),
        ("hair", cases::hair(150, &mut Random(4))),
    ] {
        let asset = match name {
            "rock" => in_regions(mesh),
            "rock from disk" => large::from_disk(mesh),
            _ => baked(mesh),
        };
        let (clusters, groups) = (clusters_of(&asset), &asset.directory().groups);
        let surface = |error: f32| -> Vec<[DVec3; 3]> {
            let triangles = triangles_of(cut(&clusters, |group| groups[group].distance > error));
            triangles.iter().map(|corners| corners.map(|corner| IVec3::from(corner).as_dvec3())).collect()
        };
        let source = surface(0.0);
        // From disk, only the levels above the regions are measured in a way of their own.
        let first_level = if name == "rock from disk" { regions::REGION_LEVELS } else { 0 };
        assert!(groups.iter().filter(|group| group.level >= first_level).count() > 3);
        for group in groups.iter().filter(|group| group.error.is_finite() && group.level >= first_level) {
            let (simplified, error) = (surface(group.distance), f64::from(group.distance));
            let farthest =
                farthest_sample(&source, &simplified, error).max(farthest_sample(&simplified, &source, error));
            assert!(
                farthest <= error,
                "{name}, level {}: {farthest} from the source, with an error of {error}",
                group.level
            );
        }
    }
}

#[test]
fn the_bytes_are_the_same_at_any_thread_count() {
    let on_threads = |count| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .build()
            .unwrap()
            .install(|| [baked(Mesh::rock(1, 96)), in_regions(Mesh::rock(1, 64))].map(|asset| file_bytes(&asset)))
    };
    assert!(on_threads(1) == on_threads(5));
}

#[test]
fn the_unit_does_not_matter() {
    let in_unit = |unit: f32| {
        let mut mesh = Mesh::rock(5, 32);
        mesh.positions.as_flattened_mut().iter_mut().for_each(|value| *value *= unit);
        baked(mesh)
    };
    let plain = in_unit(1.0);
    for power in [-40, 30] {
        assert_eq!(in_unit(2f32.powi(power)).directory().groups, plain.directory().groups);
    }
    let total_error = |asset: &Asset, unit: f64| {
        let directory = asset.directory();
        let finest = directory.groups.iter().filter(|group| group.level == 0).map(|group| f64::from(group.error));
        finest.clone().sum::<f64>() / finest.count() as f64 * directory.meshes[0].grid.step / unit
    };
    assert!((total_error(&in_unit(1000.0), 1000.0) / total_error(&plain, 1.0) - 1.0).abs() < 0.15);
}

#[test]
fn the_precision_setting_bounds_the_step() {
    let settings = BakeSettings { precision: Some(0.001), ..BakeSettings::default() };
    let coarse = bake(&Mesh::rock(1, 96).into(), &settings).unwrap();
    assert_eq!(coarse.directory().meshes[0].grid.step, 1.0 / 1024.0);
    assert!(coarse.info().file_bytes < ROCK.info().file_bytes);
}

#[test]
fn triangle_soup_bakes() {
    let mut random = Random(3);
    let positions = (0..300).map(|_| random.point().as_vec3().into()).collect();
    let triangles = (0..3000).map(|_| [0; 3].map(|_| random.below(300) as u32)).collect();
    baked(Mesh::new(positions, triangles)).verify().unwrap();
}

#[test]
fn bad_models_are_refused() {
    let triangle = |x: f32, corners| {
        bake(&Mesh::new(vec![[x, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3]], vec![corners]).into(), &BakeSettings::default())
    };
    triangle(1.0, [0, 1, 2]).unwrap();
    assert_fails(triangle(f32::NAN, [0, 1, 2]), "vertex 0 is NaN");
    assert_fails(triangle(1.0, [0, 1, 3]), "uses vertex 3");
    assert_fails(triangle(0.0, [0, 1, 2]), "degenerate");
    assert_fails(bake(&Model::default(), &BakeSettings::default()), "no triangles");
    let rock = Model::from(Mesh::rock(1, 4));
    assert_fails(bake(&Model { nodes: Vec::new(), ..rock.clone() }, &BakeSettings::default()), "add a `Node`");
    assert_fails(bake(&Model { materials: Vec::new(), ..rock }, &BakeSettings::default()), "`Material::default()`");
}

#[test]
fn a_cancelled_bake_stops_early() {
    let progress = Progress::default();
    progress.cancel();
    assert_fails(bake_with_progress(&Mesh::rock(1, 32).into(), &BakeSettings::default(), &progress), "cancelled");
    assert!(progress.share() < 0.5);
}
