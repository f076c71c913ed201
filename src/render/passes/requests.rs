//! Completes the list of the pages that the frame's culling and its maps have asked for.

use crate::render::gpu::layout::CULL_LANES;
use crate::render::gpu::{Argument, Groups, Program, Recorder, Slot, Stage, shader};
use crate::render::view::PageDemand;

pub(crate) static PROGRAM: Program = Program {
    entry: "gather_requests",
    sources: &[shader!("common/requests"), shader!("requests")],
    slots: &[Slot::PageDemand],
    switches: &[],
    stage: Stage::Compute,
};

pub(crate) fn record(recorder: &mut Recorder, demand: &PageDemand) {
    recorder.compute("requests", [(&PROGRAM, Argument::None, Groups::Count(demand.capacity.div_ceil(CULL_LANES)))]);
}
