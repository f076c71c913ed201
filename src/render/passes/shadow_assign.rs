//! Gives each wanted shadow page a slot, and lists those that must be drawn.

use super::shared::SHADOW_TABLE;
use crate::render::gpu::{Argument, Groups, Program, Recorder, Slot, Stage, shader};

pub(crate) static PROGRAM: Program = Program {
    entry: "shadow_assign",
    sources: &[SHADOW_TABLE, shader!("shadow_assign")],
    slots: &[
        Slot::ShadowFrame,
        Slot::ShadowTable,
        Slot::ShadowPages,
        Slot::DrawnPagesOut,
        Slot::Counters,
        Slot::ArgumentsOut,
    ],
    switches: &[],
    stage: Stage::Compute,
};

pub(crate) fn record(recorder: &mut Recorder) {
    recorder.compute("shadow_assign", [(&PROGRAM, Argument::None, Groups::Count(1))]);
}
