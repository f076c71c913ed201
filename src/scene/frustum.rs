//! Finding what a camera may see.

use glam::{DVec2, DVec3, DVec4, Vec4Swizzles};

use crate::camera::{Camera, Projection};
use crate::spatial::{Bounds, ElementId, Octree};

/// What a camera can see.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    eye: DVec3,
    /// Each points inward, and counts from the eye.
    planes: [DVec4; 5],
}

impl Frustum {
    /// For a picture whose width over height is `aspect`.
    pub fn of(camera: &Camera, aspect: f64) -> Self {
        let axes = camera.view_from_world().transpose();
        let (slope, offset) = match camera.projection {
            Projection::Perspective { fov_y } => ((fov_y.to_radians() / 2.0).tan(), 0.0),
            Projection::Orthographic { height } => (0.0, height / 2.0),
        };
        // The picture reaches this many half heights from the axis.
        let [low, high] =
            [-1.0, 1.0].map(|way| (DVec2::new(aspect, 1.0) * way + 2.0 * camera.lens_shift) * camera.pixel_shape());
        let side = |inward: DVec3, width: f64| (inward + axes.z_axis * slope * width).extend(offset * width);
        let near = axes.z_axis.extend(-camera.near);
        Self {
            eye: camera.eye,
            planes: [
                near,
                side(axes.x_axis, -low.x),
                side(-axes.x_axis, high.x),
                side(axes.y_axis, -low.y),
                side(-axes.y_axis, high.y),
            ],
        }
    }

    /// False if the box lies wholly beyond one of the frustum's planes. A box near an edge may pass without being seen.
    pub fn may_see(&self, bounds: &Bounds) -> bool {
        let innermost =
            |plane: &DVec4| DVec3::select(plane.xyz().cmpge(DVec3::ZERO), bounds.max, bounds.min) - self.eye;
        self.planes.iter().all(|plane| plane.dot(innermost(plane).extend(1.0)) >= 0.0)
    }
}

impl<T> Octree<T> {
    /// The elements whose boxes the frustum [may see](Frustum::may_see), in no order.
    pub fn in_frustum(&self, frustum: Frustum) -> impl Iterator<Item = (ElementId, &T)> {
        self.passing(move |bounds| frustum.may_see(bounds))
    }
}
