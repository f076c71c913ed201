//! The lights that cast a view's shadows, as the shaders see them.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{DMat3, DVec3, UVec2, Vec3};

use crate::camera::Camera;
use crate::light::{Light, LightKind};
use crate::render::culling::Optics;
use crate::render::gpu::layout::{SHADOW_BORDER, SHADOW_PAGE_SIDE, SUN_LEVELS};
use crate::render::gpu::records::{ShadowLight, SunLevel, split};
use crate::render::settings::{Lighting, ViewSettings};
use crate::section::Section;
use crate::spatial::Bounds;

pub(super) const PAGE_SPAN: u32 = SHADOW_PAGE_SIDE - 2 * SHADOW_BORDER;
/// Below this irradiance, a lamp's shadow hardly shows.
const FAINT: f32 = 0.02;

/// All that a page depends on, beside its light and the instances.
#[derive(Clone, Copy, Hash)]
pub(super) struct Casting {
    error_bits: u32,
    all_opaque: bool,
    layers: u32,
    sections: [[u64; 4]; Section::MOST],
}

impl Casting {
    pub fn new(settings: &ViewSettings, error_texels: f32) -> Self {
        let bits = |section: &Section| section.normal().extend(section.distance()).to_array().map(f64::to_bits);
        let sections = std::array::from_fn(|number| settings.sections.get(number).map_or([0; 4], bits));
        Self { error_bits: error_texels.to_bits(), all_opaque: settings.all_opaque, layers: settings.layers, sections }
    }

    fn id_with(self, numbers: &[f64]) -> [u32; 2] {
        let mut hasher = DefaultHasher::new();
        (self, bytemuck::cast_slice::<f64, u64>(numbers)).hash(&mut hasher);
        bytemuck::cast(hasher.finish())
    }

    pub fn sun(self, lighting: &Lighting, eye: DVec3) -> ShadowLight {
        let (eye_high, eye_low) = split(eye);
        ShadowLight {
            eye_high,
            near: -3e38,
            eye_low,
            empty_depth: -1e30,
            id: self.id_with(&toward_sun(lighting).to_array()),
            radius: (within(lighting.sun_size, 90.0) / 2.0).to_radians().tan(),
            padding: 0,
        }
    }

    pub fn lamp(self, light: &Light) -> ShadowLight {
        let (eye_high, eye_low) = split(light.position);
        let radius = within(light.radius, 1e18);
        // A power of two, so that a lamp that flickers keeps its pages.
        let near = radius.max((1e-4 * reach(light)).log2().floor().exp2());
        let empty_depth = near / light.range.abs();
        let DVec3 { x, y, z } = light.position;
        let id = self.id_with(&[x, y, z, near.into(), empty_depth.into()]);
        ShadowLight { eye_high, near, eye_low, empty_depth, id, radius, padding: 0 }
    }
}

fn within(size: f32, most: f32) -> f32 {
    if size > 0.0 { size.min(most) } else { 0.0 }
}

fn toward_sun(lighting: &Lighting) -> DVec3 {
    lighting.sun_direction.normalize_or(Vec3::Y).as_dvec3()
}

pub(super) fn sun_from_world(lighting: &Lighting) -> DMat3 {
    Camera::looking_at(toward_sun(lighting), DVec3::ZERO).view_from_world()
}

/// How far its light matters.
fn reach(light: &Light) -> f32 {
    light.range.abs().min((light.color.max_element() / FAINT).sqrt())
}

/// The numbers of those that cast shadows: the ones whose light looks largest in the picture.
pub(super) fn casting_lamps(settings: &ViewSettings, optics: &Optics, size: UVec2) -> Vec<usize> {
    let prominence = |light: &Light| {
        let is_usable = light.kind != LightKind::Directional
            && light.color.is_finite()
            && light.color.max_element() > 0.0
            && light.position.is_finite()
            && light.range.abs() > 0.0;
        let (center, range) = (optics.view_from_world * (light.position - optics.eye), f64::from(light.range.abs()));
        let divisor = |z: f64| if optics.is_perspective { z.max(optics.near) } else { 1.0 };
        let half_view = size.as_dvec2() / 2.0 / optics.focal * divisor(center.z + range);
        let beyond = center.truncate().abs() - half_view - range * optics.skew.unwrap_or(1.0);
        let may_be_seen = range.is_infinite() || (center.z + range > 0.0 && beyond.max_element() <= 0.0);
        (is_usable && may_be_seen).then(|| f64::from(reach(light)) / divisor(light.position.distance(optics.eye)))
    };
    let lights = settings.lighting.lights.iter().enumerate();
    let mut ranked: Vec<(usize, f64)> =
        lights.filter_map(|(number, light)| Some((number, prominence(light)?))).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.into_iter().take(settings.shadows.lamps as usize).map(|(number, _)| number).collect()
}

/// The exponent of the sun's finest texels, and all its levels. `widest_texel` is in pixels.
pub(super) fn sun_levels(
    sun_from_world: DMat3,
    optics: &Optics,
    widest_texel: f64,
    scene: Bounds,
) -> (i32, [SunLevel; SUN_LEVELS as usize]) {
    // A large sun's texels are up to eight times as wide.
    const SPARE_LEVELS: i32 = 4;
    let exponent_at =
        |z: f64| (widest_texel * if optics.is_perspective { z } else { 1.0 } / optics.focal).log2().floor() as i32;
    let far = if scene.is_empty() { optics.near } else { scene.center().distance(optics.eye) + scene.size().length() };
    let finest_that_reaches = exponent_at(far).saturating_add(SPARE_LEVELS - SUN_LEVELS as i32);
    let first = exponent_at(optics.near).max(finest_that_reaches).clamp(-100, 90);
    let eye = (sun_from_world * optics.eye).truncate();
    let levels = std::array::from_fn(|level| {
        let pages = eye / f64::from(first + level as i32).exp2() / f64::from(PAGE_SPAN);
        SunLevel {
            // Pages that lie 2^32 apart share a name, and no view sees both.
            eye_page: pages.floor().as_i64vec2().as_ivec2().into(),
            eye_texel: (pages.fract_gl() * f64::from(PAGE_SPAN)).as_vec2().into(),
        }
    });
    (first, levels)
}
