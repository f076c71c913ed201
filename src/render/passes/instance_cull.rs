//! Culls instances. Far ones go straight to a raster bin, and the others seed the node queue.

use crate::render::gpu::{Groups, Program, Recorder, Stage, Switch, shader};
use crate::render::layout::{CULL_LANES, MAIN_PASS};

pub(in crate::render) static PROGRAM: Program = Program {
    entry: "instance_cull",
    sources: &[super::CULL, shader!("instance_cull")],
    slots: super::CULL_SLOTS,
    switches: &[Switch::ShadowPass],
    stage: Stage::Compute,
};

pub(in crate::render) fn record(recorder: &mut Recorder, instances: u32, views: u32) {
    recorder.compute("instance_cull", [(&PROGRAM, MAIN_PASS, Groups::Layers(instances.div_ceil(CULL_LANES), views))]);
}
