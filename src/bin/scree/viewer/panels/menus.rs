//! The menus, and the buttons beside them.

use std::path::PathBuf;

use egui::{Button, Ui};

use super::display::{BACKGROUNDS, LOOKS, SIDES, UP_AXES};
use super::widgets;
use crate::viewer::core::command::Command::{self, *};
use crate::viewer::core::requests::{Commands, Leave, Request};

enum Entry {
    Group(&'static [Command]),
    Submenus(&'static [(&'static str, &'static [Command])]),
}

use Entry::{Group, Submenus};

const MENUS: [(&str, &[Entry]); 7] = [
    (
        "File",
        &[
            Group(&[New, Open, OpenDemo, AddFile]),
            Group(&[Save, SaveAs, Pack]),
            Group(&[SavePicture, SaveOrthophoto, Screenshot, CopyRenderLine]),
            Group(&[ExportMeasurements, ExportProfile, ExportGlb]),
            Group(&[Quit]),
        ],
    ),
    (
        "Edit",
        &[
            Group(&[Undo, Redo]),
            Group(&[AddNode, AddTerrain, Duplicate, Delete]),
            Group(&[Attach, Detach, SelectParent]),
        ],
    ),
    ("Parts", &[Group(&[Find, FrameSelection]), Group(&[Hide, Isolate, Ghost, GhostOthers, ShowAll])]),
    (
        "View",
        &[
            Submenus(&[("From", SIDES), ("Up axis", UP_AXES), ("Background", BACKGROUNDS)]),
            Group(LOOKS),
            Group(&[Edges, Sections, GroundGrid, ScaleBar]),
            Group(&[SunMode, ResetSun, Shadows, AmbientOcclusion]),
            Group(&[HidePanels]),
        ],
    ),
    (
        "Camera",
        &[
            Group(&[OrbitCamera, FlyCamera, WalkCamera, FollowCamera]),
            Group(&[Orthographic, FrameAll, FrameSelection, FirstCamera]),
            Group(&[AddBookmark, NextBookmark, RecordPath]),
        ],
    ),
    (
        "Renderer",
        &[
            Group(&[MoreDetail, LessDetail, AntiAliasing, AllOpaque]),
            Group(&[NextView, PreviousView, NextTraversal, NextRasteriser, Occlusion, FreezeCulling]),
            Group(&[RestartDevice]),
        ],
    ),
    ("Help", &[Group(&[Help])]),
];

pub fn show(ui: &mut Ui, recent_files: &[PathBuf], commands: &mut Commands) {
    egui::MenuBar::new().ui(ui, |ui| {
        for (name, entries) in MENUS {
            ui.menu_button(name, |ui| {
                for (number, entry) in entries.iter().enumerate() {
                    if number > 0 {
                        ui.separator();
                    }
                    let mut items = |ui: &mut Ui, group: &[Command]| {
                        group.iter().for_each(|&command| item(ui, recent_files, commands, command))
                    };
                    match entry {
                        Group(group) => items(ui, group),
                        Submenus(menus) => {
                            menus.iter().for_each(|(name, group)| _ = ui.menu_button(*name, |ui| items(ui, group)))
                        }
                    }
                }
            });
        }
        for group in [
            &[SelectMode, MeasureMode, SectionMode][..],
            &[ModellingMode, FoliageMode, SculptMode],
            &[MoveTool, TurnTool, ScaleTool],
            &[OrbitCamera, FlyCamera, WalkCamera],
        ] {
            ui.separator();
            group.iter().for_each(|&command| widgets::command(ui, commands, command));
        }
        if commands.can_run(FollowCamera) {
            widgets::labelled_command(ui, commands, FollowCamera, "Follow");
        }
        if commands.can_run(Play) {
            ui.separator();
            widgets::labelled_command(ui, commands, Play, if commands.is_on(Play) { "Pause" } else { "Play" });
            widgets::command(ui, commands, Rewind);
        }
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
