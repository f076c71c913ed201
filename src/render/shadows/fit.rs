//! Which squares of the sun's view the cascades must cover.

use glam::{DAffine3, DVec2, DVec3};

use crate::camera::{Camera, Projection};
use crate::render::gpu::layout::CASCADES;
use crate::spatial::Bounds;

/// Each cascade reaches at most this many times as far as the one before.
const MOST_RATIO: f64 = 3.5;
/// A square is this much wider than is needed, so that the camera can move before it is drawn again.
const MARGIN: f64 = 1.2;
/// One that has become this much wider is drawn again too.
const MOST_WASTE: f64 = 1.8;

/// Across the sun's rays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Square {
    pub center: DVec2,
    pub half_side: f64,
}

impl Square {
    /// Its side is one of a fixed series, and its centre is on a texel's corner. So a shadow's texels stay put as the camera moves.
    pub fn around(needed: Self, texels: u32) -> Self {
        let half_side = ((4.0 * (MARGIN * needed.half_side).log2()).ceil() / 4.0).exp2();
        let texel = 2.0 * half_side / f64::from(texels);
        Self { center: (needed.center / texel).round() * texel, half_side }
    }

    pub fn serves(self, needed: Self) -> bool {
        // The filter needs a rim.
        (needed.center - self.center).abs().max_element() + needed.half_side <= 0.97 * self.half_side
            && self.half_side <= MOST_WASTE * needed.half_side
    }

    pub fn touches(self, bounds: &Bounds) -> bool {
        (bounds.center().truncate() - self.center).abs().cmple(bounds.size().truncate() / 2.0 + self.half_side).all()
    }
}

/// From near to far. `scene` is in the world.
pub(super) fn needed(
    camera: &Camera,
    aspect: f64,
    scene: Bounds,
    sun_from_world: &DAffine3,
    distance: f64,
) -> Vec<Square> {
    let forward = (camera.target - camera.eye).normalize();
    let (middle, reach) = ((scene.center() - camera.eye).dot(forward), scene.size().dot(forward.abs()) / 2.0);
    let (near, far) = ((middle - reach).max(camera.near), (middle + reach).min(distance));
    if scene.is_empty() || far < near {
        return Vec::new();
    }
    let ratio = (far / near).powf(1.0 / f64::from(CASCADES)).min(MOST_RATIO);
    let (whole, mut start, mut squares) = (scene.transformed(sun_from_world), near, Vec::new());
    for later in (0..CASCADES as i32).rev() {
        let end = far / ratio.powi(later);
        let (center, radius) = sphere_around(camera, aspect, std::mem::replace(&mut start, end), end);
        let center = sun_from_world.transform_point3(center);
        let (low, high) = ((center - radius).max(whole.min).truncate(), (center + radius).min(whole.max).truncate());
        let half_side = (high - low).max_element() / 2.0;
        squares.extend(
            (low.cmple(high).all() && half_side.is_normal())
                .then_some(Square { center: low.midpoint(high), half_side }),
        );
        if (low, high) == (whole.min.truncate(), whole.max.truncate()) {
            break;
        }
    }
    squares
}

/// The centre and the radius of a sphere around a slice of the view. The radius is the same whichever way the camera turns.
fn sphere_around(camera: &Camera, aspect: f64, start: f64, end: f64) -> (DVec3, f64) {
    if !camera.is_centered() {
        let size = DVec2::new(aspect, 1.0);
        let corners = [start, end].map(|depth| {
            [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| camera.unproject(corner * size, size, depth))
        });
        let center = camera.unproject(size / 2.0, size, start.midpoint(end));
        return (center, corners.as_flattened().iter().map(|corner| corner.distance(center)).fold(0.0, f64::max));
    }
    let (depth, to_corner) = match camera.projection {
        Projection::Perspective { fov_y } => {
            let slope = (fov_y.to_radians() / 2.0).tan() * aspect.hypot(1.0);
            ((start.midpoint(end) * (1.0 + slope * slope)).min(end), slope * end)
        }
        Projection::Orthographic { height } => (start.midpoint(end), height / 2.0 * aspect.hypot(1.0)),
    };
    (camera.eye + (camera.target - camera.eye).normalize() * depth, DVec3::new(to_corner, end - depth, 0.0).length())
}
