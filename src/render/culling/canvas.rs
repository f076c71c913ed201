//! The viewport of the hardware rasteriser.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use crate::render::gpu::{self, Profile};

/// The hardware's viewport reaches this far past the picture. Then it never clips an edge that a
/// cluster of the compute rasteriser shares, which would move the edge.
const VIEWPORT_MARGIN: u32 = 128;

/// What the hardware rasterises on.
pub(crate) struct Canvas {
    /// Attached because a pass must have an attachment, and never written.
    pub placeholder: wgpu::TextureView,
    /// x, y, width and height.
    pub viewport: [f32; 4],
}

impl Canvas {
    pub fn new(device: &wgpu::Device, profile: &Profile, size: UVec2) -> Self {
        // A power of two, so that snapped positions pass through clip space unchanged.
        let viewport = size.map(|length| (length + 2 * VIEWPORT_MARGIN).next_power_of_two().min(profile.largest_side));
        let corner = -((viewport - size) / 2).as_vec2();
        Self {
            placeholder: gpu::texture(device, size, None, TextureFormat::R8Unorm, TextureUsages::RENDER_ATTACHMENT),
            viewport: [corner.x, corner.y, viewport.x as f32, viewport.y as f32],
        }
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.placeholder.texture().width(), self.placeholder.texture().height())
    }
}
