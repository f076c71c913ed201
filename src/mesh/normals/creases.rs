//! Divides the faces around a vertex into smooth parts, with a normal for each.

use glam::Vec3;

use super::{Face, Fans};

/// Faces further apart than 50 degrees meet in a crease.
const CREASE_COSINE: f32 = 0.643;
/// So do two flats from 40 degrees on, and a flat and a face that it dominates from 20.
const FLATS_CREASE_COSINE: f32 = 0.766;
const CHAMFER_COSINE: f32 = 0.94;
/// A face this much smaller than its neighbours is scanner noise, and makes no crease.
const NEGLIGIBLE_AREA: f32 = 0.02;

impl Face {
    fn has_crease_with(&self, other: &Self) -> bool {
        let least_cosine = match self.flat_area.min(other.flat_area) > 0.0 {
            _ if self.dominates(other) => CHAMFER_COSINE,
            true => FLATS_CREASE_COSINE,
            false => CREASE_COSINE,
        };
        self.normal.dot(other.normal) < least_cosine
    }
}

impl Fans<'_> {
    /// Appends one unit normal for each smooth part of the surface around a welded vertex.
    pub fn append_normals(&self, vertex: u32, faces: &mut Vec<Face>, normals: &mut Vec<Vec3>) {
        faces.clear();
        faces.extend(self.faces_at(vertex));
        let first = normals.len();
        let negligible = NEGLIGIBLE_AREA * faces.iter().fold(0.0, |largest, face| face.area.max(largest));
        // The largest face that is left gathers those that bend little from it.
        while let Some(&seed) = faces.iter().max_by(|a, b| a.extent().total_cmp(&b.extent())) {
            // A narrow chamfer is no noise.
            let follows_flat = faces.len() < self.around(vertex as usize).len() && seed.flat_area > 0.0;
            if seed.area == 0.0 || (seed.extent() <= negligible && !follows_flat) {
                break;
            }
            let (mut sum, count) = (Vec3::ZERO, faces.len());
            faces.retain(|other| {
                let is_apart = seed.has_crease_with(other);
                if !is_apart && !seed.dominates(other) {
                    sum += other.normal * other.area;
                }
                is_apart
            });
            normals.push(sum.normalize_or(seed.normal));
            // An area too small to square gives a normal so short that the seed has a crease with itself.
            if faces.len() == count {
                break;
            }
        }
        if normals.len() == first {
            normals.push(Vec3::Z);
        }
    }
}
