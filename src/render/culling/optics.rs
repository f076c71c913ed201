//! A camera as the shaders see it.

use glam::{DMat3, DVec2, DVec3};

use crate::camera::{Camera, Projection};
use crate::render::gpu::records::{Lens, columns, split};
use crate::section::Section;

/// A lens in double precision.
#[derive(Clone, Copy, Default)]
pub(crate) struct Optics {
    pub eye: DVec3,
    pub view_from_world: DMat3,
    pub focal: f64,
    pub near: f64,
    pub is_perspective: bool,
    /// How far the picture is moved, in pixels. The eye or the matrix holds that already.
    pub jitter: DVec2,
    /// For a lens that is off-centre or has oblong pixels: the most that the matrix stretches x or y, and at least 1.
    pub skew: Option<f64>,
}

impl Optics {
    /// Shaders know one focal length and a centred axis. As a shear, a squeeze or a step aside, all else costs them nothing.
    pub fn of(camera: &Camera, height: u32, jitter: DVec2) -> Self {
        let focal_lengths = camera.focal_length(height) / camera.pixel_shape();
        let focal = focal_lengths.max_element();
        let squeeze = focal_lengths / focal;
        let shift = camera.lens_shift * f64::from(height);
        let offset = (jitter - shift) / focal;
        let is_perspective = matches!(camera.projection, Projection::Perspective { .. });
        let (shear, step) = if is_perspective { (offset, DVec2::ZERO) } else { (DVec2::ZERO, offset / squeeze) };
        let turn = camera.view_from_world();
        Self {
            eye: camera.eye - turn.transpose() * step.extend(0.0),
            view_from_world: DMat3::from_cols(DVec3::X * squeeze.x, DVec3::Y * squeeze.y, shear.extend(1.0)) * turn,
            focal,
            near: camera.near,
            is_perspective,
            jitter,
            skew: (!camera.is_centered()).then(|| squeeze.x.hypot(shear.x).max(squeeze.y.hypot(shear.y)).max(1.0)),
        }
    }

    /// Each as a plane from the eye, whose first three numbers multiply a position in the axes that `from_world` leads to.
    pub fn planes(&self, sections: &[Section], from_world: DMat3) -> [[f32; 4]; Section::MOST] {
        let for_normals = from_world.inverse().transpose();
        let plane = |section: &Section| (for_normals * section.normal()).extend(section.beyond(self.eye));
        std::array::from_fn(|number| sections.get(number).map_or([0.0; 4], |section| plane(section).as_vec4().into()))
    }

    pub fn lens(&self, error_px: f32) -> Lens {
        let (eye_high, eye_low) = split(self.eye);
        Lens {
            view_from_world: columns(self.view_from_world),
            eye_high,
            focal: self.focal as f32,
            eye_low,
            near: self.near as f32,
            perspective: self.is_perspective.into(),
            error_per_depth: (f64::from(error_px) / self.focal) as f32,
            stretch: self.skew.unwrap_or(1.0) as f32,
            is_skewed: self.skew.is_some().into(),
        }
    }
}
