use scree::Bounds;
use scree::glam::DVec2;

use super::*;
use crate::viewer::core::command::Command;

#[test]
fn the_pivot_keeps_its_place_in_the_picture_at_any_scale() {
    let size = DVec2::new(300.0, 200.0);
    for (scale, offset, is_orthographic) in [(1e-4, 0.0, false), (1.0, 5e6, true), (1e4, 0.0, false)] {
        let bounds = Bounds { min: DVec3::splat(offset - scale), max: DVec3::splat(offset + scale) };
        let mut rig = Rig::new(Camera::looking_at(DVec3::ONE, DVec3::ZERO), None);
        if is_orthographic {
            rig.switch_projection();
        }
        let reach = |along: DVec3| along.dot(DVec3::select(along.cmpgt(DVec3::ZERO), bounds.max, bounds.min));
        rig.go_to(rig.camera.fitted(1.5, reach));
        let (pixel, _) = rig.camera.project(bounds.max - DVec3::X * scale, size).unwrap();
        assert!(pixel.cmpgt(DVec2::ZERO).all() && pixel.cmplt(size).all());
        rig.focus(bounds.max - DVec3::X * scale);
        let before = rig.camera;
        for _ in 0..5 {
            rig.turn(DVec2::new(0.1, -0.03));
            rig.zoom(0.5);
            let (now, distance) = rig.camera.project(rig.pivot, size).unwrap();
            assert!(now.distance(pixel) < 0.01 && rig.camera.near < distance / 100.0, "{scale}: {now} {pixel}");
        }
        assert!((before.height_at(before.eye.distance(rig.pivot)) / rig.camera.height_at(rig.reach)) > 30.0);
    }
}

#[test]
fn a_flight_is_recorded_and_an_arm_is_followed() {
    let mut desk = Desk::new();
    // Ctrl is let go before the S of Ctrl+S.
    desk.editor().document.file = Some(desk.path("a.json"));
    desk.harness.key_down_modifiers(Modifiers::CTRL, Key::S);
    desk.harness.event(Event::ModifiersChanged(Modifiers::NONE));
    desk.frames();
    desk.harness.key_up(Key::S);
    desk.press(Modifiers::NONE, Key::F9);
    desk.harness.key_down(Key::W);
    desk.harness.run_steps(20);
    desk.harness.key_up(Key::W);
    desk.harness.run_steps(20);
    desk.click("Stop recording");
    let (rig, path) = (&desk.harness.state().0.rig, desk.scene().settings().camera.as_ref().unwrap());
    assert!(
        (5..=7).contains(&path.keys().count())
            && path.start.eye == rig.first.eye
            && path.at(1.0).eye.distance(rig.camera.eye) < 1e-9
    );
    assert!(rig.camera.eye.length() < 0.5 * rig.first.eye.length());

    desk.click("Follow");
    let before = desk.editor().rig.camera.eye - desk.world("walker").translation;
    desk.editor().run(Command::Play);
    desk.harness.run_steps(20);
    assert!(desk.world("walker").translation.z < -0.9);
    assert!((desk.editor().rig.camera.eye - desk.world("walker").translation).distance(before) < 1e-6);
}
