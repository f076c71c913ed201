//! A mesh that is too large for memory, in a scratch file. A *slice* is a run of its triangles, as a mesh with copies of their vertices.

use std::path::Path;

use glam::{DAffine3, DVec3};

use super::Mesh;
use crate::error::Result;
use crate::scratch::{Extent, Scratch};
use crate::spatial::Bounds;

pub(crate) const SLICE_TRIANGLES: usize = 1 << 19;

/// A mesh without parts, in a scratch file.
pub(crate) struct StowedMesh {
    origin: DVec3,
    positions: Extent,
    normals: Extent,
    tangents: Extent,
    uvs: Extent,
    second_uvs: Extent,
    colors: Extent,
    triangles: Extent,
    triangle_materials: Extent,
}

impl StowedMesh {
    pub fn put(mesh: &Mesh, scratch: &Scratch) -> Result<Self> {
        Ok(Self {
            origin: mesh.origin,
            positions: scratch.put(&mesh.positions)?,
            normals: scratch.put(&mesh.normals)?,
            tangents: scratch.put(mesh.sound_tangents())?,
            uvs: scratch.put(&mesh.uvs)?,
            second_uvs: scratch.put(&mesh.second_uvs)?,
            colors: scratch.put(&mesh.colors)?,
            triangles: scratch.put(&mesh.triangles)?,
            triangle_materials: scratch.put(&mesh.triangle_materials)?,
        })
    }

    pub fn get(&self, scratch: &Scratch) -> Result<Mesh> {
        Ok(Mesh {
            origin: self.origin,
            positions: scratch.get(self.positions)?,
            normals: scratch.get(self.normals)?,
            tangents: scratch.get(self.tangents)?,
            uvs: scratch.get(self.uvs)?,
            second_uvs: scratch.get(self.second_uvs)?,
            colors: scratch.get(self.colors)?,
            triangles: scratch.get(self.triangles)?,
            triangle_materials: scratch.get(self.triangle_materials)?,
            ..Mesh::default()
        })
    }
}

/// All have one origin, so that the copies of a vertex are equal. An attribute that a slice lacks has its default there.
pub(crate) struct Slices {
    scratch: Scratch,
    list: Vec<StowedMesh>,
    bounds: Bounds,
}

impl Slices {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self { scratch: Scratch::new(folder)?, list: Vec::new(), bounds: Bounds::EMPTY })
    }

    pub fn push(&mut self, slice: &Mesh) -> Result<()> {
        self.bounds = self.bounds.union(slice.bounds(&DAffine3::IDENTITY));
        self.list.push(StowedMesh::put(slice, &self.scratch)?);
        Ok(())
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Result<Mesh>> {
        self.list.iter().map(|slice| slice.get(&self.scratch))
    }

    /// Where its file is.
    pub fn folder(&self) -> &Path {
        self.scratch.folder()
    }

    /// None until there is a slice.
    pub fn origin(&self) -> Option<DVec3> {
        Some(self.list.first()?.origin)
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub fn triangle_count(&self) -> usize {
        self.list.iter().map(|slice| slice.triangles.count).sum()
    }

    pub fn has_colors(&self) -> bool {
        self.list.iter().any(|slice| slice.colors.count > 0)
    }

    pub fn has_uvs(&self) -> bool {
        self.list.iter().any(|slice| slice.uvs.count > 0)
    }
}
