//! A type of foliage.

use glam::{DQuat, DVec3};

use crate::error::{Fault, ensure};
use crate::scene::core::transform::turn;

/// A kind of plant, and how it is placed. Changing it leaves the plants that are there in their places.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoliageType {
    /// The name of one of the scene's meshes. Its +Y is up.
    pub mesh: String,
    /// Places tried for each square unit. Those that break a limit stay bare.
    pub density: f64,
    /// The least distance between two plants of this type.
    pub spacing: f64,
    /// The least and the greatest scale.
    pub scale: [f64; 2],
    /// The steepest ground that it grows on, in degrees up to 180.
    pub max_slope: f64,
    /// From 0, upright, to 1, along the ground's normal.
    pub align: f64,
    /// Whether traces and spring arms hit it, and queries find it.
    pub solid: bool,
}

impl FoliageType {
    /// One plant for each square unit, upright, on slopes up to 45 degrees, and not solid.
    pub fn new(mesh: impl Into<String>) -> Self {
        Self {
            mesh: mesh.into(),
            density: 1.0,
            spacing: 0.0,
            scale: [1.0; 2],
            max_slope: 45.0,
            align: 0.0,
            solid: false,
        }
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        ensure!(
            [self.density, self.spacing].iter().all(|value| (0.0..f64::INFINITY).contains(value)),
            "its density and spacing must be 0 or more"
        );
        ensure!(
            0.0 < self.scale[0] && self.scale[0] <= self.scale[1] && self.scale[1] < 1e30,
            "its scale must be a range above 0"
        );
        ensure!((0.0..=180.0).contains(&self.max_slope), "its max_slope must be from 0 to 180 degrees");
        ensure!((0.0..=1.0).contains(&self.align), "its align must be from 0 to 1");
        Ok(())
    }

    /// From upright to how it stands on ground with this normal.
    pub(super) fn tilt(&self, normal: DVec3) -> DQuat {
        DQuat::IDENTITY.slerp(turn(DVec3::Y, normal), self.align).normalize()
    }
}
