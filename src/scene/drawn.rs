//! What a scene draws, as a flat list for a program that has no scene.

use glam::DAffine3;

use super::batch::{Batch, BatchKey};
use super::core::id::NodeId;
use super::store::Scene;
use crate::asset::Asset;
use crate::render::{Appearance, Sides};

/// The instances of one mesh that differ only in where they stand. A [`Link`](super::Link) would hand a renderer the same.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drawn {
    /// A mesh of the scene, its [parts](Asset::by_parts), or a tile of terrain.
    pub asset: Asset,
    /// Within the asset.
    pub mesh: usize,
    /// Which of its node's [parts](Scene::parts) it shows. None for terrain and plants.
    pub part: Option<usize>,
    /// Which faces are drawn.
    pub sides: Sides,
    /// What is hidden is listed too.
    pub appearance: Appearance,
    /// For each instance, from the mesh's space to the world's.
    pub transforms: Vec<DAffine3>,
    /// For each instance, from the whole model's space to the world's. With a pose, this places it: `transforms` are at rest.
    pub model_transforms: Vec<DAffine3>,
}

impl Scene {
    /// What a node draws just now: its mesh if that is loaded, its terrain if that is baked, and the plants on it.
    pub fn drawn(&self, id: NodeId) -> impl Iterator<Item = Drawn> {
        self.batches(id).filter(|batch| batch.is_drawn && batch.instance_count() > 0).flat_map(|batch: Batch| {
            let placements = batch.geometry.placements.len();
            (0..placements).map(move |first| Drawn {
                asset: batch.geometry.asset.clone(),
                mesh: batch.placed(first).mesh,
                part: (batch.key == BatchKey::Mesh).then_some(batch.placed(first).node),
                sides: batch.sides(),
                appearance: batch.look(first).appearance(),
                transforms: (first..batch.instance_count())
                    .step_by(placements)
                    .map(|own| batch.instance(own).1)
                    .collect(),
                model_transforms: (first..batch.instance_count())
                    .step_by(placements)
                    .map(|own| batch.world_from_model(own))
                    .collect(),
            })
        })
    }
}
