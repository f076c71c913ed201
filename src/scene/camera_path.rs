//! A camera that moves through evenly spaced keys.

use glam::{DQuat, DVec3};

use crate::camera::Camera;

/// A camera whose eye and target move in straight lines from key to key.
#[derive(Clone, Debug, PartialEq)]
pub struct CameraPath {
    /// The camera at the first key. Its lens holds along the whole path.
    pub start: Camera,
    later_keys: Vec<(DVec3, DVec3)>,
}

impl From<Camera> for CameraPath {
    /// A camera that stands still.
    fn from(start: Camera) -> Self {
        Self { start, later_keys: Vec::new() }
    }
}

impl CameraPath {
    /// Once around the vertical through the camera's target.
    pub fn orbit(start: Camera) -> Self {
        const KEYS: u32 = 360;
        let eye = |key: u32| {
            start.target
                + DQuat::from_rotation_y(std::f64::consts::TAU * f64::from(key) / f64::from(KEYS))
                    * (start.eye - start.target)
        };
        Self { start, later_keys: (1..=KEYS).map(|key| (eye(key), start.target)).collect() }
    }

    /// Adds a key at the path's end.
    pub fn push(&mut self, eye: DVec3, target: DVec3) {
        self.later_keys.push((eye, target));
    }

    /// The camera at each key.
    pub fn keys(&self) -> impl Iterator<Item = Camera> {
        [self.start].into_iter().chain(self.later_keys.iter().map(|&(eye, target)| Camera {
            eye,
            target,
            ..self.start
        }))
    }

    /// The camera at `share` of the way, from 0 to 1.
    pub fn at(&self, share: f64) -> Camera {
        let place = share.clamp(0.0, 1.0) * self.later_keys.len() as f64;
        let index = place as usize;
        let from = index.checked_sub(1).map_or((self.start.eye, self.start.target), |later| self.later_keys[later]);
        let to = self.later_keys.get(index).copied().unwrap_or(from);
        let along = |from: DVec3, to: DVec3| from + (to - from) * place.fract();
        Camera { eye: along(from.0, to.0), target: along(from.1, to.1), ..self.start }
    }
}
