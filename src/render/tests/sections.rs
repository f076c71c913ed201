//! Sections: what they keep, their caps and their lines.

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3};

use super::stage::*;
use crate::testing::*;
use crate::*;

fn plane(normal: [f64; 3], distance: f64) -> Section {
    Section::new(normal.into(), distance).unwrap()
}

fn tilted_box(center: DVec3) -> Vec<Section> {
    let turn = DQuat::from_scaled_axis(DVec3::new(0.2, 0.5, 0.1));
    Section::of_box(&DAffine3::from_scale_rotation_translation(DVec3::new(5.0, 0.7, 4.0), turn, center)).unwrap()
}

/// Each face that a ray meets: how far along it, and whether from behind.
fn crossings(mesh: &Mesh, world_from_mesh: &DAffine3, ray: &Ray) -> Vec<(f64, bool)> {
    let inward = world_from_mesh.inverse();
    let (origin, way) = (inward.transform_point3(ray.at(0.0)), inward.transform_vector3(ray.direction()));
    let crossing = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| Vec3::from(mesh.positions[corner as usize]).as_dvec3() - origin);
        let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(way) > 0.0);
        let normal = (b - a).cross(c - a);
        (sides == [sides[0]; 3]).then(|| (normal.dot(a) / normal.dot(way), normal.dot(way) > 0.0))
    };
    mesh.triangles.iter().filter_map(crossing).collect()
}

/// The point that a ray shows, the instances that it may show there, and whether that is a cap.
fn traced(mesh: &Mesh, instances: &[DAffine3], sections: &[Section], ray: &Ray) -> Option<(DVec3, Vec<u32>, bool)> {
    let kept = Section::kept_of(sections, ray)?;
    let firsts = instances.iter().zip(0..).filter_map(|(transform, number)| {
        let beyond = crossings(mesh, transform, ray).into_iter().filter(|crossing| crossing.0 > kept.start);
        Some((beyond.min_by(|a, b| a.0.total_cmp(&b.0))?, number))
    });
    let (within, before): (Vec<_>, Vec<_>) = firsts.partition(|((_, is_back), _)| *is_back);
    if !within.is_empty() {
        return Some((ray.at(kept.start), within.into_iter().map(|(_, number)| number).collect(), true));
    }
    let ((distance, _), number) = before.into_iter().min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
    (distance <= kept.end).then(|| (ray.at(distance), vec![number], false))
}

#[test]
fn depth_and_caps_agree_with_a_ray_trace_where_solids_overlap() {
    let (mesh, size) = (Mesh::rock(1, 6), DVec2::new(64.0, 48.0));
    let far = DVec3::new(5e6, 300.0, -4e6);
    let instances: Vec<DAffine3> =
        heap(14).into_iter().map(|own| DAffine3 { translation: far + own.translation / 3.0, ..own }).collect();
    let mut stage = Stage::new(64, 48);
    stage.add(&baked(mesh.clone()), &instances, Sides::Front);
    stage.view.settings.error_px = 0.0;
    stage.view.settings.outputs.instances = true;
    let pinhole = Camera::looking_at(far + DVec3::new(1.0, 4.0, 4.0), far);
    let parallel = Camera { projection: Projection::Orthographic { height: 6.0 }, ..pinhole };
    let slanted = vec![plane([0.3, 2.0, 0.5], DVec3::new(0.3, 2.0, 0.5).dot(far))];
    for (sections, camera, raster) in [
        (&slanted, pinhole, Raster::Software),
        (&slanted, parallel, Raster::Hardware),
        (&tilted_box(far), pinhole, Raster::Hardware),
        (&tilted_box(far), parallel, Raster::Auto),
    ] {
        stage.view.settings.sections = sections.clone();
        stage.view.settings.raster = raster;
        stage.settle(&camera);
        let (depths, numbers) = (stage.floats(Output::Depth), stage.output::<u32>(Output::Instances));
        let (mut caps, mut wrong, mut misnamed) = (0, 0, 0);
        for (pixel, (&depth, number)) in depths.iter().zip(numbers).enumerate() {
            let place = DVec2::new((pixel % 64) as f64, (pixel / 64) as f64) + 0.5;
            let Some((point, owners, is_cap)) = traced(&mesh, &instances, sections, &camera.ray(place, size)) else {
                wrong += u32::from(depth.is_finite());
                continue;
            };
            caps += u32::from(is_cap);
            wrong += u32::from((camera.project(point, size).unwrap().1 - f64::from(depth)).abs() > 0.02);
            misnamed += u32::from(!owners.contains(&number));
        }
        // A centre may lie within the rounding of an outline. Within several solids, a deeper one may be named.
        assert!(caps > 250 && wrong <= 4 && misnamed <= 4 + caps / 20, "{raster:?}: {caps} {wrong} {misnamed}");
    }
}

#[test]
fn culling_changes_no_bit_of_a_section_in_either_tier() {
    let cameras = [looking([1.0, 7.0, 7.0], [0.0; 3]), looking([-6.0, 2.0, 3.0], [0.0; 3])];
    let mut expected = Vec::new();
    for (atomics, occlusion) in [(Atomics::Auto, false), (Atomics::Auto, true), (Atomics::Bits32, true)] {
        let mut stage = Stage::with(&RendererSettings { atomics, ..Default::default() }, 96, 64);
        stage.add(&ROCK, &heap(40), Sides::Front);
        stage.load_everything();
        stage.view.settings.occlusion = occlusion;
        stage.view.settings.sections = tilted_box(DVec3::ZERO);
        stage.settle(&cameras[1]);
        // Each is the first frame after a cut.
        for (number, camera) in cameras.iter().enumerate() {
            assert!(!stage.draw(camera).overflow);
            expected.extend((expected.len() == number).then(|| stage.depth()));
            assert_same(&stage.depth(), &expected[number], (atomics, occlusion, number));
        }
    }
}

#[test]
fn what_is_cut_away_is_culled_and_only_a_solid_has_a_cap() {
    let mut stage = Stage::new(64, 64);
    stage.view.settings.error_px = 0.0;
    stage.add(&ROCK, &[DAffine3::IDENTITY], Sides::Both);
    let mut drawn = |sections: Vec<Section>| {
        stage.view.settings.sections = sections;
        stage.view.settings.occlusion = false;
        stage.settle(&from_above()).triangles_rasterized
    };
    let [whole, little, none] =
        [vec![], vec![plane([1.0, 0.0, 0.0], -0.5)], vec![plane([0.0, 1.0, 0.0], -3.0)]].map(&mut drawn);
    assert!(none == 0 && little > 0 && 2 * little < whole, "{little} of {whole}");

    let (mut lidless, mut room) = (unit_cube(), unit_cube());
    lidless.triangles.drain(6..8);
    room.triangles.iter_mut().for_each(|corners| corners.reverse());
    for (mesh, height) in [(unit_cube(), 0.5), (lidless, 0.0), (room, 0.0)] {
        let mut stage = Stage::new(64, 64);
        stage.add(&baked(mesh), &[DAffine3::from_translation(DVec3::new(-0.5, 0.0, -0.5))], Sides::Both);
        stage.view.settings.sections = vec![plane([0.0, 1.0, 0.0], 0.5)];
        stage.settle(&from_above());
        let depth = stage.floats(Output::Depth)[32 * 64 + 32];
        assert!((5.0 - depth - height).abs() < 1e-3, "{depth} for a height of {height}");
    }
}

#[test]
fn a_plan_has_lines_along_walls_and_no_shadow_of_the_roof() {
    let mut stage = Stage::new(64, 64).with_picture(wgpu::TextureFormat::Rgba8UnormSrgb);
    let (cube, mut walls) = (baked(unit_cube()), unit_cube());
    walls.triangles.drain(4..8);
    stage.add(
        &cube,
        &[between([-2.0, -1.0, -2.0], [2.0, 0.0, 2.0]), between([-2.0, 2.0, -2.0], [2.0, 2.1, 2.0])],
        Sides::Front,
    );
    stage.add(&baked(walls), &[between([-0.51, 0.0, -0.51], [0.51, 2.0, 0.51])], Sides::Front);
    stage.view.settings.shadows.enabled = true;
    stage.view.settings.lighting.sun_direction = Vec3::Y;
    let mut seen = |sections: Vec<Section>, camera: Camera| {
        stage.view.settings.sections = sections;
        stage.settle(&camera);
        stage.colors()
    };
    let under_roof = Camera { eye: DVec3::Y * 1.5, ..from_above() };
    let shaded = seen(vec![plane([0.0, 1.0, 0.0], 3.0)], under_roof)[32 * 64 + 32];
    let plan = seen(vec![plane([0.0, 1.0, 0.0], 1.0)], from_above());
    assert!(plan[32 * 64 + 32][1] > shaded[1] + 40, "{:?} is no lighter than {shaded:?}", plan[32 * 64 + 32]);
    let is_line = |[red, green, ..]: [u8; 4]| red > 200 && green < 100;
    let on_row: Vec<usize> = (0..64).filter(|x| is_line(plan[32 * 64 + x])).collect();
    assert_eq!(on_row, [15, 16, 48, 49]);
    assert_eq!((0..64).filter(|y| is_line(plan[y * 64 + 48])).count(), 35);
}
