//! Lays the window out, hands each panel and tool its part of the state, and then does what they have asked for.

use egui::{Color32, Painter, Panel, Pos2, Rect, ScrollArea, Sense, Ui};

use super::Editor;
use crate::survey::axes::Up;
use crate::viewer::core::command::Command;
use crate::viewer::core::mode::Mode;
use crate::viewer::core::requests::{Commands, Request};
use crate::viewer::core::rig::Steering;
use crate::viewer::core::screen::Picker;
use crate::viewer::core::sight::Sight;
use crate::viewer::panels::inspector::{Inspector, part};
use crate::viewer::panels::outliner::Listing;
use crate::viewer::panels::{
    self, Tab, brushes, dialogs, display, measurements, menus, modelling, rendering, sections, statistics, timeline,
    widgets,
};
use crate::viewer::tools::pointer::Hand;
use crate::viewer::tools::{axis_widget, marks, overlay, sun};

impl Editor {
    pub(super) fn lay_out(&mut self, ui: &mut Ui, picker: Picker) {
        let mut requests = Vec::new();
        if !self.panels.are_hidden && !self.has_stand_in() {
            self.show_panels(ui, &mut requests);
            self.grant_all(ui, &mut requests);
        }
        let picture = ui.available_rect_before_wrap();
        egui::CentralPanel::no_frame().show(ui, |ui| self.show_picture(ui, picker, &mut requests));
        self.show_floating(ui.ctx(), picture, &mut requests);
        self.grant_all(ui, &mut requests);
    }

    fn grant_all(&mut self, ui: &Ui, requests: &mut Vec<Request>) {
        for request in requests.drain(..) {
            let outcome = self.grant(request);
            self.notices.report(outcome);
            ui.ctx().request_repaint();
        }
    }

    fn show_panels(&mut self, ui: &mut Ui, requests: &mut Vec<Request>) {
        let those = |test: fn(&Self, Command) -> bool| {
            Command::ALL.iter().copied().filter(|&command| test(self, command)).collect()
        };
        let commands = &mut Commands {
            available: those(Self::can_run),
            in_force: those(Self::is_on),
            bindings: &self.bindings,
            requests,
        };
        let (numbers, world_from_files, eye_height) = (self.numbers(), self.world_from_files(), self.eye_height());
        let (mut chosen_height, node_of_timeline) = (eye_height, self.node_of_timeline());
        let Self { document, panels, settings, screen, draft, .. } = self;
        Panel::top("menus").show(ui, |ui| menus::show(ui, &self.config.recent, commands));
        Panel::bottom("status").show(ui, |ui| {
            statistics::status_bar(ui, screen, settings, &document.scene, self.awaited, self.saving.is_some())
        });
        if let Some(id) = node_of_timeline.filter(|_| draft.is_none()) {
            let shown = Panel::bottom("timeline").show(ui, |ui| timeline::show(ui, &mut document.scene, id, commands));
            self.notices.report(shown.inner);
        }
        Panel::left("outliner").default_size(200.0).show(ui, |ui| {
            let listing = Listing {
                document,
                selection: &self.selection,
                can_choose: draft.is_none(),
                is_typing: self.was_typing,
            };
            panels.outliner.show(ui, &listing, commands);
        });
        Panel::right("details").default_size(320.0).show(ui, |ui| {
            panels::tabs(ui, &mut panels.tab, self.mode);
            ScrollArea::both().auto_shrink(false).show(ui, |ui| {
                let scene = &mut document.scene;
                let outcome = match (panels.tab, self.mode) {
                    // The scene must stay as it is under a preview.
                    (Tab::Rendering, _) => rendering::show(ui, settings, draft.is_none().then_some(scene), commands),
                    (Tab::Statistics, _) => return statistics::show(ui, screen),
                    (Tab::Display, _) | (Tab::Tools, Mode::Sun) => {
                        let scene = draft.is_none().then_some(scene);
                        display::show(ui, &mut self.drawing.lights, &mut chosen_height, scene, commands)
                    }
                    (Tab::Tools, Mode::Measure) => {
                        measurements::show(ui, scene, &mut self.measuring, numbers, commands)
                    }
                    (Tab::Tools, Mode::Section) => {
                        let step = widgets::step_for(self.rig.reach);
                        sections::show(ui, scene, &mut self.cutter, (world_from_files, step), commands)
                    }
                    (Tab::Tools, Mode::Select)
                        if self.selection.latest().is_some() && self.selection.node().is_none() =>
                    {
                        let facts = self.derived.facts.as_ref().and_then(|(_, facts)| facts.as_ref());
                        return part::show(ui, scene, &self.selection, facts, numbers, commands);
                    }
                    (Tab::Tools, Mode::Select) => {
                        let (attach_rule, typed) = (&mut self.attach_rule, &mut panels.typed);
                        Inspector { scene, reach: self.rig.reach, attach_rule, typed, commands }
                            .show(ui, self.selection.node())
                    }
                    (Tab::Tools, Mode::Foliage) => brushes::foliage(ui, scene, &mut self.brushes, commands),
                    (Tab::Tools, Mode::Sculpt) => return brushes::sculpt(ui, &mut self.brushes, commands),
                    (Tab::Tools, Mode::Modelling) => return modelling::show(ui, draft.as_mut(), commands),
                };
                self.notices.report(outcome);
            });
        });
        // A note that was made under another tab has no field to wait for.
        self.measuring.awaits_note = false;
        self.eye_height = if chosen_height == eye_height { self.eye_height } else { Some(chosen_height) };
        let now = self.eye_height();
        if let Steering::Walk(before) = self.rig.steering
            && before != now
        {
            self.rig.start_walking(self.rig.camera.eye + scree::glam::DVec3::Y * (now - before), now);
        }
    }

    fn show_picture(&mut self, ui: &mut Ui, picker: Picker, requests: &mut Vec<Request>) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        self.screen.rect = Some(rect).filter(Rect::is_positive);
        let painter = ui.painter_at(rect);
        if self.settings.transparent_background {
            checkers(&painter, rect);
        }
        for &layer in &self.screen.layers {
            painter.image(layer, rect, Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0)), Color32::WHITE);
        }
        if !rect.is_positive() {
            return;
        }
        let mut unheard = Vec::new();
        let (scene, rig, mode, requests) = match self.job.as_mut().and_then(|job| job.stand_in.as_mut()) {
            Some(stand_in) => (&mut stand_in.scene, &mut stand_in.rig, Mode::Select, &mut unheard),
            None => (&mut self.document.scene, &mut self.rig, self.mode, requests),
        };
        let mut hand = Hand {
            pointer: &mut self.pointer,
            scene,
            rig,
            gizmo: &self.gizmo,
            brushes: &mut self.brushes,
            draft: self.draft.as_mut(),
            mode,
            measuring: &mut self.measuring,
            selection: &self.selection,
            cutter: self.cutter,
            awaits_node: self.awaited.is_some(),
            time_step: self.time_step,
            requests,
        };
        self.notices.report(hand.follow(ui, &response, picker));
        let sight = Sight { camera: hand.rig.camera, rect };
        overlay::paint(hand.scene, self.selection.node(), self.settings.frozen_camera, &sight, &painter);
        hand.paint_gizmo(&response, &sight, &painter);
        if !self.has_stand_in() {
            self.show_marks(ui, &sight, &painter);
        }
    }

    fn show_marks(&mut self, ui: &Ui, sight: &Sight, painter: &Painter) {
        let scene = &self.document.scene;
        // It shows where a part is that others hide.
        if let Some((_, Some(facts))) = self.derived.facts.as_ref().filter(|_| self.mode == Mode::Select) {
            sight.bounds(painter, facts.bounds, (1.0, Color32::from_rgba_unmultiplied(255, 160, 25, 90)).into());
        }
        if let Some(cutter) =
            self.cutter.filter(|_| self.mode == Mode::Section).and_then(|own| scene.settings().cutters.get(own))
        {
            marks::cutter(cutter, 0.7 * sight.camera.height_at(self.rig.reach), sight, painter);
        }
        if self.mode == Mode::Sun {
            sun::paint(self.settings.lighting.sun_direction.as_dvec3(), sight, painter);
        }
        marks::measurements(scene, &self.measuring, self.numbers(), sight, painter);
        if self.panels.are_hidden {
            return;
        }
        if !self.panels.lacks_scale_bar && !self.rig.steering.looks_around() {
            marks::scale_bar(self.rig.pivot, scene.settings().unit, sight, painter);
        }
        if let Some(side) = axis_widget::show(ui, sight, &self.world_from_files()) {
            let outcome = self.look_from(side);
            self.notices.report(outcome);
        }
    }

    /// What lies over the picture.
    fn show_floating(&mut self, context: &egui::Context, picture: Rect, requests: &mut Vec<Request>) {
        rendering::legend(context, picture, self.settings.debug_view, |share| {
            let ([low, high], world_from_files) = (self.settings.heights, self.world_from_files());
            let in_file = world_from_files
                .inverse()
                .transform_point3(self.bounds().center().with_y(low + (high - low) * f64::from(share)));
            self.numbers().number((Up::of(&world_from_files).turn() * in_file).y)
        });
        let job = self.job.as_ref().map(|job| (job.label.as_str(), job.task.progress()));
        requests.extend(dialogs::notices(context, picture, job, &mut self.notices));
        self.panels.help.show(context, &self.bindings, &self.config.bindings_file());
        requests.extend(dialogs::show(context, &mut self.dialog, &self.document.name));
    }
}

/// What shows through a transparent background.
fn checkers(painter: &Painter, rect: Rect) {
    const SIDE: f32 = 16.0;
    painter.rect_filled(rect, 0.0, Color32::from_gray(110));
    let [columns, rows] = [rect.width(), rect.height()].map(|length| (length / SIDE).ceil() as u32);
    for (column, row) in (0..rows).flat_map(|row| (row % 2..columns).step_by(2).map(move |column| (column, row))) {
        let corner = rect.min + egui::vec2(column as f32, row as f32) * SIDE;
        painter.rect_filled(Rect::from_min_size(corner, [SIDE; 2].into()), 0.0, Color32::from_gray(130));
    }
}
