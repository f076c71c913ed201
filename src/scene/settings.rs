//! A scene's camera and light.

use std::path::PathBuf;

use super::camera_path::CameraPath;
use super::core::id::NodeId;
use crate::error::{Fault, ensure};
use crate::light::{Light, LightKind};

/// A scene's camera and light.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The camera, if the scene has one.
    pub camera: Option<CameraPath>,
    /// The node that carries the camera, which then takes only its lens from the path.
    pub camera_node: Option<NodeId>,
    /// Its own lights, in the world. The meshes may have more.
    pub lights: Vec<Light>,
    /// The `.hdr` file that lights it.
    pub environment: Option<PathBuf>,
    /// What multiplies all light.
    pub exposure: Option<f32>,
    /// Whether it stands in a [studio](crate::Lighting::studio), unless it has lights or an environment.
    pub studio: bool,
}

impl Settings {
    pub(super) fn check(&self) -> Result<(), Fault> {
        ensure!(
            self.exposure.is_none_or(|exposure| exposure.is_normal() && exposure > 0.0),
            "its exposure must be above 0"
        );
        for (index, key) in self.camera.iter().flat_map(CameraPath::keys).enumerate() {
            key.validate().map_err(|error| Fault::Content(format!("camera key {index}: {error}")))?;
        }
        self.lights
            .iter()
            .enumerate()
            .try_for_each(|(index, light)| check_light(light).map_err(|fault| fault.at(format_args!("light {index}"))))
    }
}

fn check_light(light: &Light) -> Result<(), Fault> {
    if let LightKind::Spot { inner_angle, outer_angle } = light.kind {
        ensure!(
            0.0 <= inner_angle && inner_angle <= outer_angle && outer_angle <= 90.0,
            "its angles must rise from 0 to 90 degrees at most"
        );
    }
    ensure!(
        light.color.is_finite() && light.color.min_element() >= 0.0 && light.range > 0.0,
        "its colour and intensity must be 0 or more, and its range above 0"
    );
    ensure!(light.radius.is_finite() && light.radius >= 0.0, "its radius must be 0 or more");
    ensure!(light.direction.try_normalize().is_some(), "its direction has no length");
    ensure!(light.position.is_finite(), "its position is not finite");
    Ok(())
}
