//! Fills in what every pass knows of the frame.

use glam::{DAffine3, DMat4, DVec3, Vec2, Vec3};

use super::adapter::Profile;
use super::layout::{Frame, Lens, split};
use super::shape::columns;
use super::targets::{self, Targets};
use super::view::View;
use crate::camera::{Camera, Projection};

pub(super) fn lens(camera: &Camera, height: u32, error_px: f32) -> Lens {
    let (eye_high, eye_low) = split(camera.eye);
    let focal = camera.focal_length(height);
    Lens {
        view_from_world: columns(camera.view_from_world(), DVec3::ZERO),
        eye_high,
        focal: focal as f32,
        eye_low,
        near: camera.near as f32,
        perspective: matches!(camera.projection, Projection::Perspective { .. }).into(),
        error_per_depth: (f64::from(error_px) / focal) as f32,
        padding: [0; 2],
    }
}

/// `encodes_srgb`: the colour target stores what it is given, so the shader must encode.
pub(super) fn frame(
    view: &View,
    targets: &Targets,
    camera: &Camera,
    profile: &Profile,
    instance_count: u32,
    encodes_srgb: bool,
) -> Frame {
    let (settings, capacities) = (&view.settings, &view.lists.capacities);
    let (lighting, constants) = (&settings.lighting, profile.constants(settings));
    let previous = view.previous_camera.as_ref().unwrap_or(camera);
    let previous_view_from_view = DAffine3::from_mat3_translation(
        previous.view_from_world() * camera.view_from_world().transpose(),
        previous.view_from_world() * (camera.eye - previous.eye),
    );
    let [x, y, width, height] = targets.viewport;
    // Clip space has y up.
    let viewport_scale = Vec2::new(2.0 / width, -2.0 / height);
    let center_offset = (targets.size.as_vec2() - Vec2::new(width, height)) / 2.0 - Vec2::new(x, y);
    Frame {
        lens: lens(camera, targets.size.y, view.error_px()),
        previous_lens: lens(previous, targets.size.y, view.error_px()),
        previous_view_from_view: DMat4::from(previous_view_from_view).as_mat4().to_cols_array_2d(),
        pyramid_levels: std::array::from_fn(|level| targets.pyramid_levels.get(level).copied().unwrap_or_default()),
        queue_starts: capacities.queue_starts(),
        queue_capacities: capacities.queues(),
        size: targets.size.into(),
        viewport_scale: viewport_scale.into(),
        viewport_shift: (center_offset * viewport_scale).into(),
        tiles: targets::tiles(targets.size).into(),
        sun_direction: lighting.sun_direction.normalize_or(Vec3::Y).into(),
        exposure: lighting.exposure,
        sun_color: lighting.sun_color.into(),
        subpixels: profile.subpixels,
        sky_color: lighting.sky_color.into(),
        software_edge: constants.software_edge,
        ground_color: lighting.ground_color.into(),
        instance_count,
        bins_start: capacities.bins_start(),
        visible_capacity: capacities.visible(),
        has_history: view.has_history().into(),
        step_budget: constants.step_budget,
        idle_rounds: constants.idle_rounds,
        polls: constants.polls,
        debug_view: settings.debug_view as u32,
        encode_srgb: encodes_srgb.into(),
        zero: 0,
        padding: [0; 3],
    }
}
