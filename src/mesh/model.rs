//! A whole model: meshes, materials and the node tree.

use glam::DAffine3;

use super::{Bounds, Material, Mesh};
use crate::error::{Fault, ensure};

/// What a mesh file holds, and what the bake takes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// The geometry.
    pub meshes: Vec<Mesh>,
    /// The materials of all meshes; at most 65,536.
    pub materials: Vec<Material>,
    /// The node tree, parents before their children. A mesh is seen once for each node that names it.
    pub nodes: Vec<Node>,
}

/// A place in a model's tree. A named node without a mesh marks a socket.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// The name it had in its file; may be empty.
    pub name: String,
    /// The index of an earlier node.
    pub parent: Option<usize>,
    /// From this node's space to its parent's.
    pub transform: DAffine3,
    /// The index of the mesh that stands here.
    pub mesh: Option<usize>,
}

/// One mesh of a model, and where the node tree puts it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The mesh's index.
    pub mesh: usize,
    /// From the mesh's space to the model's.
    pub transform: DAffine3,
}

impl Model {
    /// Triangles over all placements, degenerate ones included.
    pub fn triangle_count(&self) -> u64 {
        self.placed_meshes().map(|(mesh, _)| mesh.triangles.len() as u64).sum()
    }

    /// The box around every placed triangle.
    pub fn bounds(&self) -> Bounds {
        self.bounds_after(&DAffine3::IDENTITY)
    }

    /// The box around every placed triangle after `transform`; tighter than [`Bounds::transformed`].
    pub fn bounds_after(&self, transform: &DAffine3) -> Bounds {
        let boxes = self.placed_meshes().map(|(mesh, placed)| mesh.bounds(&(*transform * placed)));
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }

    fn placed_meshes(&self) -> impl Iterator<Item = (&Mesh, DAffine3)> {
        let placed = placements(&self.nodes).into_iter();
        placed.filter_map(|placement| Some((self.meshes.get(placement.mesh)?, placement.transform)))
    }

    pub(crate) fn validate(&self) -> Result<(), Fault> {
        ensure!(self.materials.len() <= 1 << 16, "there are {} materials; the limit is 65,536", self.materials.len());
        for (index, mesh) in self.meshes.iter().enumerate() {
            let checked = mesh.validate(self.materials.len());
            checked.map_err(|fault| if self.meshes.len() > 1 { fault.at(format!("mesh {index}")) } else { fault })?;
        }
        validate_nodes(&self.nodes, self.meshes.len())
    }
}

impl From<Mesh> for Model {
    /// A model of one node with the default material, which is white under vertex colours.
    fn from(mesh: Mesh) -> Self {
        let mut material = Material::default();
        if !mesh.colors.is_empty() {
            material.base_color = [1.0; 4];
        }
        Self { meshes: vec![mesh], materials: vec![material], nodes: vec![Node { mesh: Some(0), ..Node::default() }] }
    }
}

pub(crate) fn placements(nodes: &[Node]) -> Vec<Placement> {
    let mut model_from_node: Vec<DAffine3> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let parent = node.parent.and_then(|parent| model_from_node.get(parent));
        model_from_node.push(parent.map_or(node.transform, |parent| *parent * node.transform));
    }
    let placed = nodes.iter().zip(model_from_node);
    placed.filter_map(|(node, transform)| Some(Placement { mesh: node.mesh?, transform })).collect()
}

pub(crate) fn validate_nodes(nodes: &[Node], mesh_count: usize) -> Result<(), Fault> {
    for (index, node) in nodes.iter().enumerate() {
        ensure!(node.parent.is_none_or(|parent| parent < index), "node {index} comes before its parent");
        ensure!(node.mesh.is_none_or(|mesh| mesh < mesh_count), "node {index} names a mesh that does not exist");
        ensure!(node.transform.is_finite(), "the transform of node {index} is not finite");
    }
    Ok(())
}
