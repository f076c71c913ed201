//! Spreads the light of what glows, for the light pass to add.

use glam::UVec2;

use crate::render::gpu::{Argument, Draw, Groups, Program, Recorder, Slot, Stage, shader};
use crate::render::view::targets::{self, Targets, ViewTexture};

const fn program(entry: &'static str, adds: bool) -> Program {
    Program {
        entry,
        sources: &[shader!("common/bloom"), shader!("bloom")],
        slots: &[Slot::Bloom, Slot::PanoramaSampler],
        switches: &[],
        stage: Stage::Render { vertex: "whole_picture", cull: None, depth: None, adds },
    }
}

pub(crate) static GATHER: Program = program("gather_glow", false);
pub(crate) static SHRINK: Program = program("shrink_bloom", false);
pub(crate) static SPREAD: Program = program("spread_bloom", true);

/// Does nothing in a frame without it.
pub(crate) fn record(recorder: &mut Recorder, targets: &Targets) {
    let levels = targets.attachments(&Vec::from_iter(targets::bloom_levels(UVec2::MAX).map(ViewTexture::Bloom)));
    let Some(&finest) = levels.first() else { return };
    let mut draw = |program: &'static Program, source: &wgpu::TextureView, target, keeps_contents| {
        let mut recorder = recorder.part();
        recorder.bindings.texture(Slot::Bloom, source);
        let draw = Draw { colors: &[target], keeps_contents, ..Draw::default() };
        recorder.render("bloom", &draw, &[(program, Argument::None, Groups::Count(3))]);
    };
    draw(&GATHER, &targets.textures[&ViewTexture::GLOW], finest, false);
    for pair in levels.windows(2) {
        draw(&SHRINK, pair[0].0, pair[1], false);
    }
    for pair in levels.windows(2).rev() {
        draw(&SPREAD, pair[1].0, pair[0], true);
    }
}
