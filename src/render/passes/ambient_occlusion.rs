//! Finds how open each surface's surroundings are, at half the picture's size, and smooths that.

use crate::render::gpu::{Program, Recorder, Slot, Stage, shader};
use crate::render::view::targets::{Targets, ViewTexture};

const fn program(entry: &'static str, slots: &'static [Slot]) -> Program {
    let sources = &[shader!("common/openness"), shader!("ambient_occlusion")];
    Program { entry, sources, slots, switches: &[], stage: Stage::WHOLE_PICTURE }
}

pub(crate) static FIND: Program = program("find_horizons", &[Slot::Visibility, Slot::Normal]);
pub(crate) static SMOOTH: Program = program("smooth_openness", &[Slot::Openness, Slot::Normal]);

/// Does nothing in a frame without it.
pub(crate) fn record(recorder: &mut Recorder, targets: &Targets) {
    if let [(raw, format), (smooth, _)] = targets.attachments(&[ViewTexture::RawOpenness, ViewTexture::Openness])[..] {
        let mut recorder = recorder.part();
        recorder.fill("ambient_occlusion", &FIND, raw, format);
        recorder.bindings.texture(Slot::Openness, raw);
        recorder.fill("ambient_occlusion", &SMOOTH, smooth, format);
    }
}
