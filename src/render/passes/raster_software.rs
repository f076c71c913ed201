//! Rasterises clusters of small triangles in a compute shader.

use super::plan;
use super::shared::{MAPS, MASKED_SLOTS, RASTER_SLOTS, RASTER_SWITCHES};
use crate::render::gpu::layout::{
    PLAN_RASTER, SOFTWARE_BIN, SOFTWARE_MASKED_BIN, SOFTWARE_SMALL_BIN, SOFTWARE_SPECK_BIN,
};
use crate::render::gpu::{Program, Recorder, Slot, Stage, shader};
use crate::render::world::MaterialKinds;

const RASTER: &str = concat!(shader!("raster_spans"), shader!("raster_software"));
const NO_MASK: &str = shader!("raster_software_solid");

const fn program(sources: &'static [&'static str], slots: &'static [Slot]) -> Program {
    Program { entry: "raster_software", sources, slots, switches: RASTER_SWITCHES, stage: Stage::Compute }
}

pub(crate) static SOLID: Program = program(&["const BIN = SOFTWARE_BIN;", RASTER, NO_MASK], RASTER_SLOTS);
pub(crate) static SMALL: Program = program(&["const BIN = SOFTWARE_SMALL_BIN;", RASTER, NO_MASK], RASTER_SLOTS);
pub(crate) static SPECKS: Program = program(&["const BIN = SOFTWARE_SPECK_BIN;", RASTER, NO_MASK], RASTER_SLOTS);
pub(crate) static MASKED: Program =
    program(&["const BIN = SOFTWARE_MASKED_BIN;", RASTER, shader!("raster_software_masked"), MAPS], MASKED_SLOTS);

/// Also plans the hardware's draws. The main pass starts at each bin's first cluster, and the post
/// pass where that one ended.
pub(crate) fn record(recorder: &mut Recorder, pass: u32, kinds: MaterialKinds, writes_ids: bool) {
    let masked = kinds.masks.then(|| plan::raster_call(&MASKED, SOFTWARE_MASKED_BIN, writes_ids));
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
