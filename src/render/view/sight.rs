//! How closely a view looks at a part of the world, as far as the CPU can tell ahead of a frame.

use glam::{DAffine3, DVec2, DVec3};

use super::View;
use crate::camera::Camera;
use crate::render::culling::Optics;
use crate::spatial::Bounds;

impl View {
    /// For a box in the world: how many allowed errors one unit in it, or in its shadow, may span. None if neither is in the picture.
    ///
    /// `world` is the box around all instances.
    pub(in crate::render) fn sight(&self, camera: &Camera, world: Bounds) -> impl Fn(Bounds) -> Option<f64> + use<> {
        let (settings, optics) = (&self.settings, Optics::of(camera, self.size.y, DVec2::ZERO));
        let (shadows, lighting) = (&settings.shadows, &settings.lighting);
        // There is no telling where those shadows fall, or how large they are.
        let has_any_shadows = self.shading.receivers.is_some() || (shadows.lamps > 0 && !lighting.lights.is_empty());
        let sees_all = (shadows.enabled && has_any_shadows) || settings.frozen_camera.is_some();
        let away = if shadows.enabled { -lighting.sun_direction.as_dvec3().normalize_or_zero() } else { DVec3::ZERO };
        let (tangents, error) = ((self.size.as_dvec2() / 2.0 + 1.0) / optics.focal, f64::from(settings.error_px));
        let view_from_world = DAffine3::from_mat3(optics.view_from_world) * DAffine3::from_translation(-optics.eye);
        move |bounds| {
            let Bounds { min, max } = with_shadow(bounds, away, world).transformed(&view_from_world);
            let divisor = |z: f64| if optics.is_perspective { z.max(optics.near) } else { 1.0 };
            let off_axis = min.truncate().max(-max.truncate());
            let is_in_picture = max.z >= optics.near && off_axis.cmple(tangents * divisor(max.z)).all();
            let in_picture = is_in_picture.then(|| optics.focal / (divisor(min.z) * error));
            if sees_all { Some(f64::INFINITY) } else { in_picture }
        }
    }
}

/// The shadow ends where it leaves the world's box. Only the floor lies beyond that, level with its bottom.
fn with_shadow(bounds: Bounds, away: DVec3, world: Bounds) -> Bounds {
    let world = world.union(bounds);
    let length = if away.y < 0.0 { (world.min.y - bounds.max.y) / away.y } else { world.size().length() };
    let shift = away * length.min(1e18);
    bounds.union(Bounds { min: bounds.min + shift, max: bounds.max + shift })
}
