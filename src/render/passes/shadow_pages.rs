//! Clears the shadow pages that are to be drawn, and sums up what they then hold.

use std::mem::offset_of;

use crate::render::gpu::records::Arguments;
use crate::render::gpu::{Argument, Groups, Program, Recorder, Slot, Stage, shader};

const fn program(entry: &'static str) -> Program {
    Program {
        entry,
        sources: &[shader!("shadow_pages")],
        slots: &[Slot::ShadowFrame, Slot::DrawnPages, Slot::ShadowPages, Slot::ShadowMapOut, Slot::Counters],
        switches: &[],
        stage: Stage::Compute,
    }
}

pub(crate) static CLEAR: Program = program("clear_pages");
pub(crate) static SUM_UP: Program = program("sum_up_pages");

/// `program` is one of the two.
pub(crate) fn record(recorder: &mut Recorder, program: &'static Program) {
    recorder.compute("shadow_pages", [(program, Argument::None, Groups::Indirect(offset_of!(Arguments, pages)))]);
}
