//! Rasterises clusters of large or near-clipped triangles with the hardware.

use super::plan;
use crate::render::gpu::{Draw, Program, Recorder, Stage};
use crate::render::layout::{ONE_SIDED_BIN, TWO_SIDED_BIN};
use crate::render::targets::{Image, Targets};

const fn program(cull: Option<wgpu::Face>) -> Program {
    Program {
        entry: "raster_hardware",
        sources: &[include_str!("../../../shaders/raster_hardware.wgsl")],
        slots: super::RASTER_SLOTS,
        stage: Stage::Render { vertex: "cluster_vertex", cull, depth: None },
    }
}

pub(in crate::render) static ONE_SIDED: Program = program(Some(wgpu::Face::Back));
pub(in crate::render) static TWO_SIDED: Program = program(None);

pub(in crate::render) fn record(recorder: &mut Recorder, targets: &Targets, writes_ids: bool) {
    let colors = &[(&targets.images[&Image::Placeholder], Image::Placeholder.format())];
    let calls = [
        plan::raster_call(&ONE_SIDED, ONE_SIDED_BIN, writes_ids),
        plan::raster_call(&TWO_SIDED, TWO_SIDED_BIN, writes_ids),
    ];
    recorder.render("raster_hardware", &Draw { colors, depth_stencil: None, viewport: Some(targets.viewport) }, &calls);
}
