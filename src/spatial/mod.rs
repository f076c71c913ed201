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
