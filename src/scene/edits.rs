//! The one way in which records change: checked, all or nothing, and written down so that they can change back.

use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::normalize;
use super::graph::{Entry, Record, Scene, Tables, unique};
use super::node::{Node, NodeId};
use crate::error::{Fault, Result, ensure};

/// What each node is to become; `None` removes it.
pub(super) type Records = Vec<(NodeId, Option<Record>)>;

/// What takes a [`Scene`] back to where it was at [`Scene::begin_edit`]. Its size follows what changed.
pub struct Edit {
    before: u64,
    after: u64,
    records: FxHashMap<NodeId, Option<Record>>,
    tables: Option<Tables>,
}

impl std::fmt::Debug for Edit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Edit").field("nodes", &self.records.len()).finish_non_exhaustive()
    }
}

impl Edit {
    /// Takes in the edit that came right after it, so that both are undone as one. Any other is given back.
    pub fn merge(&mut self, later: Self) -> Option<Self> {
        if later.before != self.after {
            return Some(later);
        }
        later.records.into_iter().for_each(|(id, record)| _ = self.records.entry(id).or_insert(record));
        (self.after, self.tables) = (later.after, self.tables.take().or(later.tables));
        None
    }
}

impl Scene {
    /// Starts to write down changes, unless it is doing so already. Those that ticks make count too.
    pub fn begin_edit(&mut self) {
        let version = self.version;
        self.journal.get_or_insert_with(|| Edit {
            before: version,
            after: version,
            records: FxHashMap::default(),
            tables: None,
        });
    }

    /// Stops writing down changes, and gives them if there were any.
    pub fn end_edit(&mut self) -> Option<Edit> {
        self.journal.take().filter(|edit| edit.before != self.version).map(|edit| Edit { after: self.version, ..edit })
    }

    /// Undoes an edit, which becomes the edit that redoes it. All later changes must have been undone first, and no edit be open.
    pub fn revert(&mut self, edit: &mut Edit) -> Result<()> {
        ensure!(self.journal.is_none(), "an edit is still open");
        ensure!(edit.after == self.version, "the scene has changed since that edit");
        edit.tables.iter_mut().for_each(|tables| std::mem::swap(&mut self.tables, tables));
        let old = self.swap(edit.records.drain().collect());
        self.settle(&old);
        edit.tables.iter().for_each(|tables| self.follow_tables(tables));
        (self.version, edit.before, edit.after) = (edit.before, edit.after, edit.before);
        edit.records.extend(old);
        Ok(())
    }

    /// A number that is new after each change to what would be saved or to which meshes are loaded, and that [`Scene::revert`] takes back.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// For a change that needs no check, and leaves the node where it hangs.
    pub(super) fn record_mut(&mut self, id: NodeId) -> &mut Record {
        self.version = unique();
        let entry = self.entries.entry(id).or_default();
        if let Some(journal) = &mut self.journal {
            journal.records.entry(id).or_insert_with(|| Some(entry.record.clone()));
        }
        entry.live.iter_mut().for_each(|live| live.pose = None);
        &mut entry.record
    }

    /// Changes the tables, and the instances that depend on them.
    pub(super) fn change_tables(&mut self, change: impl FnOnce(&mut Tables)) {
        let before = self.tables.clone();
        change(self.tables_mut());
        self.follow_tables(&before);
    }

    /// For a change on which no instance depends.
    pub(super) fn tables_mut(&mut self) -> &mut Tables {
        self.version = unique();
        if let Some(journal) = &mut self.journal {
            journal.tables.get_or_insert_with(|| self.tables.clone());
        }
        &mut self.tables
    }

    fn follow_tables(&mut self, before: &Tables) {
        let now = &self.tables;
        let is_other_mesh = |name: &String| {
            before.meshes.get(name).is_some_and(|mesh| now.meshes.get(name).is_none_or(|other| !other.is_like(mesh)))
        };
        let is_other_type = |name: &String| {
            before
                .foliage_types
                .get(name)
                .is_some_and(|kind| Some(kind) != now.foliage_types.get(name) || is_other_mesh(&kind.mesh))
        };
        if !now.meshes.keys().any(is_other_mesh) && !now.foliage_types.keys().any(is_other_type) {
            return;
        }
        let is_touched = |record: &Record| {
            record.node.mesh.as_ref().is_some_and(is_other_mesh) || record.foliage.keys().any(is_other_type)
        };
        let touched = self.entries.iter().filter(|(_, entry)| is_touched(&entry.record));
        self.bring_up_to_date(&touched.map(|(&id, _)| id).collect());
    }

    pub(super) fn commit_one(&mut self, id: NodeId, record: Record) -> Result<()> {
        let name = record.node.name.clone();
        self.commit(vec![(id, Some(record))]).map_err(|(_, fault)| match name.as_str() {
            "" => fault.at(format_args!("node {id}")).into(),
            name => fault.at(format_args!("node {name:?}")).into(),
        })
    }

    /// Puts records in, or names the first that is wrong and changes nothing. Their parents must exist afterwards.
    pub(super) fn commit(&mut self, mut records: Records) -> Result<(), (NodeId, Fault)> {
        for (id, record) in &mut records {
            record.iter_mut().try_for_each(|record| normalize(&mut record.node)).map_err(|fault| (*id, fault))?;
        }
        let (old, mut rooted) = (self.swap(records), FxHashSet::default());
        let checked = old
            .iter()
            .try_for_each(|(id, before)| self.check(*id, before.as_ref(), &mut rooted).map_err(|fault| (*id, fault)));
        match checked {
            Ok(()) => self.keep(old),
            Err(_) => drop(self.swap(old)),
        }
        checked
    }

    /// Puts in records that are known to be right.
    pub(super) fn replace(&mut self, records: Records) {
        let old = self.swap(records);
        self.keep(old);
    }

    fn keep(&mut self, old: Records) {
        self.version = unique();
        self.settle(&old);
        if let Some(journal) = &mut self.journal {
            old.into_iter().for_each(|(id, record)| _ = journal.records.entry(id).or_insert(record));
        }
    }

    /// Exchanges records and the links between them, and nothing else.
    fn swap(&mut self, mut records: Records) -> Records {
        for (id, record) in &mut records {
            let mut entry = self.entries.remove(id);
            let old = entry.as_mut().map(|entry| std::mem::take(&mut entry.record));
            if let Some(new) = std::mem::replace(record, old) {
                let mut entry: Box<Entry> = entry.unwrap_or_default();
                entry.record = new;
                self.entries.insert(*id, entry);
            }
        }
        for (id, old) in &records {
            let new = self.entries.get(id).map(|entry| entry.record.parent);
            for (parent, is_new) in [(old.as_ref().map(|old| old.parent), false), (new, true)] {
                let siblings = match parent {
                    Some(None) => Some(&mut self.roots),
                    Some(Some(parent)) => self.entries.get_mut(&parent).map(|parent| &mut parent.children),
                    None => None,
                };
                siblings
                    .into_iter()
                    .for_each(|siblings| _ = if is_new { siblings.insert(*id) } else { siblings.remove(id) });
            }
        }
        records
    }

    /// Makes all that is derived agree with records that have taken the place of these.
    fn settle(&mut self, old: &Records) {
        for (id, before) in old {
            let Some((entry, before)) = self.entries.get_mut(id).zip(before.as_ref()) else { continue };
            let node = &entry.record.node;
            if node.repeat != before.node.repeat {
                entry.placement = 0;
            }
            if let Some(live) = &mut entry.live {
                let [tree, old_tree] =
                    [node, &before.node].map(|node| node.behavior.as_ref().map(|behavior| &behavior.tree));
                live.runner.take_if(|_| tree != old_tree);
                live.arm.take_if(|_| node.spring_arm.is_none());
                live.pose = None;
                if node.terrain.is_none() {
                    live.tiles = Default::default();
                }
            }
        }
        self.bring_up_to_date(&old.iter().map(|(id, _)| *id).collect());
    }

    fn bring_up_to_date(&mut self, nodes: &FxHashSet<NodeId>) {
        for &id in nodes {
            let record = self.entries.get(&id).map(|entry| &entry.record);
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
        let has_lights = || self.geometry_of(node).is_some_and(|geometry| !geometry.lights.is_empty());
        node.spring_arm.is_some()
            || node.ik.is_some()
            || node.terrain.is_some()
            || node.behavior.is_some()
            || has_lights()
    }
}
