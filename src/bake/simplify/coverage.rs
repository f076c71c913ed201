//! Keeps points of the old surface close to the new one (after Klein, Liebich and Strasser, "Mesh
//! reduction with error control", 1996).
//!
//! Quadrics do not see a wire shorten or a small part vanish, since either stays within its planes.
//! Here each sample is held by a triangle near it, and a collapse must find holders for all that it disturbs.

use glam::Vec3A;

use super::topology::{Ring, Topology};
use crate::bake::wide::{FourBoxes, FourTriangles, Wide, lowest};

const END: u32 = u32::MAX;
/// Triangles that share a box in the search beyond the ring.
const BLOCK: usize = 8;
/// In allowed distances. Closer to the limit, another surface is rarely nearer, and the search is dear.
const SEARCH_ABOVE: f32 = 2.0;

pub(super) struct Coverage {
    samples: Vec<Vec3A>,
    /// The samples that each triangle holds, as linked lists.
    first_sample: Vec<u32>,
    next_sample: Vec<u32>,
    /// They only grow.
    blocks: Vec<FourBoxes>,
    /// Of the latest trial: the ring as it would be, and each disturbed sample's new holder.
    new_ring: Vec<FourTriangles>,
    moves: Vec<(u32, usize)>,
    in_ring: Vec<bool>,
}

impl Coverage {
    /// Samples the vertices, and the middle of each triangle that `needs_center`.
    pub fn new(topology: &Topology, needs_center: impl Fn(usize) -> bool) -> Self {
        let count = topology.triangles.len();
        let mut coverage = Self {
            samples: Vec::with_capacity(count),
            first_sample: vec![END; count],
            next_sample: Vec::with_capacity(count),
            blocks: vec![FourBoxes::EMPTY; count.div_ceil(4 * BLOCK)],
            new_ring: Vec::new(),
            moves: Vec::new(),
            in_ring: vec![false; count],
        };
        for (&point, number) in topology.points.iter().zip(0..) {
            topology.corners_at(number).take(1).for_each(|corner| coverage.add(point, corner.triangle));
        }
        for (triangle, &corners) in topology.triangles.iter().enumerate() {
            let [a, b, c] = topology.locate(corners);
            coverage.grow(triangle, a.min(b).min(c), a.max(b).max(c));
            if needs_center(triangle) {
                coverage.add((a + b + c) / 3.0, triangle);
            }
        }
        coverage
    }

    pub fn add(&mut self, sample: Vec3A, holder: usize) {
        self.next_sample.push(std::mem::replace(&mut self.first_sample[holder], self.samples.len() as u32));
        self.samples.push(sample);
    }

    /// For each point that the topology started with, a living triangle near it.
    pub fn holders_of_points(&self, topology: &Topology) -> Vec<u32> {
        let mut holders = vec![0; self.samples.len()];
        for triangle in topology.living() {
            let mut sample = self.first_sample[triangle];
            while sample != END {
                holders[sample as usize] = triangle as u32;
                sample = self.next_sample[sample as usize];
            }
        }
        // The first samples are the points.
        holders.truncate(topology.points.len());
        holders
    }

    fn grow(&mut self, triangle: usize, low: Vec3A, high: Vec3A) {
        self.blocks[triangle / (4 * BLOCK)].grow(triangle / BLOCK % 4, low, high);
    }

    /// Tries collapsing the ring to `point`. Gives the distance of a sample that would then be
    /// further than `allowed` from the surface, or none if all is well.
    pub fn objection(&mut self, topology: &Topology, ring: &Ring, point: Vec3A, allowed: f32) -> Option<f32> {
        self.new_ring.clear();
        self.new_ring.extend(ring.kept.chunks(4).map(|corners| {
            let moved = |lane: usize| {
                let [_, b, c] = topology.locate(topology.from(corners[lane.min(corners.len() - 1)]));
                [point, b, c]
            };
            FourTriangles::new([moved(0), moved(1), moved(2), moved(3)])
        }));
        self.moves.clear();
        let allowed = allowed * allowed;
        let mut worst = allowed;
        for triangle in ring.triangles() {
            let mut sample = self.first_sample[triangle];
            while sample != END {
                let at = Wide::splat(self.samples[sample as usize]);
                let mut nearest = (f32::INFINITY, 0);
                self.search_ring(ring, &mut nearest, |four| four.squared_heights(at));
                if nearest.0 > worst {
                    self.search_ring(ring, &mut nearest, |four| four.squared_distances_to_edges(at));
                }
                if nearest.0 > worst && nearest.0 > SEARCH_ABOVE * SEARCH_ABOVE * allowed {
                    self.search_beyond(topology, ring, at, worst, &mut nearest);
                }
                worst = worst.max(nearest.0);
                self.moves.push((sample, nearest.1));
                sample = self.next_sample[sample as usize];
            }
        }
        (worst > allowed).then(|| worst.sqrt())
    }

    #[inline]
    fn search_ring(&self, ring: &Ring, nearest: &mut (f32, usize), distances: impl Fn(&FourTriangles) -> glam::Vec4) {
        for (number, four) in self.new_ring.iter().enumerate() {
            let (distance, lane) = lowest(distances(four));
            if distance < nearest.0 {
                *nearest = (distance, ring.kept[(4 * number + lane).min(ring.kept.len() - 1)].triangle);
            }
        }
    }

    fn search_beyond(
        &mut self,
        topology: &Topology,
        ring: &Ring,
        at: Wide,
        near_enough: f32,
        nearest: &mut (f32, usize),
    ) {
        ring.triangles().for_each(|triangle| self.in_ring[triangle] = true);
        // From the ring's own block on, since triangles that are close in the list are close in space.
        let start = ring.removed[0].triangle / (4 * BLOCK);
        'search: for number in (start..self.blocks.len()).chain((0..start).rev()) {
            let distances = self.blocks[number].squared_distances(at);
            if distances.min_element() >= nearest.0 {
                continue;
            }
            for lane in 0..4 {
                if distances[lane] >= nearest.0 {
                    continue;
                }
                let first = (4 * number + lane) * BLOCK;
                let (mut members, mut count) = ([0; BLOCK], 0);
                for triangle in first..(first + BLOCK).min(self.in_ring.len()) {
                    members[count] = triangle;
                    count += usize::from(topology.alive[triangle] && !self.in_ring[triangle]);
                }
                for four in members[..count].chunks(4) {
                    let member = |lane: usize| four[lane.min(four.len() - 1)];
                    let corners = |lane: usize| topology.locate(topology.triangles[member(lane)]);
                    let triangles = FourTriangles::new([corners(0), corners(1), corners(2), corners(3)]);
                    let (distance, lane) = lowest(triangles.squared_distances(at));
                    if distance < nearest.0 {
                        *nearest = (distance, member(lane));
                    }
                }
                if nearest.0 <= near_enough {
                    break 'search;
                }
            }
        }
        ring.triangles().for_each(|triangle| self.in_ring[triangle] = false);
    }

    /// Carries out the latest trial, which met no objection.
    pub fn collapse(&mut self, ring: &Ring, point: Vec3A) {
        ring.triangles().for_each(|triangle| self.first_sample[triangle] = END);
        for &(sample, holder) in &self.moves {
            self.next_sample[sample as usize] = std::mem::replace(&mut self.first_sample[holder], sample);
        }
        ring.kept.iter().for_each(|corner| self.grow(corner.triangle, point, point));
    }
}
