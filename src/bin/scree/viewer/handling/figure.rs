//! The points of a measurement: when clicks have completed them, and how they are drawn.

use scree::Measure;
use scree::glam::DVec3;

use super::aim::SNAP_DISTANCE;
use super::projector::Projector;

pub struct Figure<'a> {
    pub measure: Measure,
    pub points: &'a [DVec3],
}

/// What a click does to a figure.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Adds,
    AddsTheLast,
    Ends,
}

impl Figure<'_> {
    /// A click on the latest point ends a path or an area, and one on the first point an area.
    pub fn step(&self, projector: &Projector, clicked: DVec3) -> Step {
        let gap = |other: &DVec3| Some(projector.place(*other)?.distance(projector.place(clicked)?));
        let is_on_end =
            self.points.last().into_iter().chain(self.closing()).filter_map(gap).any(|gap| gap < SNAP_DISTANCE / 2.0);
        let (counts, count) = (self.measure.point_counts(), self.points.len());
        if is_on_end && counts.contains(&count) {
            Step::Ends
        } else if count + 1 == *counts.end() {
            Step::AddsTheLast
        } else {
            Step::Adds
        }
    }

    fn closing(&self) -> Option<&DVec3> {
        self.points.first().filter(|_| self.measure == Measure::Area)
    }

    pub fn lines(&self) -> impl Iterator<Item = [DVec3; 2]> {
        self.points.iter().zip(self.points.iter().skip(1).chain(self.closing())).map(|(from, to)| [*from, *to])
    }

    /// Where its text stands.
    pub fn anchor(&self) -> DVec3 {
        match (self.measure, self.points) {
            (Measure::Angle, &[_, apex, ..]) => apex,
            (Measure::Path, &[.., last]) => last,
            _ => self.points.iter().sum::<DVec3>() / self.points.len() as f64,
        }
    }
}
