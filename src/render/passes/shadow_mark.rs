//! Asks for the shadow pages of all that will be lit: solid surfaces, see-through ones and the host's.

use super::plan;
use super::shared::SHADOW_TABLE;
use crate::render::gpu::layout::{CULL_LANES, LAMP_TILE, MAIN_PASS, PLAN_RASTER, SEE_THROUGH_BIN};
use crate::render::gpu::{Argument, Draw, Groups, Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::settings::Output;
use crate::render::view::targets::{Targets, ViewTexture};

const SLOTS: &[Slot] = &[
    Slot::Receivers,
    Slot::ShadowFrame,
    Slot::ShadowTable,
    Slot::Lamps,
    Slot::LampSets,
    Slot::Visibility,
    Slot::RasterCall,
    Slot::Arguments,
    Slot::FinishedLists,
    Slot::Visible,
    Slot::Pool,
    Slot::Tables,
];

const MARK: Program = Program {
    entry: "mark_solid",
    sources: &[SHADOW_TABLE, shader!("common/lamps"), shader!("common/cluster_vertex"), shader!("shadow_mark")],
    slots: SLOTS.split_at(6).0.split_at(1).1,
    switches: &[Switch::Lamps],
    stage: Stage::Compute,
};
pub(crate) static SOLID: Program = MARK;
pub(crate) static RECEIVERS: Program =
    Program { entry: "mark_receivers", slots: SLOTS.split_at(4).0, switches: &[], ..MARK };
pub(crate) static LAYERS: Program = Program {
    entry: "mark_layers",
    slots: SLOTS.split_at(1).1,
    switches: &[Switch::Lamps, Switch::Poses],
    stage: Stage::Render { vertex: "cluster_vertex", cull: None, depth: None, adds: false },
    ..MARK
};

pub(crate) fn record(recorder: &mut Recorder, targets: &Targets) {
    let columns = Groups::Grid(targets.size.x.div_ceil(CULL_LANES), targets.size.y.div_ceil(LAMP_TILE));
    let has_receivers = targets.textures.contains_key(&ViewTexture::Output(Output::Sunlight));
    let programs = [&SOLID].into_iter().chain(has_receivers.then_some(&RECEIVERS));
    recorder.compute("shadow_mark", programs.map(|program| (program, Argument::None, columns)));
    if recorder.variant.has(Switch::Layers) {
        // The clusters of both passes.
        recorder.compute("shadow_mark", [plan::call(PLAN_RASTER, MAIN_PASS)]);
        let colors = &[(&targets.canvas.placeholder, targets.canvas.placeholder.texture().format())];
        let draw = Draw { colors, viewport: Some(targets.canvas.viewport), ..Draw::default() };
        recorder.render("shadow_mark", &draw, &[plan::raster_call(&LAYERS, SEE_THROUGH_BIN, false)]);
    }
}
