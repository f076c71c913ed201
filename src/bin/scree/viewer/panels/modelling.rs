//! The tools of the modelling mode, and the parameters of the one in use.

use egui::Ui;
use scree::Shape;

use super::widgets::{self, choice, flag, length, number, numbers};
use crate::reports::grouped;
use crate::viewer::core::command::Command::*;
use crate::viewer::core::requests::Commands;
use crate::viewer::tools::modelling::{Draft, Form, Operation, TriangleEdit};

pub fn show(ui: &mut Ui, draft: Option<&mut Draft>, commands: &mut Commands) {
    let Some(draft) = draft else {
        ui.strong("New shape");
        widgets::commands(ui, commands, &[AddBox, AddSphere, AddCylinder, AddCone, AddTorus, AddPlane]);
        ui.strong("The selected mesh");
        widgets::commands(ui, commands, &[Extrude, Subdivide, Displace, Weld, Simplify, EditTriangle]);
        widgets::commands(ui, commands, &[ProjectUvs, TransformUvs, BakeMaps]);
        return widgets::commands(ui, commands, &[Convert, ExportGlb]);
    };
    ui.heading(draft.title);
    widgets::form(ui, "draft", |ui| {
        let step = draft.scale / 100.0;
        parameters(ui, &mut draft.operation, step);
        if draft.operation.is_shape() {
            widgets::vector(ui, "Location", &mut draft.place, step);
        }
        choice(
            ui,
            "Result",
            &mut draft.form,
            [(Form::Editable, "Editable mesh"), (Form::Baked, "Baked asset"), (Form::Volume, "Volume")],
        );
    });
    match &draft.outcome {
        _ if draft.is_working() => ui.weak("Working…"),
        Some(Ok(product)) if draft.form == Form::Volume && !product.is_closed => {
            ui.colored_label(ui.visuals().warn_fg_color, "A volume must be closed, and this mesh is not.")
        }
        Some(Ok(product)) => {
            let state = if product.is_closed { "closed" } else { "open" };
            ui.label(format!("{} triangles, {state}", grouped(product.model.triangle_count())))
        }
        Some(Err(error)) => ui.colored_label(ui.visuals().warn_fg_color, format!("{error:#}")),
        None => ui.label(""),
    };
    if draft.operation.is_shape() {
        ui.weak("Click a surface to stand it there.");
    }
    widgets::commands(ui, commands, &[Accept, Cancel]);
}

fn parameters(ui: &mut Ui, operation: &mut Operation, step: f64) {
    const ANY: std::ops::RangeInclusive<f64> = -1e9..=1e9;
    match operation {
        Operation::Shape(own) => shape(ui, own, step),
        Operation::Extrude { degrees, distance, .. } => {
            number(ui, "Distance", distance, step, ANY);
            number(ui, "Face angle", degrees, 0.5, 0.0..=180.0);
        }
        Operation::Subdivide { times, smooth } => {
            number(ui, "Times", times, 0.02, 1.0..=8.0);
            flag(ui, "Smooth", smooth);
        }
        Operation::Displace { amount, size, seed } => {
            number(ui, "Amount", amount, step / 10.0, ANY);
            length(ui, "Bump size", size);
            number(ui, "Seed", seed, 0.1, 0.0..=1e9);
        }
        Operation::Weld { distance } => length(ui, "Distance", distance),
        Operation::Simplify { share } => number(ui, "Share to keep", share, 0.005, 0.0..=1.0),
        Operation::Triangle { edit, .. } => {
            use TriangleEdit::*;
            let edits = [
                (Split, "Split the edge"),
                (Collapse, "Collapse the edge"),
                (Flip, "Flip the edge"),
                (Remove, "Remove the triangle"),
            ];
            choice(ui, "Edit", edit, edits);
        }
        Operation::ProjectUvs { axis, size } => {
            choice(ui, "From", axis, [(None, "A box"), (Some(0), "+X"), (Some(1), "+Y"), (Some(2), "+Z")]);
            length(ui, "Repeat every", size);
        }
        Operation::TransformUvs { scale, degrees, offset } => {
            numbers(ui, "Scale", scale.as_mut(), 0.01);
            number(ui, "Degrees", degrees, 0.5, -360.0..=360.0);
            numbers(ui, "Offset", offset.as_mut(), 0.01);
        }
        Operation::BakeMaps { triangles, settings } => {
            number(ui, "Triangles to keep", triangles, 5.0, 4.0..=1e7);
            choice(ui, "Texels", &mut settings.side, (6..=12).map(|power| (1 << power, (1 << power).to_string())));
            number(ui, "Reach", &mut settings.reach, 0.002, 0.001..=1.0);
            number(ui, "Occlusion distance", &mut settings.occlusion_distance, 0.002, 0.001..=1.0);
            number(ui, "Occlusion rays", &mut settings.occlusion_rays, 0.2, 1.0..=1024.0);
        }
        Operation::Convert => {}
    }
}

fn shape(ui: &mut Ui, shape: &mut Shape, step: f64) {
    let segments = match shape {
        Shape::Box { size, segments } => {
            numbers(ui, "Size", size.as_mut(), step);
            segments
        }
        Shape::Plane { size, segments } => {
            numbers(ui, "Size", size.as_mut(), step);
            segments
        }
        Shape::Sphere { radius, segments } => {
            length(ui, "Radius", radius);
            segments
        }
        Shape::Cylinder { radius, height, segments } | Shape::Cone { radius, height, segments } => {
            length(ui, "Radius", radius);
            length(ui, "Height", height);
            segments
        }
        Shape::Torus { radius, tube_radius, segments } => {
            length(ui, "Radius", radius);
            length(ui, "Tube radius", tube_radius);
            segments
        }
        _ => return,
    };
    number(ui, "Segments", segments, 0.2, 1.0..=512.0);
}
