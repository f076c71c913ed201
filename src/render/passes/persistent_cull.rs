//! Culls nodes and clusters in one dispatch.

use crate::render::gpu::{Groups, Program, Recorder, Stage, Switch, shader};

pub(in crate::render) static PROGRAM: Program = Program {
    entry: "persistent_cull",
    sources: &[super::CULL, shader!("persistent_cull")],
    slots: super::CULL_SLOTS,
    switches: &[Switch::ShadowPass],
    stage: Stage::Compute,
};

pub(in crate::render) fn record(recorder: &mut Recorder, pass: u32, workgroups: u32) {
    recorder.compute("persistent_cull", [(&PROGRAM, pass, Groups::Grid(workgroups, 1))]);
}
