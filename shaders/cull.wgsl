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

// `resident` is its page's entry.
fn group_item(resident: u32, link: u32) -> u32 {
    return run_item(resident - 1u, field(link, LINK_FIRST_CLUSTER), field(link, LINK_LAST_CLUSTER) + 1u);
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

// Marks a batch's entries as dealt with. Those that were dropped past the capacity count too.
fn retire(queue: u32, first: u32, count: u32, taken: u32) {
    let dropped = first + count - clamp(frame.queue_capacities[queue], first, first + count);
    atomicSub(&counters.queues[queue].pending, i32(taken + dropped));
}

// A barrier must follow.
fn clear_tallies(lane: u32) {
    if lane < TALLIES {
        atomicStore(&tallies[lane], 0u);
    }
}

// A batch's runs of clusters, and how many clusters come before each.
var<workgroup> runs: array<Entry, CULL_LANES>;
var<workgroup> run_starts: array<u32, CULL_LANES>;
// The count of runs, and above it that of their clusters. One atomic keeps both in step.
var<workgroup> run_totals: atomic<u32>;
// Lane 0 decides.
var<workgroup> has_more_clusters: bool;

fn run_count() -> u32 {
    return atomicLoad(&run_totals) % (1u << SUM_SHIFT);
}

fn batch_clusters() -> u32 {
    return atomicLoad(&run_totals) >> SUM_SHIFT;
}

// The cluster at a place among all of the batch.
fn cluster_at(place: u32) -> Entry {
    let count = run_count();
    var run = place;
    if count != batch_clusters() {
        run = 0u;
        for (var step = CULL_LANES / 2u; step != 0u; step /= 2u) {
            run += select(0u, step, run + step < count && run_starts[run + step] <= place);
        }
    }
    return part_of_run(runs[run], place - run_starts[run]);
}

// One lane takes each run. Then their clusters are spread over all lanes, in as many rounds as that needs.
fn cull_clusters(first: u32, count: u32, lane: u32, may_wait: bool) {
    if lane == 0u {
        atomicStore(&run_totals, 0u);
    }
    workgroupBarrier();

    if lane < count {
        let run = take(CLUSTER_QUEUE + cull_pass, first + lane, may_wait);
        if run.item != 0u {
            let before = atomicAdd(&run_totals, 1u + (run_length(run) << SUM_SHIFT));
            runs[before % (1u << SUM_SHIFT)] = run;
            run_starts[before % (1u << SUM_SHIFT)] = before >> SUM_SHIFT;
        }
    }
    workgroupBarrier();

    for (var done = 0u; ; done += CULL_LANES) {
        clear_tallies(lane);
        if lane == 0u {
            has_more_clusters = done < batch_clusters();
        }
        if workgroupUniformLoad(&has_more_clusters) == false {
            break;
        }
        var entry = Entry();
        var verdict: ClusterVerdict;
        if done + lane < batch_clusters() {
            entry = cluster_at(done + lane);
            verdict = test_cluster(entry);
        }
        file_verdicts(entry, verdict, lane);
    }
    if lane == 0u {
        atomicAdd(&counters.clusters_tested, batch_clusters());
        retire(CLUSTER_QUEUE + cull_pass, first, count, run_count());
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
        record = atomicAdd(&tallies[CLUSTERS], 1u + (verdict.triangle_count << SUM_SHIFT)) % (1u << SUM_SHIFT);
    }
    workgroupBarrier();

    if lane == 0u {
        reserve_later(DEFERRED, CLUSTER_QUEUE + POST_PASS);
        reserve_later(SEEDS, NODE_QUEUE + MAIN_PASS);
        reserve_later(DEFERRED_SEEDS, NODE_QUEUE + POST_PASS);
        reserve_visible();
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

// In a word that holds a count of lanes, and above it a sum.
const SUM_SHIFT = 8u;
const NO_ROOM = 0xffffffffu;

// A batch fits whole or not at all, so that the bins have no gaps. The counter shows an overflow.
fn reserve_visible() {
    let count = tally(CLUSTERS) % (1u << SUM_SHIFT);
    firsts[CLUSTERS] = NO_ROOM;
    if count == 0u {
        return;
    }
    let first = atomicAdd(&counters.visible, count);
    if first + count <= frame.visible_capacity {
        firsts[CLUSTERS] = first;
        atomicAdd(&counters.triangles, tally(CLUSTERS) >> SUM_SHIFT);
        for (var bin = 0u; bin < RASTER_BINS; bin++) {
            if tally(BINNED + bin) != 0u {
                firsts[BINNED + bin] = atomicAdd(&counters.bins[bin], tally(BINNED + bin));
            }
        }
    }
}
