//! An arm's settings, and how it lags.

use glam::{DQuat, DVec3, EulerRot};
use serde::{Deserialize, Serialize};

use crate::error::{Fault, ensure};
use crate::scene::core::transform::Transform;

/// Bounds the work of a very long tick.
const MOST_SUBSTEPS: f64 = 1000.0;

/// An arm that reaches from its node along +Z, so that a camera on its end looks back at the node.
///
/// Its children hang on its end, whatever socket they name. Lengths are in the world's units at any scale of the node.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a spring arm object")]
#[non_exhaustive]
pub struct SpringArm {
    /// How long it is when nothing is in the way.
    pub length: f64,
    /// From the node to the target, where the arm starts, in the world's axes.
    #[cfg_attr(test, schemars(with = "[f64; 3]"))]
    pub target_offset: DVec3,
    /// From the arm's end to its socket, in the arm's axes.
    #[cfg_attr(test, schemars(with = "[f64; 3]"))]
    pub socket_offset: DVec3,
    /// A rotation of its own in the world, such as a player steers, in place of the node's.
    #[cfg_attr(test, schemars(with = "Option<[f64; 4]>"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<DQuat>,
    /// Whether it turns about the vertical with its node's parent.
    pub inherit_yaw: bool,
    /// Whether it tilts up and down with its node's parent.
    pub inherit_pitch: bool,
    /// Whether it rolls with its node's parent.
    pub inherit_roll: bool,
    /// The seconds in which it makes up 63% of the way to the target. The end turns about that lagging point without delay.
    pub location_lag: f64,
    /// The seconds in which it makes up 63% of a turn.
    pub rotation_lag: f64,
    /// How far it may fall behind the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_lag_distance: Option<f64>,
    /// The longest step of the lag, in seconds. A longer tick is split, with the target moving evenly.
    pub substep: f64,
    /// Whether it shortens at obstacles. Its own object is none, nor is a surface that it starts on and leads away from.
    pub collides: bool,
    /// The radius of the sphere that it sweeps for them.
    pub probe_radius: f64,
}

impl Default for SpringArm {
    fn default() -> Self {
        Self {
            length: 3.0,
            target_offset: DVec3::ZERO,
            socket_offset: DVec3::ZERO,
            rotation: None,
            inherit_yaw: true,
            inherit_pitch: true,
            inherit_roll: true,
            location_lag: 0.0,
            rotation_lag: 0.0,
            max_lag_distance: None,
            substep: 1.0 / 240.0,
            collides: true,
            probe_radius: 0.12,
        }
    }
}

/// A point and a rotation in the world.
#[derive(Clone, Copy)]
pub(super) struct Aim(pub DVec3, DQuat);

/// An arm as the latest tick left it.
#[derive(Clone, Copy)]
pub(in crate::scene) struct ArmState {
    pub(super) target: Aim,
    pub(super) lagging: Aim,
    /// In the node's space, so that children go along when it is moved between ticks.
    pub end: Transform,
}

impl SpringArm {
    /// The name of the socket at its end.
    pub const SOCKET: &str = "end";

    pub(in crate::scene) fn check(&self) -> Result<(), Fault> {
        let amounts = [
            self.length,
            self.location_lag,
            self.rotation_lag,
            self.max_lag_distance.unwrap_or(0.0),
            self.probe_radius,
        ];
        ensure!(
            amounts.iter().all(|amount| (0.0..f64::INFINITY).contains(amount)),
            "its spring arm's lengths and lags must be 0 or more"
        );
        ensure!(self.substep > 0.0 && self.substep.is_finite(), "its spring arm's substep must be above 0");
        ensure!(
            self.target_offset.is_finite() && self.socket_offset.is_finite(),
            "its spring arm's offsets are not finite"
        );
        Ok(())
    }

    /// Without lag or obstacles, in the space of its node, which has the transform `own` and stands at `world`.
    pub(in crate::scene) fn end_at_rest(&self, own: Transform, world: Transform) -> Transform {
        self.end(self.target(own, world)).relative_to(world)
    }

    pub(super) fn target(&self, own: Transform, world: Transform) -> Aim {
        let inherits = [self.inherit_yaw, self.inherit_pitch, self.inherit_roll];
        let rotation = self.rotation.unwrap_or_else(|| {
            if inherits == [true; 3] {
                return world.rotation;
            }
            let [own, world] =
                [own, world].map(|transform| <[f64; 3]>::from(transform.rotation.to_euler(EulerRot::YXZ)));
            let [yaw, pitch, roll] = [0, 1, 2].map(|axis| if inherits[axis] { world[axis] } else { own[axis] });
            DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
        });
        Aim(world.translation + self.target_offset, rotation)
    }

    pub(super) fn end(&self, Aim(start, rotation): Aim) -> Transform {
        Transform::at(start + rotation * (DVec3::Z * self.length + self.socket_offset)).with_rotation(rotation)
    }

    pub(super) fn lag(&self, state: &ArmState, target: Aim, time_step: f64) -> Aim {
        let steps = (time_step / self.substep).ceil().clamp(1.0, MOST_SUBSTEPS);
        let made_up = |lag: f64| 1.0 - (-time_step / steps / lag).exp();
        let between = |share: f64| Aim(state.target.0.lerp(target.0, share), state.target.1.slerp(target.1, share));
        let Aim(mut point, mut rotation) = state.lagging;
        for step in (0..steps as u32).map(f64::from) {
            // The target at the step's middle makes the error fall with the square of its length.
            let (middle, end) = (between((step + 0.5) / steps), between((step + 1.0) / steps).0);
            point = point.lerp(middle.0, made_up(self.location_lag));
            point = self.max_lag_distance.map_or(point, |most| end + (point - end).clamp_length_max(most));
            rotation = rotation.slerp(middle.1, made_up(self.rotation_lag)).normalize();
        }
        Aim(
            if self.location_lag > 0.0 { point } else { target.0 },
            if self.rotation_lag > 0.0 { rotation } else { target.1 },
        )
    }
}
