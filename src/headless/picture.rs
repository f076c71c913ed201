//! A finished frame in memory, and the files that it can be written as.

use std::io::Cursor;
use std::path::Path;

use glam::UVec2;
use image::{ExtendedColorType, ImageEncoder, codecs};

use super::arrays::Array;
use crate::error::{Error, Result};
use crate::render::{Output, Statistics};

const JPEG_QUALITY: u8 = 93;

/// A kind of picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PictureFormat {
    /// 8-bit sRGB with straight alpha.
    Png,
    /// It has no alpha, so what is transparent becomes white.
    Jpeg,
    /// 8-bit sRGB with straight alpha, not compressed.
    Tiff,
    /// Linear light in floats, with premultiplied alpha. It needs [`Output::Hdr`].
    Exr,
}

impl PictureFormat {
    /// By a file's extension.
    pub fn of(file: &Path) -> Option<Self> {
        match file.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "tif" | "tiff" => Some(Self::Tiff),
            "exr" => Some(Self::Exr),
            _ => None,
        }
    }
}

/// A frame's colours and outputs.
#[derive(Clone)]
pub struct Picture {
    pub(super) size: UVec2,
    pub(super) colors: Vec<u8>,
    /// As their textures hold them.
    pub(super) outputs: Vec<(Output, Vec<u8>)>,
    /// The camera's.
    pub(super) near: f32,
    pub(super) statistics: Statistics,
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Picture").field("size", &self.size).finish_non_exhaustive()
    }
}

impl Picture {
    /// Its width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// sRGB with straight alpha, in rows from the top.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.colors.as_chunks().0
    }

    /// One of the outputs that its settings asked for.
    pub fn output(&self, output: Output) -> Result<Array> {
        Ok(Array::decode(output, self.size, self.texels(output)?, self.near))
    }

    /// Those of its frame. Of a picture in tiles they are the last tile's, but with the worst error and overflow of all.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// The contents of a file.
    pub fn encode(&self, format: PictureFormat) -> Result<Vec<u8>> {
        let (UVec2 { x: width, y: height }, mut file) = (self.size, Cursor::new(Vec::new()));
        let written = match format {
            PictureFormat::Png => codecs::png::PngEncoder::new(&mut file).write_image(
                &self.colors,
                width,
                height,
                ExtendedColorType::Rgba8,
            ),
            PictureFormat::Tiff => codecs::tiff::TiffEncoder::new(&mut file).write_image(
                &self.colors,
                width,
                height,
                ExtendedColorType::Rgba8,
            ),
            PictureFormat::Jpeg => {
                let colors: Vec<u8> = self.pixels().iter().copied().flat_map(on_white).collect();
                let encoder = codecs::jpeg::JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY);
                encoder.write_image(&colors, width, height, ExtendedColorType::Rgb8)
            }
            PictureFormat::Exr => {
                let halves = self.texels(Output::Hdr)?.as_chunks().0.iter();
                let light: Vec<f32> = halves.map(|&pair| half::f16::from_le_bytes(pair).into()).collect();
                let encoder = codecs::openexr::OpenExrEncoder::new(&mut file);
                encoder.write_image(bytemuck::cast_slice(&light), width, height, ExtendedColorType::Rgba32F)
            }
        };
        written.map_err(|cause| Error::Invalid(format!("cannot encode the picture: {cause}")))?;
        Ok(file.into_inner())
    }

    fn texels(&self, output: Output) -> Result<&[u8]> {
        let found = self.outputs.iter().find(|(own, _)| *own == output);
        found
            .map(|(_, texels)| &texels[..])
            .ok_or_else(|| Error::Invalid(format!("the picture has no output {output:?}")))
    }
}

fn on_white([red, green, blue, alpha]: [u8; 4]) -> [u8; 3] {
    [red, green, blue].map(|value| 255 - ((255 - u16::from(value)) * u16::from(alpha) / 255) as u8)
}
