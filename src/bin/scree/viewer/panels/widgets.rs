//! Controls that several panels use. Each changes its value only when the user does.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{Button, ComboBox, DragValue, Grid, Ui};
use scree::Unit;
use scree::glam::{DQuat, DVec3, EulerRot, Vec3};
use scree::scene::Transform;

use crate::viewer::core::command::Command;
use crate::viewer::core::requests::Commands;

pub fn command(ui: &mut Ui, commands: &mut Commands, command: Command) {
    labelled_command(ui, commands, command, command.label());
}

pub fn labelled_command(ui: &mut Ui, commands: &mut Commands, command: Command, label: &str) {
    let response = ui.add_enabled(commands.can_run(command), Button::new(label).selected(commands.is_on(command)));
    if response.on_hover_text(format!("{}  {}", command.label(), commands.bindings.keys(command))).clicked() {
        commands.run(command);
    }
}

pub fn commands(ui: &mut Ui, commands: &mut Commands, shown: &[Command]) {
    ui.horizontal_wrapped(|ui| shown.iter().for_each(|&own| command(ui, commands, own)));
}

/// Two columns, for the rows below.
pub fn form(ui: &mut Ui, id: &str, rows: impl FnOnce(&mut Ui)) {
    Grid::new(id).num_columns(2).min_col_width(70.0).show(ui, rows);
}

pub fn row(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui)) {
    ui.label(label);
    ui.horizontal(contents);
    ui.end_row();
}

fn drag<'a, T: Numeric>(value: &'a mut T, step: f64, range: RangeInclusive<f64>) -> DragValue<'a> {
    DragValue::new(value).speed(step).range(range).clamp_existing_to_range(false).update_while_editing(false)
}

pub fn number<T: Numeric>(ui: &mut Ui, label: &str, value: &mut T, step: f64, range: RangeInclusive<f64>) {
    let label = ui.label(label);
    ui.add(drag(value, step, range)).labelled_by(label.id);
    ui.end_row();
}

/// Above zero, in steps that follow its size.
pub fn length<T: Numeric>(ui: &mut Ui, label: &str, value: &mut T) {
    let step = 10f64.powf(value.to_f64().max(1e-9).log10().floor() - 1.0) / 2.0;
    number(ui, label, value, step, 1e-9..=1e9);
}

pub fn numbers<T: Numeric>(ui: &mut Ui, label: &str, values: &mut [T], step: f64) {
    row(ui, label, |ui| values.iter_mut().for_each(|value| _ = ui.add(drag(value, step, -1e15..=1e15))));
}

pub fn vector(ui: &mut Ui, label: &str, vector: &mut DVec3, step: f64) {
    numbers(ui, label, vector.as_mut(), step);
}

pub fn flag(ui: &mut Ui, label: &str, value: &mut bool) {
    let label = ui.label(label);
    ui.checkbox(value, "").labelled_by(label.id);
    ui.end_row();
}

pub fn choice<T: PartialEq, S: AsRef<str>>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    options: impl IntoIterator<Item = (T, S)>,
) {
    let (options, id) = (options.into_iter().collect::<Vec<_>>(), ui.label(label).id);
    let now = options.iter().find(|(option, _)| option == value).map_or("", |(_, name)| name.as_ref()).to_owned();
    let list =
        ComboBox::from_id_salt(label).selected_text(now).width(150.0).truncate().height(400.0).show_ui(ui, |ui| {
            options.into_iter().for_each(|(option, name)| _ = ui.selectable_value(value, option, name.as_ref()));
        });
    list.response.labelled_by(id);
    ui.end_row();
}

pub fn unit(ui: &mut Ui, unit: &mut Option<Unit>) {
    choice(
        ui,
        "Unit",
        unit,
        [(None, "not set")].into_iter().chain(Unit::ALL.iter().map(|&unit| (Some(unit), unit.symbol()))),
    );
}

/// Linear.
pub fn color(ui: &mut Ui, color: &mut Vec3) {
    // The button rounds what it is given.
    let mut edited = color.to_array();
    if ui.color_edit_button_rgb(&mut edited).changed() {
        *color = edited.into();
    }
}

/// For dragging a length that is seen from this far.
pub fn step_for(reach: f64) -> f64 {
    10f64.powf((reach / 300.0).log10().floor())
}

/// As degrees about x, y and z, of which y turns last.
pub fn rotation(ui: &mut Ui, rotation: &mut DQuat) {
    let (yaw, pitch, roll) = rotation.to_euler(EulerRot::YXZ);
    let before = [pitch, yaw, roll].map(|angle| (angle.to_degrees() * 1e6).round() / 1e6 + 0.0);
    let mut degrees = before;
    numbers(ui, "Rotation", &mut degrees, 0.5);
    if degrees != before {
        let [pitch, yaw, roll] = degrees.map(f64::to_radians);
        *rotation = DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll);
    }
}

pub fn transform(ui: &mut Ui, transform: &mut Transform, step: f64) {
    vector(ui, "Location", &mut transform.translation, step);
    rotation(ui, &mut transform.rotation);
    vector(ui, "Scale", &mut transform.scale, 0.01);
}
