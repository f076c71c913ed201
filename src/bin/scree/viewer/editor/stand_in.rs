//! The rough model that shows while a large file is baked. It can only be looked at, and the open scene waits behind it.

use anyhow::Result;
use scree::glam::UVec2;
use scree::scene::{Node, Scene};
use scree::{Asset, Camera};

use crate::arguments::Drawing;
use crate::viewer::core::rig::Rig;

/// A preview, with the flags that its file is opened with.
pub struct Rough(pub Asset, pub Drawing);

pub struct StandIn {
    pub scene: Scene,
    pub rig: Rig,
    first_camera: Camera,
}

impl StandIn {
    /// Seen as the model will be, in a picture of this size.
    pub fn of(Rough(rough, drawing): Rough, size: UVec2) -> Result<Self> {
        let (mut scene, mut node) = (Scene::new(), Node::default());
        scene.add_mesh("rough", rough)?;
        node.mesh = Some("rough".to_owned());
        let node = scene.add(node)?;
        drawing.baking.up.stand(&mut scene, node)?;
        scene.change_settings(|settings| settings.studio = true)?;
        let rig = Rig::new(drawing.aiming.first_camera(&scene, None, size)?, drawing.aiming.near);
        Ok(Self { scene, first_camera: rig.camera, rig })
    }

    pub fn has_been_steered(&self) -> bool {
        (self.rig.camera.eye, self.rig.camera.target) != (self.first_camera.eye, self.first_camera.target)
    }
}
