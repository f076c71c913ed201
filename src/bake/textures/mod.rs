//! Images to textures: mipmapped, cut into tiles and encoded.

mod coverage;
mod halving;
mod tiles;

use glam::UVec2;
use rayon::prelude::*;

use super::numbering::Numbering;
use crate::asset::Spool;
use crate::asset::texture::{Form, MipChain, StoredTile, Texels, Texture};
use crate::error::Result;
use crate::mesh::{Alpha, Image, Material, Wrap};
use halving::Filter;
use tiles::Cutter;

/// Images are decoded together while they have no more texels than this.
const BATCH_TEXELS: u64 = 1 << 26;
/// About as much work, for the progress.
const TEXELS_PER_TRIANGLE: u64 = 128;

/// An image, and all of its use that calls for a texture of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Usage {
    image: usize,
    filter: Filter,
    /// The alpha from which a texel is there.
    cutoff: Option<u8>,
    /// What stands in for an image that is broken.
    plain: [u8; 4],
}

pub(super) struct Recipe {
    usage: Usage,
    /// Whether any of its maps tiles it along u, and along v.
    repeats: [bool; 2],
    may_lose: bool,
}

/// Lists the textures that the materials need, and makes their maps name those.
pub(super) fn plan(materials: &mut [Material], images: &[Image], are_lossless: bool) -> Vec<Recipe> {
    const BASE_COLOR: usize = 0;
    const EMISSIVE: usize = 4;
    // By slot: white, no metal, a flat normal, no occlusion, no glow. Metal and occlusion often share an image, and a texture.
    const PLAIN: [[u8; 4]; 5] =
        [[255; 4], [255, 255, 0, 255], [128, 128, 255, 255], [255, 255, 0, 255], [0, 0, 0, 255]];
    let (mut usages, mut recipes) = (Numbering::with_capacity(images.len()), Vec::new());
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
            let filter = Filter { is_srgb: matches!(slot, BASE_COLOR | EMISSIVE), has_alpha };
            let usage = Usage { image: map.image, filter, cutoff, plain: PLAIN[slot] };
            map.image = usages.number(usage) as usize;
            if map.image == recipes.len() {
                // What the eye forgives in a colour, a highlight or a mask's edge would show.
                let may_lose = !are_lossless && filter.is_srgb && !has_alpha;
                recipes.push(Recipe { usage, repeats: [false; 2], may_lose });
            }
            let recipe = &mut recipes[map.image];
            recipe.repeats = [0, 1].map(|axis| recipe.repeats[axis] || map.wrap[axis] == Wrap::Repeat);
            // Each texel is meant to be seen as it is.
            recipe.may_lose &= !map.nearest;
        }
    }
    recipes
}

impl Recipe {
    /// Of all levels, about.
    fn texels(&self, images: &[Image]) -> u64 {
        images[self.usage.image].size().as_u64vec2().element_product() * 4 / 3
    }
}

/// In triangles that take as long.
pub(super) fn work(recipes: &[Recipe], images: &[Image]) -> u64 {
    recipes.iter().map(|recipe| recipe.texels(images)).sum::<u64>() / TEXELS_PER_TRIANGLE
}

/// That [`bake`] decodes of these.
#[cfg(feature = "cache")]
pub(crate) fn most_texels_at_once(images: &[Image]) -> u64 {
    let texels = || images.iter().map(|image| image.size().as_u64vec2().element_product());
    texels().sum::<u64>().min(BATCH_TEXELS).max(texels().max().unwrap_or(0))
}

/// Appends the textures to `spool`. `advance` is told of the [work] that is done.
pub(super) fn bake(
    mut recipes: &[Recipe],
    images: &[Image],
    spool: &mut Spool,
    warnings: &mut Vec<String>,
    advance: &(dyn Fn(f32) -> Result<()> + Sync),
) -> Result<Vec<Texture>> {
    let advance = &|texels: u64| advance((texels / TEXELS_PER_TRIANGLE) as f32);
    let mut textures = Vec::new();
    while !recipes.is_empty() {
        let totals = recipes.iter().scan(0, |total, recipe| {
            *total += recipe.texels(images);
            Some(*total)
        });
        let count = totals.take_while(|&total| total <= BATCH_TEXELS).count().max(1);
        let baked = recipes.split_off(..count).unwrap_or_default().par_iter().map(|recipe| {
            advance(0)?;
            let (texels, warning) = match images[recipe.usage.image].decode() {
                Ok(image) => (image.into(), None),
                Err(fault) => (
                    Texels { size: UVec2::ONE, values: vec![recipe.usage.plain] },
                    Some(format!("{}; it is left plain", crate::Error::from(fault))),
                ),
            };
            Ok((texels.size, encode(recipe, texels, advance)?, warning))
        });
        for (size, tiles, warning) in baked.collect::<Result<Vec<_>>>()? {
            warnings.extend(warning.filter(|warning| !warnings.contains(warning)));
            textures.push(store(size, tiles, spool)?);
        }
    }
    Ok(textures)
}

/// The contents of all tiles, by their numbers.
fn encode(recipe: &Recipe, mut texels: Texels, advance: &(dyn Fn(u64) -> Result<()> + Sync)) -> Result<Vec<Vec<u8>>> {
    let Recipe { usage: Usage { filter, cutoff, .. }, repeats, may_lose } = *recipe;
    let chain = MipChain::of(texels.size);
    let mask = cutoff.map(|cutoff| (cutoff, coverage::measure(&texels, cutoff)));
    let (mut levels, mut tail) = (Vec::new(), Vec::new());
    for level in 0..chain.levels.len() {
        let mut restored = None;
        if level > 0 {
            texels = halving::halved(&texels, filter, repeats);
            restored = mask.map(|(cutoff, coverage)| coverage::restored(&texels, cutoff, coverage));
        }
        let texels = restored.as_ref().unwrap_or(&texels);
        if level < chain.tiled_levels {
            let cutter = Cutter { chain: &chain, texels, repeats, has_alpha: filter.has_alpha };
            levels.push(cutter.encode(level, may_lose, advance)?);
        } else {
            tail.push(texels.clone());
        }
    }
    levels.push(vec![tiles::without_loss(&Texels::tail(&chain, &tail, repeats), filter.has_alpha)?]);
    Ok(levels.into_iter().rev().flatten().collect())
}

fn store(size: UVec2, tiles: Vec<Vec<u8>>, spool: &mut Spool) -> Result<Texture> {
    let (start, mut stored) = (spool.length(), Vec::with_capacity(tiles.len()));
    for tile in tiles {
        spool.append(&tile)?;
        stored.push(StoredTile { end: spool.length() - start, checksum: crc32fast::hash(&tile) });
    }
    Ok(Texture { size, bytes: start..spool.length(), form: Form::Tiles(stored) })
}
