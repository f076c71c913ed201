//! Decodes an image a *band* at a time: some whole rows, top first. So a huge one need not fit in memory.

use std::io::Cursor;

use image::{DynamicImage, GenericImageView, ImageFormat};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;

use super::tiff_variants::from_ycbcr;
use crate::error::{Fault, ensure, fault};

/// Of a TIFF's strip, or row of tiles.
const MOST_BAND_PIXELS: u64 = 1 << 26;

pub(super) type Bands<'a> = Box<dyn Iterator<Item = Result<Vec<[u8; 4]>, Fault>> + 'a>;

/// None for a file that can only be decoded whole.
pub(super) fn of_file(bytes: &[u8], format: ImageFormat) -> Option<Bands<'_>> {
    match format {
        ImageFormat::Png => of_png(bytes),
        ImageFormat::Tiff => of_tiff(bytes),
        _ => None,
    }
}

/// It stays as compact as it was decoded.
pub(super) fn of_whole(image: DynamicImage) -> Bands<'static> {
    let (width, height) = image.dimensions();
    Box::new((0..height).map(move |row| Ok(image.crop_imm(0, row, width, 1).into_rgba8().as_chunks().0.to_vec())))
}

fn of_png(bytes: &[u8]) -> Option<Bands<'_>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().ok().filter(|reader| !reader.info().interlaced)?;
    let (color, depth) = reader.output_color_type();
    Some(Box::new((0..reader.info().height).map(move |_| {
        let row = reader.next_row().map_err(|error| fault!("{error}"))?.ok_or_else(|| fault!("it ends too early"))?;
        Ok(match depth {
            png::BitDepth::Sixteen => {
                let samples = row.data().as_chunks().0.iter().map(|&sample| byte_of(u16::from_be_bytes(sample)));
                rgba_of(&Vec::from_iter(samples), color.samples())
            }
            _ => rgba_of(row.data(), color.samples()),
        })
    })))
}

fn of_tiff(bytes: &[u8]) -> Option<Bands<'_>> {
    let mut limits = tiff::decoder::Limits::default();
    limits.decoding_buffer_size = 8 * MOST_BAND_PIXELS as usize;
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let mut decoder = Decoder::new(Cursor::new(bytes)).ok()?.with_limits(limits);
    let is_planar = decoder.find_tag_unsigned(Tag::PlanarConfiguration).ok()? == Some(2u16);
    let ((width, height), (chunk_width, chunk_height)) = (decoder.dimensions().ok()?, decoder.chunk_dimensions());
    let color = decoder.colortype().ok()?;
    let channels = match color {
        ColorType::Gray(8 | 16) => 1,
        ColorType::RGB(8 | 16) | ColorType::YCbCr(8) => 3,
        ColorType::RGBA(8 | 16) => 4,
        _ => return None,
    };
    let band_pixels = u64::from(width) * u64::from(chunk_height.min(height));
    if is_planar || chunk_width == 0 || !(1..=MOST_BAND_PIXELS).contains(&band_pixels) {
        return None;
    }
    let across = width.div_ceil(chunk_width);
    Some(Box::new((0..height.div_ceil(chunk_height)).map(move |band| {
        let rows = chunk_height.min(height - band * chunk_height) as usize;
        let mut pixels = vec![[0; 4]; width as usize * rows];
        for column in 0..across {
            let samples = match decoder.read_chunk(band * across + column).map_err(|error| fault!("{error}"))? {
                DecodingResult::U8(samples) => samples,
                DecodingResult::U16(samples) => samples.into_iter().map(byte_of).collect(),
                _ => return Err(fault!("its samples are of a kind that is not read")),
            };
            let chunk = match color {
                ColorType::YCbCr(_) => samples.as_chunks().0.iter().map(from_ycbcr).collect(),
                _ => rgba_of(&samples, channels),
            };
            let (first, length) = ((column * chunk_width) as usize, chunk_width.min(width - column * chunk_width));
            ensure!(chunk.len() == length as usize * rows, "its pixels do not match its size");
            for (row, part) in pixels.chunks_mut(width as usize).zip(chunk.chunks(length as usize)) {
                row[first..][..part.len()].copy_from_slice(part);
            }
        }
        Ok(pixels)
    })))
}

fn byte_of(sample: u16) -> u8 {
    ((u32::from(sample) + 128) / 257) as u8
}

fn rgba_of(samples: &[u8], channels: usize) -> Vec<[u8; 4]> {
    match channels {
        1 => samples.iter().map(|&grey| [grey, grey, grey, 255]).collect(),
        2 => samples.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect(),
        3 => samples.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 255]).collect(),
        _ => samples.as_chunks().0.to_vec(),
    }
}
