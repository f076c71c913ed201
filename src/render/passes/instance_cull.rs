//! Culls instances: their hierarchy first, if they have one. Far ones go straight to a raster bin, and the others seed the node queue.

use std::mem::offset_of;

use super::plan;
use super::shared::CULL;
use crate::render::gpu::layout::{CULL_LANES, MAIN_PASS, PLAN_LEAVES};
use crate::render::gpu::records::Arguments;
use crate::render::gpu::{Argument, Groups, Program, Recorder, Slot, Stage, Switch, shader};
use crate::render::world::World;

pub(crate) static PROGRAM: Program = Program {
    entry: "instance_cull",
    sources: &[CULL, shader!("instance_cull")],
    slots: &[
        Slot::CullPass,
        Slot::Leaves,
        Slot::Instances,
        Slot::Tables,
        Slot::Pool,
        Slot::Counters,
        Slot::Lists,
        Slot::VisibleOut,
        Slot::Pyramid,
    ],
    switches: &[Switch::ShadowPass, Switch::Sections, Switch::Poses],
    stage: Stage::Compute,
};

pub(crate) static HIERARCHY: Program = Program {
    entry: "hierarchy_cull",
    sources: &[shader!("hierarchy_cull")],
    slots: &[Slot::CullPass, Slot::Branches, Slot::Leaves, Slot::Tables, Slot::Counters, Slot::Lists, Slot::Pyramid],
    switches: &[Switch::ShadowPass, Switch::Sections],
    ..PROGRAM
};

/// Without a hierarchy the post pass has nothing to do here, since the main pass has queued all that it set aside.
pub(crate) fn record(recorder: &mut Recorder, world: &World, pass: u32) {
    let (argument, branches) = (Argument::CullPass(pass), world.instances.hierarchy.branch_count());
    // Only the GPU knows how many shadow pages it draws.
    let is_for_shadows = recorder.variant.has(Switch::ShadowPass);
    let for_each_view =
        |count| if is_for_shadows { Groups::Indirect(offset_of!(Arguments, seeds)) } else { Groups::Count(count) };
    // Instances may be added after pipelines have been compiled ahead.
    if branches != 0 || recorder.only_lists_pipelines() {
        let calls = [
            (&HIERARCHY, argument, for_each_view(branches)),
            plan::call(PLAN_LEAVES, pass),
            (&PROGRAM, argument, Groups::Indirect(offset_of!(Arguments, leaves))),
        ];
        recorder.compute("instance_cull", calls);
    } else if pass == MAIN_PASS {
        let groups = for_each_view(world.instance_slots().div_ceil(CULL_LANES));
        recorder.compute("instance_cull", [(&PROGRAM, argument, groups)]);
    }
}
