//! Culls instances. Far ones go straight to a raster bin, and the others seed the node queue.

use super::shared::{CULL, CULL_SLOTS};
use crate::render::gpu::layout::{CULL_LANES, MAIN_PASS};
use crate::render::gpu::{Argument, Groups, Program, Recorder, Stage, Switch, shader};

pub(crate) static PROGRAM: Program = Program {
    entry: "instance_cull",
    sources: &[CULL, shader!("instance_cull")],
    slots: CULL_SLOTS,
    switches: &[Switch::ShadowPass],
    stage: Stage::Compute,
};

pub(crate) fn record(recorder: &mut Recorder, instances: u32, views: u32) {
    recorder.compute(
        "instance_cull",
        [(&PROGRAM, Argument::CullPass(MAIN_PASS), Groups::Layers(instances.div_ceil(CULL_LANES), views))],
    );
}
