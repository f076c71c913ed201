//! The tree of nodes, and how a change passes down it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::attachment::{Absolute, AttachRule, AttachRules};
use super::id::{NodeId, unique};
use super::transform::Transform;
use crate::error::{Fault, ensure};

/// What the graph needs to know of a node's record.
pub(in crate::scene) trait Hanging {
    /// Its parent, and the socket there.
    fn parent(&self) -> Option<(NodeId, &str)>;
    fn transform(&self) -> Transform;
    fn absolute(&self) -> Absolute;
    /// Whether what stands on it can move with its parent while its own world transform stays.
    fn spreads_in_parent(&self) -> bool;
}

/// Knows where sockets are.
pub(in crate::scene) trait Sockets<R> {
    /// In the space of its node, which stands at `world`.
    fn locate(&self, entry: &Entry<R>, world: Transform, socket: &str) -> Transform;
}

/// What each node is to become; `None` removes it.
pub(in crate::scene) type Records<R> = Vec<(NodeId, Option<R>)>;

#[derive(Clone)]
pub(in crate::scene) struct Entry<R> {
    pub id: NodeId,
    pub record: R,
    pub children: BTreeSet<NodeId>,
    pub world: Transform,
    /// New whenever what stands on it has moved. Zero asks for a new one.
    pub placement: u64,
    /// Stands in for its transform, and is not saved.
    pub pose: Option<Box<Transform>>,
}

impl<R: Hanging> Entry<R> {
    pub fn parent(&self) -> Option<NodeId> {
        Some(self.record.parent()?.0)
    }

    /// Its world transform with this transform of its own, on a socket that is at `frame`.
    pub fn placed(&self, own: Transform, frame: Transform) -> Transform {
        self.record.absolute().choose(own, frame * own)
    }

    /// The reverse of [`Entry::placed`].
    pub fn own_for(&self, world: Transform, frame: Transform) -> Transform {
        self.record.absolute().choose(world, world.relative_to(frame))
    }

    /// Its own transform once it hangs on a socket that is at `frame`.
    pub fn rehung(&self, frame: Transform, rules: AttachRules) -> Transform {
        let by = |rule| match rule {
            AttachRule::KeepRelative => self.record.transform(),
            AttachRule::KeepWorld => self.own_for(self.world, frame),
            AttachRule::SnapToTarget => self.record.absolute().choose(frame, Transform::IDENTITY),
        };
        Transform {
            translation: by(rules.location).translation,
            rotation: by(rules.rotation).rotation,
            scale: by(rules.scale).scale,
        }
    }
}

#[derive(Clone)]
pub(in crate::scene) struct Graph<R> {
    pub entries: FxHashMap<NodeId, Box<Entry<R>>>,
    pub roots: BTreeSet<NodeId>,
    pub next_id: u64,
}

impl<R: Hanging> Graph<R> {
    pub fn new() -> Self {
        Self { entries: FxHashMap::default(), roots: BTreeSet::new(), next_id: 1 }
    }

    pub fn new_id(&mut self) -> NodeId {
        self.next_id += 1;
        NodeId(self.next_id - 1)
    }

    pub fn descendants(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let mut pending = vec![id];
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            pending.extend(self.entries.get(&id)?.children.iter().rev());
            Some(id)
        })
    }

    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.entries.contains_key(&id).then_some(id), |id| self.entries[id].parent())
    }

    /// `rooted` gathers the nodes that are known to be in no cycle.
    pub fn check_rooted(&self, id: NodeId, rooted: &mut FxHashSet<NodeId>) -> Result<(), Fault> {
        let mut walked = FxHashSet::default();
        for ancestor in self.ancestors(id).take_while(|ancestor| !rooted.contains(ancestor)) {
            ensure!(walked.insert(ancestor), "its ancestors form a cycle");
        }
        rooted.extend(walked);
        Ok(())
    }

    /// The world transform of the socket that a node hangs on.
    pub fn frame_of(&self, record: &R, sockets: &impl Sockets<R>) -> Transform {
        let Some((parent, socket)) = record.parent() else { return Transform::IDENTITY };
        let parent = &self.entries[&parent];
        parent.world * sockets.locate(parent, parent.world, socket)
    }

    /// Works out the world transforms of a node and its descendants again.
    pub fn refresh(&mut self, top: NodeId, sockets: &impl Sockets<R>, mut has_moved: impl FnMut(NodeId)) {
        let (placement, mut pending, mut next) = (unique(), Vec::new(), Some(top));
        while let Some(id) = next {
            let entry = &self.entries[&id];
            let own = entry.pose.as_deref().copied().unwrap_or(entry.record.transform());
            let world = entry.placed(own, self.frame_of(&entry.record, sockets));
            pending.extend(&entry.children);
            if (world != entry.world || entry.record.spreads_in_parent() || entry.placement == 0)
                && let Some(entry) = self.entries.get_mut(&id)
            {
                entry.world = world;
                entry.placement = placement;
                has_moved(id);
            }
            next = pending.pop();
        }
    }

    /// Exchanges records and the links between them, and nothing else. Gives those that were there.
    pub fn swap(&mut self, mut records: Records<R>) -> Records<R> {
        for (id, record) in &mut records {
            *record = match (self.entries.get_mut(id), record.take()) {
                (Some(entry), Some(new)) => Some(std::mem::replace(&mut entry.record, new)),
                (_, None) => self.entries.remove(id).map(|entry| entry.record),
                (None, Some(record)) => {
                    let entry = Entry {
                        id: *id,
                        record,
                        children: BTreeSet::new(),
                        world: Transform::IDENTITY,
                        placement: 0,
                        pose: None,
                    };
                    self.entries.insert(*id, entry.into());
                    None
                }
            };
        }
        for (id, old) in &records {
            if let Some(siblings) =
                old.as_ref().and_then(|old| self.children_of(old.parent().map(|(parent, _)| parent)))
            {
                siblings.remove(id);
            }
            if let Some(siblings) =
                self.entries.get(id).map(|entry| entry.parent()).and_then(|parent| self.children_of(parent))
            {
                siblings.insert(*id);
            }
        }
        records
    }

    fn children_of(&mut self, parent: Option<NodeId>) -> Option<&mut BTreeSet<NodeId>> {
        match parent {
            None => Some(&mut self.roots),
            Some(parent) => Some(&mut self.entries.get_mut(&parent)?.children),
        }
    }
}
