//! The kinds of TIFF that the `image` crate refuses: YCbCr, as in most that are JPEG-compressed; palettes; and greys with
//! alpha, with two or four bits, or of floats.

use std::borrow::Cow;
use std::io::Cursor;

use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{PhotometricInterpretation, Tag};

use crate::error::{Fault, ensure, fault};

struct Tiff<'a> {
    decoder: Decoder<Cursor<Cow<'a, [u8]>>>,
    size: (u32, u32),
    color: ColorType,
    /// All reds, then all greens, then all blues.
    palette: Option<Vec<u16>>,
}

fn open(bytes: &[u8]) -> Result<Tiff<'_>, tiff::TiffError> {
    let mut decoder = Decoder::new(Cursor::new(Cow::Borrowed(bytes)))?;
    let mut palette = None;
    if decoder.find_tag_unsigned(Tag::PhotometricInterpretation)?
        == Some(PhotometricInterpretation::RGBPalette.to_u16())
    {
        palette = Some(decoder.get_tag_u16_vec(Tag::ColorMap)?);
        decoder = Decoder::new(Cursor::new(as_greys(bytes).map_or(Cow::Borrowed(bytes), Cow::Owned)))?;
    }
    let mut limits = Limits::default();
    // The image's size is checked before it is decoded.
    limits.decoding_buffer_size = 1 << 30;
    Ok(Tiff { size: decoder.dimensions()?, color: decoder.colortype()?, palette, decoder: decoder.with_limits(limits) })
}

/// The decoder knows no palettes, but gives their indices if it is told that those are greys. None for BigTIFF.
fn as_greys(bytes: &[u8]) -> Option<Vec<u8>> {
    const ENTRY_BYTES: usize = 12;
    let is_big_endian = bytes.starts_with(b"MM");
    let number = |at: usize, length: usize| {
        let mut digits = bytes.get(at..at.checked_add(length)?)?.to_vec();
        if !is_big_endian {
            digits.reverse();
        }
        Some(digits.into_iter().fold(0, |number, digit| number << 8 | usize::from(digit)))
    };
    let directory = number(4, 4).filter(|_| number(2, 2) == Some(42))?;
    let mut entries = (0..number(directory, 2)?).map(|entry| directory + 2 + ENTRY_BYTES * entry);
    let entry = entries.find(|&entry| number(entry, 2) == Some(Tag::PhotometricInterpretation.to_u16().into()))?;
    let mut changed = bytes.to_vec();
    *changed.get_mut(entry + 8 + usize::from(is_big_endian))? = PhotometricInterpretation::BlackIsZero.to_u16() as u8;
    Some(changed)
}

/// Its size, and whether it has alpha.
pub(super) fn describe(bytes: &[u8]) -> Result<((u32, u32), bool), Fault> {
    let mut tiff = open(bytes).map_err(|error| fault!("{error}"))?;
    let is_planar = tiff.decoder.find_tag_unsigned(Tag::PlanarConfiguration).is_ok_and(|layout| layout == Some(2u16));
    match tiff.color {
        ColorType::Gray(1 | 2 | 4 | 8 | 32) => Ok((tiff.size, false)),
        ColorType::YCbCr(8) if !is_planar => Ok((tiff.size, false)),
        ColorType::Multiband { bit_depth: 8 | 16, num_samples: 2 } if !is_planar => Ok((tiff.size, true)),
        other => Err(fault!("TIFF pixels of the kind {other:?} are not read")),
    }
}

pub(super) fn decode(bytes: &[u8]) -> Result<Vec<[u8; 4]>, Fault> {
    let mut tiff = open(bytes).map_err(|error| fault!("{error}"))?;
    let grey = |value: u8, alpha: u8| [value, value, value, alpha];
    Ok(match (tiff.decoder.read_image().map_err(|error| fault!("{error}"))?, tiff.color) {
        (DecodingResult::U8(samples), ColorType::YCbCr(_)) => samples.as_chunks().0.iter().map(from_ycbcr).collect(),
        (DecodingResult::U8(samples), ColorType::Multiband { .. }) => {
            samples.as_chunks().0.iter().map(|&[value, alpha]| grey(value, alpha)).collect()
        }
        (DecodingResult::U16(samples), ColorType::Multiband { .. }) => {
            samples.as_chunks().0.iter().map(|&[value, alpha]| grey((value >> 8) as u8, (alpha >> 8) as u8)).collect()
        }
        (DecodingResult::F32(samples), _) => {
            samples.iter().map(|value| grey((255.0 * value).round() as u8, 255)).collect()
        }
        (DecodingResult::U8(packed), ColorType::Gray(bits @ 1..=8)) => {
            let (bits, width) = (usize::from(bits), tiff.size.0 as usize);
            let count = 1 << bits;
            ensure!(tiff.palette.as_ref().is_none_or(|palette| palette.len() == 3 * count), "its palette is not whole");
            let color = |index: usize| match &tiff.palette {
                Some(palette) => std::array::from_fn(|channel| {
                    palette.get(channel * count + index).map_or(255, |value| (value >> 8) as u8)
                }),
                None => grey((index * 255 / (count - 1)) as u8, 255),
            };
            let colors: Vec<[u8; 4]> = (0..count).map(color).collect();
            // Each row starts with a byte, whose highest bits come first.
            let index = |row: &[u8], bit: usize| usize::from(row[bit / 8] >> (8 - bits - bit % 8)) % count;
            let (rows, colors) = (packed.chunks_exact((width * bits).div_ceil(8)), &colors);
            rows.flat_map(|row| (0..width).map(move |column| colors[index(row, column * bits)])).collect()
        }
        _ => return Err(fault!("its samples are of a kind that is not read")),
    })
}

/// With the coefficients of ITU-R BT.601 over the full range, which are TIFF's default and JPEG's.
pub(super) fn from_ycbcr(&[luma, blue, red]: &[u8; 3]) -> [u8; 4] {
    let (luma, blue, red) = (f32::from(luma), f32::from(blue) - 128.0, f32::from(red) - 128.0);
    [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue, 255.0]
        .map(|value| value.round() as u8)
}
