//! The octree over a scene's instances and terrains.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::scene::batch::{Batch, BatchKey};
use crate::scene::core::id::NodeId;
use crate::scene::instance_table::{InstanceTable, Sink};
use crate::scene::meshes::geometry::Geometry;
use crate::scene::parts::arrangement::Look;
use crate::spatial::Bounds;
use crate::spatial::octree::{self, ElementId, Octree};

/// An instance of a batch, or without one a whole terrain.
#[derive(Clone, Copy)]
pub(in crate::scene) struct Element {
    pub node: NodeId,
    pub instance: Option<(BatchKey, usize)>,
}

#[derive(Default)]
pub(in crate::scene) struct Index {
    pub octree: Octree<Element>,
    table: InstanceTable<ElementId>,
    terrains: FxHashMap<NodeId, ElementId>,
}

impl Index {
    /// `terrain` is the box of the node's terrain, in the world.
    pub fn update<'a>(&mut self, node: NodeId, batches: impl Iterator<Item = Batch<'a>>, terrain: Option<Bounds>) {
        // Neither can fail, since every box is made usable.
        _ = self.table.update(node, batches, &mut self.octree);
        self.terrains.remove(&node).and_then(|id| self.octree.remove(id));
        if let Some(bounds) = terrain {
            let added = self.octree.insert(usable(bounds), Element { node, instance: None });
            self.terrains.extend(added.map(|id| (node, id)));
        }
    }
}

/// What is empty or has overflowed goes far beyond all else.
fn usable(bounds: Bounds) -> Bounds {
    if octree::is_usable(&bounds) { bounds } else { Bounds::from_iter([DVec3::splat(-1e20)]) }
}

fn bounds_of(batch: &Batch, number: usize) -> Bounds {
    usable(match batch.playback {
        Some(playback) => playback.reach().transformed(&batch.world_from_model(number)),
        None => batch.geometry.triangles().bounds(&batch.as_posed(number)),
    })
}

impl Sink for Octree<Element> {
    type Id = ElementId;

    fn wants(batch: &Batch) -> bool {
        batch.is_solid
    }

    fn placement(batch: &Batch) -> u64 {
        // Both come from one count.
        batch.placement.max(batch.playback.map_or(0, |playback| playback.reach_version))
    }

    fn add(&mut self, node: NodeId, batch: &Batch, number: usize) -> Result<ElementId> {
        self.insert(bounds_of(batch, number), Element { node, instance: Some((batch.key, number)) })
    }

    fn shift(&mut self, id: ElementId, batch: &Batch, number: usize) -> Result<()> {
        self.set_bounds(id, bounds_of(batch, number))
    }

    /// What is hidden stays, and traces pass it by.
    fn restyle(&mut self, _: ElementId, _: Look) -> Result<()> {
        Ok(())
    }

    fn remove(&mut self, id: ElementId, _: &Geometry) {
        Octree::remove(self, id);
    }
}
