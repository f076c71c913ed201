//! Sizes indirect calls from the counters.

use std::mem::offset_of;

use crate::render::gpu::{Call, Groups, Program, Slot, Stage, shader};
use crate::render::records::Arguments;

pub(in crate::render) static PROGRAM: Program = Program {
    entry: "plan",
    sources: &[shader!("plan")],
    slots: &[Slot::Counters, Slot::ArgumentsOut],
    switches: &[],
    stage: Stage::Compute,
};

/// `what` is one of the `PLAN_` constants.
pub(super) fn call(what: u32, pass: u32) -> Call {
    (&PROGRAM, 2 * what + pass, Groups::Count(1))
}

/// The call that rasterises what was planned for a bin.
pub(super) fn raster_call(program: &'static Program, bin: u32, writes_ids: bool) -> Call {
    let offset = offset_of!(Arguments, raster) + bin as usize * size_of::<[u32; 4]>();
    (program, 2 * bin + u32::from(writes_ids), Groups::Indirect(offset))
}
