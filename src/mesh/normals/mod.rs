//! Normals for vertices that have none: smooth, except across creases, and true on flat faces.
//!
//! A *flat* is two or more triangles in one plane. Scans have few and small ones. A machined part is made of them, and a
//! chamfer or a fillet must not bend the shading of the wide flat beside it.

#[cfg(feature = "bake")]
mod creases;

use glam::{I16Vec3, Vec3};
use rayon::prelude::*;

use super::Mesh;
use crate::sets::Sets;

/// Unit normals this close are those of one plane: a tenth of a degree, which is what text files round to.
const COPLANAR_DISTANCE: f32 = 0.0017;
/// They are compared in fixed point, to save memory.
const FIXED_ONE: f32 = i16::MAX as f32;
/// A flat dominates a neighbour that it is this many times as large as.
const DOMINANT_AREA: f32 = 2.5;
/// A scan's triangles are all alike, and a few are coplanar by chance. So a dominant flat must also have
/// triangles this much larger than its neighbour, or be worth this many of those.
const DOMINANT_TRIANGLE: f32 = 1.5;
const DOMINANT_COUNT: f32 = 16.0;
/// Bounds the work at a vertex that thousands of faces share.
const MOST_FACES: usize = 256;
/// Bounds the list of coplanar pairs.
const BATCH_VERTICES: usize = 1 << 18;

/// The triangles around each welded vertex.
pub(crate) struct Fans<'a> {
    mesh: &'a Mesh,
    /// Of length, so that areas fit an f32.
    unit: f64,
    starts: Vec<u32>,
    triangles: Vec<u32>,
    /// For each triangle, the area of its flat; zero if it is in none.
    flat_areas: Vec<f32>,
}

/// A triangle at a vertex.
#[derive(Clone, Copy)]
pub(crate) struct Face {
    normal: Vec3,
    area: f32,
    flat_area: f32,
}

impl Face {
    fn extent(&self) -> f32 {
        self.area.max(self.flat_area)
    }

    fn dominates(&self, other: &Self) -> bool {
        self.flat_area >= DOMINANT_AREA * other.extent()
            && (self.area >= DOMINANT_TRIANGLE * other.area || self.flat_area >= DOMINANT_COUNT * other.area)
    }
}

impl<'a> Fans<'a> {
    pub fn new(mesh: &'a Mesh, unit: f64, welded: &[u32]) -> Self {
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
        let fans = Self { mesh, unit, starts, triangles, flat_areas: Vec::new() };
        Self { flat_areas: fans.find_flats(), ..fans }
    }

    fn around(&self, vertex: usize) -> &[u32] {
        let all = &self.triangles[self.starts[vertex] as usize..self.starts[vertex + 1] as usize];
        &all[..all.len().min(MOST_FACES)]
    }

    /// A triangle's normal, as long as twice its area.
    pub fn face_normal(&self, triangle: u32) -> Vec3 {
        self.mesh.area_normal(triangle, self.unit)
    }

    fn find_flats(&self) -> Vec<f32> {
        let (count, vertex_count) = (self.mesh.triangles.len(), self.starts.len() - 1);
        let normals: Vec<Option<I16Vec3>> = (0..count as u32)
            .into_par_iter()
            .map(|triangle| Some((self.face_normal(triangle).try_normalize()? * FIXED_ONE).as_i16vec3()))
            .collect();
        let are_coplanar = |a: u32, b: u32| {
            let pair = normals[a as usize].zip(normals[b as usize]);
            pair.is_some_and(|(a, b)| a.chebyshev_distance(b) <= (COPLANAR_DISTANCE * FIXED_ONE) as u16)
        };
        let mut flats = Sets::new(count);
        for first in (0..vertex_count).step_by(BATCH_VERTICES) {
            let vertices = (first..vertex_count.min(first + BATCH_VERTICES)).into_par_iter();
            let pairs = vertices.fold(Vec::new, |mut pairs, vertex| {
                let around = self.around(vertex);
                for (count, &triangle) in around.iter().enumerate() {
                    pairs.extend(
                        around[..count]
                            .iter()
                            .find(|&&other| are_coplanar(other, triangle))
                            .map(|&other| [other, triangle]),
                    );
                }
                pairs
            });
            for [a, b] in pairs.collect::<Vec<_>>().into_iter().flatten() {
                flats.join(a as usize, b as usize);
            }
        }
        drop(normals);
        let mut areas = vec![0.0; count];
        for triangle in 0..count {
            let first = flats.first(triangle);
            if first != triangle {
                let area = |triangle: usize| self.face_normal(triangle as u32).length();
                areas[first] += area(triangle) + if areas[first] == 0.0 { area(first) } else { 0.0 };
            }
        }
        (0..count).for_each(|triangle| areas[triangle] = areas[flats.first(triangle)]);
        areas
    }

    fn faces_at(&self, vertex: u32) -> impl Iterator<Item = Face> {
        self.around(vertex as usize).iter().map(|&triangle| {
            let (normal, area) = self.face_normal(triangle).normalize_and_length();
            Face { normal, area, flat_area: self.flat_areas[triangle as usize] }
        })
    }

    /// For a welded vertex that must have no crease: its normal without the faces that a flat dominates. None if there are none.
    #[cfg(feature = "import")]
    pub fn normal_beside_flat(&self, vertex: u32) -> Option<Vec3> {
        let largest = self.faces_at(vertex).max_by(|a, b| a.extent().total_cmp(&b.extent()))?;
        self.faces_at(vertex).find(|face| largest.dominates(face))?;
        let others = self.faces_at(vertex).filter(|face| !largest.dominates(face));
        others.map(|face| face.normal * face.area).sum::<Vec3>().try_normalize()
    }
}
