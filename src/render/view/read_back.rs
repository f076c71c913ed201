//! Brings a frame's counters, timestamps and page requests to the CPU without waiting for them.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages;

use super::page_demand::{PageDemand, Requests};
use super::statistics::Statistics;
use crate::render::culling::RunSetup;
use crate::render::gpu::records::Counters;
use crate::render::gpu::{self, Spans, Timer};
use crate::render::shadows::ShadowSetup;
use crate::render::world::World;

/// If the host never polls the device, or never submits, older reports are given up.
const MOST_IN_FLIGHT: usize = 8;
const COUNTERS_AT: u64 = Timer::BYTES;
const DEMAND_AT: u64 = COUNTERS_AT + size_of::<[Counters; 3]>() as u64;

/// What was known of a frame when it was recorded.
pub(crate) struct Recorded {
    pub statistics: Statistics,
    pub camera: RunSetup,
    pub shadows: Option<ShadowSetup>,
    pub frozen: Option<RunSetup>,
    /// Anti-aliasing had all its samples.
    pub has_converged: bool,
    /// Since the frame before, only the sample and the resident tiles had changed.
    pub is_unmoved: bool,
    pub residency_version: u64,
}

pub(crate) struct Report {
    pub recorded: Recorded,
    /// The camera's, the shadows' and the frozen camera's.
    pub counters: [Counters; 3],
    pub requests: Requests,
}

struct InFlight {
    recorded: Recorded,
    buffer: wgpu::Buffer,
    spans: Spans,
    /// Those whose timestamps are in the buffer: its own, or an earlier frame's.
    resolved: Spans,
    /// Set to whether the buffer could be mapped.
    mapped: Arc<OnceLock<bool>>,
}

#[derive(Default)]
pub(crate) struct ReadBack {
    in_flight: VecDeque<InFlight>,
    spare: Vec<wgpu::Buffer>,
    /// Of the latest frame that has reported, until a later one resolves them.
    finished: Spans,
}

impl ReadBack {
    /// `counters` are in the order of a [`Report`]'s.
    pub fn record(
        &mut self,
        world: &World,
        encoder: &mut wgpu::CommandEncoder,
        timer: &mut Timer,
        counters: [&wgpu::Buffer; 3],
        demand: &PageDemand,
        recorded: Recorded,
    ) {
        let bytes = DEMAND_AT + demand.list_bytes();
        self.spare.retain(|buffer| buffer.size() == bytes);
        let create = || gpu::buffer(&world.device, "read back", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let buffer = self.spare.pop().unwrap_or_else(create);
        let spans = timer.end_frame();
        let readable =
            if world.profile.has_late_timestamps { std::mem::take(&mut self.finished) } else { spans.clone() };
        let resolved = timer.resolve(encoder, readable, &buffer);
        for (counters, at) in counters.into_iter().zip((COUNTERS_AT..).step_by(size_of::<Counters>())) {
            encoder.copy_buffer_to_buffer(counters, 0, &buffer, at, size_of::<Counters>() as u64);
        }
        encoder.copy_buffer_to_buffer(&demand.buffer, 0, &buffer, DEMAND_AT, demand.list_bytes());
        let mapped = Arc::new(OnceLock::new());
        let theirs = mapped.clone();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| _ = theirs.set(result.is_ok()));
        if self.in_flight.len() == MOST_IN_FLIGHT {
            // The newest, so that the oldest get to arrive however far the CPU runs ahead.
            self.in_flight.pop_back();
        }
        self.in_flight.push_back(InFlight { recorded, buffer, spans, resolved, mapped });
    }

    /// The oldest report that has arrived. `period` is the nanoseconds of a timestamp's tick.
    pub fn receive(&mut self, period: f32) -> Option<Report> {
        let arrived = self.in_flight.iter().position(|frame| frame.mapped.get() == Some(&true))?;
        let InFlight { mut recorded, buffer, spans, resolved, .. } = self.in_flight.drain(..=arrived).next_back()?;
        let bytes = buffer.get_mapped_range(..).ok()?;
        recorded.statistics.passes_ms = resolved.durations(&bytes, period);
        self.finished = spans;
        let counters = bytemuck::pod_read_unaligned(&bytes[COUNTERS_AT as usize..DEMAND_AT as usize]);
        let requests = Requests::decode(&bytes[DEMAND_AT as usize..]);
        drop(bytes);
        buffer.unmap();
        self.spare.push(buffer);
        Some(Report { recorded, counters, requests })
    }
}
