//! The outline around what is selected. It has a layer of its own, so that it costs no frame.

use scree::headless::Gpu;
use scree::{InstanceId, wgpu};

use crate::viewer::handling::cover::Cover;

pub struct Outline {
    cover: Cover,
    /// A bit for each instance.
    selected: Option<wgpu::Buffer>,
}

impl Outline {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        Self { cover: Cover::new(device, include_str!("outline.wgsl"), format), selected: None }
    }

    pub fn select(&mut self, gpu: &Gpu, selected: impl Iterator<Item = InstanceId>) {
        let mut bits = vec![0u32];
        for index in selected.map(|instance| instance.index() as usize) {
            bits.resize(bits.len().max(index / 32 + 1), 0);
            bits[index / 32] |= 1 << (index % 32);
        }
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("selected"),
            size: 4 * bits.len() as u64,
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&bits));
        self.selected = Some(buffer);
    }

    pub fn draw(&self, gpu: &Gpu, instances: &wgpu::Texture, target: &wgpu::TextureView) {
        if let Some(bits) = &self.selected {
            gpu.queue.submit([self.cover.draw(&gpu.device, instances, bits.as_entire_binding(), 0, target).finish()]);
        }
    }
}
