//! The tools of the foliage and sculpting modes.

use anyhow::Result;
use egui::Ui;
use scree::scene::Scene;

use super::widgets::{self, flag, length, number};
use crate::reports::grouped;
use crate::viewer::core::command::Command;
use crate::viewer::core::requests::Commands;
use crate::viewer::tools::brush::Brushes;

pub fn foliage(ui: &mut Ui, scene: &mut Scene, brushes: &mut Brushes, commands: &mut Commands) -> Result<()> {
    ui.label("Drag to paint, and with Shift to erase. Right-drag orbits.");
    widgets::form(ui, "brush", |ui| {
        length(ui, "Radius", &mut brushes.radius);
        flag(ui, "Erase", &mut brushes.is_inverted);
    });
    ui.separator();
    let loaded: Vec<String> =
        scene.meshes().filter(|mesh| scene.mesh_asset(mesh).is_some()).map(str::to_owned).collect();
    let added = ui.menu_button("New type from a mesh", |ui| pick(ui, &loaded));
    if let Some(mesh) = added.inner.flatten() {
        brushes.add_type(scene, mesh)?;
    }
    let Some(name) = brushes.foliage_type(scene) else { return Ok(()) };
    let Some(before) = scene.foliage_types().find(|(own, _)| *own == name).map(|(_, kind)| kind.clone()) else {
        return Ok(());
    };
    let (mut kind, mut chosen) = (before.clone(), name.clone());
    widgets::form(ui, "type", |ui| {
        widgets::choice(ui, "Type", &mut chosen, scene.foliage_types().map(|(name, _)| (name.to_owned(), name)));
        widgets::choice(ui, "Mesh", &mut kind.mesh, loaded.iter().map(|mesh| (mesh.clone(), mesh)));
        length(ui, "Density", &mut kind.density);
        number(ui, "Spacing", &mut kind.spacing, brushes.radius / 200.0, 0.0..=1e9);
        let ([least, most], step) = (kind.scale, kind.scale[1] / 100.0);
        number(ui, "Least scale", &mut kind.scale[0], step, 1e-9..=most);
        number(ui, "Most scale", &mut kind.scale[1], step, least..=1e9);
        number(ui, "Steepest slope", &mut kind.max_slope, 0.5, 0.0..=180.0);
        number(ui, "Align to ground", &mut kind.align, 0.01, 0.0..=1.0);
        flag(ui, "Solid", &mut kind.solid);
        let plants: usize = scene.foliage_bases(&name).into_iter().map(|base| scene.plants(&name, base).count()).sum();
        widgets::row(ui, "Plants", |ui| _ = ui.label(grouped(plants as u64)));
    });
    brushes.chosen_type = chosen;
    if kind != before {
        scene.set_foliage_type(&name, kind)?;
    }
    widgets::commands(ui, commands, &[Command::Scatter, Command::RemoveFoliageType]);
    Ok(())
}

fn pick<'a>(ui: &mut Ui, names: &'a [String]) -> Option<&'a String> {
    if names.is_empty() {
        ui.label("The scene has no mesh yet.");
    }
    names.iter().fold(None, |chosen, name| ui.button(name).clicked().then_some(name).or(chosen))
}

pub fn sculpt(ui: &mut Ui, brushes: &mut Brushes, commands: &mut Commands) {
    ui.label("Drag on terrain to raise it, and with Shift to lower it. Right-drag orbits.");
    widgets::form(ui, "brush", |ui| {
        let mut kind = (brushes.smooths, brushes.is_inverted && !brushes.smooths);
        widgets::row(ui, "Brush", |ui| {
            for (option, name) in [((false, false), "Raise"), ((false, true), "Lower"), ((true, false), "Smooth")] {
                ui.selectable_value(&mut kind, option, name);
            }
        });
        (brushes.smooths, brushes.is_inverted) = kind;
        length(ui, "Radius", &mut brushes.radius);
        number(ui, "Strength", &mut brushes.strength, 0.01, 0.01..=10.0);
    });
    ui.separator();
    widgets::commands(ui, commands, &[Command::AddTerrain, Command::AddFile]);
}
