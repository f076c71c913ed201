//! Between the world and places in a picture.

use scree::glam::{DVec2, DVec3};
use scree::{Camera, Ray};

/// Places are in the window's points, from the picture's top left corner.
#[derive(Clone, Copy)]
pub struct Projector {
    pub camera: Camera,
    pub size: DVec2,
}

pub fn forward(camera: &Camera) -> DVec3 {
    (camera.target - camera.eye).normalize()
}

impl Projector {
    pub fn depth(&self, point: DVec3) -> f64 {
        (point - self.camera.eye).dot(forward(&self.camera))
    }

    pub fn ray(&self, place: DVec2) -> Ray {
        self.camera.ray(place, self.size)
    }

    /// The point at a place that is as far along the axis as `beside`.
    pub fn point(&self, place: DVec2, beside: DVec3) -> DVec3 {
        self.camera.unproject(place, self.size, self.depth(beside))
    }

    pub fn place(&self, point: DVec3) -> Option<DVec2> {
        Some(self.camera.project(point, self.size)?.0)
    }

    /// The length in the world of one of the window's points, at a point's distance.
    pub fn unit(&self, point: DVec3) -> f64 {
        self.camera.height_at(self.depth(point)) / self.size.y
    }

    /// The ends of what lies ahead of a line.
    pub fn line(&self, [from, to]: [DVec3; 2]) -> Option<[DVec2; 2]> {
        let [a, b] = [from, to].map(|end| self.depth(end) - 2.0 * self.camera.near);
        let cut = from.lerp(to, a / (a - b));
        let [from, to] = [(a, from), (b, to)].map(|(depth, end)| self.place(if depth < 0.0 { cut } else { end }));
        (a.max(b) > 0.0).then_some([from?, to?])
    }
}
