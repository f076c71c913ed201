// A fixed number of workgroups drain the node queue and, while it is empty, the cluster queue.
//
// No group waits for another without a bound, and any may stop at any time: `level_cull.wgsl`
// finishes what is left.

const STOP = 0u;
const IDLE = 1u;
const DO_NODES = 2u;
const DO_CLUSTERS = 3u;

// What to do, the first slot, and their count. Lane 0 decides.
var<workgroup> decision: vec3u;

fn decide(idle_rounds: u32) -> vec3u {
    let nodes = claim(NODE_QUEUE + step, BATCH_NODES);
    if nodes.y != 0u {
        return vec3u(DO_NODES, nodes);
    }
    let clusters = claim(CLUSTER_QUEUE + step, CULL_LANES);
    if clusters.y != 0u {
        return vec3u(DO_CLUSTERS, clusters);
    }
    // A claim that failed may have hidden slots from others for a moment, so this group looks again.
    let is_empty = atomicLoad(&counters.queues[NODE_QUEUE + step].available) <= 0
        && atomicLoad(&counters.queues[CLUSTER_QUEUE + step].available) <= 0;
    // Leaving early loses nothing: a group that makes more work comes back for it.
    let may_get_more = atomicLoad(&counters.queues[NODE_QUEUE + step].pending) > 0 && idle_rounds < frame.idle_rounds;
    return vec3u(select(IDLE, STOP, is_empty && !may_get_more), 0u, 0u);
}

@compute @workgroup_size(CULL_LANES)
fn persistent_cull(@builtin(local_invocation_index) lane: u32) {
    // Lane 0's counts. Steps bound the loop iterations of any lane, which some drivers limit.
    var steps = 0u;
    var idle_rounds = 0u;
    loop {
        if lane == 0u {
            var next = vec3u(STOP);
            if steps < frame.step_budget {
                next = decide(idle_rounds);
            }
            decision = next;
        }
        let work = workgroupUniformLoad(&decision);
        if work.x == STOP {
            break;
        }
        // Loops that no lane enters count once on a driver that masks lanes rather than branches.
        steps += 8u;
        idle_rounds = select(0u, idle_rounds + 1u, work.x == IDLE);
        if work.x == DO_NODES {
            cull_nodes(work.y, work.z, lane, true);
            steps += frame.polls + (1u + PUSH_TRIES) * clamp(tally(CLUSTERS), 1u, MAX_GROUP_CLUSTERS);
        } else if work.x == DO_CLUSTERS {
            cull_clusters(work.y, work.z, lane, true);
            steps += frame.polls + PUSH_TRIES + RASTER_BINS;
        }
    }
}
