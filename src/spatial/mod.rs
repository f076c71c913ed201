//! Boxes, rays, and the octree that finds things by them.

mod bounds;
#[cfg(feature = "scene")]
pub(crate) mod octree;
mod ray;

pub use bounds::Bounds;
#[cfg(feature = "scene")]
pub use octree::{ElementId, Octree};
pub use ray::Ray;
pub(crate) use ray::{Contact, Search};

/// At least the most that a matrix stretches any length, and just that for a rotation with a uniform scale.
pub(crate) fn most_stretch(matrix: glam::DMat3) -> f64 {
    let gram = matrix.transpose() * matrix;
    // No eigenvalue passes the largest sum of a row's magnitudes (Gershgorin), nor the trace.
    let rows = gram.x_axis.abs() + gram.y_axis.abs() + gram.z_axis.abs();
    rows.max_element().min(gram.x_axis.x + gram.y_axis.y + gram.z_axis.z).sqrt()
}
