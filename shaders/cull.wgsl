// A workgroup's batch of nodes or of clusters. Both traversals are made of these two functions, and
// every lane of the group must call them together.

const BATCH_NODES = CULL_LANES / TREE_WIDTH;

// What the lanes of a batch add up, so that each list costs the group one global atomic.
const TAKEN = 0u;
const DEFERRED = 1u;
const NODES = 2u;
const CLUSTERS = 3u;
// Roots of instances, for the main pass and for the post pass.
const SEEDS = 4u;
const DEFERRED_SEEDS = 5u;
const BINNED = 6u;
const TALLIES = BINNED + RASTER_BINS;

var<workgroup> tallies: array<atomic<u32>, TALLIES>;
// Where each list's reservation starts.
var<workgroup> firsts: array<u32, TALLIES>;
var<workgroup> batch: array<Entry, BATCH_NODES>;
var<workgroup> hidden_children: array<atomic<u32>, BATCH_NODES>;

fn tally(list: u32) -> u32 {
    return atomicLoad(&tallies[list]);
}

// Tells the streamer that a page is wanted, and how many pixels of error its absence causes.
fn want_page(mesh: MeshRecord, page: u32, error: Deviation, lens: Lens) {
    let priority = bitcast<u32>(clamp(lens.focal * error.size / error.divisor, 1e-20, 1e20));
    request_page(mesh.first_page + page, priority);
}

// The item of a group's first cluster. `resident` is its page's entry.
fn first_cluster_item(resident: u32, link: u32) -> u32 {
    return cluster_item((resident - 1u) * PAGE_WORDS) + field(link, LINK_FIRST_CLUSTER);
}

// Of the simplified forms below a node's child. A shadow shows neither shading nor colours, so only distance counts there.
fn child_deviation(address: u32, placement: Placement, lens: Lens) -> Deviation {
    let child = load_child(address);
    return deviation(child.sphere, select(child.error, child.distance, SHADOW_PASS), placement, lens);
}

// What one lane found of one child.
struct ChildVerdict {
    hidden: bool,
    // Zero, or the item to push.
    item: u32,
    // Zero for a node.
    cluster_count: u32,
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
    let box = Box(child.center, child.half_size);
    let area = footprint(box, placement.view_from_grid, lens);
    if !area.on_screen {
        return verdict;
    }
    verdict.hidden = is_hidden(box, area, instance, placement, lens, cull_pass);
    if verdict.hidden {
        return verdict;
    }

    let link = child.link;
    if (link & CHILD_IS_GROUP) == 0u {
        verdict.item = node_item(node + link * TREE_WIDTH * CHILD_SIZE, ALL_CHILDREN);
        return verdict;
    }
    let mesh = mesh_of(instance);
    let page = field(link, LINK_PAGE);
    want_page(mesh, page, error, lens);
    let resident = page_entry(mesh, page);
    if resident != 0u {
        verdict.item = first_cluster_item(resident, link);
        verdict.cluster_count = field(link, LINK_LAST_CLUSTER) + 1u;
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
    var pushes = 0u;
    if verdict.item != 0u {
        list = select(CLUSTERS, NODES, verdict.cluster_count == 0u);
        pushes = max(verdict.cluster_count, 1u);
    } else if verdict.hidden && cull_pass == MAIN_PASS && atomicOr(&hidden_children[node], 1u << child) == 0u {
        // One entry defers all of a node's hidden children.
        list = DEFERRED;
        pushes = 1u;
    }
    var slot = 0u;
    if pushes != 0u {
        slot = atomicAdd(&tallies[list], pushes);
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
    for (var pushed = 0u; pushed < pushes; pushed++) {
        push(queue, firsts[list] + slot + pushed, Entry(entry.owner, verdict.item + pushed));
    }
    workgroupBarrier();

    if lane == 0u {
        publish(nodes, tally(NODES));
        publish(CLUSTER_QUEUE + cull_pass, tally(CLUSTERS) - u32(abandons_a_slot()));
        publish(NODE_QUEUE + POST_PASS, tally(DEFERRED));
        retire(nodes, first, count);
        atomicAdd(&counters.nodes_tested, tally(TAKEN));
    }
}

// Marks a batch's entries as dealt with. Those that were dropped past the capacity count too.
fn retire(queue: u32, first: u32, count: u32) {
    let dropped = first + count - clamp(frame.queue_capacities[queue], first, first + count);
    atomicSub(&counters.queues[queue].pending, i32(tally(TAKEN) + dropped));
}

fn clear_tallies(lane: u32) {
    if lane < TALLIES {
        atomicStore(&tallies[lane], 0u);
    }
    workgroupBarrier();
}

// One lane to a cluster.
fn cull_clusters(first: u32, count: u32, lane: u32, may_wait: bool) {
    clear_tallies(lane);
    var entry = Entry();
    if lane < count {
        entry = take(CLUSTER_QUEUE + cull_pass, first + lane, may_wait);
    }
    var verdict: ClusterVerdict;
    if entry.item != 0u {
        atomicAdd(&tallies[TAKEN], 1u);
        verdict = test_cluster(entry);
    }
    file_verdicts(entry, verdict, lane);
    if lane == 0u {
        retire(CLUSTER_QUEUE + cull_pass, first, count);
    }
}

// Nobody takes from these queues during this dispatch, so slots may be published before they are written.
fn reserve_later(list: u32, queue: u32) {
    firsts[list] = reserve(queue, tally(list));
    publish(queue, tally(list));
}

// Puts each lane's entry into the list that its verdict names.
fn file_verdicts(entry: Entry, verdict: ClusterVerdict, lane: u32) {
    var slot = 0u;
    if verdict.list != TAKEN {
        slot = atomicAdd(&tallies[verdict.list], 1u);
    }
    var record = 0u;
    if verdict.list >= BINNED {
        // One atomic for both counts.
        record = atomicAdd(&tallies[CLUSTERS], 1u + (verdict.triangle_count << TRIANGLES_SHIFT)) % (1u << TRIANGLES_SHIFT);
    }
    workgroupBarrier();

    if lane == 0u {
        reserve_later(DEFERRED, CLUSTER_QUEUE + POST_PASS);
        reserve_later(SEEDS, NODE_QUEUE + MAIN_PASS);
        reserve_later(DEFERRED_SEEDS, NODE_QUEUE + POST_PASS);
        reserve_visible();
        atomicAdd(&counters.clusters_tested, tally(TAKEN));
    }
    workgroupBarrier();

    if verdict.list >= BINNED && firsts[CLUSTERS] != NO_ROOM {
        visible_out[firsts[CLUSTERS] + record] = verdict.visible;
        atomicStore(&lists[bin_word(verdict.list - BINNED, firsts[verdict.list] + slot)], firsts[CLUSTERS] + record);
    } else if verdict.list != TAKEN && verdict.list < BINNED {
        let queue = select(NODE_QUEUE + verdict.list - SEEDS, CLUSTER_QUEUE + POST_PASS, verdict.list == DEFERRED);
        push(queue, firsts[verdict.list] + slot, entry);
    }
}

const TRIANGLES_SHIFT = 8u;
const NO_ROOM = 0xffffffffu;

// A batch fits whole or not at all, so that the bins have no gaps. The counter shows an overflow.
fn reserve_visible() {
    let count = tally(CLUSTERS) % (1u << TRIANGLES_SHIFT);
    firsts[CLUSTERS] = NO_ROOM;
    if count == 0u {
        return;
    }
    let first = atomicAdd(&counters.visible, count);
    if first + count <= frame.visible_capacity {
        firsts[CLUSTERS] = first;
        atomicAdd(&counters.triangles, tally(CLUSTERS) >> TRIANGLES_SHIFT);
        for (var bin = 0u; bin < RASTER_BINS; bin++) {
            if tally(BINNED + bin) != 0u {
                firsts[BINNED + bin] = atomicAdd(&counters.bins[bin], tally(BINNED + bin));
            }
        }
    }
}
