//! Draws the selection's outline into a layer of its own, so that selecting does not draw the scene again.

use scree::{InstanceId, wgpu};

use crate::gpu::{self, Gpu};

pub struct Outline {
    pipeline: wgpu::RenderPipeline,
    /// A bit for each instance.
    selected: Option<wgpu::Buffer>,
}

impl Outline {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("outline.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("outline"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { pipeline, selected: None }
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
        let Some(buffer) = &self.selected else { return };
        let instances = instances.create_view(&Default::default());
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&instances) },
                wgpu::BindGroupEntry { binding: 1, resource: buffer.as_entire_binding() },
            ],
        });
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = gpu::color_pass(&mut encoder, target);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
