//! Culls nodes and clusters in one dispatch.

use super::shared::{BATCHES, CULL, CULL_SLOTS};
use crate::render::gpu::{Argument, Groups, Program, Recorder, Stage, Switch, shader};

pub(crate) static PROGRAM: Program = Program {
    entry: "persistent_cull",
    sources: &[CULL, BATCHES, shader!("persistent_cull")],
    slots: CULL_SLOTS,
    switches: &[Switch::ShadowPass, Switch::AbandonsSlots, Switch::CoherentQueues, Switch::Sections, Switch::Poses],
    stage: Stage::Compute,
};

pub(crate) fn record(recorder: &mut Recorder, pass: u32, workgroups: u32) {
    recorder.compute("persistent_cull", [(&PROGRAM, Argument::CullPass(pass), Groups::Grid(workgroups, 1))]);
}
