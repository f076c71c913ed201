//! Sizes indirect calls from the counters.

use std::mem::offset_of;

use crate::render::gpu::records::Arguments;
use crate::render::gpu::{Argument, Call, Groups, Program, Slot, Stage, shader};

pub(crate) static PROGRAM: Program = Program {
    entry: "plan",
    sources: &[shader!("plan")],
    slots: &[Slot::PlanCall, Slot::Counters, Slot::ArgumentsOut],
    switches: &[],
    stage: Stage::Compute,
};

/// `what` is one of the `PLAN_` constants.
pub(crate) fn call(what: u32, pass: u32) -> Call {
    (&PROGRAM, Argument::PlanCall { what, cull_pass: pass }, Groups::Count(1))
}

/// The call that rasterises what was planned for a bin.
pub(crate) fn raster_call(program: &'static Program, bin: u32, writes_ids: bool) -> Call {
    let offset = offset_of!(Arguments, raster) + bin as usize * size_of::<[u32; 4]>();
    (program, Argument::RasterCall { bin, writes_ids }, Groups::Indirect(offset))
}
