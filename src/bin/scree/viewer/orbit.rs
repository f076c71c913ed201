//! A camera that turns about its target.

use scree::glam::{DQuat, DVec2, DVec3};
use scree::{Camera, Projection};

/// Radians from straight up or down, where the picture's up would flip.
const POLE_GAP: f64 = 0.01;

/// `drag` is in picture heights, with y down.
pub fn turn(camera: &mut Camera, drag: DVec2) {
    let offset = camera.eye - camera.target;
    let from_pole = offset.angle_between(DVec3::Y);
    let wanted = (from_pole - drag.y * std::f64::consts::PI).clamp(POLE_GAP, std::f64::consts::PI - POLE_GAP);
    let rotation = DQuat::from_rotation_y(-drag.x * std::f64::consts::PI)
        * DQuat::from_axis_angle(right(camera), wanted - from_pole);
    camera.eye = camera.target + rotation * offset;
}

/// Moves the camera so that what is at the target's distance follows the pointer.
pub fn pan(camera: &mut Camera, drag: DVec2) {
    let offset = camera.eye - camera.target;
    let height = match camera.projection {
        Projection::Perspective { fov_y } => 2.0 * offset.length() * (fov_y.to_radians() / 2.0).tan(),
        Projection::Orthographic { height } => height,
        _ => offset.length(),
    };
    let shift = (offset.normalize().cross(right(camera)) * drag.y - right(camera) * drag.x) * height;
    camera.eye += shift;
    camera.target += shift;
}

/// Moves closer by some clicks of the wheel.
pub fn zoom(camera: &mut Camera, clicks: f64) {
    let (factor, mut closer) = (0.85f64.powf(clicks), *camera);
    match &mut closer.projection {
        Projection::Orthographic { height } => *height *= factor,
        _ => closer.eye = camera.target + (camera.eye - camera.target) * factor,
    }
    closer.near = closer.near.min(closer.eye.distance(closer.target) / 100.0);
    if closer.validate().is_ok() {
        *camera = closer;
    }
}

fn right(camera: &Camera) -> DVec3 {
    DVec3::Y.cross(camera.eye - camera.target).normalize_or(DVec3::X)
}
