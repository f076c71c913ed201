//! The triangles that simplification has left, and where on them a point of the old surface lies.

use glam::Vec3A;

use super::Before;
use crate::bake::simplify::topology::{Topology, area_normal};

pub(super) const NONE: u32 = u32::MAX;
/// A walk starts beside its goal, so a long one is lost.
const MOST_STEPS: usize = 12;
/// A face that is turned no further from an old triangle is on its side, and no better one is looked for.
pub(super) const SAME_SIDE_COSINE: f32 = 0.7;

pub(super) struct Face {
    /// Its number in the topology, which is also that of the old triangle that it was.
    pub triangle: usize,
    pub material: u16,
    pub corners: [Vec3A; 3],
    pub normal: Vec3A,
    /// Doubled, as all areas here are.
    pub area: f32,
    /// How the second and the third corner's weights change with position.
    gradients: [Vec3A; 2],
    /// Across the edge opposite each corner.
    neighbours: [u32; 3],
}

impl Face {
    #[inline]
    fn weights_at(&self, point: Vec3A) -> Vec3A {
        let offset = point - self.corners[0];
        let (second, third) = (self.gradients[0].dot(offset), self.gradients[1].dot(offset));
        Vec3A::new(1.0 - second - third, second, third)
    }

    #[inline]
    pub fn point_at(&self, weights: Vec3A) -> Vec3A {
        self.corners[0] * weights.x + self.corners[1] * weights.y + self.corners[2] * weights.z
    }

    pub fn distance_to_edges(&self, point: Vec3A) -> f32 {
        let [a, b, c] = self.corners;
        let squared = [(a, b), (b, c), (c, a)].map(|(from, to)| {
            let along = (point - from).dot(to - from) / from.distance_squared(to).max(1e-12);
            from.lerp(to, along.clamp(0.0, 1.0)).distance_squared(point)
        });
        Vec3A::from(squared).min_element().sqrt()
    }
}

pub(super) struct Faces {
    pub list: Vec<Face>,
    /// For each triangle of the topology, its place in the list or [`NONE`].
    pub numbers: Vec<u32>,
}

impl Faces {
    pub fn of(before: &Before, topology: &Topology) -> Self {
        let (mut list, mut numbers) = (Vec::with_capacity(topology.alive_count), vec![NONE; topology.alive.len()]);
        for triangle in topology.living() {
            let corners @ [a, b, c] = topology.locate(topology.triangles[triangle]);
            let area = area_normal(corners).length();
            let inverse = if area > 1e-6 { area.recip() } else { 0.0 };
            let normal = area_normal(corners) * inverse;
            let gradients = [(c - a).cross(normal) * inverse, normal.cross(b - a) * inverse];
            numbers[triangle] = list.len() as u32;
            list.push(Face {
                triangle,
                material: before.material(triangle),
                corners,
                normal,
                area,
                gradients,
                neighbours: [NONE; 3],
            });
        }
        for number in 0..list.len() {
            let points = topology.triangles[list[number].triangle];
            for place in 0..3 {
                let (from, to) = (points[(place + 1) % 3], points[(place + 2) % 3]);
                if list[number].neighbours[place] == NONE
                    && let Some(other) = topology.corners_at(to).find(|&corner| topology.from(corner)[1] == from)
                {
                    list[number].neighbours[place] = numbers[other.triangle];
                    list[numbers[other.triangle] as usize].neighbours[(other.place + 2) % 3] = number as u32;
                }
            }
        }
        Self { list, numbers }
    }

    /// The face under `point`, and its corners' weights there. The walk from `start` keeps to faces that look the way of
    /// `facing`: on a thin plate, the nearest face is often on the other side.
    #[inline]
    pub fn locate(&self, start: u32, point: Vec3A, facing: Vec3A) -> (u32, Vec3A) {
        let (mut number, mut previous) = (start, NONE);
        let mut best = (f32::INFINITY, start, Vec3A::splat(1.0 / 3.0));
        for _ in 0..MOST_STEPS {
            let face = &self.list[number as usize];
            let weights = face.weights_at(point);
            if weights.min_element() >= 0.0 && (previous == NONE || face.normal.dot(facing) > SAME_SIDE_COSINE) {
                return (number, weights);
            }
            let within = weights.max(Vec3A::ZERO) / weights.max(Vec3A::ZERO).element_sum();
            let distance = face.point_at(within).distance_squared(point);
            if distance < best.0 {
                best = (distance, number, within);
            }
            let next = face.neighbours[weights.min_position()];
            let goes_on = weights.min_element() < 0.0 && next != NONE && next != previous;
            if !goes_on || self.list[next as usize].normal.dot(facing) < face.normal.dot(facing).min(0.0) {
                break;
            }
            (previous, number) = (number, next);
        }
        (best.1, best.2)
    }
}
