//! Cameras as computer vision describes them: a pose, and a lens in pixels.

use glam::{DAffine3, DMat3, DVec2, DVec3, UVec2};

use super::{Camera, Projection};
use crate::error::{Result, ensure};

/// How far a pose's axes may be from unit length and right angles. Files often have few digits.
const POSE_TOLERANCE: f64 = 1e-3;

/// A lens in pixels, and the size of its picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Intrinsics {
    /// The picture's width and height.
    pub size: UVec2,
    /// The focal lengths along x and y. Of an orthographic lens, the pixels to a unit of the world.
    pub focal: DVec2,
    /// Where the axis meets the picture, from its top left corner. Pixel centres lie at halves; OpenCV's values are 0.5 less.
    pub center: DVec2,
    /// Whether its rays are parallel.
    pub is_orthographic: bool,
}

impl Intrinsics {
    /// A pinhole.
    pub fn new(size: UVec2, focal: DVec2, center: DVec2) -> Self {
        Self { size, focal, center, is_orthographic: false }
    }
}

impl Camera {
    /// The camera with this lens at a pose, whose x is right and y up, and which looks along its -z.
    ///
    /// Its target is one unit away and its near plane at 0.01; set both to suit the scene.
    pub fn calibrated(lens: Intrinsics, world_from_camera: &DAffine3) -> Result<Self> {
        let axes = world_from_camera.matrix3;
        ensure!(
            (axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, POSE_TOLERANCE) && axes.determinant() > 0.0,
            "a camera's pose may only turn and move it, but this one scales, skews or mirrors"
        );
        ensure!(lens.size.min_element() > 0, "a camera's picture must have pixels");
        ensure!(lens.focal.cmpgt(DVec2::ZERO).all(), "a camera's focal lengths must be above 0");
        let (size, eye) = (lens.size.as_dvec2(), world_from_camera.translation);
        let height = size.y / lens.focal.y;
        let camera = Self {
            up: axes.y_axis,
            projection: match lens.is_orthographic {
                true => Projection::Orthographic { height },
                false => Projection::Perspective { fov_y: 2.0 * (0.5 * height).atan().to_degrees() },
            },
            lens_shift: (0.5 * size - lens.center) / size.y,
            pixel_aspect: lens.focal.y / lens.focal.x,
            ..Self::looking_at(eye, eye - axes.z_axis.normalize())
        };
        camera.validate().map(|()| camera)
    }

    /// Its lens, in a picture of this size.
    pub fn intrinsics(&self, size: UVec2) -> Intrinsics {
        Intrinsics {
            size,
            focal: self.focal_length(size.y) / self.pixel_shape(),
            center: 0.5 * size.as_dvec2() - self.lens_shift * f64::from(size.y),
            is_orthographic: matches!(self.projection, Projection::Orthographic { .. }),
        }
    }

    /// Its pose, as [`Camera::calibrated`] takes it.
    pub fn world_from_camera(&self) -> DAffine3 {
        let flip = DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0));
        DAffine3::from_mat3_translation(self.view_from_world().transpose() * flip, self.eye)
    }
}
