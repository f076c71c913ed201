//! Attributes under edge collapse. A wedge is the set of corners at one position that share theirs.

use glam::{IVec4, Vec2, Vec3A, Vec4, Vec4Swizzles};

use super::topology::{Corner, Ring, Topology, area_normal};
use crate::asset::cluster::{Vertex, decode_normal, encode_normal};
use crate::bake::numbering::Numbering;
use crate::bake::patch::Patch;

// What share of an edge's length a change of 1 along it is worth. Errors thus follow the size of
// the triangles, at any level and in any unit.
const NORMAL_WEIGHT: f32 = 0.05;
const COLOR_WEIGHT: f32 = 0.5;
/// The share of a texture's slip across the surface that counts as error.
const SLIP_WEIGHT: f32 = 0.5;

/// Wedges that meet at a position become one if their normals are closer than this cosine.
const SAME_NORMAL: f32 = 0.8;
/// A normal further than this cosine from its triangle's is replaced.
const FIT_NORMAL: f32 = 0.25;

#[derive(Clone, Copy)]
struct Wedge {
    /// Weighted by the area that it stands for, so that a large face keeps its normal over a small bevel's.
    normal: Vec3A,
    unit_normal: Vec3A,
    color: Vec4,
    uv: [i32; 4],
    material: u16,
}

pub(super) struct Wedges {
    wedges: Vec<Wedge>,
    /// Each triangle's wedges.
    of_triangle: Vec<[u32; 3]>,
    /// Twice each triangle's area at the start.
    first_areas: Vec<f32>,
    has_uvs: bool,
    has_colors: bool,
}

impl Wedges {
    pub fn new(patch: &Patch, topology: &Topology) -> Self {
        let mut areas = vec![1e-6; patch.vertices.len()];
        let first_areas: Vec<f32> =
            topology.triangles.iter().map(|&points| area_normal(topology.locate(points)).length()).collect();
        for (wedges, area) in patch.triangles.iter().zip(&first_areas) {
            wedges.iter().for_each(|&wedge| areas[wedge as usize] += area);
        }
        let wedges = patch.vertices.iter().zip(areas).map(|(vertex, area)| {
            let unit_normal = Vec3A::from(decode_normal(vertex.normal));
            let color = Vec4::from(vertex.color.map(f32::from));
            Wedge { normal: unit_normal * area, unit_normal, color, uv: vertex.uv, material: vertex.material }
        });
        Self {
            wedges: wedges.collect(),
            of_triangle: patch.triangles.clone(),
            first_areas,
            has_uvs: patch.vertices.windows(2).any(|pair| pair[0].uv != pair[1].uv),
            has_colors: patch.vertices.windows(2).any(|pair| pair[0].color != pair[1].color),
        }
    }

    /// The wedge `steps` corners on from this one, in its triangle.
    fn number(&self, corner: Corner, steps: usize) -> u32 {
        self.of_triangle[corner.triangle][(corner.place + steps) % 3]
    }

    fn at(&self, corner: Corner, steps: usize) -> &Wedge {
        &self.wedges[self.number(corner, steps) as usize]
    }

    /// Whether the material, the texture chart or the colour changes between two triangles. The
    /// corners are at one position, and the edge runs forward from `own` and backward from `other`.
    pub fn is_seam(&self, own: Corner, other: Corner) -> bool {
        !same_chart(self.at(own, 0), self.at(other, 0)) || !same_chart(self.at(own, 1), self.at(other, 2))
    }

    /// What joining this corner and the one `steps` on costs in shading, per unit of their distance.
    pub fn difference(&self, corner: Corner, steps: usize) -> f32 {
        let (a, b) = (self.at(corner, 0), self.at(corner, steps));
        let color = if self.has_colors { (a.color - b.color).abs().max_element() / 255.0 } else { 0.0 };
        (NORMAL_WEIGHT * a.unit_normal.distance(b.unit_normal)).max(COLOR_WEIGHT * color)
    }

    /// How far textures would slide over the kept triangles if their corners moved to `point`.
    pub fn slip(&self, topology: &Topology, ring: &Ring, point: Vec3A) -> f32 {
        if !self.has_uvs {
            return 0.0;
        }
        let slips = ring.kept.iter().map(|&corner| {
            let [a, b, c] = topology.locate(topology.from(corner));
            let (own, uvs) = (self.at(corner, 0), self.uv_edges(corner));
            let wanted = uv_offset(self.uv_at(topology, ring, self.number(corner, 0), point), own.uv);
            // Where this triangle's own mapping puts the coordinate that the corner would get.
            let of_set = |set: fn(Vec4) -> Vec2| {
                let (uvs, wanted) = (uvs.map(set), set(wanted));
                let determinant = uvs[0].perp_dot(uvs[1]);
                let mapped = ((b - a) * wanted.perp_dot(uvs[1]) + (c - a) * uvs[0].perp_dot(wanted)) / determinant;
                if determinant == 0.0 { 0.0 } else { (a + mapped).distance(point).min(a.distance(point)) }
            };
            of_set(Vec4::xy).max(of_set(Vec4::zw))
        });
        SLIP_WEIGHT * slips.fold(0.0, f32::max)
    }

    fn uv_edges(&self, corner: Corner) -> [Vec4; 2] {
        [1, 2].map(|steps| uv_offset(self.at(corner, steps).uv, self.at(corner, 0).uv))
    }

    /// The wedge across the collapsing edge from this one, if a removed triangle has both.
    fn partner(&self, topology: &Topology, ring: &Ring, wedge: u32) -> Option<u32> {
        ring.removed.iter().find_map(|&corner| {
            let steps = if topology.from(corner)[1] == ring.ends[1] { 1 } else { 2 };
            let pair = [self.number(corner, 0), self.number(corner, steps)];
            pair.iter().position(|&own| own == wedge).map(|own| pair[1 - own])
        })
    }

    /// The texture coordinate at `point`, by the triangle of this wedge or its partner that it lies most within.
    fn uv_at(&self, topology: &Topology, ring: &Ring, wedge: u32, point: Vec3A) -> [i32; 4] {
        let partner = self.partner(topology, ring, wedge);
        let mut best = (-MOST_EXTRAPOLATION, self.wedges[wedge as usize].uv);
        for &corner in ring.removed.iter().chain(&ring.kept) {
            if ![Some(wedge), partner].contains(&Some(self.number(corner, 0))) {
                continue;
            }
            let [a, b, c] = topology.locate(topology.from(corner));
            let normal = area_normal([a, b, c]);
            let shares = Vec2::new((point - a).cross(c - a).dot(normal), (b - a).cross(point - a).dot(normal));
            let shares = shares / normal.length_squared();
            let depth = shares.min_element().min(1.0 - shares.element_sum());
            if depth > best.0 && shares.is_finite() {
                let [first, second] = self.uv_edges(corner);
                let offset = (first * shares.x + second * shares.y).round().as_ivec4();
                let limit = IVec4::splat(crate::asset::cluster::UV_LIMIT);
                best = (depth, offset.saturating_add(self.at(corner, 0).uv.into()).clamp(-limit, limit).into());
            }
        }
        best.1
    }

    /// Call it before the topology collapses. A locked end keeps its attributes, which other groups share.
    pub fn collapse(
        &mut self,
        topology: &Topology,
        ring: &Ring,
        point: Vec3A,
        is_locked: bool,
        scratch: &mut Vec<Merged>,
    ) {
        scratch.clear();
        // The corners at the end that stays come first, and so are the ones that others merge into.
        for &corner in &ring.kept {
            let (number, stays) = (self.number(corner, 0), topology.from(corner)[0] == ring.ends[0]);
            if scratch.iter().any(|merged| merged.old == number) {
                continue;
            }
            let mut wedge = self.wedges[number as usize];
            let partner =
                self.partner(topology, ring, number).filter(|&p| self.partner(topology, ring, p) == Some(number));
            if self.has_uvs && !(stays && is_locked) {
                wedge.uv = self.uv_at(topology, ring, number, point);
            }
            let similar = |other: &Merged| {
                same_chart(&other.wedge, &wedge) && other.wedge.unit_normal.dot(wedge.unit_normal) > SAME_NORMAL
            };
            let mut standing = scratch.iter().enumerate().filter(|(_, other)| !stays && other.old == other.new);
            let into = standing
                .clone()
                .find(|(_, other)| Some(other.old) == partner)
                .or_else(|| standing.find(|(_, other)| similar(other)));
            let into = into.map(|(index, _)| index);
            if let Some(into) = into.filter(|_| !is_locked) {
                scratch[into].wedge.absorb(&wedge);
            }
            scratch.push(Merged { old: number, new: into.map_or(number, |into| scratch[into].new), wedge });
        }
        for corner in &ring.kept {
            let number = &mut self.of_triangle[corner.triangle][corner.place];
            *number = scratch.iter().find(|merged| merged.old == *number).map_or(*number, |merged| merged.new);
        }
        scratch.iter().for_each(|merged| self.wedges[merged.old as usize] = merged.wedge);
    }

    /// The triangles that are left, with `position` giving each point's place on the grid.
    pub fn finish(&self, topology: &Topology, error: f32, position: impl Fn(u32) -> [i32; 3]) -> Patch {
        let alive = (0..topology.triangles.len()).filter(|&triangle| topology.alive[triangle]);
        let mut vertices = Numbering::with_capacity(topology.alive_count);
        // Most corners keep their wedge's normal, and so share its vertex.
        let mut of_wedge = vec![None; self.wedges.len()];
        let triangles = alive.filter_map(|triangle| {
            let points = topology.triangles[triangle];
            let (corners, [a, b, c]) = (topology.locate(points), points.map(&position));
            let (face, area) = (area_normal(corners).normalize_or_zero(), area_normal(corners).length());
            let has_grown = area > 1.5 * self.first_areas[triangle];
            let vertex = |place: usize| {
                let number = self.of_triangle[triangle][place] as usize;
                let wedge = &self.wedges[number];
                let fits = |normal: &Vec3A| normal.dot(face) >= FIT_NORMAL || face == Vec3A::ZERO;
                let neighbours = || topology.corners_at(points[place]).map(|corner| self.at(corner, 0).unit_normal);
                let normal = Some(wedge.unit_normal).filter(fits).or_else(|| neighbours().find(fits)).unwrap_or(face);
                let normal = if has_grown { plausible(normal, face, corners, error) } else { normal };
                let mut add = || vertices.number(wedge.vertex([a, b, c][place], normal));
                if normal == wedge.unit_normal { *of_wedge[number].get_or_insert_with(add) } else { add() }
            };
            (a != b && b != c && c != a).then(|| std::array::from_fn(vertex))
        });
        Patch { triangles: triangles.collect(), vertices: vertices.values }
    }
}

/// A surface that stays within `error` of a triangle cannot tilt far over much of it. A normal that
/// does has come from a bevel at its edge, and would smear across the face.
fn plausible(normal: Vec3A, face: Vec3A, corners: [Vec3A; 3], error: f32) -> Vec3A {
    let tilt = normal / normal.dot(face) - face;
    let [a, b, c] = corners.map(|corner| corner.dot(tilt));
    // An arc that leaves its chord at this slope bulges by a quarter of slope times length.
    let bulge = (a.max(b).max(c) - a.min(b).min(c)) / 4.0;
    if bulge > MOST_BULGE * error && tilt.length() > LEAST_SEEN_TILT {
        face + tilt * (0.5 * error / bulge)
    } else {
        normal
    }
}

/// In errors. A rough surface gets close to this honestly, and each replaced normal costs a vertex.
const MOST_BULGE: f32 = 2.0;
const LEAST_SEEN_TILT: f32 = 0.05;

/// In triangle widths. Further out, a triangle says little about the texture coordinate.
const MOST_EXTRAPOLATION: f32 = 2.0;

/// A wedge at either end of a collapsing edge, and the one that it becomes.
pub(super) struct Merged {
    old: u32,
    new: u32,
    wedge: Wedge,
}

impl Wedge {
    fn vertex(&self, position: [i32; 3], normal: Vec3A) -> Vertex {
        let color = (self.color + 0.5).to_array().map(|value| value as u8);
        Vertex { position, normal: encode_normal(normal.into()), material: self.material, color, uv: self.uv }
    }

    fn absorb(&mut self, other: &Self) {
        let (own_weight, other_weight) = (self.normal.length(), other.normal.length());
        self.color = self.color.lerp(other.color, other_weight / (own_weight + other_weight).max(1e-12));
        self.normal += other.normal;
        self.unit_normal = self.normal.normalize_or(self.unit_normal);
    }
}

fn same_chart(a: &Wedge, b: &Wedge) -> bool {
    a.material == b.material && a.uv == b.uv && a.color.abs_diff_eq(b.color, 16.0)
}

fn uv_offset(uv: [i32; 4], from: [i32; 4]) -> Vec4 {
    (IVec4::from(uv) - IVec4::from(from)).as_vec4()
}
