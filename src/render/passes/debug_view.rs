//! Draws a debug view into the host's target, in place of the lit picture.

use crate::render::gpu::{Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::settings::ColorTarget;

pub(crate) static PROGRAM: Program = Program {
    entry: "debug_view",
    sources: &[shader!("debug_view")],
    slots: &[
        Slot::Albedo,
        Slot::Normal,
        Slot::Lines,
        Slot::Visibility,
        Slot::Visible,
        Slot::Pool,
        Slot::Instances,
        Slot::Tables,
        Slot::PixelCounts,
    ],
    switches: &[Switch::Lines, Switch::Poses],
    stage: Stage::WHOLE_PICTURE,
};

pub(crate) fn record(recorder: &mut Recorder, target: &ColorTarget) {
    recorder.fill("debug_view", &PROGRAM, target.view, target.format);
}
