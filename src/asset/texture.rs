//! An asset's textures.

use std::ops::{Range, RangeInclusive};

use block_compression::{BC7Settings, CompressionVariant};
use rayon::prelude::*;

/// The sides that a texture may have. Few sizes make few arrays on the GPU.
pub(crate) const TEXTURE_SIDES: RangeInclusive<u32> = 64..=8192;

/// A square image whose side is a power of two: all its mip levels in BC7, largest first.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Texture {
    pub side: u32,
    /// Within the file's section of pages, after them.
    pub bytes: Range<u64>,
    pub checksum: u32,
}

impl Texture {
    /// The side and the bytes of each mip level of a texture. A block of 16 bytes holds four by four texels.
    pub fn levels(side: u32) -> impl Iterator<Item = (u32, usize)> {
        (0..=side.ilog2()).map(move |level| side >> level).map(|side| (side, side.max(4).pow(2) as usize))
    }

    /// One level as RGBA.
    pub fn decompress(side: u32, blocks: &[u8]) -> Vec<u8> {
        let (variant, width) = (CompressionVariant::BC7(BC7Settings::alpha_ultrafast()), side.max(4));
        let mut texels = vec![0; 4 * blocks.len()];
        let rows =
            blocks.par_chunks(4 * width as usize).zip(texels.par_chunks_mut(16 * width as usize)).with_min_len(16);
        rows.for_each(|(blocks, texels)| {
            block_compression::decode::decompress_blocks_as_rgba8(variant, width, 4, blocks, texels)
        });
        if side < 4 {
            texels.chunks(16).take(side as usize).flat_map(|row| &row[..4 * side as usize]).copied().collect()
        } else {
            texels
        }
    }
}
