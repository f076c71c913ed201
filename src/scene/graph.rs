//! The scene, its tree of nodes, and how a change passes down it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::contents::Settings;
use super::edits::Edit;
use super::foliage::{FoliageType, Patch};
use super::meshes::MeshEntry;
use super::node::{Node, NodeId};
use super::prefab::{Prefab, Role};
use super::spring_arm::ArmState;
use super::state_tree::{Runner, TaskKinds, Tree};
use super::terrain::Tiles;
use super::trace::Index;
use super::transform::Transform;
use crate::error::{Error, Result, ensure};

/// A tree of nodes, and the meshes, foliage types, prefabs and state trees that they name.
///
/// A call that fails changes nothing, except that a tick keeps what it had played.
pub struct Scene {
    pub(super) entries: FxHashMap<NodeId, Box<Entry>>,
    pub(super) roots: BTreeSet<NodeId>,
    /// Those with an arm, IK, a terrain, a behaviour or lights: all that is looked at in each frame.
    pub(super) active: BTreeSet<NodeId>,
    /// Those that have foliage, or have had.
    pub(super) bases: BTreeSet<NodeId>,
    /// Those that IK has given a pose.
    pub(super) posed: BTreeSet<NodeId>,
    pub(super) next_id: u64,
    pub(super) tables: Tables,
    pub(super) task_kinds: TaskKinds,
    pub(super) journal: Option<Edit>,
    pub(super) version: u64,
    /// The link that was updated last, and the nodes that it has yet to hear of.
    pub(super) unseen: Option<(u64, FxHashSet<NodeId>)>,
    /// Built for the first query, since a scene that is only drawn needs none.
    pub(super) index: OnceLock<Index>,
}

/// All that is saved of a scene besides its nodes.
#[derive(Clone, Default)]
pub(super) struct Tables {
    pub settings: Settings,
    pub meshes: BTreeMap<String, MeshEntry>,
    pub foliage_types: BTreeMap<String, FoliageType>,
    pub prefabs: BTreeMap<String, Arc<Prefab>>,
    pub state_trees: BTreeMap<String, Arc<Tree>>,
}

/// All that is saved of a node.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Record {
    pub node: Node,
    pub parent: Option<NodeId>,
    pub socket: String,
    /// What stands on it, by type.
    pub foliage: BTreeMap<String, Patch>,
    pub role: Role,
}

#[derive(Default)]
pub(super) struct Entry {
    pub record: Record,
    pub children: BTreeSet<NodeId>,
    pub world: Transform,
    /// New whenever its instances have moved.
    pub placement: u64,
    pub live: Option<Box<Live>>,
}

/// What a node has only at run time.
#[derive(Default)]
pub(super) struct Live {
    /// Stands in for its transform.
    pub pose: Option<Transform>,
    pub arm: Option<ArmState>,
    pub runner: Option<Runner>,
    pub events: Vec<String>,
    pub tiles: Tiles,
}

/// Unique in the process, so that one scene's numbers mean nothing to another.
pub(super) fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Entry {
    pub fn live(&mut self) -> &mut Live {
        self.live.get_or_insert_default()
    }

    /// Its world transform with this transform of its own, on a socket that is at `frame`.
    pub fn placed(&self, own: Transform, frame: Transform) -> Transform {
        self.record.node.absolute.choose(own, frame * own)
    }

    /// The reverse of [`Entry::placed`].
    pub fn own_for(&self, world: Transform, frame: Transform) -> Transform {
        self.record.node.absolute.choose(world, world.relative_to(frame))
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Scene").field("nodes", &self.entries.len()).finish_non_exhaustive()
    }
}

impl Scene {
    /// An empty scene that knows the built-in tasks.
    pub fn new() -> Self {
        Self {
            entries: FxHashMap::default(),
            roots: BTreeSet::new(),
            active: BTreeSet::new(),
            bases: BTreeSet::new(),
            posed: BTreeSet::new(),
            next_id: 1,
            tables: Tables::default(),
            task_kinds: TaskKinds::built_in(),
            journal: None,
            version: unique(),
            unseen: None,
            index: OnceLock::new(),
        }
    }

    /// Adds a node without a parent.
    pub fn add(&mut self, node: Node) -> Result<NodeId> {
        self.add_record(Record { node, ..Record::default() })
    }

    /// Adds a node on a socket of another. Its transform is relative to the socket.
    pub fn add_child(&mut self, parent: NodeId, socket: &str, node: Node) -> Result<NodeId> {
        self.entry(parent)?;
        self.add_record(Record { node, parent: Some(parent), socket: socket.to_owned(), ..Record::default() })
    }

    fn add_record(&mut self, record: Record) -> Result<NodeId> {
        let id = self.new_id();
        self.commit_one(id, record).map(|()| id)
    }

    pub(super) fn new_id(&mut self) -> NodeId {
        self.next_id += 1;
        NodeId(self.next_id - 1)
    }

    /// Removes a node with its descendants and their foliage. A prefab's component goes only with its instance.
    ///
    /// IK that reached for one of them keeps its last place, and a behaviour's data that named one names no node.
    pub fn remove(&mut self, id: NodeId) -> Result<()> {
        ensure!(!self.entry(id)?.record.role.is_part(), "{}: a component cannot leave its prefab", self.label(id));
        let gone: FxHashSet<NodeId> = self.descendants(id).collect();
        let mut records: Vec<_> = gone.iter().map(|&id| (id, None)).collect();
        for &other in self.active.iter().filter(|other| !gone.contains(other)) {
            let (before, mut record) = (&self.entries[&other].record, self.entries[&other].record.clone());
            record.node.ik.iter_mut().for_each(|ik| ik.forget(&gone, self));
            record.node.behavior.iter_mut().for_each(|behavior| behavior.forget(&gone));
            records.extend((record != *before).then_some((other, Some(record))));
        }
        if self.tables.settings.camera_node.is_some_and(|camera| gone.contains(&camera)) {
            self.tables_mut().settings.camera_node = None;
        }
        self.replace(records);
        Ok(())
    }

    /// The node, unless it has been removed.
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        Some(&self.entries.get(&id)?.record.node)
    }

    /// Changes anything of a node. It stays where it hangs, and foliage on a changed terrain is put onto it again.
    pub fn change(&mut self, id: NodeId, change: impl FnOnce(&mut Node)) -> Result<()> {
        let before = &self.entry(id)?.record;
        let mut record = before.clone();
        change(&mut record.node);
        if record == *before {
            return Ok(());
        }
        self.replant(id, &mut record);
        self.commit_one(id, record)
    }

    /// Moves a node, at a cost that follows its descendants and their instances.
    pub fn set_transform(&mut self, id: NodeId, transform: Transform) -> Result<()> {
        let transform = transform.checked().map_err(|fault| fault.at(self.label(id)))?;
        if self.entry(id)?.record.node.transform != transform {
            self.record_mut(id).node.transform = transform;
            self.refresh(id);
        }
        Ok(())
    }

    /// From a node's space to the world's. It is kept up to date, so this costs only a look-up.
    pub fn world_transform(&self, id: NodeId) -> Option<Transform> {
        Some(self.entries.get(&id)?.world)
    }

    /// Moves a node to where it has this transform in the world.
    pub fn set_world_transform(&mut self, id: NodeId, world: Transform) -> Result<()> {
        let (entry, world) = (self.entry(id)?, world.checked().map_err(|fault| fault.at(self.label(id)))?);
        self.set_transform(id, entry.own_for(world, self.frame_of(&entry.record)))
    }

    /// The nodes without a parent, oldest first.
    pub fn roots(&self) -> impl ExactSizeIterator<Item = NodeId> {
        self.roots.iter().copied()
    }

    /// A node's children, oldest first.
    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.entries.get(&id).into_iter().flat_map(|entry| &entry.children).copied()
    }

    /// A node and all below it, each before its children.
    pub fn descendants(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let mut pending = vec![id];
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            pending.extend(self.entries.get(&id)?.children.iter().rev());
            Some(id)
        })
    }

    /// A node, its parent, and so on up.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.entries.contains_key(&id).then_some(id), |id| self.entries[id].record.parent)
    }

    /// Every node, each before its children.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.roots().flat_map(|root| self.descendants(root))
    }

    /// The first node of this name.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.nodes().find(|id| self.entries[id].record.node.name == name)
    }

    pub(super) fn entry(&self, id: NodeId) -> Result<&Entry> {
        self.entries.get(&id).map(|entry| &**entry).ok_or_else(|| Error::Invalid(format!("node {id} does not exist")))
    }

    pub(super) fn live(&self, id: NodeId) -> Option<&Live> {
        self.entries.get(&id)?.live.as_deref()
    }

    pub(super) fn live_mut(&mut self, id: NodeId) -> Option<&mut Live> {
        Some(self.entries.get_mut(&id)?.live())
    }

    /// For messages.
    pub(super) fn label(&self, id: NodeId) -> String {
        let name = self.node(id).map(|node| &node.name).filter(|name| !name.is_empty());
        name.map_or_else(|| format!("node {id}"), |name| format!("node {name:?}"))
    }

    /// Works out the world transforms of a node and its descendants again.
    pub(super) fn refresh(&mut self, top: NodeId) {
        let (placement, mut pending, mut next) = (unique(), Vec::new(), Some(top));
        while let Some(id) = next {
            let entry = &self.entries[&id];
            let own = entry.live.as_ref().and_then(|live| live.pose).unwrap_or(entry.record.node.transform);
            let world = entry.placed(own, self.frame_of(&entry.record));
            pending.extend(&entry.children);
            // A grid's steps are in the parent's space, which may have changed by itself.
            if world != entry.world || entry.record.node.repeat.is_some() || entry.placement == 0 {
                self.entries.entry(id).and_modify(|entry| (entry.world, entry.placement) = (world, placement));
                self.announce(id);
            }
            next = pending.pop();
        }
    }

    /// Tells the index and the link that a node's instances may be others.
    pub(super) fn announce(&mut self, id: NodeId) {
        self.unseen.iter_mut().for_each(|(_, nodes)| _ = nodes.insert(id));
        if let Some(mut index) = self.index.take() {
            index.update(self, id);
            self.index = index.into();
        }
    }
}
