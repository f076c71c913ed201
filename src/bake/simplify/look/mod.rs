//! Carries the source's normals, colours and texture coordinates over to a simplified group, and measures what is lost.

mod compare;
mod faces;
mod fit;
mod samples;
mod sight;
mod value;

use glam::Vec3A;

use super::topology::{Topology, area_normal, pick};
use crate::asset::cluster::{Vertex, are_tangents_alike};
use crate::asset::paint::ONLY_PAINT;
use crate::bake::materials::Materials;
use crate::bake::patch::Patch;
pub(in crate::bake) use compare::Visibility;
use faces::Faces;
use value::{Look, UNLIKE};

/// A face that has turned further than this cosine has no use for its old normals.
const TURNED_COSINE: f32 = 0.5;
/// A normal within this cosine of its triangle's follows the surface.
const FOLLOWING_COSINE: f32 = 0.9;

/// A group as it was before it was simplified.
pub(super) struct Before<'a> {
    pub patch: &'a Patch,
    pub materials: &'a Materials,
    /// These three are as the topology had them: points, triangles over those, and each vertex's point.
    pub points: Vec<Vec3A>,
    pub triangles: Vec<[u32; 3]>,
    pub welded: Vec<u32>,
    /// For each vertex.
    pub looks: Vec<Look>,
    /// Points that other groups have too, each with a vertex there, in order.
    shared: Vec<(u32, u32)>,
    pub has_colors: bool,
    pub has_uvs: bool,
}

impl<'a> Before<'a> {
    pub fn new(
        patch: &'a Patch,
        materials: &'a Materials,
        topology: &Topology,
        welded: Vec<u32>,
        locked: &[bool],
    ) -> Self {
        let mut shared: Vec<(u32, u32)> =
            welded.iter().copied().zip(0..).filter(|&(point, _)| locked[point as usize]).collect();
        shared.sort_unstable();
        let mut before = Self {
            patch,
            materials,
            points: topology.points.clone(),
            triangles: topology.triangles.clone(),
            welded,
            looks: Vec::new(),
            shared,
            has_colors: patch.vertices.windows(2).any(|pair| pair[0].color != pair[1].color),
            has_uvs: patch.vertices.windows(2).any(|pair| pair[0].uv != pair[1].uv),
        };
        before.looks = patch.vertices.iter().map(|vertex| before.look_of(vertex)).collect();
        before
    }

    #[inline]
    pub fn corners(&self, triangle: usize) -> [Vec3A; 3] {
        pick(&self.points, self.triangles[triangle])
    }

    #[inline]
    fn material(&self, triangle: usize) -> u16 {
        self.patch.vertices[self.patch.triangles[triangle][0] as usize].material
    }

    fn is_painted(&self, vertex: &Vertex) -> bool {
        self.materials.is_painted[usize::from(vertex.material)]
    }

    fn has_only_paint(&self, vertex: &Vertex) -> bool {
        self.is_painted(vertex) && vertex.color[3] == ONLY_PAINT
    }

    fn look_of(&self, vertex: &Vertex) -> Look {
        Look::of(vertex, self.is_painted(vertex))
    }

    fn is_same_chart(&self, a: &Vertex, b: &Vertex) -> bool {
        a.material == b.material
            && a.uv == b.uv
            && (!self.is_painted(a) || a.color[3] == b.color[3])
            && are_tangents_alike(a.tangent, b.tangent)
    }

    fn shared_vertices(&self, point: u32) -> impl Iterator<Item = usize> {
        let from_first = &self.shared[self.shared.partition_point(|shared| shared.0 < point)..];
        from_first.iter().take_while(move |shared| shared.0 == point).map(|shared| shared.1 as usize)
    }

    /// A triangle's old look, now that it has this normal. Normals that did not follow the surface are the file's wish, and stay.
    fn look_when_turned(&self, triangle: usize, normal: Vec3A) -> [Look; 3] {
        let old_normal = area_normal(self.corners(triangle)).normalize_or_zero();
        let has_turned = old_normal.dot(normal) < TURNED_COSINE && normal != Vec3A::ZERO;
        let mut looks = pick(&self.looks, self.patch.triangles[triangle]);
        for look in looks.iter_mut().filter(|look| has_turned && look.normal.dot(old_normal) > FOLLOWING_COSINE) {
            look.normal = normal;
        }
        looks
    }

    /// The squared difference in shading or in colour, whichever is more.
    #[inline]
    fn contrast(&self, a: &Look, b: &Look) -> f32 {
        a.normal.distance_squared(b.normal).max(if self.has_colors { a.color_contrast(b) } else { 0.0 })
    }

    #[inline]
    fn material_contrast(&self, a: u16, b: u16) -> f32 {
        if a == b {
            return 0.0;
        }
        let [a, b] = [a, b].map(|material| &self.materials.materials[usize::from(material)]);
        let [own, other] = [a, b].map(|material| Look { normal: Vec3A::ZERO, color: material.base_color.into() });
        let shine = |of: &crate::Material| (of.metallic, of.roughness, of.ior, of.specular, of.clearcoat, of.sheen);
        let rest = |of: &crate::Material| (of.maps(), of.emissive, of.opacity(), of.volume);
        own.color_contrast(&other).max(if shine(a) == shine(b) && rest(a) == rest(b) { 0.0 } else { UNLIKE })
    }
}

/// The living triangles with the look that fits the source best, and how well they then look like it.
///
/// `corners` has their vertices but for normals and colours, and `holders` a living triangle near each old point.
/// Nothing is spent on what cannot be seen at `least_error`.
pub(super) fn transfer(
    before: &Before,
    topology: &Topology,
    corners: &[[Vertex; 3]],
    holders: &[u32],
    least_error: f32,
) -> (Patch, Visibility) {
    let faces = Faces::of(before, topology);
    let samples = samples::take(before, &faces, holders);
    let fit = fit::fit(before, topology, &faces, corners, &samples, least_error);
    let (heritage, visibility) = compare::compare(before, &faces, &fit, &samples, holders);
    (Patch { vertices: fit.vertices, triangles: fit.triangles, heritage }, visibility)
}
