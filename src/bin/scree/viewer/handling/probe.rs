//! Asks the GPU what one pixel of a view's latest frame shows.

use scree::glam::{DVec2, DVec3, UVec2};
use scree::wgpu::{self, BindingResource, BufferUsages, TextureFormat, TextureUsages};
use scree::{Camera, Output, View};

use super::cover::Cover;

pub struct Probe(Cover);

/// An answer that is on its way.
pub struct Probing {
    buffer: wgpu::Buffer,
    camera: Camera,
    pixel: UVec2,
    size: UVec2,
}

impl Probe {
    pub fn new(device: &wgpu::Device) -> Self {
        Self(Cover::new(device, include_str!("probe.wgsl"), TextureFormat::R32Uint))
    }

    /// `place` runs from (0, 0) at the top left to (1, 1), and `camera` is that frame's. None before the first frame.
    pub fn start(
        &self,
        (device, queue): (&wgpu::Device, &wgpu::Queue),
        (view, camera): (&View, Camera),
        place: DVec2,
        on_arrival: impl FnOnce() + Send + 'static,
    ) -> Option<Probing> {
        let (instances, depths) = (view.output(Output::Instances)?, view.output(Output::Depth)?);
        let size = UVec2::new(depths.width(), depths.height());
        let pixel = (place * size.as_dvec2()).as_uvec2().min(size - 1);
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("probe"),
            size: wgpu::Extent3d { width: 2, ..Default::default() },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: TextureFormat::R32Uint,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("probe"),
            size: 8,
            usage,
            mapped_at_creation: false,
        });
        let [depths, attachment] = [depths, &target].map(|texture| texture.create_view(&Default::default()));
        let number = pixel.y * size.x + pixel.x;
        let mut encoder = self.0.draw(device, instances, BindingResource::TextureView(&depths), number, &attachment);
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: Default::default() };
        encoder.copy_texture_to_buffer(target.as_image_copy(), destination, target.size());
        queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |_| on_arrival());
        Some(Probing { buffer, camera, pixel, size })
    }
}

impl Probing {
    /// Once it has arrived: the instance's number, and the point in the world. None for the background, and on a lost device.
    pub fn finish(self) -> Option<(u32, DVec3)> {
        let bytes = self.buffer.get_mapped_range(..).ok()?;
        let words = bytes.as_chunks().0;
        let (instance, depth) = (u32::from_le_bytes(words[0]), f64::from(f32::from_le_bytes(words[1])));
        let point =
            || self.camera.unproject(self.pixel.as_dvec2() + 0.5, self.size.as_dvec2(), self.camera.near / depth);
        (depth > 0.0).then(|| (instance, point()))
    }
}
