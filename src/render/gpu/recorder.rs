//! Records compute and render passes from programs.

use rustc_hash::FxHashMap;

use super::bindings::{Bindings, STEP_STRIDE};
use super::pipelines::{Formats, Pipelines};
use super::program::{Program, Stage};
use super::timer::Timer;
use super::variant::Variant;
use crate::render::layout::DISPATCH_WIDTH;

/// How many workgroups, or vertices, a call has.
#[derive(Clone, Copy)]
pub(in crate::render) enum Groups {
    /// A count, folded into two dimensions for a dispatch.
    Count(u32),
    /// A count, once for each of so many layers.
    Layers(u32, u32),
    Grid(u32, u32),
    /// At this offset in the buffer of arguments.
    Indirect(usize),
}

/// A program, the value of its `step`, and its size.
pub(in crate::render) type Call = (&'static Program, u32, Groups);

/// A render pass's attachments. They are cleared to zero, but for a depth that is only tested.
#[derive(Default)]
pub(in crate::render) struct Draw<'a> {
    pub colors: &'a [(&'a wgpu::TextureView, wgpu::TextureFormat)],
    pub depth_stencil: Option<&'a wgpu::TextureView>,
    /// x, y, width and height.
    pub viewport: Option<[f32; 4]>,
    /// They are the host's: nothing is cleared, and the depth is both tested and written.
    pub keeps_contents: bool,
}

pub(in crate::render) struct Recorder<'a> {
    pub device: &'a wgpu::Device,
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub pipelines: &'a mut Pipelines,
    pub timer: &'a mut Timer,
    pub bindings: Bindings<'a>,
    pub arguments: &'a wgpu::Buffer,
    pub variant: Variant,
    /// If set, all passes are timed under it.
    pub name: Option<&'static str>,
    /// By program. They last for one frame, so that no buffer that grows can leave one stale.
    pub groups: FxHashMap<usize, wgpu::BindGroup>,
}

impl Recorder<'_> {
    /// For a part of the frame that has buffers of its own, and is timed as one.
    pub fn for_part<'a>(
        &'a mut self,
        name: &'static str,
        bindings: Bindings<'a>,
        arguments: &'a wgpu::Buffer,
        variant: Variant,
    ) -> Recorder<'a> {
        let Self { device, encoder, pipelines, timer, .. } = self;
        Recorder {
            device,
            encoder,
            pipelines,
            timer,
            bindings,
            arguments,
            variant,
            name: Some(name),
            groups: FxHashMap::default(),
        }
    }

    pub fn compute(&mut self, name: &'static str, calls: impl IntoIterator<Item = Call>) {
        let name = self.name.unwrap_or(name);
        let timestamp_writes = self.timer.span(name).map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        let mut pass =
            self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(name), timestamp_writes });
        for (program, step, groups) in calls {
            let variant = program.narrow(self.variant);
            let (pipeline, layout) = self.pipelines.compute(self.device, program, variant);
            let create = || self.bindings.group(self.device, layout, program.slots, variant);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &*self.groups.entry(program.id()).or_insert_with(create), &[step * STEP_STRIDE]);
            match groups {
                Groups::Count(count) => {
                    pass.dispatch_workgroups(count.min(DISPATCH_WIDTH), count.div_ceil(DISPATCH_WIDTH), 1)
                }
                Groups::Layers(count, layers) => {
                    pass.dispatch_workgroups(count.min(DISPATCH_WIDTH), count.div_ceil(DISPATCH_WIDTH), layers)
                }
                Groups::Grid(x, y) => pass.dispatch_workgroups(x, y, 1),
                Groups::Indirect(offset) => pass.dispatch_workgroups_indirect(self.arguments, offset as u64),
            }
        }
    }

    pub fn render(&mut self, name: &'static str, draw: &Draw, calls: &[Call]) {
        let name = self.name.unwrap_or(name);
        let store = if calls.iter().all(|(program, ..)| program.rasterizes()) {
            wgpu::StoreOp::Discard
        } else {
            wgpu::StoreOp::Store
        };
        let color_attachment = |&(view, _): &(_, _)| {
            let load =
                if draw.keeps_contents { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) };
            let ops = wgpu::Operations { load, store };
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
        };
        let formats = Formats {
            colors: draw.colors.iter().map(|&(_, format)| format).collect(),
            depth_stencil: draw.depth_stencil.map(|view| view.texture().format()),
            host_samples: draw
                .colors
                .first()
                .filter(|_| draw.keeps_contents)
                .map(|(view, _)| view.texture().sample_count()),
        };
        let tests_depth =
            calls.iter().any(|(program, ..)| matches!(program.stage, Stage::Render { depth: Some(_), .. }));
        let depth_stencil_attachment = draw.depth_stencil.zip(formats.depth_stencil).map(|(view, format)| {
            let load = if tests_depth { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(0.0) };
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: format.has_depth_aspect().then_some(wgpu::Operations { load, store }),
                stencil_ops: format.has_stencil_aspect().then_some(wgpu::Operations {
                    load: if tests_depth { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(0) },
                    store,
                }),
            }
        });
        let mut pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments: &draw.colors.iter().map(color_attachment).collect::<Vec<_>>(),
            depth_stencil_attachment,
            timestamp_writes: self.timer.span(name).map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            }),
            ..Default::default()
        });
        pass.set_stencil_reference(1);
        if let Some([x, y, width, height]) = draw.viewport {
            pass.set_viewport(x, y, width, height, 0.0, 1.0);
            if draw.keeps_contents {
                pass.set_scissor_rect(x as u32, y as u32, width as u32, height as u32);
            }
        }
        for &(program, step, vertices) in calls {
            let variant = program.narrow(self.variant);
            let (pipeline, layout) = self.pipelines.render(self.device, program, variant, &formats);
            let create = || self.bindings.group(self.device, layout, program.slots, variant);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &*self.groups.entry(program.id()).or_insert_with(create), &[step * STEP_STRIDE]);
            match vertices {
                Groups::Count(count) => pass.draw(0..count, 0..1),
                Groups::Grid(x, y) | Groups::Layers(x, y) => pass.draw(0..x, 0..y),
                Groups::Indirect(offset) => pass.draw_indirect(self.arguments, offset as u64),
            }
        }
    }

    /// Runs a fragment shader for every pixel of one attachment.
    pub fn fill(
        &mut self,
        name: &'static str,
        program: &'static Program,
        view: &wgpu::TextureView,
        format: wgpu::TextureFormat,
    ) {
        let draw = match format.is_depth_stencil_format() {
            true => Draw { depth_stencil: Some(view), ..Draw::default() },
            false => Draw { colors: &[(view, format)], ..Draw::default() },
        };
        self.render(name, &draw, &[(program, 0, Groups::Count(3))]);
    }
}
