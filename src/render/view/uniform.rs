//! Tells the shaders of each run what they need to know of the frame.

use glam::Vec3;

use super::{View, targets};
use crate::camera::{Camera, DepthRange};
use crate::render::culling::Culling;
use crate::render::gpu::Uploader;
use crate::render::gpu::records::{Frame, HostDepth, columns};
use crate::render::settings::ColorTarget;
use crate::render::world::World;

impl View {
    pub(in crate::render) fn upload(
        &mut self,
        uploader: &mut Uploader,
        world: &World,
        camera: &Camera,
        color: Option<&ColorTarget>,
    ) {
        self.shading.lamps.upload(uploader, &self.settings.lighting, self.selection.optics.eye);
        let mut write = |run: &Culling, frame: Frame| {
            uploader.write(&run.frame, 0, &[Frame { request_capacity: self.page_demand.capacity, ..frame }]);
        };
        write(&self.selection.culling, self.camera_uniform(world, camera, color));
        if let Some(frozen) = &self.frozen {
            write(&frozen.culling, frozen.uniform(world, &self.settings));
        }
        let shadows = &self.shading.shadows;
        if let Some(canvas) = shadows.canvas_to_draw() {
            let common = shadows.culling.uniform(canvas, world, &self.settings);
            write(&shadows.culling, Frame { shadow_lenses: shadows.lenses(), views: shadows.to_draw, ..common });
        }
    }

    fn camera_uniform(&self, world: &World, camera: &Camera, color: Option<&ColorTarget>) -> Frame {
        let (optics, previous) = (self.selection.optics, self.selection.previous_optics);
        let (lighting, shadows, temporal) = (&self.settings.lighting, &self.shading.shadows, &self.shading.temporal);
        let common = self.selection.uniform(world, &self.settings);
        let mut frame = Frame {
            cascades: shadows.seen_from(optics.eye),
            world_from_view: columns(optics.view_from_world.inverse()),
            tiles: targets::tiles(self.size).into(),
            jitter_motion: (optics.jitter - previous.jitter).as_vec2().into(),
            history_weight: temporal.history_weight,
            is_still: temporal.is_still.into(),
            sun_direction: lighting.sun_direction.normalize_or(Vec3::Y).into(),
            exposure: lighting.exposure,
            sun_color: lighting.sun_color.into(),
            sky_color: lighting.sky_color.into(),
            ground_color: lighting.ground_color.into(),
            debug_view: self.settings.debug_view as u32,
            error_per_depth: common.lens.error_per_depth,
            cascade_count: shadows.count(),
            shadow_side: shadows.side(),
            light_count: lighting.lights.len() as u32,
            focus: camera.eye.distance(camera.target) as f32,
            ..common
        };
        if self.frozen.is_some() {
            // The frozen camera has chosen the levels, so no error is too large here.
            frame.lens.error_per_depth = 1e18;
        }
        if let Some(color) = color {
            frame.encode_srgb = color.needs_encoding().into();
            frame.target_origin = color.origin.into();
            frame.host_depth = host_depth(camera, color);
        }
        frame
    }
}

fn host_depth(camera: &Camera, color: &ColorTarget) -> HostDepth {
    let range = color.depth.map(|(_, range)| range);
    let [offset, slope] = range.map_or([0.0; 2], |range| camera.depth_terms(range).map(|term| term as f32));
    let far = matches!(range, Some(DepthRange::Forward { .. })).into();
    HostDepth { offset, slope, far, keeps_background: color.keeps_background.into() }
}
