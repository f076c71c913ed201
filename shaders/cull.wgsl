// What all culling shares: how a workgroup's lanes count their verdicts, and file them in the lists.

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
    let first = resident - 1u + field(link, LINK_FIRST_CLUSTER);
    return run_item(first >> RUN_FIRST.y, bits_of(first, 0u, RUN_FIRST.y), field(link, LINK_LAST_CLUSTER) + 1u);
}

// Of the simplified forms below a node's child. A shadow shows neither shading nor colours, so only distance counts there.
fn child_deviation(address: u32, placement: Placement, lens: Lens) -> Deviation {
    let child = load_child(address);
    return posed_deviation(child.sphere, select(child.error, child.distance, SHADOW_PASS), child.joint_mask, placement, lens);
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
