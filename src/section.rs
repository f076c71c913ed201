//! Planes that cut a scene open.

use glam::{DAffine3, DVec3};

use crate::error::{Result, ensure};
use crate::spatial::Ray;

/// A plane that keeps the points `p` with `normal · p <= distance`, and cuts away all others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    normal: DVec3,
    distance: f64,
}

impl Section {
    /// The most that a view may have.
    pub const MOST: usize = 12;

    /// The normal may have any length but zero.
    pub fn new(normal: DVec3, distance: f64) -> Result<Self> {
        let length = normal.length();
        let section = Self { normal: normal / length, distance: distance / length };
        ensure!(
            section.normal.is_normalized() && section.distance.abs() < 1e30,
            "a section's normal must have a length, and its numbers must be finite"
        );
        Ok(section)
    }

    /// The six that keep a box: the cube from -0.5 to 0.5, after a transform that does not flatten it.
    pub fn of_box(world_from_cube: &DAffine3) -> Result<Vec<Self>> {
        let normals = world_from_cube.matrix3.inverse().transpose();
        let sides = (0..3).flat_map(|axis| [normals.col(axis), -normals.col(axis)]);
        sides.map(|normal| Self::new(normal, normal.dot(world_from_cube.translation) + 0.5)).collect()
    }

    /// Of unit length, toward what is cut away.
    pub fn normal(&self) -> DVec3 {
        self.normal
    }

    /// From the world's origin, along the normal.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// How far a point lies into what is cut away. Negative for one that is kept.
    pub fn beyond(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.distance
    }

    /// The distances along a ray between which all of these keep it, from 0 on. None if they keep nothing of it.
    pub fn kept_of(sections: &[Self], ray: &Ray) -> Option<std::ops::Range<f64>> {
        let mut kept = 0.0..f64::INFINITY;
        for section in sections {
            let (start, slope) = (section.beyond(ray.at(0.0)), section.normal.dot(ray.direction()));
            if slope < 0.0 {
                kept.start = f64::max(kept.start, -start / slope);
            } else if slope > 0.0 {
                kept.end = kept.end.min(-start / slope);
            } else if start > 0.0 {
                return None;
            }
        }
        (kept.start <= kept.end).then_some(kept)
    }
}
