//! Quadric error (Garland and Heckbert, "Surface simplification using quadric error metrics", 1997).

use glam::{DVec3, Vec3A};

/// Pulls the best point toward the edge, where the planes leave it free.
const REGULARIZATION: f64 = 2e-3;

/// A weighted sum of squared distances to planes: `x'Ax + 2b'x + c`.
#[derive(Clone, Copy, Default)]
pub(super) struct Quadric {
    /// A's xx, yy and zz.
    diagonal: DVec3,
    /// A's xy, yz and zx.
    mixed: DVec3,
    linear: DVec3,
    constant: f64,
}

impl Quadric {
    pub fn plane(unit_normal: Vec3A, point: Vec3A, weight: f32) -> Self {
        let (normal, weight) = (unit_normal.as_dvec3(), f64::from(weight));
        let offset = -normal.dot(point.as_dvec3());
        Self {
            diagonal: normal * normal * weight,
            mixed: normal * DVec3::new(normal.y, normal.z, normal.x) * weight,
            linear: normal * (offset * weight),
            constant: offset * offset * weight,
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self {
            diagonal: self.diagonal + other.diagonal,
            mixed: self.mixed + other.mixed,
            linear: self.linear + other.linear,
            constant: self.constant + other.constant,
        }
    }

    fn weight(&self) -> f64 {
        self.diagonal.element_sum().max(1e-12)
    }

    /// The root of the mean squared distance to the planes.
    pub fn distance(&self, point: Vec3A) -> f32 {
        let p = point.as_dvec3();
        let sum =
            p.dot(self.diagonal * p + 2.0 * (self.mixed * DVec3::new(p.y, p.z, p.x) + self.linear)) + self.constant;
        ((sum / self.weight()).max(0.0) as f32).sqrt()
    }

    /// The point nearest to the planes and, among those about as near, to `anchor`.
    pub fn best_point(&self, anchor: Vec3A) -> Vec3A {
        let pull = REGULARIZATION * self.weight();
        let (d, m) = (self.diagonal + pull, self.mixed);
        let rows = [DVec3::new(d.x, m.x, m.z), DVec3::new(m.x, d.y, m.y), DVec3::new(m.z, m.y, d.z)];
        let right = anchor.as_dvec3() * pull - self.linear;
        let cofactors = [rows[1].cross(rows[2]), rows[2].cross(rows[0]), rows[0].cross(rows[1])];
        let solution = DVec3::new(cofactors[0].dot(right), cofactors[1].dot(right), cofactors[2].dot(right));
        (solution / rows[0].dot(cofactors[0])).as_vec3a()
    }
}
