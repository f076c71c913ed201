//! Lights the G-buffer into the host's target.

use crate::render::ColorTarget;
use crate::render::gpu::{Program, Recorder, Slot, Stage};

pub(in crate::render) static PROGRAM: Program = Program {
    entry: "light",
    sources: &[include_str!("../../../shaders/light.wgsl")],
    slots: &[Slot::Albedo, Slot::Normal],
    stage: Stage::WHOLE_PICTURE,
};

pub(in crate::render) fn record(recorder: &mut Recorder, target: &ColorTarget) {
    recorder.fill("light", &PROGRAM, target.view, target.format);
}
