//! Distances from a point to four triangles or four boxes at once.

use glam::{Vec3A, Vec4};

/// Four vectors, one in each lane.
#[derive(Clone, Copy)]
pub(super) struct Wide([Vec4; 3]);

impl Wide {
    #[inline]
    pub fn splat(point: Vec3A) -> Self {
        Self([Vec4::splat(point.x), Vec4::splat(point.y), Vec4::splat(point.z)])
    }

    #[inline]
    pub fn gather(a: Vec3A, b: Vec3A, c: Vec3A, d: Vec3A) -> Self {
        Self([Vec4::new(a.x, b.x, c.x, d.x), Vec4::new(a.y, b.y, c.y, d.y), Vec4::new(a.z, b.z, c.z, d.z)])
    }

    #[inline]
    fn minus(self, other: Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]])
    }

    #[inline]
    fn dot(self, other: Self) -> Vec4 {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline]
    fn cross(self, other: Self) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([y * w - z * v, z * u - x * w, x * v - y * u])
    }

    #[inline]
    fn scaled(self, factor: Vec4) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

#[derive(Clone, Copy)]
pub(super) struct FourBoxes {
    low: Wide,
    high: Wide,
}

impl FourBoxes {
    /// Infinitely far from any point.
    pub const EMPTY: Self = Self { low: Wide([Vec4::INFINITY; 3]), high: Wide([Vec4::NEG_INFINITY; 3]) };

    #[inline]
    pub fn grow(&mut self, lane: usize, low: Vec3A, high: Vec3A) {
        for axis in 0..3 {
            self.low.0[axis][lane] = self.low.0[axis][lane].min(low[axis]);
            self.high.0[axis][lane] = self.high.0[axis][lane].max(high[axis]);
        }
    }

    #[inline]
    pub fn squared_distances(&self, point: Wide) -> Vec4 {
        let (below, above) = (self.low.minus(point), point.minus(self.high));
        let gap = |axis: usize| below.0[axis].max(above.0[axis]).max(Vec4::ZERO);
        gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2)
    }
}

#[derive(Clone, Copy)]
struct FourEdges {
    start: Wide,
    direction: Wide,
    /// In the triangle's plane, toward its inside.
    inward: Wide,
}

/// With all that does not depend on the point worked out.
#[derive(Clone, Copy)]
pub(super) struct FourTriangles {
    edges: [FourEdges; 3],
    normal: Wide,
    inverse_squared_normal: Vec4,
}

impl FourTriangles {
    #[inline]
    pub fn new([p, q, r, s]: [[Vec3A; 3]; 4]) -> Self {
        let corner = |i: usize| Wide::gather(p[i], q[i], r[i], s[i]);
        let (a, b, c) = (corner(0), corner(1), corner(2));
        let normal = b.minus(a).cross(c.minus(a));
        // A flat triangle has a zero normal, so no point is inside it.
        let edge = |start: Wide, end: Wide| FourEdges {
            start,
            direction: end.minus(start),
            inward: normal.cross(end.minus(start)),
        };
        Self {
            edges: [edge(a, b), edge(b, c), edge(c, a)],
            normal,
            inverse_squared_normal: normal.dot(normal).max(Vec4::splat(1e-12)).recip(),
        }
    }

    /// For the triangles that `point` lies over; infinite for the others.
    #[inline]
    pub fn squared_heights(&self, point: Wide) -> Vec4 {
        let side = |edge: &FourEdges| point.minus(edge.start).dot(edge.inward);
        let inside = side(&self.edges[0]).min(side(&self.edges[1])).min(side(&self.edges[2])).cmpgt(Vec4::ZERO);
        let height = point.minus(self.edges[0].start).dot(self.normal);
        Vec4::select(inside, height * self.inverse_squared_normal * height, Vec4::INFINITY)
    }

    #[inline]
    pub fn squared_distances_to_edges(&self, point: Wide) -> Vec4 {
        let distance = |edge: &FourEdges| {
            let offset = point.minus(edge.start);
            let squared_length = edge.direction.dot(edge.direction).max(Vec4::splat(1e-12));
            let along = (offset.dot(edge.direction) / squared_length).max(Vec4::ZERO).min(Vec4::ONE);
            let across = offset.minus(edge.direction.scaled(along));
            across.dot(across)
        };
        distance(&self.edges[0]).min(distance(&self.edges[1])).min(distance(&self.edges[2]))
    }

    #[inline]
    pub fn squared_distances(&self, point: Wide) -> Vec4 {
        self.squared_heights(point).min(self.squared_distances_to_edges(point))
    }
}

/// The lowest value and its lane.
#[inline]
pub(super) fn lowest(values: Vec4) -> (f32, usize) {
    let value = values.min_element();
    (value, values.cmpeq(Vec4::splat(value)).bitmask().trailing_zeros() as usize & 3)
}
