//! Playing a scene: clips, state trees, then IK, then spring arms.

use super::core::id::NodeId;
use super::store::Scene;
use crate::error::{Result, ensure};

impl Scene {
    /// Plays `time_step` seconds: clips, then each behaviour in the order of the nodes' ids, then IK, then spring arms.
    ///
    /// All world transforms are up to date afterwards. The cost follows the nodes that have one of these.
    pub fn tick(&mut self, time_step: f64) -> Result<()> {
        ensure!((0.0..f64::INFINITY).contains(&time_step), "the time step is {time_step}; it must be 0 or more");
        self.play_clips(time_step);
        let driven: Vec<NodeId> = self.having(|node| node.behavior.is_some()).collect();
        let was_playing = std::mem::replace(&mut self.is_playing, true);
        driven.into_iter().for_each(|id| self.run_behavior(id, time_step));
        self.is_playing = was_playing;
        self.pose_without_sweeps();
        self.swing_arms(Some(time_step))
    }

    /// Solves IK and puts spring arms where they come to rest, while no time passes. For after edits, and after a camera cut.
    pub fn pose(&mut self) -> Result<()> {
        self.pose_without_sweeps();
        self.swing_arms(None)
    }

    /// Whether ticks can change anything.
    pub fn is_animated(&self) -> bool {
        let mut driven = self.having(|node| node.behavior.is_some() || node.ik.is_some() || node.spring_arm.is_some());
        driven.next().is_some() || !self.playbacks.all.is_empty()
    }

    /// Takes every clip back to its start, makes every behaviour start anew at the next tick, and poses the scene. To take nodes back as well, play within an [`Edit`](super::Edit).
    pub fn restart(&mut self) -> Result<()> {
        self.runners.clear();
        self.events.clear();
        self.restart_clips();
        self.pose()
    }

    /// The nodes with a spring arm, in order.
    pub fn spring_arms(&self) -> impl Iterator<Item = NodeId> {
        self.having(|node| node.spring_arm.is_some())
    }

    fn swing_arms(&mut self, time_step: Option<f64>) -> Result<()> {
        self.top_down(|node| node.spring_arm.is_some()).into_iter().try_for_each(|id| self.swing_arm(id, time_step))
    }
}
