//! The bindings in force, each of which can be changed here.

use egui::{Context, Grid, ScrollArea, Ui, Window};

use super::widgets;
use crate::viewer::bindings::Section;
use crate::viewer::command::Command;
use crate::viewer::editor::Editor;

const MOUSE: &str = "Click to select. Drag to orbit about the point under the pointer, right-drag to pan, and scroll to zoom. \
In flight, dragging looks around and scrolling sets the speed. Shift flies faster, and Ctrl snaps the gizmo.";

pub fn show(editor: &mut Editor, context: &Context) {
    let mut is_open = editor.panels.shows_help;
    let window = Window::new("Keys and mouse").open(&mut is_open).collapsible(false).default_size([560.0, 480.0]);
    window.pivot(egui::Align2::CENTER_CENTER).default_pos(context.content_rect().center()).show(context, |ui| {
        ui.label(MOUSE);
        let hint = format!("Click a key to change it. Changes are kept in {}", editor.config.bindings_file().display());
        ui.add(egui::Label::new(egui::RichText::new(hint).weak()).truncate());
        editor
            .bindings
            .problems
            .iter()
            .take(8)
            .for_each(|problem| _ = ui.colored_label(ui.visuals().warn_fg_color, problem));
        ui.separator();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            Grid::new("keys")
                .striped(true)
                .show(ui, |ui| Command::ALL.iter().for_each(|&command| row(editor, ui, command)));
        });
    });
    editor.panels.shows_help = is_open;
    editor.panels.rebinding.take_if(|_| !is_open);
}

fn row(editor: &mut Editor, ui: &mut Ui, command: Command) {
    let is_waiting = editor.panels.rebinding == Some(command);
    let keys = Some(widgets::keys(editor, command)).filter(|keys| !keys.is_empty()).unwrap_or("none".to_owned());
    ui.label(command.label());
    if ui.add(egui::Button::new(if is_waiting { "press a key" } else { &keys }).selected(is_waiting)).clicked() {
        editor.panels.rebinding = (!is_waiting).then_some(command);
    }
    ui.weak(command.name());
    let sections =
        editor.bindings.of(command).map(|binding| binding.section).filter(|&section| section != Section::Viewer);
    ui.weak(sections.map(|section| format!("[{section:?}]")).collect::<String>());
    ui.end_row();
}
