//! Cuts tiles from the textures of version 1, whose levels are stored whole, in BC7.

use std::ops::RangeInclusive;

use block_compression::{BC7Settings, CompressionVariant, decode};
use glam::UVec2;

use super::chain::{BORDER, MipChain, Patch};
use super::texels::Texels;

pub(super) const SIDES: RangeInclusive<u32> = 64..=8192;
const BLOCK_SIDE: u32 = 4;
const BLOCK_BYTES: u32 = 16;
/// Any map may tile such a texture. One that does not keeps off the border.
const REPEATS: [bool; 2] = [true; 2];

/// Within the bytes of a texture of this side. A level that is smaller than a block takes one.
pub(super) fn level_start(side: u32, level: usize) -> u64 {
    (0..level).map(|level| u64::from((side >> level).div_ceil(BLOCK_SIDE).pow(2) * BLOCK_BYTES)).sum()
}

fn decompress(size_in_blocks: UVec2, blocks: &[u8]) -> Texels {
    let mut texels = Texels::blank(size_in_blocks * BLOCK_SIDE);
    let (variant, size) = (CompressionVariant::BC7(BC7Settings::alpha_ultrafast()), texels.size);
    decode::decompress_blocks_as_rgba8(variant, size.x, size.y, blocks, texels.values.as_flattened_mut());
    texels
}

/// From all bytes of the texture.
pub(super) fn level(chain: &MipChain, level: usize, bytes: &[u8]) -> Texels {
    let [start, end] = [level, level + 1].map(|level| level_start(chain.levels[0].size.x, level) as usize);
    let size = chain.levels[level].size;
    decompress(size.map(|length| length.div_ceil(BLOCK_SIDE)), &bytes[start..end]).cut(UVec2::ZERO, size, 0, REPEATS)
}

/// Likewise.
pub(super) fn tail(chain: &MipChain, bytes: &[u8]) -> Texels {
    let levels: Vec<_> = (chain.tiled_levels..chain.levels.len()).map(|number| level(chain, number, bytes)).collect();
    Texels::tail(chain, &levels, REPEATS)
}

/// Likewise.
pub(super) fn tile(chain: &MipChain, Patch { level, corner, size }: Patch, bytes: &[u8]) -> Texels {
    // The patch starts and ends between blocks. With one more on each side, it has its border.
    let (across, count) = (chain.levels[level].size.x / BLOCK_SIDE, size / BLOCK_SIDE + 2);
    let first = corner / BLOCK_SIDE + across - 1;
    let all = bytes[level_start(chain.levels[0].size.x, level) as usize..].as_chunks::<{ BLOCK_BYTES as usize }>().0;
    let places =
        (0..count.y).flat_map(|row| (0..count.x).map(move |column| (first + UVec2::new(column, row)) % across));
    let blocks: Vec<_> = places.map(|place| all[(place.y * across + place.x) as usize]).collect();
    decompress(count, blocks.as_flattened()).cut(UVec2::splat(BLOCK_SIDE), size, BORDER, REPEATS)
}
