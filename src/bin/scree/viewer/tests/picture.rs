//! When the picture is drawn, and how finely.

use std::collections::VecDeque;

use scree::headless::Gpu;
use scree::{AntiAliasing, Image, wgpu};

use super::*;
use crate::viewer::graphics::viewport::Viewport;
use crate::viewer::handling::pace::{Pace, REST};

/// The reduction of nine in ten frames of a long drag, where a full frame takes a fixed time and a time for its pixels.
fn usual_reduction(pace: &mut Pace, [fixed_ms, pixels_ms]: [u64; 2], pixels_per_point: f32) -> u32 {
    let mut reductions = [(); 2000].map(|()| {
        let reduction = pace.reduction(true, false, Instant::now());
        pace.adapt(
            Duration::from_millis(fixed_ms) + Duration::from_millis(pixels_ms) / reduction.pow(2),
            pixels_per_point,
        );
        reduction
    });
    let later = &mut reductions[1000..];
    later.sort_unstable();
    assert_eq!(later[50], later[950], "the picture's size does not come to rest");
    later[500]
}

#[test]
fn a_slow_adapter_gets_a_coarser_picture_only_in_motion() {
    let (mut pace, now) = (Pace::new(true), Instant::now());
    assert_eq!(usual_reduction(&mut pace, [0, 1500], 1.0), 4);
    pace.note_motion(now);
    let after_a_drag = [(Duration::ZERO, false), (REST, true), (REST, false)];
    assert_eq!(after_a_drag.map(|(later, is_held)| pace.reduction(false, is_held, now + later)), [4, 4, 1]);
    assert_eq!(usual_reduction(&mut pace, [0, 20], 1.0), 1);
}

#[test]
fn a_gpu_gives_up_pixels_only_while_that_gains_time() {
    let mut pace = Pace::new(false);
    for (times, pixels_per_point, expected) in
        [([0, 25], 1.0, 1), ([0, 25], 2.0, 2), ([0, 200], 2.0, 3), ([3, 7], 2.0, 1), ([50, 4], 1.0, 2)]
    {
        assert_eq!(usual_reduction(&mut pace, times, pixels_per_point), expected, "{times:?}");
    }
}

/// Screenshots that are asked for in the very frames of an opening, a move and a cut, with the GPU so many frames behind.
fn screenshots(gpu: &Gpu, frames_behind: usize) -> Vec<Vec<[u8; 4]>> {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = Editor::new(crate::arguments::drawing_with(&[]), Config::in_folder(folder.path().join("config")));
    let mut scene = Scene::new();
    scene.add_mesh("rock", scree::bake(&Mesh::rock(1, 40).into(), &Default::default()).unwrap()).unwrap();
    let rocks = [DVec3::ZERO, DVec3::Y * 2.0].map(|place| scene.add(Node::of_mesh("rock").at(place)).unwrap());
    editor.document = Document::new(scene, "test".to_owned(), None);
    editor.settings.anti_aliasing = AntiAliasing::None;
    editor.settings.error_px = 0.1;
    editor.settings.tuning.first_list_entries = Some(1);

    let mut painter = egui_wgpu::Renderer::new(&gpu.device, wgpu::TextureFormat::Rgba8Unorm, Default::default());
    let mut viewport = Viewport::new(gpu, &mut painter, &Default::default()).unwrap();
    let mut waiting = VecDeque::new();
    viewport.submit = Box::new(move |gpu, commands| {
        waiting.push_back(commands);
        gpu.queue.submit(waiting.drain(..waiting.len().saturating_sub(frames_behind)));
    });

    let shots = [(0.0, 6.0), (0.7, 6.0), (0.7, -2.5)].map(|(rock_x, eye_z)| {
        let file = folder.path().join("shot.png");
        editor.document.scene.change(rocks[1], |node| node.transform.translation.x = rock_x).unwrap();
        editor.rig = Rig::new(Camera::looking_at(DVec3::new(0.0, 2.0, eye_z), DVec3::Y), None);
        editor.screen.screenshot = Some(file.clone());
        let start = Instant::now();
        while viewport.update(gpu, &mut painter, &mut editor, UVec2::new(64, 48), 1.0).is_some() {
            assert!(start.elapsed() < Duration::from_secs(300), "the viewer does not come to rest");
        }
        Image::from_file_contents("shot.png", std::fs::read(file).unwrap()).unwrap().pixels().unwrap()
    });
    shots.into()
}

#[test]
fn the_viewer_comes_to_rest_on_the_same_picture_when_reports_are_late() {
    let gpu = Gpu::open(None, &Default::default()).unwrap();
    let [prompt, late] = [0, 3].map(|frames_behind| screenshots(&gpu, frames_behind));
    assert!(prompt[0] != prompt[1] && prompt[1] != prompt[2]);
    for (number, (prompt, late)) in prompt.iter().zip(&late).enumerate() {
        assert_eq!(prompt.iter().zip(late).filter(|(a, b)| a != b).count(), 0, "picture {number}");
    }
}
