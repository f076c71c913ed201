//! The pages that a view asks for. `shaders/common/requests.wgsl` writes them.

use std::collections::VecDeque;

use crate::render::gpu;
use crate::render::settings::Tuning;
use crate::render::streaming::{Demand, Request};
use crate::render::world::World;

/// For 64 MiB of pages. Every frame reads the whole list back.
const FIRST_REQUESTS: u32 = 1 << 10;
/// With a word for each of 2^24 pages, they fit the least binding that a device may have.
const MOST_REQUESTS: u32 = 1 << 22;

/// As many frames as are usually in flight.
const MOST_HELD: usize = 4;

/// What one frame has asked for.
pub(crate) struct Requests {
    count: u32,
    /// A shadow was drawn through a mask that lacked a tile.
    pub has_coarse_mask: bool,
    listed: Vec<Request>,
}

impl Requests {
    /// From a copy of the first [`PageDemand::list_bytes`] of the buffer.
    pub fn decode(bytes: &[u8]) -> Self {
        let [count, flag]: [u32; 2] = bytemuck::pod_read_unaligned(&bytes[..PageDemand::HEAD_BYTES as usize]);
        let listed = bytes.chunks_exact(size_of::<Request>()).skip(1).take(count as usize);
        Self { count, has_coarse_mask: flag != 0, listed: listed.map(bytemuck::pod_read_unaligned).collect() }
    }

    pub fn are_all_listed(&self) -> bool {
        self.listed.len() == self.count as usize
    }
}

/// What matters here of the frame that has asked.
#[derive(Clone, Copy)]
pub(crate) struct Asker {
    pub drew_shadows: bool,
    pub has_all_shadows: bool,
    pub is_unmoved: bool,
}

pub(crate) struct PageDemand {
    pub buffer: wgpu::Buffer,
    /// The requests that the buffer's list holds, and that it is to hold from the next frame on.
    pub capacity: u32,
    wanted_capacity: u32,
    /// The streamer heeds these for as long as they are held.
    latest: Demand,
    /// Of the latest frames that drew shadow pages, until all are complete. The frames that were recorded before such a
    /// report came keep those, and so do not ask for their geometry.
    of_shadows: VecDeque<Demand>,
}

impl PageDemand {
    /// Of the count and the flag before the list. They take as much room as a request.
    pub const HEAD_BYTES: u64 = size_of::<Request>() as u64;

    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            buffer: gpu::storage_buffer(device, "page demand", 0),
            capacity: 0,
            wanted_capacity: 0,
            latest: Demand::default(),
            of_shadows: VecDeque::new(),
        }
    }

    pub fn prepare(&mut self, world: &World, tuning: &Tuning) {
        let first = tuning.first_list_entries.unwrap_or(FIRST_REQUESTS).clamp(1, FIRST_REQUESTS);
        let capacity = self.capacity.max(self.wanted_capacity).max(first);
        let has_grown = std::mem::replace(&mut self.capacity, capacity) != capacity;
        let bytes = self.list_bytes() + 4 * u64::from(world.streamer.page_count().next_power_of_two());
        if has_grown || self.buffer.size() < bytes {
            self.buffer = gpu::storage_buffer(&world.device, "page demand", bytes);
        }
    }

    /// Of the head and the list, with which the buffer starts.
    pub fn list_bytes(&self) -> u64 {
        Self::HEAD_BYTES + u64::from(self.capacity) * size_of::<Request>() as u64
    }

    /// Grows the list ahead of need. One that overflowed has counted a page each time that it was wanted, so its count is
    /// believed only so far.
    fn make_room(&mut self, requests: &Requests) {
        let pages = requests.count.min(3 * requests.listed.len() as u32);
        self.wanted_capacity = self.wanted_capacity.max((pages + pages / 3).next_power_of_two().min(MOST_REQUESTS));
    }

    /// Hands a finished frame's requests to the streamer.
    pub fn request(&mut self, world: &mut World, mut requests: Requests, frame: Asker) {
        self.make_room(&requests);
        if !requests.are_all_listed() && requests.listed.len() < MOST_REQUESTS as usize {
            // Or pages that are shown, and did not fit the list, would be evicted as unwanted.
            requests.listed.extend(self.latest.pages.iter().chain(self.latest.tiles.iter()));
        }
        if frame.is_unmoved {
            // In a full pool these would come and go for ever: a tile that only some samples of anti-aliasing touch, and
            // a mask that loses its place to what it reveals.
            requests.listed.extend(self.latest.tiles.iter());
        }
        self.latest = world.streamer.heed(requests.listed);
        if frame.has_all_shadows {
            self.of_shadows.clear();
        }
        if frame.drew_shadows {
            self.of_shadows.truncate(MOST_HELD - 1);
            self.of_shadows.push_front(self.latest.clone());
        }
        world.streamer.start_loads(&mut world.tables);
    }
}
