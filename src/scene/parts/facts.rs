//! A part's size, triangles and materials.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::error::Result;
use crate::scene::batch::{Batch, BatchKey, Layout};
use crate::scene::core::id::NodeId;
use crate::scene::meshes::geometry::Geometry;
use crate::scene::store::Scene;
use crate::spatial::Bounds;

/// The groups of clusters that are read to find materials. Each has some thousands of triangles.
const MOST_GROUPS: usize = 64;

/// What a part is made of, with all below it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PartFacts {
    /// In the world.
    pub bounds: Bounds,
    /// Of the source, in one copy.
    pub triangles: u64,
    /// Indices into [`Asset::materials`](crate::Asset::materials). Of a large part, they are those of a sample.
    pub materials: Vec<usize>,
}

impl Scene {
    /// None if the node shows no such part. It fails only if a page cannot be read.
    pub fn part_facts(&self, node: NodeId, part: usize) -> Result<Option<PartFacts>> {
        let Some(((_, geometry), bounds)) = self.batch_by_parts(node).zip(self.part_bounds(node, part)) else {
            return Ok(None);
        };
        let placed = geometry.placements.iter().filter(|placed| geometry.asset.parts().is_within(placed.node, part));
        let triangles =
            placed.clone().map(|placed| geometry.asset.directory().meshes[placed.mesh].source_triangles).sum();
        let (meshes, mut materials) = (BTreeSet::from_iter(placed.map(|placed| placed.mesh)), BTreeSet::new());
        for &mesh in meshes.iter().step_by(meshes.len().div_ceil(MOST_GROUPS).max(1)) {
            materials.extend(geometry.triangles().materials(mesh, MOST_GROUPS.div_ceil(meshes.len()))?);
        }
        Ok(Some(PartFacts { bounds, triangles, materials: materials.into_iter().map(usize::from).collect() }))
    }

    pub(in crate::scene) fn part_bounds(&self, node: NodeId, part: usize) -> Option<Bounds> {
        let (batch, geometry) = self.batch_by_parts(node)?;
        let parts = geometry.asset.parts();
        let around = |copy: &glam::DAffine3| {
            let alone = Batch { geometry: &geometry, world: *copy, layout: Layout::ONE, ..batch };
            let within = (0..alone.instance_count()).filter(|&number| parts.is_within(alone.placed(number).node, part));
            within.map(|number| geometry.triangles().bounds(&alone.as_posed(number))).fold(Bounds::EMPTY, Bounds::union)
        };
        (part < parts.nodes().len()).then(|| batch.layout.bounds(&batch.world, around))
    }

    /// The batch of a node's mesh, and a geometry for it that has a placement for each part.
    pub(in crate::scene) fn batch_by_parts(&self, node: NodeId) -> Option<(Batch<'_>, Arc<Geometry>)> {
        let batch = self.batch(self.graph.entries.get(&node)?, BatchKey::Mesh)?;
        Some((
            batch,
            if batch.geometry.is_by_parts() { batch.geometry.clone() } else { batch.geometry.with_overrides(&[]) },
        ))
    }
}
