//! The host's texture that a picture is drawn into.

use glam::UVec2;
use wgpu::{TextureFormat, TextureSampleType, TextureUsages};

use crate::camera::{Camera, DepthRange};
use crate::error::{Result, ensure};

/// Where a view's picture goes. It is tone-mapped, and sRGB-encoded unless the format is a float one.
///
/// Make one from a texture view. A target that is larger than the view, is multisampled, has a depth buffer or keeps its
/// background costs one more pass, which leaves all pixels that it does not draw as they are.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ColorTarget<'a> {
    /// Of just the first mip level and one layer of a texture that can be attached.
    pub view: &'a wgpu::TextureView,
    /// The texture view's format. wgpu does not tell it, so set it if it is not the texture's.
    pub format: TextureFormat,
    /// The pixel where the picture's top left corner goes.
    pub origin: UVec2,
    /// The host's depth buffer, of the same size and sample count, and what its values mean. Scree's pixels are tested
    /// against it and written to it, so the host may draw its own meshes before or after.
    pub depth: Option<(&'a wgpu::TextureView, DepthRange)>,
    /// Whether pixels without a solid surface are left out: the sky, and glass that has only sky behind it.
    pub keeps_background: bool,
}

impl<'a> From<&'a wgpu::TextureView> for ColorTarget<'a> {
    fn from(view: &'a wgpu::TextureView) -> Self {
        Self { view, format: view.texture().format(), origin: UVec2::ZERO, depth: None, keeps_background: false }
    }
}

impl ColorTarget<'_> {
    pub(crate) fn validate(&self, size: UVec2, camera: &Camera, device: &wgpu::Device) -> Result<()> {
        let (texture, own) = (self.view.texture(), self.size());
        let fits = self.origin.saturating_add(size).cmple(own).all();
        ensure!(
            fits,
            "the colour target is {}x{}, but the view is {}x{} at {}",
            own.x,
            own.y,
            size.x,
            size.y,
            self.origin
        );
        let holds_colors =
            matches!(self.format.sample_type(None, Some(device.features())), Some(TextureSampleType::Float { .. }));
        let is_its_format = self.format.remove_srgb_suffix() == texture.format().remove_srgb_suffix();
        ensure!(
            holds_colors && is_its_format,
            "the colour target's format {:?} does not hold colours, or is not its texture's",
            self.format
        );
        ensure!(
            texture.usage().contains(TextureUsages::RENDER_ATTACHMENT),
            "the colour target must be a render attachment"
        );
        if let Some((depth, range)) = self.depth {
            let depth = depth.texture();
            let matches =
                (depth.width(), depth.height(), depth.sample_count()) == (own.x, own.y, texture.sample_count());
            let is_usable =
                depth.format().has_depth_aspect() && depth.usage().contains(TextureUsages::RENDER_ATTACHMENT);
            ensure!(
                matches && is_usable,
                "the depth buffer must be a depth attachment with the colour target's size and samples"
            );
            camera.check_depth_range(range)?;
        }
        Ok(())
    }

    fn size(&self) -> UVec2 {
        UVec2::new(self.view.texture().width(), self.view.texture().height())
    }

    /// Whether the picture is drawn elsewhere first, and then laid into it.
    pub(crate) fn needs_composite(&self, size: UVec2) -> bool {
        self.size() != size || self.view.texture().sample_count() > 1 || self.depth.is_some() || self.keeps_background
    }

    /// Whether it stores values as they are given, though they will be read as sRGB.
    pub(crate) fn needs_encoding(&self) -> bool {
        use TextureFormat::*;
        let is_float = matches!(
            self.format,
            R16Float | Rg16Float | Rgba16Float | R32Float | Rg32Float | Rgba32Float | Rg11b10Ufloat
        );
        !self.format.is_srgb() && !is_float
    }
}
