//! The hierarchy stays whole and tight, whatever its instances do.

use glam::DVec3;

use super::*;
use crate::render::tests::stage::BEST;
use crate::testing::Random;

const COUNT: usize = 30_000;

struct Crowd {
    hierarchy: Hierarchy,
    boxes: Vec<Bounds>,
    random: Random,
}

impl Crowd {
    fn new() -> Self {
        let mut crowd = Self { hierarchy: Hierarchy::new(&BEST.device, 1 << 27), boxes: Vec::new(), random: Random(5) };
        crowd.boxes = (0..COUNT).map(|_| crowd.anywhere()).collect();
        crowd.update();
        crowd
    }

    fn anywhere(&mut self) -> Bounds {
        Bounds::from_iter([self.random.point() * DVec3::new(200.0, 1.0, 200.0) + 5e6]).grown(0.5)
    }

    fn set(&mut self, instance: usize, bounds: Bounds) {
        self.boxes[instance] = bounds;
        self.hierarchy.touch(instance as u32, COUNT);
    }

    fn shift(&mut self, instance: usize, step: DVec3) {
        let Bounds { min, max } = self.boxes[instance];
        self.set(instance, Bounds { min: min + step, max: max + step });
    }

    /// Also holds that each instance is in one leaf of one branch, and within the boxes of both.
    fn update(&mut self) {
        self.hierarchy.update(COUNT, |instance| self.boxes[instance as usize]);
        let Hierarchy { leaves, branches, .. } = &self.hierarchy;
        let mut times_found = vec![0; COUNT];
        for branch in 0..branches.len() {
            for &leaf in branches.children(branch) {
                assert_eq!(branches.bounds(branch).union(leaves.bounds(leaf)), branches.bounds(branch));
                assert!(!leaves.children(leaf).is_empty());
                for &instance in leaves.children(leaf) {
                    assert_eq!(leaves.bounds(leaf).union(self.boxes[instance as usize]), leaves.bounds(leaf));
                    times_found[instance as usize] += 1;
                }
            }
        }
        assert!(times_found.iter().zip(&self.boxes).all(|(&times, bounds)| times == u32::from(!bounds.is_empty())));
    }

    /// The instances that culling would visit for small regions around some of them.
    fn visits(&self, hierarchy: &Hierarchy) -> usize {
        let regions = self.boxes.iter().step_by(101).map(|bounds| bounds.grown(10.0));
        let leaves = &hierarchy.leaves;
        let reached =
            regions.flat_map(|region| (0..leaves.len()).filter(move |&leaf| leaves.bounds(leaf).touches(&region)));
        reached.map(|leaf| leaves.children(leaf).len()).sum()
    }

    #[track_caller]
    fn assert_nearly_as_tight_as_new(&self) {
        let mut new = Hierarchy::new(&BEST.device, 1 << 27);
        new.update(COUNT, |instance| self.boxes[instance as usize]);
        let (kept_up, built) = (self.visits(&self.hierarchy), self.visits(&new));
        assert!(
            kept_up < 2 * built && self.hierarchy.leaf_count() < 3 * new.leaf_count(),
            "{kept_up} visits, not {built}"
        );
    }
}

#[test]
fn instances_that_jump_one_after_another_find_new_leaves() {
    let mut crowd = Crowd::new();
    // Too few for a new build.
    for frame in 0..120 {
        for instance in (frame % 12..COUNT).step_by(60) {
            let place = crowd.anywhere();
            crowd.set(instance, place);
        }
        crowd.update();
    }
    crowd.assert_nearly_as_tight_as_new();
}

#[test]
fn instances_that_walk_their_own_ways_do_not_drag_their_leaves_apart() {
    let mut crowd = Crowd::new();
    let steps: Vec<DVec3> = (0..COUNT).map(|_| crowd.random.point() * DVec3::new(0.6, 0.0, 0.6)).collect();
    for frame in 0..100 {
        steps.iter().enumerate().for_each(|(instance, &step)| crowd.shift(instance, step));
        crowd.update();
        if frame % 7 == 0 {
            crowd.assert_nearly_as_tight_as_new();
        }
    }
}

#[test]
fn all_may_go_and_come_back_few_at_a_time_or_at_once() {
    let mut crowd = Crowd::new();
    let places = crowd.boxes.clone();
    for at_a_time in [1000, COUNT] {
        for comes in [false, true] {
            for first in (0..COUNT).step_by(at_a_time) {
                for (instance, &place) in places.iter().enumerate().skip(first).take(at_a_time) {
                    crowd.set(instance, if comes { place } else { Bounds::EMPTY });
                }
                crowd.update();
            }
        }
        crowd.assert_nearly_as_tight_as_new();
    }
}

#[test]
fn one_instance_on_another_planet_does_not_scatter_the_others() {
    let mut crowd = Crowd::new();
    let near = crowd.visits(&crowd.hierarchy);
    crowd.boxes[0] = Bounds::from_iter([DVec3::splat(1e12)]).grown(1.0);
    crowd.hierarchy.touched = None;
    crowd.update();
    assert!(crowd.visits(&crowd.hierarchy) < 2 * near);
}

#[test]
fn a_move_looks_at_few_instances_however_many_share_its_place() {
    let mut crowd = Crowd::new();
    let place = crowd.anywhere();
    (0..COUNT / 2).for_each(|instance| crowd.set(instance, place));
    crowd.update();
    for instance in COUNT / 2..COUNT / 2 + 200 {
        crowd.set(instance, place);
        let looks = std::cell::Cell::new(0);
        crowd.hierarchy.update(COUNT, |instance| {
            looks.set(looks.get() + 1);
            crowd.boxes[instance as usize]
        });
        assert!(looks.get() < COUNT / 20, "{looks:?}");
    }
    crowd.update();
}
