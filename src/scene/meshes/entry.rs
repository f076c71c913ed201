//! One of the scene's meshes: where it comes from, its sockets, and its asset once that is loaded.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::DAffine3;

use crate::asset::Asset;
use crate::light::Light;
use crate::mesh::{self, Model, Placement};
use crate::scene::core::transform::Transform;
use crate::scene::trace::triangles::Triangles;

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

/// An asset as nodes show it.
pub(in crate::scene) struct Geometry {
    pub asset: Asset,
    /// These two are in the node's space.
    pub placements: Vec<Placement>,
    pub lights: Vec<Light>,
    triangles: OnceLock<Triangles>,
}

impl Geometry {
    pub fn new(asset: Asset, turn: DAffine3) -> Arc<Self> {
        let mut placements = asset.placements();
        placements.iter_mut().for_each(|placement| placement.transform = turn * placement.transform);
        let lights = asset.lights().into_iter().map(|light| light.transformed(&turn)).collect();
        Arc::new(Self { asset, placements, lights, triangles: OnceLock::new() })
    }

    pub fn triangles(&self) -> &Triangles {
        self.triangles.get_or_init(|| Triangles::of(&self.asset))
    }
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
        let mut sockets = BTreeMap::new();
        for (node, transform) in
            mesh::in_model_space(nodes).filter(|(node, _)| node.mesh.is_none() && !node.name.is_empty())
        {
            sockets.entry(node.name.clone()).or_insert_with(|| (self.turn() * transform).into());
        }
        self.sockets = sockets.into();
    }

    pub fn load(&mut self, asset: Asset) {
        self.take_sockets(asset.nodes());
        self.geometry = Some(Geometry::new(asset, self.turn()));
    }
}
