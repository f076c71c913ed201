//! Measures how far a simplified group lies from the source, both ways.
//!
//! Adding each level's distance to the one before would overstate the error two or three times. So
//! every source vertex travels up the graph as a witness, held by a cluster near it, and is measured
//! against each new level directly. Any cut draws exactly one of a witness's holders.

use glam::Vec3;

use super::patch::{Draft, Patch};
use super::surface::{Hit, Surface};
use super::witnesses::{Block, Holders};
use crate::asset::cluster::{Cluster, MAX_VERTICES};

/// A triangle is sampled more densely where a sample passes this share of the largest distance so far.
const REFINE_ABOVE: f32 = 0.75;
const REFINEMENTS: u32 = 2;
/// A sliver is this much longer than it is wide. Rods and rims are made of them, and there the distance has sharp peaks.
const SLIVER_ASPECT: f32 = 5.0;
/// Along a sliver, samples are at most this far apart, in largest distances, and at most this many.
const SLIVER_SPACING: f32 = 1.5;
const MOST_SLIVER_SAMPLES: f32 = 32.0;
/// Covers the peaks between samples.
const SAMPLING_MARGIN: f32 = 1.08;

pub(super) struct Measurement {
    pub distance: f32,
    pub holders: Holders,
    /// Points between the replaced vertices that lie far out, and become witnesses too.
    pub new_witnesses: Vec<(Vec3, u8)>,
}

/// `least` is a distance that the group has anyway; smaller ones are not resolved.
pub(super) fn measure(
    replaced: &Patch,
    witnesses: &[&Block],
    simplified: &[Draft],
    source: &Surface,
    least: f32,
) -> Measurement {
    let target = Surface::new(simplified).prepared();
    let mut probe = Probe {
        surface: &target,
        hit: Hit::default(),
        largest: least / SAMPLING_MARGIN,
        far: Vec::new(),
        latest: NOWHERE,
    };
    let mut holders = Holders::default();
    for block in witnesses {
        for &witness in block.get().iter() {
            probe.sample(witness, 1.0);
            holders.push(probe.hit.cluster as u8);
        }
    }

    for corners in replaced.corner_points() {
        let center = (corners[0] + corners[1] + corners[2]) / 3.0;
        let before = probe.largest;
        if probe.sample(center, 1.0) > before {
            probe.far.push((center, probe.hit.cluster as u8));
            probe.triangle(corners, 1);
        }
        probe.sliver(corners);
    }

    let new_witnesses = std::mem::take(&mut probe.far);

    (probe.surface, probe.hit, probe.latest) = (source, Hit::default(), NOWHERE);
    for draft in simplified {
        probe.cluster(&draft.cluster);
    }
    Measurement { distance: (probe.largest * SAMPLING_MARGIN).max(least), holders, new_witnesses }
}

const NOWHERE: (Vec3, f32) = (Vec3::ZERO, f32::INFINITY);

struct Probe<'a> {
    surface: &'a Surface<'a>,
    hit: Hit,
    largest: f32,
    /// The point of the latest search, and its distance.
    latest: (Vec3, f32),
    /// Samples between vertices that lay far out, and the cluster nearest to each.
    far: Vec<(Vec3, u8)>,
}

impl Probe<'_> {
    /// The distance at `point`; exact if it is more than `share` of the largest.
    fn sample(&mut self, point: Vec3, share: f32) -> f32 {
        // At coarse levels, samples lie far closer to each other than to the limit.
        let room = share * self.largest - self.latest.1;
        if room > 0.0 && point.distance_squared(self.latest.0) <= room * room {
            return share * self.largest;
        }
        let distance = self.surface.distance(point, share * self.largest, &mut self.hit);
        self.latest = (point, distance);
        self.largest = self.largest.max(distance);
        distance
    }

    /// Samples each vertex and each edge's middle once, in the order of the triangles, so that searches are short.
    fn cluster(&mut self, cluster: &Cluster) {
        let mut is_sampled = [false; MAX_VERTICES];
        // For each vertex, edges to higher ones that one triangle has sampled, and the distances there.
        let mut edges = [[(0, 0.0); 4]; MAX_VERTICES];
        for (corners, points) in cluster.triangles.iter().zip(cluster.corner_points()) {
            let mut furthest = self.sample((points[0] + points[1] + points[2]) / 3.0, REFINE_ABOVE);
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                let (low, high) = (corners[from].min(corners[to]), corners[from].max(corners[to]));
                let known = &mut edges[usize::from(low)][usize::from(high % 4)];
                if known.0 != high {
                    *known = (high, self.sample(points[from].midpoint(points[to]), REFINE_ABOVE));
                }
                furthest = furthest.max(known.1);
                if !std::mem::replace(&mut is_sampled[usize::from(corners[to])], true) {
                    self.sample(points[to], 1.0);
                }
            }
            self.refine(points, furthest, REFINEMENTS);
            self.sliver(points);
        }
    }

    /// Samples along a triangle, if it is a sliver.
    fn sliver(&mut self, [a, b, c]: [Vec3; 3]) {
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
        if (SLIVER_ASPECT * (b - a).cross(c - a)).length_squared() > longest * longest {
            return;
        }
        // A neighbour takes each edge that runs the other way.
        for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from.to_array() < to.to_array()) {
            let count = (from.distance(to) / (SLIVER_SPACING * self.largest)).ceil().min(MOST_SLIVER_SAMPLES);
            for number in 1..count as u32 {
                self.climb(from.lerp(to, number as f32 / count), (to - from) / count, REFINEMENTS);
            }
        }
    }

    /// Samples a point of a line and, if it lies far out, between it and the samples one `step` away.
    fn climb(&mut self, point: Vec3, step: Vec3, refinements: u32) {
        let share = if refinements == 0 { 1.0 } else { REFINE_ABOVE };
        if self.sample(point, share) > share * self.largest {
            self.far.extend((refinements == REFINEMENTS).then_some((point, self.hit.cluster as u8)));
            [-0.5, 0.5].into_iter().for_each(|side| self.climb(point + side * step, step / 2.0, refinements - 1));
        }
    }

    /// Samples the middles of a triangle and of its edges.
    fn triangle(&mut self, [a, b, c]: [Vec3; 3], refinements: u32) {
        let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
        let share = if refinements == 0 { 1.0 } else { REFINE_ABOVE };
        let samples = [ab, (a + b + c) / 3.0, bc, ca];
        let furthest = samples.into_iter().map(|point| self.sample(point, share)).fold(0.0, f32::max);
        self.refine([a, b, c], furthest, refinements);
    }

    /// Samples the quarters of a triangle in which a sample lay far out.
    fn refine(&mut self, [a, b, c]: [Vec3; 3], furthest: f32, refinements: u32) {
        if refinements > 0 && furthest > REFINE_ABOVE * self.largest {
            let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
            for quarter in [[a, ab, ca], [ab, b, bc], [ab, bc, ca], [ca, bc, c]] {
                self.triangle(quarter, refinements - 1);
            }
        }
    }
}
