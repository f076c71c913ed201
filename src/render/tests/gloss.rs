//! What materials do with light: their energy, their coats, their glass, and the tangents of their normal maps.

use glam::{DAffine3, DVec3, UVec2, Vec3};

use super::stage::*;
use crate::testing::*;
use crate::*;

const SIDE: usize = 32;
const MIDDLE: usize = SIDE * SIDE / 2 + SIDE / 2;

type Change<'a> = &'a dyn Fn(&mut Material);

/// In linear light, within even surroundings of this radiance, and without a sun.
fn furnace(radiance: f32) -> Stage {
    let mut stage = Stage::new(SIDE as u32, SIDE as u32);
    stage.view.settings.outputs.hdr = true;
    let lighting = &mut stage.view.settings.lighting;
    lighting.environment = Environment::from_pixels(UVec2::new(8, 4), &[[radiance; 3]; 32]).ok();
    lighting.sun_color = Vec3::ZERO;
    stage
}

fn light(stage: &mut Stage, camera: &Camera) -> Vec<Vec3> {
    stage.settle(camera);
    stage.floats(Output::Hdr).chunks(3).map(Vec3::from_slice).collect()
}

fn white(change: impl FnOnce(&mut Material)) -> Material {
    let mut material = Material { base_color: [1.0; 4], double_sided: false, ..Material::default() };
    change(&mut material);
    material
}

fn wear(stage: &mut Stage, instance: InstanceId, material: &Material) {
    stage
        .renderer
        .set_appearance(instance, &Appearance { material: Some(material.clone()), ..Default::default() })
        .unwrap();
}

/// Of radius 1.
fn ball() -> Asset {
    let angles = (0..=24).map(|ring| std::f32::consts::PI * ring as f32 / 24.0);
    let mut mesh = cases::turned(48, &Vec::from_iter(angles.map(|angle| [angle.sin(), -angle.cos()])));
    mesh.normals = mesh.positions.clone();
    baked(mesh)
}

fn white_materials(roughness: f32) -> Vec<Material> {
    let changes: [Change; 8] = [
        &|_| {},
        &|material| material.metallic = 1.0,
        &|material| material.metallic = 0.5,
        &|material| material.ior = 2.4,
        &|material| material.specular.strength = 0.3,
        &|material| material.clearcoat = Clearcoat { strength: 1.0, roughness, ..Default::default() },
        &|material| material.sheen = Sheen { color: [1.0; 3], roughness, ..Default::default() },
        &|material| {
            material.metallic = 1.0;
            material.clearcoat = Clearcoat { strength: 0.7, roughness, ..Default::default() };
            material.sheen = Sheen { color: [0.5; 3], roughness, ..Default::default() };
        },
    ];
    changes.into_iter().map(|change| Material { roughness, ..white(change) }).collect()
}

/// How far from 1 the light strays within this share of the ball's radius.
fn worst_loss_or_gain(stage: &mut Stage, reach: f32) -> f32 {
    let is_within = |pixel: usize| {
        (UVec2::new((pixel % SIDE) as u32, (pixel / SIDE) as u32).as_vec2() + 0.5 - 16.0).length() < 16.0 * reach
    };
    let pixels = light(stage, &from_above()).into_iter().enumerate().filter(|&(pixel, _)| is_within(pixel));
    pixels
        .map(|(_, light)| (light - 1.0).abs().max_element())
        .fold(0.0, |worst, own| if own <= worst { worst } else { own })
}

#[test]
fn what_is_white_vanishes_in_a_white_furnace() {
    let mut stage = furnace(1.0);
    let instance = stage.add(&ball(), &[DAffine3::IDENTITY], Sides::Front)[0];
    for roughness in [0.0, 0.3, 0.6, 1.0] {
        let glass = white(|material| {
            (material.transmission, material.roughness, material.ior) = (1.0, roughness, 1.7);
            material.volume.thickness = 1.0;
        });
        for material in white_materials(roughness).into_iter().chain([glass]) {
            wear(&mut stage, instance, &material);
            let worst = worst_loss_or_gain(&mut stage, 2.0);
            assert!(worst < 0.01, "{worst} for {material:?}");
        }
    }
}

/// The surroundings are lit by fits to the lobes' integrals, and lamps by the lobes themselves.
#[test]
fn lamps_from_all_sides_light_as_a_white_furnace_does() {
    const LAMPS: usize = 1000;
    let mut stage = furnace(0.0);
    let lamp = |number: usize| {
        let (height, turn) = ((2 * number + 1) as f32 / LAMPS as f32 - 1.0, 2.399_963 * number as f32);
        let direction = (glam::Vec2::from_angle(turn) * (1.0 - height * height).sqrt()).extend(height);
        Light {
            direction,
            ..Light::new(LightKind::Directional, Vec3::splat(4.0 * std::f32::consts::PI / LAMPS as f32))
        }
    };
    stage.view.settings.lighting.lights = (0..LAMPS).map(lamp).collect();
    let instance = stage.add(&ball(), &[DAffine3::IDENTITY], Sides::Front)[0];
    // Smoother ones would show each lamp.
    for material in [0.4, 0.7, 1.0].into_iter().flat_map(white_materials) {
        wear(&mut stage, instance, &material);
        let worst = worst_loss_or_gain(&mut stage, 0.95);
        assert!(worst < 0.05, "{worst} for {material:?}");
    }
}

#[test]
fn each_gloss_map_scales_its_factor_by_its_own_channel() {
    const TEXEL: [u8; 4] = [51, 153, 255, 102];
    let [red, green, _, alpha] = TEXEL.map(|value| f32::from(value) / 255.0);
    let color = [0, 1, 2].map(|channel| crate::mesh::color::linear_from_byte(TEXEL[channel]));
    let map = Some(Map::new(0));
    let cases: [(Change, Change); 8] = [
        (&|own| own.specular.strength_map = map, &|own| own.specular.strength = alpha),
        (&|own| own.specular.color_map = map, &|own| own.specular.color = color),
        (&|own| own.clearcoat.strength_map = map, &|own| own.clearcoat.strength = red),
        (&|own| own.clearcoat.roughness_map = map, &|own| own.clearcoat.roughness *= green),
        (&|own| own.sheen.color_map = map, &|own| own.sheen.color = color),
        (&|own| own.sheen.roughness_map = map, &|own| own.sheen.roughness = alpha),
        (&|own| (own.transmission, own.transmission_map) = (1.0, map), &|own| own.transmission = red),
        (&|own| (own.transmission, own.volume.thickness_map) = (1.0, map), &|own| {
            (own.transmission, own.volume.thickness) = (1.0, green)
        }),
    ];
    let mut stage = furnace(0.2);
    stage.view.settings.lighting.sun_color = Vec3::ONE;
    stage.view.settings.lighting.sun_direction = Vec3::new(0.1, 1.0, -0.5);
    let mut shown = |change: Change| {
        let model = card(1, picture(UVec2::splat(4), |_| TEXEL), |own| {
            (own.base_color_map, own.base_color, own.roughness, own.ior) = (None, [0.3, 0.3, 0.3, 1.0], 0.4, 2.0);
            own.clearcoat = Clearcoat { strength: 1.0, roughness: 0.5, ..Default::default() };
            own.sheen = Sheen { color: [1.0; 3], roughness: 1.0, ..Default::default() };
            own.volume = Volume {
                thickness: 1.0,
                attenuation_color: [0.05; 3],
                attenuation_distance: 2.0,
                ..Default::default()
            };
            change(own);
        });
        let instance = stage.add(&baked(model), &[DAffine3::IDENTITY], Sides::Front)[0];
        let shown = light(&mut stage, &looking([0.0, 1.0, 0.5], [0.0; 3]))[MIDDLE];
        stage.renderer.remove_instance(instance).unwrap();
        shown
    };
    for (number, (with_map, with_factor)) in cases.into_iter().enumerate() {
        let without = shown(&|own| own.transmission = f32::from(number >= 6));
        let (by_map, by_factor) = (shown(with_map), shown(with_factor));
        let (miss, effect) = (by_map.distance(by_factor), without.distance(by_factor));
        assert!(effect > 0.005 && miss < 0.1 * effect, "case {number}: {by_map}, {by_factor}, {without}");
    }
}

#[test]
fn a_coat_has_a_sharp_highlight_of_its_own_over_a_tilted_base() {
    let mut stage = furnace(0.0);
    (stage.view.settings.lighting.sun_color, stage.view.settings.lighting.sun_direction) = (Vec3::ONE, Vec3::Y);
    let [bare, coated, tilted] = [(0.0, None), (1.0, None), (1.0, Some(Map::new(0)))].map(|(strength, normal_map)| {
        let model = card(1, picture(UVec2::splat(4), |_| [204, 128, 230, 255]), |own| {
            (own.base_color_map, own.normal_map) = (None, Some(Map::new(0)));
            own.clearcoat = Clearcoat { strength, roughness: 0.2, normal_map, ..Default::default() };
        });
        let instance = stage.add(&baked(model), &[DAffine3::IDENTITY], Sides::Front)[0];
        let shown = light(&mut stage, &from_above())[MIDDLE].y;
        stage.renderer.remove_instance(instance).unwrap();
        shown
    });
    // The peak of GGX is 1 / (4 pi alpha^2) of the 4% that the coat reflects.
    let peak = 0.04 / (4.0 * std::f32::consts::PI * 0.2f32.powi(4));
    assert!(
        (coated / (0.96 * bare + peak) - 1.0).abs() < 0.03 && (tilted / bare - 0.96).abs() < 0.02,
        "{bare} {coated} {tilted}"
    );
}

/// The left half of the floor glows. Over it lies a pane that has been scaled by 4 and turned about z.
fn pane_over_an_edge(turn: f64) -> (Stage, InstanceId) {
    let mut stage = furnace(0.0);
    let mut floor = Model::from(unit_cube());
    (floor.materials[0].unlit, floor.materials[0].base_color) = (true, [1.0; 4]);
    stage.add(&baked(floor), &[between([-9.0, -4.0, -9.0], [0.0, -3.0, 9.0])], Sides::Front);
    let place = DAffine3::from_rotation_z(turn) * DAffine3::from_scale(DVec3::splat(4.0));
    let pane = stage.add(&baked(terrain(1, [-0.5; 2], |_, _| 0.0)), &[place], Sides::Front)[0];
    (stage, pane)
}

fn glass(change: impl FnOnce(&mut Material)) -> Material {
    white(|own| {
        (own.transmission, own.roughness) = (1.0, 0.0);
        change(own);
    })
}

#[test]
fn thick_glass_refracts_by_snells_law_and_absorbs_by_beers() {
    let turn = 0.6f64;
    let (mut stage, pane) = pane_over_an_edge(turn);
    for (ior, thickness) in [(1.5, 0.0), (1.0, 0.3), (1.5, 0.3), (2.4, 0.3)] {
        let volume =
            Volume { thickness, attenuation_color: [1.0, 0.5, 0.25], attenuation_distance: 0.6, ..Default::default() };
        wear(&mut stage, pane, &glass(|own| (own.ior, own.volume) = (ior, volume)));
        let row = &light(&mut stage, &from_above())[MIDDLE - SIDE / 2..][..SIDE];
        let depth = 4.0 * f64::from(thickness);
        let shift = 16.0 * depth * (turn - (turn.sin() / f64::from(ior)).asin()).sin();
        let edge = f64::from(row.iter().map(|light| light.x / row[0].x).sum::<f32>());
        assert!((edge - (16.0 - shift)).abs() < 0.2, "at {ior} the edge is at {edge}, and not {shift} from 16");
        let left = Vec3::new(1.0, 0.5, 0.25).powf(depth as f32 / 0.6) * (1.0 - ((ior - 1.0) / (ior + 1.0)).powi(2));
        assert!(row[0].abs_diff_eq(left, 0.01), "{} for {left}", row[0]);
    }
}

#[test]
fn glass_blurs_the_more_the_rougher_and_denser_it_is_and_spares_what_stands_before_it() {
    let (mut stage, pane) = pane_over_an_edge(0.0);
    let post = stage.add(&baked(unit_cube()), &[between([-0.2, 1.0, 0.8], [0.2, 2.0, 1.0])], Sides::Front)[0];
    wear(&mut stage, post, &white(|own| (own.unlit, own.base_color) = (true, [1.0, 0.0, 0.0, 1.0])));
    let widths = [(0.0, 1.5), (0.9, 1.0), (0.65, 1.5), (0.9, 1.5), (0.9, 2.4)].map(|(roughness, ior)| {
        wear(&mut stage, pane, &glass(|own| (own.roughness, own.ior) = (roughness, ior)));
        let picture = light(&mut stage, &from_above());
        assert_eq!(picture[30 * SIDE + SIDE / 2], Vec3::X);
        let row = &picture[4 * SIDE..][..SIDE];
        row.iter().filter(|light| (0.1..0.9).contains(&(light.y / row[0].y))).count()
    });
    assert!(widths[0] + widths[1] == 0 && widths[1..].is_sorted_by(|a, b| a < b), "{widths:?}");
}

#[test]
fn normal_maps_go_by_a_meshs_own_tangents_at_every_level() {
    let mut stage = Stage::new(8, 8);
    stage.view.settings.outputs.g_buffer = true;
    let mirrored = DVec3::new(-1.0, 1.0, 1.0);
    let cases = [
        ([1.0, 0.0, 0.0, 1.0], DVec3::ONE, Vec3::new(0.6, 0.74, -0.3)),
        ([1.0, 0.0, 0.0, -1.0], DVec3::ONE, Vec3::new(0.6, 0.74, 0.3)),
        ([0.0, 0.4, 2.0, 1.0], DVec3::ONE, Vec3::new(0.3, 0.74, 0.6)),
        ([0.0, 0.0, 1.0, 1.0], mirrored, Vec3::new(-0.3, 0.74, 0.6)),
        // These say nothing, so the texture coordinates do.
        ([0.0; 4], DVec3::ONE, Vec3::new(0.6, 0.74, -0.3)),
        ([0.0, 1.0, 0.0, 1.0], DVec3::ONE, Vec3::new(0.6, 0.74, -0.3)),
    ];
    for (tangent, scale, expected) in cases {
        let mut model = card(24, picture(UVec2::splat(4), |_| [204, 166, 222, 255]), |own| {
            own.normal_map = own.base_color_map.take()
        });
        let mesh = &mut model.meshes[0];
        mesh.tangents = vec![tangent; mesh.positions.len()];
        mesh.colors = mesh.uvs.iter().map(|&[u, _]| [200 + (20.0 * u) as u8, 255, 255, 255]).collect();
        let instance = stage.add(&baked(model), &[DAffine3::from_scale(scale)], Sides::Front)[0];
        let triangles = [0.0, 1.0].map(|error_px| {
            stage.view.settings.error_px = error_px;
            let statistics = stage.settle(&from_above());
            let texel = stage.output::<u32>(Output::Normal)[27];
            let normal =
                crate::asset::cluster::decode_normal([texel & 1023, texel >> 10 & 1023].map(|value| value as u16));
            assert!(normal.distance(expected) < 0.03, "{normal} for {expected}");
            statistics.triangles_rasterized
        });
        assert!(triangles[1] < triangles[0], "{triangles:?}");
        stage.renderer.remove_instance(instance).unwrap();
    }
}
