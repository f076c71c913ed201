//! Blends the lit picture into its history, and gives the result to the host.

use crate::render::gpu::{Argument, Draw, Groups, Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::settings::ColorTarget;
use crate::render::view::targets::{LightRange, Targets, ViewTexture};

pub(crate) static PROGRAM: Program = Program {
    entry: "anti_alias",
    sources: &[shader!("anti_alias")],
    slots: &[Slot::Lit, Slot::History, Slot::Velocity, Slot::Visibility, Slot::PanoramaSampler],
    switches: &[Switch::LinearLight],
    stage: Stage::WHOLE_PICTURE,
};

/// The two histories take turns.
pub(crate) fn record(recorder: &mut Recorder, targets: &Targets, range: LightRange, turn: bool, target: &ColorTarget) {
    let [history, next_history] = [!turn, turn].map(|turn| &targets.textures[&ViewTexture::History(range, turn)]);
    let mut recorder = recorder.part();
    recorder.bindings.texture(Slot::History, history);
    let colors = &[(target.view, target.format), (next_history, next_history.texture().format())];
    recorder.render("anti_alias", &Draw { colors, ..Draw::default() }, &[(&PROGRAM, Argument::None, Groups::Count(3))]);
}
