//! The tools of the section mode, and the scene's cutters.

use anyhow::Result;
use egui::Ui;
use scree::glam::DAffine3;
use scree::scene::Scene;

use super::widgets;
use crate::viewer::core::command::Command::*;
use crate::viewer::core::requests::Commands;

/// `chosen` is the number of the cutter that has the handles. `step` is for lengths.
pub fn show(
    ui: &mut Ui,
    scene: &mut Scene,
    chosen: &mut Option<usize>,
    (world_from_file, step): (DAffine3, f64),
    commands: &mut Commands,
) -> Result<()> {
    widgets::commands(ui, commands, &[CutLevel, CutUpright, CutBox]);
    ui.label("A plane goes through the point that was last clicked. Drag its handles to move it.");
    ui.separator();
    let mut cutters = scene.settings().cutters.clone();
    for (number, cutter) in cutters.iter_mut().enumerate() {
        ui.horizontal(|ui| {
            ui.checkbox(&mut cutter.is_on, "").on_hover_text("Whether it cuts");
            ui.selectable_value(
                chosen,
                Some(number),
                format!("{} {}", if cutter.is_box { "Box" } else { "Plane" }, number + 1),
            );
        });
    }
    if let Some(cutter) = chosen.and_then(|number| cutters.get_mut(number)) {
        ui.separator();
        widgets::form(ui, "cutter", |ui| {
            let before = world_from_file.inverse().transform_point3(cutter.transform.translation);
            let mut in_file = before;
            widgets::vector(ui, "Location", &mut in_file, step);
            if in_file != before {
                cutter.transform.translation = world_from_file.transform_point3(in_file);
            }
            widgets::rotation(ui, &mut cutter.transform.rotation);
            if cutter.is_box {
                for (label, side) in ["Width", "Height", "Depth"].into_iter().zip(cutter.transform.scale.as_mut()) {
                    widgets::length(ui, label, side);
                }
            }
        });
        widgets::commands(ui, commands, &[MoveTool, TurnTool, ScaleTool]);
        widgets::commands(ui, commands, &[FlipSection, FaceSection, ExportProfile, RemoveSection]);
    }
    Ok(scene.change_settings(|settings| settings.cutters = cutters)?)
}
