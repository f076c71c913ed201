//! Measurements, cutters and the scale bar, over the picture.

use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke};
use scree::glam::{DAffine3, DVec3};
use scree::scene::{Cutter, Scene};
use scree::{Measure, Unit};

use super::measuring::Measuring;
use crate::survey::numbers::Numbers;
use crate::survey::table;
use crate::viewer::core::sight::Sight;
use crate::viewer::handling::figure::Figure;

const COLOR: Color32 = Color32::from_rgb(255, 225, 60);
const LABEL_WIDTH: f32 = 260.0;
/// In the window's points.
const LONGEST_BAR: f64 = 160.0;

/// On a dark plate, so that it can be read over anything.
fn label(painter: &Painter, place: Pos2, anchor: Align2, text: String) {
    let text = painter.layout(text, FontId::proportional(13.0), Color32::WHITE, LABEL_WIDTH);
    let rect = anchor.anchor_size(place, text.size());
    painter.rect_filled(rect.expand2(egui::vec2(4.0, 2.0)), 3.0, Color32::from_black_alpha(200));
    painter.galley(rect.min, text, Color32::WHITE);
}

fn figure(measure: Measure, points: &[DVec3], sight: &Sight, painter: &Painter) {
    for stroke in [Stroke::new(3.5, Color32::from_black_alpha(160)), Stroke::new(1.5, COLOR)] {
        Figure { measure, points }.lines().for_each(|ends| sight.line(painter, ends, stroke));
    }
    for place in points.iter().filter_map(|&point| sight.place(point)) {
        painter.circle(place, 3.5, COLOR, (1.0, Color32::BLACK));
    }
}

fn caption(measure: Measure, points: &[DVec3], text: String, sight: &Sight, painter: &Painter) {
    let labelled = Figure { measure, points }.anchor();
    if let Some(place) = sight.place(labelled).filter(|place| !text.is_empty() && sight.rect.contains(*place)) {
        label(painter, place - egui::vec2(0.0, 10.0), Align2::CENTER_BOTTOM, text);
    }
}

/// Those of the scene, and the one that is being made.
pub fn measurements(scene: &Scene, measuring: &Measuring, numbers: Numbers, sight: &Sight, painter: &Painter) {
    let made = scene.settings().measurements.iter();
    let mut all: Vec<_> =
        made.map(|own| (own.measure, scene.points_of(own), table::result(scene, own, numbers))).collect();
    let points: Vec<DVec3> = measuring.points.iter().chain(&measuring.hovered).map(|aim| aim.point).collect();
    let value = measuring.measure.value_of(&points).map(|value| numbers.value(measuring.measure, value));
    all.extend((!points.is_empty()).then(|| (measuring.measure, points, value.unwrap_or_default())));
    // All lines first, so that none crosses a number.
    all.iter().for_each(|(measure, points, _)| figure(*measure, points, sight, painter));
    all.into_iter().for_each(|(measure, points, text)| caption(measure, &points, text, sight, painter));
    if let Some(place) = measuring.hovered.filter(|aim| aim.is_vertex).and_then(|aim| sight.place(aim.point)) {
        painter.circle_stroke(place, 8.0, (1.5, Color32::WHITE));
    }
}

/// A plane shows as a square with this side.
pub fn cutter(cutter: &Cutter, side: f64, sight: &Sight, painter: &Painter) {
    let mut transform = cutter.transform;
    transform.scale = if cutter.is_box { transform.scale } else { DVec3::new(side, 0.0, side) };
    let corner = |sides: [bool; 3]| DAffine3::from(transform).transform_point3(DVec3::from(sides.map(f64::from)) - 0.5);
    sight.cage(painter, corner, Stroke::new(1.0, if cutter.is_on { Color32::ORANGE } else { Color32::GRAY }));
}

/// The longest round length that fits, as the digit 1, 2 or 5 and a power of ten.
pub fn round_length(most: f64) -> f64 {
    let power = most.log10().floor() as i32;
    // Through text, so that it prints without a tail of rounding.
    let lengths = [5, 2, 1].into_iter().filter_map(|digit| format!("{digit}e{power}").parse().ok());
    lengths.into_iter().find(|&length| length <= most).unwrap_or(most)
}

/// In perspective it holds at the distance of `pivot`.
pub fn scale_bar(pivot: DVec3, unit: Option<Unit>, sight: &Sight, painter: &Painter) {
    let per_point = sight.unit(pivot);
    if per_point.is_normal() && per_point > 0.0 {
        let length = round_length(LONGEST_BAR * per_point);
        let right = sight.rect.right_bottom() - egui::vec2(16.0, 16.0);
        let (left, tick) = (right - egui::vec2((length / per_point) as f32, 0.0), egui::vec2(0.0, -6.0));
        for stroke in [Stroke::new(4.0, Color32::BLACK), Stroke::new(2.0, Color32::WHITE)] {
            painter.line(vec![left + tick, left, right, right + tick], stroke);
        }
        let place = if sight.camera.height_at(0.0) == 0.0 { " at the pivot" } else { "" };
        let text = format!("{length}{}{place}", unit.map_or(String::new(), |unit| format!(" {}", unit.symbol())));
        label(painter, right + egui::vec2(-4.0, -12.0), Align2::RIGHT_BOTTOM, text);
    }
}
