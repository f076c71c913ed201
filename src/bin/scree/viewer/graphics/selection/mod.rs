//! Selecting on the GPU: what one pixel shows, and the outline, which has a layer of its own so that it costs no frame.

use anyhow::Result;
use scree::InstanceId;
use scree::glam::UVec2;
use scree::wgpu::{self, BindingResource, TextureFormat};

use scree::headless::Gpu;

use super::color_pass::color_pass;

/// A fragment shader that runs for every pixel of its target.
struct Cover(wgpu::RenderPipeline);

impl Cover {
    fn new(device: &wgpu::Device, fragment: &str, format: TextureFormat) -> Self {
        let source = wgpu::ShaderSource::Wgsl([include_str!("cover.wgsl"), fragment].concat().into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        Self(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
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
        }))
    }

    fn draw(
        &self,
        gpu: &Gpu,
        instances: &wgpu::Texture,
        other: BindingResource,
        value: u32,
        target: &wgpu::TextureView,
    ) {
        let instances = instances.create_view(&Default::default());
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.0.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: BindingResource::TextureView(&instances) },
                wgpu::BindGroupEntry { binding: 1, resource: other },
            ],
        });
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = color_pass(&mut encoder, target);
        pass.set_pipeline(&self.0);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, value..value + 1);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}

pub struct Selection {
    outline: Cover,
    probe: Cover,
    /// A bit for each instance.
    selected: Option<wgpu::Buffer>,
}

impl Selection {
    pub fn new(device: &wgpu::Device, outline_format: TextureFormat) -> Self {
        Self {
            outline: Cover::new(device, include_str!("outline.wgsl"), outline_format),
            probe: Cover::new(device, include_str!("probe.wgsl"), TextureFormat::R32Uint),
            selected: None,
        }
    }

    /// A pixel's instance and depth.
    pub fn probe(&self, gpu: &Gpu, [instances, depths]: [&wgpu::Texture; 2], pixel: UVec2) -> Result<(u32, f32)> {
        let (target, depths) =
            (gpu.create_picture(UVec2::new(2, 1), TextureFormat::R32Uint), depths.create_view(&Default::default()));
        self.probe.draw(
            gpu,
            instances,
            BindingResource::TextureView(&depths),
            pixel.y * instances.width() + pixel.x,
            &target,
        );
        let bytes = gpu.read_texture(target.texture())?;
        let texels = bytes.as_chunks().0;
        Ok((u32::from_le_bytes(texels[0]), f32::from_le_bytes(texels[1])))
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

    pub fn draw_outline(&self, gpu: &Gpu, instances: &wgpu::Texture, target: &wgpu::TextureView) {
        self.selected.iter().for_each(|bits| self.outline.draw(gpu, instances, bits.as_entire_binding(), 0, target));
    }
}
