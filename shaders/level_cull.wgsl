// The traversal with one dispatch for each level of the tree. It also finishes whatever the
// persistent one left: it looks at every slot, and those already dealt with are zero.

fn level_batch(group: vec3u, size: u32) -> Slots {
    let first = min(counters.level_first + folded_index(group) * size, counters.level_end);
    return Slots(first, min(size, counters.level_end - first));
}

@compute @workgroup_size(CULL_LANES)
fn level_nodes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slots = level_batch(group, BATCH_NODES);
    cull_nodes(slots.first, slots.count, lane, false);
}

@compute @workgroup_size(CULL_LANES)
fn level_clusters(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slots = level_batch(group, CULL_LANES);
    cull_clusters(slots.first, slots.count, lane, false);
}
