//! The hierarchy over instances spares culling most of them, and changes no picture.

use glam::{DAffine3, DVec3};

use super::stage::*;
use crate::testing::{ROCK, Random};
use crate::*;

/// Where the scenes lie, so that a float alone could not place a box.
const FAR: DVec3 = DVec3::new(5e7, 0.0, -3e7);

fn from(eye: [f64; 3], target: [f64; 3]) -> Camera {
    Camera::looking_at(FAR + DVec3::from(eye), FAR + DVec3::from(target))
}

/// A square of rocks, 3 apart.
fn grid(side: u32) -> impl Iterator<Item = DAffine3> {
    let place = move |number| DVec3::new(f64::from(number % side), 0.0, f64::from(number / side));
    (0..side * side).map(move |number| DAffine3::from_translation(FAR + 3.0 * place(number)))
}

#[test]
fn a_few_hundred_instances_in_view_cost_few_tests_wherever_they_have_moved() {
    let mut stage = Stage::new(96, 64);
    let places: Vec<DAffine3> = grid(500).collect();
    let instances = stage.add(&ROCK, &places, Sides::Front);
    let camera = from([700.0, 40.0, 700.0], [700.0, 0.0, 701.0]);
    let assert_few = |statistics: Statistics| {
        let Statistics { instances, instances_tested, clusters_software, .. } = statistics;
        assert!((200..instances / 100).contains(&instances_tested) && clusters_software > 200, "{statistics:?}");
    };
    assert_few(stage.settle(&camera));
    let depth = stage.depth();
    // A few at a time, and then all at once, trade places with those across the middle.
    for step in [41, 1] {
        for number in (0..places.len() / 2).step_by(step) {
            let other = places.len() - 1 - number;
            stage
                .renderer
                .set_transforms(&[instances[number], instances[other]], &[places[other], places[number]])
                .unwrap();
        }
        assert_few(stage.draw(&camera));
        assert_same(&stage.depth(), &depth, step);
    }
}

#[test]
fn leaves_behind_a_wall_are_not_looked_into_until_it_goes() {
    let mut stage = Stage::new(96, 64);
    let wall = DAffine3::from_translation(FAR + DVec3::new(150.0, 20.0, -48.5));
    let instances = stage.add(&ROCK, &grid(100).chain([wall]).collect::<Vec<_>>(), Sides::Both);
    let camera = from([150.0, 20.0, -48.5], [150.0, 0.0, 100.0]);
    let hidden = stage.settle(&camera);
    assert!(stage.draw(&camera).instances_tested < 600, "{hidden:?}");

    stage.renderer.remove_instance(instances[10_000]).unwrap();
    assert!(stage.draw(&camera).instances_tested > 5000);
    let depth = stage.depth();
    stage.view.settings.occlusion = false;
    stage.draw(&camera);
    assert_same(&depth, &stage.depth(), "the frame in which the wall went");
}

#[test]
fn pictures_and_shadows_are_those_of_instances_tested_one_by_one() {
    let mut random = Random(3);
    let mut spread =
        |transform| DAffine3::from_translation(FAR + random.point() * DVec3::new(25.0, 2.0, 25.0)) * transform;
    let transforms: Vec<DAffine3> = heap(3000).into_iter().map(&mut spread).collect();
    let jumps: Vec<DAffine3> = heap(600).into_iter().map(spread).collect();
    let [one_by_one, in_leaves] = [0, 2000].map(|unused_slots| {
        let mut stage = Stage::new(131, 77).with_picture(wgpu::TextureFormat::Rgba8UnormSrgb);
        (stage.view.settings.shadows.enabled, stage.view.settings.shadows.resolution) = (true, Some(128));
        stage.view.settings.anti_aliasing = AntiAliasing::None;
        let instances = stage.add(&ROCK, &transforms, Sides::Front);
        stage.add(&ROCK, &vec![DAffine3::from_scale(DVec3::ZERO); unused_slots], Sides::Front);
        let frames = jumps.chunks(100).zip(instances.chunks(100)).zip(0..).map(|((jumps, jumping), frame)| {
            stage.renderer.set_transforms(jumping, jumps).unwrap();
            stage.renderer.remove_instance(instances[2999 - frame]).unwrap();
            let mut camera = from([8.0 * frame as f64 - 20.0, 6.0, 20.0], [0.0; 3]);
            if frame == 4 {
                camera.projection = Projection::Orthographic { height: 15.0 };
            }
            let statistics = stage.settle(&camera);
            assert_eq!(stage.renderer.world.instances.hierarchy.branch_count() != 0, unused_slots != 0);
            assert!(unused_slots != 0 || statistics.instances_tested == statistics.instances);
            (stage.depth(), stage.packed_colors())
        });
        frames.collect::<Vec<_>>()
    });
    for (frame, (expected, found)) in one_by_one.iter().zip(&in_leaves).enumerate() {
        assert_same(&found.0, &expected.0, ("depth", frame));
        assert_same(&found.1, &expected.1, ("shadows", frame));
    }
}
