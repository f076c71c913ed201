//! Some of a mesh's triangles, as a mesh.

use super::numbering::Numbering;
use crate::mesh::Mesh;

/// With just the vertices that they use, and without parts.
pub(super) fn subset(mesh: &Mesh, triangles: &[usize]) -> Mesh {
    subset_and_vertices(mesh, triangles).0
}

/// Also gives the number that each of its vertices has in `mesh`.
pub(super) fn subset_and_vertices(mesh: &Mesh, triangles: &[usize]) -> (Mesh, Vec<usize>) {
    let mut used = Numbering::with_capacity(triangles.len());
    let corners = triangles.iter().map(|&triangle| mesh.triangles[triangle].map(|vertex| used.number(vertex as usize)));
    let corners = corners.collect();
    let vertices = used.values;
    let subset = Mesh {
        origin: mesh.origin,
        positions: pick(&mesh.positions, &vertices),
        normals: pick(&mesh.normals, &vertices),
        tangents: pick(mesh.sound_tangents(), &vertices),
        uvs: pick(&mesh.uvs, &vertices),
        second_uvs: pick(&mesh.second_uvs, &vertices),
        colors: pick(&mesh.colors, &vertices),
        triangles: corners,
        triangle_materials: pick(&mesh.triangle_materials, triangles),
        ..Mesh::default()
    };
    (subset, vertices)
}

/// Empty for an attribute that is.
pub(super) fn pick<T: Copy>(values: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().filter_map(|&index| values.get(index).copied()).collect()
}
