//! Shadows, lamps, panoramas and anti-aliasing.

use glam::{DAffine3, DVec3, UVec2, Vec3};
use wgpu::TextureFormat;

use super::stage::*;
use crate::testing::*;
use crate::*;

const SIDE: usize = 96;

/// Lit by the sun alone, with a floor of 4x4 at the height of 0.
fn sunlit(settings: &RendererSettings) -> Stage {
    let mut stage = Stage::with(settings, SIDE as u32, SIDE as u32).with_picture(TextureFormat::Rgba8UnormSrgb);
    stage.add(&square(), &[DAffine3::from_scale(DVec3::splat(4.0))], Sides::Front);
    let settings = &mut stage.view.settings;
    (settings.lighting.sky_color, settings.lighting.ground_color, settings.shadows.enabled) =
        (Vec3::ZERO, Vec3::ZERO, true);
    settings.lighting.sun_direction = Vec3::new(-1.0, 1.0, 0.0);
    stage
}

fn square() -> Asset {
    baked(terrain(2, [-0.5; 2], |_, _| 0.0))
}

fn above() -> Camera {
    Camera { projection: Projection::Orthographic { height: 4.0 }, ..looking([0.0, 9.0, 0.0], [0.0; 3]) }
}

/// The red of the floor at this x and z.
fn brightness(stage: &Stage, x: f64, z: f64) -> u8 {
    let [column, row] = [x, z].map(|value| ((value / 4.0 + 0.5) * SIDE as f64) as usize);
    stage.colors()[row * SIDE + column][0]
}

fn at(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::new(x, y, z))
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
        (stage.view.settings.raster, stage.view.settings.shadows.resolution) = (raster, Some(256));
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
        assert_eq!(stage.draw(&above()).cascades_drawn, 0);
        assert_eq!(stage.draw(&above().transformed(&at(0.01, 0.0, 0.0))).cascades_drawn, 0);

        stage.renderer.set_transform(roof, at(-2.0, 3.0, -1.0)).unwrap();
        assert!(stage.draw(&above()).cascades_drawn > 0);
        assert_eq!(in_shadow(&stage), [false, false, true, true, true, false]);
        stage.renderer.remove_instance(roof).unwrap();
        stage.draw(&above());
        assert_eq!(in_shadow(&stage), [false, false, false, false, true, false]);
    }
}

#[test]
fn shadow_edges_stay_put_when_a_cascade_moves() {
    let mut stage = sunlit(&RendererSettings::default());
    stage.add(
        &square(),
        &[
            DAffine3::from_scale(DVec3::splat(100.0)) * at(0.0, -0.01, 0.0),
            at(-3.0, 3.0, 0.0) * DAffine3::from_rotation_y(0.4),
        ],
        Sides::Both,
    );
    (stage.view.settings.shadows.resolution, stage.view.settings.shadows.distance) = (Some(128), Some(9.5));
    // The same camera, reached from two sides, gets cascades in different places.
    let [left, right] = [-0.2, 0.2].map(|z| {
        stage.settle(&above().transformed(&at(0.0, 0.0, 30.0)));
        stage.settle(&above().transformed(&at(0.0, 0.0, z)));
        assert_eq!(stage.draw(&above()).cascades_drawn, 0);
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
fn lamps_fall_off_with_distance_range_and_angle() {
    let mut stage = sunlit(&RendererSettings::default());
    stage.view.settings.lighting.sun_color = Vec3::ZERO;
    let mut lit_by = |kind, height: f64, intensity: f32, range| {
        let light = Light {
            position: DVec3::new(0.5, height, 0.0),
            direction: Vec3::NEG_Y,
            range,
            ..Light::new(kind, Vec3::splat(intensity))
        };
        stage.view.settings.lighting.lights = vec![light];
        stage.settle(&above());
        [0.5, 0.0, -1.0].map(|x| brightness(&stage, x, 0.0))
    };
    let point = lit_by(LightKind::Point, 1.0, 2.0, f32::INFINITY);
    assert!(point[0] > point[1] && point[1] > point[2] && point[2] > 20, "{point:?}");
    assert!(lit_by(LightKind::Point, 2.0, 8.0, f32::INFINITY)[0].abs_diff(point[0]) <= 1);
    assert_eq!(lit_by(LightKind::Point, 1.0, 2.0, 1.5)[2], 0);
    assert_eq!(
        lit_by(LightKind::Spot { inner_angle: 30.0, outer_angle: 40.0 }, 1.0, 2.0, f32::INFINITY),
        [point[0], point[1], 0]
    );
    assert!(lit_by(LightKind::Directional, 50.0, 2.0, 1.0).iter().all(|value| value.abs_diff(point[0]) <= 1));
}

#[test]
fn a_panorama_lights_the_scene_and_stands_behind_it() {
    // Red above the horizon. Below it, green toward +X and blue toward -X.
    let pixel = |index: u32| {
        if index < 32 * 8 {
            [0.7, 0.0, 0.0]
        } else if index % 32 >= 16 {
            [0.0, 0.7, 0.0]
        } else {
            [0.0, 0.0, 0.7]
        }
    };
    let mut stage = sunlit(&RendererSettings::default());
    let lighting = &mut stage.view.settings.lighting;
    (lighting.environment, lighting.sun_color) =
        (Environment::from_pixels(UVec2::new(32, 16), &(0..32 * 16).map(pixel).collect::<Vec<_>>()).ok(), Vec3::ZERO);
    stage.settle(&looking([0.0, 6.0, 6.0], [0.0; 3]));
    let strongest = |column: usize| Vec3::from_slice(&stage.colors()[48 * SIDE + column].map(f32::from)).max_position();
    assert_eq!([2, 48, 93].map(strongest), [2, 0, 1]);
    let bright = stage.colors()[48 * SIDE + 48][0];
    stage.view.settings.lighting.exposure = 0.25;
    stage.settle(&looking([0.0, 6.0, 6.0], [0.0; 3]));
    assert!(bright > 150 && stage.colors()[48 * SIDE + 48][0] < 100);
}

#[test]
fn anti_aliasing_converges_on_the_covered_share_and_leaves_no_trail() {
    let mut white = Model::from(terrain(2, [-0.5; 2], |_, _| 0.0));
    white.materials[0] = Material { base_color: [1.0; 4], unlit: true, ..Material::default() };
    let mut stage = Stage::new(16, 16).with_picture(TextureFormat::Rgba8UnormSrgb);
    let card = stage.add(&baked(white), &[DAffine3::IDENTITY], Sides::Both)[0];
    let settings = &mut stage.view.settings;
    (settings.anti_aliasing, settings.lighting.exposure, settings.outputs.velocity) =
        (AntiAliasing::Temporal, 0.0, true);
    settings.error_px = 0.0;
    // The square is 8.6 pixels wide, in either.
    let height = 16.0 / 8.6;
    for projection in [
        Projection::Orthographic { height },
        Projection::Perspective { fov_y: 2.0 * (height / 18.0).atan().to_degrees() },
    ] {
        let camera = Camera { projection, ..above() };
        stage.renderer.set_transform(card, DAffine3::IDENTITY).unwrap();
        stage.view.settings.anti_aliasing = AntiAliasing::None;
        stage.settle(&camera);
        let unjittered = stage.depth();
        stage.view.settings.anti_aliasing = AntiAliasing::Temporal;
        stage.settle(&camera);
        let row: Vec<f32> = stage.colors()[8 * 16..][..16]
            .iter()
            .map(|color| crate::mesh::color::linear_from_srgb(f32::from(color[0]) / 255.0))
            .collect();
        assert!([3, 12].iter().all(|&x| (row[x] - 0.3).abs() < 0.07) && (row[2], row[4]) == (0.0, 1.0), "{row:?}");

        // The jitter moves the outputs as it says, and is no motion.
        for _ in 0..8 {
            stage.draw(&camera);
            let first = stage.depth()[8 * 16..].iter().position(|&depth| depth != 0).unwrap();
            assert_eq!(first as f32, (3.7 + stage.view.jitter().x - 0.5).ceil());
            assert!(
                stage.output::<[u16; 2]>(Output::Velocity).as_flattened().iter().all(|half| half::f16::from_bits(
                    *half
                )
                .to_f32()
                .abs()
                    < 0.01)
            );
        }
        stage.view.skip_jitter();
        stage.draw(&camera);
        assert_same(&stage.depth(), &unjittered, "without jitter");
        stage.renderer.set_transform(card, at(0.6, 0.0, 0.0)).unwrap();
        stage.draw(&camera);
        assert_eq!([5, 13].map(|x| stage.colors()[8 * 16 + x][0]), [0, 255]);
    }
}
