//! Draws a debug view into the host's target, in place of the lit picture.

use crate::render::ColorTarget;
use crate::render::gpu::{Program, Recorder, Slot, Stage, shader};

pub(in crate::render) static PROGRAM: Program = Program {
    entry: "debug_view",
    sources: &[shader!("debug_view")],
    slots: &[
        Slot::Albedo,
        Slot::Normal,
        Slot::Visibility,
        Slot::Visible,
        Slot::Pool,
        Slot::Instances,
        Slot::Tables,
        Slot::Overdraw,
    ],
    switches: &[],
    stage: Stage::WHOLE_PICTURE,
};

pub(in crate::render) fn record(recorder: &mut Recorder, target: &ColorTarget) {
    recorder.fill("debug_view", &PROGRAM, target.view, target.format);
}
