//! A piece of surface while it is worked on.

use std::borrow::Cow;

use glam::Vec3;
use meshopt::VertexDataAdapter;

use super::heritage::Heritage;
use super::numbering::Numbering;
use super::skin::site_of;
use crate::asset::cluster::{Cluster, Vertex};

/// Indexed triangles. Several vertices may have one position.
#[derive(Clone, Default)]
pub(super) struct Patch {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle. It may be empty where all have the default, until the patch is simplified.
    pub heritage: Vec<Heritage>,
}

/// A cluster that is yet to be simplified. Its triangles may belong to several meshes.
#[derive(Clone)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Draft {
    pub cluster: Cluster,
    /// For each triangle, or empty where all have the default.
    pub heritage: Vec<Heritage>,
}

impl Draft {
    /// Its triangles as clusters of one mesh each, with that mesh's [`Heritage::member`].
    pub fn by_member(&self) -> Vec<(u32, Cow<'_, Cluster>)> {
        let first = self.heritage.first().map_or(0, |heritage| heritage.member);
        if self.heritage.iter().all(|heritage| heritage.member == first) {
            return vec![(first, Cow::Borrowed(&self.cluster))];
        }
        let members = self.heritage.iter().map(|heritage| heritage.member);
        let mut triangles: Vec<(u32, [u8; 3])> = members.zip(self.cluster.triangles.iter().copied()).collect();
        triangles.sort_by_key(|&(member, _)| member);
        let cluster_of = |run: &[(u32, [u8; 3])]| {
            let mut used = Numbering::with_capacity(3 * run.len());
            let triangles = run.iter().map(|(_, corners)| corners.map(|corner| used.number(corner) as u8)).collect();
            let vertices = used.values.iter().map(|&vertex| self.cluster.vertices[usize::from(vertex)]).collect();
            // Meshes that are baked together do not bend.
            (
                run[0].0,
                Cow::Owned(Cluster {
                    vertices,
                    triangles,
                    bindings: Vec::new(),
                    finer_group: self.cluster.finer_group,
                }),
            )
        };
        triangles.chunk_by(|a, b| a.0 == b.0).map(cluster_of).collect()
    }
}

impl Patch {
    pub fn from_drafts<'a>(drafts: impl Iterator<Item = &'a Draft> + Clone) -> Self {
        let mut vertices = Numbering::with_capacity(drafts.clone().map(|draft| draft.cluster.vertices.len()).sum());
        let count = drafts.clone().map(|draft| draft.cluster.triangles.len()).sum();
        let (mut triangles, mut all_heritage) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for Draft { cluster, heritage } in drafts {
            let numbers: Vec<u32> = cluster.vertices.iter().map(|&vertex| vertices.number(vertex)).collect();
            triangles
                .extend(cluster.triangles.iter().map(|corners| corners.map(|corner| numbers[usize::from(corner)])));
            all_heritage.extend(heritage);
            all_heritage.resize(triangles.len(), Heritage::default());
        }
        Self { vertices: vertices.values, triangles, heritage: all_heritage }
    }

    /// Without the triangles that rounding has left fewer than three corners, and without unused vertices.
    pub fn tidied(mut self) -> Self {
        let is_whole = |&[a, b, c]: &[u32; 3]| {
            let [a, b, c] = [a, b, c].map(|corner| point_of(&self.vertices[corner as usize]));
            a != b && b != c && c != a
        };
        let mut are_whole = self.triangles.iter().map(is_whole);
        self.heritage.retain(|_| are_whole.next() == Some(true));
        self.triangles.retain(is_whole);
        let (mut vertices, mut numbers) = (Vec::with_capacity(self.vertices.len()), vec![None; self.vertices.len()]);
        for corner in self.triangles.as_flattened_mut() {
            *corner = *numbers[*corner as usize].get_or_insert_with(|| {
                vertices.push(self.vertices[*corner as usize]);
                vertices.len() as u32 - 1
            });
        }
        Self { vertices, ..self }
    }

    pub fn corner_points(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let point = |corner: u32| self.vertices[corner as usize].point();
        self.triangles.iter().map(move |&[a, b, c]| [point(a), point(b), point(c)])
    }

    /// The position of each distinct point, and for each vertex the number of its own.
    pub fn welded(&self) -> (Vec<[i32; 3]>, Vec<u32>) {
        let mut points = Numbering::with_capacity(self.vertices.len());
        let numbers = self.vertices.iter().map(|vertex| points.number(point_of(vertex))).collect();
        (points.values.into_iter().map(|[x, y, z, _]| [x, y, z]).collect(), numbers)
    }
}

/// The same for vertices that are together in every pose.
fn point_of(vertex: &Vertex) -> [i32; 4] {
    let [x, y, z] = vertex.position;
    [x, y, z, site_of(vertex.anchor) as i32]
}

/// Points in the form that meshoptimizer takes.
pub(super) fn adapter(points: &[[f32; 3]]) -> VertexDataAdapter<'_> {
    let reader = std::io::Cursor::new(bytemuck::cast_slice(points));
    VertexDataAdapter { reader, vertex_count: points.len(), vertex_stride: size_of::<[f32; 3]>(), position_offset: 0 }
}
