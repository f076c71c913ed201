//! One of the scene's meshes: where it comes from, its sockets, and its asset once that is loaded.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::DAffine3;

use super::geometry::{Geometry, sockets};
use crate::asset::Asset;
use crate::mesh::{self, Model};
use crate::scene::core::transform::Transform;

#[derive(Clone, Default)]
pub(in crate::scene) struct MeshEntry {
    /// None for one that has only been in memory.
    pub file: Option<PathBuf>,
    pub is_z_up: bool,
    /// Then it is saved there, and not with the scene.
    pub is_of_prefab: bool,
    pub sockets: Arc<BTreeMap<String, Transform>>,
    pub geometry: Option<Arc<Geometry>>,
    /// What an editable mesh was baked from.
    pub source: Option<Arc<Model>>,
}

impl MeshEntry {
    /// Whether nodes that show the one look the same, and have the same sockets, with the other.
    pub fn is_like(&self, other: &Self) -> bool {
        self.geometry.as_ref().map(Arc::as_ptr) == other.geometry.as_ref().map(Arc::as_ptr)
            && self.sockets == other.sockets
    }

    /// Whether both come from one file or one asset, the same way up.
    pub fn has_same_origin(&self, other: &Self) -> bool {
        let asset = |entry: &Self| entry.geometry.as_ref().map(|geometry| geometry.asset.identity());
        let same_form = self.is_z_up == other.is_z_up && self.source.is_some() == other.source.is_some();
        same_form && self.file == other.file && (self.file.is_some() || asset(self) == asset(other))
    }

    pub fn turn(&self) -> DAffine3 {
        if self.is_z_up { Model::Y_UP_FROM_Z_UP } else { DAffine3::IDENTITY }
    }

    pub fn take_sockets(&mut self, nodes: &[mesh::Node]) {
        let placed = mesh::in_model_space(nodes).map(|(node, transform)| (node, self.turn() * transform));
        self.sockets = sockets(placed).into();
    }

    pub fn load(&mut self, asset: Asset) {
        self.take_sockets(asset.nodes());
        self.geometry = Some(Geometry::new(asset, self.turn()));
    }
}
