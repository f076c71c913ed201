//! Culls nodes and clusters in one dispatch.

use crate::render::gpu::{Groups, Program, Recorder, Stage};

pub(in crate::render) static PROGRAM: Program = Program {
    entry: "persistent_cull",
    sources: &[super::CULL, include_str!("../../../shaders/persistent_cull.wgsl")],
    slots: super::CULL_SLOTS,
    stage: Stage::Compute,
};

pub(in crate::render) fn record(recorder: &mut Recorder, pass: u32, workgroups: u32) {
    recorder.compute("persistent_cull", [(&PROGRAM, pass, Groups::Grid(workgroups, 1))]);
}
