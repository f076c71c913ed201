//! What a review leaves in a scene: cutters, measurements and bookmarks.

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use crate::camera::Camera;
use crate::error::{Fault, Result, ensure};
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

/// What the points of a [`Measurement`] stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Measure {
    /// One point, for its coordinates.
    Point,
    /// Between two points.
    Distance,
    /// The length of the straight lines from each point to the next.
    Path,
    /// In degrees, at the second of three points.
    Angle,
    /// Within the outline through the points. If they lie in no plane, it is that of the outline's largest projection.
    Area,
    /// One point, for the measurement's note.
    Note,
}

impl Measure {
    /// How many points it may have.
    pub fn point_counts(self) -> std::ops::RangeInclusive<usize> {
        match self {
            Self::Point | Self::Note => 1..=1,
            Self::Distance => 2..=2,
            Self::Path => 2..=usize::MAX,
            Self::Angle => 3..=3,
            Self::Area => 3..=usize::MAX,
        }
    }

    /// The length, the angle or the area that these points give. None for a single point, and for too few.
    pub fn value_of(self, points: &[DVec3]) -> Option<f64> {
        let edges = points.array_windows();
        match (self, points) {
            _ if !self.point_counts().contains(&points.len()) => None,
            (Self::Distance | Self::Path, _) => Some(edges.map(|&[from, to]| from.distance(to)).sum()),
            (Self::Angle, &[one, apex, other]) => {
                let (one, other) = (one - apex, other - apex);
                Some(one.cross(other).length().atan2(one.dot(other)).to_degrees())
            }
            (Self::Area, &[first, ..]) => {
                Some(edges.map(|&[from, to]| (from - first).cross(to - first)).sum::<DVec3>().length() / 2.0)
            }
            _ => None,
        }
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

/// What one unit of a scene's coordinates is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Unit {
    /// `mm`
    #[serde(rename = "mm")]
    Millimetre,
    /// `cm`
    #[serde(rename = "cm")]
    Centimetre,
    /// `m`
    #[serde(rename = "m")]
    Metre,
    /// `km`
    #[serde(rename = "km")]
    Kilometre,
    /// `in`
    #[serde(rename = "in")]
    Inch,
    /// `ft`
    #[serde(rename = "ft")]
    Foot,
}

impl Unit {
    /// Every unit.
    pub const ALL: &[Self] =
        &[Self::Millimetre, Self::Centimetre, Self::Metre, Self::Kilometre, Self::Inch, Self::Foot];

    /// As it stands after a number.
    pub fn symbol(self) -> &'static str {
        self.symbol_and_metres().0
    }

    /// Its length.
    pub fn metres(self) -> f64 {
        self.symbol_and_metres().1
    }

    fn symbol_and_metres(self) -> (&'static str, f64) {
        match self {
            Self::Millimetre => ("mm", 0.001),
            Self::Centimetre => ("cm", 0.01),
            Self::Metre => ("m", 1.0),
            Self::Kilometre => ("km", 1000.0),
            Self::Inch => ("in", 0.0254),
            Self::Foot => ("ft", 0.3048),
        }
    }
}
