//! Tells the shaders of each run what they need to know of the frame.

use glam::{DMat3, Vec3};

use super::{View, targets};
use crate::camera::{Camera, DepthRange};
use crate::render::culling::Culling;
use crate::render::gpu::Uploader;
use crate::render::gpu::records::{Frame, HostDepth, columns};
use crate::render::settings::{ColorTarget, Sky};
use crate::render::shadows::ShadowPool;
use crate::render::world::World;

impl View {
    pub(in crate::render) fn upload(
        &mut self,
        uploader: &mut Uploader,
        world: &World,
        pool: &mut ShadowPool,
        camera: &Camera,
        color: Option<&ColorTarget>,
    ) {
        let Self { ref settings, ref selection, ref mut shading, size, .. } = *self;
        shading.lamps.upload(uploader, &settings.lighting, &shading.shadows.lamps, selection.optics.eye);
        let receiver_depth = host_depth(camera, shading.receivers.as_ref().map(|receivers| receivers.range));
        let of_shadows = (shading.shadows.is_used).then(|| {
            shading.shadows.upload(uploader, pool, world, settings, (&selection.optics, size), receiver_depth)
        });
        let mut write = |run: &Culling, frame: Frame| {
            uploader.write(&run.frame, 0, &[Frame { request_capacity: self.page_demand.capacity, ..frame }]);
        };
        write(&self.selection.culling, self.camera_uniform(world, camera, color));
        if let Some(frozen) = &self.frozen {
            write(&frozen.culling, frozen.uniform(world, &self.settings));
        }
        if let Some(frame) = of_shadows {
            write(&self.shading.shadows.culling, frame);
        }
    }

    fn camera_uniform(&self, world: &World, camera: &Camera, color: Option<&ColorTarget>) -> Frame {
        let (optics, previous) = (self.selection.optics, self.selection.previous_optics);
        let (lighting, ambient, temporal) =
            (&self.settings.lighting, self.settings.ambient_occlusion, &self.shading.temporal);
        let common = self.selection.uniform(world, &self.settings);
        let occlusion_radius = (ambient.radius * self.whole_size().y as f32).min(targets::MOST_REACH as f32);
        let mut frame = Frame {
            world_from_view: columns(optics.view_from_world.inverse()),
            tiles: targets::tiles(self.size).into(),
            sample_phase: optics.jitter.x.rem_euclid(1.0) as f32,
            jitter_motion: (optics.jitter - previous.jitter).as_vec2().into(),
            history_weight: temporal.history_weight,
            is_still: temporal.is_still.into(),
            sun_direction: lighting.sun_direction.normalize_or(Vec3::Y).into(),
            exposure: lighting.exposure,
            surroundings_from_world: columns(DMat3::from_quat(lighting.surroundings_turn.as_dquat().inverse())),
            sun_color: lighting.sun_color.into(),
            sky_color: lighting.sky_color.into(),
            ground_color: lighting.ground_color.into(),
            background: lighting.background.map_or(Vec3::NEG_ONE, |color| color.max(Vec3::ZERO)).into(),
            is_studio: (lighting.sky == Sky::Studio).into(),
            debug_view: self.settings.debug_view as u32,
            error_per_depth: common.lens.error_per_depth,
            occlusion_radius: if ambient.enabled { occlusion_radius } else { 0.0 },
            light_count: lighting.lights.len() as u32,
            focus: camera.eye.distance(camera.target) as f32,
            whole_size: self.whole_size().as_vec2().into(),
            corner_in_whole: self.within.map_or([0.0; 2], |(_, corner)| corner.as_vec2().into()),
            heights: self.settings.heights.map(|height| (height - optics.eye.y) as f32),
            has_caps: self.settings.has_caps().into(),
            draws_edges: self.settings.edges.into(),
            is_transparent: self.settings.transparent_background.into(),
            ..common
        };
        if let Some(floor) = self.settings.floor {
            frame.floor_center = (floor.center - optics.eye).as_vec3().into();
            frame.floor_radius = floor.radius as f32;
        }
        if let Some(grid) = self.settings.grid {
            // On one of the strong lines, so that all lie at round coordinates.
            let wide_step = 10.0 * grid.grid_step();
            let center = ((grid.center / wide_step).round() * wide_step).with_y(grid.center.y);
            frame.grid_center = (center - optics.eye).as_vec3().into();
            frame.grid_radius = (grid.radius + center.distance(grid.center)) as f32;
            frame.grid_step = grid.grid_step() as f32;
        }
        if self.shading.has_bloom(&self.settings) {
            frame.bloom = self.settings.bloom / targets::bloom_levels(self.whole_size()).len() as f32;
        }
        if self.frozen.is_some() {
            // The frozen camera has chosen the levels, so no error is too large here.
            frame.lens.error_per_depth = 1e18;
        }
        if let Some(color) = color {
            frame.encode_srgb = color.needs_encoding().into();
            frame.target_origin = color.origin.into();
            frame.host_depth = host_depth(camera, color.depth.map(|(_, range)| range));
            frame.host_depth.keeps_background = color.keeps_background.into();
        }
        frame
    }
}

fn host_depth(camera: &Camera, range: Option<DepthRange>) -> HostDepth {
    let [offset, slope] = range.map_or([0.0; 2], |range| camera.depth_terms(range).map(|term| term as f32));
    let far = matches!(range, Some(DepthRange::Forward { .. })).into();
    HostDepth { offset, slope, far, keeps_background: 0 }
}
