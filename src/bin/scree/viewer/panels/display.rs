//! How the scene is shown: its look, its background, which way is up, and its bookmarks.

use anyhow::Result;
use egui::{TextEdit, Ui};
use scree::scene::Scene;

use super::widgets;
use crate::arguments::{Background, Lights};
use crate::viewer::core::command::Command::{self, *};
use crate::viewer::core::requests::{Commands, Request};

pub const SIDES: &[Command] = &[ViewFront, ViewBack, ViewLeft, ViewRight, ViewTop, ViewBottom, ViewCorner];
pub const LOOKS: &[Command] = &[LookLit, LookColors, LookClay, LookHeight, LookWireframe];
pub const BACKGROUNDS: &[Command] = &[BackgroundStudio, BackgroundSky, BackgroundColor, BackgroundTransparent];
pub const UP_AXES: &[Command] = &[UpY, UpZ, UpX, UpMinusY, UpMinusZ, UpMinusX];

fn group(ui: &mut Ui, title: &str, commands: &mut Commands, rows: &[&[Command]]) {
    ui.strong(title);
    rows.iter().for_each(|row| widgets::commands(ui, commands, row));
}

/// The unit and the bookmarks are the scene's, and are offered only with one.
pub fn show(
    ui: &mut Ui,
    lights: &mut Lights,
    eye_height: &mut f64,
    scene: Option<&mut Scene>,
    commands: &mut Commands,
) -> Result<()> {
    group(ui, "Look", commands, &[LOOKS, &[Edges, GroundGrid, ScaleBar], &[SunMode, ResetSun]]);
    ui.separator();
    group(ui, "Background", commands, &[BACKGROUNDS]);
    if let Some(Background::Color(color)) = &mut lights.background {
        widgets::color(ui, color);
    }
    ui.separator();
    group(ui, "The file's up axis", commands, &[UP_AXES]);
    ui.separator();
    group(ui, "Views", commands, &[SIDES, &[Orthographic, FrameAll, WalkCamera, AddBookmark]]);
    let Some(scene) = scene else { return Ok(()) };
    let (mut unit, mut bookmarks, mut number) = (scene.settings().unit, scene.settings().bookmarks.clone(), 0);
    bookmarks.retain_mut(|bookmark| {
        number += 1;
        let row = |ui: &mut Ui| {
            if ui.button("Go").clicked() {
                commands.requests.push(Request::GoTo(bookmark.camera));
            }
            ui.add(TextEdit::singleline(&mut bookmark.name).id_salt(number).desired_width(170.0));
            !ui.small_button("Remove").clicked()
        };
        ui.horizontal(row).inner
    });
    ui.separator();
    widgets::form(ui, "display", |ui| {
        widgets::unit(ui, &mut unit);
        widgets::length(ui, "Eye height", eye_height);
    });
    Ok(scene.change_settings(|settings| (settings.unit, settings.bookmarks) = (unit, bookmarks))?)
}
