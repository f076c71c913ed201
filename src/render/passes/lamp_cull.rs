//! Finds the lamps that reach each tile of the picture.

use crate::render::gpu::{Argument, Groups, Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::view::targets::{self, Targets};

pub(crate) static PROGRAM: Program = Program {
    entry: "lamp_cull",
    sources: &[shader!("common/lamps"), shader!("lamp_cull")],
    slots: &[Slot::Visibility, Slot::Lamps, Slot::LampSetsOut],
    switches: &[Switch::Layers],
    stage: Stage::Compute,
};

pub(crate) fn record(recorder: &mut Recorder, targets: &Targets) {
    let regions = targets::tiles(targets.size);
    recorder.compute("lamp_cull", [(&PROGRAM, Argument::None, Groups::Grid(regions.x, regions.y))]);
}
