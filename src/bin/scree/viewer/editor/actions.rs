//! What each command does, and when it can. Those for a review and for views have files of their own.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use scree::glam::{DVec3, UVec2};
use scree::scene::{AttachRule, Heightmap, Mobility, Node, NodeId, SpringArm, Target, TwoBoneIk};
use scree::{DebugView, Raster, Traversal};

use super::Editor;
use crate::viewer::core::command::Command;
use crate::viewer::core::document::forget_if_modelled;
use crate::viewer::core::mode::{Awaited, Mode};
use crate::viewer::core::notices::Weight;
use crate::viewer::core::requests::{Leave, Purpose, Request};
use crate::viewer::core::rig::{Recording, Steering};
use crate::viewer::core::selection::Item;
use crate::viewer::panels::Tab;
use crate::viewer::tools::gizmo::Tool;
use crate::viewer::tools::modelling::{Draft, Operation};

impl Editor {
    pub fn can_run(&self, command: Command) -> bool {
        use Command::*;
        let (scene, is_free) = (&self.document.scene, self.draft.is_none());
        let selected = self.selection.node().and_then(|node| scene.node(node));
        let is_loose = is_free && self.selection.node().is_some_and(|node| !scene.is_component(node));
        let has_parent = self.selection.latest().is_some_and(|item| item.parent(scene).is_some());
        let can_start_job = is_free && self.job.is_none();
        match command {
            _ if self.has_stand_in() => matches!(command, New | Open | OpenDemo | Screenshot | CancelJob | Quit),
            _ if let Some(can_run) = self.can_review(command).or_else(|| self.can_view(command)) => can_run,
            Undo => is_free && (self.document.can_undo() || !self.measuring.points.is_empty()),
            Redo => is_free && self.document.can_redo(),
            Duplicate | Attach => is_loose,
            Delete if self.mode == Mode::Section => self.can_run(RemoveSection),
            Delete => {
                let is_removable = |item: Item| item.part.is_none() && !scene.is_component(item.node);
                is_free && self.selection.latest().is_some() && self.selection.items().all(is_removable)
            }
            Detach => is_loose && has_parent,
            CancelJob => self.job.is_some(),
            AddSpringArm => is_free && selected.is_some_and(|node| node.spring_arm.is_none()),
            // It bends its parent and its grandparent.
            AddIk => {
                let is_chain = self.selection.node().is_some_and(|node| scene.ancestors(node).nth(2).is_some());
                is_free && is_chain && selected.is_some_and(|node| node.ik.is_none())
            }
            ReachFor => is_free && selected.is_some_and(|node| node.ik.is_some()),
            RemoveFoliageType => is_free && self.brushes.foliage_type(scene).is_some(),
            SelectParent => is_free && has_parent,
            ExportGlb => can_start_job && selected.is_some(),
            ExportProfile => can_start_job && self.cutter.is_some(),
            ExportMeasurements => !scene.settings().measurements.is_empty(),
            AddFile | SavePicture | SaveOrthophoto | Pack => can_start_job,
            AddFoliageType => is_free && selected.is_some_and(|node| node.mesh.is_some()),
            Play | Rewind => is_free && scene.is_animated(),
            FollowCamera => self.followable().next().is_some(),
            Scatter => can_start_job && selected.is_some() && self.brushes.foliage_type(scene).is_some(),
            Accept => self.draft.as_ref().is_some_and(|draft| draft.can_accept()),
            Save | SaveAs | AddNode | AddTerrain | SelectMode | FoliageMode | SculptMode => is_free,
            _ => Operation::of(command, 1.0)
                .is_none_or(|own| is_free && (own.is_shape() || selected.is_some_and(|node| node.mesh.is_some()))),
        }
    }

    /// Whether it stands for what is in force.
    pub fn is_on(&self, command: Command) -> bool {
        match command {
            Command::MoveTool => self.gizmo.tool == Tool::Move,
            Command::TurnTool => self.gizmo.tool == Tool::Turn,
            Command::ScaleTool => self.gizmo.tool == Tool::Scale,
            Command::SelectMode => self.mode == Mode::Select,
            Command::ModellingMode => self.mode == Mode::Modelling,
            Command::FoliageMode => self.mode == Mode::Foliage,
            Command::SculptMode => self.mode == Mode::Sculpt,
            Command::OrbitCamera => self.rig.steering == Steering::Orbit,
            Command::FlyCamera => self.rig.steering == Steering::Fly,
            Command::FollowCamera => matches!(self.rig.steering, Steering::Follow(_)),
            Command::Play => self.document.is_playing,
            Command::RecordPath => self.recording.is_some(),
            Command::FreezeCulling => self.settings.frozen_camera.is_some(),
            Command::Attach => self.awaited == Some(Awaited::Parent),
            Command::ReachFor => self.awaited == Some(Awaited::Effector),
            Command::Occlusion => self.settings.occlusion,
            Command::Shadows => self.settings.shadows.enabled,
            Command::AmbientOcclusion => self.settings.ambient_occlusion.enabled,
            Command::AntiAliasing => self.settings.anti_aliasing != scree::AntiAliasing::None,
            Command::AllOpaque => self.settings.all_opaque,
            Command::InvertBrush => self.brushes.is_inverted,
            Command::SmoothingBrush => self.brushes.smooths,
            Command::HidePanels => self.panels.are_hidden,
            Command::Help => self.panels.help.is_open,
            _ => self.is_on_in_review(command) || self.is_on_in_view(command),
        }
    }

    pub fn run(&mut self, command: Command) {
        if self.can_run(command) {
            let outcome = self.perform(command);
            self.notices.report(outcome);
        }
    }

    fn perform(&mut self, command: Command) -> Result<()> {
        use Command::*;
        let selected = self.selection.node().context("nothing is selected");
        match command {
            New => self.leave(Leave::New),
            Open => self.choose_file(Purpose::Open),
            OpenDemo => self.leave(Leave::Open(None)),
            AddFile => self.choose_file(Purpose::Add),
            Save => self.save_then(None)?,
            SaveAs => self.choose_file(Purpose::Save(None)),
            ExportGlb => self.choose_file(Purpose::Export),
            Screenshot => self.choose_file(Purpose::Screenshot),
            SavePicture | SaveOrthophoto => self.ask_for_picture(command == SaveOrthophoto)?,
            ExportMeasurements => self.choose_file(Purpose::Measurements),
            ExportProfile => self.choose_file(Purpose::Profile),
            Pack => self.choose_file(Purpose::Pack),
            CopyRenderLine => self.copy_render_command(),
            CancelJob => self.job = None,
            Quit => self.leave(Leave::Quit),

            Undo if self.measuring.points.pop().is_some() => {}
            Undo => self.document.undo()?,
            Redo => self.document.redo()?,
            AddNode => self.selection.set(self.document.scene.add(Node::named("node").at(self.rig.pivot))?),
            AddTerrain => self.add_terrain("terrain", Heightmap::from_fn(UVec2::splat(257), |_| 1 << 14)?)?,
            Duplicate => self.selection.set(self.document.change(|scene| Ok(scene.duplicate(selected?)?))?),
            Delete if self.mode == Mode::Section => self.review(RemoveSection)?,
            Delete => self.delete()?,
            Attach => self.awaited = Some(Awaited::Parent),
            Detach => self.document.scene.detach(selected?, AttachRule::KeepWorld)?,
            AddSpringArm => {
                let mut arm = SpringArm::default();
                (arm.length, arm.probe_radius) = (self.rig.reach / 2.0, self.rig.reach / 50.0);
                self.document.scene.change(selected?, |node| node.spring_arm = Some(arm.into()))?;
            }
            AddIk => {
                let (scene, end) = (&mut self.document.scene, selected?);
                let ik = TwoBoneIk::new(Target::Point(scene.world_transform(end).unwrap_or_default().translation));
                scene.change(end, |node| node.ik = Some(ik.into()))?;
            }
            ReachFor => self.awaited = Some(Awaited::Effector),
            SelectParent => {
                self.selection =
                    self.selection.latest().and_then(|item| item.parent(&self.document.scene)).into_iter().collect()
            }
            Cancel => self.cancel()?,
            MoveTool => self.gizmo.tool = Tool::Move,
            TurnTool => self.gizmo.tool = Tool::Turn,
            ScaleTool => self.gizmo.tool = Tool::Scale,
            SelectMode => self.enter(Mode::Select),
            ModellingMode => self.enter(Mode::Modelling),
            FoliageMode => self.enter(Mode::Foliage),
            SculptMode => self.enter(Mode::Sculpt),
            Play => self.document.is_playing ^= true,
            Rewind => self.document.rewind()?,

            Accept => self.accept_draft()?,
            Extrude | Subdivide | Displace | Weld | Simplify | EditTriangle | ProjectUvs | TransformUvs | BakeMaps
            | Convert | AddBox | AddSphere | AddCylinder | AddCone | AddTorus | AddPlane => {
                self.enter(Mode::Modelling);
                self.draft = Some(Draft::begin(command, &self.document.scene, self.selection.node(), &self.rig)?);
                self.document.is_playing = false;
            }

            SmallerBrush => self.brushes.radius = (self.brushes.radius / 1.25).max(1e-9),
            LargerBrush => self.brushes.radius = (self.brushes.radius * 1.25).min(1e9),
            InvertBrush => self.brushes.is_inverted ^= true,
            SmoothingBrush => self.brushes.smooths ^= true,
            AddFoliageType => {
                let mesh = self.document.scene.node(selected?).and_then(|node| node.mesh.clone()).unwrap_or_default();
                self.brushes.add_type(&mut self.document.scene, &mesh)?;
            }
            Scatter => self.scatter(selected?)?,
            RemoveFoliageType => {
                let name = self.brushes.foliage_type(&self.document.scene).unwrap_or_default();
                self.document.scene.remove_foliage_type(&name)?;
            }

            OrbitCamera => self.rig.steering = Steering::Orbit,
            FlyCamera => self.rig.steering = Steering::Fly,
            FollowCamera => self.follow_next(),
            FirstCamera => self.rig.go_to(self.rig.first),
            RecordPath => self.record_or_stop()?,
            // They act for as long as their keys are held.
            FlyForward | FlyBack | FlyLeft | FlyRight | FlyUp | FlyDown => {}

            NextView => self.settings.debug_view = after(self.settings.debug_view, DebugView::ALL),
            PreviousView => {
                self.settings.debug_view =
                    after(self.settings.debug_view, &DebugView::ALL.iter().rev().copied().collect::<Vec<_>>())
            }
            MoreDetail if self.settings.error_px <= 0.125 => self.settings.error_px = 0.0,
            MoreDetail => self.settings.error_px /= 2.0,
            LessDetail => self.settings.error_px = (2.0 * self.settings.error_px).clamp(0.125, 64.0),
            NextTraversal => {
                self.settings.traversal = after(self.settings.traversal, &[Traversal::Persistent, Traversal::Levels])
            }
            NextRasteriser => {
                self.settings.raster = after(self.settings.raster, &[Raster::Auto, Raster::Software, Raster::Hardware])
            }
            Occlusion => self.settings.occlusion ^= true,
            Shadows => self.settings.shadows.enabled ^= true,
            AmbientOcclusion => self.settings.ambient_occlusion.enabled ^= true,
            AntiAliasing => {
                let both = [scree::AntiAliasing::None, scree::AntiAliasing::Temporal];
                self.settings.anti_aliasing = after(self.settings.anti_aliasing, &both)
            }
            AllOpaque => self.settings.all_opaque ^= true,
            NextTab => {
                self.panels.tab = after(self.panels.tab, &[Tab::Tools, Tab::Display, Tab::Rendering, Tab::Statistics])
            }
            FreezeCulling => self.settings.frozen_camera = self.settings.frozen_camera.xor(Some(self.rig.camera)),
            RestartDevice => self.screen.restarts_device = true,
            HidePanels => self.panels.are_hidden ^= true,
            Help => self.panels.help.is_open ^= true,
            _ if self.can_review(command).is_some() => self.review(command)?,
            _ => self.view(command)?,
        }
        Ok(())
    }

    pub(super) fn grant(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Run(command) => self.run(command),
            Request::Choose(item) => self.choose(item)?,
            Request::Toggle(item) => self.selection.toggle(item),
            Request::Select(selection) => self.selection = selection,
            Request::GoTo(camera) => self.rig.go_to(camera),
            Request::PutSun(direction) => self.drawing.lights.sun = Some(direction),
            Request::ChooseFile(purpose) => self.choose_file(purpose),
            Request::Leave(leave) => self.leave(leave),
            Request::SaveAndLeave(leave) => self.save_then(Some(leave))?,
            Request::DiscardAndLeave(leave) => self.leave_now(leave),
            Request::UseFile(purpose, file) => self.use_file(purpose, file)?,
        }
        Ok(())
    }

    pub(super) fn accept_draft(&mut self) -> Result<()> {
        let draft = self.draft.take_if(|draft| draft.can_accept()).context("the modelling has no result to keep")?;
        self.selection.set(draft.accept(&mut self.document)?);
        Ok(())
    }

    fn delete(&mut self) -> Result<()> {
        let scene = &mut self.document.scene;
        let meshes: BTreeSet<String> =
            self.selection.whole_nodes(scene).into_iter().filter_map(|id| scene.node(id)?.mesh.clone()).collect();
        for item in self.selection.items() {
            // It may have gone with its parent.
            if item.exists(scene) {
                scene.remove(item.node)?;
            }
        }
        meshes.iter().for_each(|mesh| forget_if_modelled(scene, mesh));
        Ok(())
    }

    /// In a snapshot, since each plant is a trace.
    fn scatter(&mut self, base: NodeId) -> Result<()> {
        self.document.commit(false)?;
        let (name, area, seed) = self.brushes.plan_scatter(&self.document.scene, base)?;
        let (mut snapshot, revision) = (self.document.scene.snapshot(), self.document.revision);
        self.start("Scattering".to_owned(), move |_| {
            let count = snapshot.scatter(&name, area, seed)?;
            Ok(move |editor: &mut Self| {
                anyhow::ensure!(editor.document.revision == revision, "the scene was edited meanwhile; scatter again");
                editor.document.change(|scene| Ok(scene.adopt_plants(&name, &snapshot)?))?;
                editor.notices.add(Weight::News, format!("Scattered {count} plants."));
                Ok(())
            })
        });
        Ok(())
    }

    fn copy_render_command(&mut self) {
        let line = self.render_command();
        self.notices.add(Weight::News, format!("Copied: {}", line.text()));
        if line.lacks_edits {
            self.notices
                .add(Weight::Warning, "The command lacks some edits. Save the scene, and copy it again.".to_owned());
        }
        self.screen.copied = Some(line.text());
    }

    pub(super) fn enter(&mut self, mode: Mode) {
        self.measuring.points.clear();
        // A drag that went on would change the scene under a preview.
        (self.mode, self.awaited, self.pointer) = (mode, None, Default::default());
        self.panels.show_tools();
    }

    /// One thing at a time, the most passing first.
    fn cancel(&mut self) -> Result<()> {
        let has_cancelled = std::mem::take(&mut self.panels.help.is_open)
            || self.awaited.take().is_some()
            || self.draft.take().is_some()
            || !std::mem::take(&mut self.measuring.points).is_empty()
            || !std::mem::take(&mut self.notices.0).is_empty();
        if !has_cancelled && matches!(self.mode, Mode::Measure | Mode::Section | Mode::Sun) {
            self.enter(Mode::Select);
        } else if !has_cancelled {
            self.selection.clear();
        }
        if self.draft.is_none() { self.document.drop_preview() } else { Ok(()) }
    }

    fn followable(&self) -> impl Iterator<Item = NodeId> {
        let (scene, own) = (&self.document.scene, self.document.scene.settings().camera_node);
        own.into_iter().chain(scene.spring_arms().filter(move |&arm| Some(arm) != own))
    }

    /// The one on the selection, or else each in turn.
    fn follow_next(&mut self) {
        let (all, scene) = (self.followable().collect::<Vec<_>>(), &self.document.scene);
        let now = all.iter().position(|&node| self.rig.steering == Steering::Follow(node));
        let on_selection =
            || all.iter().position(|&arm| scene.ancestors(arm).any(|node| Some(node) == self.selection.node()));
        let next = now.map(|now| (now + 1) % all.len()).or_else(on_selection).unwrap_or(0);
        self.rig.steering = all.get(next).map_or(Steering::Orbit, |&node| Steering::Follow(node));
    }

    fn record_or_stop(&mut self) -> Result<()> {
        anyhow::ensure!(self.draft.is_none(), "accept or cancel the modelling first");
        let Some(path) = self.recording.take().map(|recording| recording.finish(&self.rig.camera)) else {
            self.recording = Some(Recording::start(self.rig.camera, self.time));
            return Ok(());
        };
        let keys = path.keys().count();
        self.document.scene.change_settings(|settings| (settings.camera, settings.camera_node) = (Some(path), None))?;
        let news = format!("The scene's camera is now this path of {keys} keys. Save it, and `scree bench` plays it.");
        self.notices.add(Weight::News, news);
        Ok(())
    }

    /// About as wide as the view, with its middle at the pivot.
    pub fn add_terrain(&mut self, name: &str, heightmap: Heightmap) -> Result<()> {
        let width = 10f64.powf((3.0 * self.rig.reach).log10().round());
        let terrain = crate::content::terrain_of(heightmap, width);
        let middle = terrain.surface_at(Default::default()).map_or(DVec3::ZERO, |(point, _)| point);
        let mut node = Node::named(name).at(self.rig.pivot - middle);
        (node.terrain, node.mobility) = (Some(terrain.into()), Mobility::Static);
        self.selection.set(self.document.scene.add(node)?);
        Ok(())
    }
}

/// After the last comes the first.
fn after<T: Copy + PartialEq>(now: T, all: &[T]) -> T {
    all.iter().position(|&own| own == now).map_or(now, |index| all[(index + 1) % all.len()])
}
