//! Chooses the lattice that a mesh's positions are rounded to.

use glam::{DAffine3, DVec3};

use crate::asset::Grid;
use crate::mesh::Mesh;
use crate::spatial::Bounds;

/// Steps along a typical edge, and across the whole mesh, at least.
const STEPS_PER_EDGE: f64 = 64.0;
const STEPS_PER_MESH: f64 = 32_768.0;
/// A mesh with fewer triangles is looked at more closely for their size, and its bits cost
/// little, so its grid is finer in proportion.
const LARGE_MESH_TRIANGLES: f64 = 1_048_576.0;
/// Centred, this fills half the grid's range, and leaves room for the simplifier to move vertices.
const MOST_STEPS_PER_MESH: f64 = 8_388_608.0;
/// A step up to this many times the wanted one is not worth a remedy or a word.
pub(super) const TOLERATED_COARSENESS: f64 = 4.0;

/// A step that loses nothing that can be seen of a mesh with these bounds.
pub(super) fn step_for(mesh: &Mesh, bounds: Bounds) -> f64 {
    step_by_sample(mesh, mesh.triangles.len(), bounds)
}

/// The same for a mesh of `triangle_count`, by an even sample of them.
pub(super) fn step_by_sample(sample: &Mesh, triangle_count: usize, bounds: Bounds) -> f64 {
    let fineness = (triangle_count as f64 / LARGE_MESH_TRIANGLES).min(1.0);
    step_for_sizes(median_edge(sample), bounds.size().max_element()) * fineness
}

/// The step for a large mesh with such edges and such a size.
pub(super) fn step_for_sizes(edge: f64, extent: f64) -> f64 {
    (edge / STEPS_PER_EDGE).min(extent / STEPS_PER_MESH)
}

pub(super) fn power_below(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}

/// The grid whose step is the largest power of two up to `wanted`, or the finest that spans `bounds`.
pub(super) fn with_step(bounds: Bounds, wanted: f64) -> Grid {
    let extent = bounds.size().max_element();
    let step = power_below(wanted.max(2.0 * extent / MOST_STEPS_PER_MESH));
    let step = if step.is_normal() { step } else { 1.0 };
    // On the lattice through zero, which all meshes of this step share.
    Grid {
        origin: (bounds.center() / step).round() * step,
        step,
        frame: DAffine3::IDENTITY,
        span: bounds.size().length() / step,
    }
}

/// The corners of some thousands of triangles, evenly spread.
pub(super) fn sample(mesh: &Mesh) -> impl Iterator<Item = [DVec3; 3]> {
    let triangles = mesh.triangles.iter().step_by((mesh.triangles.len() / 4096) | 1);
    triangles.map(|corners| corners.map(|corner| mesh.position(corner)))
}

pub(super) fn median_edge(mesh: &Mesh) -> f64 {
    let mut edges: Vec<f64> = sample(mesh)
        .flat_map(|[a, b, c]| [a.distance(b), b.distance(c), c.distance(a)])
        .filter(|&edge| edge > 0.0)
        .collect();
    edges.sort_by(f64::total_cmp);
    edges.get(edges.len() / 2).copied().unwrap_or(0.0)
}

pub(super) fn snap(mesh: &Mesh, grid: &Grid, vertex: u32) -> [i32; 3] {
    ((mesh.origin - grid.origin + mesh.position(vertex)) / grid.step + 0.5).floor().as_ivec3().into()
}
