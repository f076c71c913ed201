//! Pictures for materials. Those from files stay encoded until they are baked.

#[cfg(any(feature = "import", feature = "bake"))]
mod bands;
#[cfg(any(feature = "import", feature = "bake"))]
mod large;
mod tiff_variants;

use std::io::Cursor;
use std::sync::Arc;

use glam::UVec2;
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::color::srgb_from_linear;
use crate::error::{Error, Fault, Result, ensure, fault};
use crate::task::guarded;

/// That are held at once: 16,384 squared, or one gibibyte. The bake reads [larger images](large) piece by piece.
const MOST_PIXELS: u64 = 1 << 28;
const LONGEST_SIDE: u32 = 1 << 16;
const KTX2_MAGIC: &[u8] = b"\xabKTX 20\xbb";

/// A picture with eight bits for each of red, green, blue and alpha. Clones share their data.
#[derive(Clone, PartialEq)]
pub struct Image {
    name: String,
    size: UVec2,
    form: Form,
    has_alpha: bool,
    bytes: Arc<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Pixels,
    File(ImageFormat),
    /// Linear light, which is sRGB-encoded as it is decoded.
    FileOfLight(ImageFormat),
    TiffVariant,
    Basis,
}

impl Image {
    /// From pixels in rows, top first.
    pub fn from_pixels(size: UVec2, pixels: Vec<[u8; 4]>) -> Result<Self> {
        ensure!(
            size.as_u64vec2().element_product() == pixels.len() as u64,
            "{} pixels are not {}x{}",
            pixels.len(),
            size.x,
            size.y
        );
        let image = Self {
            name: String::new(),
            size,
            form: Form::Pixels,
            has_alpha: true,
            bytes: pixels.into_flattened().into(),
        };
        Ok(image.check_size().map(|()| image)?)
    }

    /// From the contents of a PNG, JPEG, WebP, Basis KTX2, BMP, TGA, TIFF, GIF or EXR file. Only its header is read here.
    /// Floats are taken as linear light.
    ///
    /// The name is for messages, and tells a TGA file by its extension.
    pub fn from_file_contents(name: &str, bytes: Vec<u8>) -> Result<Self> {
        Ok(Self::read_header(name, bytes).and_then(|image| image.check_size().map(|()| image))?)
    }

    /// Its width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Its pixels in rows, top first. It fails if it is from a broken file, or has more than 2^28 pixels.
    pub fn pixels(&self) -> Result<Vec<[u8; 4]>> {
        Ok(self.decode()?.pixels().map(|pixel| pixel.0).collect())
    }

    /// The contents of a PNG file of it.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        if self.form == Form::File(ImageFormat::Png) {
            return Ok(self.bytes.to_vec());
        }
        let (image, mut encoded) = (DynamicImage::from(self.decode()?), Cursor::new(Vec::new()));
        let is_opaque = image.as_bytes().iter().skip(3).step_by(4).all(|&alpha| alpha == u8::MAX);
        let image = if is_opaque { image.into_rgb8().into() } else { image };
        image.write_to(&mut encoded, ImageFormat::Png).map_err(|error| fault!("{error}"))?;
        Ok(encoded.into_inner())
    }

    /// Writes a PNG file under a temporary name and renames it, so that a failure leaves an earlier file whole.
    pub fn save_png(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
        crate::files::save_atomically(path, &self.to_png()?)
    }

    pub(crate) fn read_header(name: &str, bytes: Vec<u8>) -> Result<Self, Fault> {
        let read = || {
            if bytes.starts_with(KTX2_MAGIC) {
                let texture =
                    basisu::Transcoder::new(&bytes).map_err(|error| fault!("not a Basis texture: {error:?}"))?;
                return Ok((Form::Basis, texture.base_dimensions(), texture.has_alpha()));
            }
            let format = image::guess_format(&bytes)
                .or_else(|_| ImageFormat::from_path(name))
                .map_err(|_| fault!("not a known kind of image"))?;
            let decoder = match reader(&bytes, format).into_decoder() {
                Err(_) if format == ImageFormat::Tiff => {
                    return Ok(tiff_variants::describe(&bytes)
                        .map(|(size, has_alpha)| (Form::TiffVariant, size, has_alpha))?);
                }
                decoder => decoder.map_err(|error| fault!("{error}"))?,
            };
            let is_light = matches!(decoder.color_type(), ColorType::Rgb32F | ColorType::Rgba32F);
            Ok((
                if is_light { Form::FileOfLight(format) } else { Form::File(format) },
                decoder.dimensions(),
                decoder.color_type().has_alpha(),
            ))
        };
        let (form, size, has_alpha) = guarded(read).map_err(|error: Error| fault!("the image {name:?}: {error}"))?;
        Ok(Self { name: name.to_owned(), size: size.into(), form, has_alpha, bytes: bytes.into() })
    }

    pub(crate) fn check_size(&self) -> Result<(), Fault> {
        #[cfg(any(feature = "import", feature = "bake"))]
        if self.size.max_element() <= LONGEST_SIDE && self.can_be_read_in_bands() {
            return Ok(());
        }
        Self::check_dimensions(&self.name, self.size)
    }

    pub(crate) fn check_dimensions(name: &str, size: UVec2) -> Result<(), Fault> {
        let fits = size.min_element() > 0
            && size.max_element() <= LONGEST_SIDE
            && size.as_u64vec2().element_product() <= MOST_PIXELS;
        ensure!(
            fits,
            "the image {name:?} is {}x{}; the limit is {LONGEST_SIDE} a side, and 16384x16384 pixels in all \
             unless it is a PNG, a TIFF or a JPEG that is only baked, and has enough bytes for its size",
            size.x,
            size.y
        );
        Ok(())
    }

    /// False only if every pixel is opaque.
    #[cfg(any(feature = "import", feature = "bake"))]
    pub(crate) fn may_have_alpha(&self) -> bool {
        self.has_alpha
    }

    #[cfg(feature = "cache")]
    pub(crate) fn bytes_held(&self) -> usize {
        self.bytes.len()
    }

    /// The same file of floats with its values as they are, for a map that holds no colours. None if nothing would change.
    #[cfg(feature = "import")]
    pub(crate) fn as_numbers(&self) -> Option<Self> {
        let Form::FileOfLight(format) = self.form else { return None };
        Some(Self { form: Form::File(format), ..self.clone() })
    }

    pub(crate) fn decode(&self) -> Result<RgbaImage, Fault> {
        Self::check_dimensions(&self.name, self.size)?;
        let decode = || {
            let pixels = match self.form {
                Form::Pixels => self.bytes.to_vec(),
                Form::File(format) => {
                    reader(&self.bytes, format).decode().map_err(|error| fault!("{error}"))?.into_rgba8().into_raw()
                }
                Form::FileOfLight(format) => {
                    let mut light =
                        reader(&self.bytes, format).decode().map_err(|error| fault!("{error}"))?.into_rgba32f();
                    for channel in light.pixels_mut().flat_map(|pixel| &mut pixel.0[..3]) {
                        *channel = srgb_from_linear(channel.max(0.0));
                    }
                    DynamicImage::from(light).into_rgba8().into_raw()
                }
                Form::TiffVariant => tiff_variants::decode(&self.bytes)?.into_flattened(),
                Form::Basis => basisu::Transcoder::new(&self.bytes)
                    .and_then(|texture| texture.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE))
                    .map_err(|error| fault!("{error:?}"))?,
            };
            Ok(RgbaImage::from_raw(self.size.x, self.size.y, pixels)
                .ok_or_else(|| fault!("its pixels do not match its size"))?)
        };
        self.guarded(decode)
    }

    fn guarded<T>(&self, decode: impl FnOnce() -> Result<T>) -> Result<T, Fault> {
        guarded(decode).map_err(|error: Error| fault!("the image {:?} is broken: {error}", self.name))
    }
}

fn reader(bytes: &[u8], format: ImageFormat) -> ImageReader<Cursor<&[u8]>> {
    let (mut reader, mut limits) = (ImageReader::with_format(Cursor::new(bytes), format), image::Limits::default());
    // Enough for the largest JPEG, and for any other image at sixteen bits.
    limits.max_alloc = Some(13 * MOST_PIXELS);
    reader.limits(limits);
    reader
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Image").field("name", &self.name).field("size", &self.size).finish_non_exhaustive()
    }
}
