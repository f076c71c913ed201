//! Reads, checks and decodes tiles.

use std::io::Cursor;

use glam::UVec2;
use image::codecs::jpeg::JpegDecoder;
use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat};
use rayon::prelude::*;

use super::chain::BORDER;
use super::texels::Texels;
use super::{Form, blocks};
use crate::asset::Asset;
use crate::error::{Error, Fault, Result, ensure, fault};
use crate::task::guarded;

/// A tile is a file of one of these kinds, told by its first bytes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Codec {
    Png,
    Jpeg,
}

impl Codec {
    /// The texels that are stored around a tile. JPEG takes a whole block: the tiles on both sides of a seam then code the
    /// same blocks, and so decode alike. Those are also the blocks of a source that is a JPEG, which then loses almost nothing.
    pub fn margin(self) -> u32 {
        match self {
            Self::Png => BORDER,
            Self::Jpeg => 8,
        }
    }
}

/// Untrusted bytes to a tile of this size, with its border.
pub(crate) fn decode(bytes: &[u8], size: UVec2) -> Result<Texels, Fault> {
    let codec = match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => Codec::Png,
        Ok(ImageFormat::Jpeg) => Codec::Jpeg,
        _ => return Err(fault!("it is neither a PNG nor a JPEG")),
    };
    let (stored_size, mut limits) = (size + 2 * codec.margin(), image::Limits::default());
    (limits.max_image_width, limits.max_image_height) = (Some(stored_size.x), Some(stored_size.y));
    limits.max_alloc = Some(4 << 20);
    // An `ImageReader` would bring the decoders of all formats into the browser.
    let decode = || {
        let mut decoder: Box<dyn ImageDecoder> = match codec {
            Codec::Png => Box::new(PngDecoder::with_limits(Cursor::new(bytes), limits.clone())?),
            Codec::Jpeg => Box::new(JpegDecoder::new(Cursor::new(bytes))?),
        };
        decoder.set_limits(limits)?;
        DynamicImage::from_decoder(decoder)
    };
    let decoded = guarded(|| decode().map_err(|error| Error::Invalid(error.to_string())));
    let stored = Texels::from(decoded.map_err(|error| fault!("{error}"))?.into_rgba8());
    ensure!(stored.size == stored_size, "its size is wrong");
    Ok(stored.cut(UVec2::splat(codec.margin()), size, BORDER, [false; 2]))
}

impl Asset {
    /// With its border; or for tile 0, the tail.
    pub(crate) async fn tile(&self, texture: usize, tile: u32) -> Result<Texels> {
        let read = self.read_tile(texture, tile).await;
        read.map_err(|fault| self.blame(fault.at(format_args!("tile {tile}")), "texture", texture))
    }

    async fn read_tile(&self, number: usize, tile: u32) -> Result<Texels, Fault> {
        let texture = &self.directory().textures[number];
        let chain = texture.chain();
        let patch = (tile != 0).then(|| chain.patch(tile));
        let Some((bytes, checksum)) = texture.stored_tile(tile) else {
            let bytes = self.kept_blocks(number).await?;
            return Ok(patch.map_or_else(|| blocks::tail(&chain, bytes), |patch| blocks::tile(&chain, patch, bytes)));
        };
        // The borders of the tail's levels make one around the whole.
        let size = patch.map_or(chain.tail_size() - 2 * BORDER, |patch| patch.size);
        decode(&self.fetch_checked(&bytes, checksum).await?, size)
    }

    /// All levels have one checksum, so no part of them could be checked if it were read alone.
    async fn kept_blocks(&self, number: usize) -> Result<&[u8], Fault> {
        if let Some(bytes) = self.0.blocks[number].get() {
            return Ok(bytes);
        }
        let bytes = self.fetch_blocks(number).await?;
        Ok(self.0.blocks[number].get_or_init(|| bytes))
    }

    /// Nothing for a texture that is stored in tiles.
    async fn fetch_blocks(&self, number: usize) -> Result<Vec<u8>, Fault> {
        let texture = &self.directory().textures[number];
        let Form::Blocks { checksum } = texture.form else { return Ok(Vec::new()) };
        self.fetch_checked(&texture.bytes, checksum).await
    }

    /// A texture's largest level. It waits for the source.
    pub(crate) fn read_texture(&self, number: usize) -> Result<Texels> {
        let texture = &self.directory().textures[number];
        let chain = texture.chain();
        if matches!(texture.form, Form::Blocks { .. }) {
            let bytes = pollster::block_on(self.fetch_blocks(number));
            return Ok(blocks::level(&chain, 0, &bytes.map_err(|fault| self.blame(fault, "texture", number))?));
        }
        let inner = |tile: u32, size: UVec2| {
            Ok::<_, Error>(pollster::block_on(self.tile(number, tile))?.cut(UVec2::splat(BORDER), size, 0, [false; 2]))
        };
        if chain.tiled_levels == 0 {
            return inner(0, texture.size);
        }
        let mut whole = Texels::blank(texture.size);
        for tile in chain.levels[0].tile_numbers() {
            let patch = chain.patch(tile);
            whole.paste(&inner(tile, patch.size)?, patch.corner);
        }
        Ok(whole)
    }

    /// Reports the first tile whose checksum is wrong or, if `decodes`, that is broken in any way.
    pub(in crate::asset) fn verify_textures(&self, decodes: bool) -> Result<()> {
        for (number, texture) in self.directory().textures.iter().enumerate() {
            let blame = |fault: Fault| self.blame(fault, "texture", number);
            pollster::block_on(self.fetch_blocks(number)).map_err(blame)?;
            let error_of = |tile: u32| {
                let (bytes, checksum) = texture.stored_tile(tile)?;
                if decodes {
                    return pollster::block_on(self.tile(number, tile)).err();
                }
                let fault = pollster::block_on(self.fetch_checked(&bytes, checksum)).err()?;
                Some(blame(fault.at(format_args!("tile {tile}"))))
            };
            (0..texture.chain().tile_count()).into_par_iter().find_map_first(error_of).map_or(Ok(()), Err)?;
        }
        Ok(())
    }
}
