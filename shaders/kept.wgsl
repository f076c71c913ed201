// Queues the clusters that a frozen camera kept, in place of an instance cull. `visible_clusters` and `arguments` are its.

@compute @workgroup_size(CULL_LANES)
fn queue_kept(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let count = visible_count();
    let index = folded_index(group) * CULL_LANES + lane;
    if index == 0u {
        publish(CLUSTER_QUEUE + MAIN_PASS, count);
        _ = reserve(CLUSTER_QUEUE + MAIN_PASS, count);
    }
    if index < min(count, frame.queue_capacities[CLUSTER_QUEUE + MAIN_PASS]) {
        let visible = visible_clusters[index];
        let word = frame.queue_starts[CLUSTER_QUEUE + MAIN_PASS] + 2u * index;
        atomicStore(&lists[word], entry_owner(visible.instance, 0u));
        atomicStore(&lists[word + 1u], cluster_item(visible.address));
    }
}
