//! The state of temporal anti-aliasing: where the next sample lies, and how much the history counts.

use glam::DVec2;

use crate::camera::Camera;
use crate::render::settings::{Outputs, ViewSettings};

/// A still picture has converged with this many.
const SAMPLES: u32 = 16;
const MOVING_WEIGHT: f32 = 0.88;
/// How many samples a moving history counts for once all is still. Few, so that its blur fades fast.
const SAMPLES_AT_REST: u32 = 2;

/// All that a picture depends on.
#[derive(Clone, PartialEq)]
pub(crate) struct PictureInputs {
    pub camera: Camera,
    pub settings: ViewSettings,
    pub instance_changes: u64,
    pub residency_version: u64,
}

#[derive(Default)]
pub(crate) struct Temporal {
    /// Of the history, if there is one.
    inputs: Option<PictureInputs>,
    /// Frames since the history began, and samples since the inputs last changed.
    frames: u32,
    samples: u32,
    pub centers_next: bool,
    pub jitter: DVec2,
    pub history_weight: f32,
    pub is_still: bool,
}

impl Temporal {
    /// For a frame that has no use for the history.
    pub fn forget(&mut self) {
        *self = Self { centers_next: self.centers_next, ..Self::default() };
    }

    /// `is_redrawn`: the picture changes for a reason that the inputs do not show.
    pub fn advance(&mut self, mut inputs: PictureInputs, is_redrawn: bool) {
        inputs.settings.outputs = Outputs::default();
        let old = self.inputs.replace(inputs);
        self.is_still = old == self.inputs && !is_redrawn;
        self.samples = if self.is_still {
            self.samples.saturating_add(1)
        } else if old.is_some() {
            SAMPLES_AT_REST
        } else {
            1
        };
        self.frames = self.frames.wrapping_add(1);
        self.history_weight = match self.is_still {
            true => 1.0 - 1.0 / self.samples.min(2 * SAMPLES) as f32,
            false => MOVING_WEIGHT.min(1.0 - 1.0 / self.frames.max(1) as f32),
        };
        // A lattice, so that any run of samples covers the pixel evenly and has its mean near the centre.
        let step = if std::mem::take(&mut self.centers_next) { 0 } else { self.frames % SAMPLES };
        self.jitter = (DVec2::new(7.0, 13.0) * f64::from(step) / f64::from(SAMPLES - 1) + 0.5).fract() - 0.5;
    }

    pub fn is_on(&self) -> bool {
        self.inputs.is_some()
    }

    /// Which of the two histories this frame writes.
    pub fn turn(&self) -> bool {
        self.frames % 2 == 1
    }

    pub fn has_converged(&self) -> bool {
        !self.is_on() || self.samples >= SAMPLES
    }
}
