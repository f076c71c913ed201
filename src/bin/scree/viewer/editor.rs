//! All that the viewer knows apart from its window and its GPU, and one frame of it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use egui::{Context, Key, Rect, Ui};
use scree::glam::{DVec2, DVec3};
use scree::scene::{AttachRule, NodeId, Target};
use scree::{Statistics, ViewSettings};

use super::bindings::Bindings;
use super::brush::Brushes;
use super::config::Config;
use super::document::Document;
use super::files::Job;
use super::gizmo::Gizmo;
use super::modelling::Draft;
use super::notices::{Notices, Weight};
use super::panels::{self, Dialog, Panels};
use super::pointer::Pointer;
use super::rig::Rig;
use crate::arguments::Drawing;
use crate::terminal;

/// A slow frame does not make things jump further than in this many seconds.
const LONGEST_STEP: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Select,
    Modelling,
    Foliage,
    Sculpt,
}

/// What the next node that is clicked becomes for the selected one.
#[derive(Clone, Copy, PartialEq)]
pub enum Awaited {
    Parent,
    Effector,
}

#[derive(Clone, Copy)]
pub struct Pick {
    pub node: Option<NodeId>,
    pub point: DVec3,
}

/// Tells what the latest picture shows at a place, from (0, 0) at its top left to (1, 1).
pub type Picker<'a> = &'a mut dyn FnMut(DVec2) -> Result<Option<Pick>>;

/// What passes between the editor and the window that draws for it.
#[derive(Default)]
pub struct Screen {
    /// Where the picture is.
    pub rect: Option<Rect>,
    /// The picture, and what goes over it.
    pub layers: Vec<egui::TextureId>,
    pub adapter: String,
    pub is_software: bool,
    pub pool_bytes: u64,
    pub instance_limit: Option<u64>,
    /// Of the latest frames, oldest first, each with its count of pixels.
    pub history: VecDeque<(Statistics, u32)>,
    /// By how much the picture's sides are divided just now.
    pub reduction: u32,
    pub screenshot: Option<PathBuf>,
    pub restarts_device: bool,
    pub quits: bool,
}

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
        let selection = self.selection.map_or(String::new(), |node| format!(" - {}", self.name_of(node)));
        let title =
            format!("{}{}{selection} - Scree", self.document.name, if self.document.is_unsaved() { "*" } else { "" });
        title.replace(char::is_control, " ")
    }

    pub fn name_of(&self, id: NodeId) -> String {
        let node = self.document.scene.node(id);
        let name = node.and_then(|node| Some(&node.name).filter(|name| !name.is_empty()).or(node.mesh.as_ref()));
        name.cloned().unwrap_or_else(|| format!("node {id}"))
    }

    pub fn aspect(&self) -> f64 {
        self.screen.rect.filter(Rect::is_positive).map_or(1.5, |rect| rect.aspect_ratio().into())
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
        panels::show(self, ui, picker);
        self.was_typing = context.text_edit_focused();
        let goes_on = self.was_typing || context.input(|input| input.pointer.any_down());
        self.notices.report(self.document.commit(goes_on));
        self.selection = self.selection.filter(|&node| self.document.scene.node(node).is_some());
        self.drawing.follow_lights(&self.document.scene, &mut self.settings.lighting);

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
        self.update_draft();
        self.rig.update(&self.document.scene, self.time);
        Ok(())
    }
}
