//! A camera or a cascade as the shaders see it.

use glam::{DMat3, DVec2, DVec3};

use super::records::{Lens, split};
use super::shape::columns;
use crate::camera::{Camera, Projection};

/// A lens in double precision.
#[derive(Clone, Copy)]
pub(super) struct Optics {
    pub eye: DVec3,
    pub view_from_world: DMat3,
    pub focal: f64,
    pub near: f64,
    pub is_perspective: bool,
    /// How far the picture is moved, in pixels. The eye or the matrix holds that already.
    pub jitter: DVec2,
}

impl Optics {
    pub fn of(camera: &Camera, height: u32, jitter: DVec2) -> Self {
        let (mut eye, mut view_from_world, focal) = (camera.eye, camera.view_from_world(), camera.focal_length(height));
        let is_perspective = matches!(camera.projection, Projection::Perspective { .. });
        // As a shear or a step aside, the jitter costs the shaders nothing.
        if is_perspective {
            view_from_world = DMat3::from_cols(DVec3::X, DVec3::Y, (jitter / focal).extend(1.0)) * view_from_world;
        } else {
            eye -= view_from_world.transpose() * (jitter / focal).extend(0.0);
        }
        Self { eye, view_from_world, focal, near: camera.near, is_perspective, jitter }
    }

    pub fn lens(&self, error_px: f32) -> Lens {
        let (eye_high, eye_low) = split(self.eye);
        Lens {
            view_from_world: columns(self.view_from_world, DVec3::ZERO),
            eye_high,
            focal: self.focal as f32,
            eye_low,
            near: self.near as f32,
            perspective: self.is_perspective.into(),
            error_per_depth: (f64::from(error_px) / self.focal) as f32,
            padding: [0; 2],
        }
    }
}
