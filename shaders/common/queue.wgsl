// The culling queues. `docs/culling.md` explains why they cannot hang or lose work.
//
// An entry is two atomic words, and each is zero until it is written: atomics are relaxed, so no
// counter can vouch for them. Whoever takes an entry zeroes it, so the queues end each frame empty.

struct Queue {
    // Slots claimed by consumers, and slots reserved by producers.
    head: atomic<u32>,
    tail: atomic<u32>,
    // A semaphore: slots that may be claimed.
    available: atomic<i32>,
    // Entries pushed and not yet dealt with.
    @size(CACHE_LINE - 12u) pending: atomic<i32>,
}

struct Counters {
    // Nodes of the main and the post pass, then clusters of each.
    queues: array<Queue, 4>,
    visible: atomic<u32>,
    @size(CACHE_LINE - 4u) bins: array<atomic<u32>, RASTER_BINS>,
    // Of the instance hierarchy: those that each pass looks into, and those that seemed hidden.
    leaves: array<atomic<u32>, 2>,
    leaves_set_aside: atomic<u32>,
    // Those in the leaves that seemed hidden.
    instances_set_aside: atomic<u32>,
    // Zero without a hierarchy.
    instances_tested: atomic<u32>,
    nodes_tested: atomic<u32>,
    clusters_tested: atomic<u32>,
    triangles: atomic<u32>,
    // Entries whose producer found their slot abandoned, and pushed them again.
    repushed: atomic<u32>,
    leftover: u32,
    // The slots that a level's dispatch covers.
    level_first: u32,
    level_end: u32,
    // Shadow pages: those that the view wants, and of them those that this frame draws, those that it should and cannot, and those whose
    // own frame has not reported.
    pages_wanted: u32,
    pages_drawn: u32,
    pages_lacking: atomic<u32>,
    pages_unconfirmed: atomic<u32>,
    // A bit for each level.
    sun_levels_drawn: atomic<u32>,
    // A bit for each page in which a cluster stood in for finer ones that are not resident.
    coarse_views: array<atomic<u32>, MOST_SHADOW_PAGES / 32u>,
}

// Both words are zero for none.
struct Entry {
    // The instance and the view.
    owner: u32,
    // The node, or the run of clusters.
    item: u32,
}

fn is_written(entry: Entry) -> bool {
    return entry.owner != 0u && entry.item != 0u;
}

// A run of a queue's slots.
struct Slots {
    first: u32,
    count: u32,
}

// In an entry's item: its consumer has stopped waiting for it.
const ABANDONED = 0xffffffffu;
const WRITTEN = 0x80000000u;
const PUSH_TRIES = 3u;
const ALL_CHILDREN = (1u << TREE_WIDTH) - 1u;

// A camera has one view, and no binding holds more instances than these. All 31 would cost the culls eight registers on AMD.
fn instance_bits() -> u32 {
    return select(28u, frame.instance_bits, SHADOW_PASS);
}

fn entry_owner(instance: u32, view: u32) -> u32 {
    return WRITTEN | (view << instance_bits()) | instance;
}

fn entry_instance(entry: Entry) -> u32 {
    return bits_of(entry.owner, 0u, instance_bits());
}

fn entry_view(entry: Entry) -> u32 {
    return (entry.owner & ~WRITTEN) >> instance_bits();
}

// The item of a node: its address, and a bit for each child that is to be tested.
fn node_item(address: u32, children: u32) -> u32 {
    return ((address / NODE_ALIGNMENT) << TREE_WIDTH) | children;
}

fn node_address(entry: Entry) -> u32 {
    return (entry.item >> TREE_WIDTH) * NODE_ALIGNMENT;
}

// An item names a run of clusters in a page: a whole group, or one cluster. No slot of the pool has all bits set, so none is ABANDONED.
const RUN_LAST = vec2u(0u, LINK_LAST_CLUSTER.y);
const RUN_FIRST = vec2u(RUN_LAST.y, LINK_FIRST_CLUSTER.y);
const RUN_SLOT = vec2u(RUN_FIRST.x + RUN_FIRST.y, 31u - RUN_FIRST.x - RUN_FIRST.y);

fn run_item(slot: u32, first: u32, count: u32) -> u32 {
    return WRITTEN | (slot << RUN_SLOT.x) | (first << RUN_FIRST.x) | (count - 1u);
}

fn run_length(run: Entry) -> u32 {
    return field(run.item, RUN_LAST) + 1u;
}

// One of a run's clusters, as a run of its own.
fn part_of_run(run: Entry, number: u32) -> Entry {
    return Entry(run.owner, run.item - field(run.item, RUN_LAST) + (number << RUN_FIRST.x));
}

// The item of the cluster whose header is at this address in the pool.
fn cluster_item(address: u32) -> u32 {
    return run_item(address / PAGE_WORDS, address % PAGE_WORDS / HEADER_WORDS, 1u);
}

// Of a run's first cluster.
fn header_address(run: Entry) -> u32 {
    return field(run.item, RUN_SLOT) * PAGE_WORDS + field(run.item, RUN_FIRST) * HEADER_WORDS;
}

// The entries that a workgroup takes from a pass's cluster queue at once. The main pass's are whole groups, and most of the post pass's one cluster.
fn batch_runs(in_pass: u32) -> u32 {
    return select(CULL_LANES, CULL_LANES / 4u, in_pass == MAIN_PASS);
}

fn listed_leaves(in_pass: u32) -> u32 {
    return min(atomicLoad(&counters.leaves[in_pass]), frame.leaves_capacity);
}

fn used_slots(queue: u32) -> u32 {
    return min(atomicLoad(&counters.queues[queue].tail), frame.queue_capacities[queue]);
}

fn reserve(queue: u32, count: u32) -> u32 {
    if count == 0u {
        return 0u;
    }
    atomicAdd(&counters.queues[queue].pending, i32(count));
    return atomicAdd(&counters.queues[queue].tail, count);
}

// Lets consumers claim `count` more slots. Called after the writes, so that they seldom wait.
fn publish(queue: u32, count: u32) {
    if count != 0u {
        atomicAdd(&counters.queues[queue].available, i32(count));
    }
}

// Writes a reserved slot. A slot past the capacity is dropped, and the tail shows it.
fn push(queue: u32, reserved: u32, entry: Entry) {
    var slot = reserved;
    for (var tries = 1u; slot < frame.queue_capacities[queue]; tries++) {
        let word = frame.queue_starts[queue] + 2u * slot;
        atomicStore(&lists[word], entry.owner);
        if atomicExchange(&lists[word + 1u], entry.item) != ABANDONED || tries == PUSH_TRIES {
            break;
        }
        // Nobody will look here again, so the entry moves to the queue's end.
        atomicStore(&lists[word], 0u);
        atomicStore(&lists[word + 1u], 0u);
        slot = atomicAdd(&counters.queues[queue].tail, 1u);
        publish(queue, 1u);
        atomicAdd(&counters.repushed, 1u);
    }
}

// Claims up to `most` slots without ever retrying.
fn claim(queue: u32, most: u32) -> Slots {
    if atomicLoad(&counters.queues[queue].available) <= 0 {
        return Slots();
    }
    let count = u32(clamp(atomicSub(&counters.queues[queue].available, i32(most)), 0, i32(most)));
    publish(queue, most - count);
    return Slots(atomicAdd(&counters.queues[queue].head, count), count);
}

// Takes a slot's entry, or gives none. With `may_wait`, its producer may still be writing it.
fn take(queue: u32, slot: u32, may_wait: bool) -> Entry {
    if slot >= frame.queue_capacities[queue] {
        return Entry();
    }
    let word = frame.queue_starts[queue] + 2u * slot;
    var entry = Entry(atomicLoad(&lists[word]), atomicLoad(&lists[word + 1u]));
    if may_wait {
        for (var poll = 0u; poll < frame.polls && !is_written(entry); poll++) {
            entry = Entry(atomicLoad(&lists[word]), atomicLoad(&lists[word + 1u]));
        }
        if entry.item == 0u {
            entry.item = atomicExchange(&lists[word + 1u], ABANDONED);
            if entry.item != 0u {
                atomicStore(&lists[word + 1u], entry.item);
            }
        }
        if entry.owner == 0u {
            entry.owner = atomicLoad(&lists[word]);
        }
    }
    if !is_written(entry) {
        return Entry();
    }
    atomicStore(&lists[word], 0u);
    atomicStore(&lists[word + 1u], 0u);
    return entry;
}

// For checks of an adapter. A producer that has reserved slots plays a consumer that comes before the writes. That is rare
// otherwise. It takes the place of publishing one slot.
fn abandon_a_slot(queue: u32) {
    publish(queue, 1u);
    let slots = claim(queue, 1u);
    if slots.count != 0u {
        let entry = take(queue, slots.first, true);
        // Another producer's slot was first in line, and written.
        if is_written(entry) {
            push(queue, atomicAdd(&counters.queues[queue].tail, 1u), entry);
            publish(queue, 1u);
        }
    }
}
