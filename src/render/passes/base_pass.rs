//! Fills the G-buffer, one material bin at a time.

use crate::render::gpu::{Draw, Groups, Program, Recorder, Slot, Stage};
use crate::render::layout::{PLAIN_BIN, VERTEX_COLOR_BIN};
use crate::render::settings::Output;
use crate::render::targets::{self, Image, Targets};

const fn program(entry: &'static str) -> Program {
    Program {
        entry,
        sources: &[include_str!("../../../shaders/base_pass.wgsl")],
        slots: &[Slot::TileBins, Slot::Visibility, Slot::Visible, Slot::Pool, Slot::Tables],
        stage: Stage::Render { vertex: "tile_vertex", cull: None, depth: Some(wgpu::CompareFunction::Equal) },
    }
}

pub(in crate::render) static PLAIN: Program = program("base_plain");
pub(in crate::render) static VERTEX_COLOR: Program = program("base_vertex_color");

/// Does nothing in a frame without a G-buffer.
pub(in crate::render) fn record(recorder: &mut Recorder, targets: &Targets, has_colors: bool) {
    let (Some(albedo), Some(normal)) = (targets.output(Output::Albedo), targets.output(Output::Normal)) else { return };
    let vertices = Groups::Count(6 * targets::tiles(targets.size).element_product());
    let bins = [(&PLAIN, PLAIN_BIN, vertices), (&VERTEX_COLOR, VERTEX_COLOR_BIN, vertices)];
    let draw =
        Draw { colors: &[albedo, normal], depth_stencil: targets.images.get(&Image::MaterialDepth), viewport: None };
    recorder.render("base_pass", &draw, &bins[..1 + usize::from(has_colors)]);
}
