//! Plain triangle meshes, their materials, and the node tree that places them.

mod clip;
pub(crate) mod color;
mod deformation;
mod edit;
#[cfg(feature = "import")]
mod export;
mod gloss;
mod image;
mod map;
mod material;
mod model;
#[cfg(any(feature = "import", feature = "bake"))]
pub(crate) mod normals;
mod parts;
mod pose;
mod rock;
#[cfg(feature = "cache")]
pub(crate) mod rough;
mod shapes;
#[cfg(feature = "import")]
#[cfg_attr(not(feature = "cache"), allow(dead_code, reason = "only a recipe bakes from disk"))]
pub(crate) mod slices;
#[cfg(feature = "cache")]
pub(crate) mod wrap;

pub use clip::{Channel, Clip, Interpolation, Property};
pub use deformation::{BindPose, Deformation, Influence, Joint, MorphOffset, MorphTarget};
pub use edit::{BakedMaps, EditableMesh, MapSettings, PointId, TriangleId};
pub use gloss::{Clearcoat, Sheen, Specular, Volume};
pub use image::Image;
pub use map::{Map, Wrap};
pub(crate) use material::MapRole;
pub(crate) use material::Opacity;
pub use material::{Alpha, Material};
pub use model::{Model, Node, Placement};
pub(crate) use model::{in_model_space, placements, validate_nodes};
#[cfg(feature = "scene")]
pub(crate) use parts::Pattern;
pub use parts::{MeshPart, Parts};
pub use pose::Pose;
pub use shapes::Shape;

use glam::{DAffine3, DVec3, Vec3};

use crate::error::{Fault, ensure};
use crate::spatial::Bounds;

/// An indexed triangle mesh. Each attribute list is empty or has one entry per position.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// Added to every position, so that coordinates in the millions keep their precision.
    pub origin: DVec3,
    /// Vertex positions, relative to `origin`.
    pub positions: Vec<[f32; 3]>,
    /// Vertex normals. The bake generates those that are missing or zero.
    pub normals: Vec<[f32; 3]>,
    /// The tangents that normal maps were made for, as in glTF: a direction, and the sign of the bitangent, which is the normal
    /// across the tangent. Where they are zero, or not one to a position, they come from the texture coordinates.
    pub tangents: Vec<[f32; 4]>,
    /// Texture coordinates, with (0, 0) at an image's top left.
    pub uvs: Vec<[f32; 2]>,
    /// Other texture coordinates, for the maps that ask for them.
    pub second_uvs: Vec<[f32; 2]>,
    /// Vertex colours: sRGB-encoded red, green and blue, and linear alpha.
    pub colors: Vec<[u8; 4]>,
    /// Vertex indices. A triangle's front is the side from which they run anticlockwise.
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, an index into [`Model::materials`]. Empty means material 0 throughout.
    pub triangle_materials: Vec<u16>,
    /// The named parts within it, such as an OBJ's objects and groups, parents before their children. See [`Parts`].
    pub parts: Vec<MeshPart>,
    /// For each triangle, an index into `parts`. Empty means the last one throughout.
    pub triangle_parts: Vec<u32>,
    /// Its skin and its morph targets. The lists above are as it stands at rest.
    pub deformation: Option<Box<Deformation>>,
}

/// One of [`Mesh::tangents`] after a transform.
pub(crate) fn moved_tangent([x, y, z, sign]: [f32; 4], transform: &DAffine3) -> [f32; 4] {
    let direction = transform.transform_vector3(Vec3::new(x, y, z).as_dvec3()).normalize_or_zero().as_vec3();
    direction.extend(if transform.matrix3.determinant() < 0.0 { -sign } else { sign }).into()
}

impl Mesh {
    /// A mesh without attributes.
    pub fn new(positions: Vec<[f32; 3]>, triangles: Vec<[u32; 3]>) -> Self {
        Self { positions, triangles, ..Self::default() }
    }

    /// Adds another mesh's triangles after a transform. An attribute that only one of the two has gets its default in the other.
    /// The [`parts`](Mesh::parts) and the [`deformation`](Mesh::deformation) of both are left out.
    pub fn append(&mut self, other: &Self, transform: &DAffine3) {
        fn join<T: Copy>(own: &mut Vec<T>, counts: [usize; 2], theirs: impl ExactSizeIterator<Item = T>, default: T) {
            if !own.is_empty() || theirs.len() > 0 {
                own.resize(counts[0], default);
                own.extend(theirs);
                own.resize(counts[0] + counts[1], default);
            }
        }
        self.parts.clear();
        self.triangle_parts.clear();
        self.deformation = None;
        if self.positions.is_empty() {
            self.origin = transform.transform_point3(other.origin);
        }
        let (vertices, triangles) =
            ([self.positions.len(), other.positions.len()], [self.triangles.len(), other.triangles.len()]);
        let (for_normals, origin) = (transform.matrix3.inverse().transpose(), self.origin);
        let normals = other
            .normals
            .iter()
            .map(|&normal| (for_normals * Vec3::from(normal).as_dvec3()).normalize_or_zero().as_vec3().into());
        join(&mut self.normals, vertices, normals, [0.0; 3]);
        let tangents = other.sound_tangents().iter().map(|&tangent| moved_tangent(tangent, transform));
        join(&mut self.tangents, vertices, tangents, [0.0; 4]);
        join(&mut self.uvs, vertices, other.uvs.iter().copied(), [0.0; 2]);
        join(&mut self.second_uvs, vertices, other.second_uvs.iter().copied(), [0.0; 2]);
        join(&mut self.colors, vertices, other.colors.iter().copied(), [u8::MAX; 4]);
        join(&mut self.triangle_materials, triangles, other.triangle_materials.iter().copied(), 0);
        // Exactly zero between meshes of one origin, whose positions then stay as they are.
        let shift = transform.transform_point3(other.origin) - origin;
        let placed = |&position: &[f32; 3]| {
            (transform.transform_vector3(Vec3::from(position).as_dvec3()) + shift).as_vec3().to_array()
        };
        self.positions.extend(other.positions.iter().map(placed));
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let wound = other.triangles.iter().map(|&[a, b, c]| if is_mirrored { [c, b, a] } else { [a, b, c] });
        self.triangles.extend(wound.map(|corners| corners.map(|corner| corner.saturating_add(vertices[0] as u32))));
    }

    /// None unless they match the positions. That is no error, since a program may add vertices and know nothing of tangents.
    pub(crate) fn sound_tangents(&self) -> &[[f32; 4]] {
        if self.tangents.len() == self.positions.len() { &self.tangents } else { &[] }
    }

    /// Relative to the origin.
    #[inline]
    #[cfg(any(feature = "import", feature = "bake"))]
    pub(crate) fn position(&self, vertex: u32) -> DVec3 {
        Vec3::from(self.positions[vertex as usize]).as_dvec3()
    }

    /// A triangle's normal, as long as twice its area in squares of `unit`.
    #[inline]
    #[cfg(any(feature = "import", feature = "bake"))]
    pub(crate) fn area_normal(&self, triangle: u32, unit: f64) -> Vec3 {
        let [a, b, c] = self.triangles[triangle as usize];
        let (a, b, c) = (self.position(a), self.position(b), self.position(c));
        ((b - a).cross(c - a) * (unit * unit).recip()).as_vec3()
    }

    #[cfg(any(feature = "import", feature = "bake"))]
    pub(crate) fn material_of(&self, triangle: usize) -> u16 {
        self.triangle_materials.get(triangle).copied().unwrap_or(0)
    }

    /// Empties the lists that hold nothing but their default.
    pub(crate) fn drop_unused_attributes(&mut self) {
        fn clear_if_all<T: PartialEq>(values: &mut Vec<T>, default: T) {
            if values.iter().all(|value| *value == default) {
                *values = Vec::new();
            }
        }
        clear_if_all(&mut self.tangents, [0.0; 4]);
        clear_if_all(&mut self.uvs, [0.0; 2]);
        clear_if_all(&mut self.second_uvs, [0.0; 2]);
        clear_if_all(&mut self.colors, [u8::MAX; 4]);
        clear_if_all(&mut self.triangle_materials, 0);
    }

    /// The box around the vertices that triangles use, after `transform`.
    pub(crate) fn bounds(&self, transform: &DAffine3) -> Bounds {
        let mut used = vec![false; self.positions.len()];
        for &index in self.triangles.as_flattened() {
            if let Some(used) = used.get_mut(index as usize) {
                *used = true;
            }
        }
        let positions = self.positions.iter().zip(used).filter(|(_, used)| *used);
        positions.map(|(&p, _)| transform.transform_point3(self.origin + Vec3::from(p).as_dvec3())).collect()
    }

    pub(crate) fn validate(&self, material_count: usize) -> Result<(), Fault> {
        let vertex_count = self.positions.len();
        ensure!(vertex_count.max(self.triangles.len()) < 1 << 30, "it has 2^30 vertices or triangles, or more");
        for (name, count) in [
            ("normals", self.normals.len()),
            ("UVs", self.uvs.len()),
            ("second UVs", self.second_uvs.len()),
            ("colours", self.colors.len()),
        ] {
            ensure!(count == 0 || count == vertex_count, "it has {count} {name} for {vertex_count} positions");
        }
        ensure!(self.origin.is_finite(), "its origin is not finite");
        for (vertex, position) in self.positions.iter().enumerate() {
            ensure!(Vec3::from(*position).is_finite(), "vertex {vertex} is NaN or infinite: {position:?}");
        }
        for (triangle, corners) in self.triangles.iter().enumerate() {
            let highest = corners[0].max(corners[1]).max(corners[2]) as usize;
            ensure!(highest < vertex_count, "triangle {triangle} uses vertex {highest}, but there are {vertex_count}");
        }
        let (given, needed) = (self.triangle_materials.len(), self.triangles.len());
        ensure!(given == 0 || given == needed, "it has {given} material indices for {needed} triangles");
        let highest = usize::from(self.triangle_materials.iter().copied().max().unwrap_or(0));
        ensure!(highest < material_count, "it uses material {highest}, but there are {material_count}");
        Ok(())
    }
}
