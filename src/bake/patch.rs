//! A piece of surface while it is worked on.

use glam::Vec3;
use meshopt::VertexDataAdapter;

use super::numbering::Numbering;
use crate::asset::cluster::{Cluster, Vertex};

/// Indexed triangles over distinct vertices. Vertices at one position differ in an attribute.
#[derive(Clone, Default)]
pub(super) struct Patch {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

impl Patch {
    pub fn from_clusters<'a>(clusters: impl Iterator<Item = &'a Cluster> + Clone) -> Self {
        let mut vertices = Numbering::with_capacity(clusters.clone().map(|cluster| cluster.vertices.len()).sum());
        let mut triangles = Vec::new();
        for cluster in clusters {
            let numbers: Vec<u32> = cluster.vertices.iter().map(|&vertex| vertices.number(vertex)).collect();
            triangles
                .extend(cluster.triangles.iter().map(|corners| corners.map(|corner| numbers[usize::from(corner)])));
        }
        Self { vertices: vertices.values, triangles }
    }

    pub fn corner_points(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|corners| corners.map(|corner| self.vertices[corner as usize].point()))
    }

    /// The distinct positions, and for each vertex the number of its own.
    pub fn welded(&self) -> (Vec<[i32; 3]>, Vec<u32>) {
        let mut positions = Numbering::with_capacity(self.vertices.len());
        let numbers = self.vertices.iter().map(|vertex| positions.number(vertex.position)).collect();
        (positions.values, numbers)
    }
}

/// Points in the form that meshoptimizer takes.
pub(super) fn adapter(points: &[[f32; 3]]) -> VertexDataAdapter<'_> {
    let reader = std::io::Cursor::new(bytemuck::cast_slice(points));
    VertexDataAdapter { reader, vertex_count: points.len(), vertex_stride: size_of::<[f32; 3]>(), position_offset: 0 }
}
