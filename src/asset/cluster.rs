//! A cluster as plain integers: the form that the bake makes, the file stores and the GPU's is packed from.

use glam::{IVec3, Vec2, Vec3};

use super::binding::Binding;
use crate::spatial::Bounds;

pub(crate) const MAX_TRIANGLES: usize = 128;
pub(crate) const MAX_VERTICES: usize = 256;

/// Grid coordinates stay within this of zero, where an f32 holds them and their differences exactly.
pub(crate) const GRID_LIMIT: i32 = 1 << 23;
/// Octahedral normal coordinates run from 0 to twice this, so that the axes are exact.
pub(crate) const NORMAL_ZERO: i32 = 511;
/// Steps of a texture coordinate in one repeat of the image.
pub(crate) const UV_STEPS: f32 = 65536.0;
pub(crate) const UV_LIMIT: i32 = (1 << 30) - 1;

/// Where attributes lie in [`Vertex::channels`]. The normal and the material come after the position.
pub(crate) mod channel {
    use std::ops::Range;

    pub const POSITION: Range<usize> = 0..3;
    pub const COLOR: Range<usize> = 6..10;
    pub const UV: Range<usize> = 10..14;
    pub const TANGENT: Range<usize> = 14..16;
    pub const COUNT: usize = 16;
}

pub(crate) type Channels = [i32; channel::COUNT];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Vertex {
    /// On the mesh's grid.
    pub position: [i32; 3],
    pub normal: [u16; 2],
    /// The same at all three corners of a triangle.
    pub material: u16,
    pub color: [u8; 4],
    /// The first set, and then the second.
    pub uv: [i32; 4],
    /// See [`encode_tangent`].
    pub tangent: [u8; 2],
    /// In the bake of a mesh that bends: which vertex of the source it moves like. It is not stored.
    pub anchor: u32,
}

impl std::hash::Hash for Vertex {
    /// Few vertices differ only in what this leaves out, and the bake hashes millions.
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        let ([x, y, z], [nu, nv]) = (self.position.map(|value| u64::from(value as u32)), self.normal.map(u64::from));
        hasher.write_u64(x | y << 32);
        hasher.write_u64(z | nu << 32 | nv << 48);
        hasher.write_u64(u64::from(self.uv[0] as u32) | u64::from(self.material) << 32);
    }
}

impl Vertex {
    pub const WHITE: [u8; 4] = [255; 4];
    #[cfg(feature = "bake")]
    pub const NO_TANGENT: [u8; 2] = [0; 2];

    pub fn point(&self) -> Vec3 {
        IVec3::from(self.position).as_vec3()
    }

    pub fn channels(&self) -> Channels {
        let ([x, y, z], [nu, nv], [u, v, s, t]) = (self.position, self.normal.map(i32::from), self.uv);
        let [red, green, blue, alpha] = self.color.map(i32::from);
        let [tu, tv] = self.tangent.map(i32::from);
        [x, y, z, nu, nv, self.material.into(), red, green, blue, alpha, u, v, s, t, tu, tv]
    }

    /// None where a value is out of its range.
    pub fn from_channels(channels: Channels) -> Option<Self> {
        let [x, y, z, nu, nv, material, red, green, blue, alpha, u, v, s, t, tu, tv] = channels;
        let within = |values: &[i32], low: i32, high: i32| values.iter().all(|value| (low..=high).contains(value));
        let valid = within(&[x, y, z], -GRID_LIMIT, GRID_LIMIT)
            && within(&[nu, nv], 0, 2 * NORMAL_ZERO)
            && within(&[red, green, blue, alpha, tu, tv], 0, 255)
            && within(&[u, v, s, t], -UV_LIMIT, UV_LIMIT);
        valid.then_some(Self {
            position: [x, y, z],
            normal: [nu as u16, nv as u16],
            material: material.try_into().ok()?,
            color: [red, green, blue, alpha].map(|value| value as u8),
            uv: [u, v, s, t],
            tangent: [tu as u8, tv as u8],
            anchor: 0,
        })
    }
}

/// Up to [`MAX_TRIANGLES`] triangles, all of one opacity and sidedness, and just the vertices they use.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Cluster {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u8; 3]>,
    /// For each vertex, if its mesh bends.
    pub bindings: Vec<Binding>,
    /// The group that this cluster was simplified from; none at full detail.
    pub finer_group: Option<u32>,
}

impl Cluster {
    pub fn bounds(&self) -> GridBox {
        let points = self.vertices.iter().map(|vertex| IVec3::from(vertex.position));
        points.fold(GridBox::EMPTY, |bounds, point| bounds.union(GridBox { min: point, max: point }))
    }

    pub fn corner_points(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let point = |corner: u8| self.vertices[usize::from(corner)].point();
        self.triangles.iter().map(move |&[a, b, c]| [point(a), point(b), point(c)])
    }
}

/// An axis-aligned box on a mesh's grid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct GridBox {
    pub min: IVec3,
    pub max: IVec3,
}

impl GridBox {
    pub const EMPTY: Self = Self { min: IVec3::splat(GRID_LIMIT), max: IVec3::splat(-GRID_LIMIT) };

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn widened(self) -> Bounds {
        Bounds { min: self.min.as_dvec3(), max: self.max.as_dvec3() }
    }

    pub fn center(&self) -> Vec3 {
        (self.min + self.max).as_vec3() / 2.0
    }

    pub fn size(&self) -> Vec3 {
        (self.max - self.min).as_vec3()
    }
}

/// The octahedral map (Cigolle et al., "A survey of efficient representations for independent unit
/// vectors", 2014). Any length will do; a zero or broken normal becomes +Z.
pub(crate) fn encode_normal(normal: Vec3) -> [u16; 2] {
    ((fold_normal(normal) + 1.0) * NORMAL_ZERO as f32 + 0.5).to_array().map(|value| value as u16)
}

#[inline]
fn fold_normal(normal: Vec3) -> Vec2 {
    let normal = normal / normal.abs().element_sum();
    let normal = if normal.is_finite() { normal } else { Vec3::Z };
    let flat = normal.truncate();
    if normal.z < 0.0 { (1.0 - Vec2::new(flat.y, flat.x).abs()).copysign(flat) } else { flat }
}

/// The steps of an octahedral tangent from zero to either end, and the bytes that stand for zero.
const TANGENT_STEPS: Vec2 = Vec2::new(127.0, 63.0);
const TANGENT_ZERO: Vec2 = Vec2::new(128.0, 63.0);
/// In its second byte.
const NEGATIVE_BITANGENT: u8 = 128;

/// The octahedral map in 8 and 7 bits, which is within two degrees, and the bitangent's sign. The first byte is zero for none.
#[cfg(feature = "bake")]
pub(crate) fn encode_tangent([x, y, z, sign]: [f32; 4]) -> [u8; 2] {
    let Some(direction) = Vec3::new(x, y, z).try_normalize() else { return Vertex::NO_TANGENT };
    let steps = (fold_normal(direction) * TANGENT_STEPS + TANGENT_ZERO).round();
    [steps.x as u8, steps.y as u8 | if sign < 0.0 { NEGATIVE_BITANGENT } else { 0 }]
}

/// Zero for none.
pub(crate) fn decode_tangent([u, v]: [u8; 2]) -> [f32; 4] {
    let folded = (Vec2::new(u.into(), (v & !NEGATIVE_BITANGENT).into()) - TANGENT_ZERO) / TANGENT_STEPS;
    if u == 0 { [0.0; 4] } else { unfold_normal(folded).extend(if v < NEGATIVE_BITANGENT { 1.0 } else { -1.0 }).into() }
}

/// Whether one could stand for the other. Where a map is mirrored, they alone show the seam.
#[cfg(feature = "bake")]
#[inline]
pub(crate) fn are_tangents_alike(a: [u8; 2], b: [u8; 2]) -> bool {
    a == b || glam::Vec4::from(decode_tangent(a)).dot(decode_tangent(b).into()) > 1.5
}

pub(crate) fn decode_normal(normal: [u16; 2]) -> Vec3 {
    unfold_normal(Vec2::from(normal.map(f32::from)) / NORMAL_ZERO as f32 - 1.0)
}

/// From the octahedral map's square, which reaches from -1 to 1.
pub(crate) fn unfold_normal(folded: Vec2) -> Vec3 {
    let z = 1.0 - folded.abs().element_sum();
    (folded - Vec2::splat((-z).max(0.0)).copysign(folded)).extend(z).normalize()
}

#[cfg(feature = "bake")]
pub(crate) fn encode_uv(uv: [f32; 2]) -> [i32; 2] {
    uv.map(|value| ((value * UV_STEPS).round() as i32).clamp(-UV_LIMIT, UV_LIMIT))
}
