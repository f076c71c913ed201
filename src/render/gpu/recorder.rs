//! Records compute and render passes from programs.

use super::argument::Argument;
use super::bindings::Bindings;
use super::kept_groups::KeptGroups;
use super::layout::DISPATCH_WIDTH;
use super::pipelines::{Formats, Pipeline, PipelineKey, Pipelines};
use super::program::{Program, Stage};
use super::timer::Timer;
use super::variant::Variant;

/// How many workgroups, or vertices, a call has.
#[derive(Clone, Copy)]
pub(crate) enum Groups {
    /// A count, folded into two dimensions for a dispatch.
    Count(u32),
    Grid(u32, u32),
    /// At this offset in the buffer of arguments.
    Indirect(usize),
}

/// A program, its argument, and its size.
pub(crate) type Call = (&'static Program, Argument, Groups);

/// A render pass's attachments. They are cleared to zero, but for a depth that is only tested.
#[derive(Default)]
pub(crate) struct Draw<'a> {
    pub colors: &'a [(&'a wgpu::TextureView, wgpu::TextureFormat)],
    pub depth_stencil: Option<&'a wgpu::TextureView>,
    /// x, y, width and height.
    pub viewport: Option<[f32; 4]>,
    /// As for the host's: nothing is cleared, and the depth is both tested and written.
    pub keeps_contents: bool,
}

/// Where the passes of one frame go.
pub(crate) struct Commands<'a> {
    device: &'a wgpu::Device,
    encoder: &'a mut wgpu::CommandEncoder,
    pipelines: &'a Pipelines,
    groups: &'a KeptGroups,
    timer: &'a mut Timer,
    /// If it is there, no pass is recorded, and the pipelines that they would use are put here.
    pub listed: Option<Vec<PipelineKey>>,
    /// How many pipelines the frame had to wait for.
    pub stalls: u32,
    /// Those of the parts that have no name of their own.
    pub dispatches: u32,
}

impl<'a> Commands<'a> {
    pub fn new(
        device: &'a wgpu::Device,
        encoder: &'a mut wgpu::CommandEncoder,
        pipelines: &'a Pipelines,
        groups: &'a KeptGroups,
        timer: &'a mut Timer,
    ) -> Self {
        Self { device, encoder, pipelines, groups, timer, listed: None, stalls: 0, dispatches: 0 }
    }
}

/// Records a part of the frame that has one set of bindings and one variant.
pub(crate) struct Recorder<'a, 'frame> {
    commands: &'a mut Commands<'frame>,
    pub bindings: Bindings,
    /// The sizes of indirect calls.
    indirect: &'a wgpu::Buffer,
    pub variant: Variant,
    /// If set, all its passes are timed as one of this name.
    pub name: Option<&'static str>,
}

impl<'a, 'frame> Recorder<'a, 'frame> {
    pub fn new(
        commands: &'a mut Commands<'frame>,
        bindings: Bindings,
        indirect: &'a wgpu::Buffer,
        variant: Variant,
    ) -> Self {
        Self { commands, bindings, indirect, variant, name: None }
    }

    /// One that starts like this one, and whose bindings and variant may be changed.
    pub fn part(&mut self) -> Recorder<'_, 'frame> {
        Recorder { name: self.name, ..Recorder::new(self.commands, self.bindings.clone(), self.indirect, self.variant) }
    }

    pub fn only_lists_pipelines(&self) -> bool {
        self.commands.listed.is_some()
    }

    /// Zeroes so many bytes from an offset on, or all.
    pub fn clear(&mut self, buffer: &wgpu::Buffer, offset: u64, bytes: Option<u64>) {
        self.commands.encoder.clear_buffer(buffer, offset, bytes);
    }

    /// Copies a buffer's first word into another.
    pub fn copy_word(&mut self, from: &wgpu::Buffer, to: &wgpu::Buffer, offset: usize) {
        self.commands.encoder.copy_buffer_to_buffer(from, 0, to, offset as u64, 4);
    }

    /// Each call's pipeline and bindings. None if pipelines are only listed.
    fn prepare(&mut self, calls: &[Call], formats: &Formats) -> Option<Vec<(Pipeline, wgpu::BindGroup)>> {
        let keys = calls.iter().map(|&(program, ..)| PipelineKey {
            program,
            variant: program.narrow(self.variant),
            formats: formats.clone(),
        });
        let Commands { device, pipelines, groups, listed, stalls, .. } = &mut *self.commands;
        if let Some(listed) = listed {
            listed.extend(keys);
            return None;
        }
        let prepared = keys.map(|key| {
            let (pipeline, layout) = pipelines.get(device, &key, stalls);
            (pipeline, groups.get(device, layout, self.bindings.of(key.program.slots, key.variant)))
        });
        Some(prepared.collect())
    }

    pub fn compute(&mut self, name: &'static str, calls: impl IntoIterator<Item = Call>) {
        let (name, calls) = (self.name.unwrap_or(name), Vec::from_iter(calls));
        let Some(prepared) = self.prepare(&calls, &Formats::default()) else { return };
        if self.name.is_none() {
            self.commands.dispatches += calls.len() as u32;
        }
        let Commands { encoder, timer, .. } = &mut *self.commands;
        let timestamp_writes = timer.span(name).map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(name), timestamp_writes });
        for ((program, argument, groups), (pipeline, group)) in calls.into_iter().zip(prepared) {
            let Pipeline::Compute(pipeline) = pipeline else { unreachable!("{} is a render program", program.entry) };
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, argument.offset().as_slice());
            match groups {
                Groups::Count(count) => {
                    pass.dispatch_workgroups(count.min(DISPATCH_WIDTH), count.div_ceil(DISPATCH_WIDTH), 1)
                }
                Groups::Grid(x, y) => pass.dispatch_workgroups(x, y, 1),
                Groups::Indirect(offset) => pass.dispatch_workgroups_indirect(self.indirect, offset as u64),
            }
        }
    }

    pub fn render(&mut self, name: &'static str, draw: &Draw, calls: &[Call]) {
        let name = self.name.unwrap_or(name);
        let store = if calls.iter().all(|(program, ..)| program.writes_only_buffers()) {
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
        let Some(prepared) = self.prepare(calls, &formats) else { return };
        let Commands { encoder, timer, .. } = &mut *self.commands;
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
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments: &draw.colors.iter().map(color_attachment).collect::<Vec<_>>(),
            depth_stencil_attachment,
            timestamp_writes: timer.span(name).map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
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
        for (&(program, argument, vertices), (pipeline, group)) in calls.iter().zip(prepared) {
            let Pipeline::Render(pipeline) = pipeline else { unreachable!("{} is a compute program", program.entry) };
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, argument.offset().as_slice());
            match vertices {
                Groups::Count(count) => pass.draw(0..count, 0..1),
                Groups::Grid(x, y) => pass.draw(0..x, 0..y),
                Groups::Indirect(offset) => pass.draw_indirect(self.indirect, offset as u64),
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
        self.fill_with(name, program, (view, format), Groups::Count(3));
    }

    /// The same for the pixels that so many vertices cover. The others are cleared.
    pub fn fill_with(
        &mut self,
        name: &'static str,
        program: &'static Program,
        (view, format): (&wgpu::TextureView, wgpu::TextureFormat),
        vertices: Groups,
    ) {
        let draw = match format.is_depth_stencil_format() {
            true => Draw { depth_stencil: Some(view), ..Draw::default() },
            false => Draw { colors: &[(view, format)], ..Draw::default() },
        };
        self.render(name, &draw, &[(program, Argument::None, vertices)]);
    }
}
