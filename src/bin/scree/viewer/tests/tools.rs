use egui_kittest::kittest::NodeT;
use scree::glam::DQuat;
use scree::{DebugView, Raster};

use super::*;
use crate::viewer::core::command::Command;
use crate::viewer::tools::gizmo::ARM_LENGTH;

#[test]
fn a_click_selects_and_the_gizmo_moves_turns_and_scales() {
    let mut desk = Desk::new();
    desk.harness.state_mut().1 = Some(Pick { item: Some(desk.node("boulder").into()), point: DVec3::Z });
    desk.drag_between(DVec3::Z, DVec3::Z);
    assert_eq!(desk.editor().title(), "test - boulder - Scree");
    let (camera, height) = (desk.editor().rig.camera, desk.editor().screen.rect.unwrap().height());
    let arm = ARM_LENGTH * camera.height_at(camera.eye.length()) / f64::from(height);

    desk.drag_between(DVec3::Z * arm, DVec3::Z * (arm + 2.0));
    assert!(desk.world("boulder").translation.distance(DVec3::Z * 2.0) < 1e-3);
    desk.press(Modifiers::CTRL, Key::Z);
    assert!(desk.world("boulder") == Transform::IDENTITY && !desk.editor().document.is_unsaved());

    desk.press(Modifiers::NONE, Key::T);
    desk.drag_between(DVec3::Y * arm, DVec3::Y * arm * 2.0);
    assert!(desk.world("boulder").scale.distance(DVec3::new(1.0, 2.0, 1.0)) < 1e-3);
    desk.click("Turn");
    let on_ring = DVec3::new(0.6, 0.8, 0.0) * arm;
    desk.drag_between(on_ring, on_ring * DVec3::new(-1.0, 1.0, 1.0));
    let (axis, angle) = desk.world("boulder").rotation.to_axis_angle();
    assert!(axis.z > 0.999 && (1.2..1.5).contains(&angle) && desk.editor().rig.camera == camera, "{axis} {angle}");
}

#[test]
fn the_inspector_attaches_to_a_socket_and_an_ik_target_is_dragged() {
    let mut desk = Desk::new();
    desk.click("walker");
    desk.click("Attach to…");
    desk.click("boulder");
    desk.choose("Rule", "Snap to target");
    desk.choose("Socket", "top");
    assert_eq!(desk.scene().parent(desk.node("walker")), Some((desk.node("boulder"), "top")));
    assert_eq!((desk.world("walker").translation, desk.world("walker").rotation), (DVec3::Y, DQuat::IDENTITY));

    desk.click("boulder");
    desk.click("Attach to…");
    desk.click("boulder");
    assert!(desk.errors().len() == 1 && desk.scene().parent(desk.node("boulder")).is_none());

    desk.editor().selection = [desk.node("hand")].into_iter().collect();
    desk.frames();
    desk.harness.get_by_label("shoulder");
    desk.drag_between(DVec3::new(-3.0, 2.0, 0.0), DVec3::new(-6.0, 2.0, 0.0));
    assert!(desk.world("hand").translation.distance(DVec3::new(-6.0, 2.0, 0.0)) < 1e-3);
}

#[test]
fn looking_at_panels_changes_nothing() {
    let mut desk = Desk::new();
    for node in desk.scene().nodes().collect::<Vec<_>>() {
        desk.editor().selection.set(node);
        desk.frames();
    }
    desk.click("File");
    desk.press(Modifiers::NONE, Key::Escape);
    assert!(desk.editor().selection.node().is_some() && desk.harness.query_by_label_contains("Quit").is_none());
    ["Model", "Foliage", "Sculpt", "Rendering", "Statistics"].into_iter().for_each(|label| desk.click(label));
    assert!(!desk.editor().document.is_unsaved() && desk.errors().is_empty());
}

#[test]
fn the_rendering_panel_switches_and_every_debug_view_has_a_legend() {
    let mut desk = Desk::new();
    desk.click("Rendering");
    desk.choose("Rasteriser", "hardware");
    desk.click(Command::Occlusion.label());
    desk.click(Command::FreezeCulling.label());
    let Editor { settings, rig, .. } = desk.editor();
    assert_eq!(
        (settings.raster, settings.occlusion, settings.frozen_camera),
        (Raster::Hardware, false, Some(rig.camera))
    );
    let labels = |desk: &Desk| {
        desk.harness
            .root()
            .children_recursive()
            .filter(|node| node.accesskit_node().role() == egui::accesskit::Role::Label)
            .count()
    };
    let without = labels(&desk);
    for &view in &DebugView::ALL[1..] {
        desk.press(Modifiers::NONE, Key::V);
        assert!(desk.editor().settings.debug_view == view && labels(&desk) > without, "{view:?}");
    }
}

#[test]
fn a_stroke_of_a_brush_is_one_step() {
    let mut desk = Desk::new();
    let (ground, spot) = (desk.node("ground"), DVec3::new(4.0, -1.56, 2.0));
    let state = |desk: &Desk| (desk.scene().plants("pebbles", ground).count(), desk.scene().bounds_of(ground).max.y);
    let bare = state(&desk);
    desk.click("Foliage");
    desk.drag_between(spot, spot + DVec3::X);
    let planted = state(&desk);
    desk.click("Sculpt");
    desk.drag_between(spot, spot + DVec3::X);
    assert!(planted.0 > 2 && state(&desk).1 > bare.1 + 0.02, "{planted:?} {:?}", state(&desk));
    for expected in [planted, bare] {
        desk.press(Modifiers::CTRL, Key::Z);
        assert_eq!(state(&desk), expected);
    }
}

#[test]
fn modelling_previews_and_converts_between_all_forms() {
    let mut desk = Desk::new();
    let (before, reach) = (desk.contents(), DVec3::new(0.1, 0.5, 0.2));
    desk.click("Model");
    desk.click("Plane");
    desk.wait();
    desk.choose("Result", "Volume");
    assert!(
        desk.scene().find("plane").is_some()
            && !desk.editor().can_run(Command::Accept)
            && !desk.editor().can_run(Command::Undo)
    );
    desk.click("Cancel");
    assert!(desk.contents() == before && !desk.editor().document.is_unsaved());

    desk.editor().rig.reach = 4.0;
    for step in ["Box", "Accept", "Extrude"] {
        desk.click(step);
        desk.wait();
    }
    desk.drag_between(reach, reach);
    desk.wait();
    desk.harness.get_by_label("20 triangles, closed");
    desk.press(Modifiers::NONE, Key::Enter);
    let node = desk.node("box");
    assert_eq!(desk.scene().bounds_of(node).max.y, 1.0);

    let forms = [("Editable mesh", true, false), ("Baked asset", false, false), ("Volume", true, true)];
    for (form, is_editable, is_volume) in [1, 2, 0, 2, 1, 0].map(|index| forms[index]) {
        desk.click("Convert");
        desk.wait();
        desk.choose("Result", form);
        desk.click("Accept");
        let (own, mesh) = desk.scene().node(node).and_then(|own| Some((own, own.mesh.as_ref()?))).unwrap();
        assert_eq!((desk.scene().editable_model(mesh).is_some(), own.volume.is_some()), (is_editable, is_volume));
        assert_eq!(desk.scene().mesh_asset(mesh).unwrap().info().triangles, 20);
    }
    for step in
        ["Subdivide", "Displace", "Weld", "Simplify", "Project UVs", "Transform UVs", "Edit a triangle", "Bake maps"]
    {
        desk.click(step);
        desk.drag_between(DVec3::ZERO, DVec3::ZERO);
        if let Some(crate::viewer::tools::modelling::Operation::BakeMaps { settings, .. }) =
            desk.editor().draft.as_mut().map(|draft| &mut draft.operation)
        {
            settings.side = 32;
        }
        desk.wait();
        desk.harness.get_by_label_contains("triangles, closed");
        desk.click("Accept");
    }
    let model = desk.scene().editable_model(desk.scene().node(node).unwrap().mesh.as_ref().unwrap()).unwrap();
    assert!(model.triangle_count() == 42 && model.materials[0].normal_map.is_some() && desk.errors().is_empty());
}

#[test]
fn escape_leaves_a_field_and_no_more() {
    let mut desk = Desk::new();
    desk.editor().run(Command::AddTorus);
    desk.wait();
    let before = desk.editor().draft.as_ref().unwrap().operation;
    desk.click("Radius");
    desk.harness.event(Event::Text("7".to_owned()));
    desk.frames();
    assert!(desk.editor().was_typing);
    desk.press(Modifiers::NONE, Key::Escape);
    assert!(desk.editor().draft.as_ref().is_some_and(|draft| draft.operation == before));
}

#[test]
fn a_drag_ends_when_a_preview_begins() {
    let mut desk = Desk::new();
    let (before, pos) = (desk.contents(), desk.place_of(DVec3::ZERO));
    desk.click("boulder");
    desk.harness.hover_at(pos);
    desk.harness.drag_at(pos);
    desk.frames();
    assert!(desk.editor().pointer.is_dragging());
    desk.editor().run(Command::AddBox);
    desk.wait();
    desk.harness.hover_at(pos + egui::vec2(60.0, 0.0));
    desk.press(Modifiers::NONE, Key::Escape);
    assert!(desk.errors().is_empty() && desk.contents() == before);
}
