//! The rough model that shows while a large file is baked. It can only be looked at, and the open scene waits behind it.

use anyhow::Result;
use scree::glam::UVec2;
use scree::scene::{Node, Scene};
use scree::{Asset, Camera};

use crate::arguments::Drawing;
use crate::viewer::core::rig::Rig;

pub struct StandIn {
    pub scene: Scene,
    pub rig: Rig,
    first_camera: Camera,
}

impl StandIn {
    /// Seen as the model will be, in a picture of this size.
    pub fn of(rough: Asset, drawing: &Drawing, size: UVec2) -> Result<Self> {
        let (mut scene, mut node) = (Scene::new(), Node::default());
        scene.add_mesh("rough", rough)?;
        scene.set_z_up("rough", drawing.baking.recipe().is_z_up)?;
        node.mesh = Some("rough".to_owned());
        scene.add(node)?;
        scene.change_settings(|settings| settings.studio = true)?;
        let rig = Rig::new(drawing.camera_path(&scene, None, size)?.start, drawing.near);
        Ok(Self { scene, first_camera: rig.camera, rig })
    }

    pub fn has_been_steered(&self) -> bool {
        (self.rig.camera.eye, self.rig.camera.target) != (self.first_camera.eye, self.first_camera.target)
    }
}
