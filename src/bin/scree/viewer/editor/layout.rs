//! Lays the window out, hands each panel and tool its part of the state, and then does what they have asked for.

use egui::{Color32, Panel, Pos2, Rect, ScrollArea, Sense, Ui};

use super::Editor;
use crate::viewer::core::command::Command;
use crate::viewer::core::mode::Mode;
use crate::viewer::core::requests::{Commands, Request};
use crate::viewer::core::screen::Picker;
use crate::viewer::core::sight::Sight;
use crate::viewer::panels::inspector::Inspector;
use crate::viewer::panels::outliner::Listing;
use crate::viewer::panels::{self, Tab, brushes, dialogs, menus, modelling, rendering, statistics};
use crate::viewer::tools::overlay;
use crate::viewer::tools::pointer::Hand;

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
        let Self { document, panels, settings, screen, draft, .. } = self;
        Panel::top("menus").show(ui, |ui| menus::show(ui, &self.config.recent, commands));
        Panel::bottom("status")
            .show(ui, |ui| statistics::status_bar(ui, screen, settings, &document.scene, self.awaited));
        Panel::left("outliner").default_size(170.0).show(ui, |ui| {
            let listing = Listing {
                document,
                selection: self.selection,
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
                    (Tab::Tools, Mode::Select) => {
                        let (attach_rule, typed) = (&mut self.attach_rule, &mut panels.typed);
                        Inspector { scene, reach: self.rig.reach, attach_rule, typed, commands }
                            .show(ui, self.selection)
                    }
                    (Tab::Tools, Mode::Foliage) => brushes::foliage(ui, scene, &mut self.brushes, commands),
                    (Tab::Tools, Mode::Sculpt) => return brushes::sculpt(ui, &mut self.brushes, commands),
                    (Tab::Tools, Mode::Modelling) => return modelling::show(ui, draft.as_mut(), commands),
                };
                self.notices.report(outcome);
            });
        });
    }

    fn show_picture(&mut self, ui: &mut Ui, picker: Picker, requests: &mut Vec<Request>) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        self.screen.rect = Some(rect).filter(Rect::is_positive);
        let painter = ui.painter_at(rect);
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
            selection: self.selection,
            awaits_node: self.awaited.is_some(),
            time_step: self.time_step,
            requests,
        };
        self.notices.report(hand.follow(ui, &response, picker));
        let sight = Sight { camera: hand.rig.camera, rect };
        overlay::paint(hand.scene, self.selection, self.settings.frozen_camera, &sight, &painter);
        hand.paint_gizmo(&response, &sight, &painter);
    }

    /// What lies over the picture.
    fn show_floating(&mut self, context: &egui::Context, picture: Rect, requests: &mut Vec<Request>) {
        rendering::legend(context, picture, self.settings.debug_view);
        let job = self.job.as_ref().map(|job| (job.label.as_str(), job.task.progress()));
        requests.extend(dialogs::notices(context, picture, job, &mut self.notices));
        self.panels.help.show(context, &self.bindings, &self.config.bindings_file());
        requests.extend(dialogs::show(context, &mut self.dialog, &self.document.name));
    }
}
