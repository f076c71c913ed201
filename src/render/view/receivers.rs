//! The host's surfaces that receive the sun's shadows.

use glam::UVec2;
use wgpu::TextureUsages;

use crate::camera::{Camera, DepthRange};
use crate::error::{Result, ensure};

#[derive(Clone)]
pub(crate) struct Receivers {
    /// Of the depth alone.
    pub depth: wgpu::TextureView,
    pub range: DepthRange,
}

impl Receivers {
    pub fn new(texture: &wgpu::Texture, range: DepthRange) -> Result<Self> {
        let is_usable = texture.format().has_depth_aspect()
            && texture.sample_count() == 1
            && texture.usage().contains(TextureUsages::TEXTURE_BINDING);
        ensure!(is_usable, "the receivers of shadows must be a depth texture of one sample that can be bound");
        let only_depth = wgpu::TextureViewDescriptor {
            aspect: wgpu::TextureAspect::DepthOnly,
            dimension: Some(wgpu::TextureViewDimension::D2),
            mip_level_count: Some(1),
            ..Default::default()
        };
        Ok(Self { depth: texture.create_view(&only_depth), range })
    }

    pub fn validate(&self, size: UVec2, camera: &Camera) -> Result<()> {
        let (width, height) = (self.depth.texture().width(), self.depth.texture().height());
        ensure!(
            size == UVec2::new(width, height),
            "the receivers of shadows are {width}x{height}, but the view is {}x{}",
            size.x,
            size.y
        );
        camera.check_depth_range(self.range)
    }
}
