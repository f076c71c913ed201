//! The octree over a scene's instances and terrains.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::scene::batches::{Batch, Part};
use crate::scene::graph::Scene;
use crate::scene::meshes::Geometry;
use crate::scene::mirror::{Mirror, Sink};
use crate::scene::node::NodeId;
use crate::spatial::Bounds;
use crate::spatial::octree::{self, ElementId, Octree};

/// An instance of a batch, or without one a whole terrain.
#[derive(Clone, Copy)]
pub(in crate::scene) struct Element {
    pub node: NodeId,
    pub instance: Option<(Part, usize)>,
}

#[derive(Default)]
pub(in crate::scene) struct Index {
    pub octree: Octree<Element>,
    mirror: Mirror<ElementId>,
    terrains: FxHashMap<NodeId, ElementId>,
}

impl Index {
    pub fn of(scene: &Scene) -> Self {
        let mut index = Self::default();
        scene.nodes().for_each(|node| index.update(scene, node));
        index
    }

    pub fn update(&mut self, scene: &Scene, node: NodeId) {
        // Neither can fail, since every box is made usable.
        _ = self.mirror.update(scene, node, &mut self.octree);
        self.terrains.remove(&node).and_then(|id| self.octree.remove(id));
        if let Some((terrain, world)) =
            scene.entries.get(&node).and_then(|entry| Some((entry.record.node.terrain.as_ref()?, entry.world)))
        {
            let added = self
                .octree
                .insert(usable(terrain.extent().transformed(&world.into())), Element { node, instance: None });
            self.terrains.extend(added.map(|id| (node, id)));
        }
    }
}

/// What is empty or has overflowed goes far beyond all else.
fn usable(bounds: Bounds) -> Bounds {
    if octree::is_usable(&bounds) { bounds } else { Bounds::from_iter([DVec3::splat(-1e20)]) }
}

fn bounds_of(batch: &Batch, number: usize) -> Bounds {
    let (mesh, transform) = batch.instance(number);
    usable(batch.geometry.triangles().bounds(mesh, &transform))
}

impl Sink for Octree<Element> {
    type Id = ElementId;

    fn wants(batch: &Batch) -> bool {
        batch.is_solid
    }

    fn add(&mut self, node: NodeId, batch: &Batch, number: usize) -> Result<ElementId> {
        self.insert(bounds_of(batch, number), Element { node, instance: Some((batch.part, number)) })
    }

    fn shift(&mut self, id: ElementId, batch: &Batch, number: usize) -> Result<()> {
        self.set_bounds(id, bounds_of(batch, number))
    }

    fn remove(&mut self, id: ElementId, _: &Geometry) {
        Octree::remove(self, id);
    }
}
