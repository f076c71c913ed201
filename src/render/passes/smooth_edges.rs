//! Smooths the steps in the lit picture, and gives the result to the host.

use super::coverage;
use crate::render::gpu::{Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::settings::ColorTarget;
use crate::render::view::targets::Targets;

pub(crate) static PROGRAM: Program = Program {
    entry: "smooth_edges",
    sources: &[shader!("smooth_edges")],
    slots: &[Slot::Lit, Slot::TileBins],
    switches: &[Switch::LinearLight, Switch::Sparse],
    stage: Stage::COVERED_PART,
};

pub(crate) fn record(recorder: &mut Recorder, targets: &Targets, target: &ColorTarget) {
    coverage::fill(recorder, targets, "anti_alias", &PROGRAM, (target.view, target.format));
}
