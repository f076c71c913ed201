//! The file's axes in a corner of the picture. A click on one looks from there.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, WidgetInfo};
use scree::glam::{DAffine3, DVec3};

use super::gizmo::AXIS_COLORS;
use crate::survey::axes::Side;
use crate::viewer::core::sight::Sight;

/// In the window's points.
const ARM: f32 = 30.0;
const KNOB: f32 = 8.0;

/// Gives the side that was clicked. The axis that is looked along already stands for its other end.
pub fn show(ui: &Ui, sight: &Sight, world_from_file: &DAffine3) -> Option<Side> {
    let (center, painter) =
        (sight.rect.right_top() + egui::vec2(-1.0, 1.0) * (ARM + 2.0 * KNOB), ui.painter_at(sight.rect));
    let mut ends: Vec<(usize, f64, DVec3)> = (0..6)
        .map(|end| (end / 2, [1.0, -1.0][end % 2]))
        .map(|(axis, sign)| {
            (axis, sign, world_from_file.transform_vector3(DVec3::AXES[axis] * sign).normalize_or_zero())
        })
        .collect();
    ends.sort_by(|a, b| b.2.dot(sight.forward()).total_cmp(&a.2.dot(sight.forward())));
    painter.circle_filled(center, ARM + KNOB + 2.0, Color32::from_black_alpha(70));
    let mut clicked = None;
    for (axis, sign, direction) in ends {
        let [right, up, back] = sight.axes().map(|own| own.dot(direction) as f32);
        let (place, name) = (center + egui::vec2(right, -up) * ARM, ["X", "Y", "Z"][axis]);
        let label = format!("Look from {}{name}", if sign > 0.0 { "+" } else { "-" });
        let knob =
            ui.interact(Rect::from_center_size(place, [2.0 * KNOB; 2].into()), egui::Id::unique(&label), Sense::CLICK);
        knob.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, &label));
        let color = if knob.hovered() { Color32::WHITE } else { AXIS_COLORS[axis] };
        if sign > 0.0 {
            painter.line_segment([center, place], (2.0, color));
            painter.circle_filled(place, KNOB, color);
            painter.text(place, Align2::CENTER_CENTER, name, FontId::proportional(11.0), Color32::BLACK);
        } else {
            painter.circle(place, KNOB - 2.0, Color32::from_black_alpha(120), (1.5, color));
        }
        clicked = clicked.or(knob.clicked().then_some(if back > 0.9999 { -direction } else { direction }));
    }
    let (clicked, sides) =
        (clicked?, Side::NAMES.map(|(_, side)| side).into_iter().filter(|&side| side != Side::Corner));
    sides.max_by(|a, b| a.direction().dot(clicked).total_cmp(&b.direction().dot(clicked)))
}
