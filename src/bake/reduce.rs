//! Replaces one group of clusters with half as many triangles, at the least error that can be found.

use super::budget::Budget;
use super::materials::Materials;
use super::measure::{Measurement, measure};
use super::partition::Positions;
use super::patch::{Draft, Patch};
use super::simplify::{Goal, Simplified, simplify};
use super::skin::Skin;
use super::surface::Surface;
use super::witnesses::Block;
use super::{bending, paint, split};
use crate::asset::cluster::{Cluster, MAX_TRIANGLES};

/// The chain of simplifications ends at a tetrahedron's worth.
const FEWEST_TRIANGLES: usize = 4;
/// A result that keeps a larger share of the triangles is not worth a level.
const MOST_KEPT: f32 = 0.85;
/// A settled level is nearly as far off everywhere as at its worst, so its outline shows that from further away.
const SETTLED_MARGIN: f32 = 1.05;
/// Strands look right when there are several within a pixel.
const STRAND_MARGIN: f32 = 4.0;

/// How far a group's simplified form is from the source; see the fields of [`Group`](crate::asset::Group).
#[derive(Clone, Copy)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Errors {
    pub distance: f32,
    /// That without the allowance for bending. The next level starts from this, since it adds an allowance of its own.
    pub at_rest: f32,
    pub error: f32,
}

impl Errors {
    pub const OF_ROOT: Self = Self { distance: f32::INFINITY, at_rest: f32::INFINITY, error: f32::INFINITY };
}

pub(super) struct Reduction {
    pub drafts: Vec<Draft>,
    pub measurement: Measurement,
    pub errors: Errors,
}

pub(super) struct Job<'a> {
    pub patch: Patch,
    /// The same triangles.
    pub clusters: Vec<&'a Cluster>,
    pub skin: Option<&'a Skin<'a>>,
    pub witnesses: Vec<&'a Block>,
    pub locked: Positions,
    /// The group's errors are at least these.
    pub least: Errors,
    pub budget: Budget,
    pub source: &'a Surface<'a>,
    pub materials: &'a Materials,
}

impl Job<'_> {
    /// None if the group cannot be simplified as it stands.
    pub fn reduce(mut self) -> Option<Reduction> {
        let count = self.patch.triangles.len();
        if count < 2 * FEWEST_TRIANGLES {
            return None;
        }
        let area: f32 = self.patch.corner_points().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
        let triangle_area = area / count as f32;
        let pixel = self.least.error.max(self.budget.widest_pixel(triangle_area));
        self.least.error = self.least.error.max(paint::drop_uvs(&mut self.patch, self.materials, pixel));

        let goal = Goal {
            materials: self.materials,
            skin: self.skin,
            locked: &self.locked,
            witnesses: &self.witnesses,
            triangles: target(count),
            least_distance: self.least.at_rest,
        };
        let is_worthwhile = |simplified: &Simplified| {
            (1..=(MOST_KEPT * count as f32) as usize).contains(&simplified.patch.triangles.len())
        };
        let candidates = simplify(&self.patch, goal).into_iter().filter(is_worthwhile);
        let reductions = candidates.map(|simplified| self.measured(&simplified, triangle_area));
        reductions.min_by(|a, b| a.errors.distance.total_cmp(&b.errors.distance))
    }

    /// `triangle_area` is the mean of the triangles that it replaces.
    fn measured(&self, simplified: &Simplified, triangle_area: f32) -> Reduction {
        let drafts = split::into_clusters(&simplified.patch, &self.materials.materials, self.skin);
        let measurement =
            measure(&self.patch, &self.witnesses, &drafts, self.source, self.least.at_rest.max(simplified.estimate));
        let clusters: Vec<&Cluster> = drafts.iter().map(|draft| &draft.cluster).collect();
        let at_rest = measurement.distance;
        let allowance = self.skin.map_or(0.0, |skin| bending::allowance(skin, &self.clusters, &clusters));
        let distance = self.least.distance.max(at_rest + allowance);
        let visibilities = [
            distance,
            self.budget.outline_visibility(at_rest),
            if simplified.is_settled { SETTLED_MARGIN * at_rest } else { 0.0 },
            if simplified.is_mostly_thin {
                (STRAND_MARGIN * at_rest).min(self.budget.widest_pixel_for_strands(triangle_area))
            } else {
                0.0
            },
            simplified.visibility.of_rest.min(self.budget.widest_pixel(triangle_area)),
            simplified.visibility.of_paint.min(self.budget.widest_pixel_for_paint(triangle_area)),
        ];
        let error = visibilities.into_iter().fold(self.least.error, f32::max);
        Reduction { drafts, measurement, errors: Errors { distance, at_rest, error } }
    }
}

/// About half of `count`, and a number that fills whole clusters.
fn target(count: usize) -> usize {
    match (count / 2 + MAX_TRIANGLES / 2 - 1) / MAX_TRIANGLES {
        clusters if count > 3 * MAX_TRIANGLES / 2 => clusters * MAX_TRIANGLES,
        _ => count / 2,
    }
}
