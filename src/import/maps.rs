//! Maps that a file keeps in images of their own, and Scree as the channels of one.

use glam::UVec2;
use image::RgbaImage;

use super::companions::Companions;
use crate::error::Error;
use crate::mesh::{Alpha, Image, Map};

/// The same map, for numbers that are no colours. An image of floats is then not sRGB-encoded.
pub(super) fn as_numbers(map: Option<Map>, companions: &mut Companions) -> Option<Map> {
    let map = map?;
    let Some(image) = companions.images[map.image].as_numbers() else { return Some(map) };
    let key = ("numbers".to_owned(), [Some(map.image), None]);
    let known = companions.merged.get(&key).copied().flatten();
    let image = known.unwrap_or_else(|| companions.add(image));
    companions.merged.insert(key, Some(image));
    Some(Map { image, ..map })
}

fn sample(map: Option<Map>, companions: &mut Companions) -> Option<RgbaImage> {
    let decoded = companions.images[map?.image].decode_sample();
    decoded.map_err(|fault| companions.omit(format!("a texture ({})", Error::from(fault)))).ok()
}

fn pixels(map: Option<Map>, companions: &mut Companions) -> Option<RgbaImage> {
    let decoded = companions.images[map?.image].decode();
    decoded.map_err(|fault| companions.omit(format!("a texture ({})", Error::from(fault)))).ok()
}

/// Adds an image as large as the larger of two, from a pixel of each. An absent one is white.
pub(super) fn merged(
    purpose: &str,
    maps: [Option<Map>; 2],
    companions: &mut Companions,
    merge: impl Fn([[u8; 4]; 2]) -> [u8; 4],
) -> Option<usize> {
    let key = (purpose.to_owned(), maps.map(|map| Some(map?.image)));
    if !companions.merged.contains_key(&key) {
        let index = merge_pixels(maps.map(|map| pixels(map, companions)), merge).map(|image| companions.add(image));
        companions.merged.insert(key.clone(), index);
    }
    companions.merged[&key]
}

fn merge_pixels(images: [Option<RgbaImage>; 2], merge: impl Fn([[u8; 4]; 2]) -> [u8; 4]) -> Option<Image> {
    let size = images
        .iter()
        .flatten()
        .map(|image| UVec2::from(image.dimensions()))
        .max_by_key(|size| size.element_product())?;
    let pixel = |image: &Option<RgbaImage>, place: UVec2| {
        let at =
            |image: &RgbaImage| place.as_u64vec2() * UVec2::from(image.dimensions()).as_u64vec2() / size.as_u64vec2();
        image.as_ref().map_or([255; 4], |image| image.get_pixel(at(image).x as u32, at(image).y as u32).0)
    };
    let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
    Image::from_pixels(size, places.map(|place| merge(images.each_ref().map(|image| pixel(image, place)))).collect())
        .ok()
}

/// The base colour's map, and what its alpha means. MTL and FBX do not say, so its pixels must.
pub(super) fn with_alpha(
    diffuse: Option<Map>,
    opacity: Option<Map>,
    companions: &mut Companions,
) -> (Option<Map>, Alpha) {
    let (mut map, opacity) = (diffuse, as_numbers(opacity, companions));
    if let Some(mask) = sample(opacity, companions) {
        let channel = if mask.pixels().any(|pixel| pixel[3] < 255) { 3 } else { 0 };
        let image = merged("alpha", [diffuse, opacity], companions, |[[red, green, blue, _], mask]| {
            [red, green, blue, mask[channel]]
        });
        map = diffuse.or(opacity).zip(image).map(|(map, image)| Map { image, ..map });
    }
    // If this one is broken, it stays, and the bake says so.
    let image = map.map(|map| &companions.images[map.image]).filter(|image| image.may_have_alpha());
    let Some(pixels) = image.and_then(|image| image.decode_sample().ok()) else {
        return (map, Alpha::Opaque);
    };
    let count = |alphas: std::ops::Range<u8>| pixels.pixels().filter(|pixel| alphas.contains(&pixel[3])).count();
    let alpha = match (count(0..32), count(32..224)) {
        (0, 0) => Alpha::Opaque,
        (clear, partial) if partial <= clear => Alpha::Mask(0.5),
        _ => Alpha::Blend,
    };
    (map, alpha)
}

pub(super) fn metallic_roughness(
    metallic: Option<Map>,
    roughness: Option<Map>,
    companions: &mut Companions,
) -> Option<Map> {
    let [metallic, roughness] = [metallic, roughness].map(|map| as_numbers(map, companions));
    Some(Map {
        image: merged("metal", [metallic, roughness], companions, |[metallic, roughness]| {
            [255, roughness[0], metallic[0], 255]
        })?,
        ..roughness.or(metallic)?
    })
}

/// The same keywords name maps of heights, which are grey, and of normals, which are blue.
pub(super) fn holds_normals(map: &Map, companions: &mut Companions) -> bool {
    let bluer = |image: RgbaImage| {
        image.pixels().filter(|pixel| pixel[2].saturating_sub(pixel[0]) > 16).count() * 2 > image.pixels().len()
    };
    let Some(is_blue) = sample(Some(*map), companions).map(bluer) else { return false };
    if !is_blue {
        companions.omit("bump maps of heights");
    }
    is_blue
}
