//! Clips that play on nodes, and IK on their skeletons.

pub(super) mod playback;
pub(super) mod settings;

use glam::DAffine3;

use super::core::id::NodeId;
use super::core::transform::Transform;
use super::ik::solver::TwoBoneIk;
use super::store::Scene;
use crate::error::{Result, ensure};
use crate::mesh::{self, Pose};
use crate::player::Player;

impl Scene {
    /// Where a node's [animation](super::Node::animation) has got to. None if it has none, or its mesh is not loaded.
    pub fn player(&self, id: NodeId) -> Option<&Player> {
        Some(&self.playbacks.of(id)?.player)
    }

    /// Takes a node to a time in its clip. Like what ticks play of a clip, that is neither saved nor undone.
    pub fn seek(&mut self, id: NodeId, time: f64) -> Result<()> {
        ensure!(time.is_finite(), "a time of {time} seconds is not possible");
        self.entry(id)?;
        ensure!(self.playbacks.seek(id, time), "{}: it plays nothing", self.label(id));
        self.solve_limbs(id);
        self.refresh(id);
        self.announce(id);
        Ok(())
    }

    pub(super) fn play_clips(&mut self, time_step: f64) {
        for playback in self.playbacks.advance(time_step) {
            let (playback, is_indexed) = (&self.playbacks.all[&playback], self.index.get().is_some());
            let has_other_reach = is_indexed && playback.reach_version == playback.version;
            let users = playback.users.iter().copied();
            let concerned: Vec<NodeId> =
                users.filter(|id| has_other_reach || !self.graph.entries[id].children.is_empty()).collect();
            concerned.into_iter().for_each(|id| self.follow_pose(id));
        }
    }

    pub(super) fn restart_clips(&mut self) {
        let playbacks = std::mem::take(&mut self.playbacks);
        for &id in playbacks.all.values().flat_map(|playback| &playback.users) {
            self.follow_animation(id);
        }
        // In place of the earlier ones, so that a renderer keeps its instances.
        self.playbacks.take_ids_of(&playbacks);
        for &id in playbacks.all.values().flat_map(|playback| &playback.users) {
            self.refresh(id);
            self.announce(id);
        }
    }

    /// Moves what hangs on a node's bones.
    fn follow_pose(&mut self, id: NodeId) {
        self.refresh(id);
        self.update_index(id);
    }

    /// Bends a node's limbs, over the pose that its clip gives.
    pub(super) fn solve_limbs(&mut self, id: NodeId) -> Option<()> {
        let entry = self.graph.entries.get(&id)?;
        let limbs = Some(&entry.record.node.animation.as_ref()?.limbs).filter(|limbs| !limbs.is_empty())?;
        let (geometry, mut pose) = (self.geometry_of(entry)?, self.player(id)?.pose());
        let world_from_model = DAffine3::from(entry.world) * geometry.turn;
        let mut chains: Vec<([usize; 3], &TwoBoneIk)> =
            limbs.iter().filter_map(|(bone, ik)| Some((geometry.limb(bone)?, ik))).collect();
        // Parents come first among the nodes, so a limb is bent before one that hangs on it.
        chains.sort_by_key(|(chain, _)| *chain);
        for (chain, ik) in chains {
            self.bend(&mut pose, geometry.asset.nodes(), &world_from_model, chain, ik);
        }
        if self.playbacks.of_mut(id)?.set_solved(pose) {
            self.follow_pose(id);
        }
        Some(())
    }

    /// A chain that has overflowed, or is scaled to nothing, stays as it is.
    fn bend(
        &self,
        pose: &mut Pose,
        nodes: &[mesh::Node],
        world_from_model: &DAffine3,
        chain: [usize; 3],
        ik: &TwoBoneIk,
    ) -> Option<()> {
        let placed = pose.in_model_space(nodes);
        let in_world = |bone: Option<usize>| bone.map_or(*world_from_model, |bone| *world_from_model * placed[bone]);
        let before = chain.map(|bone| Transform::from(in_world(Some(bone))));
        let after =
            ik.solve(before, ik.effector.position(self)?, ik.joint_target.and_then(|target| target.position(self)));
        let mut parent = in_world(nodes[chain[0]].parent);
        let own = [0, 1, 2].map(|place| {
            // As a move of the whole bone, since a transform cannot hold its shear.
            let moved =
                DAffine3::from(after[place]) * DAffine3::from(before[place]).inverse() * in_world(Some(chain[place]));
            std::mem::replace(&mut parent, moved).inverse() * moved
        });
        own.iter()
            .all(DAffine3::is_finite)
            .then(|| chain.into_iter().zip(own).for_each(|(bone, own)| pose.transforms[bone] = own))
    }
}
