//! A group in the poses that it is measured in, so that a straight limb keeps the edges that it will bend at
//! (Mohr and Gleicher, "Deformation sensitive decimation", 2003).

use glam::Vec3A;

use super::quadric::Quadric;

/// For each point.
pub(super) struct Posed {
    pub points: Vec<Vec3A>,
    pub quadrics: Vec<Quadric>,
}

/// Where on an edge its new point lies.
#[derive(Clone, Copy)]
pub(super) struct Along {
    /// The end that stays, and the one that goes.
    ends: [usize; 2],
    share: f32,
    /// How far it lies off the edge. A pose is not blamed for that.
    aside: f32,
}

impl Along {
    pub fn of(ends: [usize; 2], points: &[Vec3A], point: Vec3A) -> Self {
        let [from, to] = ends.map(|end| points[end]);
        let share = ((point - from).dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0);
        Self { ends, share, aside: point.distance(from.lerp(to, share)) }
    }
}

impl Posed {
    fn merged(&self, Along { ends: [stays, goes], share, .. }: Along) -> (Vec3A, Quadric) {
        (self.points[stays].lerp(self.points[goes], share), self.quadrics[stays].plus(&self.quadrics[goes]))
    }

    /// Like a quadric's.
    pub fn distance(&self, along: Along) -> f32 {
        let (point, quadric) = self.merged(along);
        quadric.distance(point) - along.aside
    }

    pub fn collapse(&mut self, along: Along) {
        let (point, quadric) = self.merged(along);
        self.points[along.ends[0]] = point;
        self.quadrics[along.ends[0]] = quadric;
    }
}
