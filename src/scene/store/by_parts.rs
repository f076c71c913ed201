//! Keeps the geometry of the nodes that show their mesh part by part.

use std::sync::Arc;

use super::Scene;
use crate::error::{Error, fault};
use crate::scene::core::id::NodeId;
use crate::scene::meshes::geometry::Geometry;
use crate::scene::record::Entry;
use crate::scene::text::unknown;

impl Scene {
    /// With the node's overrides. None if its mesh is not loaded.
    pub(in crate::scene) fn geometry_of(&self, entry: &Entry) -> Option<&Arc<Geometry>> {
        match entry.record.node.parts {
            Some(_) => self.by_parts.get(&entry.id),
            None => self.catalog.geometry_of(&entry.record.node),
        }
    }

    pub(super) fn arrange_parts(&mut self, id: NodeId) {
        let node = self.graph.entries.get(&id).map(|entry| &entry.record.node);
        let Some((overrides, of_mesh)) = node.and_then(|node| node.parts.as_ref().zip(self.catalog.geometry_of(node)))
        else {
            self.by_parts.remove(&id);
            return;
        };
        let before = self.by_parts.get(&id).filter(|before| before.has_same_source(of_mesh));
        let known = before.and_then(|before| Some(&before.overridden.as_ref()?.overrides));
        if known == Some(overrides) {
            return;
        }
        // It is no error: the model may have been exported again since the scene was saved.
        let parts = of_mesh.asset.parts();
        let is_new = |number: &usize| known.and_then(|known| known.get(*number)) != overrides.get(*number);
        let mut new = (0..overrides.len()).filter(is_new).map(|number| &overrides[number]);
        if let Some(idle) = new.find(|own| own.targets(parts).is_empty()) {
            let cause = match parts.find(&idle.name).len() {
                0 => unknown("part", &idle.name, parts.nodes().iter().map(|part| &part.name)),
                count => fault!("its mesh has only {count} of the parts named {:?}", idle.name),
            };
            log::warn!("{}: an override is left out: {}", self.label(id), Error::from(cause));
        }
        self.by_parts.insert(id, of_mesh.with_overrides(overrides));
    }
}
