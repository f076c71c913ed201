//! The queue cannot hang or lose work.

use super::stage::*;
use crate::render::gpu::layout::SWEEP_LEVELS;
use crate::testing::ROCK;
use crate::*;

/// Draws with each tuning, holds the result against the other traversal's, and gives what each left over.
fn leftovers<const N: usize>(rocks: usize, error_px: f32, tunings: [Tuning; N]) -> ([u32; N], Statistics) {
    let (mut stage, camera) = (Stage::new(150, 101), looking([0.0, 1.0, 12.0], [0.0; 3]));
    stage.add(&ROCK, &heap(rocks), Sides::Front);
    let settings = &mut stage.view.settings;
    (settings.traversal, settings.error_px, settings.occlusion) = (Traversal::Levels, error_px, false);
    // A frame from there gives the post pass work too.
    let behind = looking([2.0, 0.0, -12.0], [0.0; 3]);
    stage.settle(&behind);
    stage.settle(&camera);
    let depth = stage.depth();
    let mut after_a_cut = |traversal, tuning| {
        (stage.view.settings.traversal, stage.view.settings.tuning) = (traversal, tuning);
        // From no history, so that each run starts from the same guess.
        stage.view.selection.forget();
        stage.view.settings.occlusion = true;
        stage.draw(&behind);
        let statistics = stage.draw(&camera);
        if !statistics.overflow {
            assert_same(&stage.depth(), &depth, tuning);
        }
        let words: Vec<u32> = stage.read_buffer(&stage.view.selection.culling.lists.shared);
        assert!(
            words[..stage.view.selection.culling.lists.capacities.bins_start() as usize].iter().all(|&word| word == 0),
            "the queues are not empty"
        );
        statistics
    };
    // The lists may have to grow first.
    let expected = (0..5)
        .map(|_| after_a_cut(Traversal::Levels, Tuning::default()))
        .find(|statistics| !statistics.overflow)
        .unwrap();
    let counts = |statistics: &Statistics| {
        (statistics.nodes_tested, statistics.clusters_tested, statistics.triangles_rasterized)
    };
    let leftovers = tunings.map(|tuning| {
        let statistics = after_a_cut(Traversal::Persistent, tuning);
        assert_eq!((counts(&statistics), statistics.overflow), (counts(&expected), false), "{tuning:?}");
        assert!(statistics.queue_repushed > 0 || !tuning.abandons_slots, "no entry was pushed again");
        statistics.queue_leftover
    });
    (leftovers, expected)
}

fn groups(count: u32) -> Tuning {
    Tuning { workgroups: Some(count), ..Tuning::default() }
}

#[test]
fn left_alone_the_persistent_kernel_does_all_the_work() {
    assert_eq!(leftovers(100, 0.2, [Tuning::default(), groups(1), groups(4096)]).0, [0; 3]);
}

#[test]
fn groups_that_give_up_lose_nothing() {
    let budget = |steps, count| Tuning { step_budget: Some(steps), ..groups(count) };
    let impatient = Tuning { polls: Some(0), ..groups(4096) };
    let ([at_once, early, _, _], _) = leftovers(100, 0.2, [budget(0, 64), budget(300, 2), budget(1, 4096), impatient]);
    assert!(at_once > 0 && early > 0);
}

#[test]
fn entries_whose_slots_were_abandoned_are_pushed_again() {
    let abandoning = |count| Tuning { abandons_slots: true, ..groups(count) };
    assert_eq!(leftovers(100, 0.2, [abandoning(1), abandoning(4096)]).0[0], 0);
}

#[test]
fn one_group_with_more_work_than_a_drivers_loop_limit_loses_nothing() {
    let ([leftover], statistics) = leftovers(1500, 0.03, [groups(1)]);
    // Each round of the kernel's loop takes 64 clusters, and runs several loops of its own.
    assert!(leftover > 0 && statistics.clusters_tested > 65_535 * 4, "{leftover} left of {statistics:?}");
}

#[test]
fn the_sweep_alone_finishes_a_tree_that_is_deeper_than_one_dispatch_descends() {
    let (mut stage, camera) = (Stage::new(256, 144), looking([0.0, 1.0, 9.0], [0.0; 3]));
    stage.add(&crate::testing::baked(Mesh::rock(2, 200)), &heap(12), Sides::Front);
    assert_eq!(stage.renderer.world.tree_depth().div_ceil(SWEEP_LEVELS), 2);
    stage.view.settings.error_px = 0.0;
    let second_round = if stage.renderer.uses_64_bit_atomics() { 0 } else { 4 };
    assert_eq!(stage.settle(&camera).dispatches, 24 + second_round);

    // Its guess differs from frame to frame, and the counts with it.
    stage.view.settings.occlusion = false;
    let by_kernel = stage.settle(&camera);
    let depth = stage.depth();
    stage.view.settings.tuning.step_budget = Some(0);
    let by_sweep = stage.draw(&camera);
    assert!(by_sweep.queue_leftover > 0 && !by_sweep.overflow);
    assert_eq!((by_sweep.nodes_tested, by_sweep.clusters_tested), (by_kernel.nodes_tested, by_kernel.clusters_tested));
    assert_same(&stage.depth(), &depth, "the sweep");
}

/// The driver reads the variable once, so each count takes a process.
#[test]
fn any_number_of_driver_threads_will_do() {
    for threads in ["1", "8"] {
        let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
        let output = tests
            .args(["queue::left_alone", "queue::groups_that", "queue::entries_whose"])
            .env("LP_NUM_THREADS", threads)
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && report.contains("3 passed"), "{threads} threads: {report}");
    }
}
