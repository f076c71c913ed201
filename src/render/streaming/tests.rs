use std::collections::VecDeque;

use super::residency::{Request, Residency, State};
use crate::testing::*;

fn rock_residency(capacity: u32) -> Residency {
    let mut residency = Residency::default();
    residency.add(0, ROCK.directory().pages.iter().map(|page| page.dependencies.clone()), ROCK.root_pages());
    residency.capacity = capacity;
    residency.plan([], 0).loads.into_iter().for_each(|page| _ = residency.arrive(page, true));
    residency
}

/// For those of the rock's pages that have a priority.
fn requests(priority: impl Fn(u32) -> f32) -> impl Iterator<Item = Request> {
    let all = (0..ROCK.info().pages).map(move |page| Request { page, priority: priority(page) });
    all.filter(|request| request.priority > 0.0)
}

#[test]
fn any_order_of_loads_and_evictions_leaves_a_closed_cut() {
    let (clusters, directory) = (clusters_of(&ROCK), ROCK.directory());
    let (mut evictions, mut most_resident) = (0, 0);
    for seed in 0..12 {
        let mut random = Random(seed);
        let mut residency = rock_residency(2 + random.below(directory.pages.len()) as u32);
        let mut loading = VecDeque::new();
        for _ in 0..30 {
            let demand: Vec<f32> =
                directory.pages.iter().map(|_| random.between(-60.0, 30.0).max(0.0) as f32).collect();
            let plan = residency.plan(requests(|page| demand[page as usize]), random.below(8));
            evictions += plan.evictions.len();
            loading.extend(plan.loads);
            for page in loading.drain(..random.below(loading.len() + 1)) {
                residency.arrive(page, random.below(60) != 0);
            }

            let slot = |page: u32| if let State::Resident(slot) = residency.state(page) { Some(slot) } else { None };
            let mut slots: Vec<u32> = (0..directory.pages.len() as u32).filter_map(slot).collect();
            slots.sort_unstable();
            assert!(slots.is_sorted_by(|a, b| a < b) && slots.last() < Some(&residency.capacity));
            most_resident = most_resident.max(slots.len());
            let error = random.between(0.0, 30.0).powi(2) as f32;
            let triangles = triangles_of(cut(&clusters, |group| {
                directory.groups[group].error > error && slot(directory.groups[group].page).is_some()
            }));
            assert!(!triangles.is_empty() && open_edges(&triangles).is_empty(), "seed {seed}");
        }
    }
    assert!(evictions > 20 && most_resident > 8, "{evictions} evictions, {most_resident} pages");
}

#[test]
fn a_steady_demand_in_a_small_pool_does_not_thrash() {
    let mut residency = rock_residency(6);
    let demand = |page: u32| 100.0 / (1 + page) as f32;
    residency.plan(requests(demand), 100).loads.into_iter().for_each(|page| _ = residency.arrive(page, true));
    let plan = residency.plan(requests(demand), 100);
    assert!(plan.loads.is_empty() && plan.evictions.is_empty());
    assert_eq!(plan.unmet_error, demand(6));
}

#[test]
fn the_least_recently_used_page_leaves_first() {
    let mut residency = Residency::default();
    residency.add(0, [vec![], vec![0], vec![0], vec![0]].into_iter(), 1);
    residency.capacity = 3;
    let mut want = |wanted: u32| {
        let plan = residency.plan([Request { page: wanted, priority: 1.0 }], 8);
        plan.loads.into_iter().for_each(|page| _ = residency.arrive(page, true));
        plan.evictions
    };
    assert_eq!([1, 2, 1, 3, 2].map(&mut want), [vec![], vec![], vec![], vec![2], vec![1]]);
}
