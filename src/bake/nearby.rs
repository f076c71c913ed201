//! Numbers for points that are close together.

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

/// Bounds the search where a great many points crowd together.
const MOST_POINTS_PER_CELL: usize = 32;

/// Points that are close enough get one number.
pub(super) struct NearbyPoints {
    cell_size: f64,
    cells: FxHashMap<I64Vec3, Vec<u32>>,
    /// Each with its tolerance.
    points: Vec<(DVec3, f64)>,
}

impl NearbyPoints {
    pub fn new(largest_tolerance: f64) -> Self {
        Self { cell_size: 2.0 * largest_tolerance, cells: FxHashMap::default(), points: Vec::new() }
    }

    /// The number of the nearest point that is within either's tolerance and within `most_shift`, or else a new one.
    pub fn number(&mut self, point: DVec3, tolerance: f64, most_shift: f64) -> u32 {
        let cell = |point: DVec3| (point / self.cell_size).floor().as_i64vec3();
        // A cell is twice the largest tolerance wide, so these eight hold all that is near.
        let first = cell(point - self.cell_size / 2.0);
        let near = (0..8)
            .filter_map(|i| self.cells.get(&first.wrapping_add(I64Vec3::new(i & 1, i >> 1 & 1, i >> 2))))
            .flatten();
        let distance = |number: u32| self.points[number as usize].0.distance(point);
        let near = near
            .copied()
            .filter(|&number| distance(number) <= tolerance.max(self.points[number as usize].1).min(most_shift));
        near.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or_else(|| {
            let (number, members) = (self.points.len() as u32, self.cells.entry(cell(point)).or_default());
            members.extend((members.len() < MOST_POINTS_PER_CELL).then_some(number));
            self.points.push((point, tolerance));
            number
        })
    }

    /// The first point that got this number.
    pub fn point(&self, number: u32) -> DVec3 {
        self.points[number as usize].0
    }
}
