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
    let mut probe = Probe { surface: &target, hit: Hit::default(), largest: least / SAMPLING_MARGIN };
    let holders = witnesses
        .map(|&witness| {
            probe.sample(witness, 1.0);
            probe.hit.cluster as u8
        })
        .collect();

    let mut new_witnesses = Vec::new();
    for corners in replaced.corner_points() {
        let center = (corners[0] + corners[1] + corners[2]) / 3.0;
        if probe.sample(center, 1.0) >= probe.largest {
            new_witnesses.push((center, probe.hit.cluster as u8));
            probe.triangle(corners, 1);
        }
    }

    (probe.surface, probe.hit) = (source, Hit::default());
    for cluster in simplified {
        cluster.vertices.iter().for_each(|vertex| _ = probe.sample(vertex.point(), 1.0));
        cluster.corner_points().for_each(|corners| probe.triangle(corners, REFINEMENTS));
    }
    Measurement { error: (probe.largest * SAMPLING_MARGIN).max(least), holders, new_witnesses }
}

struct Probe<'a> {
    surface: &'a Surface,
    hit: Hit,
    largest: f32,
}

impl Probe<'_> {
    /// The distance at `point`; exact if it is more than `share` of the largest.
    fn sample(&mut self, point: Vec3, share: f32) -> f32 {
        let distance = self.surface.distance(point, share * self.largest, &mut self.hit);
        self.largest = self.largest.max(distance);
        distance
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
