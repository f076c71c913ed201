//! Culls whatever is in the queues, with one dispatch for each level of the trees and one for clusters.

use std::mem::offset_of;

use super::plan;
use super::shared::{CULL, CULL_SLOTS};
use crate::render::gpu::layout::{PLAN_CLUSTERS, PLAN_FIRST_LEVEL, PLAN_LEFTOVER, PLAN_NEXT_LEVEL};
use crate::render::gpu::records::Arguments;
use crate::render::gpu::{Argument, Groups, Program, Recorder, Stage, Switch, shader};

const LEVEL: Program = Program {
    entry: "level_nodes",
    sources: &[CULL, shader!("level_cull")],
    slots: CULL_SLOTS,
    switches: &[Switch::ShadowPass],
    stage: Stage::Compute,
};
pub(crate) static NODES: Program = LEVEL;
pub(crate) static CLUSTERS: Program = Program { entry: "level_clusters", ..LEVEL };

pub(crate) fn record(recorder: &mut Recorder, pass: u32, tree_depth: u32, after_persistent: bool) {
    let first = if after_persistent { PLAN_LEFTOVER } else { PLAN_FIRST_LEVEL };
    let levels = (0..tree_depth).map(|level| (if level == 0 { first } else { PLAN_NEXT_LEVEL }, &NODES));
    let groups = Groups::Indirect(offset_of!(Arguments, cull));
    let steps = levels.chain([(PLAN_CLUSTERS, &CLUSTERS)]);
    recorder.compute(
        "level_cull",
        steps.flat_map(|(what, program)| [plan::call(what, pass), (program, Argument::CullPass(pass), groups)]),
    );
}
