//! A whole model: meshes, materials and the node tree.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::{Clip, Image, Material, Mesh};
use crate::camera::Camera;
use crate::error::{Fault, ensure};
use crate::light::Light;
use crate::spatial::Bounds;

/// What a mesh file holds, and what the bake takes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// The geometry.
    pub meshes: Vec<Mesh>,
    /// The materials of all meshes; at most 65,536.
    pub materials: Vec<Material>,
    /// The images of all materials.
    pub images: Vec<Image>,
    /// The node tree, parents before their children. A mesh is seen once for each node that names it.
    pub nodes: Vec<Node>,
    /// How the nodes can move.
    pub clips: Vec<Clip>,
    /// What its import left out or repaired, in words that are fit to show to a user. The bake stores them in the asset.
    pub warnings: Vec<String>,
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
    /// A light, in this node's space.
    pub light: Option<Light>,
    /// A camera, in this node's space.
    pub camera: Option<Camera>,
}

/// One mesh of a model, and where the node tree puts it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The index of the node that shows it.
    pub node: usize,
    /// The mesh's index.
    pub mesh: usize,
    /// From the mesh's space to the model's.
    pub transform: DAffine3,
}

impl Model {
    /// Stands a model whose Z axis points up into Scree's world, where Y does.
    pub const Y_UP_FROM_Z_UP: DAffine3 = DAffine3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y, DVec3::ZERO);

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
        // Past this many vertices in all, copies get the box around their mesh's box.
        let mut vertices_left = self.meshes.iter().map(|mesh| mesh.positions.len()).sum::<usize>() + (1 << 26);
        let mut known = FxHashMap::default();
        let boxes = self.placed_meshes().map(|(mesh, placed)| {
            let placed = *transform * placed;
            let rest = vertices_left.checked_sub(mesh.positions.len().max(mesh.triangles.len() / 2));
            vertices_left = rest.unwrap_or(0);
            match rest {
                Some(_) => mesh.bounds(&placed),
                None => known
                    .entry(std::ptr::from_ref(mesh))
                    .or_insert_with(|| mesh.bounds(&DAffine3::IDENTITY))
                    .transformed(&placed),
            }
        });
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }

    /// All its placed meshes as one, in the model's space.
    pub fn merged(&self) -> Mesh {
        self.placed_meshes().fold(Mesh::default(), |mut merged, (mesh, transform)| {
            merged.append(mesh, &transform);
            merged
        })
    }

    /// Moves the whole model.
    pub fn transform(&mut self, transform: &DAffine3) {
        self.nodes
            .iter_mut()
            .filter(|node| node.parent.is_none())
            .for_each(|root| root.transform = *transform * root.transform);
        for clip in &mut self.clips {
            clip.model_from_roots = *transform * clip.model_from_roots;
        }
    }

    /// Adds a node below `parent` for a mesh that is in the model's space already, as a skinned one is.
    /// If the parent is scaled to nothing, the node becomes a root with its name.
    #[cfg(feature = "import")]
    pub(crate) fn add_placed_mesh(&mut self, mesh: usize, parent: usize, model_from_parent: DAffine3, name: String) {
        let back = model_from_parent.inverse();
        let node = Node { name, mesh: Some(mesh), ..Node::default() };
        self.nodes.push(if (model_from_parent * back).abs_diff_eq(DAffine3::IDENTITY, 1e-9) {
            Node { parent: Some(parent), transform: back, ..node }
        } else {
            Node { name: self.nodes[parent].name.clone(), ..node }
        });
    }

    /// What its meshes and images take of memory.
    #[cfg(feature = "cache")]
    pub(crate) fn bytes_held(&self) -> u64 {
        let of_mesh = |mesh: &Mesh| {
            let of_triangles = size_of_val(&mesh.triangles[..]) + size_of_val(&mesh.triangle_materials[..]);
            let of_uvs = size_of_val(&mesh.uvs[..]) + size_of_val(&mesh.second_uvs[..]);
            let of_places =
                size_of_val(&mesh.positions[..]) + size_of_val(&mesh.normals[..]) + size_of_val(&mesh.tangents[..]);
            let of_deformation = mesh.deformation.as_ref().map_or(0, |own| {
                let offsets = own.targets.iter().map(|target| size_of_val(&target.offsets[..]));
                size_of_val(&own.influences[..])
                    + offsets.sum::<usize>()
                    + own.bind_pose.as_ref().map_or(0, |_| of_places)
            });
            let of_rest = size_of_val(&mesh.colors[..]) + size_of_val(&mesh.triangle_parts[..]);
            of_triangles + of_uvs + of_places + of_deformation + of_rest
        };
        self.meshes.iter().map(of_mesh).chain(self.images.iter().map(Image::bytes_held)).sum::<usize>() as u64
    }

    pub(super) fn placed_meshes(&self) -> impl Iterator<Item = (&Mesh, DAffine3)> {
        let placed = placements(&self.nodes).into_iter();
        placed.filter_map(|placement| Some((self.meshes.get(placement.mesh)?, placement.transform)))
    }

    #[cfg(any(feature = "import", feature = "bake"))]
    pub(crate) fn validate(&self) -> Result<(), Fault> {
        ensure!(self.materials.len() <= 1 << 16, "there are {} materials; the limit is 65,536", self.materials.len());
        let mut maps =
            self.materials.iter().flat_map(|material| material.fitted_to(self.images.len()).maps()).flatten();
        ensure!(
            maps.all(|map| map.image < self.images.len() && map.transform.is_finite()),
            "a map's image does not exist, or its transform is not finite"
        );
        for (index, material) in self.materials.iter().enumerate() {
            ensure!(material.has_finite_factors(), "material {index} has a factor that is not finite");
        }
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
        Self {
            meshes: vec![mesh],
            materials: vec![material],
            nodes: vec![Node { mesh: Some(0), ..Node::default() }],
            ..Self::default()
        }
    }
}

/// Each node, with the transform from its space to the model's.
pub(crate) fn in_model_space(nodes: &[Node]) -> impl Iterator<Item = (&Node, DAffine3)> {
    nodes.iter().zip(placed(nodes, &[]))
}

/// For each node, from its space to the model's. `transforms` stand in for those of the first nodes.
pub(super) fn placed(nodes: &[Node], transforms: &[DAffine3]) -> Vec<DAffine3> {
    let mut placed: Vec<DAffine3> = Vec::with_capacity(nodes.len());
    for (number, node) in nodes.iter().enumerate() {
        let own = transforms.get(number).copied().unwrap_or(node.transform);
        placed.push(node.parent.and_then(|parent| placed.get(parent)).map_or(own, |parent| *parent * own));
    }
    placed
}

pub(crate) fn placements(nodes: &[Node]) -> Vec<Placement> {
    let placed = in_model_space(nodes).enumerate();
    placed
        .filter_map(|(index, (node, transform))| Some(Placement { node: index, mesh: node.mesh?, transform }))
        .collect()
}

pub(crate) fn validate_nodes(nodes: &[Node], mesh_count: usize) -> Result<(), Fault> {
    for (index, node) in nodes.iter().enumerate() {
        ensure!(node.parent.is_none_or(|parent| parent < index), "node {index} comes before its parent");
        ensure!(node.mesh.is_none_or(|mesh| mesh < mesh_count), "node {index} names a mesh that does not exist");
        ensure!(node.transform.is_finite(), "the transform of node {index} is not finite");
    }
    Ok(())
}
