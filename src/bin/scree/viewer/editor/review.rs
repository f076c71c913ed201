//! The commands for parts, measurements and sections.

use anyhow::{Context, Result};
use scree::glam::{DQuat, DVec3};
use scree::scene::Cutter;
use scree::{Camera, Measure, Projection, Section};

use super::Editor;
use crate::viewer::core::command::Command::{self, *};
use crate::viewer::core::mode::Mode;
use crate::viewer::handling::rig::right;
use crate::viewer::tools::gizmo::Tool;
use crate::viewer::tools::visibility::{self, Veil};

fn measure_of(command: Command) -> Option<Measure> {
    Some(match command {
        MeasurePoint => Measure::Point,
        MeasureDistance => Measure::Distance,
        MeasurePath => Measure::Path,
        MeasureAngle => Measure::Angle,
        MeasureArea => Measure::Area,
        AddNote => Measure::Note,
        _ => return None,
    })
}

impl Editor {
    fn chosen_cutter(&self) -> Option<Cutter> {
        self.document.scene.settings().cutters.get(self.cutter?).copied()
    }

    /// None for a command that is not one of these.
    pub(super) fn can_review(&self, command: Command) -> Option<bool> {
        let can_run = match command {
            Hide | Isolate | Ghost | GhostOthers => self.selection.latest().is_some(),
            FinishMeasurement => self.measuring.can_finish(),
            FlipSection => self.chosen_cutter().is_some_and(|cutter| !cutter.is_box),
            FaceSection | RemoveSection | Sections => self.chosen_cutter().is_some(),
            Find | ShowAll | SnapToVertices | MeasureMode | SectionMode | CutLevel | CutUpright | CutBox => true,
            _ => measure_of(command).map(|_| true)?,
        };
        Some(can_run && self.draft.is_none())
    }

    pub(super) fn is_on_in_review(&self, command: Command) -> bool {
        let scene = &self.document.scene;
        match command {
            Hide => self.selection.latest().is_some_and(|item| item.is_hidden(scene)),
            Ghost => self.selection.latest().is_some_and(|item| item.is_ghost(scene)),
            MeasureMode => self.mode == Mode::Measure,
            SectionMode => self.mode == Mode::Section,
            SnapToVertices => self.measuring.snaps,
            Sections => !self.settings.sections.is_empty(),
            _ => self.mode == Mode::Measure && measure_of(command) == Some(self.measuring.measure),
        }
    }

    pub(super) fn review(&mut self, command: Command) -> Result<()> {
        let Self { document, selection, .. } = self;
        match command {
            Find => (self.panels.are_hidden, self.panels.outliner.takes_focus) = (false, true),
            Hide => document.change(|scene| Veil::Hidden.toggle(scene, selection))?,
            Ghost => document.change(|scene| Veil::Ghost.toggle(scene, selection))?,
            Isolate => document.change(|scene| Veil::Hidden.cover_the_rest(scene, selection))?,
            GhostOthers => document.change(|scene| Veil::Ghost.cover_the_rest(scene, selection))?,
            ShowAll => document.change(visibility::show_all)?,

            MeasureMode => self.enter(Mode::Measure),
            FinishMeasurement => self.measuring.finish(&mut document.scene)?,
            SnapToVertices => self.measuring.snaps ^= true,

            SectionMode => self.enter(Mode::Section),
            CutLevel | CutUpright | CutBox => self.add_cutter(command)?,
            FlipSection => self.change_cutters(|cutters, chosen| {
                cutters[chosen].transform.rotation *= DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0)
            })?,
            RemoveSection => self.change_cutters(|cutters, chosen| _ = cutters.remove(chosen))?,
            Sections => self.change_cutters(|cutters, _| {
                let were_on = cutters.iter().any(|cutter| cutter.is_on);
                cutters.iter_mut().for_each(|cutter| cutter.is_on = !were_on);
            })?,
            FaceSection => self.face_section()?,
            _ => {
                self.measuring.measure = measure_of(command).unwrap_or(self.measuring.measure);
                self.enter(Mode::Measure);
            }
        }
        Ok(())
    }

    fn change_cutters(&mut self, change: impl FnOnce(&mut Vec<Cutter>, usize)) -> Result<()> {
        let chosen = self.cutter.context("there is no section")?;
        Ok(self.document.scene.change_settings(|settings| change(&mut settings.cutters, chosen))?)
    }

    /// A plane goes through the pivot, and cuts away the side that the eye is on.
    fn add_cutter(&mut self, command: Command) -> Result<()> {
        let (bounds, pivot, to_eye) = (self.bounds(), self.rig.pivot, self.rig.camera.eye - self.rig.camera.target);
        let back = right(&self.rig.camera).cross(DVec3::Y);
        let along_axis = DVec3::AXES[back.abs().max_position()] * back.signum();
        let normal = if command == CutLevel { DVec3::Y * to_eye.y.signum() } else { along_axis };
        let size = if bounds.is_empty() { DVec3::splat(self.rig.reach) } else { bounds.size() };
        let cutter = match command {
            CutBox => {
                // As high as all of the scene, and no wider than the picture.
                let sides = (size * 0.7)
                    .min(DVec3::splat(0.6 * self.rig.camera.height_at(self.rig.reach)))
                    .with_y(1.02 * size.y);
                let middle = if bounds.is_empty() { pivot } else { pivot.with_y(bounds.center().y) };
                Cutter::cuboid(middle, sides.max(DVec3::splat(size.max_element().max(1e-9) / 1000.0)))
            }
            _ => Cutter::plane(Section::new(normal, normal.dot(pivot))?, pivot),
        };
        self.document.scene.change_settings(|settings| settings.cutters.push(cutter))?;
        self.cutter = Some(self.document.scene.settings().cutters.len() - 1);
        self.gizmo.tool = Tool::Move;
        self.enter(Mode::Section);
        Ok(())
    }

    /// Orthographic, as a plan is.
    fn face_section(&mut self) -> Result<()> {
        let plane = self.chosen_cutter().context("there is no section")?.sections()?[0];
        // A turned axis has a trace of the others, which would turn a view from above about its middle.
        let normal = plane.normal().map(|value| if value.abs() < 1e-9 { 0.0 } else { value });
        let mut camera = Camera::looking_at(normal, DVec3::ZERO);
        camera.projection = Projection::Orthographic { height: 1.0 };
        self.frame(camera, &[])
    }
}
