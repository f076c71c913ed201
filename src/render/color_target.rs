//! The host's texture that a picture is drawn into.

use glam::UVec2;
use wgpu::{TextureFormat, TextureSampleType, TextureUsages};

use crate::error::{Result, ensure};

/// Where a view's picture goes. It is tone-mapped, and sRGB-encoded unless the format is a float one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ColorTarget<'a> {
    /// The first mip level of a texture that can be attached, has the view's size and one sample.
    pub view: &'a wgpu::TextureView,
    /// The texture view's format, where it differs from the texture's.
    pub format: TextureFormat,
}

impl<'a> From<&'a wgpu::TextureView> for ColorTarget<'a> {
    fn from(view: &'a wgpu::TextureView) -> Self {
        Self { view, format: view.texture().format() }
    }
}

impl ColorTarget<'_> {
    pub(super) fn validate(&self, size: UVec2, device: &wgpu::Device) -> Result<()> {
        let texture = self.view.texture();
        let own = UVec2::new(texture.width(), texture.height());
        ensure!(own == size, "the colour target is {}x{}, but the view is {}x{}", own.x, own.y, size.x, size.y);
        let takes_color =
            matches!(self.format.sample_type(None, Some(device.features())), Some(TextureSampleType::Float { .. }));
        ensure!(takes_color, "the colour target's format {:?} does not hold colours", self.format);
        let is_plain = texture.usage().contains(TextureUsages::RENDER_ATTACHMENT) && texture.sample_count() == 1;
        ensure!(is_plain, "the colour target must be a render attachment with one sample");
        Ok(())
    }

    /// Whether it stores values as they are given, though they will be read as sRGB.
    pub(super) fn needs_encoding(&self) -> bool {
        use TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        !self.format.is_srgb() && !matches!(self.format, Rgba16Float | Rgba32Float | Rg11b10Ufloat)
    }
}
