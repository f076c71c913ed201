//! Generated rocks: closed meshes with detail at every scale.

use glam::{IVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Mesh;

impl Mesh {
    /// A closed boulder of about unit radius, with `8 * resolution * resolution` triangles.
    ///
    /// The seed picks the shape. `resolution` is clamped to 1..=4096.
    pub fn rock(seed: u32, resolution: u32) -> Self {
        let (directions, triangles) = octahedron(resolution.clamp(1, 4096) as i32);
        let fractures: Vec<(Vec3, f32)> = (0..22)
            .map(|plane| {
                let [x, y, z, offset] = [0, 1, 2, 3].map(|part| lattice_value(IVec3::new(plane, part, -1), seed));
                (Vec3::new(x, y, z).normalize_or(Vec3::Y), 0.78 + 0.14 * offset)
            })
            .collect();
        let positions = directions.par_iter().map(|&direction| surface(direction, &fractures, seed).into()).collect();
        Self::new(positions, triangles)
    }
}

/// A ball cut by planes, then weathered.
fn surface(direction: Vec3, fractures: &[(Vec3, f32)], seed: u32) -> Vec3 {
    // A high power mean is a maximum with rounded edges.
    let closeness: f32 =
        fractures.iter().map(|(normal, offset)| (normal.dot(direction).max(0.0) / offset).powi(32)).sum();
    let point = direction * (closeness + 0.02).powf(-1.0 / 32.0);
    let weathering: f32 = (0..7)
        .map(|octave| {
            let ridge = 0.4 - noise(point * 1.9 * 2.1f32.powi(octave), seed.wrapping_add(octave as u32)).abs();
            0.085 * 0.53f32.powi(octave) * ridge
        })
        .sum();
    point * (1.0 + weathering)
}

/// Unit directions and outward triangles of an octahedron whose edges are split into `steps`.
fn octahedron(steps: i32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let mut directions = Vec::new();
    let mut indices = FxHashMap::default();
    let mut triangles = Vec::new();
    for octant in 0..8 {
        let sign = IVec3::from([1, 2, 4].map(|bit| if octant & bit == 0 { 1 } else { -1 }));
        let mut vertex = |(i, j): (i32, i32)| {
            let point = IVec3::new(i, j, steps - i - j) * sign;
            *indices.entry(point).or_insert_with(|| {
                // The sine evens out the triangles' sizes on the sphere.
                directions.push((point.as_vec3() * (1.5 / steps as f32)).map(f32::sin).normalize());
                directions.len() as u32 - 1
            })
        };
        for (i, j) in (0..steps).flat_map(|i| (0..steps - i).map(move |j| (i, j))) {
            let pair = [[(i, j), (i + 1, j), (i, j + 1)], [(i + 1, j), (i + 1, j + 1), (i, j + 1)]];
            for corners in &pair[..if i + j + 1 < steps { 2 } else { 1 }] {
                let [a, b, c] = corners.map(&mut vertex);
                triangles.push(if sign.element_product() > 0 { [a, b, c] } else { [a, c, b] });
            }
        }
    }
    (directions, triangles)
}

/// Smooth value noise in -1..1.
pub(super) fn noise(point: Vec3, seed: u32) -> f32 {
    // Skewed, so that the lattice's axes do not show.
    let point = point + 0.37 * Vec3::new(point.y - point.z, point.z + point.x, point.x - point.y);
    let within = point - point.floor();
    let blend = within * within * (3.0 - 2.0 * within);
    (0..8)
        .map(|corner| {
            let offset = IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
            let weight = (1.0 - offset.as_vec3() - blend).abs().element_product();
            weight * lattice_value(point.floor().as_ivec3() + offset, seed)
        })
        .sum()
}

fn lattice_value(cell: IVec3, seed: u32) -> f32 {
    let hash = cell.to_array().iter().fold(seed.wrapping_mul(0x9e37_79b9) ^ 0x5bd1_e995, |hash, &coordinate| {
        let mixed = (hash ^ coordinate as u32).wrapping_mul(0x85eb_ca6b);
        let mixed = (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35);
        mixed ^ mixed >> 13
    });
    hash as i32 as f32 / i32::MAX as f32
}
