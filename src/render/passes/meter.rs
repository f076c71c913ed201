//! Chooses the frame's exposure, and puts it in the place of the host's.

use std::mem::offset_of;

use crate::render::gpu::records::Frame;
use crate::render::gpu::{Argument, Groups, Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::view::View;

pub(crate) static PROGRAM: Program = Program {
    entry: "meter",
    sources: &[shader!("common/surroundings"), shader!("meter")],
    slots: &[
        Slot::Albedo,
        Slot::Normal,
        Slot::Environment,
        Slot::BlurredEnvironment,
        Slot::PanoramaSampler,
        Slot::Metered,
    ],
    switches: &[Switch::Environment, Switch::Studio],
    stage: Stage::Compute,
};

/// Does nothing in a frame that is not lit, or has a fixed exposure.
pub(crate) fn record(recorder: &mut Recorder, view: &View) {
    if view.settings.adapts_exposure() && !view.shading.ranges.is_empty() {
        recorder.compute("meter", [(&PROGRAM, Argument::None, Groups::Count(1))]);
        recorder.copy_word(&view.shading.metered, &view.selection.culling.frame, offset_of!(Frame, exposure));
    }
}
