//! Shades blended and transmissive clusters into sums, which the light pass lays over the picture.

use super::plan;
use super::shared::{LIGHTING, MAPS};
use crate::render::gpu::layout::{MAIN_PASS, PLAN_RASTER, SEE_THROUGH_BIN};
use crate::render::gpu::{Draw, Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::view::targets::{Targets, ViewTexture};

pub(crate) static PROGRAM: Program = Program {
    entry: "see_through",
    sources: &[
        shader!("common/cluster_vertex"),
        MAPS,
        shader!("common/material"),
        shader!("common/gloss"),
        LIGHTING,
        shader!("see_through"),
    ],
    slots: &[
        Slot::RasterCall,
        Slot::Arguments,
        Slot::FinishedLists,
        Slot::Visible,
        Slot::Instances,
        Slot::Pool,
        Slot::Tables,
        Slot::Atlas,
        Slot::AtlasSampler,
        Slot::PageDemand,
        Slot::Visibility,
        Slot::ShadowFrame,
        Slot::ShadowEntries,
        Slot::ShadowMap,
        Slot::Lamps,
        Slot::LampSets,
        Slot::Environment,
        Slot::BlurredEnvironment,
        Slot::PanoramaSampler,
    ],
    switches: &[
        Switch::Shadows,
        Switch::Lamps,
        Switch::Environment,
        Switch::Studio,
        Switch::Glow,
        Switch::Gloss,
        Switch::LinearLight,
        Switch::Poses,
    ],
    stage: Stage::Render { vertex: "layer_vertex", cull: None, depth: None, adds: true },
};

/// Does nothing in a frame without such layers.
pub(crate) fn record(recorder: &mut Recorder, targets: &Targets) {
    let colors =
        &targets.attachments(&[ViewTexture::LayerColors, ViewTexture::LayerDensities, ViewTexture::LayerBends]);
    if !colors.is_empty() {
        // The clusters of both passes.
        recorder.compute("see_through", [plan::call(PLAN_RASTER, MAIN_PASS)]);
        let draw = Draw { colors, viewport: Some(targets.canvas.viewport), ..Draw::default() };
        recorder.render("see_through", &draw, &[plan::raster_call(&PROGRAM, SEE_THROUGH_BIN, false)]);
    }
}
