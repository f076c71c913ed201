//! Pipelines, each compiled when a frame first needs it.

use rustc_hash::FxHashMap;
use wgpu::TextureFormat;

use super::bindings;
use super::program::{Program, Stage};
use super::variant::Variant;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Formats {
    pub colors: Vec<TextureFormat>,
    pub depth_stencil: Option<TextureFormat>,
    /// If they are the host's.
    pub host_samples: Option<u32>,
}

#[derive(Default)]
pub(in crate::render) struct Pipelines {
    compute: FxHashMap<(usize, Variant), (wgpu::ComputePipeline, wgpu::BindGroupLayout)>,
    render: FxHashMap<(usize, Variant, Formats), (wgpu::RenderPipeline, wgpu::BindGroupLayout)>,
}

/// Shaders set up their own workgroup memory.
const OPTIONS: wgpu::PipelineCompilationOptions =
    wgpu::PipelineCompilationOptions { constants: &[], zero_initialize_workgroup_memory: false };

impl Pipelines {
    /// Takes in those of another renderer on the same device.
    pub fn adopt(&mut self, other: &Self) {
        self.compute.extend(other.compute.clone());
        self.render.extend(other.render.clone());
    }

    pub(super) fn compute(
        &mut self,
        device: &wgpu::Device,
        program: &'static Program,
        variant: Variant,
    ) -> &(wgpu::ComputePipeline, wgpu::BindGroupLayout) {
        self.compute.entry((program.id(), variant)).or_insert_with(|| {
            let (module, group, layout) = prepare(device, program, variant);
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(program.entry),
                layout: Some(&layout),
                module: &module,
                entry_point: Some(program.entry),
                compilation_options: OPTIONS,
                cache: None,
            });
            (pipeline, group)
        })
    }

    pub(super) fn render(
        &mut self,
        device: &wgpu::Device,
        program: &'static Program,
        variant: Variant,
        formats: &Formats,
    ) -> &(wgpu::RenderPipeline, wgpu::BindGroupLayout) {
        self.render.entry((program.id(), variant, formats.clone())).or_insert_with(|| {
            let Stage::Render { vertex, cull, depth, adds } = program.stage else {
                unreachable!("{} is a compute program", program.entry)
            };
            let (module, group, layout) = prepare(device, program, variant);
            // A rasteriser's attachment is there only because a pass must have one.
            let write_mask = match program.rasterizes() {
                true => wgpu::ColorWrites::empty(),
                false => wgpu::ColorWrites::ALL,
            };
            let sum = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
            let blend = adds.then_some(wgpu::BlendState { color: sum, alpha: sum });
            let targets: Vec<_> = formats
                .colors
                .iter()
                .map(|&format| Some(wgpu::ColorTargetState { format, blend, write_mask }))
                .collect();
            let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(program.entry),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(vertex),
                    compilation_options: OPTIONS,
                    buffers: &[],
                },
                primitive: wgpu::PrimitiveState { cull_mode: cull, ..Default::default() },
                depth_stencil: formats
                    .depth_stencil
                    .map(|format| depth_stencil(format, depth, formats.host_samples.is_some())),
                multisample: wgpu::MultisampleState { count: formats.host_samples.unwrap_or(1), ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(program.entry),
                    compilation_options: OPTIONS,
                    targets: &targets,
                }),
                multiview_mask: None,
                cache: None,
            });
            (pipeline, group)
        })
    }
}

fn prepare(
    device: &wgpu::Device,
    program: &'static Program,
    variant: Variant,
) -> (wgpu::ShaderModule, wgpu::BindGroupLayout, wgpu::PipelineLayout) {
    let source = wgpu::ShaderSource::Wgsl(program.source(variant).into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(program.entry), source });
    let group = bindings::layout(device, program.slots, variant, program.stage == Stage::Compute);
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(&group)],
        immediate_size: 0,
    });
    (module, group, layout)
}

/// With a test, the attachment is only read, unless it is the host's. Without one, each fragment replaces what is there.
fn depth_stencil(
    format: TextureFormat,
    test: Option<wgpu::CompareFunction>,
    is_hosts: bool,
) -> wgpu::DepthStencilState {
    let mark = wgpu::StencilFaceState { pass_op: wgpu::StencilOperation::Replace, ..wgpu::StencilFaceState::IGNORE };
    wgpu::DepthStencilState {
        format,
        depth_write_enabled: format.has_depth_aspect().then_some(test.is_none() || is_hosts),
        depth_compare: format.has_depth_aspect().then_some(test.unwrap_or(wgpu::CompareFunction::Always)),
        stencil: match format.has_stencil_aspect() && !is_hosts {
            true => wgpu::StencilState { front: mark, back: mark, read_mask: 0xff, write_mask: 0xff },
            false => wgpu::StencilState::default(),
        },
        bias: wgpu::DepthBiasState::default(),
    }
}
