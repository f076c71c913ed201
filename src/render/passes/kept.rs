//! Queues the clusters that a frozen camera kept.

use crate::render::culling::Culling;
use crate::render::gpu::layout::CULL_LANES;
use crate::render::gpu::{Argument, Groups, Program, Recorder, Slot, Stage, shader};

pub(crate) static PROGRAM: Program = Program {
    entry: "queue_kept",
    sources: &[shader!("kept")],
    slots: &[Slot::Visible, Slot::Arguments, Slot::Counters, Slot::Lists],
    switches: &[],
    stage: Stage::Compute,
};

pub(crate) fn record(recorder: &mut Recorder, frozen: &Culling) {
    let mut recorder = recorder.part();
    recorder.bindings.buffer(&[Slot::Visible], &frozen.lists.visible);
    recorder.bindings.buffer(&[Slot::Arguments], &frozen.arguments);
    let groups = Groups::Count(frozen.lists.capacities.visible().div_ceil(CULL_LANES));
    recorder.compute("kept", [(&PROGRAM, Argument::None, groups)]);
}
