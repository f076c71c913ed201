//! From the visibility buffer to depth, stencil, velocity, instance numbers and material depth.

use super::coverage;
use crate::render::gpu::{Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::settings::Output;
use crate::render::view::targets::{Targets, ViewTexture};

const fn program(entry: &'static str, slots: &'static [Slot]) -> Program {
    Program { entry, sources: &[shader!("emit")], slots, switches: &[], stage: Stage::WHOLE_PICTURE }
}

pub(crate) static PROGRAMS: [(ViewTexture, Program); 5] = [
    (
        ViewTexture::Output(Output::Depth),
        Program {
            stage: Stage::COVERED_PART,
            switches: &[Switch::Sparse],
            ..program("emit_depth", &[Slot::Visibility, Slot::TileBins])
        },
    ),
    (ViewTexture::Output(Output::Stencil), program("emit_stencil", &[Slot::Visibility])),
    (
        ViewTexture::Output(Output::Velocity),
        Program {
            switches: &[Switch::Poses],
            ..program("emit_velocity", &[Slot::Visibility, Slot::Visible, Slot::Instances, Slot::Tables, Slot::Pool])
        },
    ),
    (ViewTexture::Output(Output::Instances), program("emit_instance", &[Slot::Visibility, Slot::Visible])),
    (ViewTexture::MaterialDepth, program("emit_material_depth", &[Slot::Visibility, Slot::Visible, Slot::TileBinsOut])),
];

/// Writes those of the textures that the frame has.
pub(crate) fn record(recorder: &mut Recorder, targets: &Targets) {
    for (texture, program) in &PROGRAMS {
        match targets.textures.get(texture) {
            Some(view) if program.stage == Stage::COVERED_PART => {
                coverage::fill(recorder, targets, "emit", program, (view, texture.format()))
            }
            Some(view) => recorder.fill("emit", program, view, texture.format()),
            None => {}
        }
    }
}

pub(crate) static OCCLUSION: Program = program("emit_occlusion", &[Slot::Visibility, Slot::Glow]);

/// After the base pass, if the frame has that output.
pub(crate) fn record_occlusion(recorder: &mut Recorder, targets: &Targets) {
    if let [(view, format)] = targets.attachments(&[ViewTexture::Output(Output::Occlusion)])[..] {
        recorder.fill("emit", &OCCLUSION, view, format);
    }
}
