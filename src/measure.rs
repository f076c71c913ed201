//! What can be measured between points, and units of length.

use glam::DVec3;

/// What the points of a measurement stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "scene", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(all(test, feature = "scene"), derive(schemars::JsonSchema))]
#[cfg_attr(feature = "scene", serde(rename_all = "lowercase"))]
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
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Point, Self::Distance, Self::Path, Self::Angle, Self::Area, Self::Note];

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

/// What one unit of a scene's coordinates is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "scene", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(all(test, feature = "scene"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Unit {
    /// `mm`
    #[cfg_attr(feature = "scene", serde(rename = "mm"))]
    Millimetre,
    /// `cm`
    #[cfg_attr(feature = "scene", serde(rename = "cm"))]
    Centimetre,
    /// `m`
    #[cfg_attr(feature = "scene", serde(rename = "m"))]
    Metre,
    /// `km`
    #[cfg_attr(feature = "scene", serde(rename = "km"))]
    Kilometre,
    /// `in`
    #[cfg_attr(feature = "scene", serde(rename = "in"))]
    Inch,
    /// `ft`
    #[cfg_attr(feature = "scene", serde(rename = "ft"))]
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
