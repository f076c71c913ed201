//! Triangles over welded positions, under edge collapse. Any topology will do.

use glam::Vec3A;

const END: u32 = u32::MAX;

pub(super) struct Topology {
    pub points: Vec<Vec3A>,
    /// Indices into `points`.
    pub triangles: Vec<[u32; 3]>,
    pub alive: Vec<bool>,
    pub alive_count: usize,
    /// The corners at each point, as linked lists. A corner is four times its triangle plus its place in it.
    first_corner: Vec<u32>,
    next_corner: Vec<u32>,
}

/// A corner of a triangle.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub triangle: usize,
    pub place: usize,
}

impl Corner {
    fn number(self) -> usize {
        4 * self.triangle + self.place
    }
}

/// The triangles that a collapse touches.
#[derive(Default)]
pub(super) struct Ring {
    /// The end of the edge that stays, and the one that goes.
    pub ends: [u32; 2],
    /// Of the triangles that have one end, the corner there.
    pub kept: Vec<Corner>,
    /// Of the triangles that have both, the corner at the end that stays.
    pub removed: Vec<Corner>,
    /// Whether the end that stays does not move, and its other triangles are left out.
    pub spares_hub: bool,
}

impl Ring {
    pub fn triangles(&self) -> impl Iterator<Item = usize> {
        self.removed.iter().chain(&self.kept).map(|corner| corner.triangle)
    }
}

impl Topology {
    pub fn new(points: Vec<Vec3A>, triangles: Vec<[u32; 3]>) -> Self {
        let mut topology = Self {
            first_corner: vec![END; points.len()],
            next_corner: vec![END; 4 * triangles.len()],
            alive: vec![true; triangles.len()],
            alive_count: triangles.len(),
            points,
            triangles,
        };
        for triangle in 0..topology.triangles.len() {
            (0..3).for_each(|place| topology.link(Corner { triangle, place }, topology.triangles[triangle][place]));
        }
        topology
    }

    fn link(&mut self, corner: Corner, point: u32) {
        self.triangles[corner.triangle][corner.place] = point;
        self.next_corner[corner.number()] =
            std::mem::replace(&mut self.first_corner[point as usize], corner.number() as u32);
    }

    #[inline]
    pub fn corners_at(&self, point: u32) -> impl Iterator<Item = Corner> {
        let mut next = self.first_corner[point as usize];
        std::iter::from_fn(move || {
            loop {
                let number = (next != END).then_some(next as usize)?;
                next = self.next_corner[number];
                if self.alive[number / 4] {
                    return Some(Corner { triangle: number / 4, place: number % 4 });
                }
            }
        })
    }

    /// The triangle's points, starting at this corner.
    #[inline]
    pub fn from(&self, corner: Corner) -> [u32; 3] {
        let [a, b, c] = self.triangles[corner.triangle];
        let twice = [a, b, c, a, b];
        [twice[corner.place], twice[corner.place + 1], twice[corner.place + 2]]
    }

    #[inline]
    pub fn locate(&self, points: [u32; 3]) -> [Vec3A; 3] {
        pick(&self.points, points)
    }

    pub fn living(&self) -> impl Iterator<Item = usize> {
        (0..self.triangles.len()).filter(|&triangle| self.alive[triangle])
    }

    pub fn gather(&self, ends: [u32; 2], spares_hub: bool, ring: &mut Ring) {
        ring.ends = ends;
        ring.spares_hub = spares_hub;
        ring.kept.clear();
        ring.removed.clear();
        if spares_hub {
            for corner in self.corners_at(ends[1]) {
                match self.triangles[corner.triangle].iter().position(|&point| point == ends[0]) {
                    Some(place) => ring.removed.push(Corner { place, ..corner }),
                    None => ring.kept.push(corner),
                }
            }
            return;
        }
        for corner in self.corners_at(ends[0]) {
            let has_both = self.triangles[corner.triangle].contains(&ends[1]);
            if has_both { ring.removed.push(corner) } else { ring.kept.push(corner) }
        }
        ring.kept.extend(self.corners_at(ends[1]).filter(|corner| !self.triangles[corner.triangle].contains(&ends[0])));
    }

    /// Joins the ring's ends at `point`. Edges cancel in pairs, so a closed surface stays closed.
    pub fn collapse(&mut self, ring: &Ring, point: Vec3A) {
        ring.removed.iter().for_each(|corner| self.alive[corner.triangle] = false);
        self.alive_count -= ring.removed.len();
        ring.ends[usize::from(ring.spares_hub)..].iter().for_each(|&end| self.first_corner[end as usize] = END);
        ring.kept.iter().for_each(|&corner| self.link(corner, ring.ends[0]));
        self.points[ring.ends[0] as usize] = point;
    }
}

/// As long as twice the triangle's area.
#[inline]
pub(super) fn area_normal([a, b, c]: [Vec3A; 3]) -> Vec3A {
    (b - a).cross(c - a)
}

/// The values at a triangle's corners. Unlike `map` on an array, it is always inlined, and the bake spends its time here.
#[inline(always)]
pub(super) fn pick<T: Copy>(values: &[T], [a, b, c]: [u32; 3]) -> [T; 3] {
    [values[a as usize], values[b as usize], values[c as usize]]
}
