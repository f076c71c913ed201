//! Images that are too large to hold as pixels.

use image::{ImageFormat, RgbaImage};

use super::bands::{self, Bands};
use super::{Form, Image, reader};
use crate::error::{Fault, fault};

/// 32,768 squared. Its decoder gives a JPEG only whole, at three bytes a pixel.
const MOST_JPEG_PIXELS: u64 = 1 << 30;
/// Each block of 8x8 takes a bit at least. The decoder would make up those that a file only claims.
const MOST_JPEG_PIXELS_PER_BYTE: u64 = 8 * 64;
/// Deflate packs at most 1,032 bytes into one, and a pixel takes a bit at least.
const MOST_PIXELS_PER_BYTE: u64 = 8 * 1032;

impl Image {
    /// An image with more pixels is read in bands.
    pub(crate) const MOST_PIXELS_AT_ONCE: u64 = 1 << 26;

    pub(crate) fn pixel_count(&self) -> u64 {
        self.size.as_u64vec2().element_product()
    }

    pub(super) fn can_be_read_in_bands(&self) -> bool {
        let room_in_jpeg = MOST_JPEG_PIXELS.min(MOST_JPEG_PIXELS_PER_BYTE * self.bytes.len() as u64);
        (Self::MOST_PIXELS_AT_ONCE + 1..=MOST_PIXELS_PER_BYTE * self.bytes.len() as u64).contains(&self.pixel_count())
            && (self.streamed().is_some()
                || self.form == Form::File(ImageFormat::Jpeg) && self.pixel_count() <= room_in_jpeg)
    }

    fn streamed(&self) -> Option<Bands<'_>> {
        let format = match self.form {
            Form::File(format) => format,
            Form::TiffVariant => ImageFormat::Tiff,
            _ => return None,
        };
        self.guarded(|| Ok(bands::of_file(&self.bytes, format))).ok()?
    }

    /// The memory that [`Image::bands`] takes, beside a band.
    #[cfg(feature = "cache")]
    pub(crate) fn bytes_for_bands(&self) -> u64 {
        /// The decoder holds all coefficients of such a file too.
        const PROGRESSIVE_MARKER: [u8; 2] = [0xff, 0xc2];
        let is_progressive = || self.bytes.windows(2).any(|pair| pair == PROGRESSIVE_MARKER);
        match self.form {
            _ if self.streamed().is_some() => 0,
            Form::File(ImageFormat::Jpeg) if is_progressive() => 9 * self.pixel_count(),
            Form::File(ImageFormat::Jpeg) => 3 * self.pixel_count(),
            _ => 8 * self.pixel_count(),
        }
    }

    /// Its pixels, some whole rows at a time and top first.
    pub(crate) fn bands(&self) -> Result<impl Iterator<Item = Result<Vec<[u8; 4]>, Fault>>, Fault> {
        let mut bands = match (self.streamed(), self.form) {
            (Some(bands), _) => bands,
            (None, Form::File(format)) => bands::of_whole(
                self.guarded(|| Ok(reader(&self.bytes, format).decode().map_err(|error| fault!("{error}"))?))?,
            ),
            (None, _) => bands::of_whole(self.decode()?.into()),
        };
        Ok(std::iter::from_fn(move || self.guarded(|| Ok(bands.next().transpose()?)).transpose()))
    }

    /// For sums and means: all of its pixels, or of a large one an even sample.
    pub(crate) fn decode_sample(&self) -> Result<RgbaImage, Fault> {
        self.sample_of(Self::MOST_PIXELS_AT_ONCE)
    }

    fn sample_of(&self, most_pixels: u64) -> Result<RgbaImage, Fault> {
        if self.pixel_count() <= most_pixels {
            return self.decode();
        }
        // Odd, so that it sees both halves of a fine pattern.
        let stride = (self.pixel_count() as f64 / most_pixels as f64).sqrt().ceil() as u32 | 1;
        let (size, mut pixels, mut number) = (self.size.map(|length| length.div_ceil(stride)), Vec::new(), 0);
        for band in self.bands()? {
            for row in band?.chunks(self.size.x as usize) {
                if number % stride == 0 {
                    pixels.extend(row.iter().step_by(stride as usize).flatten());
                }
                number += 1;
            }
        }
        RgbaImage::from_raw(size.x, size.y, pixels).ok_or_else(|| fault!("the image {:?} ends too early", self.name))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use glam::UVec2;
    use image::{DynamicImage, Rgba};

    use super::*;
    use crate::testing::assert_fails;

    fn file_of(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        image.write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    fn pattern() -> DynamicImage {
        let pixel = |x: u32, y: u32| Rgba([x * 331, y * 127, x * y, 65_535 - x].map(|value| value as u16));
        image::ImageBuffer::from_fn(700, 530, pixel).into()
    }

    /// In tiles of 16x16, which hang over its edges. It has 20x18 greys, and each tile is of one.
    fn tiled_tiff() -> Vec<u8> {
        let tags: [(u16, u32, u32); 9] = [
            (256, 1, 20),
            (257, 1, 18),
            (258, 1, 8),
            (259, 1, 1),
            (262, 1, 1),
            (322, 1, 16),
            (323, 1, 16),
            (324, 4, 122),
            (325, 4, 138),
        ];
        let mut bytes = b"II*\0\x08\0\0\0\x09\0".to_vec();
        for (tag, count, value) in tags {
            bytes.extend([u32::from(tag) | 4 << 16, count, value].map(u32::to_le_bytes).as_flattened());
        }
        bytes.extend([0u32, 154, 410, 666, 922, 256, 256, 256, 256].map(u32::to_le_bytes).as_flattened());
        bytes.extend([10, 20, 30, 40].into_iter().flat_map(|grey| [grey; 256]));
        bytes
    }

    #[test]
    fn the_bands_of_every_kind_of_file_are_its_pixels() {
        let deep = pattern();
        let kinds = [deep.to_rgb8().into(), deep.to_rgba8().into(), deep.to_luma8().into(), deep.clone()];
        let mut files = vec![(tiled_tiff(), true), (file_of(&deep.to_luma_alpha8().into(), ImageFormat::Png), true)];
        for format in [ImageFormat::Png, ImageFormat::Tiff] {
            files.extend(kinds.iter().map(|kind| (file_of(kind, format), true)));
        }
        files.push((file_of(&kinds[0], ImageFormat::Jpeg), false));
        for (number, (bytes, is_streamed)) in files.into_iter().enumerate() {
            let image = Image::from_file_contents("a", bytes).unwrap();
            let bands: Vec<_> = image.bands().unwrap().map(|band| band.map_err(crate::Error::from).unwrap()).collect();
            assert!(bands.concat() == image.pixels().unwrap(), "file {number}");
            assert_eq!(image.streamed().is_some(), is_streamed, "file {number}");
        }
    }

    #[test]
    fn a_sample_is_even_and_damage_names_the_image() {
        let bytes = file_of(&pattern().to_rgb8().into(), ImageFormat::Png);
        let image = Image::from_file_contents("a", bytes.clone()).unwrap();
        let sample = image.sample_of(100_000).map_err(crate::Error::from).unwrap();
        assert_eq!(UVec2::from(sample.dimensions()), UVec2::new(234, 177));
        assert_eq!(sample.get_pixel(233, 176).0, image.pixels().unwrap()[528 * 700 + 699]);
        let cut_off = Image::from_file_contents("a", bytes[..bytes.len() / 2].to_vec()).unwrap();
        assert_fails(cut_off.sample_of(100_000).map_err(crate::Error::from), "the image \"a\" is broken");
    }

    #[test]
    fn only_what_can_be_read_in_bands_may_be_huge() {
        let claiming = |format: ImageFormat, side: u32| {
            let bytes = file_of(&DynamicImage::new_rgb8(8, 8), format);
            Image { size: UVec2::splat(side), ..Image::from_file_contents("a", bytes).unwrap() }
        };
        let check = |image: Image| image.check_size().map_err(crate::Error::from);
        let padded = |format, side| {
            let image = claiming(format, side);
            Image { bytes: [&image.bytes[..], &vec![0; 3 << 20]].concat().into(), ..image }
        };
        let (png, jpeg) = (ImageFormat::Png, ImageFormat::Jpeg);
        check(padded(png, 65_536)).unwrap();
        check(padded(jpeg, 32_768)).unwrap();
        assert_fails(padded(png, 65_536).pixels(), "16384x16384 pixels in all");
        let too_large = [padded(png, 65_537), padded(ImageFormat::Bmp, 16_385), padded(jpeg, 32_769)];
        for image in too_large.into_iter().chain([png, jpeg].map(|format| claiming(format, 16_385))) {
            assert_fails(check(image), "the limit is 65536 a side");
        }
    }
}
