//! All that the viewer knows apart from its window and its GPU, and one frame of it. Only this folder sees it whole.

mod actions;
mod exports;
mod files;
mod jobs;
mod keyboard;
mod layout;
mod render_command;
mod review;
mod saving;
mod stand_in;
mod views;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use egui::{Context, Key, Rect, Ui};
use scree::glam::{DAffine3, DVec3};
use scree::scene::{AttachRule, NodeId, PartFacts, Scene, Target};
use scree::{Bounds, Camera, ViewSettings};

use jobs::Job;
use saving::Saving;

use super::core::backlog::Backlog;
use super::core::bindings::Bindings;
use super::core::config::Config;
use super::core::document::Document;
use super::core::mode::{Awaited, Mode};
use super::core::notices::{Notices, Weight};
use super::core::rig::{self, Recording, Rig};
use super::core::screen::{Picker, Screen};
use super::core::selection::{Item, Selection};
use super::panels::{Dialog, Panels, timeline};
use super::tools::brush::Brushes;
use super::tools::gizmo::Gizmo;
use super::tools::measuring::Measuring;
use super::tools::modelling::Draft;
use super::tools::pointer::Pointer;
use super::tools::walking;
use crate::arguments::Drawing;
use crate::survey::axes;
use crate::survey::numbers::Numbers;
use crate::terminal;

/// A slow frame does not make things jump further than in this many seconds.
const LONGEST_STEP: f64 = 0.25;

/// What takes a walk over the whole scene, kept until that changes.
#[derive(Default)]
struct Derived {
    revision: u64,
    bounds: OnceCell<Bounds>,
    world_from_files: OnceCell<DAffine3>,
    first_with_clips: OnceCell<Option<NodeId>>,
    /// Of the latest part that was selected.
    facts: Option<(Item, Option<PartFacts>)>,
}

pub struct Editor {
    pub document: Document,
    derived: Derived,
    pub selection: Selection,
    /// The number of the cutter that has the handles.
    pub cutter: Option<usize>,
    pub measuring: Measuring,
    /// For walking, if the user has set it.
    pub eye_height: Option<f64>,
    /// The number of the one that was last gone to.
    bookmark: Option<usize>,
    pub awaited: Option<Awaited>,
    pub attach_rule: AttachRule,
    pub mode: Mode,
    pub rig: Rig,
    recording: Option<Recording>,
    pub settings: ViewSettings,
    pub drawing: Drawing,
    pub config: Config,
    pub bindings: Bindings,
    pub job: Option<Job>,
    pub saving: Option<Saving>,
    pub draft: Option<Draft>,
    pub gizmo: Gizmo,
    pub brushes: Brushes,
    pub pointer: Pointer,
    /// The keys that are held to fly, each with its direction.
    pub flight: Vec<(Key, DVec3)>,
    /// Whether a field had the keyboard when the frame before ended. Escape takes it away before the next one starts.
    pub was_typing: bool,
    backlog: Backlog,
    pub panels: Panels,
    pub dialog: Option<Dialog>,
    pub notices: Notices,
    pub screen: Screen,
    /// Seconds since the start, and since the frame before.
    pub time: f64,
    pub time_step: f64,
}

impl Editor {
    pub fn new(mut drawing: Drawing, config: Config) -> Self {
        drawing.is_for_window = true;
        let mut editor = Self {
            document: Document::empty(),
            derived: Derived::default(),
            selection: Selection::default(),
            cutter: None,
            measuring: Measuring::default(),
            eye_height: None,
            bookmark: None,
            awaited: None,
            attach_rule: AttachRule::KeepWorld,
            mode: Mode::Select,
            rig: Rig::default(),
            recording: None,
            settings: ViewSettings::default(),
            drawing,
            config,
            bindings: Bindings::default(),
            job: None,
            saving: None,
            draft: None,
            gizmo: Gizmo::default(),
            brushes: Brushes::default(),
            pointer: Pointer::default(),
            flight: Vec::new(),
            was_typing: false,
            backlog: Backlog::default(),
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
            self.selection.latest().map_or(String::new(), |item| format!(" - {}", item.name(&self.document.scene)));
        let title =
            format!("{}{}{selection} - Scree", self.document.name, if self.document.is_unsaved() { "*" } else { "" });
        title.replace(char::is_control, " ")
    }

    pub fn aspect(&self) -> f64 {
        self.screen.rect.filter(Rect::is_positive).map_or(1.5, |rect| rect.aspect_ratio().into())
    }

    fn bounds(&self) -> Bounds {
        *self.derived.bounds.get_or_init(|| self.document.scene.bounds())
    }

    fn world_from_files(&self) -> DAffine3 {
        *self.derived.world_from_files.get_or_init(|| axes::world_from_files(&self.document.scene))
    }

    /// The node that the timeline is of: the selected one, or else the first whose mesh has clips.
    fn node_of_timeline(&self) -> Option<NodeId> {
        let scene = &self.document.scene;
        let has_clips = |id: &NodeId| timeline::asset_with_clips(scene, *id).is_some();
        let first = || *self.derived.first_with_clips.get_or_init(|| scene.nodes().find(has_clips));
        self.selection.latest().map(|item| item.node).filter(has_clips).or_else(first)
    }

    fn numbers(&self) -> Numbers {
        Numbers::new(self.bounds().size().max_element(), self.document.scene.settings().unit)
    }

    /// Brings what follows from the scene and the selection up to date. While it plays or is dragged, some of that lags.
    fn derive(&mut self, is_in_gesture: bool) {
        let scene = &self.document.scene;
        self.selection.prune(scene);
        let count = scene.settings().cutters.len();
        self.cutter = self.cutter.filter(|&number| number < count).or(count.checked_sub(1));
        if self.derived.revision != self.document.revision && !is_in_gesture {
            self.derived = Derived { revision: self.document.revision, ..Derived::default() };
        }
        let latest = self.selection.latest();
        if self.derived.facts.as_ref().map(|(item, _)| *item) != latest {
            let facts = latest.and_then(|item| Some(scene.part_facts(item.node, item.part?)));
            self.derived.facts = latest.zip(Some(facts.and_then(|facts| self.notices.report(facts)?)));
        }
    }

    /// Takes out of a frame's input the keys that must wait for a later one.
    pub fn admit(&mut self, events: &mut Vec<egui::Event>) {
        let shows_panels = !self.panels.are_hidden && !self.has_stand_in();
        let awaits_field = self.dialog.as_ref().is_some_and(Dialog::awaits_focus)
            || (shows_panels && self.panels.outliner.takes_focus)
            || (shows_panels && self.measuring.awaits_note);
        self.backlog.admit(events, self.was_typing, awaits_field);
    }

    /// Whether a rough model shows in place of the document.
    pub fn has_stand_in(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.stand_in.is_some())
    }

    /// Whether a file is being opened in place of an empty scene, and has no preview so far.
    pub fn has_nothing_to_show_yet(&self) -> bool {
        let is_opening = self.job.as_ref().is_some_and(|job| job.coming.is_some());
        is_opening && !self.has_stand_in() && self.document.scene.nodes().next().is_none()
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

    /// For a click on a node or a part, or on nothing.
    pub fn choose(&mut self, clicked: Option<Item>) -> Result<()> {
        let scene = &mut self.document.scene;
        match (self.awaited.take(), self.selection.node(), clicked.map(|item| item.node)) {
            (Some(Awaited::Parent), Some(child), Some(parent)) => scene.attach(child, parent, "", self.attach_rule)?,
            (Some(Awaited::Effector), Some(end), Some(target)) => {
                scene.change(end, |node| node.ik.iter_mut().for_each(|ik| ik.effector = Target::Node(target)))?
            }
            (Some(_), ..) => {}
            (None, ..) => self.selection = clicked.into_iter().collect(),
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
        self.derive(self.was_typing || context.input(|input| input.pointer.any_down()));
        self.lay_out(ui, picker);
        self.was_typing = context.text_edit_focused();
        let goes_on = self.was_typing || context.input(|input| input.pointer.any_down());
        self.notices.report(self.document.commit(goes_on));
        self.derive(goes_on);
        match self.job.as_ref().and_then(|job| job.stand_in.as_ref()) {
            Some(stand_in) => self.drawing.lights.follow(&stand_in.scene, &OnceCell::new(), &mut self.settings),
            None => self.drawing.lights.follow(&self.document.scene, &self.derived.bounds, &mut self.settings),
        }
        self.screen.copied.take().into_iter().for_each(|text| context.copy_text(text));

        terminal::take_warnings().into_iter().for_each(|warning| self.notices.add(Weight::Warning, warning));
        let is_waiting =
            self.job.is_some() || self.saving.is_some() || self.draft.as_ref().is_some_and(Draft::is_working);
        let soon = (is_waiting || self.document.scene.is_baking_terrain()).then_some(0.1);
        let next = [
            self.notices.expire(self.time),
            soon,
            (self.document.is_playing || !self.backlog.is_empty()).then_some(0.0),
        ];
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
        self.finish_saving()?;
        self.finish_job()?;
        if let Some(node) = self.draft.as_mut().and_then(|draft| draft.update(&mut self.document)) {
            self.selection.set(node);
        }
        if let Some(recording) = &mut self.recording {
            recording.update(&self.rig.camera, self.time);
        }
        let (scene, rig) = self.shown();
        rig::follow_node(scene, rig);
        walking::follow_ground(scene, rig)
    }
}
