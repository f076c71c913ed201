//! What one camera needs to select and rasterise its clusters, and what it keeps of its previous frame.

use glam::{DAffine3, DMat4, DVec2, UVec2};

use super::targets::Targets;
use crate::camera::Camera;
use crate::render::culling::{Culling, Optics};
use crate::render::gpu::records::Frame;
use crate::render::settings::ViewSettings;
use crate::render::world::World;

pub(crate) struct Selection {
    pub targets: Targets,
    pub culling: Culling,
    pub optics: Optics,
    /// In a first frame, the same as `optics`.
    pub previous_optics: Optics,
    /// Whether the pyramid holds the previous frame, so that occlusion has a guess.
    pub has_history: bool,
    /// None before a first frame. Else whether the latest built its pyramid.
    built_pyramid: Option<bool>,
}

impl Selection {
    pub fn new(world: &World, size: UVec2) -> Self {
        Self {
            targets: Targets::new(&world.device, &world.profile, size),
            culling: Culling::new(&world.device),
            optics: Optics::default(),
            previous_optics: Optics::default(),
            has_history: false,
            built_pyramid: None,
        }
    }

    /// Makes the next frame a first one.
    pub fn forget(&mut self) {
        self.built_pyramid = None;
    }

    pub fn prepare(&mut self, world: &World, settings: &ViewSettings, camera: &Camera, jitter: DVec2) {
        self.culling.lists.prepare(world, &settings.tuning);
        let optics = Optics::of(camera, self.targets.size.y, jitter);
        self.previous_optics = if self.built_pyramid.is_some() { self.optics } else { optics };
        self.optics = optics;
        self.has_history = settings.occlusion && self.built_pyramid == Some(true);
        self.built_pyramid = Some(settings.occlusion);
    }

    /// All that its culling and rasterising need to know.
    pub fn uniform(&self, world: &World, settings: &ViewSettings) -> Frame {
        let error_px = self.culling.setup(settings.error_px).error;
        let (optics, previous) = (self.optics, self.previous_optics);
        let previous_view_from_view = DAffine3::from_mat3_translation(
            previous.view_from_world * optics.view_from_world.inverse(),
            previous.view_from_world * (optics.eye - previous.eye),
        );
        let mut frame = Frame {
            previous_view_from_view: DMat4::from(previous_view_from_view).as_mat4().to_cols_array_2d(),
            lens: self.optics.lens(error_px),
            previous_lens: self.previous_optics.lens(error_px),
            has_history: self.has_history.into(),
            sections: optics.planes(&settings.sections, optics.view_from_world),
            ..self.culling.uniform(&self.targets.canvas, world, settings)
        };
        frame.pyramid_levels[..self.targets.pyramid_levels.len()].copy_from_slice(&self.targets.pyramid_levels);
        frame
    }
}
