//! Streaming changes how sharp a texture is, and nothing else.

use glam::{Affine2, DAffine3, DVec3, UVec2, Vec2};
use wgpu::TextureFormat;

use super::stage::*;
use crate::testing::*;
use crate::*;

const SLOT_BYTES: u64 = 64 << 10;

fn stage_with(slots: u64, atomics: Atomics) -> Stage {
    let mut stage =
        Stage::with(&RendererSettings { texture_bytes: slots * SLOT_BYTES, atomics, ..Default::default() }, 96, 64);
    stage.view.settings.outputs.g_buffer = true;
    stage
}

fn albedo(stage: &Stage) -> Vec<[u8; 4]> {
    stage.output(Output::Albedo)
}

/// Straight down on a point of a [`card`].
fn over(uv: [f64; 2], height: f64) -> Camera {
    let [x, z] = uv.map(|value| value - 0.5);
    Camera { projection: Projection::Orthographic { height }, ..looking([x, 5.0, z], [x, 0.0, z]) }
}

/// Red and green tell where a texel is, and blue has grain.
fn chart(size: UVec2) -> Image {
    let mut random = Random(1);
    picture(size, |at| {
        let [red, green] = ((at.as_vec2() + 0.5) / size.as_vec2() * 255.0).to_array().map(|value| value.round() as u8);
        [red, green, random.below(256) as u8, 255]
    })
}

fn spread(values: impl Iterator<Item = u8> + Clone) -> u8 {
    values.clone().max().unwrap() - values.min().unwrap()
}

#[test]
fn a_settled_texture_is_the_fully_resident_one() {
    let asset = baked(card(1, chart(UVec2::new(1001, 733)), |_| {}));
    let [mut resident, mut streamed] = [1000, 40].map(|slots| {
        let mut stage = stage_with(slots, Atomics::Auto);
        stage.add(&asset, &[DAffine3::IDENTITY], Sides::Both);
        stage
    });
    resident.view.size = UVec2::splat(1001);
    let tiles = u64::from(asset.directory().textures[0].chain().tile_count());
    assert_eq!(resident.settle(&over([0.5; 2], 1.0)).texture_bytes, tiles * SLOT_BYTES);
    resident.view.size = streamed.view.size;

    let (mut random, mut first_round) = (Random(2), 0);
    for step in (0..24).chain(0..24) {
        if step == 0 {
            (random, first_round) = (Random(2), streamed.draw(&over([0.5; 2], 1.0)).streamed_bytes);
        }
        let place = [(); 2].map(|()| random.between(0.05, 0.95));
        let mut camera = over(place, random.between(0.1, 1.0).powi(2));
        if step % 3 == 0 {
            camera = looking([place[0] - 0.5, 0.03, place[1] - 0.5], [0.0; 3]);
            camera.near = 0.001;
        }
        resident.draw(&camera);
        assert!(streamed.settle(&camera).texture_bytes <= 40 * SLOT_BYTES);
        assert!(albedo(&streamed) == albedo(&resident), "{camera:?}");
    }
    assert!(streamed.draw(&over([0.5; 2], 1.0)).streamed_bytes > first_round, "nothing was evicted");
}

#[test]
fn in_a_tiny_pool_a_texture_is_blurrier_and_never_wrong_and_comes_to_rest() {
    let asset = baked(card(1, chart(UVec2::new(1500, 1100)), |material| {
        material.base_color_map.as_mut().unwrap().wrap = [Wrap::Clamp; 2]
    }));
    let grain = [0, 4, 7, 1000].map(|slots| {
        let mut stage = stage_with(slots, Atomics::Bits32).with_picture(TextureFormat::Rgba8UnormSrgb);
        stage.view.settings.anti_aliasing = AntiAliasing::Temporal;
        stage.add(&asset, &[DAffine3::IDENTITY], Sides::Both);
        // In these the camera moves faster than tiles come.
        for step in 0..12 {
            let place = [0.2 + 0.05 * f64::from(step), 0.7 - 0.03 * f64::from(step)];
            assert!(stage.draw(&over(place, 0.05)).texture_bytes <= slots.max(1) * SLOT_BYTES);
            let found = albedo(&stage)[32 * 96 + 48];
            assert!(
                (0..2).all(|axis| (f64::from(found[axis]) - 255.0 * place[axis]).abs() < 4.0),
                "{found:?} at {place:?}"
            );
        }
        // The edge of a tile runs along that of the picture, where only some samples touch it.
        let camera = over([0.4 + 0.0375 - 0.0004, 0.5], 0.05);
        let streamed = stage.settle(&camera).streamed_bytes;
        assert!((0..40).all(|_| stage.settle(&camera).streamed_bytes == streamed), "{slots} slots thrash");
        spread(albedo(&stage).into_iter().map(|texel| texel[2]))
    });
    assert!(grain.is_sorted_by(|a, b| a < b) && grain[3] > 150, "{grain:?}");
}

#[test]
fn filtering_has_no_seams_at_tile_borders_or_where_a_texture_repeats() {
    // Whole waves, so that it tiles. Its noise makes JPEG worthwhile.
    let size = UVec2::new(368, 248);
    let wave = |uv: Vec2| 128.0 + 50.0 * (uv * Vec2::new(9.0, 7.0) * std::f32::consts::TAU).map(f32::sin).element_sum();
    let mut random = Random(3);
    let image = picture(size, |at| [wave((at.as_vec2() + 0.5) / size.as_vec2()) as u8 + random.below(4) as u8; 4]);
    let shifted = Map { transform: Affine2::from_translation(Vec2::splat(0.5)), ..Map::new(0) };
    for lossless_textures in [true, false] {
        let model = card(1, image.clone(), |material| material.base_color_map = Some(shifted));
        let mut stage = stage_with(1000, Atomics::Auto);
        let asset = bake(&model, &BakeSettings { lossless_textures, ..Default::default() }).unwrap();
        stage.add(&asset, &[DAffine3::IDENTITY], Sides::Both);
        // Where four tiles meet, and where the image's corners do. A texel is sixteen pixels tall.
        for texel in [[120.0, 120.0], [240.0, 120.0], [0.0, 0.0]].map(Vec2::from) {
            let uv = texel / size.as_vec2();
            stage.settle(&over((uv + 0.5).fract().as_dvec2().into(), 4.0 / 248.0));
            let found = albedo(&stage);
            assert!((f32::from(found[32 * 96 + 48][0]) - wave(uv)).abs() < 6.0);
            for (pixel, next) in
                (0..63 * 96).flat_map(|pixel| [(pixel, pixel + 96), (pixel, pixel + usize::from(pixel % 96 < 95))])
            {
                assert!(found[pixel][0].abs_diff(found[next][0]) <= 2, "at {texel}, pixel {pixel}");
            }
        }
    }
}

#[test]
fn a_texture_of_any_size_keeps_its_finest_bars() {
    let mut stage = stage_with(1000, Atomics::Auto);
    for width in [1130, 16_384, 65_536] {
        let bars = picture(UVec2::new(width, 3), |at| [if at.x % 4 < 2 { 48 } else { 208 }; 4]);
        let size = DVec3::splat(width.into());
        let added = stage.add(&baked(card(1, bars, |_| {})), &[DAffine3::from_scale(size)], Sides::Both);
        let x = f64::from(width / 2 - 100 - width / 2 % 4);
        stage.settle(&Camera {
            projection: Projection::Orthographic { height: 64.0 },
            ..looking([x, 5.0, 0.0], [x, 0.0, 0.0])
        });
        for four in albedo(&stage)[32 * 96..][..96].chunks(4) {
            assert!(spread(four.iter().map(|texel| texel[0])) >= 155, "{four:?} at {width}");
        }
        stage.renderer.remove_instance(added[0]).unwrap();
    }
}

#[test]
fn a_damaged_tile_is_reported_once_and_the_coarser_level_stays() {
    let asset = baked(card(1, chart(UVec2::splat(480)), |_| {}));
    let texture = &asset.directory().textures[0];
    let mut bytes = asset.bytes().unwrap();
    // The first of the second level. Textures end the file.
    let (within, _) = texture.stored_tile(texture.chain().levels[1].first_tile).unwrap();
    let at = bytes.len() - (texture.bytes.end - within.end) as usize - 30;
    bytes[at] ^= 1;
    let damaged = Asset::from_bytes(bytes).unwrap();
    assert_fails(damaged.verify_checksums(), "texture 0: tile 4");

    let mut stage = stage_with(1000, Atomics::Auto);
    stage.add(&damaged, &[DAffine3::IDENTITY], Sides::Both);
    let mut grain = |place: f64| {
        stage.settle(&over([place; 2], 0.1));
        assert!((f64::from(albedo(&stage)[32 * 96 + 48][0]) - 255.0 * place).abs() < 3.0);
        spread(albedo(&stage).into_iter().map(|texel| texel[2]))
    };
    let [broken, whole, again] = [0.25, 0.75, 0.25].map(&mut grain);
    assert!((40..130).contains(&broken) && whole > 180 && again == broken, "{broken} {whole}");
    assert_fails(stage.renderer.take_streaming_error().map_or(Ok(()), Err), "texture 0: tile 4: it is damaged");
    assert!(stage.renderer.take_streaming_error().is_none());
}

#[test]
fn masks_ask_for_their_tiles_in_both_rasterisers_and_for_shadows() {
    // The tail cannot tell which of these bars is where.
    let bars = picture(UVec2::splat(512), |at| [0, 0, 0, if at.x % 16 < 8 { 255 } else { 0 }]);
    let fence = baked(card(16, bars, |material| material.alpha = Alpha::Mask(0.5)));
    let changes = |row: &[bool]| row.windows(2).filter(|pair| pair[0] != pair[1]).count();
    for raster in [Raster::Software, Raster::Hardware] {
        let mut stage = Stage::new(96, 64);
        (stage.view.settings.raster, stage.view.settings.error_px) = (raster, 0.0);
        stage.add(&fence, &[DAffine3::IDENTITY], Sides::Both);
        assert_eq!(stage.settle(&over([0.5; 2], 0.125)).clusters_hardware > 0, raster == Raster::Hardware);
        assert_eq!(changes(&stage.depth()[32 * 96..][..96].iter().map(|&depth| depth != 0).collect::<Vec<_>>()), 11);
    }

    // The fence hangs above the camera, so that only the sun sees it.
    let mut stage = Stage::new(96, 64).with_picture(TextureFormat::Rgba8UnormSrgb);
    let settings = &mut stage.view.settings;
    (settings.shadows.enabled, settings.shadows.resolution) = (true, Some(1024));
    settings.lighting.sun_direction = glam::Vec3::Y;
    stage.add(&fence, &[DAffine3::from_translation(DVec3::Y * 0.2)], Sides::Both);
    stage.add(&baked(terrain(1, [-0.5; 2], |_, _| 0.0)), &[DAffine3::IDENTITY], Sides::Both);
    let camera = Camera { eye: DVec3::Y * 0.1, near: 0.01, ..over([0.5; 2], 0.125) };
    stage.settle(&camera);
    let row: Vec<u8> = stage.colors()[32 * 96..][..96].iter().map(|pixel| pixel[0]).collect();
    let middle = row.iter().min().unwrap().midpoint(*row.iter().max().unwrap());
    assert!((11..=12).contains(&changes(&row.iter().map(|&red| red > middle).collect::<Vec<_>>())), "{row:?}");
}

#[test]
fn see_through_surfaces_ask_for_their_tiles() {
    let bars = picture(UVec2::splat(512), |at| [if at.x % 16 < 8 { 255 } else { 0 }, 0, 0, 128]);
    let glass = card(1, bars, |material| (material.alpha, material.unlit) = (Alpha::Blend, true));
    let mut stage = stage_with(1000, Atomics::Bits32).with_picture(TextureFormat::Rgba8UnormSrgb);
    stage.add(&baked(glass), &[DAffine3::IDENTITY], Sides::Both);
    stage.settle(&over([0.5; 2], 0.125));
    assert!(spread(stage.colors()[32 * 96..][..96].iter().map(|pixel| pixel[0])) > 60);
}

#[test]
fn the_textures_of_version_1_are_cut_into_the_same_tiles_as_their_texels() {
    let old = Asset::from_bytes(include_bytes!("../../../tests/formats/1/model.scree").to_vec()).unwrap();
    assert!(!old.directory().textures.is_empty());
    for (number, texture) in old.directory().textures.iter().enumerate() {
        let (whole, chain) = (old.read_texture(number).unwrap(), texture.chain());
        for tile in chain.levels[0].tile_numbers() {
            let expected = whole.cut(chain.patch(tile).corner, chain.patch(tile).size, 1, [true; 2]);
            assert!(pollster::block_on(old.tile(number, tile)).unwrap().values == expected.values);
        }
    }
}
