//! Tells the host how much of the sun reaches its own surfaces.

use crate::render::gpu::{Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::settings::Output;
use crate::render::view::targets::{Targets, ViewTexture};

pub(crate) static PROGRAM: Program = Program {
    entry: "shadow_mask",
    sources: &[shader!("common/shadow_keys"), shader!("common/shadow"), shader!("shadow_mask")],
    slots: &[Slot::Receivers, Slot::ShadowFrame, Slot::ShadowEntries, Slot::ShadowMap],
    switches: &[Switch::Shadows],
    stage: Stage::WHOLE_PICTURE,
};

/// Does nothing in a frame without receivers.
pub(crate) fn record(recorder: &mut Recorder, targets: &Targets) {
    if let [(view, format)] = targets.attachments(&[ViewTexture::Output(Output::Sunlight)])[..] {
        recorder.fill("shadow_mask", &PROGRAM, view, format);
    }
}
