//! The commands for where the scene is seen from, and how it looks.

use anyhow::{Context, Result};
use scree::glam::Vec3;
use scree::scene::{Bookmark, NodeId};
use scree::{Camera, DebugView, Projection, Sky};

use super::Editor;
use crate::arguments::Background;
use crate::survey::axes::{Side, Up};
use crate::viewer::core::command::Command::{self, *};
use crate::viewer::core::document::free_name;
use crate::viewer::core::mode::Mode;
use crate::viewer::core::notices::Weight;
use crate::viewer::core::rig::Steering;
use crate::viewer::panels::display::{BACKGROUNDS, LOOKS, SIDES, UP_AXES};
use crate::viewer::tools::walking;

/// What a command of a list stands for. Each list of values is in the order of its commands.
fn meaning<T: Copy>(command: Command, commands: &[Command], values: &[T]) -> Option<T> {
    Some(values[commands.iter().position(|&own| own == command)?])
}

fn side_of(command: Command) -> Option<Side> {
    meaning(command, SIDES, &Side::NAMES.map(|(_, side)| side))
}

fn look_of(command: Command) -> Option<DebugView> {
    meaning(
        command,
        LOOKS,
        &[DebugView::Lit, DebugView::Albedo, DebugView::Clay, DebugView::Height, DebugView::Wireframe],
    )
}

fn background_of(command: Command) -> Option<Background> {
    meaning(
        command,
        BACKGROUNDS,
        &[Background::Studio, Background::Sky, Background::Color(Vec3::ONE), Background::Transparent],
    )
}

fn up_of(command: Command) -> Option<Up> {
    meaning(command, UP_AXES, &Up::ALL)
}

impl Editor {
    /// None for a command that is not one of these.
    pub(super) fn can_view(&self, command: Command) -> Option<bool> {
        let (scene, is_free) = (&self.document.scene, self.draft.is_none());
        Some(match command {
            FrameSelection => self.selection.latest().is_some(),
            AddBookmark => is_free,
            NextBookmark => !scene.settings().bookmarks.is_empty(),
            SunMode => is_free,
            ResetSun => self.drawing.lights.sun.is_some(),
            _ if up_of(command).is_some() => is_free && self.node_to_stand().is_some(),
            FrameAll | Orthographic | WalkCamera | Edges | GroundGrid | ScaleBar => true,
            _ => (side_of(command).is_some() || look_of(command).is_some() || background_of(command).is_some())
                .then_some(true)?,
        })
    }

    pub(super) fn is_on_in_view(&self, command: Command) -> bool {
        let (settings, lights) = (&self.settings, &self.drawing.lights);
        let usual = if settings.lighting.sky == Sky::Studio { Background::Studio } else { Background::Sky };
        let kind = |background: Background| std::mem::discriminant(&background);
        let up = || self.node_to_stand().map(|node| Up::of(&self.document.scene.world_from_file(Some(node))));
        match command {
            Orthographic => matches!(self.rig.camera.projection, Projection::Orthographic { .. }),
            WalkCamera => matches!(self.rig.steering, Steering::Walk(_)),
            Edges => settings.edges,
            GroundGrid => lights.ground_grid,
            ScaleBar => !self.panels.lacks_scale_bar,
            SunMode => self.mode == Mode::Sun,
            _ => {
                look_of(command) == Some(settings.debug_view)
                    || background_of(command).map(kind) == Some(kind(lights.background.unwrap_or(usual)))
                    || up_of(command).is_some_and(|own| Some(own) == up())
            }
        }
    }

    pub(super) fn view(&mut self, command: Command) -> Result<()> {
        match command {
            FrameAll => self.frame(self.rig.camera, &[])?,
            FrameSelection => self.frame_selection(self.rig.camera)?,
            Orthographic => self.rig.switch_projection(),
            WalkCamera => {
                let eye_height = self.eye_height();
                walking::start(&self.document.scene, &mut self.rig, eye_height)?
            }
            AddBookmark => self.add_bookmark()?,
            NextBookmark => {
                let bookmarks = &self.document.scene.settings().bookmarks;
                let next = *self.bookmark.insert(self.bookmark.map_or(0, |number| (number + 1) % bookmarks.len()));
                self.rig.go_to(bookmarks[next].camera);
            }
            Edges => self.settings.edges ^= true,
            GroundGrid => self.drawing.lights.ground_grid ^= true,
            ScaleBar => self.panels.lacks_scale_bar ^= true,
            SunMode if self.mode == Mode::Sun => self.enter(Mode::Select),
            SunMode => self.enter(Mode::Sun),
            ResetSun => self.drawing.lights.sun = None,
            _ => {
                self.settings.debug_view = look_of(command).unwrap_or(self.settings.debug_view);
                self.drawing.lights.background = background_of(command).or(self.drawing.lights.background);
                side_of(command).map_or(Ok(()), |side| self.look_from(side))?;
                up_of(command).map_or(Ok(()), |up| self.stand_on(up))?;
            }
        }
        Ok(())
    }

    pub(super) fn eye_height(&self) -> f64 {
        self.eye_height.unwrap_or_else(|| walking::usual_eye_height(&self.document.scene))
    }

    /// Looking the way of `camera`. An empty list stands for all that shows.
    pub(super) fn frame(&mut self, camera: Camera, only: &[(NodeId, Option<usize>)]) -> Result<()> {
        let scene = &self.document.scene;
        // What has no surface is looked at from as far as before.
        let middle = only
            .first()
            .and_then(|&(node, _)| scene.world_transform(node))
            .map_or(self.rig.pivot, |own| own.translation);
        let mut around = camera;
        around.eye = middle + (camera.eye - camera.target).normalize() * self.rig.reach;
        around.target = middle;
        around.near = self.rig.camera.near;
        self.rig.go_to(scene.frame(camera, self.aspect(), only)?.unwrap_or(around));
        Ok(())
    }

    fn frame_selection(&mut self, camera: Camera) -> Result<()> {
        self.frame(camera, &Vec::from_iter(self.selection.items().map(|item| (item.node, item.part))))
    }

    pub(super) fn look_from(&mut self, side: Side) -> Result<()> {
        let mut camera = side.camera();
        camera.projection = self.rig.camera.projection;
        self.frame(camera, &[])
    }

    /// The selected one, or else the scene's only one.
    fn node_to_stand(&self) -> Option<NodeId> {
        let scene = &self.document.scene;
        let only = scene.roots().next().filter(|_| scene.roots().len() == 1);
        self.selection.latest().map(|item| item.node).or(only)
    }

    fn stand_on(&mut self, up: Up) -> Result<()> {
        let node = self.node_to_stand().context("nothing is selected")?;
        let is_all = self.document.scene.roots().eq([node]);
        self.document.change(|scene| {
            let before = scene.world_from_file(Some(node));
            up.stand(scene, node)?;
            // Sections and bookmarks keep their place on a model that is all of the scene.
            let turn = scene.world_from_file(Some(node)) * before.inverse();
            if is_all && turn.is_finite() {
                scene.change_settings(|settings| {
                    let turned = scree::scene::Transform::from(turn);
                    settings.cutters.iter_mut().for_each(|cutter| cutter.transform = turned * cutter.transform);
                    for camera in settings.bookmarks.iter_mut().map(|bookmark| &mut bookmark.camera) {
                        [camera.eye, camera.target] =
                            [camera.eye, camera.target].map(|point| turn.transform_point3(point));
                    }
                })?;
            }
            Ok(())
        })?;
        self.measuring.points.clear();
        if is_all { self.look_from(Side::Corner) } else { self.frame_selection(self.rig.camera) }
    }

    fn add_bookmark(&mut self) -> Result<()> {
        let scene = &mut self.document.scene;
        let name = free_name("view 1", |name| scene.settings().bookmarks.iter().any(|other| other.name == name));
        scene.change_settings(|settings| settings.bookmarks.push(Bookmark::new(&name, self.rig.camera)))?;
        self.notices.add(Weight::News, format!("Bookmarked as {name}. It can be renamed under Display."));
        Ok(())
    }
}
