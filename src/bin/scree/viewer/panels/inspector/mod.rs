//! The selected node: its place in the tree and the world, its mesh and its sockets.

mod extras;
pub mod part;

use anyhow::Result;
use egui::{CollapsingHeader, TextEdit, Ui};
use scree::scene::{AttachRule, Mobility, Node, NodeId, Scene};

use super::widgets;
use crate::reports::grouped;
use crate::viewer::core::command::Command;
use crate::viewer::core::document::name_of;
use crate::viewer::core::requests::Commands;

pub struct Inspector<'a, 'frame> {
    pub scene: &'a mut Scene,
    /// The camera's, which sets the steps of lengths.
    pub reach: f64,
    pub attach_rule: &'a mut AttachRule,
    /// A socket's name or an event, while it is typed.
    pub typed: &'a mut String,
    pub commands: &'a mut Commands<'frame>,
}

impl Inspector<'_, '_> {
    pub fn show(&mut self, ui: &mut Ui, selection: Option<NodeId>) -> Result<()> {
        let Some((id, before)) = selection.and_then(|id| Some((id, self.scene.node(id)?.clone()))) else {
            ui.label("Click a thing in the picture or the list to select it, and with Ctrl to select several.");
            ui.separator();
            ui.label("Does the model lie on its side? Choose its file's up axis:");
            widgets::commands(ui, self.commands, super::display::UP_AXES);
            return Ok(());
        };
        let (mut node, step) = (before.clone(), widgets::step_for(self.reach));
        let was_z_up = node.mesh.as_ref().is_some_and(|mesh| self.scene.is_z_up(mesh));
        let mut is_z_up = was_z_up;
        // Its own ids, so that what is half typed for one node does not land in the next.
        let outcome = ui.push_id(id, |ui| {
            widgets::form(ui, "node", |ui| {
                widgets::row(ui, "Name", |ui| _ = ui.add(TextEdit::singleline(&mut node.name).desired_width(170.0)));
                widgets::transform(ui, &mut node.transform, step);
                widgets::choice(
                    ui,
                    "Mobility",
                    &mut node.mobility,
                    [(Mobility::Movable, "Movable"), (Mobility::Static, "Static")],
                );
                widgets::flag(ui, "Hidden", &mut node.is_hidden);
                widgets::flag(ui, "Ghost", &mut node.is_ghost);
                self.mesh(ui, id, &mut node, &mut is_z_up);
            });
            let attached = CollapsingHeader::new("Attachment")
                .default_open(true)
                .show(ui, |ui| self.attachment(ui, id, &mut node));
            ui.collapsing("Sockets", |ui| self.sockets(ui, &mut node, step));
            self.extras(ui, id, &mut node, step).and(attached.body_returned.unwrap_or(Ok(())))
        });
        if let Some(mesh) = before.mesh.as_ref().filter(|_| is_z_up != was_z_up) {
            self.scene.set_z_up(mesh, is_z_up)?;
        }
        if node != before {
            self.scene.change(id, |own| *own = node)?;
        }
        outcome.inner
    }

    fn mesh(&self, ui: &mut Ui, id: NodeId, node: &mut Node, is_z_up: &mut bool) {
        let scene = &*self.scene;
        if let Some(prefab) = scene.prefab_of(id) {
            widgets::row(ui, "Prefab", |ui| _ = ui.label(prefab));
        }
        let loaded =
            scene.meshes().filter(|mesh| scene.mesh_asset(mesh).is_some()).map(|mesh| (Some(mesh.to_owned()), mesh));
        widgets::choice(ui, "Mesh", &mut node.mesh, [(None, "None")].into_iter().chain(loaded));
        let Some((name, asset)) = node.mesh.as_ref().and_then(|name| Some((name, scene.mesh_asset(name)?))) else {
            return;
        };
        let form = if scene.editable_model(name).is_some() { "editable" } else { "baked" };
        widgets::row(ui, "Triangles", |ui| _ = ui.label(format!("{}, {form}", grouped(asset.info().triangles))));
        let [x, y, z] =
            scene.bounds_of(id).size().to_array().map(|side| egui::emath::format_with_decimals_in_range(side, 2..=6));
        widgets::row(ui, "Size", |ui| _ = ui.label(format!("{x} × {y} × {z}")));
        widgets::choice(
            ui,
            "Sides",
            &mut node.double_sided,
            [(None, "By material"), (Some(false), "Front"), (Some(true), "Both")],
        );
        if let Some(count @ 1..) = node.parts.as_ref().map(Vec::len) {
            widgets::row(ui, "Part overrides", |ui| {
                ui.label(grouped(count as u64));
                if ui.small_button("Remove").clicked() {
                    node.parts = None;
                }
            });
        }
        // A prefab keeps that for its own meshes.
        if !scene.is_component(id) {
            widgets::choice(ui, "Up in its file", is_z_up, [(false, "Y"), (true, "Z")]);
        }
        if let Some(repeat) = &mut node.repeat {
            widgets::numbers(ui, "Copies", repeat.count.as_mut(), 0.1);
            widgets::vector(ui, "Step", &mut repeat.step, 0.01);
        }
    }

    fn attachment(&mut self, ui: &mut Ui, id: NodeId, node: &mut Node) -> Result<()> {
        let parent = self.scene.parent(id).map(|(parent, socket)| (parent, socket.to_owned()));
        let mut chosen = parent.clone();
        widgets::form(ui, "attachment", |ui| {
            if let Some((parent, socket)) = &mut chosen {
                widgets::row(ui, "Parent", |ui| {
                    widgets::labelled_command(ui, self.commands, Command::SelectParent, &name_of(self.scene, *parent))
                });
                let sockets = self.scene.sockets(*parent).into_iter().map(|name| (name.to_owned(), name));
                widgets::choice(ui, "Socket", socket, [(String::new(), "Its origin")].into_iter().chain(sockets));
                let absolute = &mut node.absolute;
                widgets::row(ui, "Absolute", |ui| {
                    for (is_on, name) in [
                        (&mut absolute.location, "Place"),
                        (&mut absolute.rotation, "Turn"),
                        (&mut absolute.scale, "Size"),
                    ] {
                        ui.toggle_value(is_on, name);
                    }
                });
            }
            let rules = [
                (AttachRule::KeepWorld, "Keep world"),
                (AttachRule::KeepRelative, "Keep relative"),
                (AttachRule::SnapToTarget, "Snap to target"),
            ];
            widgets::choice(ui, "Rule", self.attach_rule, rules);
        });
        widgets::commands(ui, self.commands, &[Command::Attach, Command::Detach]);
        if let Some((parent, socket)) = chosen.filter(|chosen| Some(chosen) != parent.as_ref()) {
            self.scene.attach(id, parent, &socket, *self.attach_rule)?;
        }
        Ok(())
    }

    fn sockets(&mut self, ui: &mut Ui, node: &mut Node, step: f64) {
        node.sockets.retain(|name, socket| {
            let is_kept = ui.horizontal(|ui| (ui.strong(name), !ui.small_button("Remove").clicked()).1).inner;
            widgets::form(ui, name, |ui| widgets::transform(ui, socket, step));
            is_kept
        });
        if let Some(name) = self.typed_name(ui, "Add a socket") {
            node.sockets.entry(name).or_default();
        }
    }
}
