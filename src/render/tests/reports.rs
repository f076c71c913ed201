//! Reports come frames late on a GPU, and what they say still holds.

use std::collections::VecDeque;

use glam::DAffine3;

use super::stage::*;
use crate::headless::read::finish;
use crate::render::gpu::Timer;
use crate::testing::*;
use crate::*;

/// Draws as a host does whose GPU is so many frames behind, and stops on the first report that says it may.
fn settle_late(stage: &mut Stage, camera: &Camera, frames_behind: usize) -> Statistics {
    let (Gpu { device, queue, .. }, changed_in) = (stage.gpu, stage.view.frames());
    let mut waiting = VecDeque::new();
    for _ in 0..300 {
        let mut encoder = device.create_command_encoder(&Default::default());
        stage.renderer.draw(&mut encoder, &mut stage.view, camera, None).unwrap();
        waiting.push_back(encoder.finish());
        if waiting.len() > frames_behind {
            finish(device, queue, waiting.pop_front().unwrap()).unwrap();
        }
        stage.renderer.wait_for_pages();
        let statistics = stage.renderer.statistics(&mut stage.view);
        if let Some(settled) = statistics.filter(|latest| latest.settled && latest.frame >= changed_in) {
            waiting.into_iter().for_each(|commands| finish(device, queue, commands).unwrap());
            return settled.clone();
        }
    }
    panic!("the view does not settle: {:?}", stage.view.statistics);
}

#[test]
fn late_reports_lead_to_the_same_depth_and_shadows() {
    let [prompt, late @ ..] = [0, 2, 3].map(|frames_behind| {
        let mut stage = Stage::new(96, 64).with_picture(wgpu::TextureFormat::Rgba8UnormSrgb);
        let rocks = stage.add(&ROCK, &heap(30), Sides::Front);
        let settings = &mut stage.view.settings;
        settings.error_px = 0.1;
        settings.shadows.enabled = true;
        // So that every list must grow, that of the requests too.
        settings.tuning.first_list_entries = Some(1);
        [[0.0, 1.0, 12.0], [0.0, 0.3, -1.6]].map(|eye| {
            stage.renderer.set_transform(rocks[1], DAffine3::from_translation([2.0, 0.0, eye[1]].into())).unwrap();
            let statistics = settle_late(&mut stage, &looking(eye, [0.0; 3]), frames_behind);
            assert!(!statistics.overflow && statistics.overflowed_frames > 0 && statistics.error_px == 0.1);
            assert_eq!(stage.draw(&looking(eye, [0.0; 3])).shadow_pages_drawn, 0);
            (stage.depth(), stage.packed_colors())
        })
    });
    for (found, expected) in late.iter().flat_map(|late| late.iter().zip(&prompt)) {
        assert_same(&found.0, &expected.0, "depth");
        assert_same(&found.1, &expected.1, "the shadows");
    }
}

#[test]
fn a_view_settles_in_a_full_pool_with_its_reports_frames_late() {
    for pages in [4, 6, 9] {
        let mut stage = Stage::with(&RendererSettings { pool_bytes: pages << 16, ..Default::default() }, 96, 96);
        stage.add(&ROCK, &heap(4), Sides::Front);
        let settings = &mut stage.view.settings;
        (settings.error_px, settings.shadows.enabled, settings.shadows.error_texels) = (0.02, true, 0.02);
        let (camera, Gpu { device, queue, .. }) = (looking([0.0, 0.0, 1.6], [0.0; 3]), stage.gpu);
        let has_settled = (0..60).any(|_| {
            let mut encoder = device.create_command_encoder(&Default::default());
            (0..3).for_each(|_| stage.renderer.draw(&mut encoder, &mut stage.view, &camera, None).unwrap());
            finish(device, queue, encoder.finish()).unwrap();
            let is_settled = stage.renderer.statistics(&mut stage.view).is_some_and(|statistics| statistics.settled);
            stage.renderer.wait_for_pages();
            is_settled
        });
        assert!(has_settled, "{pages}: {:?}", stage.view.statistics);
    }
}

#[test]
fn a_report_from_before_an_asset_went_raises_no_error() {
    let (mut stage, camera) = (Stage::new(64, 64), looking([0.0, 0.0, 3.0], [0.0; 3]));
    let rock = stage.renderer.add_asset(&ROCK).unwrap();
    stage.renderer.add_instance(rock, 0, DAffine3::IDENTITY, Sides::Front).unwrap();
    stage.draw(&camera);
    let other = stage.renderer.create_view(stage.view.size);
    let _idle = std::mem::replace(&mut stage.view, other);
    stage.renderer.remove_asset(rock).unwrap();
    assert_eq!(stage.settle(&camera).error_px, 1.0);
}

#[test]
fn where_timestamps_come_late_a_report_has_those_of_a_finished_frame() {
    let (mut stage, camera) = (Stage::like_a_gpu(32, 32), looking([0.0, 0.0, 3.0], [0.0; 3]));
    stage.add(&ROCK, &[DAffine3::IDENTITY], Sides::Front);
    let has_pyramid = [true, false, false].map(|occlusion| {
        stage.view.settings.occlusion = occlusion;
        let times = stage.draw(&camera).passes_ms;
        (!times.is_empty()).then(|| times.iter().any(|&(name, time)| name == "pyramid" && time > 0.0))
    });
    assert_eq!(has_pyramid, [None, Some(true), Some(false)]);
}

#[test]
fn a_frame_is_timed_whole_or_not_at_all() {
    let mut timer = Timer::new(&BEST.device);
    let timed = [100, 200].map(|passes| {
        (0..passes).for_each(|_| _ = timer.span("pass"));
        let each_a_millisecond = [[1u64, 1_000_001]; 200];
        timer.end_frame().durations(bytemuck::cast_slice(&each_a_millisecond), 1.0)
    });
    assert_eq!(timed, [vec![("pass", 100.0)], vec![]]);
}
