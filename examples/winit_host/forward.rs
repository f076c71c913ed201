//! The host's own pass, which knows nothing of Scree: two chequered sheets that cross.

use scree::glam::{Mat4, UVec2};
use scree::wgpu;

const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const SHADER: &str = "
@group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;

struct Corner { @builtin(position) clip: vec4f, @location(0) place: vec2f }

@vertex fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) sheet: u32) -> Corner {
    let place = vec2f(vec2u(index & 1u, index >> 1u)) * vec2f(8.0, 3.0) - vec2f(4.0, 1.5);
    let world = select(vec3f(place.x, -0.2, place.y), vec3f(0.2, place.y, place.x / 2.0), sheet == 1u);
    return Corner(clip_from_world * vec4f(world, 1.0), place);
}

@fragment fn paint(corner: Corner) -> @location(0) vec4f {
    let is_odd = fract((floor(2.0 * corner.place.x) + floor(2.0 * corner.place.y)) / 2.0) > 0.25;
    return select(vec4f(0.9, 0.3, 0.05, 1.0), vec4f(0.05, 0.2, 0.6, 1.0), is_odd);
}";

pub struct ForwardPass {
    pub depth: wgpu::TextureView,
    pipeline: wgpu::RenderPipeline,
    matrix: wgpu::Buffer,
    bindings: wgpu::BindGroup,
}

fn depth_buffer(device: &wgpu::Device, size: UVec2) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: DEPTH_FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

impl ForwardPass {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let matrix =
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 64, usage, mapped_at_creation: false });
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: matrix.as_entire_binding() }],
        });
        Self { depth: depth_buffer(device, UVec2::ONE), pipeline, matrix, bindings }
    }

    pub fn resize(&mut self, device: &wgpu::Device, size: UVec2) {
        self.depth = depth_buffer(device, size);
    }

    /// Clears both targets first.
    pub fn draw(
        &self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        color: &wgpu::TextureView,
        clip_from_world: Mat4,
    ) {
        queue.write_buffer(&self.matrix, 0, bytemuck::bytes_of(&clip_from_world));
        let attachment = wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..4, 0..2);
    }
}
