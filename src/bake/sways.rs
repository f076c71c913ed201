//! What a group that bends tells of its joints.

use std::collections::BTreeMap;

use glam::IVec3;

use crate::asset::binding::Sway;
use crate::asset::cluster::{Cluster, GridBox};

#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct GroupSway {
    pub sway: Sway,
    /// For each of its joints: around the vertices that that moves.
    pub boxes: Vec<(u16, GridBox)>,
}

impl GroupSway {
    pub fn of<'a>(clusters: impl Iterator<Item = &'a Cluster> + Clone, mask: u32) -> Self {
        let mut boxes = BTreeMap::new();
        for (vertex, binding) in clusters.clone().flat_map(|cluster| cluster.vertices.iter().zip(&cluster.bindings)) {
            let point = IVec3::from(vertex.position);
            for &[joint, _] in binding.used() {
                let known = boxes.entry(joint).or_insert(GridBox::EMPTY);
                *known = known.union(GridBox { min: point, max: point });
            }
        }
        let sway = Sway { mask, ..Sway::of(clusters.flat_map(|cluster| &cluster.bindings)) };
        Self { sway, boxes: boxes.into_iter().collect() }
    }
}
