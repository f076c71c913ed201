//! An arm that holds a camera behind its node, lags after it, and shortens at obstacles.

pub(super) mod arm;

use glam::DVec3;

use arm::ArmState;
pub use arm::SpringArm;

use super::core::id::NodeId;
use super::node::Node;
use super::store::Scene;
use crate::error::Result;
use crate::spatial::Ray;

impl Scene {
    /// Moves an arm's end, and its children with it. Without a time step, the lag is made up at once.
    pub(super) fn swing_arm(&mut self, id: NodeId, time_step: Option<f64>) -> Result<()> {
        let entry = self.entry(id)?;
        let Some(arm) = &entry.record.node.spring_arm else { return Ok(()) };
        let (target, before) = (arm.target(entry.record.node.transform, entry.world), self.arms.get(&id).copied());
        let lagging = before.zip(time_step).map_or(target, |(state, time_step)| arm.lag(&state, target, time_step));
        let mut end = arm.end(lagging);
        if arm.collides {
            let object = self.object_root(id);
            let is_obstacle = |other, node: &Node| {
                node.volume.is_none_or(|volume| volume.blocks_arms)
                    && self.ancestors(other).all(|ancestor| Some(ancestor) != object)
            };
            let reach = DVec3::Y * arm.probe_radius;
            let floor = self.trace_where(&Ray::between(target.0 + 0.01 * reach, target.0 - reach), is_obstacle)?;
            // From the target itself, since the lagging point may be behind a wall.
            let ray = Ray::between(target.0, end.translation).with_radius(arm.probe_radius);
            let ray = ray.leaving(floor.filter(|floor| !floor.is_back).map(|floor| [floor.point, floor.normal]));
            end.translation = self.trace_where(&ray, is_obstacle)?.map_or(end.translation, |hit| ray.at(hit.distance));
        }
        let end = end.relative_to(entry.world);
        self.arms.insert(id, ArmState { target, lagging, end });
        if before.is_none_or(|before| before.end != end) {
            self.refresh(id);
        }
        Ok(())
    }
}
