//! Boxes, rays, and the octree that finds things by them.

mod bounds;
pub(crate) mod octree;
mod ray;

pub use bounds::Bounds;
pub use octree::{ElementId, Octree};
pub use ray::Ray;
pub(crate) use ray::{Contact, Search};
