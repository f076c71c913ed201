//! Where a picture is taken from.

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4};

use crate::error::{Result, ensure};
use crate::spatial::{Bounds, Ray};

/// How a camera maps the world to the picture. Neither kind has a far plane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// A pinhole.
    Perspective {
        /// The vertical field of view in degrees, between 0 and 180.
        fov_y: f64,
    },
    /// Parallel rays.
    Orthographic {
        /// World units from the picture's bottom to its top.
        height: f64,
    },
}

/// What the values in a host's depth buffer mean.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum DepthRange {
    /// 1 at the camera's near plane, and 0 at the far one.
    Reversed {
        /// Its distance. It may be infinite for a pinhole.
        far: f64,
    },
    /// 0 at the camera's near plane, and 1 at the far one.
    Forward {
        /// Its distance. It may be infinite for a pinhole.
        far: f64,
    },
}

/// A camera in a right-handed world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it stands.
    pub eye: DVec3,
    /// The point at the picture's centre.
    pub target: DVec3,
    /// The direction that points up in the picture. Looking along it, -Z or +X takes its place.
    pub up: DVec3,
    /// Perspective or orthographic.
    pub projection: Projection,
    /// Nothing closer than this along the axis is drawn. Above zero.
    pub near: f64,
}

impl Camera {
    /// A camera with +Y up, a field of view of 60 degrees and a near plane at 0.01.
    pub fn looking_at(eye: DVec3, target: DVec3) -> Self {
        Self { eye, target, up: DVec3::Y, projection: Projection::Perspective { fov_y: 60.0 }, near: 0.01 }
    }

    /// A camera that shows all of `bounds` in a picture whose width over height is `aspect`.
    ///
    /// An orthographic projection keeps its height, and so may show less.
    pub fn framing(bounds: Bounds, projection: Projection, aspect: f64) -> Self {
        let radius = if bounds.size().length() > 0.0 { bounds.size().length() / 2.0 } else { 1.0 };
        let backward = DVec3::new(0.45, 0.4, 0.8).normalize();
        let view_from_world = Self::looking_at(backward, DVec3::ZERO).view_from_world();
        let distance = match projection {
            Projection::Perspective { fov_y } => {
                let slope = (fov_y.to_radians() / 2.0).tan() / 1.08;
                let corners = bounds.corners().map(|corner| view_from_world * (corner - bounds.center()));
                corners.iter().map(|c| (c.x.abs() / aspect).max(c.y.abs()) / slope - c.z).fold(1.1 * radius, f64::max)
            }
            Projection::Orthographic { .. } => 2.0 * radius,
        };
        let target = bounds.center();
        Self { projection, near: radius / 1000.0, ..Self::looking_at(target + backward * distance, target) }
    }

    /// Moved and turned. Its lens stays.
    pub fn transformed(self, transform: &DAffine3) -> Self {
        let (eye, target) = (transform.transform_point3(self.eye), transform.transform_point3(self.target));
        Self { eye, target, up: transform.transform_vector3(self.up), ..self }
    }

    /// The ray through a place in a picture of this size, counted from its top left corner. It starts on the near plane.
    pub fn ray(&self, pixel: DVec2, size: DVec2) -> Ray {
        let start = self.unproject(pixel, size, self.near);
        Ray::new(start, self.unproject(pixel, size, self.near + self.eye.distance(self.target)) - start)
    }

    /// The point that shows at a place in the picture, and is `distance` along the camera's axis.
    pub fn unproject(&self, pixel: DVec2, size: DVec2, distance: f64) -> DVec3 {
        self.eye
            + self.view_from_world().transpose()
                * ((pixel / size.y - 0.5 * size / size.y) * self.height_at(distance)).extend(distance)
    }

    /// Where a point shows in the picture, and its distance along the axis. None if it is before the near plane.
    pub fn project(&self, point: DVec3, size: DVec2) -> Option<(DVec2, f64)> {
        let seen = self.view_from_world() * (point - self.eye);
        (seen.z >= self.near).then(|| (seen.truncate() / self.height_at(seen.z) * size.y + 0.5 * size, seen.z))
    }

    /// The world units from the picture's bottom to its top, at a distance along the axis.
    pub fn height_at(&self, distance: f64) -> f64 {
        (if matches!(self.projection, Projection::Perspective { .. }) { distance } else { 1.0 }) / self.focal_length(1)
    }

    /// The matrix with which a host's own meshes land where Scree's do, in a picture whose width over height is `aspect`.
    pub fn clip_from_world(&self, aspect: f64, depth: DepthRange) -> DMat4 {
        let ([offset, slope], scale) = (self.depth_terms(depth), 2.0 * self.focal_length(1));
        let is_pinhole = f64::from(u8::from(matches!(self.projection, Projection::Perspective { .. })));
        let (z, w) = (DVec4::new(0.0, 0.0, slope, is_pinhole), DVec4::new(0.0, 0.0, offset, 1.0 - is_pinhole));
        DMat4::from_cols(DVec4::X * scale / aspect, DVec4::NEG_Y * scale, z, w)
            * DMat4::from_mat3(self.view_from_world())
            * DMat4::from_translation(-self.eye)
    }

    /// Clip space's z is the first plus the second times the distance along the axis.
    pub(crate) fn depth_terms(&self, depth: DepthRange) -> [f64; 2] {
        let (DepthRange::Reversed { far } | DepthRange::Forward { far }) = depth;
        let is_pinhole = matches!(self.projection, Projection::Perspective { .. });
        let slope = 1.0 / if is_pinhole { 1.0 - self.near / far } else { far - self.near };
        match depth {
            DepthRange::Forward { .. } => [-slope * self.near, slope],
            DepthRange::Reversed { .. } if is_pinhole => [slope * self.near, 1.0 - slope],
            DepthRange::Reversed { .. } => [1.0 + slope * self.near, -slope],
        }
    }

    /// The rotation into view space, where x points right, y down and z forward.
    pub(crate) fn view_from_world(&self) -> DMat3 {
        let forward = (self.target - self.eye).normalize();
        let right = [self.up.normalize_or_zero(), DVec3::NEG_Z, DVec3::X]
            .map(|up| forward.cross(up))
            .into_iter()
            .find(|right| right.length() > 1e-9)
            .map_or(DVec3::X, DVec3::normalize);
        DMat3::from_cols(right, forward.cross(right), forward).transpose()
    }

    /// Pixels per world unit in a picture `height` pixels high, at distance 1 for a pinhole.
    pub(crate) fn focal_length(&self, height: u32) -> f64 {
        match self.projection {
            Projection::Perspective { fov_y } => f64::from(height) / (2.0 * (fov_y.to_radians() / 2.0).tan()),
            Projection::Orthographic { height: world_height } => f64::from(height) / world_height,
        }
    }

    /// Checks that a picture can be taken with this camera.
    pub fn validate(&self) -> Result<()> {
        let finite = self.eye.as_vec3().is_finite() && self.target.as_vec3().is_finite() && self.up.is_finite();
        ensure!(finite, "the camera's eye, target and up must be finite");
        ensure!((self.target - self.eye).try_normalize().is_some(), "the camera's eye and target are the same point");
        let positive = |value: f64| value > 0.0 && (value as f32).is_normal();
        ensure!(positive(self.near), "the camera's near distance is {}; it must be above 0", self.near);
        match self.projection {
            Projection::Perspective { fov_y } => {
                ensure!(positive(fov_y) && fov_y < 180.0, "the field of view is {fov_y}; it must be between 0 and 180");
            }
            Projection::Orthographic { height } => {
                ensure!(positive(height), "the orthographic height is {height}; it must be above 0");
            }
        }
        Ok(())
    }
}
