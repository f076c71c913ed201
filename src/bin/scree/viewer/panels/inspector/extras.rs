//! The inspector's sections for what only some nodes have.

use anyhow::Result;
use egui::{Button, CollapsingHeader, TextEdit, Ui};
use scree::scene::{Behavior, Node, NodeId, SpringArm, Target, Terrain, TwoBoneIk, Value};

use super::Inspector;
use crate::viewer::core::command::Command;
use crate::viewer::core::document::name_of;
use crate::viewer::panels::widgets::{self, flag, number, row};

impl Inspector<'_, '_> {
    pub(super) fn extras(&mut self, ui: &mut Ui, id: NodeId, node: &mut Node, step: f64) -> Result<()> {
        section(ui, "Spring arm", &mut node.spring_arm, |ui, arm| spring_arm(ui, arm, step));
        section(ui, "Two-bone IK", &mut node.ik, |ui, own| self.ik(ui, own, step));
        section(ui, "Terrain", &mut node.terrain, |ui, own| terrain(ui, own));
        section(ui, "Volume", &mut node.volume, |ui, volume| {
            flag(ui, "Blocks arms", &mut volume.blocks_arms);
            flag(ui, "Keeps foliage out", &mut volume.keeps_foliage_out);
        });
        let mut event = None;
        section(ui, "State tree", &mut node.behavior, |ui, own| event = self.behavior(ui, id, own, step));
        widgets::commands(ui, self.commands, &[Command::AddSpringArm, Command::AddIk]);
        Ok(event.map_or(Ok(()), |event| self.scene.send_event(id, &event))?)
    }

    /// A field, and a button that takes its text.
    pub(super) fn typed_name(&mut self, ui: &mut Ui, action: &str) -> Option<String> {
        let typed = &mut *self.typed;
        let is_taken = ui.horizontal(|ui| {
            ui.add(TextEdit::singleline(typed).hint_text("Name").desired_width(90.0));
            ui.add_enabled(!typed.is_empty(), Button::new(action)).clicked()
        });
        is_taken.inner.then(|| std::mem::take(typed))
    }

    fn ik(&mut self, ui: &mut Ui, ik: &mut TwoBoneIk, step: f64) {
        let effector = ik.effector.position(self.scene).unwrap_or_default();
        self.target(ui, "Effector", &mut ik.effector, step);
        row(ui, "", |ui| widgets::command(ui, self.commands, Command::ReachFor));
        let mut has_joint_target = ik.joint_target.is_some();
        flag(ui, "Has a joint target", &mut has_joint_target);
        let above = Target::Point(effector + scree::glam::DVec3::Y * self.reach / 4.0);
        ik.joint_target = has_joint_target.then(|| ik.joint_target.unwrap_or(above));
        ik.joint_target.iter_mut().for_each(|own| self.target(ui, "Joint target", own, step));
        number(ui, "Weight", &mut ik.weight, 0.01, 0.0..=1.0);
        number(ui, "Stretch", &mut ik.max_stretch, 0.01, 1.0..=100.0);
    }

    fn target(&self, ui: &mut Ui, label: &str, target: &mut Target, step: f64) {
        match *target {
            Target::Point(ref mut point) => widgets::vector(ui, label, point, step),
            Target::Node(node) | Target::Offset(node, _) => row(ui, label, |ui| {
                ui.label(name_of(self.scene, node));
                if ui.small_button("Let go").clicked() {
                    *target = Target::Point(target.position(self.scene).unwrap_or_default());
                }
            }),
            _ => {}
        }
    }

    /// Gives an event that is to be sent.
    fn behavior(&mut self, ui: &mut Ui, id: NodeId, behavior: &mut Behavior, step: f64) -> Option<String> {
        let scene = &*self.scene;
        row(ui, "Tree", |ui| _ = ui.label(&behavior.tree));
        let status = scene.behavior_status(id).map_or("Not started".to_owned(), |status| format!("{status:?}"));
        row(ui, "State", |ui| _ = ui.label(format!("{status}  {}", scene.active_states(id).join(" / "))));
        for (name, value) in &mut behavior.data {
            match value {
                Value::Bool(value) => flag(ui, name, value),
                Value::Number(value) => number(ui, name, value, 0.01, -1e15..=1e15),
                Value::Point(point) => widgets::vector(ui, name, point, step),
                Value::Text(text) => row(ui, name, |ui| _ = ui.text_edit_singleline(text)),
                Value::Path(points) => row(ui, name, |ui| _ = ui.label(format!("{} points", points.len()))),
                Value::Node(node) => {
                    row(ui, name, |ui| _ = ui.label(node.map_or("None".to_owned(), |node| name_of(self.scene, node))))
                }
                _ => {}
            }
        }
        let mut event = None;
        row(ui, "Event", |ui| event = self.typed_name(ui, "Send"));
        event
    }
}

fn section<T>(ui: &mut Ui, title: &str, part: &mut Option<T>, rows: impl FnOnce(&mut Ui, &mut T)) {
    let Some(value) = part else { return };
    let is_removed = CollapsingHeader::new(title).default_open(true).show(ui, |ui| {
        widgets::form(ui, title, |ui| rows(ui, value));
        ui.small_button("Remove").clicked()
    });
    part.take_if(|_| is_removed.body_returned == Some(true));
}

fn spring_arm(ui: &mut Ui, arm: &mut SpringArm, step: f64) {
    number(ui, "Length", &mut arm.length, step, 0.0..=1e9);
    widgets::vector(ui, "Target offset", &mut arm.target_offset, step);
    widgets::vector(ui, "Socket offset", &mut arm.socket_offset, step);
    row(ui, "Inherits", |ui| {
        for (is_on, name) in
            [(&mut arm.inherit_yaw, "Yaw"), (&mut arm.inherit_pitch, "Pitch"), (&mut arm.inherit_roll, "Roll")]
        {
            ui.toggle_value(is_on, name);
        }
    });
    number(ui, "Location lag", &mut arm.location_lag, 0.01, 0.0..=60.0);
    number(ui, "Rotation lag", &mut arm.rotation_lag, 0.01, 0.0..=60.0);
    flag(ui, "Collides", &mut arm.collides);
    number(ui, "Probe radius", &mut arm.probe_radius, step, 0.0..=1e9);
}

fn terrain(ui: &mut Ui, terrain: &mut Terrain) {
    row(ui, "Samples", |ui| _ = ui.label(format!("{} × {}", terrain.heightmap.size().x, terrain.heightmap.size().y)));
    widgets::length(ui, "Cell size", &mut terrain.cell_size);
    widgets::length(ui, "Height", &mut terrain.height);
    row(ui, "Colours", |ui| {
        [&mut terrain.color, &mut terrain.slope_color].into_iter().for_each(|color| widgets::color(ui, color));
    });
}
