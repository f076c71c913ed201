//! The source's look, as points on the new triangles.

use glam::{IVec4, Vec3A, Vec4};

use super::Before;
use super::faces::{Faces, NONE, SAME_SIDE_COSINE};
use super::value::{Look, VISIBLE};
use crate::bake::simplify::topology::{area_normal, pick};

/// Where a triangle's three samples lie. Their mean integrates any quadratic exactly.
pub(super) const PLACES: [Vec3A; 3] = {
    let (near, far) = (2.0 / 3.0, 1.0 / 6.0);
    [Vec3A::new(near, far, far), Vec3A::new(far, near, far), Vec3A::new(far, far, near)]
};
/// A normal this many mean deviations from its face's mean is taken for a bevel's.
const OUTLYING: f32 = 2.5;

/// A third of an old triangle.
pub(super) struct Sample {
    pub face: u32,
    /// Of the face's corners.
    pub weights: Vec3A,
    pub look: Look,
    /// How much the fit heeds it: its area as seen from above the face, unless it is left out.
    pub heed: f32,
    /// The cosine between the old triangle and the face.
    pub facing: f32,
}

/// Three for each old triangle, in order. `holders` has a triangle near each old point.
pub(super) fn take(before: &Before, faces: &Faces, holders: &[u32]) -> Vec<Sample> {
    let mut samples = Vec::with_capacity(3 * before.patch.triangles.len());
    for (triangle, vertices) in before.patch.triangles.iter().enumerate() {
        let corners @ [a, b, c] = before.corners(triangle);
        let area = area_normal(corners).length();
        let normal = area_normal(corners) / area.max(1e-12);
        let looks = pick(&before.looks, *vertices);
        let facing = |face: u32| faces.list[face as usize].normal.dot(normal);
        let near = pick(&faces.numbers, pick(holders, before.triangles[triangle]));
        let (material, heritage) = (before.material(triangle), &before.patch.heritage[triangle]);
        for (place, weights) in PLACES.into_iter().enumerate() {
            let start = match faces.numbers[triangle] {
                NONE if facing(near[place]) > SAME_SIDE_COSINE => near[place],
                NONE => near.into_iter().max_by(|&a, &b| facing(a).total_cmp(&facing(b))).unwrap_or(near[place]),
                itself => itself,
            };
            let (face, on_face) = faces.locate(start, a * weights.x + b * weights.y + c * weights.z, normal);
            let is_same_material = faces.list[face as usize].material == material;
            let residual =
                if heritage.roughness > 0.0 { Look::of_residual(&heritage.residuals[place]) } else { Look::default() };
            let facing = facing(face);
            samples.push(Sample {
                face,
                weights: on_face,
                look: Look::blend(&looks, weights) + residual,
                heed: if is_same_material { area / 3.0 * facing.max(0.0) } else { 0.0 },
                facing,
            });
        }
    }
    discount_bevels(&mut samples, faces.list.len());
    samples
}

/// A flat face that has swallowed a narrow bevel looks best flat. Least squares would tilt all of it a little.
fn discount_bevels(samples: &mut [Sample], face_count: usize) {
    let mut sums = vec![Vec4::ZERO; face_count];
    for sample in samples.iter() {
        sums[sample.face as usize] += sample.look.normal.extend(1.0) * sample.heed;
    }
    let means: Vec<Vec3A> = sums.iter().map(|&sum| Vec3A::from_vec4(sum) / sum.w.max(1e-12)).collect();
    let mut limits = vec![0.0; face_count];
    for sample in samples.iter() {
        limits[sample.face as usize] += sample.look.normal.distance(means[sample.face as usize]) * sample.heed;
    }
    for (limit, sum) in limits.iter_mut().zip(sums) {
        *limit = (OUTLYING * *limit / sum.w.max(1e-12) + VISIBLE).powi(-2);
    }
    for sample in samples {
        let excess = sample.look.normal.distance_squared(means[sample.face as usize]) * limits[sample.face as usize];
        sample.heed /= 1.0 + excess * excess * excess;
    }
}

/// Texture coordinates within a triangle, less `from`.
pub(super) fn uv_at(corners: [[i32; 4]; 3], weights: Vec3A, from: [i32; 4]) -> Vec4 {
    let [a, b, c] = corners.map(|uv| (IVec4::from(uv) - IVec4::from(from)).as_vec4());
    a * weights.x + b * weights.y + c * weights.z
}
