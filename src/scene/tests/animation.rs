//! Players, bones as sockets, limbs, and the tasks that play.

use serde_json::json;

use super::*;
use crate::Player;
use crate::testing::worm::WORM;

fn with_worm(animation: Animation) -> (Scene, NodeId) {
    let mut scene = stocked();
    scene.add_mesh("worm", WORM.clone()).unwrap();
    let node = Node { animation: Some(animation.into()), ..Node::of_mesh("worm").at(point(10.0, 0.0, 0.0)) };
    let worm = scene.add(node).unwrap();
    (scene, worm)
}

/// Of the worm's first bone, which "slide" moves by one a second.
fn slid(player: &Player) -> f64 {
    (player.pose().transforms[0].translation.x * 1e5).round() / 1e5
}

#[test]
fn a_player_loops_seeks_turns_back_and_fades() {
    let mut player = Player::new(&WORM);
    assert_fails(player.play(Some(2)), "clip 2 does not exist");
    player.play(Some(WORM.find_clip("slide").unwrap())).unwrap();
    player.advance(2.5);
    assert_eq!((slid(&player), player.has_ended()), (0.5, false));
    player.speed = -2.0;
    player.advance(0.5);
    assert_eq!(slid(&player), 1.5);
    (player.speed, player.is_looping) = (1.0, false);
    player.advance(9.0);
    assert_eq!((slid(&player), player.has_ended()), (2.0, true));

    player.seek(1.0);
    player.cross_fade(Some(0), 2.0).unwrap();
    assert_eq!(slid(&player), 1.0);
    player.advance(1.0);
    assert_eq!((slid(&player), player.is_fading()), (1.0, true));
    let half_curled = DAffine3::from_rotation_translation(DQuat::from_rotation_z(0.3), DVec3::Y);
    assert_alike(player.pose().transforms[1], half_curled);
    player.advance(1.0);
    assert_eq!((slid(&player), player.is_fading()), (0.0, false));
}

#[test]
fn nodes_share_their_poses_for_as_long_as_they_play_in_step() {
    let (mut scene, first) = with_worm(Animation::of_clip("slide"));
    let second = scene.add(scene.node(first).unwrap().clone()).unwrap();
    assert_eq!(scene.playbacks.all.len(), 1);
    // As dragging a timeline does, with no tick between.
    for step in 1..=50 {
        scene.seek(second, f64::from(step) / 50.0).unwrap();
    }
    assert_eq!((scene.playbacks.all.len(), scene.playbacks.open_to_others()), (2, 2));
    assert_eq!([first, second].map(|node| slid(scene.player(node).unwrap())), [0.0, 1.0]);
    scene.seek(first, 1.0).unwrap();
    assert_eq!((scene.playbacks.all.len(), scene.playbacks.open_to_others()), (1, 1));
}

#[test]
fn what_hangs_on_a_bone_follows_it_and_traces_hit_the_pose() {
    let (mut scene, worm) = with_worm(Animation { is_looping: false, ..Animation::of_clip("curl") });
    let lamp = scene.add_child(worm, "bone 2", Node::default()).unwrap();
    let hits =
        |scene: &Scene, x: f64, y: f64| scene.trace(&Ray::new(point(x, y, 9.0), DVec3::NEG_Z)).unwrap().is_some();
    assert_near(place_of(&scene, lamp), point(10.0, 2.0, 0.0));
    assert!(hits(&scene, 10.0, 4.0) && !hits(&scene, 7.6, 2.0));
    scene.tick(5.0).unwrap();
    assert_near(place_of(&scene, lamp), point(10.0 - 0.6_f64.sin(), 1.0 + 0.6_f64.cos(), 0.0));
    assert!(!hits(&scene, 10.0, 4.0) && hits(&scene, 7.6, 2.0));
    scene.restart().unwrap();
    assert_near(place_of(&scene, lamp), point(10.0, 2.0, 0.0));
    assert!(hits(&scene, 10.0, 4.0));
}

#[test]
fn a_clip_is_framed_whole_and_with_its_moved_parts() {
    let (mut scene, worm) = with_worm(Animation::of_clip("slide"));
    let at_first = scene.tight_bounds().unwrap();
    scene.tick(1.0).unwrap();
    assert!(scene.tight_bounds().unwrap() == at_first && at_first.size().x > 3.0, "{at_first:?}");
    let moved = Some(Transform::at(20.0 * DVec3::Z));
    let parts = vec![PartOverride { name: "*".into(), transform: moved, ..Default::default() }];
    scene.change(worm, |node| node.parts = Some(parts)).unwrap();
    assert!(scene.bounds().max.z > 20.0);
}

#[test]
fn a_trace_knows_the_front_of_a_mesh_that_its_pose_mirrors() {
    let mut model = crate::testing::worm::worm(4);
    model.clips[1].model_from_roots = DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0));
    let (mut scene, _) = with_worm(Animation::of_clip("slide"));
    scene.add_mesh("worm", crate::testing::baked(model)).unwrap();
    for (z, is_back) in [(9.0, false), (0.0, true)] {
        assert_eq!(scene.trace(&Ray::new(point(10.0, 2.0, z), DVec3::NEG_Z)).unwrap().unwrap().is_back, is_back);
    }
}

#[test]
fn a_limb_reaches_over_a_playing_clip_and_is_saved() {
    let (target, mut animation) = (point(10.5, 2.5, 1.0), Animation::of_clip("slide"));
    animation.limbs.insert("bone 3".to_owned(), TwoBoneIk::new(Target::Point(target)));
    let (mut scene, worm) = with_worm(animation.clone());
    let [hip, hand] = ["bone 1", "bone 3"].map(|bone| scene.add_child(worm, bone, Node::default()).unwrap());
    for tick in 1..=3 {
        scene.tick(0.25).unwrap();
        assert_near(place_of(&scene, hip), point(10.0 + 0.25 * f64::from(tick), 1.0, 0.0));
        assert_near(place_of(&scene, hand), target);
    }
    let folder = Folder::new();
    let reloaded = folder.reloaded(&scene);
    assert_eq!(reloaded.node(reloaded.roots().next().unwrap()).unwrap().animation.as_deref(), Some(&animation));
}

#[test]
fn an_animation_that_cannot_be_played_is_refused() {
    let (mut scene, worm) = with_worm(Animation::default());
    let limb = |bone: &str| [(bone.to_owned(), TwoBoneIk::new(Target::Point(DVec3::ZERO)))].into();
    for (animation, cause) in [
        (Animation { time: f64::NAN, ..Default::default() }, "not finite"),
        (Animation { phases: 0, ..Default::default() }, "0 phases"),
        (Animation { phases: 2, limbs: limb("bone 3"), ..Default::default() }, "only one phase"),
    ] {
        assert_fails(scene.change(worm, |node| node.animation = Some(animation.into())), cause);
    }
    // The model may have been exported again since, so these are only warned of.
    let outdated = Animation { limbs: limb("wing"), ..Animation::of_clip("run") };
    scene.change(worm, |node| node.animation = Some(outdated.into())).unwrap();
    scene.tick(0.1).unwrap();
    assert_eq!(scene.player(worm).unwrap().pose(), WORM.rest_pose());
}

#[test]
fn a_state_tree_plays_one_clip_after_another() {
    let (mut scene, worm) = with_worm(Animation::default());
    let play = |inputs| json!([{ "type": "play", "inputs": inputs }]);
    let states = json!([
        { "name": "first", "tasks": play(json!({ "clip": "curl", "speed": 2 })), "transitions": [{ "on": "completion", "to": "second" }] },
        { "name": "second", "tasks": play(json!({ "clip": "slide", "loop": true, "fade": 0.3 })) },
    ]);
    scene.add_state_tree("show", json!({ "states": states })).unwrap();
    scene.change(worm, |node| node.behavior = Some(Behavior::new("show").into())).unwrap();
    let mut seen = Vec::from_iter((0..40).map(|_| {
        scene.tick(0.1).unwrap();
        scene.player(worm).map(|player| (player.clip(), player.is_fading())).unwrap()
    }));
    assert!((5..=7).contains(&seen.iter().filter(|own| own.0 == Some(0)).count()), "{seen:?}");
    seen.dedup();
    assert_eq!(seen, [(Some(0), false), (Some(1), true), (Some(1), false)]);
}

#[test]
fn a_foot_stands_on_what_is_below_it() {
    let (mut scene, worm) = with_worm(Animation { time: 1.0, speed: 0.0, ..Animation::of_clip("curl") });
    let foot = scene.add_child(worm, "bone 4", Node::default()).unwrap();
    let free = place_of(&scene, foot);
    scene.add(Node::of_mesh("cube").at(free.with_y(-0.8))).unwrap();
    scene.add_state_tree("stand", json!({ "tasks": [{ "type": "stand", "inputs": { "feet": "bone 4" } }] })).unwrap();
    scene.change(worm, |node| node.behavior = Some(Behavior::new("stand").into())).unwrap();
    scene.tick(0.1).unwrap();
    assert_near(place_of(&scene, foot), free - 0.3 * DVec3::Y);
}
