// A workgroup's batch of clusters. Every lane must call `cull_clusters` together.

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
