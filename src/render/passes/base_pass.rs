//! Fills the G-buffer, one material bin at a time.

use crate::render::gpu::{Draw, Groups, Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::layout::{MAPPED_BIN, PLAIN_BIN, VERTEX_COLOR_BIN};
use crate::render::materials::Needs;
use crate::render::settings::Output;
use crate::render::targets::{self, Image, Targets};

const SLOTS: &[Slot] =
    &[Slot::TileBins, Slot::Visibility, Slot::Visible, Slot::Pool, Slot::Tables, Slot::Maps, Slot::MapSampler];
const WITHOUT_MAPS: &[Slot] = SLOTS.split_at(5).0;

const fn program(entry: &'static str, slots: &'static [Slot]) -> Program {
    Program {
        entry,
        sources: &[shader!("common/maps"), shader!("common/material"), shader!("base_pass")],
        slots,
        switches: &[Switch::Glow, Switch::OwnAnisotropy],
        stage: Stage::Render {
            vertex: "tile_vertex",
            cull: None,
            depth: Some(wgpu::CompareFunction::Equal),
            adds: false,
        },
    }
}

pub(in crate::render) static PLAIN: Program = program("base_plain", WITHOUT_MAPS);
pub(in crate::render) static ONLY_PLAIN: Program =
    Program { stage: Stage::WHOLE_PICTURE, ..program("base_only_plain", WITHOUT_MAPS) };
pub(in crate::render) static VERTEX_COLOR: Program = program("base_vertex_color", WITHOUT_MAPS);
pub(in crate::render) static MAPPED: Program = program("base_mapped", SLOTS);

/// Does nothing in a frame without a G-buffer.
pub(in crate::render) fn record(recorder: &mut Recorder, targets: &Targets, needs: Needs) {
    let colors = &targets.attachments(&[Image::Output(Output::Albedo), Image::Output(Output::Normal), Image::Glow]);
    if colors.is_empty() {
        return;
    }
    let Some(material_depth) = targets.images.get(&Image::MaterialDepth) else {
        return recorder.render(
            "base_pass",
            &Draw { colors, ..Draw::default() },
            &[(&ONLY_PLAIN, PLAIN_BIN, Groups::Count(3))],
        );
    };
    let vertices = Groups::Count(6 * targets::tiles(targets.size).element_product());
    let bins =
        [(&PLAIN, PLAIN_BIN, true), (&VERTEX_COLOR, VERTEX_COLOR_BIN, needs.colors), (&MAPPED, MAPPED_BIN, needs.maps)];
    let calls: Vec<_> =
        bins.into_iter().filter(|bin| bin.2).map(|(program, bin, _)| (program, bin, vertices)).collect();
    recorder.render("base_pass", &Draw { colors, depth_stencil: Some(material_depth), ..Draw::default() }, &calls);
}
