//! Rasterises clusters of small triangles in a compute shader.

use super::plan;
use crate::render::gpu::{Program, Recorder, Stage, shader};
use crate::render::layout::{PLAN_RASTER, SOFTWARE_BIN, SOFTWARE_MASKED_BIN, SOFTWARE_SMALL_BIN};
use crate::render::materials::Needs;

const PROGRAM: Program = Program {
    entry: "raster_software",
    sources: &[shader!("raster_software"), shader!("raster_software_solid")],
    slots: super::RASTER_SLOTS,
    switches: super::RASTER_SWITCHES,
    stage: Stage::Compute,
};
pub(in crate::render) static SOLID: Program = PROGRAM;
pub(in crate::render) static SMALL: Program = Program { entry: "raster_small", ..PROGRAM };
pub(in crate::render) static MASKED: Program = Program {
    sources: &[shader!("raster_software"), shader!("raster_software_masked"), shader!("common/maps")],
    slots: super::MASKED_SLOTS,
    ..PROGRAM
};

/// Also plans the hardware's draws. The main pass starts at each bin's first cluster, and the post
/// pass where that one ended.
pub(in crate::render) fn record(recorder: &mut Recorder, pass: u32, needs: Needs, writes_ids: bool) {
    let masked = needs.masks.then(|| plan::raster_call(&MASKED, SOFTWARE_MASKED_BIN, writes_ids));
    recorder.compute(
        "raster_software",
        [
            plan::call(PLAN_RASTER, pass),
            plan::raster_call(&SOLID, SOFTWARE_BIN, writes_ids),
            plan::raster_call(&SMALL, SOFTWARE_SMALL_BIN, writes_ids),
        ]
        .into_iter()
        .chain(masked),
    );
}
