//! The flags for the camera, and the camera that a scene gets without them.

use anyhow::{Context, Result};
use clap::Args;
use scree::glam::{DVec3, UVec2};
use scree::scene::{CameraPath, NodeId, Scene};
use scree::{Camera, Projection};

use super::values::{self, choice};
use crate::survey::axes::Side;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Camera")]
pub struct Aiming {
    /// Frame the model tightly from this side
    #[arg(long, value_name = "SIDE", value_parser = choice(Side::NAMES), conflicts_with_all = ["camera", "bookmark"])]
    from: Option<Side>,
    /// Look through the scene's bookmark of this name
    #[arg(long, value_name = "NAME", conflicts_with = "camera")]
    bookmark: Option<String>,
    /// Look through the model's own camera of this number, from 0
    #[arg(long, value_name = "N")]
    pub camera: Option<usize>,
    /// Where the camera stands
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    target: Option<DVec3>,
    /// Its vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = values::angle)]
    fov: Option<f64>,
    /// Make it orthographic, showing this height
    #[arg(long, value_name = "H", value_parser = values::positive, conflicts_with = "fov")]
    ortho_height: Option<f64>,
    /// Make it orthographic, showing as much as it would have
    #[arg(long, conflicts_with = "fov")]
    ortho: bool,
    /// The distance of its near plane
    #[arg(long, value_name = "D", value_parser = values::positive)]
    pub near: Option<f64>,
}

impl Aiming {
    /// Drops the flags that were meant for one file.
    pub fn forget_file(&mut self) {
        *self = Self { from: self.from, fov: self.fov, ortho: self.ortho, ..Self::default() };
    }

    /// Whether a flag says where the camera stands or looks.
    pub fn is_aimed(&self) -> bool {
        self.camera.is_some() || self.from.is_some() || self.bookmark.is_some() || self.eye.or(self.target).is_some()
    }

    /// Whether a flag says anything of the camera.
    pub fn is_given(&self) -> bool {
        self.is_aimed() || self.ortho || self.fov.or(self.ortho_height).or(self.near).is_some()
    }

    /// The lens that the flags ask for, or a pinhole with this field of view. An orthographic one shows `height`.
    pub fn projection(&self, usual_fov: f64, height: f64) -> Projection {
        match self.ortho_height.or(self.ortho.then_some(height)) {
            Some(height) => Projection::Orthographic { height },
            None => Projection::Perspective { fov_y: self.fov.unwrap_or(usual_fov) },
        }
    }

    /// The node that carries the camera, unless a flag puts that elsewhere.
    pub fn camera_node(&self, scene: &Scene) -> Option<NodeId> {
        scene.settings().camera_node.filter(|_| !self.is_aimed())
    }

    /// The camera that the viewer starts with: where it was when the scene was saved, or tight around a scene without a camera.
    pub fn first_camera(&self, scene: &Scene, of_model: Option<Camera>, size: UVec2) -> Result<Camera> {
        let settings = scene.settings();
        let has_none = of_model.or(settings.view).is_none() && settings.camera.is_none() && self.bookmark.is_none();
        let aiming = Self { from: self.from.or(has_none.then_some(Side::Corner)), ..self.clone() };
        Ok(aiming.path(scene, of_model.or(settings.view), size)?.start)
    }

    /// The file's camera, or one that frames it all and orbits it, after the flags. `--eye` or `--target` holds it still.
    pub fn path(&self, scene: &Scene, of_model: Option<Camera>, size: UVec2) -> Result<CameraPath> {
        let orthographic = self.ortho_height.map(|height| Projection::Orthographic { height });
        let projection = orthographic.or(self.fov.map(|fov_y| Projection::Perspective { fov_y }));
        let aspect = f64::from(size.x) / f64::from(size.y);
        let own = self.named_camera(scene, projection, aspect)?.or(of_model).map(CameraPath::from);
        let from_file = own.or_else(|| scene.settings().camera.clone()).or(scene.settings().view.map(CameraPath::from));
        let framing =
            || Camera::framing(scene.bounds(), projection.unwrap_or(Projection::Perspective { fov_y: 60.0 }), aspect);
        let mut path = from_file.clone().unwrap_or_else(|| framing().into());
        let camera = &mut path.start;
        camera.projection = projection.unwrap_or(camera.projection);
        camera.eye = self.eye.unwrap_or(camera.eye);
        camera.target = self.target.unwrap_or(camera.target);
        if from_file.is_none() || self.from.is_some() {
            // The eye may have been put much closer than the model's size suggests.
            camera.near = camera.near.min(camera.eye.distance(camera.target) / 100.0);
        }
        if self.ortho && matches!(camera.projection, Projection::Perspective { .. }) {
            camera.projection =
                Projection::Orthographic { height: camera.height_at(camera.eye.distance(camera.target)) };
        }
        camera.near = self.near.unwrap_or(camera.near);
        camera.validate()?;
        Ok(match (self.eye.or(self.target), from_file) {
            (Some(_), _) => path.start.into(),
            (None, Some(_)) => path,
            (None, None) => CameraPath::orbit(path.start),
        })
    }

    /// That of `--bookmark` or `--from`.
    fn named_camera(&self, scene: &Scene, projection: Option<Projection>, aspect: f64) -> Result<Option<Camera>> {
        if let Some(name) = &self.bookmark {
            let bookmarks = &scene.settings().bookmarks;
            let names = || Vec::from_iter(bookmarks.iter().map(|bookmark| &bookmark.name));
            let found = bookmarks.iter().find(|bookmark| bookmark.name == *name);
            return Ok(Some(
                found.with_context(|| format!("no bookmark is named {name:?}; there are {:?}", names()))?.camera,
            ));
        }
        let Some(mut camera) = self.from.map(Side::camera) else { return Ok(None) };
        let parallel = self.ortho.then_some(Projection::Orthographic { height: 1.0 });
        camera.projection = projection.or(parallel).unwrap_or(camera.projection);
        Ok(scene.frame(camera, aspect, &[])?.or(Some(camera)))
    }
}
