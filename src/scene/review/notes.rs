//! What a review leaves in a scene: cutters, measurements and bookmarks.

use glam::{DAffine3, DVec3};

use crate::camera::Camera;
use crate::error::{Fault, Result, ensure};
use crate::measure::Measure;
use crate::scene::core::id::NodeId;
use crate::scene::core::transform::Transform;
use crate::section::Section;

/// A plane or a box that cuts the scene open.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cutter {
    /// A box keeps the cube from -0.5 to 0.5 of its own space. A plane keeps what has a y of 0 or less there.
    pub is_box: bool,
    /// From its own space to the world's.
    pub transform: Transform,
    /// Whether it cuts.
    pub is_on: bool,
}

impl Cutter {
    /// The plane of a section, with its origin as near to a point as can be.
    pub fn plane(section: Section, near: DVec3) -> Self {
        let rotation = glam::DQuat::from_rotation_arc(DVec3::Y, section.normal());
        let translation = near - section.normal() * section.beyond(near);
        Self { is_box: false, transform: Transform { translation, rotation, ..Transform::IDENTITY }, is_on: true }
    }

    /// A box along the world's axes.
    pub fn cuboid(center: DVec3, size: DVec3) -> Self {
        Self { is_box: true, transform: Transform { scale: size, ..Transform::at(center) }, is_on: true }
    }

    /// Its one plane or its six, whether it is on or not. Of a box, the top comes first.
    pub fn sections(&self) -> Result<Vec<Section>> {
        if self.is_box {
            let mut sides = Section::of_box(&DAffine3::from(self.transform))?;
            sides.rotate_left(2);
            return Ok(sides);
        }
        let normal = self.transform.rotation * DVec3::Y;
        Ok(vec![Section::new(normal, normal.dot(self.transform.translation))?])
    }
}

/// Points on a model, and what is measured between them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// May be empty, and need not be unique.
    pub name: String,
    /// What is measured.
    pub measure: Measure,
    /// The node that it goes along with.
    pub node: Option<NodeId>,
    /// In the coordinates of the file that this node shows, or else in the world's: see
    /// [`Scene::world_from_file`](crate::scene::Scene::world_from_file).
    pub points: Vec<DVec3>,
    /// Any text.
    pub note: String,
}

impl Measurement {
    /// Without a name or a note.
    pub fn new(measure: Measure, node: Option<NodeId>, points: Vec<DVec3>) -> Self {
        Self { name: String::new(), measure, node, points, note: String::new() }
    }

    pub(in crate::scene) fn check(&self) -> Result<(), Fault> {
        let (counts, count) = (self.measure.point_counts(), self.points.len());
        let or_more = if counts.start() == counts.end() { "" } else { " or more" };
        ensure!(counts.contains(&count), "it has {count} points, and needs {}{or_more}", counts.start());
        ensure!(self.points.iter().all(|point| point.is_finite()), "its points must be finite");
        Ok(())
    }
}

/// A view with a name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bookmark {
    /// Need not be unique.
    pub name: String,
    /// The view.
    pub camera: Camera,
}

impl Bookmark {
    /// This view, under this name.
    pub fn new(name: impl Into<String>, camera: Camera) -> Self {
        Self { name: name.into(), camera }
    }
}
