//! The pages that a view asks for.

use crate::render::gpu;
use crate::render::streaming::Demand;
use crate::render::world::World;

pub(crate) struct PageDemand {
    /// Culling writes each page's priority here.
    pub buffer: wgpu::Buffer,
    /// The streamer heeds these for as long as they are held.
    latest: Demand,
    /// Of the latest frame that drew cascades, until they are complete. The frames that were recorded before its
    /// report came keep them, and so do not ask for their pages.
    of_shadows: Option<Demand>,
}

impl PageDemand {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { buffer: gpu::storage_buffer(device, "page demand", 0), latest: Demand::default(), of_shadows: None }
    }

    pub fn prepare(&mut self, world: &World) {
        let bytes = 4 * u64::from(world.streamer.page_count());
        if self.buffer.size() < bytes {
            self.buffer = gpu::storage_buffer(&world.device, "page demand", bytes.next_power_of_two());
        }
    }

    /// Hands a finished frame's priorities to the streamer.
    pub fn request(&mut self, world: &mut World, priorities: Vec<u32>, drew_cascades: bool, has_all_cascades: bool) {
        self.latest = Demand::new(priorities);
        if drew_cascades || has_all_cascades {
            self.of_shadows = drew_cascades.then(|| self.latest.clone());
        }
        world.streamer.request(&self.latest, &mut world.tables);
    }
}
