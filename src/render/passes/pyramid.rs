//! Builds the depth pyramid from the visibility buffer.

use crate::render::gpu::{Groups, Program, Recorder, Slot, Stage, shader};
use crate::render::layout::PYRAMID_TILE;
use crate::render::targets::Targets;

pub(in crate::render) static PROGRAM: Program = Program {
    entry: "build_pyramid",
    sources: &[shader!("pyramid")],
    slots: &[Slot::PyramidOut],
    switches: &[],
    stage: Stage::Compute,
};

pub(in crate::render) fn record(recorder: &mut Recorder, targets: &Targets) {
    let pairs = targets.pyramid_levels[1..].as_chunks().0.iter().zip((0..).step_by(2));
    let calls = pairs.map(|(&[_, [_, width, height, _]], source)| {
        (&PROGRAM, source, Groups::Grid(width.div_ceil(PYRAMID_TILE), height.div_ceil(PYRAMID_TILE)))
    });
    recorder.compute("pyramid", calls);
}
