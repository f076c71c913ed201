//! Draws the lines that lie over the picture: along cuts, creases and triangles, and on the ground.

use std::mem::offset_of;

use crate::render::gpu::records::Arguments;
use crate::render::gpu::{Argument, Groups, Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::view::targets::{Targets, ViewTexture};

pub(crate) static CUTS: Program = Program {
    entry: "mark_cuts",
    sources: &[shader!("lines_of_cuts")],
    slots: &[Slot::Arguments, Slot::Visible, Slot::Pool, Slot::Tables, Slot::Visibility, Slot::PixelCountsOut],
    switches: &[Switch::Poses],
    stage: Stage::Compute,
};

pub(crate) static PROGRAM: Program = Program {
    entry: "lines",
    sources: &[shader!("lines")],
    slots: &[
        Slot::Normal,
        Slot::Visibility,
        Slot::Visible,
        Slot::Pool,
        Slot::Instances,
        Slot::Tables,
        Slot::PixelCounts,
    ],
    switches: &[Switch::Poses],
    stage: Stage::WHOLE_PICTURE,
};

/// Does nothing in a frame without them.
pub(crate) fn record(recorder: &mut Recorder, targets: &Targets, has_cuts: bool) {
    if let [(view, format)] = targets.attachments(&[ViewTexture::Lines])[..] {
        if has_cuts {
            recorder.compute("lines", [(&CUTS, Argument::None, Groups::Indirect(offset_of!(Arguments, visible)))]);
        }
        recorder.fill("lines", &PROGRAM, view, format);
    }
}
