//! Images to textures: square, mipmapped and block-compressed.

mod blocks;
mod coverage;
mod texels;

use rayon::prelude::*;

use super::numbering::Numbering;
use crate::asset::{TEXTURE_SIDES, Texture};
use crate::error::Result;
use crate::mesh::{Alpha, Image, Material, Wrap};
use texels::{Filter, Texels};

/// An image may shrink to this share of its side, rather than nearly double it.
const LEAST_SHARE: f32 = 0.9;
/// Textures are baked together while they have fewer texels than this.
const BATCH_TEXELS: u64 = 1 << 26;

/// An image, and all of its use that changes its texture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    image: usize,
    filter: Filter,
    /// The alpha from which a texel is there.
    cutoff: Option<u8>,
    /// What stands in for an image that is broken.
    plain: [u8; 4],
}

/// Lists the textures that the materials need, and makes their maps name those.
pub(super) fn plan(materials: &mut [Material], images: &[Image]) -> Vec<Recipe> {
    const BASE_COLOR: usize = 0;
    const EMISSIVE: usize = 4;
    // By slot: white, no metal, a flat normal, no occlusion, no glow. Metal and occlusion often share an image, and a texture.
    const PLAIN: [[u8; 4]; 5] =
        [[255; 4], [255, 255, 0, 255], [128, 128, 255, 255], [255, 255, 0, 255], [0, 0, 0, 255]];
    let mut recipes = Numbering::with_capacity(images.len());
    for material in materials {
        let (alpha, factor) = (material.alpha, material.base_color[3]);
        for (slot, map) in
            material.maps_mut().into_iter().enumerate().filter_map(|(slot, map)| Some((slot, map.as_mut()?)))
        {
            let has_alpha = slot == BASE_COLOR && alpha != Alpha::Opaque;
            let cutoff = if let (true, Alpha::Mask(cutoff)) = (has_alpha, alpha) {
                Some((255.0 * cutoff / factor).ceil() as u8)
            } else {
                None
            };
            // Only an image that is resized shows how it wraps.
            let is_resized = images[map.image].size() != glam::UVec2::splat(side_for(&images[map.image]));
            let repeats = map.wrap.map(|wrap| is_resized && wrap == Wrap::Repeat);
            let filter = Filter {
                is_srgb: matches!(slot, BASE_COLOR | EMISSIVE),
                has_alpha,
                repeats,
                nearest: map.nearest && is_resized,
            };
            let plain = PLAIN[slot];
            map.image = recipes.number(Recipe { image: map.image, filter, cutoff, plain }) as usize;
        }
    }
    recipes.values
}

fn side_for(image: &Image) -> u32 {
    ((image.size().max_element() as f32 * LEAST_SHARE) as u32)
        .next_power_of_two()
        .clamp(*TEXTURE_SIDES.start(), *TEXTURE_SIDES.end())
}

impl Recipe {
    pub fn texels(&self, images: &[Image]) -> u64 {
        u64::from(side_for(&images[self.image])).pow(2)
    }
}

/// Appends the textures to `bytes`. `advance` is told of the texels that are done.
pub(super) fn bake(
    mut recipes: &[Recipe],
    images: &[Image],
    bytes: &mut Vec<u8>,
    warnings: &mut Vec<String>,
    advance: &(dyn Fn(u64) -> Result<()> + Sync),
) -> Result<Vec<Texture>> {
    let mut textures = Vec::new();
    while !recipes.is_empty() {
        let totals =
            recipes.iter().scan(0, |total, recipe| Some(std::mem::replace(total, *total + recipe.texels(images))));
        let batch = recipes.split_off(..totals.take_while(|&before| before < BATCH_TEXELS).count()).unwrap_or_default();
        let baked = batch.par_iter().map(|recipe| {
            let levels = advance(0).map(|()| levels(recipe, &images[recipe.image]))?;
            advance(recipe.texels(images)).map(|()| levels)
        });
        for ((levels, warning), recipe) in baked.collect::<Result<Vec<_>>>()?.into_iter().zip(batch) {
            warnings.extend(warning.filter(|warning| !warnings.contains(warning)));
            let start = bytes.len() as u64;
            textures.push(Texture {
                side: side_for(&images[recipe.image]),
                bytes: start..start + levels.len() as u64,
                checksum: crc32fast::hash(&levels),
            });
            bytes.extend(levels);
        }
    }
    Ok(textures)
}

/// With a warning if the image is broken.
fn levels(recipe: &Recipe, image: &Image) -> (Vec<u8>, Option<String>) {
    let mut warning = None;
    let mut texels = image.decode().map(Texels::from).unwrap_or_else(|fault| {
        warning = Some(format!("{}; it is left plain", crate::Error::from(fault)));
        Texels { size: glam::UVec2::ONE, values: vec![recipe.plain] }
    });
    let (mut bytes, mut coverage) = (Vec::new(), None);
    for (side, _) in Texture::levels(side_for(image)) {
        texels = texels.resized(side, recipe.filter);
        let level = match (recipe.cutoff, coverage) {
            (Some(cutoff), Some(coverage)) => &coverage::restored(&texels, cutoff, coverage),
            _ => &texels,
        };
        bytes.extend(blocks::compress(level, recipe.filter.has_alpha));
        coverage = coverage.or_else(|| recipe.cutoff.map(|cutoff| coverage::measure(&texels, cutoff)));
    }
    (bytes, warning)
}
