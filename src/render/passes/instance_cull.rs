//! Culls instances, and seeds the node queue with the roots of those that survive.

use crate::render::gpu::{Groups, Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::layout::CULL_LANES;

pub(in crate::render) static PROGRAM: Program = Program {
    entry: "instance_cull",
    sources: &[shader!("instance_cull")],
    slots: &[Slot::Instances, Slot::Tables, Slot::Counters, Slot::Lists, Slot::Pyramid, Slot::HiddenInstances],
    switches: &[Switch::ShadowPass],
    stage: Stage::Compute,
};

pub(in crate::render) fn record(recorder: &mut Recorder, pass: u32, instances: u32, views: u32) {
    recorder.compute("instance_cull", [(&PROGRAM, pass, Groups::Layers(instances.div_ceil(CULL_LANES), views))]);
}
