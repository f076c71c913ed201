//! Passes over a view's instance numbers.

use scree::wgpu::{self, BindingResource, TextureFormat};

use super::color_pass::color_pass;

/// A fragment shader that runs for every pixel of its target.
pub struct Cover(wgpu::RenderPipeline);

impl Cover {
    pub fn new(device: &wgpu::Device, fragment: &str, format: TextureFormat) -> Self {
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

    /// `value` is for the shader.
    pub fn draw(
        &self,
        device: &wgpu::Device,
        instances: &wgpu::Texture,
        other: BindingResource,
        value: u32,
        target: &wgpu::TextureView,
    ) -> wgpu::CommandEncoder {
        let instances = instances.create_view(&Default::default());
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.0.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: BindingResource::TextureView(&instances) },
                wgpu::BindGroupEntry { binding: 1, resource: other },
            ],
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = color_pass(&mut encoder, target);
        pass.set_pipeline(&self.0);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, value..value + 1);
        drop(pass);
        encoder
    }
}
