//! Marks the tiles of a sparse picture that show something, for the passes that draw only those.

use crate::render::gpu::layout::PYRAMID_TILE;
use crate::render::gpu::{Argument, Groups, Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::view::targets::{self, Targets};

pub(crate) static PROGRAM: Program = Program {
    entry: "mark_coverage",
    sources: &[shader!("coverage")],
    slots: &[Slot::Visibility, Slot::TileBinsOut],
    switches: &[],
    stage: Stage::Compute,
};

pub(crate) fn record(recorder: &mut Recorder, targets: &Targets) {
    if recorder.variant.has(Switch::Sparse) {
        let lanes = targets::covered_tiles(targets.size).with_y(targets.size.y);
        let groups = Groups::Grid(lanes.x.div_ceil(PYRAMID_TILE), lanes.y.div_ceil(PYRAMID_TILE));
        recorder.compute("coverage", [(&PROGRAM, Argument::None, groups)]);
    }
}

/// Of a program whose stage is [`Stage::COVERED_PART`].
pub(super) fn vertices(recorder: &Recorder, targets: &Targets) -> Groups {
    let is_sparse = recorder.variant.has(Switch::Sparse);
    Groups::Count(if is_sparse { 6 * targets::covered_tiles(targets.size).element_product() } else { 3 })
}

/// Like [`Recorder::fill`], for such a program.
pub(super) fn fill(
    recorder: &mut Recorder,
    targets: &Targets,
    name: &'static str,
    program: &'static Program,
    attachment: (&wgpu::TextureView, wgpu::TextureFormat),
) {
    recorder.fill_with(name, program, attachment, vertices(recorder, targets));
}
