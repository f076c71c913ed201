//! Plain triangle meshes, their materials, and the node tree that places them.

mod bounds;
pub(crate) mod color;
mod image;
mod material;
mod model;
mod rock;

pub use bounds::Bounds;
pub use image::Image;
pub(crate) use material::Opacity;
pub use material::{Alpha, Map, Material, Wrap};
pub use model::{Model, Node, Placement};
pub(crate) use model::{in_model_space, placements, validate_nodes};

use glam::{DAffine3, DVec3, Vec3};

use crate::error::{Fault, ensure};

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
}

impl Mesh {
    /// A mesh without attributes.
    pub fn new(positions: Vec<[f32; 3]>, triangles: Vec<[u32; 3]>) -> Self {
        Self { positions, triangles, ..Self::default() }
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

    fn validate(&self, material_count: usize) -> Result<(), Fault> {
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
