//! Divides all of space into boxes that hold equally many triangles: a k-d tree.

use std::cmp::Reverse;
use std::ops::Range;

use glam::IVec3;

use crate::bake::grid;
use crate::bake::pieces::Piece;

/// A plane is crowded if more than one point in this many lies in it.
const CROWDED_PARTS: usize = 16;

/// Cells are numbered so that each half of a [halved](halves) range is a box too.
pub(super) struct Cells {
    /// For each cell but the first, the plane at which a range is halved just before it.
    planes: Vec<Plane>,
}

#[derive(Clone, Copy, Default)]
struct Plane {
    axis: usize,
    /// The first step that belongs to the second half.
    start: i32,
}

pub(super) fn halves(cells: Range<usize>) -> [Range<usize>; 2] {
    let middle = cells.start.midpoint(cells.end);
    [cells.start..middle, middle..cells.end]
}

/// The point that decides a triangle's cell. One that the grid has left fewer than three corners has none.
pub(super) fn middle_of([a, b, c]: [IVec3; 3]) -> Option<IVec3> {
    (a != b && b != c && c != a).then(|| (a.min(b).min(c) + a.max(b).max(c)) >> 1)
}

impl Cells {
    /// What lies within `margin` of a plane is wanted on both of its sides.
    pub fn new(sample: &Piece, count: usize, margin: i32) -> Self {
        let point = |vertex: u32| IVec3::from(grid::snap(&sample.mesh, &sample.grid, vertex));
        let middles = sample.mesh.triangles.iter().filter_map(|corners| middle_of(corners.map(point)));
        let mut cells = Self { planes: vec![Plane::default(); count] };
        cells.divide(0..count, &mut middles.collect::<Vec<_>>(), margin);
        cells
    }

    fn divide(&mut self, cells: Range<usize>, points: &mut [IVec3], margin: i32) {
        if cells.len() < 2 || points.is_empty() {
            return;
        }
        let [first, second] = halves(cells.clone());
        let count = points.len() * first.len() / cells.len();
        let plane_across = |axis: usize, points: &mut [IVec3]| Plane {
            axis,
            start: points.select_nth_unstable_by_key(count, |point| point[axis]).1[axis],
        };
        let (low, high) = points.iter().fold((IVec3::MAX, IVec3::MIN), |(low, high), &p| (low.min(p), high.max(p)));
        // Across the longest side, unless a wall lies in that plane.
        let merit = |&axis: &usize| {
            let start = plane_across(axis, points).start;
            let crowd = points.iter().filter(|point| (point[axis] - start).abs() <= margin).count();
            (Reverse(crowd.max(points.len() / CROWDED_PARTS)), (high - low)[axis])
        };
        let axis = (0..3).max_by_key(merit).unwrap_or_default();
        self.planes[second.start] = plane_across(axis, points);
        let (before, after) = points.split_at_mut(count);
        self.divide(first, before, margin);
        self.divide(second, after, margin);
    }

    pub fn count(&self) -> usize {
        self.planes.len()
    }

    pub fn at(&self, point: IVec3) -> u16 {
        let mut cells = 0..self.count();
        while cells.len() > 1 {
            let [first, second] = halves(cells);
            let Plane { axis, start } = self.planes[second.start];
            cells = if point[axis] < start { first } else { second };
        }
        cells.start as u16
    }

    /// Visits each cell that has a point within `margin` on every axis.
    pub fn near(&self, point: IVec3, margin: i32, visit: &mut impl FnMut(u16)) {
        self.near_within(0..self.count(), point, margin, visit);
    }

    fn near_within(&self, cells: Range<usize>, point: IVec3, margin: i32, visit: &mut impl FnMut(u16)) {
        if cells.len() == 1 {
            return visit(cells.start as u16);
        }
        let [first, second] = halves(cells);
        let Plane { axis, start } = self.planes[second.start];
        if point[axis] - margin < start {
            self.near_within(first, point, margin, visit);
        }
        if point[axis] + margin >= start {
            self.near_within(second, point, margin, visit);
        }
    }
}
