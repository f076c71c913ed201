//! Makes a scene's measurements from clicks.

use anyhow::Result;
use egui::Pos2;
use scree::Measure;
use scree::glam::DVec3;
use scree::scene::{Hit, Measurement, NodeId, Scene};

use crate::survey::numbers::name_of_measure;
use crate::viewer::core::document::free_name;
use crate::viewer::core::screen::Pick;
use crate::viewer::core::sight::Sight;
use crate::viewer::handling::aim::{self, Aiming, Face};
use crate::viewer::handling::figure::{Figure, Step};

type Aim = aim::Aim<NodeId>;

pub struct Measuring {
    pub measure: Measure,
    pub snaps: bool,
    /// Of the measurement that is being made.
    pub points: Vec<Aim>,
    /// What a click would add.
    pub hovered: Option<Aim>,
    /// The latest note has yet to get the keyboard.
    pub awaits_note: bool,
}

impl Default for Measuring {
    fn default() -> Self {
        Self { measure: Measure::Distance, snaps: false, points: Vec::new(), hovered: None, awaits_note: false }
    }
}

impl Measuring {
    /// What shows at a place. `shown` is the picture's word on that, which knows of caps and of faces that are not drawn.
    pub fn aim(&self, scene: &Scene, sight: &Sight, place: Pos2, shown: Option<Pick>) -> Result<Option<Aim>> {
        let aiming = Aiming { projector: sight.projector(), sections: &scene.sections(), snaps: self.snaps };
        let face_of = |Hit { node, point, is_back, corners, .. }| Face { node, point, is_back, corners };
        let trace = async |ray| Ok(scene.trace(&ray)?.map(face_of));
        let shown = shown.map(|pick| (pick.item.map(|item| item.node), pick.point));
        Ok(pollster::block_on(aiming.at(sight.within(place), shown, trace))?)
    }

    pub fn add(&mut self, scene: &mut Scene, sight: &Sight, aim: Aim) -> Result<()> {
        let points: Vec<DVec3> = self.points.iter().map(|aim| aim.point).collect();
        let step = Figure { measure: self.measure, points: &points }.step(&sight.projector(), aim.point);
        if step != Step::Ends {
            self.points.push(aim);
        }
        if step == Step::Adds { Ok(()) } else { self.finish(scene) }
    }

    pub fn can_finish(&self) -> bool {
        self.measure.point_counts().contains(&self.points.len())
    }

    /// It goes along with the node of its first point.
    pub fn finish(&mut self, scene: &mut Scene) -> Result<()> {
        let aims = std::mem::take(&mut self.points);
        let node = aims.first().map(|aim| aim.node).filter(|&node| scene.node(node).is_some());
        let file_from_world = scene.world_from_file(node).inverse();
        let points = aims.iter().map(|aim| file_from_world.transform_point3(aim.point)).collect();
        let mut measurement = Measurement::new(self.measure, node, points);
        let is_taken = |name: &str| scene.settings().measurements.iter().any(|other| other.name == name);
        measurement.name = free_name(&format!("{} 1", name_of_measure(self.measure)), is_taken);
        scene.change_settings(|settings| settings.measurements.push(measurement))?;
        self.awaits_note = self.measure == Measure::Note;
        Ok(())
    }
}
