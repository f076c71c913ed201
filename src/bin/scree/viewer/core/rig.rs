//! The camera in a scene: it may follow a node, and its path may be recorded.

use scree::Camera;
use scree::scene::{CameraPath, NodeId, Scene};

use crate::viewer::handling::rig;

const SECONDS_PER_KEY: f64 = 0.2;

pub type Rig = rig::Rig<NodeId>;
pub type Steering = rig::Steering<NodeId>;

/// Once a frame.
pub fn follow_node(scene: &Scene, rig: &mut Rig) {
    if let Steering::Follow(node) = rig.steering {
        match scene.camera_on(node, &rig.first).zip(scene.world_transform(node)) {
            Some((camera, place)) if camera.validate().is_ok() => {
                rig.camera = camera;
                rig.focus(place.translation);
            }
            _ => rig.steering = Steering::Orbit,
        }
    }
}

pub struct Recording {
    path: CameraPath,
    /// The time of its latest key, in seconds.
    keyed_at: f64,
}

impl Recording {
    pub fn start(camera: Camera, time: f64) -> Self {
        Self { path: camera.into(), keyed_at: time }
    }

    /// Once a frame.
    pub fn update(&mut self, camera: &Camera, time: f64) {
        if time - self.keyed_at >= SECONDS_PER_KEY && self.add_key(camera) {
            self.keyed_at = time;
        }
    }

    pub fn finish(mut self, camera: &Camera) -> CameraPath {
        self.add_key(camera);
        self.path
    }

    /// Tells whether it has added one. A camera at rest adds none.
    fn add_key(&mut self, camera: &Camera) -> bool {
        let has_moved =
            self.path.keys().last().is_some_and(|last| (last.eye, last.target) != (camera.eye, camera.target));
        if has_moved {
            self.path.push(camera.eye, camera.target);
            self.path.start.near = self.path.start.near.min(camera.near);
        }
        has_moved
    }
}
