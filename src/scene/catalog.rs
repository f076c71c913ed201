//! All that is saved of a scene besides its nodes: its settings, and what nodes name.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::foliage::kind::FoliageType;
use super::meshes::entry::MeshEntry;
use super::meshes::geometry::Geometry;
use super::node::Node;
use super::prefab::source::Prefab;
use super::settings::Settings;
use super::state_tree::tree::Tree;
use super::text::unknown;
use crate::error::Fault;

#[derive(Clone, Default)]
pub(super) struct Catalog {
    pub settings: Settings,
    pub meshes: BTreeMap<String, MeshEntry>,
    pub foliage_types: BTreeMap<String, FoliageType>,
    pub prefabs: BTreeMap<String, Arc<Prefab>>,
    pub state_trees: BTreeMap<String, Arc<Tree>>,
}

impl Catalog {
    pub fn mesh(&self, name: &str) -> Result<&MeshEntry, Fault> {
        named(&self.meshes, "mesh", name)
    }

    pub fn foliage_type(&self, name: &str) -> Result<&FoliageType, Fault> {
        named(&self.foliage_types, "foliage type", name)
    }

    pub fn prefab(&self, name: &str) -> Result<&Arc<Prefab>, Fault> {
        named(&self.prefabs, "prefab", name)
    }

    pub fn state_tree(&self, name: &str) -> Result<&Arc<Tree>, Fault> {
        named(&self.state_trees, "state tree", name)
    }

    /// None for a node whose mesh is not loaded.
    pub fn geometry_of(&self, node: &Node) -> Option<&Arc<Geometry>> {
        self.meshes.get(node.mesh.as_ref()?)?.geometry.as_ref()
    }
}

fn named<'a, T>(all: &'a BTreeMap<String, T>, kind: &str, name: &str) -> Result<&'a T, Fault> {
    all.get(name).ok_or_else(|| unknown(kind, name, all.keys()))
}
