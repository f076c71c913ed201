// Sizes the next indirect call from the counters.

fn pending(queue: u32) -> u32 {
    return u32(max(atomicLoad(&counters.queues[queue].pending), 0));
}

fn plan_nodes(queue: u32, start: u32) {
    const BATCH_NODES = CULL_LANES / TREE_WIDTH;
    let end = used_slots(queue);
    let first = select(end, start, pending(queue) != 0u);
    counters.level_first = first;
    counters.level_end = end;
    arguments_out.nodes = folded((end - first + BATCH_NODES - 1u) / BATCH_NODES);
}

// With `may_grow`, nodes are culled before the clusters are, and may fill any slot.
fn plan_clusters(in_pass: u32, may_grow: bool) {
    let queue = CLUSTER_QUEUE + in_pass;
    let used = select(0u, used_slots(queue), pending(queue) != 0u);
    let slots = select(used, frame.queue_capacities[queue], may_grow);
    arguments_out.clusters = folded((slots + batch_runs(in_pass) - 1u) / batch_runs(in_pass));
}

fn plan_raster(from_start: bool) {
    var visible = 0u;
    for (var bin = 0u; bin < RASTER_BINS; bin++) {
        let first = select(arguments_out.ranges[bin].end, 0u, from_start);
        let end = atomicLoad(&counters.bins[bin]);
        arguments_out.ranges[bin] = BinRange(first, end);
        var call = vec4u(3u * select(MAX_TRIANGLES, SMALL_CLUSTER, bin >= ONE_SIDED_SMALL_BIN), end - first, 0u, 0u);
        if bin < SOFTWARE_BINS {
            call = folded((end - first + clusters_per_group(bin) - 1u) / clusters_per_group(bin));
        }
        arguments_out.raster[bin] = call;
        visible += end;
    }
    arguments_out.visible = folded(visible);
}

@compute @workgroup_size(1)
fn plan() {
    let what = plan_call.what;
    let in_pass = plan_call.cull_pass;
    if what == PLAN_LEFTOVER {
        counters.leftover += pending(NODE_QUEUE + in_pass) + pending(CLUSTER_QUEUE + in_pass);
    }
    if what == PLAN_LEAVES {
        arguments_out.leaves = folded(listed_leaves(in_pass));
        return;
    }
    if what == PLAN_RASTER {
        plan_raster(in_pass == MAIN_PASS);
        return;
    }
    let has_nodes = what != PLAN_CLUSTERS;
    if has_nodes {
        plan_nodes(NODE_QUEUE + in_pass, select(0u, counters.level_end, what == PLAN_NEXT_LEVEL));
    }
    plan_clusters(in_pass, has_nodes && counters.level_first != counters.level_end);
}
