//! Fills the G-buffer, one material bin at a time.

use super::coverage;
use super::shared::MAPS;
use crate::render::gpu::layout::{MAPPED_BIN, PLAIN_BIN, VERTEX_COLOR_BIN};
use crate::render::gpu::{Argument, Draw, Groups, Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::settings::Output;
use crate::render::view::targets::{self, Targets, ViewTexture};
use crate::render::world::MaterialKinds;

const SLOTS: &[Slot] = &[
    Slot::ShadedBin,
    Slot::TileBins,
    Slot::Visibility,
    Slot::Visible,
    Slot::Pool,
    Slot::Tables,
    Slot::Atlas,
    Slot::AtlasSampler,
    Slot::PageDemand,
];
const WITHOUT_MAPS: &[Slot] = SLOTS.split_at(6).0;

const fn program(entry: &'static str, slots: &'static [Slot]) -> Program {
    Program {
        entry,
        sources: &[MAPS, shader!("common/material"), shader!("base_pass")],
        slots,
        switches: &[Switch::Glow, Switch::Sections, Switch::Poses],
        stage: Stage::Render {
            vertex: "tile_vertex",
            cull: None,
            depth: Some(wgpu::CompareFunction::Equal),
            adds: false,
        },
    }
}

pub(crate) static PLAIN: Program = program("base_plain", WITHOUT_MAPS);
pub(crate) static ONLY_PLAIN: Program = Program {
    stage: Stage::COVERED_PART,
    switches: &[Switch::Glow, Switch::Sections, Switch::Poses, Switch::Sparse],
    ..program("base_only_plain", WITHOUT_MAPS)
};
pub(crate) static VERTEX_COLOR: Program = program("base_vertex_color", WITHOUT_MAPS);
pub(crate) static MAPPED: Program = program("base_mapped", SLOTS);

/// Does nothing in a frame without a G-buffer.
pub(crate) fn record(recorder: &mut Recorder, targets: &Targets, kinds: MaterialKinds) {
    let colors = &targets.attachments(&[
        ViewTexture::Output(Output::Albedo),
        ViewTexture::Output(Output::Normal),
        ViewTexture::GLOW,
    ]);
    if colors.is_empty() {
        return;
    }
    let Some(material_depth) = targets.textures.get(&ViewTexture::MaterialDepth) else {
        return recorder.render(
            "base_pass",
            &Draw { colors, ..Draw::default() },
            &[(&ONLY_PLAIN, Argument::ShadedBin(PLAIN_BIN), coverage::vertices(recorder, targets))],
        );
    };
    let vertices = Groups::Count(6 * targets::tiles(targets.size).element_product());
    let bins =
        [(&PLAIN, PLAIN_BIN, true), (&VERTEX_COLOR, VERTEX_COLOR_BIN, kinds.colors), (&MAPPED, MAPPED_BIN, kinds.maps)];
    let calls: Vec<_> = bins
        .into_iter()
        .filter(|bin| bin.2)
        .map(|(program, bin, _)| (program, Argument::ShadedBin(bin), vertices))
        .collect();
    recorder.render("base_pass", &Draw { colors, depth_stencil: Some(material_depth), ..Draw::default() }, &calls);
}
