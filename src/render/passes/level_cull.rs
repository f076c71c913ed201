//! Culls whatever is in the queues, in dispatches whose workgroups never wait for each other.

use std::mem::offset_of;

use super::plan;
use super::shared::{BATCHES, CULL, CULL_SLOTS};
use crate::asset::TREE_WIDTH;
use crate::asset::binding::{MASK_BITS, MOST_SHARES};
use crate::render::gpu::layout::{
    MOST_STEPS, PLAN_CLUSTERS, PLAN_FIRST_LEVEL, PLAN_LEFTOVER, PLAN_NEXT_LEVEL, SWEEP_LEVELS,
};
use crate::render::gpu::records::Arguments;
use crate::render::gpu::{Argument, Call, Groups, Program, Recorder, Stage, Switch, shader};

const LEVEL: Program = Program {
    entry: "level_nodes",
    sources: &[CULL, BATCHES, shader!("level_cull")],
    slots: CULL_SLOTS,
    switches: &[Switch::ShadowPass, Switch::Sections, Switch::Poses],
    stage: Stage::Compute,
};
pub(crate) static NODES: Program = LEVEL;
pub(crate) static SWEEP: Program = Program { entry: "sweep_nodes", ..LEVEL };
pub(crate) static CLUSTERS: Program = Program { entry: "level_clusters", ..LEVEL };

const _: () = {
    // Each batch of the sweep may push eight more, and its loops take up to 16 steps, and those of a pose.
    let batches = (TREE_WIDTH.pow(SWEEP_LEVELS) - 1) / (TREE_WIDTH - 1);
    assert!(batches * (16 + MASK_BITS + MOST_SHARES + 4) <= MOST_STEPS as usize);
};

/// The whole traversal: one dispatch for each level of the trees, and one for clusters.
pub(crate) fn record(recorder: &mut Recorder, pass: u32, tree_depth: u32) {
    let nodes = node_calls(&NODES, pass, PLAN_FIRST_LEVEL, tree_depth);
    recorder.compute("level_cull", nodes.chain([plan::call(PLAN_CLUSTERS, pass), cluster_call(pass)]));
}

/// Finishes what the persistent kernel has left. That is seldom anything, so it takes as few dispatches as it can.
pub(crate) fn record_sweep(recorder: &mut Recorder, pass: u32, tree_depth: u32) {
    let nodes = node_calls(&SWEEP, pass, PLAN_LEFTOVER, tree_depth.div_ceil(SWEEP_LEVELS).max(1));
    recorder.compute("level_cull", nodes.chain([cluster_call(pass)]));
}

/// Each with its plan, which also sizes the call for clusters.
fn node_calls(program: &'static Program, pass: u32, first_plan: u32, count: u32) -> impl Iterator<Item = Call> {
    let call = (program, Argument::CullPass(pass), Groups::Indirect(offset_of!(Arguments, nodes)));
    (0..count).flat_map(move |number| [plan::call(if number == 0 { first_plan } else { PLAN_NEXT_LEVEL }, pass), call])
}

fn cluster_call(pass: u32) -> Call {
    (&CLUSTERS, Argument::CullPass(pass), Groups::Indirect(offset_of!(Arguments, clusters)))
}
