//! What the pointer does in the picture.

use anyhow::Result;
use egui::{Color32, Painter, PointerButton, Pos2, Response, Ui};
use scree::scene::Scene;

use super::brush::Brushes;
use super::gizmo::{Gizmo, Grip, Handled};
use super::measuring::Measuring;
use super::modelling::Draft;
use super::sun;
use crate::viewer::core::mode::Mode;
use crate::viewer::core::requests::Request;
use crate::viewer::core::rig::Rig;
use crate::viewer::core::screen::{Pick, Picker};
use crate::viewer::core::selection::{Item, Selection, has_parts};
use crate::viewer::core::sight::{Sight, circle, wide};

#[derive(Clone, Copy)]
enum Drag {
    Turn,
    Pan,
    Handle(Grip),
    Brush,
    Sun,
}

#[derive(Default)]
pub struct Pointer {
    /// With where it was in the frame before.
    drag: Option<(Drag, Pos2)>,
    /// What was under it when a button went down.
    pressed_on: Option<Pick>,
    /// Where the wheel last looked for a pivot, so that one turn of it zooms toward one point.
    zoomed_at: Option<Pos2>,
    /// Where it last looked for a point to measure.
    aimed_at: Option<Pos2>,
}

impl Pointer {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }
}

/// All that the pointer can work on.
pub struct Hand<'a> {
    pub pointer: &'a mut Pointer,
    pub scene: &'a mut Scene,
    pub rig: &'a mut Rig,
    pub gizmo: &'a Gizmo,
    pub brushes: &'a mut Brushes,
    pub draft: Option<&'a mut Draft>,
    pub mode: Mode,
    pub measuring: &'a mut Measuring,
    pub selection: &'a Selection,
    /// The number of the cutter that is being adjusted.
    pub cutter: Option<usize>,
    /// Whether the next click is to name a node for the selected one.
    pub awaits_node: bool,
    pub time_step: f64,
    pub requests: &'a mut Vec<Request>,
}

impl Hand<'_> {
    /// `response` is the picture's.
    pub fn follow(&mut self, ui: &Ui, response: &Response, picker: Picker) -> Result<()> {
        // A brush that fails would do so in every frame.
        self.follow_pointer(ui, response, picker).inspect_err(|_| self.pointer.drag = None)
    }

    fn handled(&self) -> Option<Handled> {
        match self.mode {
            Mode::Select => self.selection.node().map(Handled::Node),
            Mode::Section => self.cutter.map(Handled::Cutter),
            _ => None,
        }
    }

    pub fn paint_gizmo(&self, response: &Response, sight: &Sight, painter: &Painter) {
        let Some(handled) = self.handled() else { return };
        let lit = match self.pointer.drag {
            Some((Drag::Handle(grip), _)) => Some(grip),
            _ => response.hover_pos().and_then(|place| self.gizmo.grip(self.scene, handled, sight, place)),
        };
        self.gizmo.paint(self.scene, handled, sight, painter, lit.as_ref());
    }

    fn follow_pointer(&mut self, ui: &Ui, response: &Response, picker: Picker) -> Result<()> {
        let (sight, modifiers) =
            (Sight { camera: self.rig.camera, rect: response.rect }, ui.input(|input| input.modifiers));
        let Some(place) = response.interact_pointer_pos().or(response.hover_pos()) else {
            (self.pointer.drag, self.pointer.aimed_at, self.measuring.hovered) = (None, None, None);
            return Ok(());
        };
        let mut pick = |place: Pos2| picker(sight.within(place) / sight.size());
        let has_brush = matches!(self.mode, Mode::Foliage | Mode::Sculpt) && !self.awaits_node;

        // From the events, since a slow frame may hold a press, a move and a release.
        let press = ui.input(|input| {
            input.events.iter().find_map(|event| match *event {
                egui::Event::PointerButton { pos, button, pressed: true, .. } => Some((pos, button)),
                _ => None,
            })
        });
        if let Some((start, button)) = press.filter(|_| response.interact_pointer_pos().is_some()) {
            let handled = self.handled().filter(|_| !self.awaits_node);
            let grip = handled.and_then(|handled| self.gizmo.grip(self.scene, handled, &sight, start));
            let drag = match button {
                PointerButton::Primary if modifiers.alt => Drag::Turn,
                PointerButton::Primary if has_brush => Drag::Brush,
                PointerButton::Primary if self.mode == Mode::Sun => Drag::Sun,
                PointerButton::Primary => grip.map_or(Drag::Turn, Drag::Handle),
                PointerButton::Secondary if has_brush || self.mode == Mode::Sun || self.rig.steering.looks_around() => {
                    Drag::Turn
                }
                _ => Drag::Pan,
            };
            *self.pointer = Pointer { drag: Some((drag, start)), ..Pointer::default() };
            if matches!(drag, Drag::Turn | Drag::Pan) {
                self.pointer.pressed_on = pick(start)?;
                // Looking around must not change the speed of flight.
                let is_click = !self.rig.steering.looks_around();
                if let Some(pick) = self.pointer.pressed_on.filter(|_| is_click) {
                    self.rig.focus(pick.point);
                }
            }
        }

        let aim = if has_brush { Brushes::aim(self.scene, self.mode, &sight.ray(place))? } else { None };
        if let Some(hit) = aim {
            let ring = circle(hit.point, hit.normal, self.brushes.radius);
            let color = if self.brushes.is_inverted != modifiers.shift { Color32::LIGHT_RED } else { Color32::WHITE };
            sight.lines(&ui.painter_at(sight.rect), &ring, (2.0, color).into());
        }

        if let Some((drag, before)) = self.pointer.drag {
            let is_down = response.is_pointer_button_down_on();
            // Less than this is the shake of a click.
            let has_moved = place != before && (response.dragged() || before.distance(place) > 6.0);
            let step = wide(place - before) / sight.size().y;
            match (drag, aim) {
                (Drag::Brush, Some(hit)) => {
                    self.brushes.dab(self.scene, self.mode, hit, modifiers.shift, self.time_step)?;
                    ui.ctx().request_repaint();
                }
                (Drag::Sun, _) if has_moved || press.is_some() => {
                    self.requests.push(Request::PutSun(sun::direction_at(&sight, place)))
                }
                (Drag::Turn, _) if has_moved => self.rig.turn(step),
                (Drag::Pan, _) if has_moved => self.rig.pan(step),
                (Drag::Handle(grip), _) if has_moved => {
                    self.gizmo.drag(self.scene, &grip, &sight, place, modifiers.command)?
                }
                (Drag::Turn, _) if response.clicked() && !has_brush => {
                    self.click(&sight, place, modifiers.command || modifiers.shift)?
                }
                _ => {}
            }
            self.pointer.drag = is_down.then_some((drag, if has_moved { place } else { before }));
        }

        if self.mode != Mode::Measure || self.pointer.is_dragging() {
            self.measuring.hovered = None;
        } else if self.pointer.aimed_at.replace(place) != Some(place) {
            self.measuring.hovered = self.measuring.aim(self.scene, &sight, place, pick(place)?)?;
        }

        let factor = ui.input(|input| (-0.002 * input.smooth_scroll_delta.y).exp() / input.zoom_delta());
        if response.hovered() && factor != 1.0 {
            if !self.rig.steering.looks_around()
                && self.pointer.zoomed_at.is_none_or(|before| before.distance(place) > 4.0)
            {
                self.rig.focus_at(&sight.projector(), sight.within(place), pick(place)?.map(|pick| pick.point));
                self.pointer.zoomed_at = Some(place);
            }
            self.rig.zoom(factor.into());
        }
        Ok(())
    }

    fn click(&mut self, sight: &Sight, place: Pos2, adds: bool) -> Result<()> {
        if let Some(draft) = &mut self.draft {
            return draft.point_at(self.scene, &sight.ray(place));
        }
        match (self.mode, self.pointer.pressed_on.and_then(|pick| pick.item).map(|item| self.meant_by(item))) {
            (Mode::Measure, _) => {
                if let Some(aim) = self.measuring.aim(self.scene, sight, place, self.pointer.pressed_on)? {
                    self.measuring.add(self.scene, sight, aim)?;
                }
            }
            (Mode::Section | Mode::Sun, _) => {}
            (_, clicked) if adds => self.requests.extend(clicked.map(Request::Toggle)),
            (_, clicked) => self.requests.push(Request::Choose(clicked)),
        }
        Ok(())
    }

    /// In a scene that is one model, a click means a part. In any other it means a node, and a second click its part.
    fn meant_by(&self, clicked: Item) -> Item {
        let is_entered = self.scene.nodes().nth(1).is_none()
            || self.selection.latest().is_some_and(|item| item.node == clicked.node);
        // A scene file may show an OBJ whole, and then the picture cannot tell its groups apart.
        let is_whole = crate::parts::has_parts_within(self.scene, clicked.node)
            && self.scene.node(clicked.node).is_some_and(|node| node.parts.is_none());
        let means_part = self.mode == Mode::Select && is_entered && !is_whole && has_parts(self.scene, clicked.node);
        if means_part { clicked } else { clicked.node.into() }
    }
}
