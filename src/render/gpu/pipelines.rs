//! Pipelines, each compiled once: when a frame first needs it, or ahead of that.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use wgpu::TextureFormat;

use super::bindings;
use super::program::{Program, Stage};
use super::variant::Variant;

/// Of a render pass's attachments.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Formats {
    pub colors: Vec<TextureFormat>,
    pub depth_stencil: Option<TextureFormat>,
    /// If they are the host's.
    pub host_samples: Option<u32>,
}

/// All that a pipeline depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct PipelineKey {
    pub(super) program: &'static Program,
    pub(super) variant: Variant,
    pub(super) formats: Formats,
}

#[derive(Clone)]
pub(super) enum Pipeline {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

type Compiled = (Pipeline, wgpu::BindGroupLayout);
/// Each entry has a lock of its own, so that a frame waits only for the pipelines that it needs.
type Entries = FxHashMap<PipelineKey, Arc<OnceLock<Compiled>>>;

/// Those of one device. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Pipelines(Arc<Mutex<Entries>>);

/// Shaders set up their own workgroup memory.
const OPTIONS: wgpu::PipelineCompilationOptions =
    wgpu::PipelineCompilationOptions { constants: &[], zero_initialize_workgroup_memory: false };

impl Pipelines {
    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes in those of another renderer on the same device.
    pub fn adopt(&self, other: &Self) {
        let theirs = other.entries().clone();
        self.entries().extend(theirs);
    }

    pub fn compile(&self, device: &wgpu::Device, key: &PipelineKey) {
        self.get(device, key, &mut 0);
    }

    /// Counts it in `stalls` if it was not ready.
    pub(super) fn get(&self, device: &wgpu::Device, key: &PipelineKey, stalls: &mut u32) -> Compiled {
        let entry = self.entries().entry(key.clone()).or_default().clone();
        *stalls += u32::from(entry.get().is_none());
        entry.get_or_init(|| create(device, key)).clone()
    }
}

fn create(device: &wgpu::Device, key: &PipelineKey) -> Compiled {
    let PipelineKey { program, variant, formats } = key;
    let source = wgpu::ShaderSource::Wgsl(program.source(*variant).into());
    // wgpu would count the rounds of every loop, which takes a tenth of the compute rasteriser's time. Bounds stay checked.
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(program.entry), source };
    // SAFETY: every loop must end. The source is Scree's own, and each of its loops counts toward a limit that is fixed
    // before it starts, or clears a bit each round. Those that wait for other workgroups have budgets: see `docs/culling.md`.
    let module = unsafe { device.create_shader_module_trusted(descriptor, checks) };
    let entries = &bindings::layout_entries(program.slots, *variant, program.stage == Stage::Compute);
    let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(&group)],
        immediate_size: 0,
    });
    let Stage::Render { vertex, cull, depth, adds } = program.stage else {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(program.entry),
            layout: Some(&layout),
            module: &module,
            entry_point: Some(program.entry),
            compilation_options: OPTIONS,
            cache: None,
        });
        return (Pipeline::Compute(pipeline), group);
    };
    let write_mask = match program.writes_only_buffers() {
        true => wgpu::ColorWrites::empty(),
        false => wgpu::ColorWrites::ALL,
    };
    let sum = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
    let blend = adds.then_some(wgpu::BlendState { color: sum, alpha: sum });
    let targets: Vec<_> =
        formats.colors.iter().map(|&format| Some(wgpu::ColorTargetState { format, blend, write_mask })).collect();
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
        depth_stencil: formats.depth_stencil.map(|format| depth_stencil(format, depth, formats.host_samples.is_some())),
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
    (Pipeline::Render(pipeline), group)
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
