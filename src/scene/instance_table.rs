//! Keeps a flat table of instances, such as the renderer's or the octree, in step with a scene's batches.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::batch::{Batch, BatchKey, Layout};
use super::core::id::NodeId;
use super::foliage::patch::Bed;
use super::meshes::geometry::Geometry;
use super::parts::arrangement::Look;
use crate::error::Result;

/// The table. `number` is an instance's place in its batch.
pub(super) trait Sink {
    type Id: Copy;

    fn wants(batch: &Batch) -> bool;
    /// New whenever the batch's instances must be shifted.
    fn placement(batch: &Batch) -> u64 {
        batch.placement
    }
    fn add(&mut self, node: NodeId, batch: &Batch, number: usize) -> Result<Self::Id>;
    fn shift(&mut self, id: Self::Id, batch: &Batch, number: usize) -> Result<()>;
    /// An instance starts with the plain look.
    fn restyle(&mut self, id: Self::Id, look: Look) -> Result<()>;
    fn remove(&mut self, id: Self::Id, geometry: &Geometry);
}

/// A batch as the sink has it.
struct Held<Id> {
    key: BatchKey,
    geometry: Arc<Geometry>,
    bed: Option<Arc<Bed>>,
    double_sided: Option<bool>,
    whole: Look,
    /// Its id, and its phases.
    playback: Option<(u64, usize)>,
    /// Zero while any of its instances is not where or how it should be.
    placement: u64,
    ids: Vec<Id>,
}

fn playback_of(batch: &Batch) -> Option<(u64, usize)> {
    batch.playback.map(|playback| (playback.id, playback.phases()))
}

impl<Id: Copy> Held<Id> {
    fn empty(batch: &Batch) -> Self {
        let bed = if let Layout::Plants(bed) = batch.layout { Some(bed.clone()) } else { None };
        Self {
            key: batch.key,
            geometry: batch.geometry.clone(),
            bed,
            double_sided: batch.double_sided,
            whole: batch.whole,
            playback: playback_of(batch),
            placement: 0,
            ids: Vec::new(),
        }
    }

    /// Whether the batch has the same instances, though maybe elsewhere.
    fn matches(&self, batch: &Batch) -> bool {
        let bed = if let Layout::Plants(bed) = batch.layout { Some(Arc::as_ptr(bed)) } else { None };
        self.geometry.has_same_meshes(batch.geometry)
            && self.bed.as_ref().map(Arc::as_ptr) == bed
            && self.double_sided == batch.double_sided
            && self.playback == playback_of(batch)
            && self.ids.len() == batch.instance_count()
    }

    fn clear(&mut self, sink: &mut impl Sink<Id = Id>) {
        self.ids.drain(..).rev().for_each(|id| sink.remove(id, &self.geometry));
    }

    fn follow<S: Sink<Id = Id>>(&mut self, node: NodeId, batch: &Batch, sink: &mut S) -> Result<()> {
        if self.matches(batch) {
            self.pass_on_changes(batch, sink)?;
        } else {
            self.clear(sink);
            *self = Self::empty(batch);
            self.ids.reserve_exact(batch.instance_count().min(1 << 22));
            let has_looks = batch.whole != Look::PLAIN || batch.geometry.overridden.is_some();
            for number in 0..batch.instance_count() {
                self.ids.push(sink.add(node, batch, number)?);
                if has_looks && batch.look(number) != Look::PLAIN {
                    sink.restyle(self.ids[number], batch.look(number))?;
                }
            }
        }
        self.placement = S::placement(batch);
        Ok(())
    }

    /// Looks that have not changed are left alone, since the host may have given an instance its own.
    fn pass_on_changes<S: Sink<Id = Id>>(&mut self, batch: &Batch, sink: &mut S) -> Result<()> {
        let placement = std::mem::take(&mut self.placement);
        let (has_moved, is_in_doubt) = (placement != S::placement(batch), placement == 0);
        if !is_in_doubt && Arc::ptr_eq(&self.geometry, batch.geometry) && self.whole == batch.whole {
            let moved = if has_moved { &self.ids[..] } else { &[] };
            return moved.iter().enumerate().try_for_each(|(number, &id)| sink.shift(id, batch, number));
        }
        let before = Batch { geometry: &self.geometry, whole: self.whole, ..*batch };
        for (number, &id) in self.ids.iter().enumerate() {
            if has_moved || before.placed(number) != batch.placed(number) {
                sink.shift(id, batch, number)?;
            }
            if is_in_doubt || before.look(number) != batch.look(number) {
                sink.restyle(id, batch.look(number))?;
            }
        }
        self.geometry = batch.geometry.clone();
        self.whole = batch.whole;
        Ok(())
    }
}

pub(super) struct InstanceTable<Id> {
    /// Each node's batches, in the order of their keys.
    nodes: FxHashMap<NodeId, Vec<Held<Id>>>,
}

impl<Id> Default for InstanceTable<Id> {
    fn default() -> Self {
        Self { nodes: FxHashMap::default() }
    }
}

impl<Id: Copy> InstanceTable<Id> {
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.keys().copied()
    }

    /// The instances of a node's mesh, terrain and plants.
    pub fn ids(&self, node: NodeId) -> impl Iterator<Item = Id> {
        self.nodes.get(&node).into_iter().flatten().flat_map(|held| &held.ids).copied()
    }

    /// Passes on what differs in one node. After an error the sink lacks some of it, and a later update makes up for that.
    pub fn update<'a, S: Sink<Id = Id>>(
        &mut self,
        node: NodeId,
        batches: impl Iterator<Item = Batch<'a>>,
        sink: &mut S,
    ) -> Result<()> {
        let all = self.nodes.entry(node).or_default();
        let (mut place, mut outcome) = (0, Ok(()));
        for batch in batches.filter(S::wants) {
            let stale = all[place..].iter().take_while(|held| held.key < batch.key).count();
            all.drain(place..place + stale).for_each(|mut held| held.clear(sink));
            if all.get(place).is_none_or(|held| held.key != batch.key) {
                // Most nodes have one batch, and should not pay for four.
                all.reserve_exact(usize::from(all.is_empty()));
                all.insert(place, Held::empty(&batch));
            }
            outcome = outcome.and(all[place].follow(node, &batch, sink));
            place += 1;
        }
        all.drain(place..).for_each(|mut held| held.clear(sink));
        if all.is_empty() {
            self.nodes.remove(&node);
        }
        outcome
    }
}
