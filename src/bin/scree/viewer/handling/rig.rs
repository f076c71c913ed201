//! Moves the camera. Every step is a share of the distance to what was last pointed at, so any scale works alike.

use std::f64::consts::PI;

use scree::glam::{DQuat, DVec2, DVec3};
use scree::{Camera, Projection};

use super::projector::{Projector, forward};

/// Radians from straight up or down, where the picture's up would flip.
const POLE_GAP: f64 = 0.01;
/// Reversed depth loses nothing by a near plane that is this share of the reach.
pub const NEAR_SHARE: f64 = 1e-3;
const FOV_Y: f64 = 60.0;
/// In eye heights. It gives the pace of a stroll.
const WALKING_REACH: f64 = 1.5;

/// `Node` names what a camera can follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Steering<Node> {
    Orbit,
    Fly,
    /// With the eye so high above the ground.
    Walk(f64),
    Follow(Node),
}

impl<Node> Steering<Node> {
    /// Whether the camera turns about its eye.
    pub fn looks_around(&self) -> bool {
        matches!(self, Self::Fly | Self::Walk(_))
    }
}

pub struct Rig<Node> {
    pub camera: Camera,
    pub steering: Steering<Node>,
    /// What it turns about and zooms toward.
    pub pivot: DVec3,
    /// The distance that sets speeds and the near plane.
    pub reach: f64,
    pub first: Camera,
    /// A near plane that the user has chosen.
    pub near: Option<f64>,
}

impl<Node> Default for Rig<Node> {
    fn default() -> Self {
        Self::new(Camera::looking_at(DVec3::new(2.0, 2.5, 5.0), DVec3::ZERO), None)
    }
}

impl<Node> Rig<Node> {
    pub fn new(camera: Camera, near: Option<f64>) -> Self {
        let (pivot, reach) = (camera.target, camera.eye.distance(camera.target));
        Self { camera, steering: Steering::Orbit, pivot, reach, first: camera, near }
    }

    fn forward(&self) -> DVec3 {
        forward(&self.camera)
    }

    fn right(&self) -> DVec3 {
        right(&self.camera)
    }

    /// Takes a camera as it is, and orbits its target.
    pub fn go_to(&mut self, camera: Camera) {
        *self = Self { first: self.first, ..Self::new(camera, self.near) };
        self.camera.near = self.near.unwrap_or(camera.near);
    }

    /// Looks ahead from a place, level and in perspective.
    pub fn start_walking(&mut self, eye: DVec3, eye_height: f64) {
        let ahead = DVec3::Y.cross(self.right());
        let lens = Some(self.camera.projection).filter(|lens| matches!(lens, Projection::Perspective { .. }));
        self.steer(eye, ahead, lens.unwrap_or(Projection::Perspective { fov_y: FOV_Y }), WALKING_REACH * eye_height);
        self.steering = Steering::Walk(eye_height);
        self.pivot = self.camera.target;
    }

    /// Leaves the picture as it is.
    pub fn focus(&mut self, point: DVec3) {
        (self.pivot, self.reach) = (point, (point - self.camera.eye).dot(self.forward()).max(self.camera.near));
    }

    /// Before a zoom: on what shows at a place, or else on the point there that is as far away as the pivot.
    pub fn focus_at(&mut self, projector: &Projector, place: DVec2, shown: Option<DVec3>) {
        self.focus(shown.unwrap_or_else(|| projector.point(place, self.camera.eye + self.forward() * self.reach)));
    }

    /// Takes a camera that the user has steered, unless it is too close or too far for the numbers.
    fn steer(&mut self, eye: DVec3, forward: DVec3, projection: Projection, reach: f64) {
        let mut camera = Camera::looking_at(eye, eye + forward * reach);
        (camera.projection, camera.near) = (projection, self.near.unwrap_or(reach * NEAR_SHARE));
        if camera.validate().is_ok() && reach > 1e-9 * eye.abs().max_element() && (1e-15..1e15).contains(&reach) {
            (self.camera, self.reach) = (camera, reach);
            if matches!(self.steering, Steering::Follow(_)) {
                self.steering = Steering::Orbit;
            }
        }
    }

    pub fn shift(&mut self, by: DVec3) {
        self.steer(self.camera.eye + by, self.forward(), self.camera.projection, self.reach);
    }

    /// About the pivot, or in flight about the eye. `drag` is in picture heights, with y down.
    pub fn turn(&mut self, drag: DVec2) {
        let (center, rate) = if self.steering.looks_around() { (self.camera.eye, 1.5) } else { (self.pivot, PI) };
        let from_below = self.forward().angle_between(DVec3::NEG_Y);
        let tilt = (from_below - drag.y * rate).clamp(POLE_GAP, PI - POLE_GAP) - from_below;
        let rotation = DQuat::from_rotation_y(-drag.x * rate) * DQuat::from_axis_angle(self.right(), tilt);
        let eye = center + rotation * (self.camera.eye - center);
        self.steer(eye, rotation * self.forward(), self.camera.projection, self.reach);
    }

    /// What is as far away as the pivot follows the pointer.
    pub fn pan(&mut self, drag: DVec2) {
        let up = self.right().cross(self.forward());
        self.shift((up * drag.y - self.right() * drag.x) * self.camera.height_at(self.reach));
    }

    /// Leaves `factor` of the way to the pivot, which keeps its place in the picture. In flight it changes the speed.
    pub fn zoom(&mut self, factor: f64) {
        let (step, forward) = ((self.pivot - self.camera.eye) * (1.0 - factor), self.forward());
        match self.camera.projection {
            _ if self.steering.looks_around() => self.reach = (self.reach / factor).clamp(1e-12, 1e12),
            Projection::Orthographic { height } => {
                let closer = Projection::Orthographic { height: height * factor };
                self.steer(self.camera.eye + step.reject_from(forward), forward, closer, self.reach);
            }
            lens => self.steer(self.camera.eye + step, forward, lens, self.reach * factor),
        }
    }

    /// Right, up and forward, in reaches.
    pub fn fly(&mut self, step: DVec3) {
        let [up, ahead] = match self.steering {
            Steering::Walk(_) => [DVec3::ZERO, DVec3::Y.cross(self.right())],
            _ => [DVec3::Y, self.forward()],
        };
        self.shift((self.right() * step.x + up * step.y + ahead * step.z) * self.reach);
        self.pivot = self.camera.target;
    }

    /// What is at the pivot's distance keeps its size.
    pub fn switch_projection(&mut self) {
        let (height, forward) = (self.camera.height_at(self.reach), self.forward());
        let (projection, reach) = match self.camera.projection {
            Projection::Perspective { .. } => (Projection::Orthographic { height }, self.reach),
            _ => (Projection::Perspective { fov_y: FOV_Y }, height / 2.0 / (FOV_Y / 2.0).to_radians().tan()),
        };
        self.steer(self.camera.eye + forward * (self.reach - reach), forward, projection, reach);
    }
}

/// Level. Looking straight up or down, -Z is up in the picture.
pub fn right(camera: &Camera) -> DVec3 {
    let level = forward(camera).cross(DVec3::Y);
    if level.length() > 1e-9 { level.normalize() } else { forward(camera).cross(DVec3::NEG_Z).normalize() }
}
