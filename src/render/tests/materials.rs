//! Maps, alpha, and what becomes of them at a distance.

use glam::{Affine2, DAffine3, DVec3, UVec2, Vec2, Vec3};
use wgpu::TextureFormat;

use super::stage::*;
use crate::testing::*;
use crate::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];

fn image(side: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Image {
    picture(UVec2::splat(side), |at| pixel(at.x, at.y))
}

/// Red and green above, blue and white below.
fn quarters(side: u32) -> Image {
    image(side, |x, y| [RED, GREEN, BLUE, WHITE][(2 * x / side + 2 * y / side * 2) as usize])
}

fn above(height: f64) -> Camera {
    Camera { projection: Projection::Orthographic { height }, ..looking([0.0, 5.0, 0.0], [0.0; 3]) }
}

/// Shows just this model, until the next call.
fn show(stage: &mut Stage, model: Model, transform: DAffine3, camera: &Camera) {
    stage
        .renderer
        .world
        .assets
        .keys()
        .copied()
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|id| stage.renderer.remove_asset(id).unwrap());
    stage.add(&baked(model), &[transform], Sides::ByMaterial);
    stage.settle(camera);
}

/// The middles of the 4x4 cells of a picture of 64x64, as the first letters of their colours.
fn letters(pixels: &[[u8; 4]]) -> String {
    let letter = |[red, green, blue, _]: [u8; 4]| match [red, green, blue].map(|value| (u32::from(value) + 16) / 32) {
        [8, 0, 0] => 'r',
        [0, 8, 0] => 'g',
        [0, 0, 8] => 'b',
        [8, 8, 8] => 'w',
        _ => '?',
    };
    (0..4)
        .map(|y| (0..4).map(|x| letter(pixels[(16 * y + 8) * 64 + 16 * x + 8])).collect::<String>())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn maps_follow_their_coordinates_transforms_and_sampler_modes() {
    let twice = Affine2::from_scale(Vec2::splat(2.0));
    let cases = [
        (256, Map::new(0), "rrgg rrgg bbww bbww"),
        (100, Map { uses_second_uvs: true, ..Map::new(0) }, "ggrr ggrr wwbb wwbb"),
        (2, Map { nearest: true, transform: twice, ..Map::new(0) }, "rgrg bwbw rgrg bwbw"),
        (64, Map { transform: twice, wrap: [Wrap::Clamp, Wrap::Mirror], ..Map::new(0) }, "rggg bwww bwww rggg"),
        (
            64,
            Map { transform: Affine2::from_angle_translation(std::f32::consts::FRAC_PI_2, Vec2::X), ..Map::new(0) },
            "ggww ggww rrbb rrbb",
        ),
    ];
    for mut stage in [
        Stage::like_a_gpu(64, 64),
        Stage::with(&RendererSettings { atomics: Atomics::Bits32, ..Default::default() }, 64, 64),
    ] {
        stage.view.settings.outputs.g_buffer = true;
        for (side, map, expected) in cases {
            show(
                &mut stage,
                card(4, quarters(side), |material| material.base_color_map = Some(map)),
                DAffine3::IDENTITY,
                &above(1.0),
            );
            assert_eq!(letters(&stage.output(Output::Albedo)), expected);
        }
        stage.add(
            &baked(card(1, image(64, |_, _| RED), |_| {})),
            &[DAffine3::from_translation(DVec3::new(0.75, 0.1, 0.0))],
            Sides::Both,
        );
        stage.settle(&above(1.0));
        assert_eq!(letters(&stage.output(Output::Albedo)), "ggwr ggwr rrbr rrbr");
    }
}

#[test]
fn fine_detail_is_averaged_as_light_and_stays_sharp_at_a_slant() {
    let mut stage = Stage::new(64, 64);
    stage.view.settings.outputs.g_buffer = true;
    let stripes = |width: u32| {
        card(1, image(256, move |x, _| if (x / width).is_multiple_of(2) { WHITE } else { [0, 0, 0, 255] }), |_| {})
    };
    let row = |stage: &Stage| {
        stage.output::<[u8; 4]>(Output::Albedo)[32 * 64..][..64].iter().map(|texel| texel[0]).collect::<Vec<_>>()
    };
    show(&mut stage, stripes(1), DAffine3::IDENTITY, &above(1.0));
    assert!(row(&stage).iter().all(|value| value.abs_diff(188) < 4), "{:?}", row(&stage));
    show(&mut stage, stripes(16), DAffine3::from_rotation_x(1.42), &above(1.0));
    assert!(row(&stage)[1] > 240 && row(&stage)[5] < 15, "{:?}", row(&stage));
}

#[test]
fn normal_maps_tilt_toward_the_images_right_and_top_however_it_lies() {
    let mut stage = Stage::new(8, 8);
    stage.view.settings.outputs.g_buffer = true;
    let (mirrored, turned) =
        (Affine2::from_scale(Vec2::new(-1.0, 1.0)), Affine2::from_angle(std::f32::consts::FRAC_PI_2));
    let cases = [
        (Affine2::IDENTITY, DVec3::ONE, Vec3::new(0.6, 0.74, -0.3)),
        (mirrored, DVec3::ONE, Vec3::new(-0.6, 0.74, -0.3)),
        (turned, DVec3::ONE, Vec3::new(-0.3, 0.74, -0.6)),
        (Affine2::IDENTITY, DVec3::new(1.0, 1.0, -1.0), Vec3::new(0.6, 0.74, 0.3)),
        // From behind, the whole normal turns around.
        (Affine2::IDENTITY, DVec3::new(1.0, -1.0, 1.0), Vec3::new(-0.6, 0.74, 0.3)),
    ];
    for (transform, scale, expected) in cases {
        let model = card(1, image(4, |_, _| [204, 166, 222, 255]), |material| {
            material.normal_map = Some(Map { transform, ..Map::new(0) })
        });
        show(&mut stage, model, DAffine3::from_scale(scale), &above(0.5));
        let texel = stage.output::<u32>(Output::Normal)[27];
        let normal = crate::asset::cluster::decode_normal([texel & 1023, texel >> 10 & 1023].map(|value| value as u16));
        assert!(normal.distance(expected) < 0.03, "{normal} for {expected}");
    }
}

#[test]
fn the_other_maps_scale_their_factors() {
    let mut stage = Stage::new(64, 64).with_picture(TextureFormat::Rgba8UnormSrgb);
    stage.view.settings.lighting.sun_color = Vec3::ZERO;
    let mut with = |change: fn(&mut Material)| {
        let plain = |material: &mut Material| {
            (material.base_color_map, material.metallic, material.roughness) = (None, 0.5, 0.8)
        };
        let mut model = card(1, quarters(64), plain);
        change(&mut model.materials[0]);
        show(&mut stage, model, DAffine3::IDENTITY, &above(1.0));
        let corners = [8 * 64 + 8, 8 * 64 + 56, 56 * 64 + 8];
        let (albedo, normal, colors) =
            (stage.output::<[u8; 4]>(Output::Albedo), stage.output::<u32>(Output::Normal), stage.colors());
        corners.map(|pixel| {
            ((u32::from(albedo[pixel][3]) + 8) / 16, ((normal[pixel] >> 20 & 1023) + 51) / 102, colors[pixel])
        })
    };
    assert_eq!(
        with(|material| material.metallic_roughness_map = Some(Map::new(0))).map(|texel| (texel.0, texel.1)),
        [(0, 0), (0, 8), (8, 0)]
    );
    assert_eq!(
        with(|material| material.occlusion_map = Some(Map::new(0))).map(|texel| texel.2[0] > 50),
        [true, false, false]
    );
    let glowing = with(|material| {
        (material.base_color, material.emissive, material.emissive_map) = ([0.0; 4], [0.5, 0.5, 0.0], Some(Map::new(0)))
    });
    assert_eq!(
        glowing.map(|texel| [0, 1, 2].map(|channel| texel.2[channel] > 150)),
        [[true, false, false], [false, true, false], [false; 3]]
    );
    let unlit = with(|material| (material.unlit, material.base_color) = (true, [1.0, 0.2159, 0.0, 1.0]));
    assert_eq!(unlit[0].2, [255, 128, 0, 255]);
}

#[test]
fn uv_seams_survive_simplification() {
    // The left half shows the red quarter, and the right one the white quarter, which is not next to it.
    let mut model = card(64, quarters(256), |_| {});
    let mesh = &mut model.meshes[0];
    let (count, copy) = (mesh.positions.len() as u32, mesh.positions.clone());
    mesh.positions.extend(copy);
    mesh.uvs = [0.1, 0.6]
        .iter()
        .flat_map(|start| mesh.uvs.iter().map(move |uv| uv.map(|value| start + 0.3 * value)))
        .collect();
    mesh.second_uvs.clear();
    mesh.triangles
        .iter_mut()
        .filter(|corners| corners.iter().all(|corner| corner % 65 >= 32))
        .for_each(|corners| *corners = corners.map(|corner| corner + count));
    let mut stage = Stage::new(64, 64);
    stage.view.settings.outputs.g_buffer = true;
    show(&mut stage, model, DAffine3::IDENTITY, &above(1.0));
    assert!(stage.draw(&above(1.0)).triangles_rasterized < 100);
    for (pixel, texel) in stage
        .output::<[u8; 4]>(Output::Albedo)
        .into_iter()
        .enumerate()
        .filter(|(pixel, _)| (1..63).contains(&(pixel / 64)))
    {
        assert!(
            matches!((pixel % 64, texel[1]), (1..=30, 0..=4) | (33..=62, 250..) | (0 | 31 | 32 | 63, _)),
            "pixel {pixel}"
        );
    }
}

fn holes(material: &mut Material) {
    material.alpha = Alpha::Mask(0.5);
}

/// Discs that cover about a fifth.
fn dots(side: u32, period: u32) -> Image {
    image(side, |x, y| {
        [
            0,
            255,
            0,
            if (UVec2::new(x, y) % period).as_vec2().distance(Vec2::splat(period as f32 / 2.0)) < period as f32 / 4.0 {
                255
            } else {
                0
            },
        ]
    })
}

#[test]
fn masks_cut_the_same_holes_in_both_rasterisers_and_both_tiers() {
    let (asset, camera) = (baked(card(8, dots(128, 64), holes)), looking([0.1, 0.5, 0.6], [0.0; 3]));
    let [wide, narrow] = [Atomics::Auto, Atomics::Bits32].map(|atomics| {
        let mut stage = Stage::with(&RendererSettings { atomics, ..Default::default() }, 97, 75);
        stage.add(&asset, &[DAffine3::IDENTITY], Sides::ByMaterial);
        [(Raster::Software, false), (Raster::Hardware, false), (Raster::Software, true)].map(|(raster, all_opaque)| {
            (stage.view.settings.raster, stage.view.settings.all_opaque, stage.view.settings.error_px) =
                (raster, all_opaque, 0.0);
            assert_eq!(stage.settle(&camera).clusters_hardware > 0, raster == Raster::Hardware);
            stage.depth()
        })
    });
    wide.iter().zip(&narrow).for_each(|(wide, narrow)| assert_same(wide, narrow, "the tiers"));
    let [software, hardware, solid] = &wide;
    let differing = software.iter().zip(hardware).filter(|(a, b)| (**a == 0) != (**b == 0)).count();
    assert!(
        differing * 30 < covered(software) && (3..7).contains(&(covered(solid) / covered(software))),
        "{differing} of {}",
        covered(software)
    );
}

/// Thousands of loose leaves in a ball.
fn crown() -> Model {
    let (mut random, mut model) = (Random(4), card(1, dots(4, 4), |material| material.base_color_map = None));
    let leaf = std::mem::take(&mut model.meshes[0]);
    for first in (0..6000).map(|number| 4 * number) {
        let center = std::iter::repeat_with(|| random.point()).find(|point| point.length() < 1.0).unwrap();
        let place = DAffine3::from_scale_rotation_translation(
            DVec3::splat(0.012),
            glam::DQuat::from_scaled_axis(9.0 * random.point()),
            center / 2.0,
        );
        model.meshes[0].positions.extend(
            leaf.positions
                .iter()
                .map(|&corner| place.transform_point3(Vec3::from(corner).as_dvec3()).as_vec3().to_array()),
        );
        model.meshes[0].triangles.extend(leaf.triangles.iter().map(|corners| corners.map(|corner| corner + first)));
    }
    model
}

#[test]
fn trees_keep_their_coverage_as_they_recede() {
    for (name, model) in [
        ("large leaves on a card", card(1, dots(512, 40), holes)),
        ("a fine mesh", card(1, dots(512, 8), holes)),
        ("loose leaves", crown()),
    ] {
        let (mut stage, asset, mut random) = (Stage::new(400, 400), baked(model), Random(5));
        let id = stage.renderer.add_asset(&asset).unwrap();
        // The farther, the more copies, so that each distance has pixels enough to count.
        let coverages = [1, 3, 7, 15, 31].map(|across| {
            let cell = |index: i32| 1.5 * (f64::from(index) - f64::from(across - 1) / 2.0);
            let places = (0..across * across).map(|index| {
                DAffine3::from_translation(
                    DVec3::new(cell(index % across), 0.0, cell(index / across)) + 0.1 * random.point(),
                )
            });
            let copies: Vec<_> =
                places.map(|place| stage.renderer.add_instance(id, 0, place, Sides::Both).unwrap()).collect();
            stage.settle(&above(1.5 * f64::from(across)));
            copies.into_iter().for_each(|copy| stage.renderer.remove_instance(copy).unwrap());
            covered(&stage.depth()) as f64
        });
        assert!(coverages.iter().all(|coverage| (coverage / coverages[0] - 1.0).abs() < 0.1), "{name}: {coverages:?}");
    }
}

#[test]
fn see_through_layers_show_what_is_behind_them() {
    let layer = |height: f64, change: &dyn Fn(&mut Material)| {
        let mut model = card(1, quarters(2), |material| (material.base_color_map, material.unlit) = (None, true));
        change(&mut model.materials[0]);
        (baked(model), DAffine3::from_translation(DVec3::Y * height))
    };
    let blended =
        |height, color| layer(height, &|material| (material.base_color, material.alpha) = (color, Alpha::Blend));
    let glass = layer(1.0, &|material| {
        (material.base_color, material.transmission, material.unlit, material.roughness) =
            ([0.0, 1.0, 0.0, 1.0], 1.0, false, 0.3)
    });
    let cases = [
        (vec![blended(1.0, [1.0, 0.0, 0.0, 0.5])], [255, 188, 188]),
        (vec![blended(-1.0, [1.0, 0.0, 0.0, 0.5])], [255; 3]),
        (vec![blended(1.0, [0.0, 0.0, 0.0, 0.5]), blended(2.0, [0.0, 0.0, 0.0, 0.5])], [137; 3]),
        (vec![blended(1.0, [1.0, 0.0, 0.0, 0.99]), blended(1.001, [0.0, 0.0, 1.0, 0.99])], [0, 0, 255]),
        (vec![glass], [0, 251, 0]),
    ];
    let mut stage = Stage::new(8, 8).with_picture(TextureFormat::Rgba8UnormSrgb);
    // So that the glass reflects nothing.
    stage.view.settings.lighting.exposure = 0.0;
    stage.add(&layer(0.0, &|_| {}).0, &[DAffine3::IDENTITY], Sides::Both);
    for (layers, expected) in cases {
        let added: Vec<_> = layers.iter().flat_map(|(asset, place)| stage.add(asset, &[*place], Sides::Both)).collect();
        stage.settle(&above(0.5));
        let shown = stage.colors()[27];
        assert!(
            shown.iter().zip(expected).all(|(value, expected)| value.abs_diff(expected) <= 1),
            "{shown:?} for {expected:?}"
        );
        added.into_iter().for_each(|instance| stage.renderer.remove_instance(instance).unwrap());
    }
}

#[test]
fn a_texture_shows_in_a_budget_that_holds_no_tile() {
    let mut stage = Stage::with(&RendererSettings { texture_bytes: 100_000, ..Default::default() }, 64, 64);
    stage.view.settings.outputs.g_buffer = true;
    show(&mut stage, card(1, quarters(512), |_| {}), DAffine3::IDENTITY, &above(1.0));
    assert!((1..=100_000).contains(&stage.draw(&above(1.0)).texture_bytes));
    assert_eq!(letters(&stage.output(Output::Albedo)), "rrgg rrgg bbww bbww");
}
