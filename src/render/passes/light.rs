//! Lights the G-buffer.

use super::shared::{COMPOSE, LIGHTING};
use super::{coverage, refraction};
use crate::render::gpu::{Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::settings::ColorTarget;
use crate::render::view::targets::Targets;

pub(crate) static PROGRAM: Program = Program {
    entry: "light",
    sources: &[LIGHTING, shader!("common/openness"), COMPOSE, shader!("light")],
    slots: &[
        Slot::Albedo,
        Slot::Normal,
        Slot::Glow,
        Slot::Gloss,
        Slot::Lines,
        Slot::Openness,
        Slot::Bloom,
        Slot::LayerColors,
        Slot::LayerDensities,
        Slot::Visibility,
        Slot::TileBins,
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
        Switch::Studio,
        Switch::AmbientOcclusion,
        Switch::Glow,
        Switch::Gloss,
        Switch::LinearLight,
        Switch::Lines,
        Switch::Clay,
        // What lies behind glass has none of these last three.
        Switch::Sparse,
        Switch::Layers,
        Switch::AntiAliased,
    ],
    stage: Stage::COVERED_PART,
};
pub(crate) static BEHIND: Program =
    Program { entry: "light_behind", switches: PROGRAM.switches.split_last_chunk::<3>().unwrap().0, ..PROGRAM };

pub(crate) fn record(recorder: &mut Recorder, targets: &Targets, target: &ColorTarget) {
    match &targets.behind {
        None => coverage::fill(recorder, targets, "light", &PROGRAM, (target.view, target.format)),
        Some(behind) => {
            recorder.fill("light", &BEHIND, &behind.levels[0], behind.whole.texture().format());
            refraction::record(recorder, behind, target);
        }
    }
}
