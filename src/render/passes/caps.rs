//! Writes the caps of solids that sections have cut open into the visibility buffer.

use crate::render::gpu::layout::CULL_LANES;
use crate::render::gpu::{Argument, Groups, Program, Recorder, Slot, Stage, shader};
use crate::render::view::targets::Targets;

pub(crate) static PROGRAM: Program = Program {
    entry: "caps",
    sources: &[shader!("caps")],
    slots: &[Slot::PixelCountsOut, Slot::PyramidOut],
    switches: &[],
    stage: Stage::Compute,
};

pub(crate) fn record(recorder: &mut Recorder, targets: &Targets) {
    let groups = Groups::Grid(targets.size.x.div_ceil(CULL_LANES), targets.size.y);
    recorder.compute("caps", [(&PROGRAM, Argument::None, groups)]);
}
