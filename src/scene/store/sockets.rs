//! Where sockets are: on a node itself, on its mesh in its pose, or at the end of its spring arm.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Scene;
use crate::scene::animation::playback::Playbacks;
use crate::scene::catalog::Catalog;
use crate::scene::core::graph::Sockets;
use crate::scene::core::id::NodeId;
use crate::scene::core::transform::Transform;
use crate::scene::meshes::geometry::Geometry;
use crate::scene::record::{Entry, Record};
use crate::scene::spring_arm::arm::ArmState;

pub(super) struct SceneSockets<'a> {
    pub catalog: &'a Catalog,
    pub arms: &'a FxHashMap<NodeId, ArmState>,
    pub by_parts: &'a FxHashMap<NodeId, Arc<Geometry>>,
    pub playbacks: &'a Playbacks,
}

impl Sockets<Record> for SceneSockets<'_> {
    fn locate(&self, entry: &Entry, world: Transform, socket: &str) -> Transform {
        let node = &entry.record.node;
        if let Some(arm) = &node.spring_arm {
            return self.arms.get(&entry.id).map_or_else(|| arm.end_at_rest(node.transform, world), |state| state.end);
        }
        let of_parts = || self.by_parts.get(&entry.id)?.overridden.as_ref()?.sockets.get(socket);
        let of_mesh = || self.catalog.meshes.get(node.mesh.as_ref()?)?.sockets.get(socket);
        let of_pose = || {
            let playback = self.playbacks.of(entry.id)?;
            let geometry = self.by_parts.get(&entry.id).or_else(|| self.catalog.geometry_of(node))?;
            let bone = geometry.socket_node(socket)?;
            Some(Transform::from(geometry.node_from_model(bone) * playback.posed(0).placed[bone]))
        };
        let at_rest = || of_parts().or_else(of_mesh).copied();
        node.sockets.get(socket).copied().or_else(of_pose).or_else(at_rest).unwrap_or_default()
    }
}

impl Scene {
    fn all_sockets(&self) -> SceneSockets<'_> {
        SceneSockets { catalog: &self.catalog, arms: &self.arms, by_parts: &self.by_parts, playbacks: &self.playbacks }
    }

    /// The world transform of the socket that a node hangs on.
    pub(in crate::scene) fn frame_of(&self, record: &Record) -> Transform {
        self.graph.frame_of(record, &self.all_sockets())
    }

    /// In the space of its node, which stands at `world`.
    pub(in crate::scene) fn socket_of(&self, entry: &Entry, world: Transform, socket: &str) -> Transform {
        self.all_sockets().locate(entry, world, socket)
    }
}
