//! Adds to the G-buffer the specular colour, clear coat and sheen of the materials that have any.

use super::shared::MAPS;
use crate::render::gpu::{Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::view::targets::{Targets, ViewTexture};

pub(crate) static PROGRAM: Program = Program {
    entry: "gloss_pass",
    sources: &[MAPS, shader!("common/material"), shader!("common/gloss"), shader!("gloss_pass")],
    slots: &[
        Slot::Visibility,
        Slot::Visible,
        Slot::Pool,
        Slot::Tables,
        Slot::Atlas,
        Slot::AtlasSampler,
        Slot::PageDemand,
    ],
    switches: &[Switch::Gloss, Switch::Poses],
    stage: Stage::WHOLE_PICTURE,
};

/// Does nothing in a frame without such materials.
pub(crate) fn record(recorder: &mut Recorder, targets: &Targets) {
    if let [(view, format)] = targets.attachments(&[ViewTexture::Gloss])[..] {
        recorder.fill("gloss_pass", &PROGRAM, view, format);
    }
}
