//! Lists a node's batches.

use glam::{DAffine3, DMat3};

use super::Scene;
use crate::scene::batch::{Batch, BatchKey, Layout};
use crate::scene::core::id::NodeId;
use crate::scene::parts::arrangement::Look;
use crate::scene::record::Entry;

impl Scene {
    /// In the order of their keys. A node that does not exist has none.
    pub(in crate::scene) fn batches(&self, id: NodeId) -> impl Iterator<Item = Batch<'_>> {
        self.graph.entries.get(&id).into_iter().flat_map(move |entry| {
            let tiles = (0..self.tiles.get(&id).map_or(0, |tiles| tiles.geometries.len() as u32)).map(BatchKey::Tile);
            let patches = entry.record.foliage.values().zip(0..);
            let beds = patches
                .flat_map(|(patch, kind)| (0..patch.beds.len() as u32).map(move |bed| BatchKey::Plants(kind, bed)));
            [BatchKey::Mesh].into_iter().chain(tiles).chain(beds).filter_map(move |key| self.batch(entry, key))
        })
    }

    pub(in crate::scene) fn batch<'a>(&'a self, entry: &'a Entry, key: BatchKey) -> Option<Batch<'a>> {
        let node = &entry.record.node;
        let plain = |geometry| Batch {
            key,
            geometry,
            double_sided: None,
            is_drawn: true,
            whole: Look::of(node),
            is_solid: true,
            world: entry.world.into(),
            placement: entry.placement,
            layout: Layout::ONE,
            playback: None,
        };
        Some(match key {
            BatchKey::Mesh => Batch {
                double_sided: node.double_sided,
                is_drawn: node.volume.is_none(),
                whole: if node.volume.is_none() { Look::of(node) } else { Look::PLAIN },
                layout: self.layout_of(entry),
                playback: self.playbacks.of(entry.id),
                ..plain(self.geometry_of(entry)?)
            },
            // Traces go by the heights, which the tiles may lag behind.
            BatchKey::Tile(tile) => {
                Batch { is_solid: false, ..plain(self.tiles.get(&entry.id)?.geometries.get(tile as usize)?) }
            }
            BatchKey::Plants(kind, bed) => {
                let (name, patch) = entry.record.foliage.iter().nth(kind as usize)?;
                let kind = self.catalog.foliage_types.get(name)?;
                let geometry = self.catalog.meshes.get(&kind.mesh)?.geometry.as_ref()?;
                Batch { is_solid: kind.solid, layout: Layout::Plants(patch.beds.get(bed as usize)?), ..plain(geometry) }
            }
        })
    }

    pub(in crate::scene) fn layout_of(&self, entry: &Entry) -> Layout<'static> {
        entry.record.node.repeat.as_ref().map_or(Layout::ONE, |repeat| {
            Layout::Grid(
                repeat.count,
                DAffine3::from(self.frame_of(&entry.record)).matrix3 * DMat3::from_diagonal(repeat.step),
            )
        })
    }
}
