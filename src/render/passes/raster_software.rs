//! Rasterises clusters of small triangles in a compute shader.

use super::{MASKED_SLOTS, RASTER_SLOTS, RASTER_SWITCHES, plan};
use crate::render::gpu::{Program, Recorder, Slot, Stage, shader};
use crate::render::layout::{PLAN_RASTER, SOFTWARE_BIN, SOFTWARE_MASKED_BIN, SOFTWARE_SMALL_BIN, SOFTWARE_SPECK_BIN};
use crate::render::materials::Needs;

const RASTER: &str = shader!("raster_software");
const NO_MASK: &str = shader!("raster_software_solid");

const fn program(sources: &'static [&'static str], slots: &'static [Slot]) -> Program {
    Program { entry: "raster_software", sources, slots, switches: RASTER_SWITCHES, stage: Stage::Compute }
}

pub(in crate::render) static SOLID: Program = program(&["const BIN = SOFTWARE_BIN;", RASTER, NO_MASK], RASTER_SLOTS);
pub(in crate::render) static SMALL: Program =
    program(&["const BIN = SOFTWARE_SMALL_BIN;", RASTER, NO_MASK], RASTER_SLOTS);
pub(in crate::render) static SPECKS: Program =
    program(&["const BIN = SOFTWARE_SPECK_BIN;", RASTER, NO_MASK], RASTER_SLOTS);
pub(in crate::render) static MASKED: Program = program(
    &["const BIN = SOFTWARE_MASKED_BIN;", RASTER, shader!("raster_software_masked"), shader!("common/maps")],
    MASKED_SLOTS,
);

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
            plan::raster_call(&SPECKS, SOFTWARE_SPECK_BIN, writes_ids),
        ]
        .into_iter()
        .chain(masked),
    );
}
