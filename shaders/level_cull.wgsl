// The traversal with one dispatch for each level of the tree, and the sweep that finishes whatever the
// persistent one left. Both look at every slot, and those already dealt with are zero.

fn batch_of(group: vec3u, size: u32, start: u32, end: u32) -> Slots {
    let first = min(start + folded_index(group) * size, end);
    return Slots(first, min(size, end - first));
}

@compute @workgroup_size(CULL_LANES)
fn level_nodes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slots = batch_of(group, BATCH_NODES, counters.level_first, counters.level_end);
    cull_nodes(slots.first, slots.count, lane, false);
}

// For each level that the sweep has descended: the slots that it has still to take there.
var<workgroup> descent: array<Slots, SWEEP_LEVELS>;
// Lane 0 decides.
var<workgroup> next_batch: Slots;

// Goes on, depth first, with the nodes that it pushes itself. Their slots lie past those of the dispatch, so no
// other workgroup takes them. What it pushes from its last level is left to the next dispatch.
@compute @workgroup_size(CULL_LANES)
fn sweep_nodes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    var level = 0u;
    if lane == 0u {
        descent[0] = batch_of(group, BATCH_NODES, counters.level_first, counters.level_end);
    }
    loop {
        if lane == 0u {
            while level > 0u && descent[level].count == 0u {
                level--;
            }
            let left = descent[level];
            let count = min(left.count, BATCH_NODES);
            next_batch = Slots(left.first, count);
            descent[level] = Slots(left.first + count, left.count - count);
        }
        // One lane takes what another has pushed.
        storageBarrier();
        let slots = workgroupUniformLoad(&next_batch);
        if slots.count == 0u {
            break;
        }
        cull_nodes(slots.first, slots.count, lane, false);
        if lane == 0u && level + 1u < SWEEP_LEVELS {
            level++;
            descent[level] = Slots(firsts[NODES], tally(NODES));
        }
    }
}

@compute @workgroup_size(CULL_LANES)
fn level_clusters(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slots = batch_of(group, batch_runs(cull_pass), 0u, used_slots(CLUSTER_QUEUE + cull_pass));
    cull_clusters(slots.first, slots.count, lane, false);
}
