//! Gives the new vertices the normals and colours that interpolate the source's best, by least squares.
//!
//! What such a fit misses averages to zero around every vertex, so it is much harder to see than what averaging misses.
//! Each face is first fitted alone. Corners that then agree become one vertex, and the others keep a crease between them.

use glam::{Mat3A, Vec3A, Vec4};

use super::Before;
use super::faces::{Face, Faces};
use super::samples::Sample;
use super::sight::Spot;
use super::value::{DARKEST, Look, VISIBLE};
use crate::asset::cluster::Vertex;
use crate::bake::simplify::topology::Topology;

/// How much a face's old look counts, for its area. It decides where no sample falls.
const OLD_LOOK_WEIGHT: f32 = 0.01;
/// Holds a face's slope down where its samples lie in a line.
const STIFFNESS: f32 = 0.004;
/// Corners are one vertex while their squared difference is within this many times their faces' roughness.
const ROUGHNESS_TOLERANCE: f32 = 16.0;
/// A smaller difference makes no crease.
const LEAST_CREASE: f32 = 1.4 * VISIBLE;
/// The share of a corner's difference that its face would show on average, if the crease were left out.
const SMEAR: f32 = 0.3;
const SWEEPS: usize = 3;
/// Of each sweep. Any factor below 2 converges.
const OVERSHOOT: f32 = 1.5;
const ONES: Mat3A = Mat3A::from_cols(Vec3A::ONE, Vec3A::ONE, Vec3A::ONE);

/// A face's normal equations.
#[derive(Clone, Copy)]
struct Equations {
    matrix: Mat3A,
    right: [Look; 3],
}

impl Equations {
    #[inline]
    fn add(&mut self, weights: Vec3A, look: Look, heed: f32) {
        let heeded = weights * heed;
        self.matrix += Mat3A::from_cols(heeded * weights.x, heeded * weights.y, heeded * weights.z);
        self.right[0] += look * heeded.x;
        self.right[1] += look * heeded.y;
        self.right[2] += look * heeded.z;
    }

    fn weight(&self) -> f32 {
        (self.matrix * Vec3A::ONE).element_sum()
    }

    fn solve(&self) -> [Look; 3] {
        let scale = self.weight().recip();
        let inverse = (self.matrix * scale).inverse() * scale;
        let at = |weights| Look::blend(&self.right, weights);
        [at(inverse.x_axis), at(inverse.y_axis), at(inverse.z_axis)]
    }
}

/// A new vertex.
struct Wedge {
    /// Its position, material and texture coordinates are final.
    vertex: Vertex,
    look: Look,
    weight: f32,
    roughness: f32,
    /// Whether other groups have it too, so that it cannot change.
    is_shared: bool,
}

pub(super) struct Fit {
    pub vertices: Vec<Vertex>,
    /// As the shaders will see them.
    pub looks: Vec<Look>,
    /// For each face, its vertices.
    pub triangles: Vec<[u32; 3]>,
}

/// `corners` has each face's vertices, but for their look. Creases that cannot be seen at `least_error` are left out.
pub(super) fn fit(
    before: &Before,
    topology: &Topology,
    faces: &Faces,
    corners: &[[Vertex; 3]],
    samples: &[Sample],
    least_error: f32,
) -> Fit {
    let equations = equations(before, faces, samples);
    let alone: Vec<[Look; 3]> = equations.iter().map(Equations::solve).collect();
    let mut roughness = vec![0.0; alone.len()];
    for (samples, heritage) in samples.chunks(3).zip(&before.patch.heritage) {
        for sample in samples {
            let fitted = Look::blend(&alone[sample.face as usize], sample.weights);
            roughness[sample.face as usize] +=
                sample.heed * (before.contrast(&fitted, &sample.look) + heritage.roughness);
        }
    }

    let (mut wedges, mut triangles) = (Vec::<Wedge>::new(), vec![[0; 3]; alone.len()]);
    let mut fan = Vec::new();
    for point in 0..topology.points.len() as u32 {
        fan.clear();
        fan.extend(topology.corners_at(point).map(|corner| (faces.numbers[corner.triangle] as usize, corner.place)));
        // The largest face has the first say.
        if let Some(largest) = (0..fan.len()).max_by_key(|&corner| faces.list[fan[corner].0].area.to_bits()) {
            fan.swap(0, largest);
        }
        let first = wedges.len();
        wedges.extend(before.shared_vertices(point).map(|vertex| Wedge {
            vertex: before.patch.vertices[vertex],
            look: before.looks[vertex],
            weight: 0.0,
            roughness: 0.0,
            is_shared: true,
        }));
        for &(face, place) in &fan {
            let weight = equations[face].weight();
            let corner = Wedge {
                vertex: corners[face][place],
                look: alone[face][place],
                weight,
                roughness: roughness[face] / weight,
                is_shared: false,
            };
            triangles[face][place] = join(&mut wedges, first, corner, before, &faces.list[face], least_error);
        }
    }
    relax(&mut wedges, &triangles, &equations);
    if before.has_colors {
        refit_colors(&mut wedges, &triangles, samples);
    }

    let vertices: Vec<Vertex> = wedges.iter().map(|wedge| wedge.finished(before)).collect();
    Fit { looks: vertices.iter().map(|vertex| before.look_of(vertex)).collect(), vertices, triangles }
}

fn equations(before: &Before, faces: &Faces, samples: &[Sample]) -> Vec<Equations> {
    let start = |face: &Face| {
        let old = before.look_when_turned(face.triangle, face.normal);
        // As if it were sampled evenly.
        let matrix = (Mat3A::IDENTITY + ONES) * (OLD_LOOK_WEIGHT / 12.0 * face.area.max(1e-3));
        let right = |weights| Look::blend(&old, weights);
        Equations { matrix, right: [right(matrix.x_axis), right(matrix.y_axis), right(matrix.z_axis)] }
    };
    let mut all: Vec<Equations> = faces.list.iter().map(start).collect();
    for sample in samples {
        all[sample.face as usize].add(sample.weights, sample.look, sample.heed);
    }
    let slope = Mat3A::IDENTITY - ONES / 3.0;
    for equations in &mut all {
        equations.matrix += slope * (STIFFNESS * equations.weight());
    }
    all
}

/// Adds a corner to the most similar wedge from `first` on, or as a new one. Gives that wedge's number.
fn join(wedges: &mut Vec<Wedge>, first: usize, corner: Wedge, before: &Before, face: &Face, least_error: f32) -> u32 {
    let candidates = (first..wedges.len()).filter(|&other| before.is_same_chart(&wedges[other].vertex, &corner.vertex));
    let nearest = candidates.map(|other| (before.contrast(&wedges[other].look, &corner.look), other));
    if let Some((contrast, number)) = nearest.min_by(|a, b| a.0.total_cmp(&b.0)) {
        let wedge = &mut wedges[number];
        let tolerance = LEAST_CREASE * LEAST_CREASE + ROUGHNESS_TOLERANCE * (wedge.roughness + corner.roughness);
        if contrast <= tolerance || Spot::of(face.corners).visibility(SMEAR * SMEAR * contrast) <= least_error {
            wedge.weight += corner.weight;
            let share = corner.weight / wedge.weight;
            wedge.roughness += (corner.roughness - wedge.roughness) * share;
            if !wedge.is_shared {
                wedge.look += (corner.look - wedge.look) * share;
            }
            return number as u32;
        }
    }
    wedges.push(corner);
    wedges.len() as u32 - 1
}

/// Solves for all wedges together, by Jacobi sweeps over the rows' sums.
fn relax(wedges: &mut [Wedge], triangles: &[[u32; 3]], equations: &[Equations]) {
    let mut row_sums = vec![0.0; wedges.len()];
    for (corners, equations) in triangles.iter().zip(equations) {
        let sums = (equations.matrix.abs() * Vec3A::ONE).to_array();
        (0..3).for_each(|place| row_sums[corners[place] as usize] += sums[place]);
    }
    let mut misses = vec![Look::default(); wedges.len()];
    for _ in 0..SWEEPS {
        for (corners, equations) in triangles.iter().zip(equations) {
            let look = |place: usize| wedges[corners[place] as usize].look;
            let looks = [look(0), look(1), look(2)];
            for place in 0..3 {
                misses[corners[place] as usize] +=
                    equations.right[place] - Look::blend(&looks, equations.matrix.col(place));
            }
        }
        for ((wedge, miss), sum) in wedges.iter_mut().zip(&mut misses).zip(&row_sums) {
            if !wedge.is_shared {
                wedge.look += std::mem::take(miss) * (OVERSHOOT / sum);
            }
        }
    }
}

/// Fits the colours again, with each channel's miss counted as the eye sees it: far more where it is dark. The weights
/// follow the fit and not the samples, so that fine patterns still average as light does.
fn refit_colors(wedges: &mut [Wedge], triangles: &[[u32; 3]], samples: &[Sample]) {
    for _ in 0..SWEEPS {
        let mut sums = vec![(Vec4::ZERO, Vec4::splat(1e-12)); wedges.len()];
        for sample in samples {
            let corners = triangles[sample.face as usize].map(|wedge| wedge as usize);
            let drawn = Look::blend(&corners.map(|wedge| wedges[wedge].look), sample.weights).color;
            let heed = sample.heed / drawn.max(Vec4::splat(DARKEST));
            for (wedge, weight) in corners.into_iter().zip(sample.weights.to_array()) {
                sums[wedge].0 += (sample.look.color - drawn) * heed * weight;
                sums[wedge].1 += heed * weight;
            }
        }
        for (wedge, (miss, heed)) in wedges.iter_mut().zip(sums).filter(|(wedge, _)| !wedge.is_shared) {
            wedge.look.color = (wedge.look.color + miss / heed).clamp(Vec4::ZERO, Vec4::ONE);
        }
    }
}

impl Wedge {
    fn finished(&self, before: &Before) -> Vertex {
        let mut vertex = self.vertex;
        if !self.is_shared {
            vertex.normal = self.look.encoded_normal();
            if before.has_colors {
                let channels = if before.is_painted(&vertex) { 3 } else { 4 };
                vertex.color[..channels].copy_from_slice(&self.look.encoded_color()[..channels]);
            }
        }
        vertex
    }
}
