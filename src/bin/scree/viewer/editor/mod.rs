//! All that the viewer knows apart from its window and its GPU, and one frame of it. Only this folder sees it whole.

mod actions;
mod files;
mod keyboard;
mod layout;
mod stand_in;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use egui::{Context, Key, Rect, Ui};
use scree::glam::DVec3;
use scree::scene::{AttachRule, NodeId, Scene, Target};
use scree::{Camera, ViewSettings};

use files::Job;

use super::core::bindings::Bindings;
use super::core::config::Config;
use super::core::document::{Document, name_of};
use super::core::mode::{Awaited, Mode};
use super::core::notices::{Notices, Weight};
use super::core::rig::Rig;
use super::core::screen::{Picker, Screen};
use super::panels::{Dialog, Panels};
use super::tools::brush::Brushes;
use super::tools::gizmo::Gizmo;
use super::tools::modelling::Draft;
use super::tools::pointer::Pointer;
use crate::arguments::Drawing;
use crate::terminal;

/// A slow frame does not make things jump further than in this many seconds.
const LONGEST_STEP: f64 = 0.25;

pub struct Editor {
    pub document: Document,
    pub selection: Option<NodeId>,
    pub awaited: Option<Awaited>,
    pub attach_rule: AttachRule,
    pub mode: Mode,
    pub rig: Rig,
    pub settings: ViewSettings,
    pub drawing: Drawing,
    pub config: Config,
    pub bindings: Bindings,
    pub job: Option<Job>,
    pub draft: Option<Draft>,
    pub gizmo: Gizmo,
    pub brushes: Brushes,
    pub pointer: Pointer,
    /// The keys that are held to fly, each with its direction.
    pub flight: Vec<(Key, DVec3)>,
    /// Whether a field had the keyboard when the frame before ended. Escape takes it away before the next one starts.
    pub was_typing: bool,
    pub panels: Panels,
    pub dialog: Option<Dialog>,
    pub notices: Notices,
    pub screen: Screen,
    /// Seconds since the start, and since the frame before.
    pub time: f64,
    pub time_step: f64,
}

impl Editor {
    pub fn new(drawing: Drawing, config: Config) -> Self {
        let mut editor = Self {
            document: Document::empty(),
            selection: None,
            awaited: None,
            attach_rule: AttachRule::KeepWorld,
            mode: Mode::Select,
            rig: Rig::default(),
            settings: ViewSettings::default(),
            drawing,
            config,
            bindings: Bindings::default(),
            job: None,
            draft: None,
            gizmo: Gizmo::default(),
            brushes: Brushes::default(),
            pointer: Pointer::default(),
            flight: Vec::new(),
            was_typing: false,
            panels: Panels::default(),
            dialog: None,
            notices: Notices::default(),
            screen: Screen::default(),
            time: 0.0,
            time_step: 0.0,
        };
        editor.reload_bindings();
        editor
    }

    pub fn reload_bindings(&mut self) {
        let bindings = Bindings::load(&self.config.bindings_file());
        if bindings != self.bindings {
            bindings.problems.iter().for_each(|problem| log::warn!("{problem}"));
            self.bindings = bindings;
        }
    }

    pub fn title(&self) -> String {
        let selection =
            self.selection.map_or(String::new(), |node| format!(" - {}", name_of(&self.document.scene, node)));
        let title =
            format!("{}{}{selection} - Scree", self.document.name, if self.document.is_unsaved() { "*" } else { "" });
        title.replace(char::is_control, " ")
    }

    pub fn aspect(&self) -> f64 {
        self.screen.rect.filter(Rect::is_positive).map_or(1.5, |rect| rect.aspect_ratio().into())
    }

    /// Whether a rough model shows in place of the document.
    pub fn has_stand_in(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.stand_in.is_some())
    }

    /// What the picture shows, and what steers its camera.
    pub fn shown(&mut self) -> (&mut Scene, &mut Rig) {
        match self.job.as_mut().and_then(|job| job.stand_in.as_mut()) {
            Some(stand_in) => (&mut stand_in.scene, &mut stand_in.rig),
            None => (&mut self.document.scene, &mut self.rig),
        }
    }

    pub fn camera(&self) -> Camera {
        self.job.as_ref().and_then(|job| job.stand_in.as_ref()).map_or(&self.rig, |stand_in| &stand_in.rig).camera
    }

    /// For a click on a node, or on nothing.
    pub fn choose(&mut self, clicked: Option<NodeId>) -> Result<()> {
        let scene = &mut self.document.scene;
        match (self.awaited.take(), self.selection, clicked) {
            (Some(Awaited::Parent), Some(child), Some(parent)) => scene.attach(child, parent, "", self.attach_rule)?,
            (Some(Awaited::Effector), Some(end), Some(target)) => {
                scene.change(end, |node| node.ik.iter_mut().for_each(|ik| ik.effector = Target::Node(target)))?
            }
            (Some(_), ..) => {}
            (None, ..) => self.selection = clicked,
        }
        Ok(())
    }

    pub fn show(&mut self, ui: &mut Ui, picker: Picker) {
        let context = ui.ctx().clone();
        // A drag in the picture, too, gives the keys back to the commands.
        context.options_mut(|options| options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses);
        (self.time, self.time_step) = context.input(|input| (input.time, f64::from(input.stable_dt).min(LONGEST_STEP)));
        let outcome = self.before_panels(&context);
        self.notices.report(outcome);
        self.lay_out(ui, picker);
        self.was_typing = context.text_edit_focused();
        let goes_on = self.was_typing || context.input(|input| input.pointer.any_down());
        self.notices.report(self.document.commit(goes_on));
        self.selection = self.selection.filter(|&node| self.document.scene.node(node).is_some());
        let stand_in = self.job.as_ref().and_then(|job| job.stand_in.as_ref());
        self.drawing
            .lights
            .follow(stand_in.map_or(&self.document.scene, |stand_in| &stand_in.scene), &mut self.settings);

        terminal::take_warnings().into_iter().for_each(|warning| self.notices.add(Weight::Warning, warning));
        let is_waiting = self.job.is_some() || self.draft.as_ref().is_some_and(Draft::is_working);
        let soon = (is_waiting || self.document.scene.is_baking_terrain()).then_some(0.1);
        let next = [self.notices.expire(self.time), soon, self.document.is_playing.then_some(0.0)];
        next.into_iter().flatten().for_each(|seconds| context.request_repaint_after(Duration::from_secs_f64(seconds)));
    }

    fn before_panels(&mut self, context: &Context) -> Result<()> {
        if context.input(|input| input.pointer.any_pressed()) {
            self.document.commit(false)?;
        }
        // Before anything else changes the scene, so that playing is told from editing.
        if self.document.is_playing {
            self.document.play(self.time_step)?;
        }
        self.read_keys(context)?;
        let dropped: Vec<PathBuf> =
            context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        if let Some((file, others)) = dropped.split_first() {
            others.iter().for_each(|other| {
                self.notices.add(Weight::Warning, format!("{}: drop one file at a time", other.display()))
            });
            self.dropped(file.clone(), context.input(|input| input.modifiers.shift))?;
        }
        self.finish_job()?;
        if let Some(node) = self.draft.as_mut().and_then(|draft| draft.update(&mut self.document)) {
            self.selection = Some(node);
        }
        let time = self.time;
        let (scene, rig) = self.shown();
        rig.update(scene, time);
        Ok(())
    }
}
