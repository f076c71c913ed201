//! Lights the G-buffer.

use super::shared::LIGHTING;
use crate::render::gpu::{Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::settings::ColorTarget;

pub(crate) static PROGRAM: Program = Program {
    entry: "light",
    sources: &[LIGHTING, shader!("common/openness"), shader!("common/bloom"), shader!("light")],
    slots: &[
        Slot::Albedo,
        Slot::Normal,
        Slot::Glow,
        Slot::Openness,
        Slot::Bloom,
        Slot::LayerColors,
        Slot::LayerDensities,
        Slot::Visibility,
        Slot::ShadowFrame,
        Slot::ShadowEntries,
        Slot::ShadowMap,
        Slot::Lamps,
        Slot::LampSets,
        Slot::Environment,
        Slot::BlurredEnvironment,
        Slot::PanoramaSampler,
    ],
    switches: &[
        Switch::Shadows,
        Switch::Lamps,
        Switch::Environment,
        Switch::Glow,
        Switch::Layers,
        Switch::FeedsHistory,
        Switch::LinearLight,
    ],
    stage: Stage::WHOLE_PICTURE,
};

pub(crate) fn record(recorder: &mut Recorder, target: &ColorTarget) {
    recorder.fill("light", &PROGRAM, target.view, target.format);
}
