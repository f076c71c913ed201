//! What holds for all of a sliced mesh, from one pass over it.

use glam::DAffine3;

use crate::asset::Grid;
use crate::bake::materials::Usages;
use crate::bake::pieces::Piece;
use crate::bake::settings::BakeSettings;
use crate::bake::subset::subset;
use crate::bake::{grid, outliers, stitch};
use crate::error::Result;
use crate::mesh::slices::Slices;
use crate::mesh::{self, Mesh, Model};
use crate::spatial::Bounds;
use crate::task::Progress;

/// Over a hundred for each region of the largest mesh.
const SAMPLE_TRIANGLES: usize = 1 << 18;

pub(crate) struct Survey {
    pub(super) shape: Shape,
    pub(super) usages: Usages,
    /// Where the model places it.
    pub(super) placed_bounds: Bounds,
}

pub(super) struct Shape {
    /// Evenly spread triangles.
    pub sample: Mesh,
    bounds: Bounds,
    grid: Grid,
    median_edge: f64,
}

impl Survey {
    /// `slices` are those of the model's one mesh, which it shows once.
    pub fn of(model: &Model, slices: &Slices, settings: &BakeSettings, progress: &Progress) -> Result<Self> {
        settings.check()?;
        let (count, bounds) = (slices.triangle_count(), slices.bounds());
        let model_from_mesh = mesh::placements(&model.nodes)[0].transform;
        let (mut sample, mut usages, mut placed_bounds) = (Mesh::default(), Usages::new(model), Bounds::EMPTY);
        let stride = (count / SAMPLE_TRIANGLES) | 1;
        let mut first: usize = 0;
        for slice in slices.iter() {
            let slice = slice?;
            progress.report(first as f32 / count as f32)?;
            usages.note(&slice);
            placed_bounds = placed_bounds.union(slice.bounds(&model_from_mesh));
            let chosen =
                Vec::from_iter((first.next_multiple_of(stride) - first..slice.triangles.len()).step_by(stride));
            first += slice.triangles.len();
            let bare = Mesh { origin: slice.origin, ..Mesh::new(slice.positions, slice.triangles) };
            sample.append(&subset(&bare, &chosen), &DAffine3::IDENTITY);
        }
        let step = settings.precision.unwrap_or_else(|| grid::step_by_sample(&sample, count, bounds));
        let shape =
            Shape { bounds, grid: grid::with_step(bounds, step), median_edge: grid::median_edge(&sample), sample };
        Ok(Self { shape, usages, placed_bounds })
    }

    /// Whether parts of it lie so far out that they need grids of their own, which only a bake in memory gives them.
    pub fn has_outliers(&self, settings: &BakeSettings) -> bool {
        outliers::would_cut(&self.shape.sample, self.shape.bounds, settings.precision)
    }
}

impl Shape {
    /// In grid steps: what is further from a corner is never joined with it.
    pub fn margin(&self) -> i32 {
        2 * (stitch::widest_gap(&self.piece(&self.sample)) / self.grid.step).ceil() as i32
    }

    /// Some of the mesh's triangles, to be treated as all others are.
    pub fn piece<'a>(&self, mesh: &'a Mesh) -> Piece<'a> {
        Piece { median_edge: self.median_edge, ..Piece::alone(0, mesh, self.grid, self.bounds, &[]) }
    }
}
