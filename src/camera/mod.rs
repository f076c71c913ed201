//! Where a picture is taken from.

mod calibration;
mod framing;

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4};

use crate::error::{Result, ensure};
use crate::spatial::Ray;
pub use calibration::Intrinsics;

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
    /// A point on its axis, which is at the picture's centre unless the lens is shifted.
    pub target: DVec3,
    /// The direction that points up in the picture. Looking along it, -Z or +X takes its place.
    pub up: DVec3,
    /// Perspective or orthographic.
    pub projection: Projection,
    /// Nothing closer than this along the axis is drawn. Above zero.
    pub near: f64,
    /// From its axis to the picture's centre, in picture heights, with y down. Zero is a centred lens.
    pub lens_shift: DVec2,
    /// A pixel's width over its height: the focal length along y over that along x. Usually 1.
    pub pixel_aspect: f64,
}

impl Camera {
    /// A camera with +Y up, a field of view of 60 degrees and a near plane at 0.01.
    pub fn looking_at(eye: DVec3, target: DVec3) -> Self {
        Self {
            eye,
            target,
            up: DVec3::Y,
            projection: Projection::Perspective { fov_y: 60.0 },
            near: 0.01,
            lens_shift: DVec2::ZERO,
            pixel_aspect: 1.0,
        }
    }

    /// The camera of a host's matrices, for a picture whose width over height is `aspect`.
    ///
    /// Clip space is wgpu's, with depth running either way. The lens may be off-centre, and of any handedness of view
    /// space. It is an error if the picture would be mirrored or skewed, or the near plane is oblique. An orthographic near
    /// plane that is not ahead of the eye moves the eye back; if its range holds the eye, a mirrored picture cannot be told
    /// from one that is taken from behind.
    ///
    /// Layers of glass are best told apart around the `target`, which is put within the depth range. Move it along the axis
    /// to what is looked at.
    pub fn from_matrices(view_from_world: DMat4, clip_from_view: DMat4, aspect: f64) -> Result<Self> {
        /// Matrices often come in single precision.
        const TOLERANCE: f64 = 1e-4;
        let eye = view_from_world.inverse().w_axis.truncate();
        // Each row's first three values count from the eye.
        let clip = clip_from_view * DMat4::from_mat3(DMat3::from_mat4(view_from_world));
        ensure!(
            eye.is_finite() && clip.is_finite() && aspect > 0.0,
            "the camera's matrices are singular or not finite"
        );
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip.row(row));
        let is_pinhole = w.truncate() != DVec3::ZERO;
        let unit = if is_pinhole { w.truncate().length() } else { w.w };
        let [x, y, z, w] = [x, y, z, w].map(|row| row / unit);
        let forward = if is_pinhole { w.truncate() } else { y.truncate().cross(x.truncate()).normalize() };
        let [right, up] = [x, y].map(|row| row.truncate().reject_from_normalized(forward));
        ensure!(
            forward.cross(up.normalize()).abs_diff_eq(right.normalize(), TOLERANCE)
                && (!is_pinhole || DVec3::new(x.w, y.w, w.w).abs_diff_eq(DVec3::ZERO, TOLERANCE)),
            "the camera's matrices mirror or skew the picture, or its projection moves the eye"
        );
        let on_axis = if is_pinhole {
            DVec2::new(x.truncate().dot(forward), y.truncate().dot(forward))
        } else {
            DVec2::new(x.w, y.w)
        };
        let slope = z.truncate().dot(forward);
        // Where along the axis the depth is 0, and where it is 1.
        let [first, second] =
            [0.0, 1.0].map(|depth| if is_pinhole { (z.w / (depth - slope)).abs() } else { (depth - z.w) / slope });
        let (near, far) = (first.min(second), first.max(second));
        ensure!(far > 0.0, "the camera's matrices mirror the picture, or show only what is behind the eye");
        ensure!(
            z.truncate().reject_from_normalized(forward).length() <= TOLERANCE * slope.abs(),
            "the camera's near plane is oblique"
        );
        let focus = if is_pinhole { (near * far).sqrt().min(100.0 * near) } else { 0.5 * (near + far) };
        let step_back = if near > 0.0 { 0.0 } else { (far - near) / 1000.0 - near };
        let camera = Self {
            eye: eye - forward * step_back,
            target: eye + forward * focus,
            up: up.normalize(),
            projection: match is_pinhole {
                true => Projection::Perspective { fov_y: 2.0 * up.length().recip().atan().to_degrees() },
                false => Projection::Orthographic { height: 2.0 / up.length() },
            },
            near: near + step_back,
            lens_shift: on_axis * DVec2::new(-aspect, 1.0) / 2.0,
            pixel_aspect: up.length() / (right.length() * aspect),
        };
        camera.validate().map(|()| camera)
    }

    /// The camera for one tile of a picture of this size. The tile starts at the pixel `corner`, and may reach past the edges.
    pub fn tile(self, size: DVec2, corner: DVec2, tile_size: DVec2) -> Self {
        let share = tile_size.y / size.y;
        let projection = match self.projection {
            Projection::Perspective { fov_y } => {
                Projection::Perspective { fov_y: 2.0 * ((fov_y.to_radians() / 2.0).tan() * share).atan().to_degrees() }
            }
            Projection::Orthographic { height } => Projection::Orthographic { height: height * share },
        };
        let lens_shift = (self.lens_shift * size.y + corner + (tile_size - size) / 2.0) / tile_size.y;
        Self { projection, lens_shift, ..self }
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
        let across = (pixel / size.y - 0.5 * size / size.y + self.lens_shift) * self.pixel_shape();
        self.eye + self.view_from_world().transpose() * (across * self.height_at(distance)).extend(distance)
    }

    /// Where a point shows in the picture, and its distance along the axis. None if it is before the near plane.
    pub fn project(&self, point: DVec3, size: DVec2) -> Option<(DVec2, f64)> {
        let seen = self.view_from_world() * (point - self.eye);
        let across = seen.truncate() / self.height_at(seen.z) / self.pixel_shape() - self.lens_shift;
        (seen.z >= self.near).then(|| (across * size.y + 0.5 * size, seen.z))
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
        let shift = (2.0 * self.lens_shift * DVec2::new(-1.0 / aspect, 1.0)).extend(0.0);
        DMat4::from_translation(shift)
            * DMat4::from_cols(DVec4::X * scale / aspect / self.pixel_aspect, DVec4::NEG_Y * scale, z, w)
            * DMat4::from_mat3(self.view_from_world())
            * DMat4::from_translation(-self.eye)
    }

    /// A pixel's width and height, in pixel heights.
    pub(crate) fn pixel_shape(&self) -> DVec2 {
        DVec2::new(self.pixel_aspect, 1.0)
    }

    /// Whether its axis goes through the middle of a picture of square pixels.
    pub(crate) fn is_centered(&self) -> bool {
        self.lens_shift == DVec2::ZERO && self.pixel_aspect == 1.0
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

    pub(crate) fn check_depth_range(&self, range: DepthRange) -> Result<()> {
        let (DepthRange::Reversed { far } | DepthRange::Forward { far }) = range;
        ensure!(
            far > self.near && (far.is_finite() || self.height_at(0.0) == 0.0),
            "the far plane must be beyond the near one, and finite for an orthographic camera"
        );
        Ok(())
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
        ensure!(
            self.lens_shift.abs().cmple(DVec2::splat(1e4)).all(),
            "the camera's lens shift is not finite, or over 10,000"
        );
        ensure!((1e-3..=1e3).contains(&self.pixel_aspect), "the camera's pixel aspect must be from 0.001 to 1,000");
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
