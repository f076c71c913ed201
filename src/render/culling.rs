//! The buffers that one run of culling and rasterising needs. A view has one set for its camera, and one for its shadows.

use wgpu::BufferUsages;

use super::adapter::Profile;
use super::gpu::{self, Bindings, Slot};
use super::lists::{Capacities, Lists};
use super::records::{Arguments, Counters, Frame};

pub(super) struct Culling {
    pub lists: Lists,
    pub frame: wgpu::Buffer,
    pub counters: wgpu::Buffer,
    pub arguments: wgpu::Buffer,
}

/// What a run was recorded with.
#[derive(Clone, Copy)]
pub(super) struct Attempt {
    capacities: Capacities,
    asked_error: f32,
    pub error: f32,
}

pub(super) struct Outcome {
    pub overflowed: bool,
    /// Another run with the same pages would give the same.
    pub is_final: bool,
}

impl Culling {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            lists: Lists::new(device),
            frame: gpu::buffer(
                device,
                "frame",
                size_of::<Frame>() as u64,
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ),
            counters: gpu::storage_buffer(device, "counters", size_of::<Counters>() as u64),
            arguments: gpu::buffer(
                device,
                "arguments",
                size_of::<Arguments>() as u64,
                BufferUsages::STORAGE | BufferUsages::INDIRECT,
            ),
        }
    }

    pub fn attempt(&self, asked_error: f32) -> Attempt {
        Attempt { capacities: self.lists.capacities, asked_error, error: asked_error.max(self.lists.error_floor) }
    }

    pub fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        bindings.buffer(&[Slot::Frame], &self.frame);
        bindings.buffer(&[Slot::Counters], &self.counters);
        bindings.buffer(&[Slot::Arguments, Slot::ArgumentsOut], &self.arguments);
        bindings.buffer(&[Slot::Lists, Slot::FinishedLists], &self.lists.shared);
        bindings.buffer(&[Slot::Visible, Slot::VisibleOut], &self.lists.visible);
    }

    /// Grows the lists, or raises the error, as a finished run calls for.
    pub fn learn(&mut self, attempt: Attempt, counters: &Counters, profile: &Profile) -> Outcome {
        let overflowed = attempt.capacities.overflowed(counters);
        let error_changed = self.lists.adapt(counters, attempt.capacities, attempt.error, attempt.asked_error, profile);
        Outcome { overflowed, is_final: !overflowed && !error_changed && !self.lists.outgrew(attempt.capacities) }
    }
}
