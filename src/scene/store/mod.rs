//! The scene: the core's graph and journal, with what each feature keeps beside them.
//!
//! It uses the features' plain data, in their leaf files. What they do to a scene is in their own folders, above this one.

mod batches;
mod by_parts;
mod checks;
mod edits;
mod playbacks;
mod sockets;

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use checks::normalize;
pub use edits::Edit;
use sockets::SceneSockets;

use super::animation::playback::Playbacks;
use super::catalog::Catalog;
use super::core::graph::Graph;
use super::core::id::NodeId;
use super::core::journal::Journal;
use super::core::transform::Transform;
use super::meshes::geometry::Geometry;
use super::node::Node;
use super::record::{Entry, Record};
use super::spring_arm::arm::ArmState;
use super::state_tree::signature::Signatures;
use super::terrain::tiles::{TileCache, Tiles};
use super::trace::index::Index;
use crate::error::{Error, Result};

/// A tree of nodes, and the meshes, foliage types, prefabs and state trees that they name.
///
/// A call that fails changes nothing, except that a tick keeps what it had played.
pub struct Scene {
    pub(super) graph: Graph<Record>,
    pub(super) catalog: Catalog,
    pub(super) journal: Journal<Record, Catalog>,
    /// Those with an arm, IK, limbs, a terrain, a behaviour or lights: all that is looked at in each frame.
    pub(super) active: BTreeSet<NodeId>,
    /// Those that have foliage, or have had.
    pub(super) bases: BTreeSet<NodeId>,
    /// The chains that IK has given a pose, by their ends.
    pub(super) posed: BTreeMap<NodeId, [NodeId; 3]>,
    pub(super) playbacks: Playbacks,
    pub(super) arms: FxHashMap<NodeId, ArmState>,
    pub(super) tiles: FxHashMap<NodeId, Tiles>,
    pub(super) tile_cache: Option<TileCache>,
    /// Of the nodes that have a list of parts, and whose mesh is loaded.
    by_parts: FxHashMap<NodeId, Arc<Geometry>>,
    pub(super) task_kinds: Signatures,
    /// Where each behaviour has got to. Tasks are handed the scene, so it holds them without knowing their type.
    pub(super) runners: FxHashMap<NodeId, Box<dyn Any + Send + Sync>>,
    pub(super) events: FxHashMap<NodeId, Vec<String>>,
    /// Whether tasks are running, which may not move static nodes.
    pub(super) is_playing: bool,
    /// The link that was updated last, and the nodes that it has yet to hear of.
    pub(super) unseen: Option<(u64, FxHashSet<NodeId>)>,
    /// Built for the first query, since a scene that is only drawn needs none.
    pub(super) index: OnceLock<Index>,
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Scene").field("nodes", &self.graph.entries.len()).finish_non_exhaustive()
    }
}

impl Scene {
    pub(super) fn with_tasks(task_kinds: Signatures) -> Self {
        Self {
            graph: Graph::new(),
            catalog: Catalog::default(),
            journal: Journal::new(),
            active: BTreeSet::new(),
            bases: BTreeSet::new(),
            posed: BTreeMap::new(),
            playbacks: Playbacks::default(),
            arms: FxHashMap::default(),
            tiles: FxHashMap::default(),
            tile_cache: None,
            by_parts: FxHashMap::default(),
            task_kinds,
            runners: FxHashMap::default(),
            events: FxHashMap::default(),
            is_playing: false,
            unseen: None,
            index: OnceLock::new(),
        }
    }

    /// A copy with the same ids, for another thread to save, draw or search while this one is edited.
    ///
    /// It shares the meshes, the heights and the plants, so it costs only as much as the nodes. Its behaviours start anew.
    pub fn snapshot(&self) -> Self {
        Self {
            graph: self.graph.clone(),
            catalog: self.catalog.clone(),
            active: self.active.clone(),
            bases: self.bases.clone(),
            posed: self.posed.clone(),
            playbacks: self.playbacks.clone(),
            arms: self.arms.clone(),
            tiles: self.tiles.clone(),
            tile_cache: self.tile_cache.clone(),
            by_parts: self.by_parts.clone(),
            ..Self::with_tasks(self.task_kinds.clone())
        }
    }

    /// The node, unless it has been removed.
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        Some(&self.graph.entries.get(&id)?.record.node)
    }

    /// From a node's space to the world's. It is kept up to date, so this costs only a look-up.
    pub fn world_transform(&self, id: NodeId) -> Option<Transform> {
        Some(self.graph.entries.get(&id)?.world)
    }

    /// The nodes without a parent, oldest first.
    pub fn roots(&self) -> impl ExactSizeIterator<Item = NodeId> {
        self.graph.roots.iter().copied()
    }

    /// A node's children, oldest first.
    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.graph.entries.get(&id).into_iter().flat_map(|entry| &entry.children).copied()
    }

    /// Every node, each before its children.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.roots().flat_map(|root| self.descendants(root))
    }

    /// The first node of this name.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.nodes().find(|id| self.graph.entries[id].record.node.name == name)
    }

    /// For messages.
    pub(super) fn label(&self, id: NodeId) -> String {
        let name = self.node(id).map(|node| &node.name).filter(|name| !name.is_empty());
        name.map_or_else(|| format!("node {id}"), |name| format!("node {name:?}"))
    }

    /// A node's parent, and the socket that it names there.
    pub fn parent(&self, id: NodeId) -> Option<(NodeId, &str)> {
        let record = &self.graph.entries.get(&id)?.record;
        Some((record.parent?, &record.socket))
    }

    /// A node and all below it, each before its children.
    pub fn descendants(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.graph.descendants(id)
    }

    /// A node, its parent, and so on up.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.graph.ancestors(id)
    }

    pub(super) fn entry(&self, id: NodeId) -> Result<&Entry> {
        self.graph.entries.get(&id).map(|entry| &**entry).ok_or_else(|| Error::stale_node(id))
    }

    pub(super) fn having(&self, has: fn(&Node) -> bool) -> impl Iterator<Item = NodeId> {
        self.active.iter().copied().filter(move |id| has(&self.graph.entries[id].record.node))
    }

    /// Ancestors first, since they move what hangs on them.
    pub(super) fn top_down(&self, has: fn(&Node) -> bool) -> Vec<NodeId> {
        let mut nodes: Vec<NodeId> = self.having(has).collect();
        nodes.sort_by_cached_key(|&id| self.ancestors(id).count());
        nodes
    }

    /// Works out the world transforms of a node and its descendants again.
    pub(super) fn refresh(&mut self, top: NodeId) {
        let (sockets, mut to_index) = (
            SceneSockets {
                catalog: &self.catalog,
                arms: &self.arms,
                by_parts: &self.by_parts,
                playbacks: &self.playbacks,
            },
            Vec::new(),
        );
        self.graph.refresh(top, &sockets, |id| {
            if let Some((_, nodes)) = &mut self.unseen {
                nodes.insert(id);
            }
            to_index.extend(self.index.get().map(|_| id));
        });
        to_index.into_iter().for_each(|id| self.update_index(id));
    }

    /// Tells the index and the link that a node's instances may be others.
    pub(super) fn announce(&mut self, id: NodeId) {
        if let Some((_, nodes)) = &mut self.unseen {
            nodes.insert(id);
        }
        self.update_index(id);
    }

    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            self.nodes().for_each(|id| self.enter(id, &mut index));
            index
        })
    }

    pub(super) fn update_index(&mut self, id: NodeId) {
        if let Some(mut index) = self.index.take() {
            self.enter(id, &mut index);
            self.index = index.into();
        }
    }

    fn enter(&self, id: NodeId, index: &mut Index) {
        let entry = self.graph.entries.get(&id);
        let terrain =
            entry.and_then(|entry| Some(entry.record.node.terrain.as_ref()?.bounds().transformed(&entry.world.into())));
        index.update(id, self.batches(id), terrain);
    }
}
