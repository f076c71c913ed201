//! Fills in what every pass knows of the frame.

use bytemuck::Zeroable;
use glam::{DAffine3, DMat4, DVec3, Vec2, Vec3};

use super::adapter::Profile;
use super::culling::Culling;
use super::records::{Frame, Lens};
use super::shape::columns;
use super::targets::{self, Canvas, Targets};
use super::view::View;
use crate::camera::Camera;

/// What culling and rasterising need, but for the lenses.
fn common(view: &View, culling: &Culling, canvas: &Canvas, profile: &Profile, instance_count: u32) -> Frame {
    let (capacities, constants) = (&culling.lists.capacities, profile.constants(&view.settings));
    let [x, y, width, height] = canvas.viewport;
    // Clip space has y up.
    let viewport_scale = Vec2::new(2.0 / width, -2.0 / height);
    let center_offset = (canvas.size().as_vec2() - Vec2::new(width, height)) / 2.0 - Vec2::new(x, y);
    Frame {
        queue_starts: capacities.queue_starts(),
        queue_capacities: capacities.queues(),
        size: canvas.size().into(),
        viewport_scale: viewport_scale.into(),
        viewport_shift: (center_offset * viewport_scale).into(),
        subpixels: profile.subpixels,
        software_edge: constants.software_edge,
        instance_count,
        bins_start: capacities.bins_start(),
        visible_capacity: capacities.visible(),
        step_budget: constants.step_budget,
        idle_rounds: constants.idle_rounds,
        polls: constants.polls,
        all_opaque: view.settings.all_opaque.into(),
        ..Frame::zeroed()
    }
}

pub(super) fn for_shadows(view: &View, canvas: &Canvas, profile: &Profile, instance_count: u32) -> Frame {
    Frame {
        shadow_lenses: view.shadows.lenses(),
        views: view.shadows.to_draw,
        ..common(view, &view.shadows.culling, canvas, profile, instance_count)
    }
}

pub(super) fn for_camera(
    view: &View,
    targets: &Targets,
    camera: &Camera,
    profile: &Profile,
    instance_count: u32,
) -> Frame {
    let (lighting, optics, error_px) =
        (&view.settings.lighting, view.optics(camera), view.culling.attempt(view.settings.error_px).error);
    let lens = optics.lens(error_px);
    let previous = view.previous_optics.unwrap_or(optics);
    let previous_view_from_view = DAffine3::from_mat3_translation(
        previous.view_from_world * optics.view_from_world.inverse(),
        previous.view_from_world * (optics.eye - previous.eye),
    );
    Frame {
        // The frozen camera has chosen the levels, so no error is too large here.
        lens: Lens { error_per_depth: if view.frozen.is_some() { 1e18 } else { lens.error_per_depth }, ..lens },
        previous_lens: previous.lens(error_px),
        cascades: view.shadows.seen_from(optics.eye),
        previous_view_from_view: DMat4::from(previous_view_from_view).as_mat4().to_cols_array_2d(),
        world_from_view: columns(optics.view_from_world.inverse(), DVec3::ZERO),
        pyramid_levels: std::array::from_fn(|level| targets.pyramid_levels.get(level).copied().unwrap_or_default()),
        tiles: targets::tiles(targets.size).into(),
        jitter_motion: (optics.jitter - previous.jitter).as_vec2().into(),
        history_weight: view.temporal.history_weight,
        is_still: view.temporal.is_still.into(),
        sun_direction: lighting.sun_direction.normalize_or(Vec3::Y).into(),
        exposure: lighting.exposure,
        sun_color: lighting.sun_color.into(),
        sky_color: lighting.sky_color.into(),
        ground_color: lighting.ground_color.into(),
        has_history: view.has_history().into(),
        debug_view: view.settings.debug_view as u32,
        views: 1,
        error_per_depth: lens.error_per_depth,
        cascade_count: view.shadows.count(),
        shadow_side: view.shadows.side(),
        light_count: lighting.lights.len() as u32,
        focus: camera.eye.distance(camera.target) as f32,
        ..common(view, &view.culling, &targets.canvas, profile, instance_count)
    }
}
