//! The sizes of a view's GPU lists. A list that overflows grows; one that cannot, raises the LOD error.

use crate::render::gpu::layout::{CLUSTER_QUEUE, MAX_VISIBLE_CLUSTERS, NODE_QUEUE, RASTER_BINS};
use crate::render::gpu::records::{Counters, VisibleCluster};
use crate::render::gpu::{self, Profile};
use crate::render::settings::Tuning;
use crate::render::world::World;

/// The four queues, then the visible clusters.
const LISTS: usize = 5;
const VISIBLE: usize = 4;
/// The bytes of an entry in the buffer that the queues share with the raster bins. Two bins fill one array from its ends.
const ENTRY_BYTES: [u64; LISTS] = [8, 8, 8, 8, 4 * RASTER_BINS.div_ceil(2) as u64];
const FIRST_ENTRIES: u32 = 1 << 15;
/// A batch of clusters must fit.
const LEAST_ENTRIES: u32 = 64;
/// This part of a binding is kept for the two lists of leaves. It holds those of the most instances that fit a binding, twice over.
const LEAVES_SHARE: u64 = 16;
/// Past this error nothing gets simpler.
const HIGHEST_ERROR: f32 = 65_536.0;
/// In texels. Beyond it, a frame draws fewer shadow pages instead.
const HIGHEST_ERROR_OF_PAGES: f32 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Capacities {
    entries: [u32; LISTS],
    /// Of the instance hierarchy. They are enough for one view, so only the shadows' can overflow.
    pub leaves: u32,
}

impl Capacities {
    fn demand(counters: &Counters) -> [u32; LISTS] {
        let [a, b, c, d] = counters.queues.map(|queue| queue.tail);
        [a, b, c, d, counters.visible]
    }

    /// Occlusion's guess can move any entry from one pass to the other, and defer what was visible.
    fn demand_of_any_guess(counters: &Counters) -> [u64; LISTS] {
        let [main_nodes, post_nodes, main_clusters, post_clusters, visible] = Self::demand(counters).map(u64::from);
        let (nodes, clusters) = (main_nodes + post_nodes, main_clusters + post_clusters);
        // It can also look into a leaf, and then set aside each of its instances.
        let in_leaves = u64::from(counters.instances_set_aside);
        [nodes, nodes + in_leaves, clusters, clusters.max(post_clusters + visible) + in_leaves, visible]
    }

    pub fn overflowed(&self, counters: &Counters) -> bool {
        Self::demand(counters).iter().zip(self.entries).any(|(&wanted, capacity)| wanted > capacity)
            || Self::demand_for_leaves(counters) > self.leaves
    }

    fn demand_for_leaves(counters: &Counters) -> u32 {
        counters.leaves[0] + counters.leaves_set_aside
    }

    fn most_leaves(profile: &Profile) -> u32 {
        (profile.binding_bytes / LEAVES_SHARE / 8) as u32
    }

    pub fn queues(&self) -> [u32; 4] {
        std::array::from_fn(|queue| self.entries[queue])
    }

    pub fn visible(&self) -> u32 {
        self.entries[VISIBLE]
    }

    /// The words before a queue, or before the bins for the list after the queues.
    fn start(&self, list: usize) -> u32 {
        2 * self.entries[..list].iter().sum::<u32>()
    }

    pub fn queue_starts(&self) -> [u32; 4] {
        std::array::from_fn(|queue| self.start(queue))
    }

    pub fn bins_start(&self) -> u32 {
        self.start(VISIBLE)
    }

    /// The first word of the two lists of leaves, which end the shared buffer.
    pub fn leaves_start(&self) -> u32 {
        (self.entry_bytes() / 4) as u32
    }

    fn entry_bytes(&self) -> u64 {
        self.entries.iter().zip(ENTRY_BYTES).map(|(&entries, bytes)| u64::from(entries) * bytes).sum()
    }

    /// Grows one list toward `wanted`, as far as the limits let it.
    fn grow(&mut self, list: usize, wanted: u64, profile: &Profile, tuning: &Tuning) {
        let spare = (profile.binding_bytes - profile.binding_bytes / LEAVES_SHARE).saturating_sub(self.entry_bytes())
            / ENTRY_BYTES[list];
        let mut most = (u64::from(self.entries[list]) + spare)
            .min(tuning.most_list_entries.unwrap_or(u32::MAX).max(LEAST_ENTRIES).into());
        if list == VISIBLE {
            most =
                most.min(profile.binding_bytes / size_of::<VisibleCluster>() as u64).min(MAX_VISIBLE_CLUSTERS.into());
        } else {
            // No queue may starve the others.
            most = most.min(profile.binding_bytes / ENTRY_BYTES[list] * 3 / 8);
        }
        self.entries[list] = self.entries[list].max(wanted.max(LEAST_ENTRIES.into()).min(most) as u32);
    }
}

pub(crate) struct Lists {
    /// What the buffers hold, and what they are to hold from the next frame on.
    pub capacities: Capacities,
    wanted: Capacities,
    tuning: Tuning,
    pub shared: wgpu::Buffer,
    pub visible: wgpu::Buffer,
    /// The error that makes the lists fit, or zero.
    pub error_floor: f32,
}

impl Lists {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            capacities: Capacities::default(),
            wanted: Capacities::default(),
            tuning: Tuning::default(),
            shared: gpu::storage_buffer(device, "lists", 0),
            visible: gpu::storage_buffer(device, "visible clusters", 0),
            error_floor: 0.0,
        }
    }

    /// Makes the buffers for the next frame.
    pub fn prepare(&mut self, world: &World, tuning: &Tuning) {
        let (World { device, profile, .. }, instances) = (world, world.instance_slots());
        let sizes = |tuning: &Tuning| (tuning.first_list_entries, tuning.most_list_entries);
        if sizes(tuning) != sizes(&std::mem::replace(&mut self.tuning, *tuning)) {
            self.wanted = Capacities::default();
            self.error_floor = 0.0;
        }
        for list in 0..LISTS {
            // Every instance may be in view. Queue entries are small enough to be ready for that.
            let seeds = if list as u32 == NODE_QUEUE { instances.next_power_of_two() } else { 0 };
            self.wanted.grow(
                list,
                tuning.first_list_entries.unwrap_or(FIRST_ENTRIES.max(seeds)).into(),
                profile,
                tuning,
            );
        }
        let leaves = world.instances.hierarchy.leaf_count();
        if leaves > self.wanted.leaves {
            self.wanted.leaves = leaves + leaves / 2;
        }
        if self.wanted != self.capacities {
            // A new buffer is zeroed, as the queues must be.
            self.shared = gpu::storage_buffer(
                device,
                "lists",
                4 * u64::from(self.wanted.leaves_start() + 2 * self.wanted.leaves),
            );
            if self.wanted.visible() != self.capacities.visible() {
                let bytes = u64::from(self.wanted.visible()) * size_of::<VisibleCluster>() as u64;
                self.visible = gpu::storage_buffer(device, "visible clusters", bytes);
            }
            self.capacities = self.wanted;
        }
    }

    /// Before [`Lists::prepare`]. A frozen camera's clusters are queued one by one, and not as groups.
    pub fn make_room_for_kept(&mut self, frozen: &Self, profile: &Profile) {
        self.wanted.grow(CLUSTER_QUEUE as usize, frozen.capacities.visible().into(), profile, &self.tuning);
    }

    /// Makes the next frame start with new buffers, for when the queues may not be empty.
    pub fn discard(&mut self) {
        self.capacities = Capacities::default();
    }

    /// How many shadow pages like those of a run the lists could hold at their largest.
    pub fn views_that_fit(&self, counters: &Counters, profile: &Profile) -> u64 {
        let demand = Capacities::demand_for_leaves(counters);
        let fitting = u64::from(counters.pages_drawn) * u64::from(Capacities::most_leaves(profile) / 2);
        let by_leaves = fitting.checked_div(demand.into()).unwrap_or(u64::MAX);
        let by_clusters = (0.7 * counters.pages_drawn as f32 / self.load(counters)) as u64;
        if self.error_floor < HIGHEST_ERROR_OF_PAGES { by_leaves } else { by_leaves.min(by_clusters) }
    }

    /// The share of the fullest list that a run has wanted.
    fn load(&self, counters: &Counters) -> f32 {
        let loads = Capacities::demand(counters).into_iter().zip(self.wanted.entries);
        loads.map(|(wanted, capacity)| wanted as f32 / capacity as f32).fold(0.0, f32::max)
    }

    pub fn outgrew(&self, had: Capacities) -> bool {
        self.wanted != had
    }

    /// Reacts to a frame that had these capacities and this error, where `asked_error` was asked for.
    /// Tells whether the error is now another.
    pub fn adapt(
        &mut self,
        counters: &Counters,
        had: Capacities,
        error: f32,
        asked_error: f32,
        profile: &Profile,
    ) -> bool {
        for (list, wanted) in Capacities::demand_of_any_guess(counters).into_iter().enumerate() {
            // Ahead of need, so that a moving camera seldom overflows.
            if 4 * wanted > 3 * u64::from(had.entries[list]) {
                self.wanted.grow(list, 2 * wanted, profile, &self.tuning);
            }
        }
        let leaves = Capacities::demand_for_leaves(counters).min(Capacities::most_leaves(profile));
        if counters.pages_drawn != 0 && 4 * leaves > 3 * had.leaves {
            self.wanted.leaves = self.wanted.leaves.max((2 * leaves).min(Capacities::most_leaves(profile)));
        }
        // A frame drawn before the latest change says nothing about it.
        if error != asked_error.max(self.error_floor) {
            return true;
        }
        let load = self.load(counters);
        if load > 1.0 {
            let highest = if counters.pages_drawn > 1 { HIGHEST_ERROR_OF_PAGES.max(error) } else { HIGHEST_ERROR };
            self.error_floor = (error.max(0.1) * load.sqrt().clamp(1.25, 2.0)).min(highest);
        } else if load < 0.3 && 2 * counters.pages_drawn >= counters.pages_wanted {
            // A run that has drawn few of its shadow pages says little about all of them.
            self.error_floor = if self.error_floor > asked_error.max(0.1) { self.error_floor / 1.2 } else { 0.0 };
        }
        error != asked_error.max(self.error_floor)
    }
}
