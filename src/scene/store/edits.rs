//! The one way in which records change: checked, all or nothing, and written down so that they can change back.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Scene;
use super::checks::normalize;
use crate::error::{Fault, Result, ensure};
use crate::scene::catalog::Catalog;
use crate::scene::core::id::NodeId;
use crate::scene::core::journal::Undo;
use crate::scene::node::{Mobility, Node};
use crate::scene::record::{Record, Records};

/// What takes a [`Scene`] back to where it was at [`Scene::begin_edit`]. Its size follows what changed.
pub struct Edit(Undo<Record, Catalog>);

impl std::fmt::Debug for Edit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Edit").field("nodes", &self.0.records.len()).finish_non_exhaustive()
    }
}

impl Edit {
    /// Takes in the edit that came right after it, so that both are undone as one. Any other is given back.
    pub fn merge(&mut self, later: Self) -> Option<Self> {
        if later.0.before != self.0.after {
            return Some(later);
        }
        self.0.absorb(later.0);
        None
    }
}

impl Scene {
    /// Starts to write down changes, unless it is doing so already. Those that ticks make count too.
    pub fn begin_edit(&mut self) {
        self.journal.begin();
    }

    /// Stops writing down changes, and gives them if there were any.
    pub fn end_edit(&mut self) -> Option<Edit> {
        self.journal.end().map(Edit)
    }

    /// Undoes an edit, which becomes the edit that redoes it. All later changes must have been undone first, and no edit be open.
    pub fn revert(&mut self, edit: &mut Edit) -> Result<()> {
        ensure!(self.journal.open.is_none(), "an edit is still open");
        ensure!(edit.0.after == self.journal.version, "the scene has changed since that edit");
        self.undo(&mut edit.0);
        Ok(())
    }

    fn undo(&mut self, undo: &mut Undo<Record, Catalog>) {
        if let Some(catalog) = &mut undo.catalog {
            std::mem::swap(&mut self.catalog, catalog);
        }
        let old = self.graph.swap(undo.records.drain().collect());
        self.settle(&old);
        if let Some(catalog) = &undo.catalog {
            self.follow_catalog(catalog, true);
        }
        self.journal.version = undo.before;
        std::mem::swap(&mut undo.before, &mut undo.after);
        undo.records.extend(old);
    }

    /// Does work of several steps, and takes them all back if it fails.
    pub(in crate::scene) fn all_or_nothing<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut outer = self.journal.open.take();
        self.journal.begin();
        let outcome = work(self);
        match (self.journal.end(), &mut outer) {
            (Some(mut undo), _) if outcome.is_err() => self.undo(&mut undo),
            (Some(undo), Some(outer)) => outer.absorb(undo),
            _ => {}
        }
        self.journal.open = outer;
        outcome
    }

    /// A number that is new after each change to what would be saved or to which meshes are loaded, and that [`Scene::revert`] takes back.
    pub fn version(&self) -> u64 {
        self.journal.version
    }

    /// For a change that needs no check, and leaves the node where it hangs. The node must exist.
    pub(in crate::scene) fn record_mut(&mut self, id: NodeId) -> &mut Record {
        let entry = self.graph.entries.get_mut(&id).expect("the caller has looked the node up");
        self.journal.note_record(id, || Some(entry.record.clone()));
        entry.pose = None;
        &mut entry.record
    }

    /// Changes the catalog, and the instances and behaviours that depend on it.
    pub(in crate::scene) fn change_catalog(&mut self, change: impl FnOnce(&mut Catalog)) {
        let before = self.catalog.clone();
        change(self.catalog_mut());
        self.follow_catalog(&before, false);
    }

    /// For a change on which nothing depends.
    pub(in crate::scene) fn catalog_mut(&mut self) -> &mut Catalog {
        self.journal.note_catalog(&self.catalog);
        &mut self.catalog
    }

    /// No node can name a mesh that is new, unless work that had taken it away is undone.
    fn follow_catalog(&mut self, before: &Catalog, is_undo: bool) {
        let now = &self.catalog;
        let is_same_tree =
            |name: &String| before.state_trees.get(name).map(Arc::as_ptr) == now.state_trees.get(name).map(Arc::as_ptr);
        if !before.state_trees.keys().all(is_same_tree) {
            let tree_of = |id: &NodeId| Some(&self.graph.entries.get(id)?.record.node.behavior.as_ref()?.tree);
            self.runners.retain(|id, _| tree_of(id).is_some_and(is_same_tree));
        }
        let is_other_mesh = |name: &String| match before.meshes.get(name) {
            Some(mesh) => now.meshes.get(name).is_none_or(|other| !other.is_like(mesh)),
            None => is_undo,
        };
        let is_other_type = |name: &String| {
            before
                .foliage_types
                .get(name)
                .is_some_and(|kind| Some(kind) != now.foliage_types.get(name) || is_other_mesh(&kind.mesh))
        };
        if !before.meshes.keys().chain(now.meshes.keys()).any(is_other_mesh)
            && !now.foliage_types.keys().any(is_other_type)
        {
            return;
        }
        let is_touched = |record: &Record| {
            record.node.mesh.as_ref().is_some_and(is_other_mesh) || record.foliage.keys().any(is_other_type)
        };
        let touched = self.graph.entries.iter().filter(|(_, entry)| is_touched(&entry.record));
        self.bring_up_to_date(&touched.map(|(&id, _)| id).collect());
    }

    pub(in crate::scene) fn commit_one(&mut self, id: NodeId, record: Record) -> Result<()> {
        let name = record.node.name.clone();
        self.commit(vec![(id, Some(record))]).map_err(|(_, fault)| match name.as_str() {
            "" => fault.at(format_args!("node {id}")).into(),
            name => fault.at(format_args!("node {name:?}")).into(),
        })
    }

    /// Puts records in, or names the first that is wrong and changes nothing. Their parents must exist afterwards.
    pub(in crate::scene) fn commit(&mut self, mut records: Records) -> Result<(), (NodeId, Fault)> {
        for (id, record) in &mut records {
            record.iter_mut().try_for_each(|record| normalize(&mut record.node)).map_err(|fault| (*id, fault))?;
        }
        let (old, mut rooted) = (self.graph.swap(records), FxHashSet::default());
        let checked = old
            .iter()
            .try_for_each(|(id, before)| self.check(*id, before.as_ref(), &mut rooted).map_err(|fault| (*id, fault)));
        match checked {
            Ok(()) => self.keep(old),
            Err(_) => drop(self.graph.swap(old)),
        }
        checked
    }

    /// Puts in records that are known to be right.
    pub(in crate::scene) fn replace(&mut self, records: Records) {
        let old = self.graph.swap(records);
        self.keep(old);
    }

    fn keep(&mut self, old: Records) {
        self.settle(&old);
        old.into_iter().for_each(|(id, record)| self.journal.note_record(id, || record));
    }

    /// Makes all that is derived agree with records that have taken the place of these.
    fn settle(&mut self, old: &Records) {
        let mut may_break_chains = false;
        for (id, before) in old {
            let Some(before) = before else { continue };
            let mut entry = self.graph.entries.get_mut(id);
            if let Some(entry) = &mut entry {
                entry.pose = None;
                if entry.record.node.repeat != before.node.repeat {
                    entry.placement = 0;
                }
            }
            let now = entry.map(|entry| &entry.record);
            let has = |part: fn(&Node) -> bool| now.is_some_and(|now| part(&now.node));
            let [tree, old_tree] = [now, Some(before)].map(|record| Some(&record?.node.behavior.as_ref()?.tree));
            if tree != old_tree {
                self.runners.remove(id);
                self.events.remove(id);
            }
            if !has(|node| node.spring_arm.is_some()) {
                self.arms.remove(id);
            }
            if !has(|node| node.terrain.is_some()) {
                self.tiles.remove(id);
            }
            let has_lost_ik = before.node.ik.is_some() && !has(|node| node.ik.is_some());
            may_break_chains |= has_lost_ik
                || now.is_none_or(|now| now.parent != before.parent || now.node.mobility != before.node.mobility);
        }
        self.bring_up_to_date(&old.iter().map(|(id, _)| *id).collect());
        if may_break_chains {
            self.release_poses(|scene, &[root, joint, end]| {
                scene.node(end).is_some_and(|node| node.ik.is_some())
                    && scene.node(root).is_some_and(|node| node.mobility != Mobility::Static)
                    && scene.ancestors(end).take(3).eq([end, joint, root])
            });
        }
    }

    /// Puts the IK chains at rest that do not pass a test. A node that another chain poses stays as it is.
    pub(in crate::scene) fn release_poses(&mut self, stays: impl Fn(&Self, &[NodeId; 3]) -> bool) {
        let released: Vec<[NodeId; 3]> = self.posed.values().copied().filter(|chain| !stays(self, chain)).collect();
        if released.is_empty() {
            return;
        }
        released.iter().for_each(|[.., end]| _ = self.posed.remove(end));
        let held: FxHashSet<NodeId> = self.posed.values().flatten().copied().collect();
        for id in released.into_iter().flatten().filter(|id| !held.contains(id)) {
            if self.graph.entries.get_mut(&id).is_some_and(|entry| entry.pose.take().is_some()) {
                self.refresh(id);
            }
        }
    }

    fn bring_up_to_date(&mut self, nodes: &FxHashSet<NodeId>) {
        for &id in nodes {
            self.arrange_parts(id);
            self.follow_animation(id);
        }
        for &id in nodes {
            let record = self.graph.entries.get(&id).map(|entry| &entry.record);
            let is_top = record.is_some_and(|record| record.parent.is_none_or(|parent| !nodes.contains(&parent)));
            let is_active = record.is_some_and(|record| self.is_active(&record.node));
            for (set, belongs) in [
                (&mut self.active, is_active),
                (&mut self.bases, record.is_some_and(|record| !record.foliage.is_empty())),
            ] {
                _ = if belongs { set.insert(id) } else { set.remove(&id) };
            }
            if is_top {
                self.refresh(id);
            }
        }
        nodes.iter().for_each(|&id| self.announce(id));
    }

    fn is_active(&self, node: &Node) -> bool {
        let has_lights = || self.catalog.geometry_of(node).is_some_and(|geometry| !geometry.lights.is_empty());
        node.spring_arm.is_some()
            || node.ik.is_some()
            || node.has_limbs()
            || node.terrain.is_some()
            || node.behavior.is_some()
            || has_lights()
    }
}
