//! Where instances are, and where they have lately come, gone or moved. Shadows and anti-aliasing keep what no change has touched.

use std::collections::VecDeque;

use glam::DAffine3;

use crate::spatial::{Bounds, most_stretch};

/// A reader that is further behind takes everything as changed.
const MOST_REMEMBERED: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) struct Change {
    /// Takes the cube from -1 to 1 to the box in which it happened.
    pub box_from_cube: DAffine3,
    /// The furthest that a pose has moved anything there. Infinite for a change of another kind.
    pub shift: f64,
}

pub(crate) struct Changes {
    /// Holds every instance that is not hidden, and maybe places where one has been.
    pub bounds: Bounds,
    /// How many there have been.
    pub count: u64,
    /// How often poses have told of their shifts. Each time, an instance has at most one.
    pub rounds: u64,
    latest: VecDeque<Change>,
    /// The count when `bounds` was last tight.
    pub fitted_at: u64,
}

impl Default for Changes {
    fn default() -> Self {
        Self { bounds: Bounds::EMPTY, count: 0, rounds: 0, latest: VecDeque::new(), fitted_at: 0 }
    }
}

impl Changes {
    /// Something with this box has come or gone.
    pub fn note(&mut self, on_grid: Bounds, world_from_grid: &DAffine3) {
        self.note_shift(on_grid, f64::INFINITY, world_from_grid);
    }

    /// Within this box, nothing has moved by more than so many grid steps.
    pub fn note_shift(&mut self, on_grid: Bounds, shift: f64, world_from_grid: &DAffine3) {
        if self.latest.len() == MOST_REMEMBERED {
            self.latest.pop_front();
        }
        let shift = if shift.is_finite() { shift * most_stretch(world_from_grid.matrix3) } else { f64::INFINITY };
        self.latest.push_back(Change { box_from_cube: *world_from_grid * Self::box_from_cube(on_grid), shift });
        self.bounds = self.bounds.union(on_grid.transformed(world_from_grid));
        self.count += 1;
    }

    pub fn box_from_cube(bounds: Bounds) -> DAffine3 {
        DAffine3::from_translation(bounds.center()) * DAffine3::from_scale(bounds.size() / 2.0)
    }

    /// Anything may look different now.
    pub fn note_everything(&mut self) {
        self.latest.clear();
        self.count += 1;
    }

    /// The changes since there were `count`. None if anything may have changed.
    pub fn since(&self, count: u64) -> Option<impl ExactSizeIterator<Item = &Change>> {
        Some(self.latest.range(self.latest.len().checked_sub((self.count - count) as usize)?..))
    }
}
