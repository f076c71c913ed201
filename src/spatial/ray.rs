//! Rays and swept spheres, and where they meet boxes and triangles.

use glam::DVec3;

use crate::spatial::Bounds;

/// A line from a point, or a sphere that moves along one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: DVec3,
    direction: DVec3,
    inverse: DVec3,
    length: f64,
    radius: f64,
    /// Whether it passes the surfaces that it starts in touch with, if it leads away from them.
    is_leaving: bool,
    /// A point and the normal of a plane that it leads away from. It passes all that lies wholly behind that.
    floor: Option<[DVec3; 2]>,
}

/// Where a ray first touches a triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub distance: f64,
    pub point: DVec3,
    #[cfg(feature = "scene")]
    pub normal: DVec3,
    /// Whether it came from the side from which the corners run clockwise.
    pub is_back: bool,
    pub corners: [DVec3; 3],
}

impl Ray {
    /// Without an end. With no direction, it stays at its origin.
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        let (direction, length) = direction.try_normalize().map_or((DVec3::NEG_Y, 0.0), |unit| (unit, f64::INFINITY));
        // Finite, so that zero times it is not NaN.
        let inverse = direction.recip().clamp(DVec3::splat(-1e200), DVec3::splat(1e200));
        Self { origin, direction, inverse, length, radius: 0.0, is_leaving: false, floor: None }
    }

    /// From one point to another. If the way is too long for a number, it stays at its start.
    pub fn between(start: DVec3, end: DVec3) -> Self {
        let endless = Self::new(start, end - start);
        Self { length: endless.length.min(start.distance(end)), ..endless }
    }

    /// As a sphere of this radius.
    pub fn with_radius(self, radius: f64) -> Self {
        Self { radius: radius.max(0.0), ..self }
    }

    /// Of unit length.
    pub fn direction(&self) -> DVec3 {
        self.direction
    }

    pub(crate) fn length(&self) -> f64 {
        self.length
    }

    /// One that is not stopped by the surfaces that it starts on, nor by the edges of a floor with this point and normal.
    #[cfg(feature = "scene")]
    pub(crate) fn leaving(self, floor: Option<[DVec3; 2]>) -> Self {
        Self { is_leaving: true, floor: floor.filter(|[_, normal]| normal.dot(self.direction) >= -1e-9), ..self }
    }

    /// Whether it starts within its radius of a triangle's plane, and comes no closer; or the triangle is below its floor.
    /// On the plane itself, it is on the front.
    fn leaves(&self, [a, b, c]: [DVec3; 3], is_mirrored: bool) -> bool {
        let front = (b - a).cross(c - a).normalize_or_zero() * if is_mirrored { -1.0 } else { 1.0 };
        let height = front.dot(self.origin - a);
        let rounding = 0.01 * self.radius + 1e-9 * self.origin.distance(a);
        let away = if height < -rounding { -front } else { front };
        let is_below =
            |[point, normal]: [DVec3; 2]| [a, b, c].iter().all(|&corner| normal.dot(corner - point) <= rounding);
        self.floor.is_some_and(is_below)
            || (height.abs() <= self.radius + rounding && away.dot(self.direction) >= -1e-9)
    }

    /// The point this far along it.
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// How far along it enters a box that has grown by its radius; zero if it starts within.
    pub fn enters(&self, bounds: &Bounds) -> Option<f64> {
        // The margin covers rounding, which would otherwise lose hits on a box's very face.
        let margin = self.radius + 1e-14 * (self.origin.abs() + bounds.min.abs() + bounds.max.abs()) + 1e-150;
        let (low, high) =
            ((bounds.min - margin - self.origin) * self.inverse, (bounds.max + margin - self.origin) * self.inverse);
        let (first, last) = (low.min(high).max_element().max(0.0), low.max(high).min_element().min(self.length));
        (first <= last && !bounds.is_empty() && self.origin.is_finite()).then_some(first)
    }

    pub(crate) fn touches(&self, triangle: [DVec3; 3]) -> Option<Contact> {
        let corners @ [a, b, c] = triangle.map(|corner| corner - self.origin);
        let face = (b - a).cross(c - a);
        let (distance, point, normal) =
            if self.radius > 0.0 { self.sweep(corners, face)? } else { self.pierce(corners, face)? };
        (0.0..=self.length).contains(&distance).then(|| Contact {
            distance,
            point: self.origin + point,
            #[cfg(feature = "scene")]
            normal,
            is_back: face.dot(normal) < 0.0,
            corners: triangle,
        })
    }

    /// Two triangles get opposite signs for the edge that they share, bit for bit, so no ray slips between them.
    fn pierce(&self, [a, b, c]: [DVec3; 3], face: DVec3) -> Option<(f64, DVec3, DVec3)> {
        let sides = DVec3::from([(a, b), (b, c), (c, a)].map(|(from, to)| self.direction.dot(from.cross(to))));
        if sides.min_element() < 0.0 && sides.max_element() > 0.0 {
            return None;
        }
        let facing = face.dot(self.direction);
        let distance = Some(face.dot(a) / facing).filter(|distance| distance.is_finite())?;
        Some((distance, self.direction * distance, face.try_normalize()? * -facing.signum()))
    }

    /// The face, then each edge as a cylinder and each corner as a sphere (Ericson, "Real-time collision detection", 5.5.6).
    fn sweep(&self, corners @ [a, b, c]: [DVec3; 3], face: DVec3) -> Option<(f64, DVec3, DVec3)> {
        // What has no area is not drawn either, and rounding may leave it a little.
        if face.length() <= 1e-10 * a.distance(b) * a.distance(c) {
            return None;
        }
        let edges = [(a, b), (b, c), (c, a)];
        let on_face = face.try_normalize().and_then(|normal| {
            let normal = if normal.dot(a) > 0.0 { -normal } else { normal };
            let (height, closing) = (-normal.dot(a), -normal.dot(self.direction));
            let distance = if height <= self.radius {
                0.0
            } else {
                Some((height - self.radius) / closing).filter(|_| closing > 0.0)?
            };
            let point = self.direction * distance - normal * height.min(self.radius);
            edges
                .iter()
                .all(|&(from, to)| (to - from).cross(point - from).dot(face) >= 0.0)
                .then_some((distance, point, normal))
        });
        on_face.or_else(|| {
            let on_edges = edges.into_iter().filter_map(|(from, to)| {
                let axis = (to - from).try_normalize()?;
                let distance =
                    self.approach(from.reject_from_normalized(axis), self.direction.reject_from_normalized(axis))?;
                let along = (self.direction * distance - from).dot(axis);
                (0.0..=from.distance(to)).contains(&along).then(|| (distance, from + axis * along))
            });
            let on_corners =
                corners.into_iter().filter_map(|corner| Some((self.approach(corner, self.direction)?, corner)));
            let (distance, point) = on_edges
                .chain(on_corners)
                .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.length().total_cmp(&b.1.length())))?;
            Some((distance, point, (self.direction * distance - point).normalize_or(-self.direction)))
        })
    }

    /// When something that leaves the origin at this velocity first comes within the radius of a point.
    fn approach(&self, point: DVec3, velocity: DVec3) -> Option<f64> {
        if point.length() <= self.radius {
            return Some(0.0);
        }
        let closest = point.dot(velocity) / velocity.length_squared();
        let spare = self.radius * self.radius - (point - velocity * closest).length_squared();
        (closest > 0.0 && spare >= 0.0).then(|| (closest - (spare / velocity.length_squared()).sqrt()).max(0.0))
    }
}

/// The nearest contact among the triangles that it is shown.
pub(crate) struct Search {
    ray: Ray,
    /// Mirroring turns a triangle's corners the other way round, and leaves its front where it was.
    pub is_mirrored: bool,
    pub found: Option<Contact>,
}

impl Search {
    pub fn new(ray: &Ray, within: f64) -> Self {
        Self { ray: Ray { length: ray.length.min(within), ..*ray }, is_mirrored: false, found: None }
    }

    /// How far along the ray enters a box, if anything in there could still be nearer.
    pub fn enters(&self, bounds: &Bounds) -> Option<f64> {
        self.ray.enters(bounds)
    }

    pub fn can_reach(&self, distance: f64) -> bool {
        distance <= self.ray.length
    }

    /// Tells whether it is now the nearest.
    pub fn try_triangle(&mut self, corners: [DVec3; 3]) -> bool {
        let is_near = self.ray.radius == 0.0 || self.enters(&corners.into_iter().collect()).is_some();
        let contact = is_near.then(|| self.ray.touches(corners)).flatten();
        let is_passed = || self.ray.is_leaving && self.ray.leaves(corners, self.is_mirrored);
        let Some(contact) = contact.filter(|_| !is_passed()) else { return false };
        self.ray.length = contact.distance;
        self.found = Some(Contact { is_back: contact.is_back ^ self.is_mirrored, ..contact });
        true
    }
}
