//! Makes buffers and textures.

use wgpu::BufferUsages;

use crate::error::{Error, Result};

/// A zeroed buffer that shaders can read and write, and that can be copied both ways.
pub(crate) fn storage_buffer(device: &wgpu::Device, label: &str, bytes: u64) -> wgpu::Buffer {
    buffer(device, label, bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
}

/// A zeroed uniform that holds one of a type.
pub(crate) fn uniform_buffer<T>(device: &wgpu::Device, label: &str) -> wgpu::Buffer {
    buffer(device, label, size_of::<T>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)
}

/// A texture of one sample and one level. With `layers` its view is an array.
pub(crate) fn texture(
    device: &wgpu::Device,
    size: glam::UVec2,
    layers: Option<u32>,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: layers.unwrap_or(1) },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    });
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: layers.map(|_| wgpu::TextureViewDimension::D2Array),
        ..Default::default()
    })
}

/// A texture with mip levels, each of which can be drawn into.
pub(crate) struct MipChain {
    pub whole: wgpu::TextureView,
    pub levels: Vec<wgpu::TextureView>,
}

impl MipChain {
    /// The shorter side of its last level is one texel.
    pub fn new(device: &wgpu::Device, size: glam::UVec2, format: wgpu::TextureFormat) -> Self {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: size.min_element().ilog2() + 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let level = |base_mip_level| {
            let descriptor =
                wgpu::TextureViewDescriptor { base_mip_level, mip_level_count: Some(1), ..Default::default() };
            texture.create_view(&descriptor)
        };
        Self {
            whole: texture.create_view(&Default::default()),
            levels: (0..texture.mip_level_count()).map(level).collect(),
        }
    }
}

pub(crate) fn buffer(device: &wgpu::Device, label: &str, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
    // A binding must hold one element of its array.
    const LEAST_BYTES: u64 = 64;
    let size = bytes.max(LEAST_BYTES).next_multiple_of(4);
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

/// The host owns the device's callbacks, so a lost one is told by its buffers, which cannot be mapped.
pub(crate) fn check_alive(device: &wgpu::Device, while_doing: &str) -> Result<()> {
    let probe = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("probe"),
        size: 4,
        usage: BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
        mapped_at_creation: true,
    });
    probe.get_mapped_range_mut(..).map(drop).map_err(|_| Error::lost_device(while_doing))
}
