//! From a scene's mesh to triangles that can be edited.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use scree::glam::DAffine3;
use scree::scene::{NodeId, Scene};
use scree::{Asset, EditableMesh, Model};

use crate::reports::grouped;

/// An editable mesh takes some hundred bytes for each.
pub const MOST_TRIANGLES: u64 = 8 << 20;

/// A mesh as the scene holds it.
#[derive(Clone)]
pub struct Stored {
    asset: Asset,
    model: Option<Arc<Model>>,
}

impl Stored {
    /// `id` is a node that shows it.
    pub fn of(scene: &Scene, id: NodeId, mesh: &str) -> Result<Self> {
        ensure!(
            scene.node(id).is_none_or(|node| node.parts.iter().all(Vec::is_empty)),
            "parts of the mesh {mesh:?} are hidden, tinted or moved, which would be lost; remove those overrides in the inspector first"
        );
        let asset = scene.mesh_asset(mesh).with_context(|| format!("the mesh {mesh:?} is not loaded"))?.clone();
        Ok(Self { asset, model: scene.editable_model(mesh).cloned() })
    }

    pub fn size(&self) -> f64 {
        self.asset.info().bounds.size().max_element()
    }

    pub fn model(&self) -> Result<Model> {
        Ok(self.model.as_deref().cloned().map_or_else(|| self.asset.to_model(), Ok)?)
    }
}

/// For each copy that a node has of its mesh.
pub fn world_from_model(scene: &Scene, id: NodeId) -> impl Iterator<Item = DAffine3> {
    let node = scene.node(id).filter(|node| node.mesh.is_some());
    let of_volume = node.filter(|node| node.volume.is_some()).and_then(|node| {
        let turn = if scene.is_z_up(node.mesh.as_ref()?) { Model::Y_UP_FROM_Z_UP } else { DAffine3::IDENTITY };
        Some(DAffine3::from(scene.world_transform(id)?) * turn)
    });
    let own = node.filter(|_| of_volume.is_none()).and_then(|_| scene.copies(id).next());
    of_volume.into_iter().chain(own.into_iter().flat_map(|copies| copies.transforms()))
}

pub struct Source {
    pub mesh: EditableMesh,
    /// Its materials, images, sockets and lights, without any mesh.
    pub rest: Model,
}

impl Source {
    pub fn of(stored: &Stored) -> Result<Self> {
        let count = stored.asset.info().triangles;
        ensure!(
            count <= MOST_TRIANGLES,
            "it has {} triangles; {} can be edited",
            grouped(count),
            grouped(MOST_TRIANGLES)
        );
        let mut rest = stored.model()?;
        let mesh = EditableMesh::try_from(&rest.merged())?;
        rest.meshes.clear();
        // One that had a mesh loses its name too, or it would become a socket.
        for node in rest.nodes.iter_mut().filter(|node| node.mesh.is_some()) {
            (node.mesh, node.name) = (None, String::new());
        }
        Ok(Self { mesh, rest })
    }
}
