//! The panels around the picture, and the dialogs over it. Each is handed the state that it shows.

pub mod brushes;
pub mod dialogs;
pub mod display;
mod file_chooser;
mod help;
pub mod inspector;
pub mod measurements;
pub mod menus;
pub mod modelling;
pub mod outliner;
mod picture_form;
pub mod rendering;
pub mod sections;
pub mod statistics;
pub mod timeline;
pub mod widgets;

use egui::Ui;

pub use dialogs::Dialog;
pub use file_chooser::FileChooser;
pub use picture_form::PictureForm;

use super::core::mode::Mode;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    /// The inspector, or the mode's tools.
    #[default]
    Tools,
    Display,
    Rendering,
    Statistics,
}

/// What the panels keep from frame to frame.
#[derive(Default)]
pub struct Panels {
    pub are_hidden: bool,
    pub lacks_scale_bar: bool,
    pub help: help::Help,
    pub tab: Tab,
    pub outliner: outliner::Outliner,
    /// A socket's name or an event, while it is typed.
    pub typed: String,
}

impl Panels {
    pub fn forget_scene(&mut self) {
        self.outliner = Default::default();
    }

    pub fn show_tools(&mut self) {
        self.tab = Tab::Tools;
    }
}

pub fn tabs(ui: &mut Ui, chosen: &mut Tab, mode: Mode) {
    ui.horizontal(|ui| {
        let tools = if mode == Mode::Select { "Inspector" } else { "Tools" };
        for (tab, name) in [
            (Tab::Tools, tools),
            (Tab::Display, "Display"),
            (Tab::Rendering, "Rendering"),
            (Tab::Statistics, "Statistics"),
        ] {
            ui.selectable_value(chosen, tab, name);
        }
    });
    ui.separator();
}
