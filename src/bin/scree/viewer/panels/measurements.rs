//! The tools of the measuring mode, and the scene's measurements.

use anyhow::Result;
use egui::{Label, TextEdit, Ui};
use scree::Measure;
use scree::scene::Scene;

use super::widgets;
use crate::survey::axes::world_from_shown;
use crate::survey::numbers::Numbers;
use crate::survey::table::{self, shown_points};
use crate::viewer::core::command::Command::*;
use crate::viewer::core::requests::Commands;
use crate::viewer::tools::measuring::Measuring;

pub fn show(
    ui: &mut Ui,
    scene: &mut Scene,
    measuring: &mut Measuring,
    numbers: Numbers,
    commands: &mut Commands,
) -> Result<()> {
    widgets::commands(ui, commands, &[MeasurePoint, MeasureDistance, MeasurePath, MeasureAngle, MeasureArea, AddNote]);
    ui.label(match measuring.measure {
        Measure::Distance => "Click two points on the model.",
        Measure::Path => "Click points along the path, and press Enter.",
        Measure::Angle => "Click three points. The angle is at the second.",
        Measure::Area => "Click points around the area, and press Enter.",
        _ => "Click a point on the model.",
    });
    widgets::commands(ui, commands, &[SnapToVertices, FinishMeasurement, ExportMeasurements]);
    let mut settings = scene.settings().clone();
    widgets::form(ui, "measuring", |ui| {
        widgets::unit(ui, &mut settings.unit);
        let in_file =
            measuring.hovered.map(|aim| world_from_shown(scene, Some(aim.node)).inverse().transform_point3(aim.point));
        let text = in_file.map_or(String::new(), |point| numbers.point(point));
        widgets::row(ui, "Pointer", |ui| _ = ui.add(Label::new(text).truncate()));
    });

    let (mut removed, mut takes_focus) = (None, std::mem::take(&mut measuring.awaits_note));
    // The latest first, where it is seen.
    for (number, measurement) in settings.measurements.iter_mut().enumerate().rev() {
        ui.separator();
        ui.push_id(number, |ui| {
            ui.horizontal(|ui| {
                ui.add(TextEdit::singleline(&mut measurement.name).desired_width(110.0));
                removed = removed.or(ui.small_button("Remove").clicked().then_some(number));
            });
            if measurement.measure != Measure::Note {
                ui.strong(table::result(scene, measurement, numbers));
            }
            if let (Measure::Distance, &[from, to]) = (measurement.measure, &shown_points(scene, measurement)[..]) {
                ui.weak(format!("Along x, y, z: {}", numbers.point((to - from).abs())));
            }
            let note = ui.add(TextEdit::singleline(&mut measurement.note).hint_text("A note").desired_width(260.0));
            if std::mem::take(&mut takes_focus) {
                note.request_focus();
            }
        });
    }
    removed.into_iter().for_each(|number| drop(settings.measurements.remove(number)));
    Ok(scene.change_settings(|own| *own = settings)?)
}
