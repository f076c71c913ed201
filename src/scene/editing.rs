//! Adding, changing and removing nodes.

use rustc_hash::FxHashSet;

use super::core::id::NodeId;
use super::core::transform::Transform;
use super::foliage::replant;
use super::node::{Mobility, Node};
use super::record::Record;
use super::review::notes::Measurement;
use super::state_tree::built_in;
use super::store::Scene;
use crate::error::{Result, ensure};

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// An empty scene that knows the built-in tasks.
    pub fn new() -> Self {
        Self::with_tasks(built_in::signatures())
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
        let id = self.graph.new_id();
        self.commit_one(id, record).map(|()| id)
    }

    /// Removes a node with its descendants and their foliage. A prefab's component goes only with its instance.
    ///
    /// IK that reached for one of them keeps its last place, as does a measurement, and a behaviour's data that named one names no node.
    pub fn remove(&mut self, id: NodeId) -> Result<()> {
        ensure!(!self.entry(id)?.record.role.is_component(), "{}: a component cannot leave its prefab", self.label(id));
        let gone: FxHashSet<NodeId> = self.descendants(id).collect();
        let mut records: Vec<_> = gone.iter().map(|&id| (id, None)).collect();
        for &other in self.active.iter().filter(|other| !gone.contains(other)) {
            let (before, mut record) = (&self.graph.entries[&other].record, self.graph.entries[&other].record.clone());
            for ik in record.node.all_ik() {
                ik.forget(&gone, |node| self.world_transform(node));
            }
            if let Some(behavior) = &mut record.node.behavior {
                behavior.forget(&gone);
            }
            records.extend((record != *before).then_some((other, Some(record))));
        }
        if self.catalog.settings.camera_node.is_some_and(|camera| gone.contains(&camera)) {
            self.catalog_mut().settings.camera_node = None;
        }
        let is_orphan = |measurement: &Measurement| measurement.node.is_some_and(|node| gone.contains(&node));
        for number in 0..self.catalog.settings.measurements.len() {
            if is_orphan(&self.catalog.settings.measurements[number]) {
                let points = self.points_of(&self.catalog.settings.measurements[number]);
                let measurement = &mut self.catalog_mut().settings.measurements[number];
                measurement.node = None;
                measurement.points = points;
            }
        }
        self.replace(records);
        Ok(())
    }

    /// Changes anything of a node. It stays where it hangs, and foliage on a changed terrain is put onto it again.
    pub fn change(&mut self, id: NodeId, change: impl FnOnce(&mut Node)) -> Result<()> {
        let before = &self.entry(id)?.record;
        let mut record = before.clone();
        change(&mut record.node);
        if record == *before {
            return Ok(());
        }
        replant(self, id, &mut record);
        self.commit_one(id, record)
    }

    /// Moves a node, at a cost that follows its descendants and their instances.
    pub fn set_transform(&mut self, id: NodeId, transform: Transform) -> Result<()> {
        let transform = transform.checked().map_err(|fault| fault.at(self.label(id)))?;
        let node = &self.entry(id)?.record.node;
        if node.transform != transform {
            ensure!(
                !self.is_playing || node.mobility != Mobility::Static,
                "{}: it is static, so a task cannot move it",
                self.label(id)
            );
            self.record_mut(id).node.transform = transform;
            self.refresh(id);
        }
        Ok(())
    }

    /// Moves a node to where it has this transform in the world.
    pub fn set_world_transform(&mut self, id: NodeId, world: Transform) -> Result<()> {
        let (entry, world) = (self.entry(id)?, world.checked().map_err(|fault| fault.at(self.label(id)))?);
        self.set_transform(id, entry.own_for(world, self.frame_of(&entry.record)))
    }
}
