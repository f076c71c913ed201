//! Culling never changes the picture, and nothing is dropped in silence.

use glam::{DAffine3, DVec3, UVec2};

use super::stage::*;
use crate::render::gpu::records::PyramidLevel;
use crate::testing::{ROCK, Random};
use crate::*;

/// Each frame's depth and triangle count, through a pan, cuts, resizes, motion, removals and a change of lens.
fn play(stage: &mut Stage, instances: &[InstanceId], transforms: &[DAffine3]) -> Vec<(Vec<u32>, u32)> {
    let mut random = Random(1);
    let frames = (0..14).map(|frame| {
        stage.view.size = [UVec2::new(131, 77), UVec2::new(37, 129), UVec2::new(257, 3)][frame / 6];
        let mut camera = looking([0.3 * frame as f64 - 2.0, 1.0, 9.0], [0.0; 3]);
        if frame % 5 == 3 {
            camera = Camera::looking_at(4.0 * random.point(), random.point());
        }
        if (9..11).contains(&frame) {
            camera.projection = Projection::Orthographic { height: 7.0 };
        }
        for (number, (&instance, &transform)) in instances.iter().zip(transforms).enumerate() {
            // At first all return to their places. Later some jump, and some shrink to nothing.
            let jump = DAffine3::from_translation(2.0 * random.point());
            let moved = if number % 12 == 0 { DAffine3::from_scale(DVec3::ZERO) } else { jump * transform };
            if frame == 0 || (frame + number) % 4 == 0 {
                stage.renderer.set_transform(instance, if frame == 0 { transform } else { moved }).unwrap();
            }
        }
        let statistics = stage.draw(&camera);
        assert!(!statistics.overflow);
        (stage.depth(), statistics.triangles_rasterized)
    });
    frames.collect()
}

#[test]
fn depth_is_the_same_with_any_occlusion_traversal_and_atomics() {
    let transforms = heap(60);
    let mut stages = [Atomics::Auto, Atomics::Bits32].map(|atomics| {
        let mut stage = Stage::with(&RendererSettings { atomics, ..Default::default() }, 131, 77);
        let instances = stage.add(&ROCK, &transforms, Sides::Front);
        stage.load_everything();
        (stage, instances)
    });
    assert!(!stages[1].0.renderer.uses_64_bit_atomics());
    assert!(
        stages[0].0.renderer.uses_64_bit_atomics() || std::env::var_os("SCREE_TEST_32_BITS_ONLY").is_some(),
        "the adapter has no 64-bit atomics, so the tiers cannot be compared; set SCREE_TEST_32_BITS_ONLY to test the rest"
    );
    assert_eq!((PLAIN.device.limits(), PLAIN.device.features()), (wgpu::Limits::default(), wgpu::Features::empty()));
    for raster in [Raster::Auto, Raster::Hardware] {
        let mut expected = None;
        for (stage, instances) in &mut stages {
            for (occlusion, traversal) in
                [false, true].into_iter().flat_map(|on| [(on, Traversal::Levels), (on, Traversal::Persistent)])
            {
                let settings = &mut stage.view.settings;
                (settings.raster, settings.occlusion, settings.traversal) = (raster, occlusion, traversal);
                (settings.error_px, settings.tuning.software_edge_px) = (0.5, Some(10.0));
                let frames = play(stage, instances, &transforms);
                let expected = expected.get_or_insert_with(|| frames.clone());
                for (number, (frame, expected)) in frames.iter().zip(expected.iter()).enumerate() {
                    assert_same(
                        &frame.0,
                        &expected.0,
                        (number, raster, occlusion, traversal, stage.renderer.uses_64_bit_atomics()),
                    );
                }
                let triangles = |frames: &[(Vec<u32>, u32)]| frames.iter().map(|frame| frame.1).sum::<u32>();
                assert_eq!(triangles(&frames) < triangles(expected), occlusion);
            }
        }
    }
}

#[test]
fn far_instances_give_the_same_depth_with_any_occlusion_and_workgroup_size() {
    let mut random = Random(2);
    let spread = |transform| DAffine3::from_translation(random.point() * DVec3::new(90.0, 5.0, 150.0)) * transform;
    let transforms: Vec<DAffine3> = heap(20_000).into_iter().map(spread).collect();
    let camera = |frame: u32| looking([0.7 * f64::from(frame), 12.0, 190.0], [0.0; 3]);
    let [plain, culled] =
        [(Stage::new(161, 91), false), (Stage::like_a_gpu(161, 91), true)].map(|(mut stage, occlusion)| {
            stage.add(&ROCK, &transforms, Sides::Front);
            stage.view.settings.occlusion = occlusion;
            stage.settle(&camera(0));
            [1, 2, 3].map(|frame| (stage.draw(&camera(frame)), stage.depth()))
        });
    for ((plain, expected), (culled, depth)) in plain.iter().zip(&culled) {
        assert_same(depth, expected, "far instances");
        assert!(
            plain.nodes_tested < 1000 && 10 * culled.clusters_software < 9 * plain.clusters_software,
            "{plain:?} {culled:?}"
        );
    }
}

#[test]
fn what_is_hidden_is_not_rasterised() {
    let mut stage = Stage::new(96, 64);
    let behind =
        heap(50).into_iter().map(|transform| DAffine3::from_translation(DVec3::new(0.0, 0.0, -12.0)) * transform);
    stage.add(&ROCK, &behind.chain([DAffine3::IDENTITY]).collect::<Vec<_>>(), Sides::Front);
    let camera = looking([0.0, 0.0, 1.15], [0.0; 3]);
    stage.settle(&camera);
    let with = stage.draw(&camera);
    stage.view.settings.occlusion = false;
    let without = stage.settle(&camera);
    assert!(
        with.clusters_software + with.clusters_hardware + 49 <= without.clusters_software + without.clusters_hardware
    );
}

#[test]
fn tiny_lists_grow_and_say_so() {
    let (mut stage, camera) = (Stage::new(160, 120), looking([0.0, 1.0, 9.0], [0.0; 3]));
    stage.add(&ROCK, &heap(300), Sides::Front);
    assert_eq!(stage.settle(&camera).overflowed_frames, 0);
    let expected = stage.depth();
    for traversal in [Traversal::Persistent, Traversal::Levels] {
        stage.view = stage.renderer.create_view(stage.view.size);
        let settings = &mut stage.view.settings;
        (settings.outputs.depth, settings.traversal, settings.tuning.first_list_entries) = (true, traversal, Some(1));
        settings.shadows.enabled = false;
        assert!(stage.draw(&camera).overflow);
        let settled = stage.settle(&camera);
        assert!(!settled.overflow && settled.overflowed_frames > 0 && settled.error_px == 1.0, "{settled:?}");
        assert_same(&stage.depth(), &expected, traversal);
    }
}

#[test]
fn lists_that_cannot_grow_raise_the_error_and_say_so() {
    let (mut stage, camera) = (Stage::new(160, 120), looking([0.0, 1.0, 9.0], [0.0; 3]));
    stage.add(&ROCK, &heap(30), Sides::Front);
    stage.view.settings.error_px = 0.05;
    stage.view.settings.tuning.most_list_entries = Some(128);
    let settled = stage.settle(&camera);
    assert!(!settled.overflow && settled.overflowed_frames > 0 && settled.error_px > 0.1, "{settled:?}");
    let depth = stage.depth();
    (stage.view.settings.error_px, stage.view.settings.tuning) = (settled.error_px, Tuning::default());
    stage.settle(&camera);
    assert_same(&depth, &stage.depth(), "the reported error");
}

#[test]
fn each_texel_of_the_pyramid_holds_the_farthest_depth_beneath_it() {
    // Within a rock every pixel is covered, so no texel is right just by being zero.
    let mut stage = Stage::new(1, 1);
    stage.add(&ROCK, &[DAffine3::IDENTITY], Sides::Both);
    for (width, height) in [(5, 3), (128, 33), (129, 67), (4100, 3)] {
        stage.view = stage.renderer.create_view(UVec2::new(width, height));
        stage.view.settings.shadows.enabled = false;
        let projection = Projection::Orthographic { height: 0.5 * f64::from(height) / f64::from(width) };
        stage.draw(&Camera { projection, ..looking([0.0; 3], [0.3, 0.2, 1.0]) });
        let targets = &stage.view.selection.targets;
        let words: Vec<u32> = stage.read_buffer(&targets.visibility);
        let texel = |level: &PyramidLevel, x: u32, y: u32| {
            let index = y.min(level.height - 1) * level.width + x.min(level.width - 1);
            words[(level.first_word + index * level.stride) as usize]
        };
        for [finer, level] in targets.pyramid_levels.array_windows() {
            for (x, y) in (0..level.width).flat_map(|x| (0..level.height).map(move |y| (x, y))) {
                let beneath = (0..4).map(|part| texel(finer, 2 * x + part % 2, 2 * y + part / 2)).min();
                assert_eq!(Some(texel(level, x, y)), beneath, "({x}, {y}) of {} in {width}x{height}", level.width);
            }
        }
        let top = targets.pyramid_levels.last().unwrap();
        assert!(top.width.max(top.height) <= 4 && texel(top, top.width / 2, 0) != 0, "{width}x{height}");
    }
}

#[test]
fn keeping_to_32_bit_atomics_gives_up_nothing_else() {
    let [best, narrow] = [Atomics::Auto, Atomics::Bits32]
        .map(|atomics| RendererSettings { atomics, ..Default::default() }.device_descriptor(&BEST.adapter));
    let wide = wgpu::Features::SHADER_INT64 | wgpu::Features::SHADER_INT64_ATOMIC_MIN_MAX;
    assert_eq!(
        (narrow.required_features, narrow.required_limits),
        (best.required_features - wide, best.required_limits)
    );
    assert!(!narrow.required_features.is_empty());
}
