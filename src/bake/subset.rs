//! Some of a mesh's triangles, as a mesh.

use super::numbering::Numbering;
use crate::mesh::Mesh;

/// With just the vertices that they use, and without parts.
pub(super) fn subset(mesh: &Mesh, triangles: &[usize]) -> Mesh {
    fn pick<T: Copy>(values: &[T], indices: impl Iterator<Item = usize>) -> Vec<T> {
        indices.filter_map(|index| values.get(index).copied()).collect()
    }
    let mut used = Numbering::with_capacity(triangles.len());
    let corners = triangles.iter().map(|&triangle| mesh.triangles[triangle].map(|vertex| used.number(vertex as usize)));
    let corners = corners.collect();
    let vertices = || used.values.iter().copied();
    Mesh {
        origin: mesh.origin,
        positions: pick(&mesh.positions, vertices()),
        normals: pick(&mesh.normals, vertices()),
        uvs: pick(&mesh.uvs, vertices()),
        second_uvs: pick(&mesh.second_uvs, vertices()),
        colors: pick(&mesh.colors, vertices()),
        triangles: corners,
        triangle_materials: pick(&mesh.triangle_materials, triangles.iter().copied()),
        ..Mesh::default()
    }
}
