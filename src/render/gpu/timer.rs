//! Timestamps at both ends of each pass, where the device has them.

use wgpu::BufferUsages;

use super::resources;

/// Over twice the passes of a frame with a frozen camera, 32-bit atomics and every output.
const MOST_SPANS: u32 = 128;
/// The frames of all views take turns in one set of queries, so that each one's last for a while.
const KEPT_FRAMES: u32 = wgpu::QUERY_SET_MAX_QUERIES / (2 * MOST_SPANS);

pub(crate) struct Timer {
    queries: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    current: Spans,
}

/// The passes that one frame has timed.
#[derive(Clone, Default)]
pub(crate) struct Spans {
    /// Counts the frames of all views.
    frame: u64,
    names: Vec<&'static str>,
}

impl Timer {
    pub const BYTES: u64 = 2 * MOST_SPANS as u64 * wgpu::QUERY_SIZE as u64;

    pub fn new(device: &wgpu::Device) -> Self {
        let queries = device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let count = 2 * MOST_SPANS * KEPT_FRAMES;
            let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
            let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
            (device.create_query_set(&descriptor), resources::buffer(device, "timestamps", Self::BYTES, usage))
        });
        Self { queries, current: Spans::default() }
    }

    /// The set, and the first of two queries, for a pass of this name.
    pub fn span(&mut self, name: &'static str) -> Option<(&wgpu::QuerySet, u32)> {
        let (set, _) = self.queries.as_ref()?;
        let number = self.current.names.len() as u32;
        self.current.names.push(name);
        (number < MOST_SPANS).then(|| (set, self.current.first_query() + 2 * number))
    }

    pub fn end_frame(&mut self) -> Spans {
        let next = Spans { frame: self.current.frame + 1, names: Vec::new() };
        let mut spans = std::mem::replace(&mut self.current, next);
        if spans.names.len() > MOST_SPANS as usize {
            log::warn!("a frame of {} passes is not timed; the limit is {MOST_SPANS}", spans.names.len());
            spans.names.clear();
        }
        spans
    }

    /// Copies a frame's timestamps to the start of `destination`. Gives its spans, or none if later frames have overwritten them.
    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder, spans: Spans, destination: &wgpu::Buffer) -> Spans {
        let are_kept = !spans.names.is_empty() && self.current.frame - spans.frame <= u64::from(KEPT_FRAMES);
        let Some((set, resolved)) = self.queries.as_ref().filter(|_| are_kept) else { return Spans::default() };
        let first = spans.first_query();
        encoder.resolve_query_set(set, first..first + 2 * spans.names.len() as u32, resolved, 0);
        encoder.copy_buffer_to_buffer(resolved, 0, destination, 0, Self::BYTES);
        spans
    }
}

impl Spans {
    fn first_query(&self) -> u32 {
        2 * MOST_SPANS * (self.frame % u64::from(KEPT_FRAMES)) as u32
    }

    /// Milliseconds by name, in the order of first use. `period` is the nanoseconds of a tick.
    pub fn durations(&self, bytes: &[u8], period: f32) -> Vec<(&'static str, f32)> {
        let mut durations: Vec<(&'static str, f32)> = Vec::new();
        for (&name, pair) in self.names.iter().zip(bytes.as_chunks::<16>().0) {
            let [start, end]: [u64; 2] = bytemuck::cast(*pair);
            // Metal leaves zero, or all ones, where it took no sample.
            let ticks = if start == 0 || end == u64::MAX { 0 } else { end.saturating_sub(start) };
            let milliseconds = ticks as f32 * period / 1e6;
            match durations.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += milliseconds,
                None => durations.push((name, milliseconds)),
            }
        }
        durations
    }
}
