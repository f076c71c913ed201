//! The host's passes: what is brighter than white is blurred both ways, added back, and tone-mapped.

use scree::glam::UVec2;
use scree::wgpu;

const GLOW_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

pub struct Bloom {
    device: wgpu::Device,
    blur_across: wgpu::RenderPipeline,
    finish: wgpu::RenderPipeline,
    /// What glows, blurred along the rows.
    streaks: wgpu::TextureView,
}

impl Bloom {
    pub fn new(device: &wgpu::Device, size: UVec2, picture_format: wgpu::TextureFormat) -> Self {
        let module = device.create_shader_module(wgpu::include_wgsl!("bloom.wgsl"));
        let pipeline = |entry_point, format: wgpu::TextureFormat| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(entry_point),
                layout: None,
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some("cover"),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(entry_point),
                    compilation_options: Default::default(),
                    targets: &[Some(format.into())],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let streaks = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("streaks"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: GLOW_FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        Self {
            device: device.clone(),
            blur_across: pipeline("blur_across", GLOW_FORMAT),
            finish: pipeline("finish", picture_format),
            streaks: streaks.create_view(&Default::default()),
        }
    }

    /// `light` is Scree's `Output::Hdr`.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, light: &wgpu::TextureView, picture: &wgpu::TextureView) {
        self.pass(encoder, &self.blur_across, &[light], &self.streaks);
        self.pass(encoder, &self.finish, &[light, &self.streaks], picture);
    }

    fn pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::RenderPipeline,
        inputs: &[&wgpu::TextureView],
        target: &wgpu::TextureView,
    ) {
        let entries: Vec<_> = (0..)
            .zip(inputs)
            .map(|(binding, input)| wgpu::BindGroupEntry {
                binding,
                resource: wgpu::BindingResource::TextureView(input),
            })
            .collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let group =
            self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        let attachment = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }
}
