//! The first step of the bake: a mesh's triangles to clusters at full detail.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::heritage::Heritage;
use super::materials::Materials;
use super::numbering::Numbering;
use super::partition::Positions;
use super::patch::{Draft, Patch};
use super::pieces::Piece;
use super::skin::{Skin, site_of};
use super::{grid, split, stitch};
use crate::asset::Grid;
use crate::asset::cluster::{Vertex, encode_normal, encode_tangent};
use crate::mesh::Mesh;
use crate::mesh::normals::Fans;

/// Triangles that one thread splits into clusters at a time.
const CHUNK_TRIANGLES: usize = 1 << 15;

pub(super) struct Source<'a> {
    piece: &'a Piece<'a>,
    mesh: &'a Mesh,
    grid: &'a Grid,
    materials: &'a Materials,
    /// For each vertex, the one whose position it takes: the first there on the grid, or across a gap.
    welded: Vec<u32>,
    /// The widest gap that was closed.
    pub widest_gap: f64,
    /// Present if any vertex lacks a normal.
    fans: Option<Fans<'a>>,
    tangents: &'a [[f32; 4]],
    /// If it bends.
    pub skin: Option<Skin<'a>>,
}

impl<'a> Source<'a> {
    /// Also gives the numbers of the triangles that are to be baked.
    pub fn new(piece: &'a Piece, materials: &'a Materials) -> (Self, Vec<u32>) {
        let (mesh, grid) = (&*piece.mesh, &piece.grid);
        let (welded, widest_gap) = stitch::welded(piece);
        let snapped = |vertex| grid::snap(&piece.mesh, &piece.grid, vertex);
        let skin = piece.rigging.as_ref().map(|rigging| Skin::new(rigging, &piece.mesh.triangles, &welded, snapped));
        let source = Self {
            piece,
            mesh,
            grid,
            materials,
            welded,
            widest_gap,
            fans: None,
            tangents: fitting_tangents(mesh),
            skin,
        };
        let has_normals = (0..mesh.positions.len() as u32).all(|vertex| source.given_normal(vertex).is_some());
        let (fans, triangles) = rayon::join(
            || (!has_normals).then(|| Fans::new(mesh, grid.step, &source.welded)),
            || (0..mesh.triangles.len() as u32).filter(|&triangle| source.has_three_corners(triangle)).collect(),
        );
        (Self { fans, ..source }, triangles)
    }

    pub fn clusters(&self, triangles: &mut [u32]) -> Vec<Draft> {
        let chunks = self.divide(triangles, CHUNK_TRIANGLES);
        chunks
            .par_iter()
            .flat_map_iter(|chunk| {
                split::into_clusters(&self.patch(chunk), &self.materials.materials, self.skin.as_ref())
            })
            .collect()
    }

    /// The positions that more than one of these parts has.
    pub fn borders(&self, parts: &[&mut [u32]]) -> Positions {
        let mut first_parts = vec![None; self.welded.len()];
        let mut borders = Positions::default();
        for (triangles, part) in parts.iter().zip(0..=u16::MAX) {
            for vertex in triangles.iter().flat_map(|&triangle| self.corners(triangle)) {
                if *first_parts[vertex as usize].get_or_insert(part) != part {
                    borders.insert(grid::snap(self.mesh, self.grid, vertex));
                }
            }
        }
        borders
    }

    /// A triangle's corners on the grid.
    #[cfg(feature = "cache")]
    pub fn positions(&self, triangle: u32) -> [[i32; 3]; 3] {
        self.corners(triangle).map(|vertex| grid::snap(self.mesh, self.grid, vertex))
    }

    fn corners(&self, triangle: u32) -> [u32; 3] {
        let [a, b, c] = self.mesh.triangles[triangle as usize];
        [self.welded[a as usize], self.welded[b as usize], self.welded[c as usize]]
    }

    /// Numbers that tell a triangle's corners apart, also those that only a pose parts.
    fn points(&self, triangle: u32) -> [u32; 3] {
        match &self.skin {
            Some(skin) => self.mesh.triangles[triangle as usize].map(|vertex| site_of(skin.anchors[vertex as usize])),
            None => self.corners(triangle),
        }
    }

    /// A flat triangle with three distinct corners stays: it may be what closes the mesh.
    fn has_three_corners(&self, triangle: u32) -> bool {
        let [a, b, c] = self.points(triangle);
        a != b && b != c && c != a
    }

    fn given_normal(&self, vertex: u32) -> Option<Vec3> {
        Vec3::from(*self.mesh.normals.get(vertex as usize)?).try_normalize()
    }

    /// Halves the triangles in space until no part has more than `most`. Repeats of a triangle stay together, unless no median parts the triangles.
    pub fn divide<'t>(&self, triangles: &'t mut [u32], most: usize) -> Vec<&'t mut [u32]> {
        if triangles.len() <= most {
            return vec![triangles];
        }
        let place = |triangle: u32| {
            let ([a, b, c], point) =
                (self.corners(triangle), |corner: u32| Vec3::from(self.mesh.positions[corner as usize]));
            let (a, b, c) = (point(a), point(b), point(c));
            a.min(b).min(c) / 2.0 + a.max(b).max(c) / 2.0
        };
        let mut sample: Vec<Vec3> =
            triangles.iter().step_by((triangles.len() / 511).max(1)).map(|&t| place(t)).collect();
        let (low, high) = sample.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &p| (low.min(p), high.max(p)));
        let axis = (high - low).max_position();
        sample.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        let median = sample[sample.len() / 2][axis];

        let mut below = 0;
        for index in 0..triangles.len() {
            if place(triangles[index])[axis] < median {
                triangles.swap(below, index);
                below += 1;
            }
        }
        let lopsided = below.min(triangles.len() - below) < triangles.len() / 64;
        let (first, second) = triangles.split_at_mut(if lopsided { triangles.len() / 2 } else { below });
        let (mut first, second) = rayon::join(|| self.divide(first, most), || self.divide(second, most));
        first.extend(second);
        first
    }

    /// The triangles on the grid, with all their attributes, and without repeats.
    fn patch(&self, triangles: &[u32]) -> Patch {
        let mut seen = FxHashSet::with_capacity_and_hasher(triangles.len(), Default::default());
        let mut generated: FxHashMap<u32, Range<usize>> =
            FxHashMap::with_capacity_and_hasher(triangles.len(), Default::default());
        let (mut faces, mut normals) = (Vec::new(), Vec::new());
        // A mesh vertex with only one normal needs no second look, unless its material changes.
        let mut settled: FxHashMap<u32, (u16, u32)> =
            FxHashMap::with_capacity_and_hasher(triangles.len(), Default::default());
        let mut vertices = Numbering::with_capacity(triangles.len());
        let mut heritage = Vec::new();
        let triangles = triangles.iter().filter_map(|&triangle| {
            let (material, member) = (self.mesh.material_of(triangle as usize), self.piece.member_of(triangle));
            let [a, b, c] = self.points(triangle);
            if !seen.insert(([a, b, c].min([b, c, a]).min([c, a, b]), material, member)) {
                return None;
            }
            if self.piece.members.len() > 1 {
                heritage.push(Heritage { member, ..Heritage::default() });
            }
            Some(self.mesh.triangles[triangle as usize].map(|vertex| {
                if let Some(&(_, number)) = settled.get(&vertex).filter(|known| known.0 == material) {
                    return number;
                }
                let mut has_choice = false;
                let normal = self.given_normal(vertex).or_else(|| {
                    let (fans, welded) = (self.fans.as_ref()?, self.welded[vertex as usize]);
                    let choices = generated.entry(welded).or_insert_with(|| {
                        let first = normals.len();
                        fans.append_normals(welded, &mut faces, &mut normals);
                        first..normals.len()
                    });
                    has_choice = choices.len() > 1;
                    let face = if has_choice { fans.face_normal(triangle) } else { Vec3::ZERO };
                    normals[choices.clone()].iter().copied().max_by(|a, b| a.dot(face).total_cmp(&b.dot(face)))
                });
                let number = vertices.number(self.vertex(vertex, normal.unwrap_or_default(), material));
                settled.extend((!has_choice).then_some((vertex, (material, number))));
                number
            }))
        });
        Patch { triangles: triangles.collect(), vertices: vertices.values, heritage }
    }

    fn vertex(&self, vertex: u32, normal: Vec3, material: u16) -> Vertex {
        let colors =
            if self.materials.is_painted[usize::from(material)] { &self.piece.paint } else { &self.mesh.colors };
        // Tangents that no map uses would only make seams.
        let tangent = self.tangents.get(vertex as usize).filter(|_| {
            let own = &self.materials.materials[usize::from(material)];
            own.normal_map.or(own.clearcoat.normal_map).is_some()
        });
        Vertex {
            position: grid::snap(self.mesh, self.grid, self.welded[vertex as usize]),
            normal: encode_normal(normal),
            material,
            color: colors.get(vertex as usize).copied().unwrap_or(Vertex::WHITE),
            uv: self.materials.encode_uvs(material, self.mesh, vertex),
            tangent: tangent.copied().map_or(Vertex::NO_TANGENT, encode_tangent),
            anchor: self.skin.as_ref().map_or(0, |skin| skin.anchors[vertex as usize]),
        }
    }
}

/// None if many are far from square to their normals, as after a program that knows nothing of tangents has turned the mesh.
fn fitting_tangents(mesh: &Mesh) -> &[[f32; 4]] {
    let (tangents, unit) = (mesh.sound_tangents(), |vector: &[f32]| Vec3::from_slice(vector).normalize_or_zero());
    let askew =
        tangents.iter().zip(&mesh.normals).filter(|(tangent, normal)| unit(*tangent).dot(unit(*normal)).abs() > 0.25);
    if 5 * askew.count() > tangents.len() { &[] } else { tangents }
}
