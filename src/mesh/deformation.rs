//! Skins and morph targets: how a mesh's vertices follow a pose.

use glam::DAffine3;

/// How a [`Mesh`](super::Mesh) changes its shape. A vertex is morphed first, and then moved by its joints (linear blend skinning).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Deformation {
    /// Those of its skin; fewer than 65,536.
    pub joints: Vec<Joint>,
    /// In any order. A vertex keeps its eight strongest. One that has none goes with the node that shows the mesh.
    pub influences: Vec<Influence>,
    /// At most 1,024.
    pub targets: Vec<MorphTarget>,
    /// The vertices that the joints move, if those are not the mesh's own: its file's default pose is not the one that it was
    /// bound in. Such a mesh is baked twice.
    pub bind_pose: Option<BindPose>,
}

/// A node that moves vertices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    /// Its index. None for the node that shows the mesh.
    pub node: Option<usize>,
    /// The inverse bind matrix.
    pub joint_from_mesh: DAffine3,
}

/// How much a joint moves a vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// An index into the mesh's positions.
    pub vertex: u32,
    /// An index into [`Deformation::joints`].
    pub joint: u16,
    /// Above zero. Those of a vertex are scaled to a sum of 1.
    pub weight: f32,
}

/// Another shape of a mesh, which a weight blends in: a blend shape.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// Its weight at rest. The mesh's vertices have that much of it already.
    pub weight: f32,
    /// For the vertices that it moves.
    pub offsets: Vec<MorphOffset>,
}

/// What a [`MorphTarget`] adds to a vertex at a weight of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MorphOffset {
    /// An index into the mesh's positions.
    pub vertex: u32,
    /// To its position.
    pub position: [f32; 3],
    /// To its normal.
    pub normal: [f32; 3],
}

/// Stands in for the [`Mesh`](super::Mesh)'s lists of the same names.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BindPose {
    /// Relative to the mesh's origin.
    pub positions: Vec<[f32; 3]>,
    /// May be empty.
    pub normals: Vec<[f32; 3]>,
    /// May be empty.
    pub tangents: Vec<[f32; 4]>,
}

impl Joint {
    /// Goes with the node that shows the mesh.
    pub(crate) const OF_MESH: Self = Self { node: None, joint_from_mesh: DAffine3::IDENTITY };
}
