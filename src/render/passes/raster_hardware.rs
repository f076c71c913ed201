//! Rasterises clusters of large or near-clipped triangles with the hardware.

use super::plan;
use crate::render::gpu::{Draw, Program, Recorder, Stage, shader};
use crate::render::layout::{MASKED_BIN, ONE_SIDED_BIN, SEE_THROUGH_BIN, TWO_SIDED_BIN};
use crate::render::materials::Needs;
use crate::render::targets::Canvas;

const fn program(cull: Option<wgpu::Face>) -> Program {
    Program {
        entry: "raster_hardware",
        sources: &[shader!("common/cluster_vertex"), shader!("raster_hardware")],
        slots: super::RASTER_SLOTS,
        switches: super::RASTER_SWITCHES,
        stage: Stage::Render { vertex: "cluster_vertex", cull, depth: None, adds: false },
    }
}

pub(in crate::render) static ONE_SIDED: Program = program(Some(wgpu::Face::Back));
pub(in crate::render) static TWO_SIDED: Program = program(None);
pub(in crate::render) static MASKED: Program = Program {
    entry: "raster_hardware_masked",
    sources: &[
        shader!("common/cluster_vertex"),
        shader!("common/maps"),
        shader!("raster_hardware"),
        shader!("raster_hardware_masked"),
    ],
    slots: super::MASKED_SLOTS,
    switches: super::RASTER_SWITCHES,
    stage: Stage::Render { vertex: "masked_vertex", cull: None, depth: None, adds: false },
};

pub(in crate::render) fn record(recorder: &mut Recorder, canvas: &Canvas, needs: Needs, writes_ids: bool) {
    let is_for_camera = !recorder.variant.has(crate::render::gpu::Switch::ShadowPass);
    let bins = [
        (&ONE_SIDED, ONE_SIDED_BIN, is_for_camera),
        (&TWO_SIDED, TWO_SIDED_BIN, true),
        (&MASKED, MASKED_BIN, needs.masks),
        (&MASKED, SEE_THROUGH_BIN, needs.layers),
    ];
    let calls: Vec<_> = bins
        .into_iter()
        .filter(|bin| bin.2)
        .map(|(program, bin, _)| plan::raster_call(program, bin, writes_ids))
        .collect();
    let colors = &[(&canvas.placeholder, canvas.placeholder.texture().format())];
    recorder.render("raster_hardware", &Draw { colors, viewport: Some(canvas.viewport), ..Draw::default() }, &calls);
}
