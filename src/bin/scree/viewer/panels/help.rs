//! The bindings in force, each of which can be changed here.

use std::path::Path;

use egui::{Context, Grid, ScrollArea, Ui, Window};

use crate::viewer::core::bindings::{Bindings, Section};
use crate::viewer::core::command::Command;

const MOUSE: &str = "Click to select, with Ctrl several. Drag to orbit about the point under the pointer, right-drag to pan, and scroll to zoom. \
In flight, dragging looks around and scrolling sets the speed. Shift flies faster, and Ctrl snaps the gizmo.";

#[derive(Default)]
pub struct Help {
    pub is_open: bool,
    /// The command that waits for its new key.
    pub rebinding: Option<Command>,
}

impl Help {
    /// `file` is where changes are kept.
    pub fn show(&mut self, context: &Context, bindings: &Bindings, file: &Path) {
        let mut is_open = self.is_open;
        let window = Window::new("Keys and mouse").open(&mut is_open).collapsible(false).default_size([560.0, 480.0]);
        window.pivot(egui::Align2::CENTER_CENTER).default_pos(context.content_rect().center()).show(context, |ui| {
            ui.label(MOUSE);
            let hint = format!("Click a key to change it. Changes are kept in {}", file.display());
            ui.add(egui::Label::new(egui::RichText::new(hint).weak()).truncate());
            bindings
                .problems
                .iter()
                .take(8)
                .for_each(|problem| _ = ui.colored_label(ui.visuals().warn_fg_color, problem));
            ui.separator();
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                Grid::new("keys")
                    .striped(true)
                    .show(ui, |ui| Command::ALL.iter().for_each(|&command| self.row(ui, bindings, command)));
            });
        });
        self.is_open = is_open;
        self.rebinding.take_if(|_| !is_open);
    }

    fn row(&mut self, ui: &mut Ui, bindings: &Bindings, command: Command) {
        let is_waiting = self.rebinding == Some(command);
        let keys = Some(bindings.keys(command)).filter(|keys| !keys.is_empty()).unwrap_or("none".to_owned());
        ui.label(command.label());
        if ui.add(egui::Button::new(if is_waiting { "press a key" } else { &keys }).selected(is_waiting)).clicked() {
            self.rebinding = (!is_waiting).then_some(command);
        }
        ui.weak(command.name());
        let sections =
            bindings.of(command).map(|binding| binding.section).filter(|&section| section != Section::Viewer);
        ui.weak(sections.map(|section| format!("[{section:?}]")).collect::<String>());
        ui.end_row();
    }
}
