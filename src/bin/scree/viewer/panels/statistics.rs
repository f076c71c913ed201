//! The latest frame's counters, and a plot of the passes' times.

use egui::ecolor::Hsva;
use egui::{Color32, Label, ProgressBar, Ui};
use egui_plot::{Line, Plot};
use indicatif::HumanBytes;
use scree::ViewSettings;
use scree::scene::Scene;

use super::widgets::{form, row};
use crate::reports::grouped;
use crate::viewer::core::mode::Awaited;
use crate::viewer::core::screen::Screen;

pub fn status_bar(
    ui: &mut Ui,
    screen: &Screen,
    settings: &ViewSettings,
    scene: &Scene,
    awaited: Option<Awaited>,
    is_saving: bool,
) {
    let mut parts = Vec::new();
    parts.extend(awaited.map(|awaited| match awaited {
        Awaited::Parent => "Click the node to attach it to".to_owned(),
        Awaited::Effector => "Click the node to reach for".to_owned(),
    }));
    parts.extend(is_saving.then(|| "saving".to_owned()));
    if let Some((latest, _)) = screen.history.back() {
        parts.push(format!(
            "{} of {} triangles",
            grouped(latest.triangles_rasterized),
            grouped(latest.source_triangles)
        ));
        parts.push(format!("error {:.2} px", latest.error_px));
    }
    parts.extend((screen.reduction > 1).then(|| format!("1/{} size", screen.reduction)));
    parts.extend(settings.frozen_camera.map(|_| "culling frozen".to_owned()));
    parts.extend(scene.is_baking_terrain().then(|| "baking terrain".to_owned()));
    parts.push(screen.adapter.clone());
    ui.add(Label::new(parts.join("   |   ")).truncate());
}

pub fn show(ui: &mut Ui, screen: &Screen) {
    let Some((latest, pixels)) = screen.history.back() else { return };
    let counters = [
        ("Frames drawn", grouped(latest.frame + 1)),
        ("Instances", grouped(latest.instances)),
        ("Source triangles", grouped(latest.source_triangles)),
        ("Triangles drawn", grouped(latest.triangles_rasterized)),
        ("Triangles a pixel", format!("{:.2}", f64::from(latest.triangles_rasterized) / f64::from(*pixels))),
        ("Instances tested", grouped(latest.instances_tested)),
        ("Nodes tested", grouped(latest.nodes_tested)),
        ("Clusters tested", grouped(latest.clusters_tested)),
        ("Clusters, compute", grouped(latest.clusters_software)),
        ("Clusters, hardware", grouped(latest.clusters_hardware)),
        ("Shadow pages drawn", format!("{} of {}", latest.shadow_pages_drawn, latest.shadow_pages)),
        ("Shadow triangles", grouped(latest.shadow_triangles)),
        ("Overflowed frames", grouped(latest.overflowed_frames)),
        ("Textures", HumanBytes(latest.texture_bytes).to_string()),
        ("Streamed", HumanBytes(latest.streamed_bytes).to_string()),
    ];
    form(ui, "counters", |ui| counters.into_iter().for_each(|(name, value)| row(ui, name, |ui| _ = ui.label(value))));
    let pool = format!("Page pool: {} of {}", HumanBytes(latest.resident_bytes), HumanBytes(screen.pool_bytes));
    ui.add(ProgressBar::new(latest.resident_bytes as f32 / screen.pool_bytes as f32).text(pool));
    ui.separator();
    if latest.passes_ms.is_empty() {
        ui.label("This adapter cannot time its passes.");
    } else {
        passes(ui, screen);
    }
}

fn passes(ui: &mut Ui, screen: &Screen) {
    let frames = || screen.history.iter().map(|(statistics, _)| statistics);
    let mut lines: Vec<(&str, Vec<[f64; 2]>)> = Vec::new();
    for (name, _) in frames().flat_map(|frame| &frame.passes_ms) {
        if lines.iter().all(|line| line.0 != *name) {
            let time = |frame: &scree::Statistics| {
                frame.passes_ms.iter().find(|pass| pass.0 == *name).map_or(0.0, |pass| pass.1.into())
            };
            lines.push((name, frames().map(|frame| [frame.frame as f64, time(frame)]).collect()));
        }
    }
    let color = |number: usize| Color32::from(Hsva::new((number as f32 * 0.618).fract(), 0.75, 0.95, 1.0));
    ui.label("GPU milliseconds, by frame");
    let plot = Plot::new("passes").height(150.0).include_y(0.0).allow_scroll(false).allow_drag(false).allow_zoom(false);
    plot.show(ui, |plot| {
        for (number, (name, points)) in lines.iter().enumerate() {
            plot.line(Line::new(*name, points.clone()).color(color(number)));
        }
    });
    form(ui, "latest times", |ui| {
        for (number, (name, points)) in lines.iter().enumerate() {
            ui.colored_label(color(number), *name);
            ui.label(format!("{:.2}", points.last().map_or(0.0, |point| point[1])));
            ui.end_row();
        }
    });
}
