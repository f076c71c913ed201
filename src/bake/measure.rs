//! Measures how far a simplified group lies from the source, both ways.
//!
//! Adding each level's distance to the one before would overstate the error two or three times. So
//! every source vertex travels up the graph as a witness, held by a cluster near it, and is measured
//! against each new level directly. Any cut draws exactly one of a witness's holders.

use glam::Vec3;

use super::patch::Patch;
use super::surface::{Hit, Surface};
use crate::asset::cluster::Cluster;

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
    pub error: f32,
    /// For each witness, the cluster that holds it from now on.
    pub holders: Vec<u8>,
    /// Points between the replaced vertices that lie far out, and become witnesses too.
    pub new_witnesses: Vec<(Vec3, u8)>,
}

/// `least` is an error that the group has anyway; smaller distances are not resolved.
pub(super) fn measure<'a>(
    replaced: &Patch,
    witnesses: impl Iterator<Item = &'a Vec3>,
    simplified: &[Cluster],
    source: &Surface,
    least: f32,
) -> Measurement {
    let target = Surface::new(simplified);
    let mut probe = Probe { surface: &target, hit: Hit::default(), largest: least / SAMPLING_MARGIN, far: Vec::new() };
    let holders = witnesses
        .map(|&witness| {
            probe.sample(witness, 1.0);
            probe.hit.cluster as u8
        })
        .collect();

    for corners in replaced.corner_points() {
        let center = (corners[0] + corners[1] + corners[2]) / 3.0;
        if probe.sample(center, 1.0) >= probe.largest {
            probe.far.push((center, probe.hit.cluster as u8));
            probe.triangle(corners, 1);
        }
        probe.sliver(corners);
    }

    let new_witnesses = std::mem::take(&mut probe.far);

    (probe.surface, probe.hit) = (source, Hit::default());
    for cluster in simplified {
        cluster.vertices.iter().for_each(|vertex| _ = probe.sample(vertex.point(), 1.0));
        for corners in cluster.corner_points() {
            probe.triangle(corners, REFINEMENTS);
            probe.sliver(corners);
        }
    }
    Measurement { error: (probe.largest * SAMPLING_MARGIN).max(least), holders, new_witnesses }
}

struct Probe<'a> {
    surface: &'a Surface,
    hit: Hit,
    largest: f32,
    /// Samples between vertices that lay far out, and the cluster nearest to each.
    far: Vec<(Vec3, u8)>,
}

impl Probe<'_> {
    /// The distance at `point`; exact if it is more than `share` of the largest.
    fn sample(&mut self, point: Vec3, share: f32) -> f32 {
        let distance = self.surface.distance(point, share * self.largest, &mut self.hit);
        self.largest = self.largest.max(distance);
        distance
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
        if refinements > 0 && furthest > REFINE_ABOVE * self.largest {
            for quarter in [[a, ab, ca], [ab, b, bc], [ab, bc, ca], [ca, bc, c]] {
                self.triangle(quarter, refinements - 1);
            }
        }
    }
}
