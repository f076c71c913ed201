//! The panels around the picture, and the dialogs over it.

mod brushes;
mod dialogs;
mod file_chooser;
mod help;
mod inspector;
mod menus;
mod modelling;
mod outliner;
mod parts;
mod rendering;
mod statistics;
mod widgets;

use egui::{Panel, ScrollArea, Ui};

pub use dialogs::Dialog;
pub use file_chooser::FileChooser;

use super::command::Command;
use super::editor::{Editor, Mode, Picker};

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    /// The inspector, or the mode's tools.
    #[default]
    Tools,
    Rendering,
    Statistics,
}

#[derive(Default)]
pub struct Panels {
    pub are_hidden: bool,
    pub shows_help: bool,
    /// The command that waits for its new key.
    pub rebinding: Option<Command>,
    tab: Tab,
    outliner: outliner::Outliner,
    /// A socket's name or an event, while it is typed.
    typed: String,
}

impl Panels {
    pub fn forget_scene(&mut self) {
        self.outliner = Default::default();
    }

    pub fn show_tools(&mut self) {
        self.tab = Tab::Tools;
    }
}

pub fn show(editor: &mut Editor, ui: &mut Ui, picker: Picker) {
    if !editor.panels.are_hidden {
        Panel::top("menus").show(ui, |ui| menus::show(editor, ui));
        Panel::bottom("status").show(ui, |ui| statistics::status_bar(editor, ui));
        Panel::left("outliner").default_size(170.0).show(ui, |ui| outliner::show(editor, ui));
        Panel::right("details").default_size(320.0).show(ui, |ui| details(editor, ui));
    }
    let picture = ui.available_rect_before_wrap();
    egui::CentralPanel::no_frame().show(ui, |ui| editor.show_picture(ui, picker));
    rendering::legend(editor, ui.ctx(), picture);
    dialogs::notices(editor, ui.ctx(), picture);
    help::show(editor, ui.ctx());
    dialogs::show(editor, ui.ctx());
}

fn details(editor: &mut Editor, ui: &mut Ui) {
    ui.horizontal(|ui| {
        let tools = if editor.mode == Mode::Select { "Inspector" } else { "Tools" };
        for (tab, name) in [(Tab::Tools, tools), (Tab::Rendering, "Rendering"), (Tab::Statistics, "Statistics")] {
            ui.selectable_value(&mut editor.panels.tab, tab, name);
        }
    });
    ui.separator();
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        let outcome = match (editor.panels.tab, editor.mode) {
            (Tab::Rendering, _) => rendering::show(editor, ui),
            (Tab::Statistics, _) => return statistics::show(editor, ui),
            (Tab::Tools, Mode::Select) => inspector::show(editor, ui),
            (Tab::Tools, Mode::Foliage) => brushes::foliage(editor, ui),
            (Tab::Tools, Mode::Sculpt) => return brushes::sculpt(editor, ui),
            (Tab::Tools, Mode::Modelling) => return modelling::show(editor, ui),
        };
        editor.notices.report(outcome);
    });
}
