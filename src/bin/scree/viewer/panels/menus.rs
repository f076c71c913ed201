//! The menus, and the buttons beside them.

use std::path::PathBuf;

use egui::{Button, Ui};

use super::widgets;
use crate::viewer::core::command::Command::{self, *};
use crate::viewer::core::requests::{Commands, Leave, Request};

/// Each has groups of commands.
const MENUS: [(&str, &[&[Command]]); 5] = [
    ("File", &[&[New, Open, OpenDemo], &[AddFile], &[Save, SaveAs, ExportGlb, Screenshot], &[Quit]]),
    ("Edit", &[&[Undo, Redo], &[AddNode, AddTerrain, Duplicate, Delete], &[Attach, Detach, SelectParent]]),
    (
        "Camera",
        &[
            &[OrbitCamera, FlyCamera, FollowCamera],
            &[FrameAll, FrameSelection, FirstCamera, Orthographic],
            &[RecordPath],
        ],
    ),
    (
        "View",
        &[
            &[NextView, PreviousView],
            &[MoreDetail, LessDetail, NextTraversal, NextRasteriser, Occlusion, Shadows, FreezeCulling],
            &[HidePanels, RestartDevice],
        ],
    ),
    ("Help", &[&[Help]]),
];

pub fn show(ui: &mut Ui, recent_files: &[PathBuf], commands: &mut Commands) {
    egui::MenuBar::new().ui(ui, |ui| {
        for (name, groups) in MENUS {
            ui.menu_button(name, |ui| {
                for (number, group) in groups.iter().enumerate() {
                    if number > 0 {
                        ui.separator();
                    }
                    group.iter().for_each(|&command| item(ui, recent_files, commands, command));
                }
            });
        }
        for group in [
            &[SelectMode, ModellingMode, FoliageMode, SculptMode][..],
            &[MoveTool, TurnTool, ScaleTool],
            &[OrbitCamera, FlyCamera],
        ] {
            ui.separator();
            group.iter().for_each(|&command| widgets::command(ui, commands, command));
        }
        widgets::labelled_command(ui, commands, FollowCamera, "Follow");
        ui.separator();
        widgets::labelled_command(ui, commands, Play, if commands.is_on(Play) { "Pause" } else { "Play" });
        widgets::command(ui, commands, Rewind);
        if commands.is_on(RecordPath) {
            widgets::labelled_command(ui, commands, RecordPath, "Stop recording");
        }
    });
}

fn item(ui: &mut Ui, recent_files: &[PathBuf], commands: &mut Commands, command: Command) {
    let button =
        Button::new(command.label()).shortcut_text(commands.bindings.keys(command)).selected(commands.is_on(command));
    if ui.add_enabled(commands.can_run(command), button).clicked() {
        commands.run(command);
    }
    if command == Open {
        ui.add_enabled_ui(!recent_files.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| recent(ui, recent_files, commands))
        });
    }
}

fn recent(ui: &mut Ui, files: &[PathBuf], commands: &mut Commands) {
    for file in files {
        if ui.add(Button::new(file.display().to_string()).wrap_mode(egui::TextWrapMode::Extend)).clicked() {
            commands.requests.push(Request::Leave(Leave::Open(Some(file.clone()))));
        }
    }
}
