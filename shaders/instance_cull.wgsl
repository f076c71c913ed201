// One lane to an instance, and a layer of the dispatch to a view.
//
// The coarsest levels of a mesh are one cluster each: its tail. An instance that is far enough to
// show one of those skips the queues. Any other seeds the node queue with its root, for the main
// pass or, if it seems hidden, for the post pass.

// The second word of the entry for the one cluster that an instance shows, or zero.
fn tail_cluster(instance: Instance, placement: Placement, lens: Lens) -> u32 {
    let links = mesh_links(instance);
    let length = tables[mesh_address(instance)].w;
    for (var level = 0u; level < length; level++) {
        let finer = links.x + (level + 1u) * CHILD_SIZE;
        if !is_too_large(deviation(table_floats(finer + 2u), table_floats(finer).w, placement, lens), lens) {
            let link = tables[finer - CHILD_SIZE + 1u].w;
            return cluster_word(page_entry(links, field(link, 0u, CHILD_PAGE_BITS)), link);
        }
    }
    return 0u;
}

@compute @workgroup_size(CULL_LANES)
fn instance_cull(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    clear_tallies(lane);
    let index = folded_index(group) * CULL_LANES + lane;
    var entry = vec2u(entry_owner(index, group.z), 0u);
    var verdict: ClusterVerdict;
    if index < frame.instance_count && field(frame.views, group.z, 1u) != 0u && instances[index].chunk != 0u {
        let instance = instances[index];
        let lens = lens_of(group.z);
        let shape = shape_of(instance);
        let placement = place(instance, shape, lens);
        let mesh = mesh_address(instance);
        let box = Box(table_floats(mesh).xyz, table_floats(mesh + 1u).xyz);
        let area = footprint(box, placement.view_from_grid, lens);
        if area.on_screen {
            entry.y = tail_cluster(instance, placement, lens);
            if entry.y != 0u {
                atomicAdd(&tallies[TAKEN], 1u);
                verdict = test_placed_cluster(entry, instance, shape, placement, false);
            } else {
                entry.y = node_word(mesh_links(instance).x, 0xffu);
                verdict.list = select(SEEDS, DEFERRED_SEEDS, is_hidden(box, area, instance, shape, lens, MAIN_PASS));
            }
        }
    }
    file_verdicts(entry, verdict, lane);
}
