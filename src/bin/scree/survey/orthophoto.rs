//! A picture from straight above at a given ground resolution, and the world file that puts it on a map.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use scree::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use scree::headless::Shot;
use scree::scene::Scene;
use scree::{Bounds, Camera, Projection};

use super::axes::map_from_world;

pub struct Orthophoto {
    pub size: UVec2,
    pub camera: Camera,
    pub world_file: String,
}

/// `resolution` is the length of ground that a pixel shows.
pub fn size_for(covered: Bounds, resolution: f64) -> UVec2 {
    (covered.size().xz() / resolution - 1e-6).ceil().as_uvec2().max(UVec2::ONE)
}

impl Orthophoto {
    pub fn of(scene: &Scene, resolution: f64) -> Result<Self> {
        let bounds = scene.shown_bounds();
        ensure!(!bounds.is_empty(), "there is nothing to take an orthophoto of");
        let size = size_for(bounds, resolution);
        Shot::check_size(size).map_err(|error| anyhow::anyhow!("at {resolution} a pixel, {error}"))?;
        let clearance = bounds.size().length().max(resolution) / 10.0;
        let mut camera = Camera::looking_at(bounds.center().with_y(bounds.max.y + clearance), bounds.center());
        camera.projection = Projection::Orthographic { height: f64::from(size.y) * resolution };
        camera.near = clearance / 2.0;

        let map_from_world = map_from_world(scene);
        let first = camera.unproject(DVec2::splat(0.5), size.as_dvec2(), camera.eye.distance(camera.target));
        let [across, down] = [DVec3::X, DVec3::Z].map(|axis| map_from_world.transform_vector3(axis * resolution));
        let first = map_from_world.transform_point3(first);
        let lines = [across.x, across.y, down.x, down.y, first.x, first.y].map(|value| format!("{}\n", value + 0.0));
        Ok(Self { size, camera, world_file: lines.concat() })
    }
}

/// As GIS programs look for it: `a.png` has `a.pgw`.
pub fn world_file_of(picture: &Path) -> PathBuf {
    let extension = picture.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let ends = extension.chars().next().zip(extension.chars().last());
    picture.with_extension(ends.map_or("wld".to_owned(), |(first, last)| format!("{first}{last}w")))
}
