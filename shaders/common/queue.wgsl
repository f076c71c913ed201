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
    pending: atomic<i32>,
}

struct Counters {
    // Nodes of the main and the post pass, then clusters of each.
    queues: array<Queue, 4>,
    visible: atomic<u32>,
    bins: array<atomic<u32>, RASTER_BINS>,
    nodes_tested: atomic<u32>,
    clusters_tested: atomic<u32>,
    triangles: atomic<u32>,
    // Not zero if a cluster stood in for finer ones that are not resident.
    is_coarse: atomic<u32>,
    leftover: u32,
    // The slots that a level's dispatch covers.
    level_first: u32,
    level_end: u32,
}

// In an entry's second word: its consumer has stopped waiting for it.
const ABANDONED = 0xffffffffu;
const WRITTEN = 0x80000000u;
const VIEW_SHIFT = 28u;
const PUSH_TRIES = 3u;

// The first word of any entry.
fn entry_owner(instance: u32, view: u32) -> u32 {
    return WRITTEN | (view << VIEW_SHIFT) | instance;
}

fn entry_instance(entry: vec2u) -> u32 {
    return field(entry.x, 0u, VIEW_SHIFT);
}

fn entry_view(entry: vec2u) -> u32 {
    return field(entry.x, VIEW_SHIFT, 3u);
}

// The second word of a node's entry: its address, and which children are to be tested.
fn node_word(address: u32, children: u32) -> u32 {
    return ((address / NODE_ALIGNMENT) << 8u) | children;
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
fn push(queue: u32, reserved: u32, entry: vec2u) {
    var slot = reserved;
    for (var tries = 1u; slot < frame.queue_capacities[queue]; tries++) {
        let word = frame.queue_starts[queue] + 2u * slot;
        atomicStore(&lists[word], entry.x);
        if atomicExchange(&lists[word + 1u], entry.y) != ABANDONED || tries == PUSH_TRIES {
            break;
        }
        // Nobody will look here again, so the entry moves to the queue's end.
        atomicStore(&lists[word], 0u);
        atomicStore(&lists[word + 1u], 0u);
        slot = atomicAdd(&counters.queues[queue].tail, 1u);
        publish(queue, 1u);
    }
}

// Claims up to `most` slots without ever retrying. Gives the first and their count.
fn claim(queue: u32, most: u32) -> vec2u {
    if atomicLoad(&counters.queues[queue].available) <= 0 {
        return vec2u(0u);
    }
    let count = u32(clamp(atomicSub(&counters.queues[queue].available, i32(most)), 0, i32(most)));
    publish(queue, most - count);
    return vec2u(atomicAdd(&counters.queues[queue].head, count), count);
}

// Takes a slot's entry, or gives zeros. With `may_wait`, its producer may still be writing it.
fn take(queue: u32, slot: u32, may_wait: bool) -> vec2u {
    if slot >= frame.queue_capacities[queue] {
        return vec2u(0u);
    }
    let word = frame.queue_starts[queue] + 2u * slot;
    var entry = vec2u(atomicLoad(&lists[word]), atomicLoad(&lists[word + 1u]));
    if may_wait {
        for (var poll = 0u; poll < frame.polls && any(entry == vec2u(0u)); poll++) {
            entry = vec2u(atomicLoad(&lists[word]), atomicLoad(&lists[word + 1u]));
        }
        if entry.y == 0u {
            entry.y = atomicExchange(&lists[word + 1u], ABANDONED);
            if entry.y != 0u {
                atomicStore(&lists[word + 1u], entry.y);
            }
        }
        if entry.x == 0u {
            entry.x = atomicLoad(&lists[word]);
        }
    }
    if any(entry == vec2u(0u)) {
        return vec2u(0u);
    }
    atomicStore(&lists[word], 0u);
    atomicStore(&lists[word + 1u], 0u);
    return entry;
}
