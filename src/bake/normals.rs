//! Normals for vertices that have none: smooth, except across creases.

use glam::Vec3;

use super::grid;
use crate::mesh::Mesh;

/// Faces further apart than 50 degrees meet in a crease.
const CREASE_COSINE: f32 = 0.643;
/// A face this much smaller than its neighbours is scanner noise, and makes no crease.
const NEGLIGIBLE_AREA: f32 = 0.02;
/// Bounds the work at a vertex that thousands of faces share.
const MOST_FACES: usize = 256;

/// The triangles around each welded vertex.
pub(super) struct Fans<'a> {
    mesh: &'a Mesh,
    step: f64,
    starts: Vec<u32>,
    triangles: Vec<u32>,
}

impl<'a> Fans<'a> {
    pub fn new(mesh: &'a Mesh, step: f64, welded: &[u32]) -> Self {
        let corners = mesh.triangles.as_flattened();
        let mut starts = vec![0; welded.len() + 1];
        corners.iter().for_each(|&corner| starts[welded[corner as usize] as usize] += 1);
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut triangles = vec![0; corners.len()];
        for (number, &corner) in corners.iter().enumerate().rev() {
            let start = &mut starts[welded[corner as usize] as usize];
            *start -= 1;
            triangles[*start as usize] = (number / 3) as u32;
        }
        Self { mesh, step, starts, triangles }
    }

    /// A triangle's normal, as long as twice its area in grid steps.
    pub fn face_normal(&self, triangle: u32) -> Vec3 {
        let [a, b, c] = self.mesh.triangles[triangle as usize].map(|corner| grid::position(self.mesh, corner));
        ((b - a).cross(c - a) / (self.step * self.step)).as_vec3()
    }

    /// Appends one unit normal for each smooth part of the surface around a welded vertex.
    pub fn append_normals(&self, vertex: u32, faces: &mut Vec<(f32, Vec3)>, normals: &mut Vec<Vec3>) {
        let around = &self.triangles[self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize];
        faces.clear();
        faces.extend(
            around.iter().take(MOST_FACES).map(|&triangle| self.face_normal(triangle)).map(|n| (n.length(), n)),
        );
        let first = normals.len();
        let negligible = NEGLIGIBLE_AREA * faces.iter().fold(0.0, |largest, face| face.0.max(largest));
        // The largest face that is left gathers those that bend little from it.
        while let Some(&(area, seed)) = faces.iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
            if area <= negligible {
                break;
            }
            let mut sum = Vec3::ZERO;
            faces.retain(|&(other_area, other)| {
                let apart = other.dot(seed) < CREASE_COSINE * area * other_area;
                sum += if apart { Vec3::ZERO } else { other };
                apart
            });
            normals.push(sum.normalize_or_zero());
        }
        if normals.len() == first {
            normals.push(Vec3::Z);
        }
    }
}
