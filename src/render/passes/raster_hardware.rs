//! Rasterises clusters of large or near-clipped triangles with the hardware.

use super::plan;
use super::shared::{MAPS, MASKED_SLOTS, RASTER_SLOTS, RASTER_SWITCHES};
use crate::render::culling::Canvas;
use crate::render::gpu::layout::{
    MASKED_BIN, ONE_SIDED_BIN, ONE_SIDED_SMALL_BIN, SEE_THROUGH_BIN, TWO_SIDED_BIN, TWO_SIDED_SMALL_BIN,
};
use crate::render::gpu::{Draw, Program, Recorder, Stage, Switch, shader};
use crate::render::world::MaterialKinds;

const fn program(cull: Option<wgpu::Face>) -> Program {
    Program {
        entry: "raster_hardware",
        sources: &[shader!("common/cluster_vertex"), shader!("raster_hardware")],
        slots: RASTER_SLOTS,
        switches: RASTER_SWITCHES,
        stage: Stage::Render { vertex: "cluster_vertex", cull, depth: None, adds: false },
    }
}

pub(crate) static ONE_SIDED: Program = program(Some(wgpu::Face::Back));
pub(crate) static TWO_SIDED: Program = program(None);
pub(crate) static MASKED: Program = Program {
    entry: "raster_hardware_masked",
    sources: &[shader!("common/cluster_vertex"), MAPS, shader!("raster_hardware"), shader!("raster_hardware_masked")],
    slots: MASKED_SLOTS,
    switches: RASTER_SWITCHES,
    stage: Stage::Render { vertex: "masked_vertex", cull: None, depth: None, adds: false },
};

pub(crate) fn record(recorder: &mut Recorder, canvas: &Canvas, kinds: MaterialKinds, writes_ids: bool) {
    // The sun sees both sides of everything.
    let has_sides = !recorder.variant.has(Switch::ShadowPass) || recorder.variant.has(Switch::Lamps);
    let bins = [
        (&ONE_SIDED, ONE_SIDED_BIN, has_sides),
        (&ONE_SIDED, ONE_SIDED_SMALL_BIN, has_sides),
        (&TWO_SIDED, TWO_SIDED_BIN, true),
        (&TWO_SIDED, TWO_SIDED_SMALL_BIN, true),
        (&MASKED, MASKED_BIN, kinds.masks),
        (&MASKED, SEE_THROUGH_BIN, kinds.layers),
    ];
    let calls: Vec<_> = bins
        .into_iter()
        .filter(|bin| bin.2)
        .map(|(program, bin, _)| plan::raster_call(program, bin, writes_ids))
        .collect();
    let colors = &[(&canvas.placeholder, canvas.placeholder.texture().format())];
    recorder.render("raster_hardware", &Draw { colors, viewport: Some(canvas.viewport), ..Draw::default() }, &calls);
}
