//! Keeps the eye of a walker at its height above the ground. Walls do not stop it, since a model's doors are mostly shut.

use anyhow::{Context, Result};
use scree::glam::DVec3;
use scree::scene::Scene;
use scree::{Ray, Unit};

use crate::viewer::core::rig::{Rig, Steering};
use crate::viewer::handling::projector::forward;

const EYE_METRES: f64 = 1.65;
/// In eye heights: a stair is climbed, and a table is not.
const HIGHEST_STEP: f64 = 0.25;

/// A scene without a unit is taken to be in metres.
pub fn usual_eye_height(scene: &Scene) -> f64 {
    EYE_METRES / scene.settings().unit.map_or(1.0, Unit::metres)
}

fn ground_below(scene: &Scene, point: DVec3) -> Result<Option<DVec3>> {
    Ok(scene.trace(&Ray::new(point, DVec3::NEG_Y))?.map(|hit| hit.point))
}

/// Stands on the ground below the pivot, or below the eye if there is none.
pub fn start(scene: &Scene, rig: &mut Rig, eye_height: f64) -> Result<()> {
    // A little back, in case the pivot is on a wall.
    let back = -forward(&rig.camera).with_y(0.0);
    let above = rig.pivot + (back + DVec3::Y) * HIGHEST_STEP * eye_height;
    let ground = ground_below(scene, above)?.or(ground_below(scene, rig.camera.eye)?);
    let ground = ground.context("there is no ground to walk on here; click on a floor first")?;
    rig.start_walking(ground + DVec3::Y * eye_height, eye_height);
    Ok(())
}

/// Where there is no ground, the eye stays at its level.
pub fn follow_ground(scene: &Scene, rig: &mut Rig) -> Result<()> {
    let Steering::Walk(eye_height) = rig.steering else { return Ok(()) };
    let feet = rig.camera.eye - DVec3::Y * eye_height;
    let rise =
        ground_below(scene, feet + DVec3::Y * HIGHEST_STEP * eye_height)?.map_or(0.0, |ground| ground.y - feet.y);
    // Rounding must not keep the camera moving.
    if rise.abs() > 1e-6 * eye_height {
        rig.shift(DVec3::Y * rise);
    }
    Ok(())
}
