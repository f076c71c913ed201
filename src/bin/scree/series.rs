//! What serves a series of unrelated views of one scene, as a data set or a Python program takes them.

use scree::glam::{DQuat, Quat, UVec2, Vec3};
use scree::headless::Gpu;
use scree::{AntiAliasing, Camera, Output, Outputs, Sky, Statistics, ViewSettings};

use crate::arguments::{Background, Drawing, Space};

pub const USUAL_SIZE: UVec2 = UVec2::splat(512);
/// In the camera's axes: from the upper left, and so far in front that little of what shows is in shade.
const KEY_LIGHT: Vec3 = Vec3::new(-0.45, 0.55, 0.7);

/// Gives the flags that the user has left open the defaults of a series.
pub fn fill_in(drawing: &mut Drawing) {
    drawing.aa.get_or_insert(AntiAliasing::Spatial);
    drawing.lights.background.get_or_insert(Background::Transparent);
    drawing.spares_cache = true;
}

/// Those of one view. `light` is what the user has chosen for the light to stand still in.
pub fn settings_for(camera: &Camera, common: &ViewSettings, drawing: &Drawing, light: Option<Space>) -> ViewSettings {
    let mut settings = common.clone();
    let lighting = &mut settings.lighting;
    // A surface must not be brighter in one view because the rest of that is dark.
    lighting.adapts_exposure = false;
    let has_own_sun = drawing.lights.sun.is_some();
    let is_studio = lighting.sky == Sky::Studio && lighting.environment.is_none();
    if light.unwrap_or(if is_studio && !has_own_sun { Space::Camera } else { Space::World }) == Space::Camera {
        let turn: Quat = DQuat::from_mat3(&camera.world_from_camera().matrix3).as_quat().normalize();
        lighting.surroundings_turn = turn;
        lighting.sun_direction = turn * if is_studio && !has_own_sun { KEY_LIGHT } else { lighting.sun_direction };
    }
    settings
}

/// Whether the views that follow should cull what is hidden. Its second pass costs more than a small model's triangles do.
pub fn is_worth_occlusion(latest: &Statistics) -> bool {
    latest.source_triangles > 100_000
}

/// Why a device is of no more use, if it is not. It tells of its loss only when it is polled.
pub fn failure_of(gpu: &Gpu) -> Option<scree::Error> {
    _ = gpu.device.poll(scree::wgpu::PollType::Poll);
    gpu.check().err()
}

/// What a view must write to give these.
pub fn outputs_for(arrays: &[Output]) -> Outputs {
    let mut outputs = Outputs::default();
    outputs.depth = arrays.contains(&Output::Depth);
    outputs.instances = arrays.contains(&Output::Instances);
    outputs.g_buffer = arrays.contains(&Output::Normal) || arrays.contains(&Output::Albedo);
    outputs
}
