//! Two-bone inverse kinematics.

pub(super) mod solver;

use glam::DVec3;
use rustc_hash::FxHashSet;

pub use solver::{Target, TwoBoneIk};

use super::core::id::NodeId;
use super::core::transform::Transform;
use super::node::{Mobility, Node};
use super::store::Scene;

impl Target {
    /// Where it is now.
    pub fn position(&self, scene: &Scene) -> Option<DVec3> {
        self.locate(|node| scene.world_transform(node))
    }
}

impl Scene {
    /// Solves all IK, and leaves spring arms as they are.
    pub(super) fn pose_without_sweeps(&mut self) {
        for id in self.top_down(Node::has_limbs) {
            self.solve_limbs(id);
        }
        let ends = self.top_down(|node| node.ik.is_some());
        let solved: FxHashSet<NodeId> = ends.into_iter().filter(|&end| self.solve_ik(end).is_some()).collect();
        self.release_poses(|_, [.., end]| solved.contains(end));
    }

    /// Poses the chain that ends in this node, and gives its three nodes.
    pub(super) fn solve_ik(&mut self, end: NodeId) -> Option<[NodeId; 3]> {
        let ik = **self.node(end)?.ik.as_ref()?;
        let joint = self.parent(end)?.0;
        let chain = [self.parent(joint)?.0, joint, end];
        let entries = chain.map(|id| &*self.graph.entries[&id]);
        if entries[0].record.node.mobility == Mobility::Static {
            return None;
        }
        let frame = |bone: usize, worlds: &[Transform; 3]| match bone.checked_sub(1) {
            Some(above) => worlds[above] * self.socket_of(entries[above], worlds[above], &entries[bone].record.socket),
            None => self.frame_of(&entries[0].record),
        };
        let mut rest = [Transform::IDENTITY; 3];
        (0..3).for_each(|bone| {
            rest[bone] = entries[bone].placed(entries[bone].record.node.transform, frame(bone, &rest))
        });
        let worlds =
            ik.solve(rest, ik.effector.position(self)?, ik.joint_target.and_then(|target| target.position(self)));
        // A chain that has overflowed stays at rest.
        let poses = [0, 1, 2].map(|bone| entries[bone].own_for(worlds[bone], frame(bone, &worlds)).checked().ok());
        let mut has_moved = false;
        for (id, pose) in chain.into_iter().zip(poses) {
            let own = &mut self.graph.entries.get_mut(&id)?.pose;
            if own.as_deref() != pose.as_ref() {
                *own = pose.map(Box::new);
                has_moved = true;
            }
        }
        if has_moved {
            self.refresh(chain[0]);
        }
        self.posed.insert(end, chain);
        Some(chain)
    }
}
