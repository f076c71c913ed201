//! Dragging the sun over a dome that stands on the picture. In its middle the light comes from the eye, and at its rim it rakes.

use egui::{Color32, Painter, Pos2};
use scree::glam::DVec3;

use crate::viewer::core::sight::{Sight, wide};

/// The sine of 87 degrees.
const MOST_ASIDE: f64 = 0.9986;

fn radius(sight: &Sight) -> f32 {
    0.42 * sight.rect.size().min_elem()
}

/// Toward a sun at a place in the window.
pub fn direction_at(sight: &Sight, place: Pos2) -> DVec3 {
    let aside = wide((place - sight.rect.center()) / radius(sight));
    // The angle grows evenly with the distance, so that raking light has as much room as any.
    let sine = (aside.length().min(1.0) * std::f64::consts::FRAC_PI_2).sin().min(MOST_ASIDE);
    let ([right, up, back], aside) = (sight.axes(), aside.normalize_or_zero() * sine);
    right * aside.x - up * aside.y + back * (1.0 - sine * sine).sqrt()
}

pub fn paint(toward_sun: DVec3, sight: &Sight, painter: &Painter) {
    let [right, up, back] = sight.axes().map(|axis| axis.dot(toward_sun.normalize_or_zero()) as f32);
    let out = back.clamp(0.0, 1.0).acos() / std::f32::consts::FRAC_PI_2;
    painter.circle_stroke(sight.rect.center(), radius(sight), (1.0, Color32::from_white_alpha(110)));
    let place = sight.rect.center() + egui::vec2(right, -up).normalized() * out * radius(sight);
    painter.circle(place, 9.0, if back < 0.0 { Color32::GRAY } else { Color32::YELLOW }, (1.5, Color32::BLACK));
}
