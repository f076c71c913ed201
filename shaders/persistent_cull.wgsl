// A fixed number of workgroups drain the node queue and, while it is empty, the cluster queue.
//
// No group waits for another without a bound, and any may stop at any time: the sweep in `level_cull.wgsl`
// finishes what is left.

const STOP = 0u;
const IDLE = 1u;
const DO_NODES = 2u;
const DO_CLUSTERS = 3u;

// What a round of clusters may spend: on its own loop and the search for its runs, on a push, on the bins, and on a pose.
const ROUND_STEPS = 10u + PUSH_TRIES + RASTER_BINS + POSE_STEPS;

struct Work {
    what: u32,
    first: u32,
    count: u32,
}

// Lane 0 decides.
var<workgroup> decision: Work;

fn decide(idle_rounds: u32) -> Work {
    // A slot can be abandoned only at the head of the queue, so that check keeps it short.
    if !ABANDONS_SLOTS || atomicLoad(&counters.queues[CLUSTER_QUEUE + cull_pass].available) <= 0 {
        let nodes = claim(NODE_QUEUE + cull_pass, BATCH_NODES);
        if nodes.count != 0u {
            return Work(DO_NODES, nodes.first, nodes.count);
        }
    }
    let clusters = claim(CLUSTER_QUEUE + cull_pass, batch_runs(cull_pass));
    if clusters.count != 0u {
        return Work(DO_CLUSTERS, clusters.first, clusters.count);
    }
    // A claim that failed may have hidden slots from others for a moment, so this group looks again.
    let is_empty = atomicLoad(&counters.queues[NODE_QUEUE + cull_pass].available) <= 0
        && atomicLoad(&counters.queues[CLUSTER_QUEUE + cull_pass].available) <= 0;
    // Leaving early loses nothing: a group that makes more work comes back for it.
    let may_get_more = atomicLoad(&counters.queues[NODE_QUEUE + cull_pass].pending) > 0 && idle_rounds < frame.idle_rounds;
    return Work(select(IDLE, STOP, is_empty && !may_get_more), 0u, 0u);
}

@compute @workgroup_size(CULL_LANES)
fn persistent_cull(@builtin(local_invocation_index) lane: u32) {
    // Lane 0's counts. Steps bound the loop iterations of any lane, which some drivers limit.
    var steps = 0u;
    var idle_rounds = 0u;
    loop {
        if lane == 0u {
            var next = Work(STOP, 0u, 0u);
            if steps < frame.step_budget {
                next = decide(idle_rounds);
            }
            decision = next;
        }
        let work = workgroupUniformLoad(&decision);
        if work.what == STOP {
            break;
        }
        // Loops that no lane enters count once on a driver that masks lanes rather than branches.
        steps += 8u;
        idle_rounds = select(0u, idle_rounds + 1u, work.what == IDLE);
        if work.what == DO_NODES {
            cull_nodes(work.first, work.count, lane, true);
            steps += frame.polls + PUSH_TRIES + POSE_STEPS;
        } else if work.what == DO_CLUSTERS {
            cull_clusters(work.first, work.count, lane, true);
            steps += frame.polls + (1u + batch_clusters() / CULL_LANES) * ROUND_STEPS;
        }
    }
}
