//! Makes the picture from the lit solid surfaces, as the glass before them shifts and blurs them.

use super::shared::COMPOSE;
use crate::render::gpu::{MipChain, Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::settings::ColorTarget;

pub(crate) static PROGRAM: Program = Program {
    entry: "refraction",
    sources: &[COMPOSE, shader!("refraction")],
    slots: &[
        Slot::Behind,
        Slot::PanoramaSampler,
        Slot::LayerColors,
        Slot::LayerDensities,
        Slot::LayerBends,
        Slot::Bloom,
    ],
    switches: &[Switch::Glow, Switch::Layers, Switch::AntiAliased, Switch::LinearLight],
    stage: Stage::WHOLE_PICTURE,
};
pub(crate) static SHRINK: Program =
    Program { entry: "shrink_behind", slots: PROGRAM.slots.split_at(2).0, switches: &[], ..PROGRAM };

/// The first level of `behind` has been lit.
pub(crate) fn record(recorder: &mut Recorder, behind: &MipChain, target: &ColorTarget) {
    let mut recorder = recorder.part();
    for pair in behind.levels.windows(2) {
        recorder.bindings.texture(Slot::Behind, &pair[0]);
        recorder.fill("refraction", &SHRINK, &pair[1], behind.whole.texture().format());
    }
    recorder.bindings.texture(Slot::Behind, &behind.whole);
    recorder.fill("refraction", &PROGRAM, target.view, target.format);
}
