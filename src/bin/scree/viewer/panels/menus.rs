//! The menus, and the buttons beside them.

use egui::{Button, Ui};

use super::widgets;
use crate::viewer::command::Command::{self, *};
use crate::viewer::editor::Editor;
use crate::viewer::files::Leave;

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

pub fn show(editor: &mut Editor, ui: &mut Ui) {
    egui::MenuBar::new().ui(ui, |ui| {
        for (name, groups) in MENUS {
            ui.menu_button(name, |ui| {
                for (number, group) in groups.iter().enumerate() {
                    if number > 0 {
                        ui.separator();
                    }
                    group.iter().for_each(|&command| item(editor, ui, command));
                }
            });
        }
        for group in [
            &[SelectMode, ModellingMode, FoliageMode, SculptMode][..],
            &[MoveTool, TurnTool, ScaleTool],
            &[OrbitCamera, FlyCamera],
        ] {
            ui.separator();
            group.iter().for_each(|&command| widgets::command(editor, ui, command));
        }
        widgets::labelled_command(editor, ui, FollowCamera, "Follow");
        ui.separator();
        widgets::labelled_command(editor, ui, Play, if editor.document.is_playing { "Pause" } else { "Play" });
        widgets::command(editor, ui, Rewind);
        if editor.is_on(RecordPath) {
            widgets::labelled_command(editor, ui, RecordPath, "Stop recording");
        }
    });
}

fn item(editor: &mut Editor, ui: &mut Ui, command: Command) {
    let button =
        Button::new(command.label()).shortcut_text(widgets::keys(editor, command)).selected(editor.is_on(command));
    if ui.add_enabled(editor.can_run(command), button).clicked() {
        editor.run(command);
    }
    if command == Open {
        ui.add_enabled_ui(!editor.config.recent.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| recent(editor, ui))
        });
    }
}

fn recent(editor: &mut Editor, ui: &mut Ui) {
    for file in editor.config.recent.clone() {
        if ui.add(Button::new(file.display().to_string()).wrap_mode(egui::TextWrapMode::Extend)).clicked() {
            editor.leave(Leave::Open(Some(file)));
        }
    }
}
