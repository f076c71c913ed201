//! From the visibility buffer to depth, stencil, velocity, instance numbers and material depth.

use crate::render::gpu::{Program, Recorder, Slot, Stage, shader};
use crate::render::settings::Output;
use crate::render::targets::{Image, Targets};

const fn program(entry: &'static str, slots: &'static [Slot]) -> Program {
    Program { entry, sources: &[shader!("emit")], slots, switches: &[], stage: Stage::WHOLE_PICTURE }
}

pub(in crate::render) static PROGRAMS: [(Image, Program); 5] = [
    (Image::Output(Output::Depth), program("emit_depth", &[Slot::Visibility])),
    (Image::Output(Output::Stencil), program("emit_stencil", &[Slot::Visibility])),
    (
        Image::Output(Output::Velocity),
        program("emit_velocity", &[Slot::Visibility, Slot::Visible, Slot::Instances, Slot::Tables]),
    ),
    (Image::Output(Output::Instances), program("emit_instance", &[Slot::Visibility, Slot::Visible])),
    (Image::MaterialDepth, program("emit_material_depth", &[Slot::Visibility, Slot::Visible, Slot::TileBinsOut])),
];

/// Writes those of the images that the frame has.
pub(in crate::render) fn record(recorder: &mut Recorder, targets: &Targets) {
    for (image, program) in &PROGRAMS {
        if let Some(view) = targets.images.get(image) {
            recorder.fill("emit", program, view, image.format());
        }
    }
}
