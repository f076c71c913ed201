//! Queues the clusters that a frozen camera kept.

use crate::render::culling::Culling;
use crate::render::gpu::{Groups, Program, Recorder, Slot, Stage, shader};
use crate::render::layout::CULL_LANES;

pub(in crate::render) static PROGRAM: Program = Program {
    entry: "queue_kept",
    sources: &[shader!("kept")],
    slots: &[Slot::Visible, Slot::Arguments, Slot::Counters, Slot::Lists],
    switches: &[],
    stage: Stage::Compute,
};

pub(in crate::render) fn record(recorder: &mut Recorder, frozen: &Culling) {
    let (mut bindings, arguments, variant) = (recorder.bindings.clone(), recorder.arguments, recorder.variant);
    bindings.buffer(&[Slot::Visible], &frozen.lists.visible);
    bindings.buffer(&[Slot::Arguments], &frozen.arguments);
    let groups = Groups::Count(frozen.lists.capacities.visible().div_ceil(CULL_LANES));
    recorder.for_part("kept", bindings, arguments, variant).compute("kept", [(&PROGRAM, 0, groups)]);
}
