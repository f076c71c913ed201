//! What one run of culling and rasterising needs. A frame has a run for its camera, and may have one for its shadows and
//! one for a frozen camera.

mod canvas;
mod lists;
mod optics;

use bytemuck::Zeroable;
use glam::Vec2;
use wgpu::BufferUsages;

use crate::render::gpu::layout::{CLUSTER_QUEUE, NODE_QUEUE};
use crate::render::gpu::records::{Arguments, Counters, Frame};
use crate::render::gpu::{self, Bindings, Profile, Slot};
use crate::render::settings::ViewSettings;
use crate::render::world::World;
pub(crate) use canvas::Canvas;
use lists::{Capacities, Lists};
pub(crate) use optics::Optics;

pub(crate) struct Culling {
    pub lists: Lists,
    pub frame: wgpu::Buffer,
    pub counters: wgpu::Buffer,
    pub arguments: wgpu::Buffer,
}

/// What a run was recorded with.
#[derive(Clone, Copy)]
pub(crate) struct RunSetup {
    capacities: Capacities,
    asked_error: f32,
    pub error: f32,
}

pub(crate) struct Outcome {
    pub overflowed: bool,
    /// Another run with the same pages would give the same.
    pub is_final: bool,
}

impl Culling {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            lists: Lists::new(device),
            frame: gpu::uniform_buffer::<Frame>(device, "frame"),
            counters: gpu::storage_buffer(device, "counters", size_of::<Counters>() as u64),
            arguments: gpu::buffer(
                device,
                "arguments",
                size_of::<Arguments>() as u64,
                BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC,
            ),
        }
    }

    pub fn setup(&self, asked_error: f32) -> RunSetup {
        RunSetup { capacities: self.lists.capacities, asked_error, error: asked_error.max(self.lists.error_floor) }
    }

    /// What a run would get now that asks for what this one did.
    pub fn setup_like(&self, earlier: RunSetup) -> RunSetup {
        self.setup(earlier.asked_error)
    }

    pub fn bind(&self, bindings: &mut Bindings) {
        bindings.buffer(&[Slot::Frame], &self.frame);
        bindings.buffer(&[Slot::Counters], &self.counters);
        bindings.buffer(&[Slot::Arguments, Slot::ArgumentsOut], &self.arguments);
        bindings.buffer(&[Slot::Lists, Slot::FinishedLists], &self.lists.shared);
        bindings.buffer(&[Slot::Visible, Slot::VisibleOut], &self.lists.visible);
    }

    /// Of the persistent kernel.
    pub fn workgroups(&self, profile: &Profile, settings: &ViewSettings) -> u32 {
        let queues = self.lists.capacities.queues();
        let longer = |first: u32| queues[first as usize].max(queues[first as usize + 1]);
        profile.workgroups(settings, longer(NODE_QUEUE), longer(CLUSTER_QUEUE))
    }

    /// What the run's shaders need to know, but for its lenses.
    pub fn uniform(&self, canvas: &Canvas, world: &World, settings: &ViewSettings) -> Frame {
        let (capacities, constants) = (&self.lists.capacities, world.profile.constants(settings));
        let [x, y, width, height] = canvas.viewport;
        // Clip space has y up.
        let viewport_scale = Vec2::new(2.0 / width, -2.0 / height);
        let center_offset = (canvas.size().as_vec2() - Vec2::new(width, height)) / 2.0 - Vec2::new(x, y);
        Frame {
            queue_starts: capacities.queue_starts(),
            queue_capacities: capacities.queues(),
            size: canvas.size().into(),
            viewport_scale: viewport_scale.into(),
            viewport_shift: (center_offset * viewport_scale).into(),
            subpixels: world.profile.subpixels,
            software_edge: constants.software_edge,
            instance_count: world.instance_slots(),
            branch_count: world.instances.hierarchy.branch_count(),
            leaves_start: capacities.leaves_start(),
            leaves_capacity: capacities.leaves,
            bins_start: capacities.bins_start(),
            visible_capacity: capacities.visible(),
            step_budget: constants.step_budget,
            idle_rounds: constants.idle_rounds,
            polls: constants.polls,
            all_opaque: settings.all_opaque.into(),
            layers: settings.layers,
            section_count: settings.sections.len() as u32,
            ..Frame::zeroed()
        }
    }

    /// Grows the lists, or raises the error, as a finished run calls for.
    pub fn adapt(&mut self, setup: RunSetup, counters: &Counters, profile: &Profile) -> Outcome {
        let overflowed = setup.capacities.overflowed(counters);
        let error_changed = self.lists.adapt(counters, setup.capacities, setup.error, setup.asked_error, profile);
        Outcome { overflowed, is_final: !overflowed && !error_changed && !self.lists.outgrew(setup.capacities) }
    }
}
