//! Lamps, ambient occlusion, panoramas and anti-aliasing.

use glam::{DAffine3, DVec3, UVec2, Vec3};
use wgpu::TextureFormat;

use super::stage::*;
use crate::testing::*;
use crate::*;

pub const SIDE: usize = 96;

/// Lit by the sun alone, with a floor of 4x4 at the height of 0.
pub fn sunlit(settings: &RendererSettings) -> Stage {
    let mut stage = Stage::with(settings, SIDE as u32, SIDE as u32).with_picture(TextureFormat::Rgba8UnormSrgb);
    stage.add(&square(), &[DAffine3::from_scale(DVec3::splat(4.0))], Sides::Front);
    let settings = &mut stage.view.settings;
    (settings.lighting.sky_color, settings.lighting.ground_color, settings.shadows.enabled) =
        (Vec3::ZERO, Vec3::ZERO, true);
    settings.lighting.sun_direction = Vec3::new(-1.0, 1.0, 0.0);
    stage
}

pub fn square() -> Asset {
    baked(terrain(2, [-0.5; 2], |_, _| 0.0))
}

pub fn above() -> Camera {
    Camera { projection: Projection::Orthographic { height: 4.0 }, ..looking([0.0, 9.0, 0.0], [0.0; 3]) }
}

/// The red of the floor at this x and z.
pub fn brightness(stage: &Stage, x: f64, z: f64) -> u8 {
    let [column, row] = [x, z].map(|value| ((value / 4.0 + 0.5) * SIDE as f64) as usize);
    stage.colors()[row * SIDE + column][0]
}

pub fn at(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::new(x, y, z))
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
fn each_lamp_reaches_every_pixel_in_its_range_and_no_other() {
    let mut random = Random(5);
    let lamp = |number: u32| {
        let spot = LightKind::Spot { inner_angle: 0.0, outer_angle: random.between(10.0, 130.0) as f32 };
        let kind = if number.is_multiple_of(2) { LightKind::Point } else { spot };
        let (position, direction) = (random.point() * DVec3::new(2.0, 0.2, 2.0), random.point().as_vec3().normalize());
        Light { position, direction, range: random.between(0.05, 0.3) as f32, ..Light::new(kind, Vec3::ONE) }
    };
    let lamps: Vec<Light> = (0..300).map(lamp).collect();
    // How far a point is within the light of any lamp, or outside all.
    let margin = |point: DVec3| {
        let of_lamp = |lamp: &Light| {
            let offset = (point - lamp.position).as_vec3();
            let angle = if let LightKind::Spot { outer_angle, .. } = lamp.kind { outer_angle } else { 360.0 };
            let in_cone = angle.to_radians() - offset.angle_between(lamp.direction);
            (1.0 - offset.length() / lamp.range).min(in_cone).min(-offset.y / offset.length())
        };
        lamps.iter().map(of_lamp).fold(f32::MIN, f32::max)
    };
    let pinhole = looking([0.3, 0.9, 2.0], [0.0; 3]);
    let off_centre = pinhole.tile([300.0; 2].into(), [180.0, 130.0].into(), [SIDE as f64; 2].into());
    for alpha in [Alpha::Opaque, Alpha::Blend] {
        let mut floor = Model::from(terrain(2, [-0.5; 2], |_, _| 0.0));
        floor.materials[0] = Material { alpha, base_color: [1.0, 1.0, 1.0, 0.9], ..Material::default() };
        let mut stage = Stage::new(SIDE as u32, SIDE as u32);
        stage.add(&baked(floor), &[DAffine3::from_scale(DVec3::splat(99.0))], Sides::Both);
        let (lighting, outputs) = (&mut stage.view.settings.lighting, &mut stage.view.settings.outputs);
        (lighting.sky_color, lighting.ground_color, lighting.sun_color) = Default::default();
        (lighting.lights, outputs.hdr) = (lamps.clone(), true);
        for camera in [above(), pinhole, off_centre] {
            stage.settle(&camera);
            let mut judged = [0; 2];
            for (index, light) in stage.floats(Output::Hdr).chunks(3).enumerate() {
                let pixel = glam::DVec2::new((index % SIDE) as f64, (index / SIDE) as f64) + 0.5;
                let [near, far] = [1.0, 2.0].map(|depth| camera.unproject(pixel, [SIDE as f64; 2].into(), depth));
                let margin = margin(near.lerp(far, near.y / (near.y - far.y)));
                if far.y < near.y && margin.abs() > 0.05 {
                    assert_eq!(light[0] > 0.0, margin > 0.0, "{alpha:?} at {pixel}");
                    judged[usize::from(margin > 0.0)] += 1;
                }
            }
            assert!(judged[0] > 1000 && judged[1] > 300, "{judged:?}");
        }
    }
}

/// Of the sky's light at each pixel, the share that ambient occlusion leaves.
fn openness(stage: &mut Stage, camera: &Camera) -> Vec<f32> {
    let [with, without] = [true, false].map(|enabled| {
        stage.view.settings.ambient_occlusion.enabled = enabled;
        stage.settle(camera);
        stage.floats(Output::Hdr)
    });
    with.iter().zip(without).step_by(3).map(|(with, without)| with / without).collect()
}

#[test]
fn ambient_occlusion_agrees_with_rays_at_any_scale_and_has_no_halo() {
    const SIZE: glam::DVec2 = glam::DVec2::splat(192.0);
    // A floor, a wall and two blocks. The last floats too far in front of the rest to hide any of its sky.
    let blocks = [
        ([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]),
        ([-9.0, 0.0, -2.0], [9.0, 9.0, -1.0]),
        ([-1.2, 0.0, -1.0], [-0.3, 0.6, -0.2]),
        ([0.2, 0.0, -0.4], [0.9, 0.4, 0.3]),
        ([0.5, 1.6, 1.5], [0.7, 1.8, 1.7]),
    ]
    .map(|(min, max)| (DVec3::from(min), DVec3::from(max)));
    let distance_to_block = |from: DVec3, direction: DVec3| {
        let of_block = |&(min, max): &(DVec3, DVec3)| {
            let (a, b) = ((min - from) / direction, (max - from) / direction);
            Some(a.min(b).max_element()).filter(|&entry| entry > 0.0 && entry <= a.max(b).min_element())
        };
        blocks.iter().filter_map(of_block).fold(f64::INFINITY, f64::min)
    };
    // Black, so that no light bounces.
    let mut cube = Model::from(unit_cube());
    cube.materials[0].base_color = [0.0, 0.0, 0.0, 1.0];
    let (cube, camera) = (baked(cube), looking([0.6, 2.2, 3.0], [0.0, 0.3, -0.5]));
    let [small, found, large] = [1e-3, 1.0, 1e4].map(|scale| {
        let (mut stage, scale) = (Stage::new(SIZE.x as u32, SIZE.y as u32), DAffine3::from_scale(DVec3::splat(scale)));
        stage.add(&cube, &blocks.map(|(min, max)| scale * between(min, max)), Sides::Front);
        (stage.view.settings.lighting.sun_color, stage.view.settings.outputs.hdr) = (Vec3::ZERO, true);
        openness(&mut stage, &Camera { near: 0.1 * scale.x_axis.x, ..camera.transformed(&scale) })
    });
    let mean_gap = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f32>() / a.len() as f32;
    assert!(mean_gap(&small, &found) < 1e-3 && mean_gap(&large, &found) < 1e-3);

    let mut random = Random(1);
    let mut traced = |pixel: glam::DVec2| {
        let ray = camera.unproject(pixel, SIZE, 1.0) - camera.eye;
        let depth = distance_to_block(camera.eye, ray);
        let (point, radius) = (camera.eye + depth * ray, 0.15 * camera.height_at(depth));
        let is_inside =
            |point: DVec3| blocks.iter().any(|(min, max)| point.cmpgt(*min).all() && point.cmplt(*max).all());
        let mut axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let normal = axes.find(|&axis| is_inside(point - 1e-6 * axis)).unwrap_or(DVec3::Y);
        let on_sphere = std::iter::repeat_with(|| random.point()).filter(|point| point.length() < 1.0).take(400);
        let distances =
            on_sphere.map(|turn| distance_to_block(point + 1e-6 * normal, (normal + turn.normalize()).normalize()));
        distances.map(|distance| (distance / radius - 0.6).clamp(0.0, 0.4) as f32 / 0.4).sum::<f32>() / 400.0
    };
    let pixels = (0..found.len()).step_by(7);
    let pairs =
        pixels.map(|index| (found[index], traced(glam::DVec2::new((index % 192) as f64, (index / 192) as f64) + 0.5)));
    let (shaded, open): (Vec<_>, Vec<_>) = pairs.partition(|&(_, traced)| traced < 0.95);
    let [(own, truth), (own_open, truth_open)]: [(Vec<f32>, Vec<f32>); 2] =
        [shaded, open].map(|pairs| pairs.into_iter().unzip());
    let gaps = [mean_gap(&own, &truth), mean_gap(&own_open, &truth_open), mean_gap(&vec![1.0; truth.len()], &truth)];
    println!("mean gaps in shade, in the open, and in shade without any: {gaps:?}");
    assert!(truth.len() > 500 && gaps[0] < 0.05 && gaps[1] < 0.005 && gaps[2] > 0.15, "{gaps:?}");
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
