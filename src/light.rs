//! Lamps, as in glTF's `KHR_lights_punctual`.

use glam::{DAffine3, DVec3, Vec3};

/// A light that shines from one point, or from infinitely far away.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// The way in which it shines.
    pub kind: LightKind,
    /// Linear red, green and blue: the irradiance on a surface that faces it from one unit away.
    pub color: Vec3,
    /// Where it is.
    pub position: DVec3,
    /// Where it shines to.
    pub direction: Vec3,
    /// It fades to nothing at this distance. May be infinite.
    pub range: f32,
    /// Of a point or a spot light. It makes the edges of shadows soft, and nothing within it casts any. A baked asset does not keep it.
    pub radius: f32,
}

/// The way in which a [`Light`] shines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// In all directions.
    Point,
    /// In a cone. The angles are degrees from its axis.
    Spot {
        /// Up to here it is at its brightest.
        inner_angle: f32,
        /// From here on it is dark.
        outer_angle: f32,
    },
    /// In parallel rays, equally bright everywhere.
    Directional,
}

impl Light {
    /// At the origin, shining along -Z, with no limit to its range.
    pub fn new(kind: LightKind, color: Vec3) -> Self {
        Self { kind, color, position: DVec3::ZERO, direction: Vec3::NEG_Z, range: f32::INFINITY, radius: 0.0 }
    }

    /// Moved and turned. Its brightness, range and radius stay.
    pub fn transformed(self, transform: &DAffine3) -> Self {
        let direction = transform.transform_vector3(self.direction.as_dvec3()).normalize_or_zero().as_vec3();
        Self { position: transform.transform_point3(self.position), direction, ..self }
    }
}
