//! Finds the shadow pages that are out of date, and enters those of the view's lights in the table.

use super::shared::SHADOW_TABLE;
use crate::render::gpu::layout::CULL_LANES;
use crate::render::gpu::{Argument, Groups, Program, Recorder, Slot, Stage, shader};
use crate::render::shadows::ShadowPool;

pub(crate) static PROGRAM: Program = Program {
    entry: "shadow_review",
    sources: &[SHADOW_TABLE, shader!("shadow_review")],
    slots: &[Slot::ShadowFrame, Slot::ShadowTable, Slot::ShadowPages, Slot::ShadowMap, Slot::ChangedBoxes],
    switches: &[],
    stage: Stage::Compute,
};

pub(crate) fn record(recorder: &mut Recorder, pool: &ShadowPool) {
    recorder.compute("shadow_review", [(&PROGRAM, Argument::None, Groups::Count(pool.capacity.div_ceil(CULL_LANES)))]);
}
