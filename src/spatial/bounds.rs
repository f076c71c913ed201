//! Axis-aligned boxes in world precision.

use glam::{BVec3, DAffine3, DVec3};

/// An axis-aligned box. Collect one from an iterator of points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest coordinates.
    pub min: DVec3,
    /// The highest coordinates.
    pub max: DVec3,
}

impl Bounds {
    /// The box that holds no point.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// Whether it holds no point.
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The middle; the origin for an empty box.
    pub fn center(&self) -> DVec3 {
        if self.is_empty() { DVec3::ZERO } else { (self.min + self.max) / 2.0 }
    }

    /// The extent along each axis; zero for an empty box.
    pub fn size(&self) -> DVec3 {
        (self.max - self.min).max(DVec3::ZERO)
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether the two have a point in common.
    pub fn touches(&self, other: &Self) -> bool {
        self.min.max(other.min).cmple(self.max.min(other.max)).all()
    }

    /// How far a point is from it; zero within.
    pub fn distance(&self, point: DVec3) -> f64 {
        (self.min - point).max(point - self.max).max(DVec3::ZERO).length()
    }

    /// Moved out by `margin` on every side.
    pub fn grown(&self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The box around this one's corners after `transform`.
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        // Each axis adds its lesser end to the one corner, and its greater end to the other (Arvo, 1990).
        let ends = [0, 1, 2].map(|axis| [self.min, self.max].map(|corner| transform.matrix3.col(axis) * corner[axis]));
        let sum = |pick: fn(DVec3, DVec3) -> DVec3| {
            ends.iter().map(|&[a, b]| pick(a, b)).sum::<DVec3>() + transform.translation
        };
        Self { min: sum(DVec3::min), max: sum(DVec3::max) }
    }

    /// At least how far two transforms take any of its points from each other.
    pub(crate) fn furthest_apart(&self, a: &DAffine3, b: &DAffine3) -> f64 {
        let of_center = a.transform_point3(self.center()) - b.transform_point3(self.center());
        (of_center.abs() + (a.matrix3 - b.matrix3).abs() * self.size() / 2.0).length()
    }

    pub(crate) fn corners(&self) -> [DVec3; 8] {
        let (min, max) = if self.is_empty() { (DVec3::ZERO, DVec3::ZERO) } else { (self.min, self.max) };
        std::array::from_fn(|i| DVec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), max, min))
    }
}

impl FromIterator<DVec3> for Bounds {
    fn from_iter<I: IntoIterator<Item = DVec3>>(points: I) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }
}
