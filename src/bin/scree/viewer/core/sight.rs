//! Between the world and the picture's place in the window, for what is drawn over the picture.

use egui::{Painter, Pos2, Rect, Stroke};
use scree::glam::{DVec2, DVec3};
use scree::{Bounds, Camera, Ray};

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
        super::rig::forward(&self.camera)
    }

    /// In the world: right and up in the picture, and toward the eye.
    pub fn axes(&self) -> [DVec3; 3] {
        let right = self.forward().cross(self.camera.up).try_normalize().unwrap_or(super::rig::right(&self.camera));
        [right, right.cross(self.forward()), -self.forward()]
    }

    pub fn depth(&self, point: DVec3) -> f64 {
        (point - self.camera.eye).dot(self.forward())
    }

    pub fn ray(&self, place: Pos2) -> Ray {
        self.camera.ray(wide(place - self.rect.min), self.size())
    }

    /// The point at a place that is as far along the axis as `beside`.
    pub fn point(&self, place: Pos2, beside: DVec3) -> DVec3 {
        self.camera.unproject(wide(place - self.rect.min), self.size(), self.depth(beside))
    }

    pub fn place(&self, point: DVec3) -> Option<Pos2> {
        let (pixel, _) = self.camera.project(point, self.size())?;
        Some(self.rect.min + egui::vec2(pixel.x as f32, pixel.y as f32))
    }

    /// The length in the world of one of the window's points, at a point's distance.
    pub fn unit(&self, point: DVec3) -> f64 {
        self.camera.height_at(self.depth(point)) / self.size().y
    }

    pub fn line(&self, painter: &Painter, [from, to]: [DVec3; 2], stroke: Stroke) {
        let [a, b] = [from, to].map(|end| self.depth(end) - 2.0 * self.camera.near);
        let cut = from.lerp(to, a / (a - b));
        let ends = [(a, from), (b, to)].map(|(depth, end)| self.place(if depth < 0.0 { cut } else { end }));
        if let [Some(from), Some(to)] = ends
            && a.max(b) > 0.0
        {
            painter.line_segment([from, to], stroke);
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
