//! Encodes a level's tiles, each as small as it can be and still look like the source.

use std::ops::Range;
use std::sync::Arc;

use glam::UVec2;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use rayon::prelude::*;

use super::level::{Band, Level};
use crate::asset::texture::{BORDER, Codec, MipChain, Texels, decode};
use crate::error::{Error, Result};
use crate::scratch::{Kept, Scratch};

/// JPEG's, tried in turn.
const QUALITIES: [u8; 5] = [75, 80, 85, 90, 95];
/// A level gets the lowest quality at which its samples reach the first of these ratios of signal to noise. A tile that
/// then misses the second gets a higher one, or none that loses anything.
const LEVEL_DECIBELS: f64 = 38.0;
const TILE_DECIBELS: f64 = 36.5;
const MOST_SAMPLES: usize = 7;
/// Drawings and flat colours take little more without loss, or less.
const WORTH_OF_NO_LOSS: f64 = 1.25;

/// One level of a texture.
pub(super) struct Cutter<'a> {
    pub chain: &'a MipChain,
    pub level: &'a Level,
    pub repeats: [bool; 2],
    pub has_alpha: bool,
}

struct Trial {
    bytes: Vec<u8>,
    /// The mean of the squared errors, in steps of a byte.
    noise: f64,
}

fn noise_at(decibels: f64) -> f64 {
    255.0 * 255.0 / 10f64.powf(decibels / 10.0)
}

impl Cutter<'_> {
    /// The contents of all its tiles, which go to `scratch` if there is one. `advance` is told of the texels that are done.
    pub fn encode(
        &self,
        level: usize,
        may_lose: bool,
        scratch: Option<&Arc<Scratch>>,
        advance: &(dyn Fn(u64) -> Result<()> + Sync),
    ) -> Result<Vec<Kept<u8>>> {
        let tiles = self.chain.levels[level].tile_numbers();
        let qualities = if may_lose { self.qualities(tiles.clone())? } else { &[] };
        let at_once = if scratch.is_some() { self.chain.levels[level].tiles().x } else { tiles.len() as u32 };
        let mut contents = Vec::with_capacity(tiles.len());
        for first in tiles.step_by(at_once as usize) {
            let band = self.band(first..first + at_once);
            let encode = |tile: u32| {
                advance(self.chain.patch(tile).size.element_product().into())?;
                self.smallest(&self.cut(&band, tile), qualities).map(Kept::InMemory)
            };
            let mut encoded: Vec<Kept<u8>> =
                (first..first + at_once).into_par_iter().map(encode).collect::<Result<_>>()?;
            if let Some(scratch) = scratch {
                Kept::stow(encoded.iter_mut(), scratch)?;
            }
            contents.extend(encoded);
        }
        Ok(contents)
    }

    fn smallest(&self, tile: &Tile, qualities: &[u8]) -> Result<Vec<u8>> {
        for &quality in qualities {
            let trial = tile.lossy(quality)?;
            if trial.noise <= noise_at(TILE_DECIBELS) {
                return Ok(trial.bytes);
            }
        }
        without_loss(&tile.with_border, self.has_alpha)
    }

    /// Those that the tiles are to try. They start with the same, since neighbours then agree exactly along their seam.
    fn qualities(&self, tiles: Range<u32>) -> Result<&'static [u8]> {
        let samples = tiles.clone().step_by(tiles.len().div_ceil(MOST_SAMPLES) | 1);
        let samples: Vec<Tile> = samples.map(|tile| self.cut(&self.band(tile..tile + 1), tile)).collect();
        let without_loss: usize = samples.iter().map(|tile| Ok(self.smallest(tile, &[])?.len())).sum::<Result<_>>()?;
        for (first, &quality) in QUALITIES.iter().enumerate() {
            let trials: Vec<Trial> = samples.iter().map(|tile| tile.lossy(quality)).collect::<Result<_>>()?;
            if without_loss as f64
                <= WORTH_OF_NO_LOSS * trials.iter().map(|trial| trial.bytes.len() as f64).sum::<f64>()
            {
                break;
            }
            if trials.iter().map(|trial| trial.noise).sum::<f64>() <= noise_at(LEVEL_DECIBELS) * trials.len() as f64 {
                return Ok(&QUALITIES[first..]);
            }
        }
        Ok(&[])
    }

    fn band(&self, tiles: Range<u32>) -> Band<'_> {
        let (first, last) = (self.chain.patch(tiles.start), self.chain.patch(tiles.end - 1));
        self.level.band(first.corner.y..last.corner.y + last.size.y, Codec::Jpeg.margin(), self.repeats)
    }

    fn cut(&self, band: &Band, tile: u32) -> Tile {
        let patch = self.chain.patch(tile);
        let [for_jpeg, with_border] =
            [Codec::Jpeg.margin(), BORDER].map(|margin| band.cut(patch.corner, patch.size, margin, self.repeats));
        Tile { for_jpeg, with_border }
    }
}

struct Tile {
    for_jpeg: Texels,
    with_border: Texels,
}

impl Tile {
    fn lossy(&self, quality: u8) -> Result<Trial> {
        let (mut bytes, source) = (Vec::new(), &self.with_border);
        write(JpegEncoder::new_with_quality(&mut bytes, quality), &self.for_jpeg, false)?;
        let decoded = decode(&bytes, source.size - UVec2::splat(2 * BORDER))?;
        let squared = |(a, b): (&[u8; 4], &[u8; 4])| (0..3).map(|i| u32::from(a[i].abs_diff(b[i])).pow(2)).sum::<u32>();
        let sum: u32 = source.values.iter().zip(&decoded.values).map(squared).sum();
        Ok(Trial { bytes, noise: f64::from(sum) / (3 * source.values.len()) as f64 })
    }
}

pub(super) fn without_loss(texels: &Texels, has_alpha: bool) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write(PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive), texels, has_alpha)?;
    Ok(bytes)
}

fn write(encoder: impl ImageEncoder, texels: &Texels, has_alpha: bool) -> Result<()> {
    let UVec2 { x: width, y: height } = texels.size;
    let written = if has_alpha {
        encoder.write_image(texels.values.as_flattened(), width, height, ExtendedColorType::Rgba8)
    } else {
        let colors: Vec<[u8; 3]> = texels.values.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
        encoder.write_image(colors.as_flattened(), width, height, ExtendedColorType::Rgb8)
    };
    written.map_err(|error| Error::Invalid(format!("encoding a texture: {error}")))
}
