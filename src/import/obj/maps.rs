//! An MTL's maps. Some are in files of their own that Scree keeps as channels of one image.

use std::path::{Path, PathBuf};

use glam::{Affine2, UVec2, Vec2};
use image::RgbaImage;

use crate::error::Fault;
use crate::import::companions::Companions;
use crate::import::folder::Folder;
use crate::mesh::{Alpha, Image, Map, Wrap};

pub(super) struct MapStatement {
    pub path: PathBuf,
    /// All but its image.
    map: Map,
}

impl MapStatement {
    /// Options may come before or after the name, which may hold spaces.
    pub fn parse(text: &str, library: &Path, folder: Folder) -> Option<Self> {
        const WITH_NUMBERS: &[&str] = &["-o", "-s", "-t", "-mm", "-bm", "-boost", "-texres"];
        const WITH_A_WORD: &[&str] = &["-blendu", "-blendv", "-cc", "-clamp", "-imfchan", "-type", "-colorspace"];
        let (mut scale, mut offset, mut map, mut name) = (Vec2::ONE, Vec2::ZERO, Map::default(), Vec::new());
        let mut words = text.split([' ', '\t']).peekable();
        while let Some(word) = words.next().filter(|word| *word != "#") {
            if WITH_NUMBERS.contains(&word) {
                let values = std::iter::from_fn(|| {
                    words.next_if(|word| word.is_empty() || word.parse::<f32>().is_ok_and(f32::is_finite))
                });
                for (axis, value) in values.filter_map(|value| value.parse().ok()).enumerate() {
                    match word {
                        "-o" if axis < 2 => offset[axis] = value,
                        "-s" if axis < 2 => scale[axis] = value,
                        _ => {}
                    }
                }
            } else if !WITH_A_WORD.contains(&word) {
                name.push(word);
            } else if words.next() == Some("on") && word == "-clamp" {
                map.wrap = [Wrap::Clamp; 2];
            }
        }
        // The file's v runs up.
        map.transform =
            Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
        let name = Some(name.join(" ").trim().to_owned()).filter(|name| !name.is_empty())?;
        Some(Self {
            path: Some(folder.locate(library, &name))
                .filter(|path| folder.has_file(path))
                .unwrap_or_else(|| folder.locate(folder.mesh_file, &name)),
            map,
        })
    }

    pub fn load(&self, companions: &mut Companions) -> Result<Option<Map>, Fault> {
        Ok(companions.image_file(self.path.clone())?.map(|image| Map { image, ..self.map }))
    }
}

fn pixels(map: Option<Map>, companions: &Companions) -> Option<RgbaImage> {
    companions.images[map?.image].decode().ok()
}

/// Adds an image as large as the larger of two, from a pixel of each. An absent one is white.
fn merged(
    purpose: &'static str,
    maps: [Option<Map>; 2],
    companions: &mut Companions,
    merge: impl Fn([[u8; 4]; 2]) -> [u8; 4],
) -> Option<usize> {
    let key = (purpose, maps.map(|map| Some(map?.image)));
    if !companions.merged.contains_key(&key) {
        let index = merge_pixels(maps.map(|map| pixels(map, companions)), merge).map(|image| companions.add(image));
        companions.merged.insert(key, index);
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

/// The base colour's map, and what its alpha means. An MTL does not say, so its pixels must.
pub(super) fn with_alpha(
    diffuse: Option<Map>,
    opacity: Option<Map>,
    companions: &mut Companions,
) -> (Option<Map>, Alpha) {
    let mut map = diffuse;
    if let Some(mask) = pixels(opacity, companions) {
        let channel = if mask.pixels().any(|pixel| pixel[3] < 255) { 3 } else { 0 };
        let image = merged("alpha", [diffuse, opacity], companions, |[[red, green, blue, _], mask]| {
            [red, green, blue, mask[channel]]
        });
        map = diffuse.or(opacity).zip(image).map(|(map, image)| Map { image, ..map });
    }
    let Some(pixels) = pixels(map.filter(|map| companions.images[map.image].may_have_alpha()), companions) else {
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
    let is_blue = pixels(Some(*map), companions).is_some_and(bluer);
    if !is_blue {
        companions.omit("bump maps of heights");
    }
    is_blue
}
