//! Ground from a heightmap.

mod far;
pub(super) mod ground;
mod heightmap;
pub(super) mod tiles;

use glam::DVec3;

pub use ground::{Sculpt, Terrain};
pub use heightmap::Heightmap;

use super::core::id::NodeId;
use super::core::transform::Transform;
use super::foliage::replant;
use super::store::Scene;
use crate::error::{Error, Result, ensure};

impl Scene {
    /// Sculpts a node's terrain around a point of the world. Lengths are the world's, and heights stop at the heightmap's range.
    ///
    /// Amounts below a step of the heightmap add up from call to call. Traces and foliage follow at once. The touched tiles are baked again in the background.
    pub fn sculpt(&mut self, id: NodeId, center: DVec3, radius: f64, sculpt: Sculpt) -> Result<()> {
        let entry = self.entry(id)?;
        ensure!(entry.record.node.terrain.is_some(), "{} has no terrain", self.label(id));
        let (Sculpt::Raise(amount) | Sculpt::Lower(amount) | Sculpt::Smooth(amount)) = sculpt;
        ensure!(
            center.is_finite() && radius.is_finite() && radius > 0.0 && amount.is_finite(),
            "the brush must be finite, and its radius above 0"
        );
        let (center, scale) = (Transform::at(center).relative_to(entry.world).translation, entry.world.scale.abs());
        ensure!(scale.min_element() > 0.0, "{} is scaled to nothing", self.label(id));
        let sculpt = match sculpt {
            Sculpt::Raise(_) => Sculpt::Raise(amount / scale.y),
            Sculpt::Lower(_) => Sculpt::Lower(amount / scale.y),
            smooth => smooth,
        };
        let mut record = entry.record.clone();
        if let Some(terrain) = &mut record.node.terrain {
            terrain.sculpt(center, radius / scale, sculpt);
        }
        // Even if no height has changed, since what is left over counts toward the next dab.
        replant(self, id, &mut record);
        self.commit_one(id, record)
    }

    /// From now on, a terrain's tiles come from this cache if they are there, and go into it if not. Those that are baked again
    /// after a change do not.
    #[cfg(feature = "cache")]
    pub fn cache_terrain_in(&mut self, cache: crate::cache::Cache) {
        self.tile_cache = Some(std::sync::Arc::new(move |inputs, bake| cache.load_tile(inputs, bake)));
    }

    /// Whether any terrain is not yet drawn as it is. [`Link::update`](crate::scene::Link::update) moves that work on.
    pub fn is_baking_terrain(&self) -> bool {
        self.having(|node| node.terrain.is_some()).any(|id| {
            let terrain = self.graph.entries[&id].record.node.terrain.as_deref();
            self.tiles.get(&id).zip(terrain).is_none_or(|(tiles, terrain)| !tiles.are_done_with(terrain))
        })
    }

    /// Blocks until all terrain is baked.
    pub fn wait_for_terrain(&mut self) -> Result<()> {
        while self.is_baking_terrain() {
            self.advance_terrain(true)?;
        }
        Ok(())
    }

    pub(in crate::scene) fn poll_terrain(&mut self) -> Result<()> {
        self.advance_terrain(false)
    }

    fn advance_terrain(&mut self, waits: bool) -> Result<()> {
        for id in self.having(|node| node.terrain.is_some()).collect::<Vec<NodeId>>() {
            let Some(entry) = self.graph.entries.get(&id) else { continue };
            let Some(terrain) = &entry.record.node.terrain else { continue };
            let polled = self.tiles.entry(id).or_default().poll(terrain, self.tile_cache.as_ref(), waits);
            if polled.map_err(|error| Error::Invalid(format!("{}: baking its terrain: {error}", self.label(id))))? {
                self.announce(id);
            }
        }
        Ok(())
    }
}
