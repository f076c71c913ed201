//! Virtual shadow maps.

use std::sync::LazyLock;

use glam::{DAffine3, DVec3, Vec3};
use wgpu::TextureFormat;

use super::lighting::{SIDE, above, at, brightness, square, sunlit};
use super::stage::*;
use crate::testing::*;
use crate::*;

static CUBE: LazyLock<Asset> = LazyLock::new(|| baked(unit_cube()));

/// The reds of the picture's middle row.
fn middle_row(stage: &Stage) -> Vec<u8> {
    stage.colors()[SIDE * SIDE / 2..][..SIDE].iter().map(|color| color[0]).collect()
}

#[test]
fn shadows_fall_where_they_should_and_are_kept_until_something_moves() {
    let mut masked = Model::from(terrain(2, [-0.5; 2], |_, _| 0.0));
    masked.meshes[0].colors = masked.meshes[0]
        .positions
        .iter()
        .map(|position| [255, 255, 255, if position[2] > 0.0 { 0 } else { 255 }])
        .collect();
    masked.materials[0].alpha = Alpha::Mask(0.9);
    for (atomics, raster) in [(Atomics::Auto, Raster::Software), (Atomics::Bits32, Raster::Hardware)] {
        let mut stage = sunlit(&RendererSettings { atomics, ..Default::default() });
        stage.view.settings.raster = raster;
        // Outside the picture, and with its back to the sun.
        let roof = stage.add(
            &square(),
            &[at(-3.0, 3.0, -1.0) * DAffine3::from_rotation_x(std::f64::consts::PI)],
            Sides::Front,
        )[0];
        stage.add(&baked(masked.clone()), &[at(-3.0, 3.0, 1.0)], Sides::Front);
        let in_shadow = |stage: &Stage| {
            [(0.0, -1.0), (0.4, -0.6), (0.65, -1.0), (1.0, -1.0), (0.0, 0.75), (0.0, 1.3)]
                .map(|(x, z)| brightness(stage, x, z) < 10)
        };
        stage.settle(&above());
        assert_eq!(in_shadow(&stage), [true, true, false, false, true, false]);
        assert_eq!(stage.draw(&above()).shadow_pages_drawn, 0);
        assert_eq!(stage.draw(&above().transformed(&at(0.01, 0.0, 0.0))).shadow_pages_drawn, 0);

        stage.renderer.set_transform(roof, at(-2.0, 3.0, -1.0)).unwrap();
        assert!(stage.draw(&above()).shadow_pages_drawn > 0);
        assert_eq!(in_shadow(&stage), [false, false, true, true, true, false]);
        stage.renderer.remove_instance(roof).unwrap();
        stage.draw(&above());
        assert_eq!(in_shadow(&stage), [false, false, false, false, true, false]);
    }
}

#[test]
fn shadow_edges_stay_put_wherever_their_pages_were_drawn_from() {
    let mut stage = sunlit(&RendererSettings::default());
    stage.add(
        &square(),
        &[
            DAffine3::from_scale(DVec3::splat(100.0)) * at(0.0, -0.01, 0.0),
            at(-3.0, 3.0, 0.0) * DAffine3::from_rotation_y(0.4),
        ],
        Sides::Both,
    );
    let [left, right] = [-0.2, 0.2].map(|z| {
        stage.renderer.world.instances.changes.note_everything();
        assert!(stage.draw(&above().transformed(&at(0.0, 50.0 * z * z * z, z))).shadow_pages_drawn > 0);
        stage.settle(&above());
        stage.colors()
    });
    assert!(left.iter().any(|color| color[0] < 10) && left.iter().zip(&right).all(|(a, b)| a[0].abs_diff(b[0]) <= 2));
}

#[test]
fn no_surface_shades_itself_whatever_the_two_levels_of_detail() {
    // No slope of it faces away from this sun.
    let hills = baked(terrain(128, [-0.5; 2], |x, z| 0.3 * hills(x, z)));
    let mut stage = sunlit(&RendererSettings::default());
    stage.add(&hills, &[at(0.0, 0.2, 0.0) * DAffine3::from_scale(DVec3::splat(4.0))], Sides::Front);
    for (error_px, error_texels) in [(0.0, 4.0), (3.0, 0.0), (1.0, 1.0)] {
        let [with, without] = [true, false].map(|enabled| {
            let settings = &mut stage.view.settings;
            (settings.error_px, settings.shadows.error_texels, settings.shadows.enabled) =
                (error_px, error_texels, enabled);
            stage.settle(&looking([0.0, 1.3, 0.7], [0.0, 0.0, 0.3]));
            stage.colors()
        });
        assert_eq!(
            with.iter().zip(&without).filter(|(a, b)| a[0].abs_diff(b[0]) > 1).count(),
            0,
            "{error_px} px, {error_texels} texels"
        );
    }
}

#[test]
fn no_light_leaks_into_a_closed_room() {
    let mut stage = sunlit(&RendererSettings::default());
    stage.view.settings.lighting.sun_direction = Vec3::new(-1.0, 0.8, 0.4);
    stage.add(&ROCK, &[DAffine3::IDENTITY], Sides::Both);
    stage.add(&ROCK, &[DAffine3::from_scale(DVec3::splat(1.02))], Sides::Both);
    for target in [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.3], [-0.5, 1.0, 0.2], [0.0, 0.0, 1.0]] {
        stage.settle(&looking([0.0, 0.3, 0.0], target));
        assert_eq!(stage.colors().iter().filter(|color| color[0] > 10).count(), 0, "{target:?}");
    }
}

#[test]
fn no_light_leaks_where_walls_without_thickness_meet() {
    let mut stage = sunlit(&RendererSettings::default());
    stage.add(&CUBE, &[between([-1.0, -0.1, -1.0], [1.0; 3])], Sides::Both);
    for sun in [[-1.0, 0.8, 0.4], [0.3, 1.0, 0.15], [1.0, 0.2, -0.7]] {
        stage.view.settings.lighting.sun_direction = sun.into();
        for target in [[1.0; 3], [-1.0, 1.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, -1.0]] {
            stage.settle(&looking([0.0, 0.4, 0.0], target));
            // At the picture's rim, the other wall may be out of sight.
            let is_inner = |index: usize| [index % SIDE, index / SIDE].iter().all(|at| (4..SIDE - 4).contains(at));
            let colors = stage.colors().into_iter().enumerate();
            assert_eq!(
                colors.filter(|&(index, color)| is_inner(index) && color[0] > 40).count(),
                0,
                "{sun:?} {target:?}"
            );
        }
    }
}

#[test]
fn a_small_thing_on_a_huge_ground_far_from_the_origin_has_a_sharp_shadow_that_touches_it() {
    let place = at(5e6, 1000.0, -3e6);
    let mut stage = Stage::new(SIDE as u32, SIDE as u32).with_picture(TextureFormat::Rgba8UnormSrgb);
    stage.view.settings = sunlit(&RendererSettings::default()).view.settings;
    stage.add(&square(), &[place * DAffine3::from_scale(DVec3::splat(14_000.0))], Sides::Front);
    // A wall that fills the columns from 24 to 36, and whose shadow reaches to 72.
    stage.add(&CUBE, &[place * between([-0.24, 0.0, -1.0], [-0.12, 0.36, 1.0])], Sides::Front);
    let camera = Camera { projection: Projection::Orthographic { height: 0.96 }, ..above() }.transformed(&place);
    stage.settle(&camera);
    let row = middle_row(&stage);
    assert!(row[36..69].iter().all(|&red| red < 10) && row[73..].iter().all(|&red| red == row[0]), "{row:?}");
}

#[test]
fn edges_are_as_soft_as_the_light_is_large_and_their_caster_far() {
    let mut stage = sunlit(&RendererSettings::default());
    let roof = stage.add(&square(), &[DAffine3::IDENTITY], Sides::Front)[0];
    let widths = [(0.53, 0.5), (0.53, 30.0), (0.0, 30.0), (10.0, 0.5), (10.0, 4.0)].map(|(sun_size, height)| {
        stage.view.settings.lighting.sun_size = sun_size;
        stage
            .renderer
            .set_transform(roof, at(-height - 2.0, height, 0.0) * DAffine3::from_scale(DVec3::splat(4.0)))
            .unwrap();
        stage.settle(&above());
        // The lowest roof hides the floor to the left of this.
        let row = &middle_row(&stage)[37..];
        assert!(row.is_sorted(), "{row:?}");
        row.iter().filter(|&&red| red > 0 && red < row[row.len() - 1]).count()
    });
    assert!(widths[0] <= 3 && widths[2] <= 3 && widths[1] >= 7 && widths[4] >= 2 * widths[3].max(8), "{widths:?}");
}

#[test]
fn a_large_light_shows_no_steps_in_the_shadow_of_what_is_near() {
    let mut stage = sunlit(&RendererSettings::default());
    let turn = DAffine3::from_rotation_y(0.3);
    stage.add(&square(), &[turn * at(-4.0, 0.15, 0.0) * DAffine3::from_scale(DVec3::splat(8.0))], Sides::Front);
    let [small, large] = [0.53, 10.0].map(|sun_size| {
        stage.view.settings.lighting.sun_size = sun_size;
        stage.settle(&above());
        let colors = stage.colors();
        let shade_in =
            |row: &[[u8; 4]]| row.iter().map(|color| 1.0 - f32::from(color[0]) / f32::from(row[SIDE - 1][0])).sum();
        colors.chunks(SIDE).map(shade_in).collect::<Vec<f32>>()
    });
    let worst = small.iter().zip(&large).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(small[SIDE / 2] > 2.0 && worst < 0.6, "{worst} pixels; {small:?} {large:?}");
}

/// Rocks on a wide floor, seen from low above it.
fn yard(width: u32, height: u32) -> (Stage, Vec<InstanceId>, Camera) {
    let mut stage = Stage::new(width, height).with_picture(TextureFormat::Rgba8UnormSrgb);
    let rocks = stage.add(&ROCK, &heap(1), Sides::Front);
    stage.load_everything();
    let rock = *stage.renderer.world.assets.keys().next().unwrap();
    let rocks = [rocks, stage.renderer.add_instances(rock, 0, &heap(60)[1..], Sides::Front).unwrap()].concat();
    stage.add(&square(), &[at(0.0, -3.0, 0.0) * DAffine3::from_scale(DVec3::splat(500.0))], Sides::Front);
    stage.view.settings.shadows.enabled = true;
    (stage, rocks, looking([1.0, 1.0, 9.0], [0.0, -1.0, 0.0]))
}

#[test]
fn a_thing_that_moves_redraws_only_its_own_pages_and_views_share_them() {
    let (mut stage, rocks, camera) = yard(320, 200);
    let small = |x: f64| at(x, -2.8, 5.0) * DAffine3::from_scale(DVec3::splat(0.1));
    stage.renderer.set_transform(rocks[5], small(0.0)).unwrap();
    stage.settle(&camera);
    stage.renderer.set_transform(rocks[5], small(0.3)).unwrap();
    let moved = stage.draw(&camera);
    assert!((1..=moved.shadow_pages / 3).contains(&moved.shadow_pages_drawn), "{moved:?}");
    let patched = stage.colors();

    let mut other = stage.renderer.create_view(stage.view.size);
    other.settings = stage.view.settings.clone();
    let _first = std::mem::replace(&mut stage.view, other);
    assert_eq!(stage.draw(&camera).shadow_pages_drawn, 0);
    stage.renderer.world.instances.changes.note_everything();
    assert_eq!(stage.draw(&camera).shadow_pages_drawn, moved.shadow_pages);
    assert!(stage.colors() == patched);
}

#[test]
fn occlusion_spares_triangles_and_changes_no_shadow() {
    let (mut stage, _, camera) = yard(131, 77);
    stage.add(&CUBE, &[between([-7.0, 4.5, -7.0], [0.0, 5.0, 9.0])], Sides::Front);
    let lamp = Light { position: DVec3::new(2.0, -2.0, 6.0), ..Light::new(LightKind::Point, Vec3::splat(9.0)) };
    (stage.view.settings.lighting.lights, stage.view.settings.shadows.lamps) = (vec![lamp], 1);
    let share_drawn = |stage: &mut Stage| {
        let [with, without] = [true, false].map(|occlusion| {
            stage.view.settings.occlusion = occlusion;
            stage.settle(&camera);
            stage.renderer.world.instances.changes.note_everything();
            (stage.draw(&camera).shadow_triangles, stage.colors())
        });
        assert!(with.1 == without.1);
        with.0 as f64 / without.0 as f64
    };
    let partly_hidden = share_drawn(&mut stage);
    // Under a roof, the sun sees none of the rocks.
    stage.add(&CUBE, &[between([-90.0, 20.0, -90.0], [90.0, 21.0, 90.0])], Sides::Front);
    stage.view.settings.shadows.lamps = 0;
    let hidden = share_drawn(&mut stage);
    assert!(partly_hidden < 1.0 && hidden < 0.1, "{partly_hidden} and {hidden} of the triangles");
}

#[test]
fn views_that_are_gone_or_idle_leave_the_pool_to_the_others() {
    let (mut stage, _, camera) = yard(320, 200);
    let (ample, fine) = (stage.settle(&camera).shadow_pages, stage.colors());
    stage.renderer.shadows = crate::render::shadows::ShadowPool::new(&stage.gpu.device, &stage.renderer.world.profile);
    stage.renderer.shadows.most_pages = ample * 3 / 2;
    let mut idle = Vec::new();
    for round in 0..4 {
        let mut view = stage.renderer.create_view(stage.view.size);
        view.settings = stage.view.settings.clone();
        let earlier = std::mem::replace(&mut stage.view, view);
        idle.extend((round >= 2).then_some(earlier));
        for _ in 0..if round >= 2 { 16 } else { 0 } {
            stage.draw(&camera);
        }
        assert!(stage.settle(&camera).shadow_pages == ample && stage.colors() == fine, "round {round}");
    }
}

#[test]
fn lamps_shine_out_of_their_bulb_and_keep_their_pages_in_one_place() {
    let mut stage = sunlit(&RendererSettings::default());
    let lamp = Light { position: DVec3::Y, ..Light::new(LightKind::Point, Vec3::splat(2.0)) };
    let settings = &mut stage.view.settings;
    (settings.lighting.sun_color, settings.lighting.lights, settings.shadows.lamps) = (Vec3::ZERO, vec![lamp; 2], 2);
    let bulb = stage.add(&CUBE, &[between([-0.1, 0.9, -0.1], [0.1, 1.1, 0.1])], Sides::ByMaterial)[0];
    for (double_sided, emissive, is_lit) in [(true, 0.0, false), (false, 0.0, true), (true, 1.0, true)] {
        let material = Some(Material { double_sided, emissive: [emissive; 3], ..Default::default() });
        stage.renderer.set_appearance(bulb, &Appearance { material, ..Default::default() }).unwrap();
        stage.settle(&above());
        assert_eq!(brightness(&stage, 0.6, 0.4) > 10, is_lit, "{double_sided} {emissive}");
        assert_eq!(stage.draw(&above()).shadow_pages_drawn, 0);
    }
}

#[test]
fn a_pool_that_is_too_small_makes_coarser_shadows_and_comes_to_rest() {
    let (mut stage, _, camera) = yard(320, 200);
    let (ample, fine) = (stage.settle(&camera).shadow_pages, stage.colors());
    stage.renderer.shadows = crate::render::shadows::ShadowPool::new(&stage.gpu.device, &stage.renderer.world.profile);
    stage.renderer.shadows.most_pages = ample * 3 / 4;
    assert!(stage.draw(&camera).overflow);
    assert!(!stage.settle(&camera).overflow && stage.draw(&camera).shadow_pages_drawn == 0);
    let differing = stage.colors().iter().zip(&fine).filter(|(a, b)| a[0].abs_diff(b[0]) > 30).count();
    assert!((1..fine.len() / 8).contains(&differing), "{differing}");
}

#[test]
fn lamps_cast_shadows_to_every_side_if_they_are_asked_to() {
    let spot = LightKind::Spot { inner_angle: 80.0, outer_angle: 89.0 };
    for (kind, atomics, raster) in
        [(LightKind::Point, Atomics::Auto, Raster::Software), (spot, Atomics::Bits32, Raster::Hardware)]
    {
        let mut stage = sunlit(&RendererSettings { atomics, ..Default::default() });
        // Halfway from the lamp to a point on the floor, in each of five faces.
        let points = [(1.5, 0.2), (-1.5, 0.2), (0.2, 1.5), (0.2, -1.5), (0.6, -0.6)];
        let shades = points.map(|(x, z)| at(x / 2.0, 0.5, z / 2.0) * DAffine3::from_scale(DVec3::splat(0.15)));
        let first = stage.add(&square(), &shades, Sides::Front)[0];
        let lamp = Light { position: DVec3::Y, direction: Vec3::NEG_Y, ..Light::new(kind, Vec3::splat(4.0)) };
        let settings = &mut stage.view.settings;
        (settings.lighting.sun_color, settings.lighting.lights, settings.raster) = (Vec3::ZERO, vec![lamp], raster);
        stage.settle(&above());
        let unshaded = stage.colors();
        assert!(points.iter().all(|&(x, z)| brightness(&stage, x, z) > 40));

        stage.view.settings.shadows.lamps = 1;
        stage.settle(&above());
        assert_eq!(points.map(|(x, z)| brightness(&stage, x, z)), [0; 5]);
        // Five squares of 7.2 pixels a side.
        let darker = stage.colors().iter().zip(&unshaded).filter(|(own, other)| own[0] < other[0]).count();
        assert!((200..480).contains(&darker), "{darker}");
        assert_eq!(stage.draw(&above()).shadow_pages_drawn, 0);
        stage.renderer.remove_instance(first).unwrap();
        stage.draw(&above());
        assert!(brightness(&stage, 1.5, 0.2) > 40 && brightness(&stage, -1.5, 0.2) == 0);
    }
}

#[test]
fn a_see_through_surface_gets_shadows_with_nothing_behind_it() {
    let mut veil = Model::from(terrain(2, [-0.5; 2], |_, _| 0.0));
    veil.materials[0] = Material { alpha: Alpha::Blend, base_color: [1.0, 1.0, 1.0, 0.8], ..Material::default() };
    let mut stage = Stage::new(SIDE as u32, SIDE as u32).with_picture(TextureFormat::Rgba8UnormSrgb);
    stage.view.settings = sunlit(&RendererSettings::default()).view.settings;
    stage.add(&baked(veil), &[DAffine3::from_scale(DVec3::splat(4.0))], Sides::Both);
    stage.add(&square(), &[at(-3.0, 3.0, 0.0)], Sides::Front);
    stage.settle(&above());
    assert!(brightness(&stage, 0.0, 0.0) < 10 && brightness(&stage, 1.0, 0.0) > 100);
}

#[test]
fn a_hosts_surfaces_receive_shadows() {
    let mut stage = Stage::new(SIDE as u32, SIDE as u32);
    stage.view.settings = sunlit(&RendererSettings::default()).view.settings;
    stage.add(&square(), &[at(-30.0, 30.0, 0.0) * DAffine3::from_scale(DVec3::splat(2.0))], Sides::Front);
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
    let Gpu { device, queue, .. } = stage.gpu;
    let depth = crate::render::gpu::texture(device, stage.view.size, None, TextureFormat::Depth32Float, usage);
    let pinhole =
        Camera { projection: Projection::Perspective { fov_y: 2.0 * (2f64 / 9.0).atan().to_degrees() }, ..above() };
    for (camera, range) in
        [(above(), DepthRange::Forward { far: 20.0 }), (pinhole, DepthRange::Reversed { far: f64::INFINITY })]
    {
        // The host's floor fills its picture.
        let floor = camera.clip_from_world(1.0, range).project_point3(DVec3::ZERO).z as f32;
        let mut encoder = device.create_command_encoder(&Default::default());
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(floor), store: wgpu::StoreOp::Store });
        let attachment = wgpu::RenderPassDepthStencilAttachment { view: &depth, depth_ops, stencil_ops: None };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(attachment),
            ..Default::default()
        });
        queue.submit([encoder.finish()]);
        stage.view.set_shadow_receivers(Some((depth.texture(), range))).unwrap();
        stage.settle(&camera);
        let row = &stage.floats(Output::Sunlight)[SIDE * SIDE / 2..][..SIDE];
        assert_eq!([2, 14, 33, 62, 81].map(|column| row[column]), [1.0, 1.0, 0.0, 0.0, 1.0], "{row:?}");
    }
    stage.view.size /= 2;
    let mut encoder = device.create_command_encoder(&Default::default());
    assert_fails(
        stage.renderer.draw(&mut encoder, &mut stage.view, &pinhole, None),
        "are 96x96, but the view is 48x48",
    );
    stage.view.set_shadow_receivers(None).unwrap();
    stage.draw(&pinhole);
    assert!(stage.view.output(Output::Sunlight).is_none());
}
