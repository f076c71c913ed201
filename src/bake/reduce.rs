//! Replaces one group of clusters with half as many triangles, at the least error that can be found.

use glam::Vec3;

use super::measure::{Measurement, measure};
use super::partition::Positions;
use super::patch::Patch;
use super::simplify::simplify;
use super::split;
use super::surface::Surface;
use crate::asset::cluster::{Cluster, MAX_TRIANGLES};
use crate::mesh::Material;

/// The chain of simplifications ends at a tetrahedron's worth.
const FEWEST_TRIANGLES: usize = 4;
/// A result that keeps a larger share of the triangles is not worth a level.
const MOST_KEPT: f32 = 0.85;

pub(super) struct Reduction {
    pub clusters: Vec<Cluster>,
    pub measurement: Measurement,
}

pub(super) struct Job<'a> {
    pub patch: Patch,
    pub witnesses: Vec<&'a [Vec3]>,
    pub locked: Positions,
    /// The group's error is at least this.
    pub least_error: f32,
    pub source: &'a Surface,
    pub materials: &'a [Material],
}

impl Job<'_> {
    /// None if the group cannot be simplified as it stands.
    pub fn reduce(&self) -> Option<Reduction> {
        let count = self.patch.triangles.len();
        if count < 2 * FEWEST_TRIANGLES {
            return None;
        }
        let target = target(count);
        let (simplified, estimate) = simplify(&self.patch, &self.locked, target, self.least_error);
        if simplified.triangles.is_empty() || simplified.triangles.len() as f32 > MOST_KEPT * count as f32 {
            return None;
        }
        let clusters = split::into_clusters(&simplified, self.materials);
        let witnesses = self.witnesses.iter().copied().flatten();
        let measurement = measure(&self.patch, witnesses, &clusters, self.source, self.least_error.max(estimate));
        Some(Reduction { clusters, measurement })
    }
}

/// About half of `count`, and a number that fills whole clusters.
fn target(count: usize) -> usize {
    match (count / 2 + MAX_TRIANGLES / 2 - 1) / MAX_TRIANGLES {
        clusters if count > 3 * MAX_TRIANGLES / 2 => clusters * MAX_TRIANGLES,
        _ => count / 2,
    }
}
