//! Attributes under edge collapse. A wedge is the set of corners at one position that share theirs.
//!
//! Texture coordinates and tangents are final here. Normals and colours only steer the collapses, and are fitted afterwards.

use glam::{IVec4, Vec2, Vec3A, Vec4, Vec4Swizzles};

use super::look::Before;
use super::topology::{Corner, Ring, Topology, area_normal};
use crate::asset::cluster::{Vertex, are_tangents_alike};

// What share of an edge's length a change of 1 along it is worth. Errors thus follow the size of
// the triangles, at any level and in any unit.
const NORMAL_WEIGHT: f32 = 0.1;
const COLOR_WEIGHT: f32 = 0.5;
/// The share of a texture's slip across the surface that counts as error.
const SLIP_WEIGHT: f32 = 0.5;

/// Wedges that meet at a position become one if their normals are closer than this cosine.
const SAME_NORMAL: f32 = 0.8;

#[derive(Clone, Copy)]
struct Wedge {
    /// Weighted by the area that it stands for, so that a large face keeps its normal over a small bevel's.
    normal: Vec3A,
    unit_normal: Vec3A,
    color: Vec4,
    uv: [i32; 4],
    tangent: [u8; 2],
    material: u16,
    first_color: [u8; 4],
}

pub(super) struct Wedges {
    wedges: Vec<Wedge>,
    /// Each triangle's wedges.
    of_triangle: Vec<[u32; 3]>,
    /// Each triangle's mesh.
    members: Vec<u32>,
    has_uvs: bool,
    has_colors: bool,
}

impl Wedges {
    pub fn new(before: &Before) -> Self {
        let patch = before.patch;
        let mut areas = vec![1e-6; patch.vertices.len()];
        for (triangle, wedges) in patch.triangles.iter().enumerate() {
            let area = area_normal(before.corners(triangle)).length();
            wedges.iter().for_each(|&wedge| areas[wedge as usize] += area);
        }
        let wedges = patch.vertices.iter().zip(&before.looks).zip(areas).map(|((vertex, look), area)| Wedge {
            normal: look.normal * area,
            unit_normal: look.normal,
            color: Vec4::from(vertex.color.map(f32::from)),
            uv: vertex.uv,
            tangent: vertex.tangent,
            material: vertex.material,
            first_color: vertex.color,
        });
        Self {
            wedges: wedges.collect(),
            of_triangle: patch.triangles.clone(),
            members: patch.heritage.iter().map(|heritage| heritage.member).collect(),
            has_uvs: before.has_uvs,
            has_colors: before.has_colors,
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

    /// Whether two triangles belong to different meshes.
    pub fn are_apart(&self, own: Corner, other: Corner) -> bool {
        self.members[own.triangle] != self.members[other.triangle]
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

    /// A corner's vertex, whose normal and colour are yet to be fitted.
    pub fn vertex(&self, triangle: usize, place: usize, position: [i32; 3], anchor: u32) -> Vertex {
        let wedge = self.at(Corner { triangle, place }, 0);
        let Wedge { material, first_color: color, uv, tangent, .. } = *wedge;
        Vertex { position, normal: [0; 2], material, color, uv, tangent, anchor }
    }
}

/// In triangle widths. Further out, a triangle says little about the texture coordinate.
const MOST_EXTRAPOLATION: f32 = 2.0;

/// A wedge at either end of a collapsing edge, and the one that it becomes.
pub(super) struct Merged {
    old: u32,
    new: u32,
    wedge: Wedge,
}

impl Wedge {
    fn absorb(&mut self, other: &Self) {
        let (own_weight, other_weight) = (self.normal.length(), other.normal.length());
        self.color = self.color.lerp(other.color, other_weight / (own_weight + other_weight).max(1e-12));
        self.normal += other.normal;
        self.unit_normal = self.normal.normalize_or(self.unit_normal);
    }
}

fn same_chart(a: &Wedge, b: &Wedge) -> bool {
    a.material == b.material
        && a.uv == b.uv
        && a.color.abs_diff_eq(b.color, 16.0)
        && are_tangents_alike(a.tangent, b.tangent)
}

fn uv_offset(uv: [i32; 4], from: [i32; 4]) -> Vec4 {
    (IVec4::from(uv) - IVec4::from(from)).as_vec4()
}
