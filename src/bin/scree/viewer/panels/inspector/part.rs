//! The selected part, or the latest of several things that are selected.

use egui::{Label, Ui};
use scree::glam::DAffine3;
use scree::scene::{PartFacts, Scene};

use crate::reports::grouped;
use crate::survey::axes::{Up, world_from_shown};
use crate::survey::numbers::Numbers;
use crate::viewer::core::command::Command::*;
use crate::viewer::core::requests::Commands;
use crate::viewer::core::selection::{Item, Selection};
use crate::viewer::panels::widgets::{self, row};

const MOST_MATERIALS: usize = 12;

pub fn show(
    ui: &mut Ui,
    scene: &Scene,
    selection: &Selection,
    facts: Option<&PartFacts>,
    numbers: Numbers,
    commands: &mut Commands,
) {
    let Some(item) = selection.latest() else { return };
    if selection.items().len() > 1 {
        ui.label(format!("{} are selected, among them:", grouped(selection.items().len() as u64)));
    }
    ui.add(Label::new(egui::RichText::new(item.name(scene)).heading()).truncate());
    widgets::form(ui, "part", |ui| {
        if let Some(parent) = item.parent(scene) {
            row(ui, "Within", |ui| widgets::labelled_command(ui, commands, SelectParent, &parent.name(scene)));
        }
        facts.into_iter().for_each(|facts| rows_of(ui, scene, item, facts, numbers));
    });
    ui.separator();
    widgets::commands(ui, commands, &[FrameSelection, Hide, Isolate, Ghost, GhostOthers, ShowAll]);
}

fn rows_of(ui: &mut Ui, scene: &Scene, item: Item, facts: &PartFacts, numbers: Numbers) {
    if !facts.bounds.is_empty() {
        let world_from_file = world_from_shown(scene, Some(item.node));
        // In the order of the file's axes.
        let size = facts.bounds.transformed(&DAffine3::from_quat(Up::of(&world_from_file).turn().inverse())).size();
        let unit = scene.settings().unit.map_or("", |unit| unit.symbol());
        row(ui, "Size", |ui| {
            _ = ui.label(format!("{} {unit}", size.to_array().map(|side| numbers.number(side)).join(" × ")))
        });
        row(ui, "Middle", |ui| {
            _ = ui.label(numbers.point(world_from_file.inverse().transform_point3(facts.bounds.center())))
        });
    }
    row(ui, "Triangles", |ui| _ = ui.label(grouped(facts.triangles)));
    let asset = scene.node(item.node).and_then(|node| scene.mesh_asset(node.mesh.as_ref()?));
    for (place, &number) in facts.materials.iter().enumerate().take(MOST_MATERIALS) {
        let Some(material) = asset.and_then(|asset| asset.materials().get(number).cloned()) else { continue };
        row(ui, if place == 0 { "Material" } else { "" }, |ui| {
            let [red, green, blue, _] = material.base_color;
            egui::color_picker::show_color(ui, egui::Rgba::from_rgb(red, green, blue), [14.0; 2].into());
            ui.label(if material.name.is_empty() { format!("material {number}") } else { material.name.clone() });
        });
    }
    if facts.materials.len() > MOST_MATERIALS {
        row(ui, "", |ui| _ = ui.weak(format!("and {} more", facts.materials.len() - MOST_MATERIALS)));
    }
}
