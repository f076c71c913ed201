//! No cracks, and the right picture for every transform and camera.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, Vec3};

use super::stage::*;
use crate::render::gpu::layout::SOFTWARE_BINS;
use crate::render::gpu::records::Arguments;
use crate::testing::{ROCK, Random, baked, clusters_of, cut, triangles_of};
use crate::*;

const RASTERS: [Raster; 3] = [Raster::Software, Raster::Hardware, Raster::Auto];

#[test]
fn from_inside_a_closed_mesh_no_pixel_is_missing() {
    let (mut stage, mut random) = (Stage::new(199, 163), Random(1));
    stage.add(&ROCK, &[DAffine3::IDENTITY], Sides::Both);
    let mut mixed_frames = 0;
    for round in 0..60 {
        let camera = Camera::looking_at(0.3 * random.point(), random.point());
        let settings = &mut stage.view.settings;
        (settings.raster, settings.error_px) = (RASTERS[round % 3], [0.0, 0.5, 1.0, 3.0][round % 4]);
        settings.tuning.software_edge_px = Some([5.0, 12.0, 25.0, 60.0][round % 4]);
        // Not settled, so that any set of pages may be resident.
        let statistics = stage.draw(&camera);
        assert_eq!(covered(&stage.depth()), 199 * 163, "round {round}");
        mixed_frames += u32::from(statistics.clusters_software.min(statistics.clusters_hardware) > 3);
    }
    assert!(mixed_frames >= 5, "both rasterisers met in {mixed_frames} frames");
}

#[test]
fn meshes_that_meet_leave_no_pixel_between_them() {
    let (mut stage, mut random) = (Stage::like_a_gpu(199, 163), Random(2));
    stage.add(&baked(crate::testing::broken_rock()), &[DAffine3::from_translation(DVec3::splat(0.01))], Sides::Both);
    for round in 0..30 {
        stage.view.settings.error_px = [0.0, 1.0, 8.0][round % 3];
        stage.draw(&Camera::looking_at(0.3 * random.point(), random.point()));
        assert_eq!(covered(&stage.depth()), 199 * 163, "round {round}");
    }
}

#[test]
fn pixels_on_shared_edges_are_drawn_once() {
    // Vertices and edges run exactly through pixel centres.
    let asset = baked(crate::testing::terrain(32, [-0.5; 2], |_, _| 0.0));
    let camera =
        Camera { projection: Projection::Orthographic { height: 99.0 / 128.0 }, ..looking([0.0, 1.0, 0.0], [0.0; 3]) };
    let mut stage = Stage::new(99, 99);
    stage.add(&asset, &[DAffine3::IDENTITY], Sides::Front);
    for raster in RASTERS {
        let settings = &mut stage.view.settings;
        (settings.raster, settings.error_px, settings.debug_view) = (raster, 0.0, DebugView::Overdraw);
        stage.settle(&camera);
        assert_eq!(stage.read_buffer::<u32>(&stage.view.selection.targets.pixel_counts), [1; 99 * 99], "{raster:?}");
    }
}

#[test]
fn both_rasterisers_cover_the_same_pixels_of_triangles_of_any_shape() {
    // Slivers, level and upright edges, and corners on pixel centres and one step beside them, up to the longest edge.
    let mut random = Random(4);
    let mut mesh = Mesh::default();
    for number in 0..1500u32 {
        let center = (random.point() * 64.0).round();
        let size = DVec3::from(
            [[2.0, 0.0, 2.0], [55.0, 0.0, 1.0], [1.0, 0.0, 55.0], [9.0, 0.0, 9.0], [40.0, 0.0, 40.0]]
                [number as usize % 5],
        );
        let step = [0.0, 1.0 / 256.0, 0.5][number as usize % 3];
        let corners = [(); 3].map(|()| center + (random.point() * size).round() + random.point().round() * step);
        mesh.positions.extend(corners.map(|corner| [corner.x as f32, (number % 64) as f32, corner.z as f32]));
        mesh.triangles.push([0, 1, 2].map(|corner| 3 * number + corner));
    }
    let camera =
        Camera { projection: Projection::Orthographic { height: 131.0 }, ..looking([0.0, 99.0, 0.0], [0.0; 3]) };
    let mut stage = Stage::new(131, 131);
    stage.add(&baked(mesh), &[DAffine3::IDENTITY], Sides::Both);
    let [by_compute, by_hardware] = [Raster::Software, Raster::Hardware].map(|raster| {
        let settings = &mut stage.view.settings;
        (settings.raster, settings.error_px, settings.occlusion) = (raster, 0.0, false);
        settings.debug_view = DebugView::Overdraw;
        let statistics = stage.settle(&camera);
        assert_eq!(statistics.clusters_hardware == 0, raster == Raster::Software);
        stage.read_buffer::<u32>(&stage.view.selection.targets.pixel_counts)
    });
    assert_same(&by_compute, &by_hardware, "how often each pixel is covered");
}

#[test]
fn the_hardware_runs_few_vertices_for_a_small_cluster() {
    let (mut stage, camera) = (Stage::new(40, 40), from_above());
    stage.view.settings.raster = Raster::Hardware;
    stage.view.settings.error_px = 0.0;
    // 32 triangles, and 50.
    for (cells, corner) in [(4, -1.0), (5, 0.0)] {
        stage.add(&baked(crate::testing::terrain(cells, [corner; 2], |_, _| 0.0)), &[DAffine3::IDENTITY], Sides::Front);
    }
    stage.view.settings.occlusion = false;
    stage.settle(&camera);
    assert_eq!(covered(&stage.depth()), 2 * 20 * 20);
    let arguments: Vec<Arguments> = stage.read_buffer(&stage.view.selection.culling.arguments);
    let draws = &arguments[0].raster[SOFTWARE_BINS as usize..];
    assert_eq!(draws.iter().map(|[vertices, clusters, ..]| vertices * clusters).sum::<u32>(), 3 * (32 + 128));
}

/// For each pixel, the distance along the axis to the nearest triangle, and its normal toward the eye.
fn trace(mesh: &Mesh, transform: DAffine3, camera: &Camera, size: DVec2, sides: Sides) -> Vec<Option<(f64, DVec3)>> {
    let forward = (camera.target - camera.eye).normalize();
    let right = forward.cross(DVec3::Y).normalize();
    let corner =
        |index: u32| transform.transform_point3(Vec3::from(mesh.positions[index as usize]).as_dvec3()) - camera.eye;
    let triangles: Vec<[DVec3; 3]> = mesh.triangles.iter().map(|corners| corners.map(corner)).collect();
    let pixels = (0..size.element_product() as u32)
        .map(|index| DVec2::new(f64::from(index) % size.x, (f64::from(index) / size.x).floor()));
    let nearest = pixels.map(|pixel| {
        let across = (pixel + 0.5 - size / 2.0) / size.y;
        let across = right * across.x + forward.cross(right) * across.y;
        let (origin, direction) = match camera.projection {
            Projection::Perspective { fov_y } => {
                (DVec3::ZERO, forward + across * 2.0 * (fov_y.to_radians() / 2.0).tan())
            }
            Projection::Orthographic { height } => (across * height, forward),
        };
        let hits = triangles.iter().filter_map(|&[a, b, c]| {
            let normal = (b - a).cross(c - a);
            let z = (a - origin).dot(normal) / direction.dot(normal);
            let is_inside = [(a, b), (b, c), (c, a)]
                .iter()
                .all(|&(from, to)| (to - from).cross(origin + direction * z - from).dot(normal) >= 0.0);
            let is_front = direction.dot(normal) * transform.matrix3.determinant() < 0.0;
            (is_inside && z >= camera.near && (is_front || sides == Sides::Both))
                .then(|| (z, -normal.normalize() * direction.dot(normal).signum()))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    });
    nearest.collect()
}

#[test]
fn depth_and_normals_match_rays_for_every_transform_and_camera() {
    let mesh = Mesh::rock(2, 12);
    let (asset, size, far) = (baked(mesh.clone()), DVec2::new(65.0, 48.0), DVec3::new(5e6, -5e6, 5e6) + 0.123);
    let turned = |scale: [f64; 3]| {
        DAffine3::from_scale_rotation_translation(
            scale.into(),
            DQuat::from_scaled_axis(DVec3::new(0.3, 1.0, 0.5)),
            DVec3::ZERO,
        )
    };
    let sheared = DAffine3::from_mat3(DMat3::from_cols_array(&[1.0, 0.0, 0.0, 0.9, 0.6, 0.0, 0.0, 0.5, -1.0]));
    let outside = looking([0.5, 0.8, 2.0], [0.0; 3]);
    let parallel = Camera { projection: Projection::Orthographic { height: 2.0 }, ..outside };
    let cases = [
        ("plain", turned([1.0; 3]), outside, Sides::Front),
        ("mirrored", turned([-1.0, 1.0, 1.0]), outside, Sides::Front),
        ("stretched", turned([1.6, 0.4, 1.0]), outside, Sides::Front),
        ("sheared", sheared, outside, Sides::Both),
        ("orthographic", turned([1.0, -1.0, 0.7]), parallel, Sides::Front),
        ("orthographic and cut open", turned([1.0; 3]), Camera { near: 1.7, ..parallel }, Sides::Both),
        ("cut open", turned([1.0; 3]), Camera { near: 1.55, ..outside }, Sides::Both),
        ("inside", turned([-1.0, 1.0, 3.0]), looking([0.1, 0.5, 0.0], [1.0, 0.7, 1.0]), Sides::Both),
        (
            "far out",
            DAffine3::from_translation(far) * turned([0.01; 3]),
            Camera { near: 1e-4, ..Camera::looking_at(far + outside.eye / 100.0, far) },
            Sides::Front,
        ),
    ];
    let mut stage = Stage::new(65, 48);
    let id = stage.renderer.add_asset(&asset).unwrap();
    for (name, transform, camera, sides) in cases {
        let expected = trace(&mesh, transform, &camera, size, sides);
        let instance = stage.renderer.add_instance(id, 0, transform, sides).unwrap();
        for raster in [Raster::Software, Raster::Hardware] {
            let settings = &mut stage.view.settings;
            (settings.raster, settings.error_px, settings.outputs.g_buffer) = (raster, 0.0, true);
            stage.settle(&camera);
            let (mut hits, mut wrong, mut alignment) = (0, 0, 0.0);
            for ((depth, normal), expected) in
                stage.output::<f32>(Output::Depth).into_iter().zip(stage.output::<u32>(Output::Normal)).zip(&expected)
            {
                let Some((z, face)) = *expected else {
                    wrong += u32::from(depth != 0.0);
                    continue;
                };
                hits += 1;
                wrong += u32::from((camera.near / f64::from(depth) / z - 1.0).abs() > 0.004);
                alignment += crate::asset::cluster::decode_normal(
                    [normal & 1023, normal >> 10 & 1023].map(|value| value as u16),
                )
                .as_dvec3()
                .dot(face);
            }
            // Snapping moves an outline by up to half a step.
            let allowed = (200.0 / stage.renderer.world.profile.subpixels) as u32 + 2;
            assert!(hits > 400 && wrong <= allowed, "{name}, {raster:?}: {wrong} of {hits} pixels are wrong");
            assert!(
                alignment / f64::from(hits) > 0.97,
                "{name}, {raster:?}: normals agree by {}",
                alignment / f64::from(hits)
            );
        }
        stage.renderer.remove_instance(instance).unwrap();
    }
}

#[test]
fn specks_cover_the_pixels_that_rays_hit() {
    let (mut random, size) = (Random(3), DVec2::new(65.0, 48.0));
    let scatter = |transform| DAffine3::from_translation(random.point() * DVec3::new(60.0, 45.0, 5.0)) * transform;
    let transforms: Vec<DAffine3> = heap(2500).into_iter().map(scatter).collect();
    let (clusters, directory) = (clusters_of(&ROCK), ROCK.directory());
    let roots = triangles_of(cut(&clusters, |group| directory.groups[group].error.is_infinite()));
    let corners = transforms.iter().flat_map(|&transform| {
        let world_from_grid = transform * directory.meshes[0].grid.mesh_from_grid();
        roots
            .as_flattened()
            .iter()
            .map(move |corner| world_from_grid.transform_point3(corner.map(f64::from).into()).as_vec3().into())
    });
    let triangles =
        (0..(transforms.len() * roots.len()) as u32).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner));
    let camera = looking([0.0, 0.0, 100.0], [0.0; 3]);
    let expected =
        trace(&Mesh::new(corners.collect(), triangles.collect()), DAffine3::IDENTITY, &camera, size, Sides::Both);

    for mut stage in [Stage::new(65, 48), Stage::like_a_gpu(65, 48)] {
        stage.add(&ROCK, &transforms, Sides::Both);
        stage.view.settings.error_px = 10.0;
        let (statistics, depth) = (stage.settle(&camera), stage.depth());
        let wrong = depth.iter().zip(&expected).filter(|(bits, hit)| (**bits != 0) != hit.is_some()).count();
        // Snapping moves each outline by up to half a step.
        let allowed = (2500.0 / stage.renderer.world.profile.subpixels) as usize;
        assert!(covered(&depth) > 500 && wrong <= allowed, "{wrong} of {} pixels are wrong", covered(&depth));
        assert!(statistics.clusters_software < 1250, "{statistics:?}");
    }
}
