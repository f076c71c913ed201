// Moves the priority of each page that was asked for into the list, which is all that the CPU reads.

@compute @workgroup_size(CULL_LANES)
fn gather_requests(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = folded_index(group) * CULL_LANES + lane;
    if slot < min(atomicLoad(&page_demand[0]), frame.request_capacity) {
        let page = atomicLoad(&page_demand[request_word(slot)]);
        atomicStore(&page_demand[request_word(slot) + 1u], atomicExchange(&page_demand[priority_word(page)], 0u));
    }
}
