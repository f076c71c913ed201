//! Instances that follow a pose.

use glam::{DAffine3, DVec3};

use super::stage::*;
use crate::testing::worm::{BODY, WORM, any_pose, posed, worm};
use crate::testing::{Random, baked, terrain};
use crate::*;

/// The instances take turns at the poses.
fn add_worms(stage: &mut Stage, transforms: &[DAffine3], poses: usize) -> Vec<PoseId> {
    let asset = stage.renderer.add_asset(&WORM).unwrap();
    let poses: Vec<PoseId> = (0..poses).map(|_| stage.renderer.add_pose(asset).unwrap()).collect();
    for (&transform, &pose) in transforms.iter().zip(poses.iter().cycle()) {
        stage.renderer.add_posed_instance(pose, BODY, transform, Sides::Front).unwrap();
    }
    poses
}

fn playing(clip: usize, time: f64) -> Player {
    let mut player = Player::new(&WORM);
    player.play(Some(clip)).unwrap();
    player.seek(time);
    player
}

#[test]
fn culling_changes_no_bit_of_an_animated_frame() {
    let camera = |frame: u32| looking([0.5 * f64::from(frame) - 2.0, 3.0, 11.0 - f64::from(frame)], [0.0, 1.0, 0.0]);
    let mut expected = None;
    for atomics in [Atomics::Auto, Atomics::Bits32] {
        let mut stage = Stage::with(&RendererSettings { atomics, ..Default::default() }, 131, 77);
        let poses = add_worms(&mut stage, &heap(40), 4);
        (stage.view.settings.error_px, stage.view.settings.occlusion) = (0.0, false);
        assert_eq!(stage.settle(&camera(0)).resident_bytes, WORM.info().gpu_bytes);
        for (occlusion, traversal) in
            [(false, Traversal::Levels), (true, Traversal::Persistent), (true, Traversal::Levels)]
        {
            let (settings, mut random) = (&mut stage.view.settings, Random(1));
            (settings.occlusion, settings.traversal) = (occlusion, traversal);
            (settings.error_px, settings.tuning.software_edge_px) = (0.5, Some(10.0));
            let frames = Vec::from_iter((0..8).map(|frame| {
                // Small steps of a clip, and then jumps to anywhere.
                for (&pose, lead) in poses.iter().zip(0..) {
                    let gentle = playing(0, 0.05 * f64::from(frame + 4 * lead)).pose();
                    stage
                        .renderer
                        .set_pose(pose, &if frame < 4 { gentle } else { any_pose(&mut random, 1.5) })
                        .unwrap();
                }
                (stage.draw(&camera(frame)).triangles_rasterized, stage.depth())
            }));
            let expected = expected.get_or_insert_with(|| frames.clone());
            for (number, (frame, expected)) in frames.iter().zip(expected.iter()).enumerate() {
                assert_same(&frame.1, &expected.1, (number, atomics, occlusion, traversal));
            }
            let triangles = |frames: &[(u32, Vec<u32>)]| frames.iter().map(|frame| frame.0).sum::<u32>();
            assert_eq!(triangles(&frames) < triangles(expected), occlusion);
        }
    }
}

#[test]
fn a_pose_looks_like_the_mesh_posed_beforehand_at_any_cut() {
    const SIDE: usize = 96;
    let (source, mut random) = (worm(48), Random(3));
    let new_stage = || {
        let mut stage = Stage::new(SIDE as u32, SIDE as u32);
        stage.view.settings.tuning.software_edge_px = Some(3.0);
        stage
    };
    let mut stage = new_stage();
    let id = add_worms(&mut stage, &[DAffine3::IDENTITY], 1)[0];
    // From afar, and from so near that most of it is outside the picture.
    for distance in [25.0, 7.0, 7.0, 2.5] {
        let pose = any_pose(&mut random, 0.9);
        let (mesh, mut still) = (baked(posed(&source, &pose)), new_stage());
        let middle = pose.in_model_space(WORM.nodes())[2].translation;
        let camera = Camera::looking_at(middle + distance * DVec3::new(0.6, 0.0, 0.8), middle);
        still.add(&mesh, &[DAffine3::IDENTITY], Sides::Front);
        still.view.settings.error_px = 0.0;
        still.settle(&camera);
        let expected = still.floats(Output::Depth);
        stage.renderer.set_pose(id, &pose).unwrap();
        let [fine, coarse] = [0.0, 1.0].map(|error_px| {
            stage.view.settings.error_px = error_px;
            let triangles = stage.settle(&camera).triangles_rasterized;
            let slack = f64::from(1.0 + error_px) * distance / camera.focal_length(SIDE as u32);
            let is_wrong = |(pixel, found): &(usize, f32)| {
                let (x, y) = (pixel % SIDE, pixel / SIDE);
                let near = |at: usize| at.saturating_sub(1)..(at + 2).min(SIDE);
                let around =
                    Vec::from_iter(near(y).flat_map(|y| near(x).map(move |x| y * SIDE + x)).map(|own| expected[own]));
                let [least, most] =
                    [f32::min, f32::max].map(|pick| f64::from(around.iter().copied().reduce(pick).unwrap()));
                let is_inner = (1..SIDE - 1).contains(&x) && (1..SIDE - 1).contains(&y);
                is_inner && !(least - slack..=most + slack).contains(&f64::from(*found))
            };
            let wrong = stage.floats(Output::Depth).into_iter().enumerate().filter(is_wrong).count();
            assert!(
                wrong == 0 && covered(&stage.depth()) > 30,
                "{wrong} pixels at {distance}, with an error of {error_px}"
            );
            triangles
        });
        assert!(coarse < fine / if distance > 5.0 { 2 } else { 1 }, "{coarse} of {fine} at {distance}");
    }
}

#[test]
fn rough_joints_stay_within_a_quarter_of_the_error() {
    let (asset, mut random) = (baked(worm(2)), Random(5));
    let mut stage = Stage::new(64, 64);
    let id = stage.renderer.add_asset(&asset).and_then(|id| stage.renderer.add_pose(id)).unwrap();
    stage.renderer.add_posed_instance(id, BODY, DAffine3::IDENTITY, Sides::Both).unwrap();
    for _ in 0..6 {
        let pose = any_pose(&mut random, 0.9);
        stage.renderer.set_pose(id, &pose).unwrap();
        let middle = pose.in_model_space(asset.nodes())[2].translation;
        // A pixel is a tenth of a unit.
        let projection = Projection::Orthographic { height: 6.4 };
        let camera = Camera { projection, ..Camera::looking_at(middle + DVec3::new(6.0, 0.0, 8.0), middle) };
        let [exact, too_near, rough] = [0.0, 0.01, 0.5].map(|error_px| {
            stage.view.settings.error_px = error_px;
            // At full detail, so that only the joints differ.
            assert_eq!(u64::from(stage.settle(&camera).triangles_rasterized), asset.info().triangles);
            stage.floats(Output::Depth)
        });
        assert_eq!(too_near, exact);
        let both = exact.iter().zip(&rough).filter(|(a, b)| a.is_normal() && b.is_normal());
        let mut gaps = Vec::from_iter(both.map(|(a, b)| (a - b).abs()));
        gaps.sort_by(f32::total_cmp);
        // Depth changes by more where the surface is seen from the side.
        assert!((1e-5..0.1 * 0.5 / 4.0).contains(&gaps[gaps.len() * 3 / 4]), "{gaps:?}");
    }
}

#[test]
fn velocity_follows_the_bones() {
    let mut stage = Stage::new(60, 60);
    stage.view.settings.outputs.velocity = true;
    let id = add_worms(&mut stage, &[DAffine3::IDENTITY], 1)[0];
    let camera =
        Camera { projection: Projection::Orthographic { height: 6.0 }, ..looking([0.0, 2.5, 9.0], [0.0, 2.5, 0.0]) };
    stage.settle(&camera);
    let mut pose = WORM.rest_pose();
    pose.transforms[3].translation.x = 0.3;
    stage.renderer.set_pose(id, &pose).unwrap();
    for at_top in [3.0, 0.0] {
        stage.draw(&camera);
        let velocities = stage.floats(Output::Velocity);
        // At the heights 4.2, 3 and 1: all on the bone, half on it, and not on it.
        for (row, expected) in [(13, at_top), (25, 0.45 * at_top), (45, 0.0)] {
            let [x, y] = velocities.as_chunks().0[row * 60 + 30 + expected as usize];
            assert!((x - expected).abs() < 0.25 && y.abs() < 0.01, "{x}, {y} in row {row}");
        }
    }
}

#[test]
fn shadows_follow_a_pose_and_are_redrawn_only_near_it() {
    let new_stage = || {
        let mut stage = Stage::new(256, 128).with_picture(wgpu::TextureFormat::Rgba8UnormSrgb);
        stage.view.settings.shadows.enabled = true;
        stage.add(&baked(terrain(2, [-0.5; 2], |_, _| 0.0)), &[DAffine3::from_scale(DVec3::splat(200.0))], Sides::Both);
        let places = [-12.0, 0.0, 12.0].map(|x| DAffine3::from_translation(DVec3::X * x));
        let poses = add_worms(&mut stage, &places, 3);
        (stage, poses[0])
    };
    let (camera, (mut stage, id)) = (looking([0.0, 9.0, 14.0], [0.0; 3]), new_stage());
    stage.settle(&camera);
    let before = stage.colors();
    assert_eq!(stage.draw(&camera).shadow_pages_drawn, 0);
    stage.renderer.play(id, &playing(0, 1.0)).unwrap();
    let moved = stage.draw(&camera);
    assert!((1..=moved.shadow_pages / 2).contains(&moved.shadow_pages_drawn), "{moved:?}");
    stage.settle(&camera);
    stage.renderer.play(id, &playing(0, 1.0)).unwrap();
    assert_eq!(stage.draw(&camera).shadow_pages_drawn, 0);

    let (mut fresh, id) = new_stage();
    fresh.renderer.play(id, &playing(0, 1.0)).unwrap();
    fresh.settle(&camera);
    let differing = |one: &[[u8; 4]]| one.iter().zip(fresh.colors()).filter(|(a, b)| a[1].abs_diff(b[1]) > 24).count();
    assert!(differing(&stage.colors()) < 5 && differing(&before) > 200, "{}", differing(&stage.colors()));
}

#[test]
fn far_shadows_of_a_pose_are_drawn_less_often_and_exactly_once_it_stops() {
    const FRAMES: u32 = 12;
    const WIDTH: usize = 256;
    let camera = looking([0.0, 6.0, 9.0], [0.0, 0.0, -12.0]);
    let mut stage = Stage::new(WIDTH as u32, 128).with_picture(wgpu::TextureFormat::Rgba8UnormSrgb);
    stage.view.settings.shadows.enabled = true;
    let places = Vec::from_iter((0..60).map(|n| DVec3::new(f64::from(n % 5 - 2), 0.0, -f64::from(n / 5)) * 9.0));
    let id = add_worms(&mut stage, &Vec::from_iter(places.into_iter().map(DAffine3::from_translation)), 1)[0];
    // So that no later frame streams.
    let error_px = std::mem::take(&mut stage.view.settings.error_px);
    stage.settle(&camera);
    stage.view.settings.error_px = error_px;
    stage.add(&baked(terrain(2, [-0.5; 2], |_, _| 0.0)), &[DAffine3::from_scale(DVec3::splat(400.0))], Sides::Both);
    // The pages that are drawn, and each frame's colours.
    let play = |stage: &mut Stage, has_pauses: bool| {
        stage.renderer.set_pose(id, &playing(1, 0.0).pose()).unwrap();
        stage.settle(&camera);
        assert_eq!(stage.draw(&camera).shadow_pages_drawn, 0);
        let frames = (1..=FRAMES).map(|frame| {
            stage.renderer.set_pose(id, &playing(1, 0.04 * f64::from(frame)).pose()).unwrap();
            let drawn = stage.draw(&camera).shadow_pages_drawn;
            assert!(!has_pauses || stage.draw(&camera).shadow_pages_drawn == 0, "a single change shows at once");
            (drawn, stage.colors())
        });
        frames.unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let ((all, exact), (some, lagging)) = (play(&mut stage, true), play(&mut stage, false));
    assert!(all[0] == some[0] && 3 * some.iter().sum::<u32>() < 2 * all.iter().sum::<u32>(), "{some:?} of {all:?}");
    // The pixels whose green is like that of no pixel around them in another picture.
    let strays = |found: &[[u8; 4]], expected: &[[u8; 4]]| {
        let is_stray = |&pixel: &usize| {
            let around = || (0..9).map(|other| expected[pixel + other / 3 * WIDTH + other % 3 - WIDTH - 1][1]);
            let own = found[pixel][1];
            around().all(|other| other > own.saturating_add(24)) || around().all(|other| other < own.saturating_sub(24))
        };
        (WIDTH + 1..found.len() - WIDTH - 1).filter(is_stray).count()
    };
    let worst = lagging.iter().zip(&exact).map(|(lagging, exact)| strays(lagging, exact)).max().unwrap();
    let of_whole_way = strays(&exact[0], exact.last().unwrap());
    assert!(lagging != exact && 20 * worst < of_whole_way, "{worst} of {of_whole_way}");

    assert!(!stage.renderer.statistics(&mut stage.view).unwrap().settled);
    assert!(stage.draw(&camera).shadow_pages_drawn > 0 && stage.colors() == *exact.last().unwrap());
    assert_eq!(stage.draw(&camera).shadow_pages_drawn, 0);

    stage.view.settings.shadows.error_texels = 0.0;
    assert!(play(&mut stage, true) == play(&mut stage, false));
}

#[test]
fn poses_are_worked_out_only_for_what_is_seen_and_less_often_when_far() {
    let camera = looking([0.0, 2.0, 8.0], [0.0, 2.0, 0.0]);
    let [near, far, behind] = [0.0, -600.0, 50.0].map(|z| {
        let mut stage = Stage::new(64, 64);
        let id = add_worms(&mut stage, &[DAffine3::from_translation(DVec3::Z * z); 3], 1)[0];
        stage.renderer.play(id, &playing(0, 0.0)).unwrap();
        stage.settle(&camera);
        let counts = (1..=30).map(|frame| {
            stage.renderer.play(id, &playing(0, f64::from(frame) / 60.0)).unwrap();
            stage.draw(&camera).poses_worked_out
        });
        counts.sum::<u32>()
    });
    assert!(near == 30 && (1..10).contains(&far) && behind == 0, "{near}, {far} and {behind}");
}

#[test]
fn a_link_follows_a_scenes_clips() {
    let (mut scene, camera) = (scene::Scene::new(), looking([0.0, 2.0, 8.0], [0.0, 2.0, 0.0]));
    scene.add_mesh("worm", WORM.clone()).unwrap();
    let node = scene.add(scene::Node::of_mesh("worm")).unwrap();
    let (mut stage, mut link, mut direct) = (Stage::new(64, 64), scene::Link::new(), Stage::new(64, 64));
    let id = add_worms(&mut direct, &[DAffine3::IDENTITY], 1)[0];
    for (clip, player) in
        [(Some("curl"), playing(0, 0.5)), (None, Player::new(&WORM)), (Some("slide"), playing(1, 0.5))]
    {
        scene
            .change(node, |node| {
                node.animation = Some(scene::Animation { clip: clip.map(Into::into), ..Default::default() }.into())
            })
            .unwrap();
        for _ in 0..2 {
            link.update(&mut scene, &mut stage.renderer).unwrap();
            stage.draw(&camera);
            scene.tick(0.25).unwrap();
        }
        link.update(&mut scene, &mut stage.renderer).unwrap();
        direct.renderer.set_pose(id, &player.pose()).unwrap();
        assert_eq!(stage.settle(&camera).instances, direct.settle(&camera).instances);
        assert_same(&stage.depth(), &direct.depth(), clip);
    }
    scene.remove(node).unwrap();
    link.update(&mut scene, &mut stage.renderer).unwrap();
    assert_eq!(stage.draw(&camera).instances, 0);
}
