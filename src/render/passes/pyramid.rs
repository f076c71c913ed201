//! Builds the depth pyramid from the visibility buffer.

use crate::render::gpu::layout::{PYRAMID_LEVELS_AT_ONCE, PYRAMID_TILE};
use crate::render::gpu::records::PyramidLevel;
use crate::render::gpu::{Argument, Groups, Program, Recorder, Slot, Stage, shader};
use crate::render::view::targets::Targets;

pub(crate) static PROGRAM: Program = Program {
    entry: "build_pyramid",
    sources: &[shader!("pyramid")],
    slots: &[Slot::SourceLevel, Slot::PyramidOut],
    switches: &[],
    stage: Stage::Compute,
};

pub(crate) fn record(recorder: &mut Recorder, targets: &Targets) {
    const AT_ONCE: usize = PYRAMID_LEVELS_AT_ONCE as usize;
    let runs = targets.pyramid_levels[1..].as_chunks::<AT_ONCE>().0.iter().zip((0..).step_by(AT_ONCE));
    // A lane for each texel of the second level.
    let calls = runs.map(|(&[_, PyramidLevel { width, height, .. }, ..], source)| {
        (
            &PROGRAM,
            Argument::SourceLevel(source),
            Groups::Grid(width.div_ceil(PYRAMID_TILE), height.div_ceil(PYRAMID_TILE)),
        )
    });
    recorder.compute("pyramid", calls);
}
