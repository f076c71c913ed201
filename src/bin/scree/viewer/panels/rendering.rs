//! The renderer's switches, and the legend of the debug view.

use anyhow::Result;
use egui::{Align2, Area, Color32, Context, Frame, Rect, Slider, SliderClamping, Ui};
use scree::scene::Scene;
use scree::{DebugView, Raster, Traversal, ViewSettings};

use super::widgets::{self, choice, flag, row};
use crate::viewer::core::command::Command;
use crate::viewer::core::requests::Commands;

/// The exposure and the studio are the scene's, and are offered only with one.
pub fn show(
    ui: &mut Ui,
    settings: &mut ViewSettings,
    scene: Option<&mut Scene>,
    commands: &mut Commands,
) -> Result<()> {
    let before = scene.as_ref().and_then(|scene| scene.settings().exposure).unwrap_or(1.0);
    let was_studio = scene.as_ref().is_some_and(|scene| scene.settings().studio);
    let (mut exposure, mut is_studio) = (before, was_studio);
    widgets::form(ui, "rendering", |ui| {
        choice(ui, "Show", &mut settings.debug_view, DebugView::ALL.iter().map(|&view| (view, view.name())));
        let error = Slider::new(&mut settings.error_px, 0.0..=64.0).logarithmic(true).smallest_positive(0.1);
        row(ui, "Error", |ui| _ = ui.add(error.clamping(SliderClamping::Edits).suffix(" px")));
        choice(
            ui,
            "Traversal",
            &mut settings.traversal,
            [(Traversal::Persistent, "persistent"), (Traversal::Levels, "levels")],
        );
        let rasterisers = [(Raster::Auto, "auto"), (Raster::Software, "software"), (Raster::Hardware, "hardware")];
        choice(ui, "Rasteriser", &mut settings.raster, rasterisers);
        if scene.is_some() {
            widgets::length(ui, "Exposure", &mut exposure);
            flag(ui, "Studio", &mut is_studio);
        }
    });
    let switches = [Command::Shadows, Command::AmbientOcclusion, Command::AntiAliasing, Command::AllOpaque];
    widgets::commands(ui, commands, &switches);
    widgets::commands(ui, commands, &[Command::Occlusion, Command::FreezeCulling]);
    ui.weak("With culling frozen, fly around to see just what that camera kept.");
    if let Some(scene) = scene.filter(|_| (exposure, is_studio) != (before, was_studio)) {
        scene.change_settings(|settings| {
            settings.exposure = if exposure == before { settings.exposure } else { Some(exposure) };
            settings.studio = is_studio;
        })?;
    }
    Ok(())
}

/// The shader's scale, from blue through green and yellow to red.
fn heat(share: f32) -> Color32 {
    let [red, green, blue] = [3.0, 2.0, 1.0].map(|peak: f32| (255.0 * (1.5 - (0.4 + 3.2 * share - peak).abs())) as u8);
    Color32::from_rgb(red, green, blue)
}

/// What a view shows, and its colours with their meanings.
fn meaning(view: DebugView, height: impl Fn(f32) -> String) -> Option<(&'static str, Vec<(Color32, String)>)> {
    let named = |colors: &[([u8; 3], &str)]| {
        colors
            .iter()
            .map(|&([red, green, blue], name)| (Color32::from_rgb(red, green, blue), name.to_owned()))
            .collect()
    };
    let scale = |first: u8, last: u8, step: usize| {
        let label = move |value: u8| format!("{value}{}", if value == last { "+" } else { "" });
        (first..=last)
            .step_by(step)
            .map(|value| (heat(f32::from(value - first) / f32::from(last - first)), label(value)))
            .collect()
    };
    Some(match view {
        DebugView::Albedo => ("Base colour, without light", Vec::new()),
        DebugView::Normals => (
            "Normals in the world",
            named(&[([255, 128, 128], "+X"), ([128, 255, 128], "+Y"), ([128, 128, 255], "+Z")]),
        ),
        DebugView::Depth => ("Depth, with a band for each doubling", named(&[([255; 3], "near"), ([60; 3], "far")])),
        DebugView::Velocity => (
            "Motion, up to 16 pixels a frame",
            named(&[([128; 3], "at rest"), ([255, 128, 128], "right"), ([128, 255, 128], "down")]),
        ),
        DebugView::Triangles => ("A colour for each triangle", Vec::new()),
        DebugView::Clusters => ("A colour for each cluster of up to 128 triangles", Vec::new()),
        DebugView::Instances => ("A colour for each instance", Vec::new()),
        DebugView::Lod => ("Level of detail; 0 is the source", scale(0, 12, 2)),
        DebugView::Raster => ("The rasteriser", named(&[([51, 140, 242], "compute"), ([242, 128, 38], "hardware")])),
        DebugView::Overdraw => ("Triangles rasterised at each pixel", scale(1, 8, 1)),
        DebugView::Materials => ("A colour for each material", Vec::new()),
        DebugView::Pages => ("A colour for each page in the pool", Vec::new()),
        DebugView::Uvs => ("Texture coordinates", named(&[([255, 0, 0], "u"), ([0, 255, 0], "v")])),
        DebugView::Wireframe => ("The triangles that are drawn, at this error", Vec::new()),
        DebugView::Clay => ("One matt grey for all materials", Vec::new()),
        DebugView::Height => ("Height", [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| (heat(share), height(share))).into()),
        _ => return None,
    })
}

/// `height` gives the height that a share of the scale of heights stands for.
pub fn legend(context: &Context, picture: Rect, view: DebugView, height: impl Fn(f32) -> String) {
    let Some((title, colors)) = meaning(view, height) else { return };
    let area = Area::new(egui::Id::unique(("legend", view.name()))).pivot(Align2::LEFT_BOTTOM).interactable(false);
    area.fixed_pos(picture.left_bottom() + egui::vec2(8.0, -8.0)).show(context, |ui| {
        Frame::popup(ui.style()).show(ui, |ui| {
            ui.label(title);
            if !colors.is_empty() {
                ui.horizontal(|ui| {
                    for (color, name) in colors {
                        egui::color_picker::show_color(ui, color, [14.0; 2].into());
                        ui.label(name);
                    }
                });
            }
        });
    });
}
