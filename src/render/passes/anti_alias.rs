//! Blends the lit picture into its history, and gives the result to the host.

use crate::render::ColorTarget;
use crate::render::gpu::{Draw, Groups, Program, Recorder, Slot, Stage, shader};

pub(in crate::render) static PROGRAM: Program = Program {
    entry: "anti_alias",
    sources: &[shader!("anti_alias")],
    slots: &[Slot::Lit, Slot::History, Slot::Velocity, Slot::Visibility, Slot::PanoramaSampler],
    switches: &[],
    stage: Stage::WHOLE_PICTURE,
};

pub(in crate::render) fn record(recorder: &mut Recorder, target: &ColorTarget, next_history: &wgpu::TextureView) {
    let colors = &[(target.view, target.format), (next_history, next_history.texture().format())];
    recorder.render("anti_alias", &Draw { colors, ..Draw::default() }, &[(&PROGRAM, 0, Groups::Count(3))]);
}
