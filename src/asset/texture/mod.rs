//! An asset's textures: their mip levels, cut into tiles that are each read and decoded alone.

mod blocks;
mod chain;
mod reading;
mod texels;

use std::ops::Range;

use glam::UVec2;

use crate::error::{Fault, ensure};
pub(crate) use chain::{BORDER, MipChain, TAIL_ROOM, TILE_SIDE};
#[cfg(feature = "bake")]
pub(crate) use reading::{Codec, decode};
pub(crate) use texels::Texels;

pub(crate) const LONGEST_TEXTURE_SIDE: u32 = 1 << 16;
/// Several times what noise takes in either codec.
const MOST_TILE_BYTES: u64 = 256 << 10;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Texture {
    /// Of its largest level.
    pub size: UVec2,
    /// Within the file's section of pages, after them.
    pub bytes: Range<u64>,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    /// End to end, in the order of their [numbers](MipChain).
    Tiles(Vec<StoredTile>),
    /// In version 1: a square whose side is a power of two, with each level whole, in BC7. Tiles are cut from that.
    Blocks { checksum: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StoredTile {
    /// From the start of the texture's bytes.
    pub end: u64,
    pub checksum: u32,
}

impl Texture {
    pub fn chain(&self) -> MipChain {
        MipChain::of(self.size)
    }

    /// Where a tile lies in the section of pages, and its checksum. None for a texture that is not stored in tiles.
    pub fn stored_tile(&self, tile: u32) -> Option<(Range<u64>, u32)> {
        let Form::Tiles(tiles) = &self.form else { return None };
        let StoredTile { end, checksum } = *tiles.get(tile as usize)?;
        let start = tile.checked_sub(1).map_or(0, |before| tiles[before as usize].end);
        Some((self.bytes.start + start..self.bytes.start + end, checksum))
    }

    /// `page_bytes` is the length of the file's section of pages.
    pub(super) fn validate(&self, page_bytes: u64) -> Result<(), Fault> {
        let Self { size, bytes, form } = self;
        ensure!(size.min_element() > 0 && size.max_element() <= LONGEST_TEXTURE_SIDE, "its size is broken");
        let length = match form {
            Form::Blocks { .. } => {
                ensure!(size.x.is_power_of_two() && blocks::SIDES.contains(&size.x), "its size is broken");
                blocks::level_start(size.x, self.chain().levels.len())
            }
            Form::Tiles(tiles) => {
                ensure!(tiles.len() == self.chain().tile_count() as usize, "its tiles do not match its size");
                tiles.iter().try_fold(0, |start, tile| {
                    ensure!((start + 1..=start + MOST_TILE_BYTES).contains(&tile.end), "a tile's length is broken");
                    Ok::<_, Fault>(tile.end)
                })?
            }
        };
        ensure!(bytes.end <= page_bytes && bytes.end.checked_sub(bytes.start) == Some(length), "its place is broken");
        Ok(())
    }
}
