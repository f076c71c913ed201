//! Rasterises clusters of small triangles in a compute shader.

use super::plan;
use crate::render::gpu::{Program, Recorder, Stage};
use crate::render::layout::{PLAN_RASTER, SOFTWARE_BIN};

pub(in crate::render) static PROGRAM: Program = Program {
    entry: "raster_software",
    sources: &[include_str!("../../../shaders/raster_software.wgsl")],
    slots: super::RASTER_SLOTS,
    stage: Stage::Compute,
};

/// Also plans the hardware's draws. The main pass starts at each bin's first cluster, and the post
/// pass where that one ended.
pub(in crate::render) fn record(recorder: &mut Recorder, pass: u32, writes_ids: bool) {
    recorder.compute(
        "raster_software",
        [plan::call(PLAN_RASTER, pass), plan::raster_call(&PROGRAM, SOFTWARE_BIN, writes_ids)],
    );
}
