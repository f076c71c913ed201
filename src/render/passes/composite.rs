//! Lays the picture into a part of the host's target, among what the host draws there.

use glam::UVec2;
use wgpu::CompareFunction;

use crate::camera::DepthRange;
use crate::render::gpu::{Argument, Draw, Groups, Program, Recorder, Slot, Stage, shader};
use crate::render::settings::ColorTarget;

const fn program(entry: &'static str, depth: Option<CompareFunction>) -> Program {
    Program {
        entry,
        sources: &[shader!("composite")],
        slots: &[Slot::Picture, Slot::Visibility],
        switches: &[],
        stage: Stage::Render { vertex: "whole_picture", cull: None, depth, adds: false },
    }
}

pub(crate) static PLAIN: Program = program("composite", None);
pub(crate) static REVERSED: Program = program("composite_with_depth", Some(CompareFunction::GreaterEqual));
static FORWARD: Program = program("composite_with_depth", Some(CompareFunction::LessEqual));

pub(crate) fn record(recorder: &mut Recorder, target: &ColorTarget, size: UVec2) {
    let program = match target.depth {
        None => &PLAIN,
        Some((_, DepthRange::Reversed { .. })) => &REVERSED,
        Some((_, DepthRange::Forward { .. })) => &FORWARD,
    };
    let draw = Draw {
        colors: &[(target.view, target.format)],
        depth_stencil: target.depth.map(|(depth, _)| depth),
        viewport: Some([target.origin.x, target.origin.y, size.x, size.y].map(|value| value as f32)),
        keeps_contents: true,
    };
    recorder.render("composite", &draw, &[(program, Argument::None, Groups::Count(3))]);
}
