//! A scene's camera and light, and what a review has left in it.

use std::path::PathBuf;

use super::camera_path::CameraPath;
use super::core::id::NodeId;
use super::review::notes::{Bookmark, Cutter, Measurement};
use crate::camera::Camera;
use crate::error::{Fault, ensure, fault};
use crate::light::{Light, LightKind};
use crate::measure::Unit;
use crate::section::Section;

/// A scene's camera and light, and what a review has left in it.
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
    /// Where it was looked at from when it was saved.
    pub view: Option<Camera>,
    /// Views with names.
    pub bookmarks: Vec<Bookmark>,
    /// Those that are on may have [`Section::MOST`] planes together.
    pub cutters: Vec<Cutter>,
    /// With its notes.
    pub measurements: Vec<Measurement>,
    /// What its coordinates are in, if that is known.
    pub unit: Option<Unit>,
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
        self.view.iter().try_for_each(Camera::validate).map_err(|error| fault!("view: {error}"))?;
        for (index, bookmark) in self.bookmarks.iter().enumerate() {
            bookmark.camera.validate().map_err(|error| fault!("bookmark {index}: {error}"))?;
        }
        for (index, measurement) in self.measurements.iter().enumerate() {
            measurement.check().map_err(|fault| fault.at(format_args!("measurement {index}")))?;
        }
        let mut planes = 0;
        for (index, cutter) in self.cutters.iter().enumerate() {
            let own =
                cutter.sections().map_err(|_| fault!("section {index}: it must be finite, and a box not flat"))?;
            planes += if cutter.is_on { own.len() } else { 0 };
        }
        ensure!(
            planes <= Section::MOST,
            "its sections have {planes} planes, six to a box; the limit is {}",
            Section::MOST
        );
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
