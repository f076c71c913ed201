//! Images to textures: mipmapped, cut into tiles and encoded.

mod coverage;
mod halving;
mod level;
mod tiles;

use std::sync::Arc;

use glam::UVec2;
use rayon::prelude::*;

use super::numbering::Numbering;
use crate::asset::Spool;
use crate::asset::texture::{Form, MipChain, StoredTile, Texels, Texture};
use crate::error::{Error, Fault, Result};
use crate::mesh::{Alpha, Image, MapRole, Material, Wrap};
use crate::scratch::{Kept, Scratch};
use halving::Filter;
use level::{Level, Room};
use tiles::Cutter;

/// Images are decoded together while they have no more texels than this. The levels of one that has more lie on disk.
const BATCH_TEXELS: u64 = Image::MOST_PIXELS_AT_ONCE;
/// Of memory, for an image, its next level and its tiles.
#[cfg(feature = "cache")]
const BYTES_PER_TEXEL: u64 = 8;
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
    let (mut usages, mut recipes) = (Numbering::with_capacity(images.len()), Vec::new());
    for material in materials {
        let (alpha, factor) = (material.alpha, material.base_color[3]);
        for (role, map) in MapRole::ALL.into_iter().zip(material.maps_mut()) {
            let Some(map) = map else { continue };
            let has_alpha = match role {
                MapRole::BaseColor => alpha != Alpha::Opaque,
                other => matches!(other, MapRole::Specular | MapRole::SheenRoughness),
            };
            let cutoff = if let (MapRole::BaseColor, Alpha::Mask(cutoff)) = (role, alpha) {
                Some((255.0 * cutoff / factor).ceil() as u8)
            } else {
                None
            };
            let filter = Filter { is_srgb: role.holds_colors(), has_alpha };
            let usage = Usage { image: map.image, filter, cutoff, plain: plain_texel(role) };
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

/// No metal, no occlusion, a flat normal, no glow, and else the factor alone.
fn plain_texel(role: MapRole) -> [u8; 4] {
    use MapRole::*;
    match role {
        // These often share an image, and so a texture.
        MetallicRoughness | Occlusion | Transmission | Thickness | Coat | CoatRoughness => [255, 255, 0, 255],
        Normal | CoatNormal => [128, 128, 255, 255],
        Emissive => [0, 0, 0, 255],
        BaseColor | Specular | SpecularColor | SheenColor | SheenRoughness => [255; 4],
    }
}

impl Recipe {
    /// Of all levels, about.
    fn texels(&self, images: &[Image]) -> u64 {
        images[self.usage.image].pixel_count() * 4 / 3
    }
}

/// In triangles that take as long.
pub(super) fn work(recipes: &[Recipe], images: &[Image]) -> u64 {
    recipes.iter().map(|recipe| recipe.texels(images)).sum::<u64>() / TEXELS_PER_TRIANGLE
}

/// The most that [`bake`] takes for these.
#[cfg(feature = "cache")]
pub(crate) fn memory_for_textures(images: &[Image]) -> u64 {
    let large = images.iter().filter(|image| image.pixel_count() > BATCH_TEXELS);
    BYTES_PER_TEXEL * images.iter().map(Image::pixel_count).sum::<u64>().min(BATCH_TEXELS)
        + large.map(Image::bytes_for_bands).max().unwrap_or(0)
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
    let room = Room { most_texels_in_memory: BATCH_TEXELS, folder: &spool.folder() };
    let mut textures = Vec::new();
    while !recipes.is_empty() {
        let totals = recipes.iter().scan(0, |total, recipe| {
            *total += recipe.texels(images);
            Some(*total)
        });
        let count = totals.take_while(|&total| total <= BATCH_TEXELS).count().max(1);
        let baked = recipes.split_off(..count).unwrap_or_default().par_iter().map(|recipe| {
            advance(0)?;
            let (level, warning) = match finest_level(&images[recipe.usage.image], room, advance)? {
                Ok(level) => (level, None),
                Err(fault) => (
                    Level::InMemory(Texels { size: UVec2::ONE, values: vec![recipe.usage.plain] }),
                    Some(format!("{}; it is left plain", Error::from(fault))),
                ),
            };
            Ok((encode(recipe, level, room, advance)?, warning))
        });
        for (encoded, warning) in baked.collect::<Result<Vec<_>>>()? {
            warnings.extend(warning.filter(|warning| !warnings.contains(warning)));
            textures.push(encoded.store(spool)?);
        }
    }
    Ok(textures)
}

/// The inner fault is the image's, and the outer error the bake's.
fn finest_level(image: &Image, room: Room, advance: &dyn Fn(u64) -> Result<()>) -> Result<Result<Level, Fault>> {
    if room.holds(image.size()) {
        return Ok(image.decode().map(|decoded| Level::InMemory(decoded.into())));
    }
    let scratch = Scratch::new(room.folder)?;
    let bands = match image.bands() {
        Ok(bands) => bands,
        Err(fault) => return Ok(Err(fault)),
    };
    for band in bands {
        match band {
            Ok(band) => scratch.put(&band).and_then(|_| advance(0))?,
            Err(fault) => return Ok(Err(fault)),
        }
    }
    Ok(Ok(Level::OnDisk(image.size(), scratch)))
}

struct Encoded {
    size: UVec2,
    /// Their contents, by their numbers.
    tiles: Vec<Kept<u8>>,
    /// Those of a large texture wait here for the coarser ones, which come first in the file.
    scratch: Option<Arc<Scratch>>,
}

fn encode(
    recipe: &Recipe,
    mut level: Level,
    room: Room,
    advance: &(dyn Fn(u64) -> Result<()> + Sync),
) -> Result<Encoded> {
    let Recipe { usage: Usage { filter, cutoff, .. }, repeats, may_lose } = *recipe;
    let (size, chain) = (level.size(), MipChain::of(level.size()));
    let scratch = (!room.holds(size)).then(|| Scratch::new(room.folder).map(Arc::new)).transpose()?;
    let mask = cutoff.map(|cutoff| (cutoff, coverage::measure(&level, cutoff)));
    let (mut levels, mut tail) = (Vec::new(), Vec::new());
    for number in 0..chain.levels.len() {
        let mut restored = None;
        if number > 0 {
            let half = halving::halved(&level, filter, repeats, room)?;
            std::mem::replace(&mut level, half).check()?;
            restored = mask.map(|(cutoff, coverage)| coverage::restored(&level, cutoff, coverage, room)).transpose()?;
        }
        let level = restored.as_ref().unwrap_or(&level);
        if number < chain.tiled_levels {
            let cutter = Cutter { chain: &chain, level, repeats, has_alpha: filter.has_alpha };
            levels.push(cutter.encode(number, may_lose, scratch.as_ref(), advance)?);
        } else {
            tail.push(level.band(0..level.size().y, 0, repeats).cut(UVec2::ZERO, level.size(), 0, repeats));
        }
        level.check()?;
    }
    levels.push(vec![Kept::InMemory(tiles::without_loss(&Texels::tail(&chain, &tail, repeats), filter.has_alpha)?)]);
    Ok(Encoded { size, tiles: levels.into_iter().rev().flatten().collect(), scratch })
}

impl Encoded {
    fn store(self, spool: &mut Spool) -> Result<Texture> {
        let (start, mut stored) = (spool.length(), Vec::with_capacity(self.tiles.len()));
        for tile in self.tiles {
            let bytes = tile.get();
            spool.append(&bytes)?;
            stored.push(StoredTile { end: spool.length() - start, checksum: crc32fast::hash(&bytes) });
        }
        self.scratch.map_or(Ok(()), |scratch| scratch.check())?;
        Ok(Texture { size: self.size, bytes: start..spool.length(), form: Form::Tiles(stored) })
    }
}

#[test]
fn levels_on_disk_give_the_tiles_of_levels_in_memory() {
    let pixel = |at: UVec2| [at.x / 2, at.y / 2, (at.x + at.y) / 3, at.x * at.y / 9].map(|value| value as u8);
    let pixels = crate::testing::picture(UVec2::new(375, 250), pixel);
    let image = Image::from_file_contents("a", pixels.to_png().unwrap()).unwrap();
    for (cutoff, repeats) in [(None, [true, false]), (Some(128), [false, true])] {
        let filter = Filter { is_srgb: true, has_alpha: cutoff.is_some() };
        let usage = Usage { image: 0, filter, cutoff, plain: [0; 4] };
        let recipe = Recipe { usage, repeats, may_lose: cutoff.is_none() };
        let [on_disk, in_memory] = [100, u64::MAX].map(|most_texels_in_memory| {
            let room = Room { most_texels_in_memory, folder: &std::env::temp_dir() };
            let Ok(Ok(level)) = finest_level(&image, room, &|_| Ok(())) else { panic!("it is not decoded") };
            assert_eq!(matches!(level, Level::OnDisk(..)), most_texels_in_memory == 100);
            let encoded = encode(&recipe, level, room, &|_| Ok(())).unwrap();
            Vec::from_iter(encoded.tiles.iter().map(|tile| tile.get().into_owned()))
        });
        assert!(on_disk == in_memory && on_disk.len() == 19, "{} tiles", on_disk.len());
    }
}
