//! The clip list and the timeline.

use super::*;

const WORM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/2/animated.scree");

#[test]
fn a_clip_is_chosen_played_paused_and_sought() {
    let mut desk = Desk::new();
    assert!(desk.harness.query_by_label("Clip").is_none());
    let scene = &mut desk.editor().document.scene;
    scene.add_mesh("worm", scree::Asset::open(WORM).unwrap()).unwrap();
    let worm = scene.add(Node::of_mesh("worm")).unwrap();
    desk.frames();
    let place = |desk: &Desk| desk.scene().player(worm).map(|player| (player.clip(), player.time()));

    desk.choose("Clip", "swell");
    assert!(place(&desk).is_some_and(|(clip, time)| clip == Some(1) && time > 0.0));
    desk.click("Pause");
    let paused = place(&desk);
    desk.frames();
    assert_eq!(place(&desk), paused);

    let track = desk.harness.get_by_role(egui::accesskit::Role::Slider).rect();
    desk.drag(track.left_center() + egui::vec2(4.0, 0.0), track.center());
    assert!(place(&desk).is_some_and(|(_, time)| (time - 0.75).abs() < 0.05), "{:?}", place(&desk));
    desk.choose("Clip", "At rest");
    assert_eq!((place(&desk), desk.errors()), (None, Vec::new()));
}

#[test]
fn a_clip_that_is_named_on_the_command_line_plays_at_once() {
    let mut desk = Desk::new();
    desk.editor().drawing = crate::arguments::drawing_with(&["--animation", "swell"]);
    desk.editor().open(Some(WORM.into()));
    desk.wait();
    let player = desk.scene().nodes().find_map(|node| desk.scene().player(node)).unwrap();
    assert!(player.clip() == Some(1) && player.time() > 0.0);
}
