//! Asks for the size of a picture, or the ground resolution of an orthophoto.

use egui::{Button, Key, Ui};
use scree::headless::Shot;
use scree::{Bounds, Unit};

use super::widgets::{self, flag, number, row};
use crate::survey::orthophoto::size_for;
use crate::viewer::core::requests::Order;

pub struct PictureForm {
    pub order: Order,
    /// By an orthophoto.
    pub covered: Bounds,
    pub unit: Option<Unit>,
}

impl PictureForm {
    /// Gives the order once it is complete.
    pub fn show(&mut self, ui: &mut Ui) -> Option<Order> {
        // Before the fields, one of which may take the key.
        let is_entered = !ui.ctx().text_edit_focused() && ui.input(|input| input.key_pressed(Key::Enter));
        ui.heading(if self.order.resolution.is_some() { "Orthophoto" } else { "Picture" });
        widgets::form(ui, "picture", |ui| {
            self.size(ui);
            flag(ui, "Transparent background", &mut self.order.is_transparent);
        });
        let problem = Shot::check_size(self.order.size).err();
        match &problem {
            Some(problem) => ui.colored_label(ui.visuals().warn_fg_color, problem.to_string()),
            None if self.order.resolution.is_some() => {
                ui.weak("It looks straight down, and gets a world file beside it.")
            }
            None => ui.weak("It has the view's camera and look."),
        };
        let buttons = |ui: &mut Ui| [ui.add_enabled(problem.is_none(), Button::new("Next")), ui.button("Cancel")];
        let [goes_on, cancels] = ui.horizontal(buttons).inner.map(|button| button.clicked());
        if cancels {
            ui.close();
        }
        ((goes_on || is_entered) && problem.is_none()).then_some(self.order)
    }

    fn size(&mut self, ui: &mut Ui) {
        let (Order { size, resolution, .. }, sides) = (&mut self.order, 1.0..=f64::from(Shot::MOST_SIDE));
        let before = *size;
        let Some(resolution) = resolution else {
            number(ui, "Width", &mut size.x, 10.0, sides.clone());
            // The picture keeps the view's shape until its height is given.
            size.y = (f64::from(size.y) * f64::from(size.x) / f64::from(before.x)).round().max(1.0) as u32;
            return number(ui, "Height", &mut size.y, 10.0, sides);
        };
        let mut longer = before.max_element();
        number(ui, "Longer side", &mut longer, 10.0, sides);
        if longer != before.max_element() {
            *resolution = self.covered.size().with_y(0.0).max_element() / f64::from(longer);
        }
        widgets::length(ui, &format!("A pixel in {}", self.unit.map_or("units", Unit::symbol)), resolution);
        *size = size_for(self.covered, *resolution);
        row(ui, "Pixels", |ui| _ = ui.label(format!("{} × {}", size.x, size.y)));
    }
}
