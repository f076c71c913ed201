//! Timestamps at both ends of each pass, where the device has them.

use wgpu::BufferUsages;

use super::resources;

const MOST_SPANS: u32 = 48;

pub(crate) struct Timer {
    queries: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    names: Vec<&'static str>,
}

impl Timer {
    pub const BYTES: u64 = 2 * MOST_SPANS as u64 * wgpu::QUERY_SIZE as u64;

    pub fn new(device: &wgpu::Device) -> Self {
        let queries = device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let descriptor =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * MOST_SPANS };
            let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
            (device.create_query_set(&descriptor), resources::buffer(device, "timestamps", Self::BYTES, usage))
        });
        Self { queries, names: Vec::new() }
    }

    /// The set, and the first of two queries, for a pass of this name.
    pub(super) fn span(&mut self, name: &'static str) -> Option<(&wgpu::QuerySet, u32)> {
        let (set, _) = self.queries.as_ref().filter(|_| self.names.len() < MOST_SPANS as usize)?;
        self.names.push(name);
        Some((set, 2 * (self.names.len() as u32 - 1)))
    }

    /// Copies the frame's timestamps to the start of `destination`, and gives the name of each pair.
    pub fn finish(&mut self, encoder: &mut wgpu::CommandEncoder, destination: &wgpu::Buffer) -> Vec<&'static str> {
        if let Some((set, resolved)) = self.queries.as_ref().filter(|_| !self.names.is_empty()) {
            encoder.resolve_query_set(set, 0..2 * self.names.len() as u32, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, destination, 0, Self::BYTES);
        }
        std::mem::take(&mut self.names)
    }

    /// Milliseconds by name, in the order of first use. `period` is the nanoseconds of a tick.
    pub fn durations(names: &[&'static str], bytes: &[u8], period: f32) -> Vec<(&'static str, f32)> {
        let mut durations: Vec<(&'static str, f32)> = Vec::new();
        for (&name, pair) in names.iter().zip(bytes.as_chunks::<16>().0) {
            let [start, end]: [u64; 2] = bytemuck::cast(*pair);
            let milliseconds = end.saturating_sub(start) as f32 * period / 1e6;
            match durations.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += milliseconds,
                None => durations.push((name, milliseconds)),
            }
        }
        durations
    }
}
