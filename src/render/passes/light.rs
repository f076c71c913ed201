//! Lights the G-buffer.

use crate::render::gpu::{Program, Recorder, Slot, Stage, Switch, shader};

pub(in crate::render) static PROGRAM: Program = Program {
    entry: "light",
    sources: &[shader!("common/shadow"), shader!("common/lighting"), shader!("light")],
    slots: &[
        Slot::Albedo,
        Slot::Normal,
        Slot::Glow,
        Slot::LayerColors,
        Slot::LayerDensities,
        Slot::Visibility,
        Slot::ShadowMap,
        Slot::Lamps,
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
    ],
    stage: Stage::WHOLE_PICTURE,
};

pub(in crate::render) fn record(recorder: &mut Recorder, target: &crate::render::ColorTarget) {
    recorder.fill("light", &PROGRAM, target.view, target.format);
}
