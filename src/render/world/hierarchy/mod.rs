//! Boxes over the instances, so that culling need not visit each one: an R-tree of two levels (Guttman, 1984).
//! A leaf holds up to 64 instances, and a branch up to 64 leaves.

mod level;
#[cfg(test)]
mod tests;

use crate::render::gpu::{Bindings, Slot, Uploader};
use crate::spatial::Bounds;
use level::{Level, MOST_CHILDREN, Placed};

/// In a full branch. No more than these are tested one by one sooner than the hierarchy's own dispatches would run.
const BRANCH_INSTANCES: usize = MOST_CHILDREN * MOST_CHILDREN;
/// An instance's share of a new build takes as long as to compare about this many boxes.
const BUILD_COST: u64 = 32;

pub(crate) struct Hierarchy {
    leaves: Level,
    branches: Level,
    /// The instances that have come, moved or gone since the latest update. None while it is to be built anew.
    touched: Option<Vec<u32>>,
}

impl Hierarchy {
    /// A node takes less room than its fewest instances, so it fits whenever they do.
    pub fn new(device: &wgpu::Device, binding_bytes: u64) -> Self {
        Self {
            leaves: Level::new(device, "leaves", binding_bytes),
            branches: Level::new(device, "branches", binding_bytes),
            touched: None,
        }
    }

    /// Unused ones count too. Zero if instances are tested one by one.
    pub fn branch_count(&self) -> u32 {
        self.branches.len()
    }

    pub fn leaf_count(&self) -> u32 {
        self.leaves.len()
    }

    /// An instance has come, moved or gone, among so many slots.
    pub fn touch(&mut self, instance: u32, slots: usize) {
        // A host may make changes for a long time without drawing.
        self.touched.take_if(|touched| touched.len() > 2 * slots);
        if let Some(touched) = &mut self.touched {
            touched.push(instance);
        }
    }

    /// Takes in all changes, at a cost that follows their number. A slot that draws nothing has empty bounds.
    pub fn update(&mut self, slots: usize, bounds_of: impl Fn(u32) -> Bounds) {
        if slots <= BRANCH_INSTANCES {
            return;
        }
        let Some(touched) = self.touched.replace(Vec::new()) else { return self.build(slots, bounds_of) };
        let of_leaves = self.leaves.follow(touched, &bounds_of);
        // A stray looks at every branch and at one branch's leaves, and has its share of a split.
        let insertion_cost = u64::from(self.branches.len()) + 2 * MOST_CHILDREN as u64;
        if insertion_cost * of_leaves.strays.len() as u64 > BUILD_COST * slots as u64 {
            return self.build(slots, bounds_of);
        }
        let of_branches = self.branches.follow(of_leaves.changed, |leaf| self.leaves.bounds(leaf));
        for leaf in of_branches.strays {
            self.insert_leaf(self.nearest_branch(self.leaves.bounds(leaf)), leaf);
        }
        for instance in of_leaves.strays {
            let bounds = bounds_of(instance);
            let branch = self.nearest_branch(bounds);
            let near = branch.map_or(&[][..], |branch| self.branches.children(branch));
            let new_leaf = self.leaves.insert(self.leaves.nearest(near.iter().copied(), bounds), instance, &bounds_of);
            if let Some(branch) = branch {
                self.branches.widen(branch, bounds);
            }
            if let Some(leaf) = new_leaf {
                self.insert_leaf(branch, leaf);
            }
        }
    }

    pub fn upload(&mut self, uploader: &mut Uploader) {
        self.leaves.records.upload(uploader);
        self.branches.records.upload(uploader);
    }

    pub fn bind(&self, bindings: &mut Bindings) {
        bindings.buffer(&[Slot::Leaves], self.leaves.records.buffer());
        bindings.buffer(&[Slot::Branches], self.branches.records.buffer());
    }

    fn nearest_branch(&self, bounds: Bounds) -> Option<u32> {
        self.branches.nearest(0..self.branches.len(), bounds)
    }

    fn insert_leaf(&mut self, branch: Option<u32>, leaf: u32) {
        self.branches.insert(branch, leaf, |leaf| self.leaves.bounds(leaf));
    }

    fn build(&mut self, slots: usize, bounds_of: impl Fn(u32) -> Bounds) {
        self.leaves.clear();
        self.branches.clear();
        let mut instances = level::placed(0..slots as u32, &bounds_of);
        order_in_space(&mut instances);
        for in_branch in instances.chunks(BRANCH_INSTANCES) {
            let in_leaves = in_branch.chunks(MOST_CHILDREN);
            let leaves: Vec<u32> = in_leaves.map(|near| self.leaves.add(&level::numbers(near), &bounds_of)).collect();
            self.branches.add(&leaves, |leaf| self.leaves.bounds(leaf));
        }
    }
}

/// Afterwards each run of a leaf's length, and of a branch's, lies close together.
fn order_in_space(instances: &mut [Placed]) {
    let count = instances.len();
    if let Some(run) = [BRANCH_INSTANCES, MOST_CHILDREN].into_iter().find(|&run| count > run) {
        let (first, second) = level::divide(instances, count.div_ceil(2 * run) * run);
        order_in_space(first);
        order_in_space(second);
    }
}
