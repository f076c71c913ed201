//! What becomes of images.

use glam::UVec2;

use crate::testing::*;
use crate::{Alpha, Asset, BakeSettings, Image, Map, Material, bake};

/// Soft colours with grain, and a sharp rainbow in one corner.
fn photograph(size: UVec2) -> Image {
    let mut random = Random(1);
    picture(size, |at| {
        if at.cmplt(UVec2::splat(40)).all() {
            return [at.x * 97, at.y * 61, at.x * at.y * 31, 255].map(|value| value as u8);
        }
        let grain = random.below(8) as f32;
        let wave = |rate: f32| (110.0 + 80.0 * (at.x as f32 * rate).sin() * (at.y as f32 * 0.03).cos() + grain) as u8;
        [wave(0.02), wave(0.03), wave(0.05), 255]
    })
}

fn texture_of(asset: &Asset) -> Image {
    asset.verify().unwrap();
    asset.to_model().unwrap().images.remove(0)
}

fn decibels(found: &Image, expected: &Image) -> f64 {
    let [found, expected] = [found, expected].map(|image| image.pixels().unwrap());
    let squares = found.iter().zip(&expected).flat_map(|(a, b)| (0..3).map(|i| f64::from(a[i].abs_diff(b[i])).powi(2)));
    10.0 * (255.0 * 255.0 * 3.0 * found.len() as f64 / squares.sum::<f64>()).log10()
}

#[test]
fn an_image_keeps_its_size_and_without_loss_its_texels() {
    for size in [(1, 1), (24, 7), (25, 25), (121, 240), (32, 2048), (513, 300)].map(UVec2::from) {
        let image = photograph(size);
        let settings = BakeSettings { lossless_textures: true, ..Default::default() };
        let found = texture_of(&bake(&card(1, image.clone(), |_| {}), &settings).unwrap());
        assert!(found.size() == size && found.pixels().unwrap() == image.pixels().unwrap(), "{size}");
    }
}

#[test]
fn a_photograph_loses_little_and_takes_few_bytes() {
    let image = photograph(UVec2::new(900, 500));
    let asset = baked(card(1, image.clone(), |_| {}));
    let (decibels, bytes) = (decibels(&texture_of(&asset), &image), asset.info().texture_bytes);
    assert!((36.0..60.0).contains(&decibels) && bytes < 900 * 500 * 2 / 3, "{decibels} dB in {bytes} bytes");
}

#[test]
fn masks_maps_of_numbers_and_pixel_art_lose_nothing() {
    let image = photograph(UVec2::new(300, 200));
    let uses: [fn(&mut Material); 4] = [
        |material| material.alpha = Alpha::Mask(0.5),
        |material| material.normal_map = material.base_color_map.take(),
        |material| material.metallic_roughness_map = material.base_color_map.take(),
        |material| material.base_color_map = Some(Map { nearest: true, ..Map::new(0) }),
    ];
    for change in uses {
        assert!(texture_of(&baked(card(1, image.clone(), change))).pixels().unwrap() == image.pixels().unwrap());
    }
}

#[test]
fn stripes_of_one_texel_average_to_grey_at_an_odd_size_too() {
    let stripes = picture(UVec2::new(101, 2), |at| [if at.x % 2 == 0 { 0 } else { 255 }; 4]);
    let asset =
        bake(&card(1, stripes, |_| {}), &BakeSettings { lossless_textures: true, ..Default::default() }).unwrap();
    let half = pollster::block_on(asset.tile(0, asset.directory().textures[0].chain().levels[1].first_tile)).unwrap();
    assert!(half.size.x == 53 && half.values[2..51].iter().all(|texel| texel[0] == 188), "{:?}", half.values);
}
