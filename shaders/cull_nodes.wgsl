// A workgroup's batch of nodes. Every lane must call `cull_nodes` together.

const BATCH_NODES = CULL_LANES / TREE_WIDTH;

var<workgroup> batch: array<Entry, BATCH_NODES>;
var<workgroup> hidden_children: array<atomic<u32>, BATCH_NODES>;

// What one lane found of one child.
struct ChildVerdict {
    hidden: bool,
    // Zero, or the item to push.
    item: u32,
    is_group: bool,
}

fn test_child(entry: Entry, slot: u32) -> ChildVerdict {
    var verdict: ChildVerdict;
    let node = node_address(entry);
    let address = node + slot * CHILD_SIZE;
    let own_error = load_child(address).error;
    if own_error == 0.0 {
        return verdict;
    }
    let lens = lens_of(entry_view(entry));
    let instance = instances[entry_instance(entry)];
    let placement = place(instance, lens);
    let error = child_deviation(address, placement, lens);
    if own_error < ROOT_ERROR && !is_too_large(error, lens) {
        return verdict;
    }
    let child = load_child(address);
    let box = posed_child_box(child, node, placement);
    let cut = cut_of(box, instance, placement, lens);
    let area = footprint(box, placement.view_from_grid, lens);
    if !area.on_screen || cut.is_gone {
        return verdict;
    }
    verdict.hidden = !cut.is_capped && is_hidden(box, area, instance, placement, lens, entry_view(entry), cull_pass);
    if verdict.hidden {
        return verdict;
    }

    let link = child.link;
    if (link & CHILD_IS_GROUP) == 0u {
        verdict.item = node_item(node + link * TREE_WIDTH * CHILD_SIZE, ALL_CHILDREN);
        return verdict;
    }
    let mesh = mesh_of(instance);
    let page = child.page;
    want_page(mesh, page, error, lens);
    let resident = page_entry(mesh, page);
    if resident != 0u {
        verdict.item = group_item(resident, link);
        verdict.is_group = true;
    }
    return verdict;
}

fn abandons_a_slot() -> bool {
    return ABANDONS_SLOTS && tally(CLUSTERS) != 0u;
}

// Eight lanes to a node, one to each child.
fn cull_nodes(first: u32, count: u32, lane: u32, may_wait: bool) {
    let nodes = NODE_QUEUE + cull_pass;
    if lane < BATCH_NODES {
        var taken = Entry();
        if lane < count {
            taken = take(nodes, first + lane, may_wait);
        }
        batch[lane] = taken;
        atomicStore(&hidden_children[lane], 0u);
        atomicStore(&tallies[lane], 0u);
    }
    workgroupBarrier();

    let node = lane / TREE_WIDTH;
    let child = lane % TREE_WIDTH;
    let entry = batch[node];
    if child == 0u && entry.item != 0u {
        atomicAdd(&tallies[TAKEN], 1u);
    }
    var verdict: ChildVerdict;
    if bits_of(entry.item, child, 1u) != 0u {
        verdict = test_child(entry, child);
    }
    var list = TAKEN;
    if verdict.item != 0u {
        list = select(NODES, CLUSTERS, verdict.is_group);
    } else if verdict.hidden && cull_pass == MAIN_PASS && atomicOr(&hidden_children[node], 1u << child) == 0u {
        // One entry defers all of a node's hidden children.
        list = DEFERRED;
    }
    var slot = 0u;
    if list != TAKEN {
        slot = atomicAdd(&tallies[list], 1u);
    }
    workgroupBarrier();

    if lane == 0u {
        firsts[NODES] = reserve(nodes, tally(NODES));
        firsts[CLUSTERS] = reserve(CLUSTER_QUEUE + cull_pass, tally(CLUSTERS));
        firsts[DEFERRED] = reserve(NODE_QUEUE + POST_PASS, tally(DEFERRED));
        if abandons_a_slot() {
            abandon_a_slot(CLUSTER_QUEUE + cull_pass);
        }
    }
    workgroupBarrier();

    var queue = select(nodes, CLUSTER_QUEUE + cull_pass, list == CLUSTERS);
    if list == DEFERRED {
        queue = NODE_QUEUE + POST_PASS;
        verdict.item = (entry.item & ~ALL_CHILDREN) | atomicLoad(&hidden_children[node]);
    }
    if list != TAKEN {
        push(queue, firsts[list] + slot, Entry(entry.owner, verdict.item));
    }
    workgroupBarrier();

    if lane == 0u {
        publish(nodes, tally(NODES));
        publish(CLUSTER_QUEUE + cull_pass, tally(CLUSTERS) - u32(abandons_a_slot()));
        publish(NODE_QUEUE + POST_PASS, tally(DEFERRED));
        retire(nodes, first, count, tally(TAKEN));
        atomicAdd(&counters.nodes_tested, tally(TAKEN));
    }
}
