//! Between the world and the picture's place in the window, for what is drawn over the picture.

use egui::{Painter, Pos2, Rect, Stroke};
use scree::glam::{DVec2, DVec3};
use scree::{Bounds, Camera, Ray};

use crate::viewer::handling::projector::{Projector, forward};
use crate::viewer::handling::rig::right;

#[derive(Clone, Copy)]
pub struct Sight {
    pub camera: Camera,
    pub rect: Rect,
}

pub fn wide(vector: egui::Vec2) -> DVec2 {
    DVec2::new(vector.x.into(), vector.y.into())
}

impl Sight {
    pub fn size(&self) -> DVec2 {
        wide(self.rect.size())
    }

    pub fn forward(&self) -> DVec3 {
        forward(&self.camera)
    }

    /// In the world: right and up in the picture, and toward the eye.
    pub fn axes(&self) -> [DVec3; 3] {
        let right = self.forward().cross(self.camera.up).try_normalize().unwrap_or(right(&self.camera));
        [right, right.cross(self.forward()), -self.forward()]
    }

    pub fn projector(&self) -> Projector {
        Projector { camera: self.camera, size: self.size() }
    }

    /// From the window to the picture.
    pub fn within(&self, place: Pos2) -> DVec2 {
        wide(place - self.rect.min)
    }

    fn in_window(&self, place: DVec2) -> Pos2 {
        self.rect.min + egui::vec2(place.x as f32, place.y as f32)
    }

    pub fn ray(&self, place: Pos2) -> Ray {
        self.projector().ray(self.within(place))
    }

    /// The point at a place that is as far along the axis as `beside`.
    pub fn point(&self, place: Pos2, beside: DVec3) -> DVec3 {
        self.projector().point(self.within(place), beside)
    }

    pub fn place(&self, point: DVec3) -> Option<Pos2> {
        Some(self.in_window(self.projector().place(point)?))
    }

    /// The length in the world of one of the window's points, at a point's distance.
    pub fn unit(&self, point: DVec3) -> f64 {
        self.projector().unit(point)
    }

    pub fn line(&self, painter: &Painter, ends: [DVec3; 2], stroke: Stroke) {
        if let Some(ends) = self.projector().line(ends) {
            painter.line_segment(ends.map(|end| self.in_window(end)), stroke);
        }
    }

    pub fn lines(&self, painter: &Painter, points: &[DVec3], stroke: Stroke) {
        points.array_windows().for_each(|&ends| self.line(painter, ends, stroke));
    }

    /// The edges between eight corners, in which bit n of a corner's number is its side along axis n.
    pub fn cage(&self, painter: &Painter, corner: impl Fn([bool; 3]) -> DVec3, stroke: Stroke) {
        let corner = |number: usize| corner([1, 2, 4].map(|bit| number & bit != 0));
        for (number, bit) in (0..8).flat_map(|number| [1, 2, 4].map(|bit| (number, bit))) {
            if number & bit == 0 {
                self.line(painter, [corner(number), corner(number | bit)], stroke);
            }
        }
    }

    pub fn bounds(&self, painter: &Painter, bounds: Bounds, stroke: Stroke) {
        if !bounds.is_empty() {
            self.cage(painter, |sides| DVec3::select(sides.into(), bounds.max, bounds.min), stroke);
        }
    }
}

/// A closed ring of points.
pub fn circle(center: DVec3, normal: DVec3, radius: f64) -> Vec<DVec3> {
    let (right, ahead) = normal.any_orthonormal_pair();
    let turns = (0..=48).map(|step| DVec2::from_angle(f64::from(step) / 48.0 * std::f64::consts::TAU));
    turns.map(|turn| center + (right * turn.x + ahead * turn.y) * radius).collect()
}
