//! The generated scenes that an adapter is tried on.

use anyhow::Result;
use scree::glam::{DQuat, DVec3, UVec3};
use scree::scene::{CameraPath, Node, Repeat, Scene, Transform};
use scree::{Asset, Camera, Mesh};

use crate::content::Content;

pub fn rock(resolution: u32) -> Result<Asset> {
    Ok(scree::bake(&Mesh::rock(1, resolution).into(), &Default::default())?)
}

fn grid(side: u32, corner: DVec3) -> Node {
    let mut node = Node::of_mesh("rock").at(corner);
    node.double_sided = Some(false);
    node.repeat = Some(Repeat::new(UVec3::new(side, 1, side), DVec3::new(2.1, 0.0, -2.3)).into());
    node
}

fn content(scene: Scene) -> Content {
    Content { name: "the doctor's scene".to_owned(), scene, times: None }
}

/// One rock at the origin, which shows both its sides; others that hide each other, some stretched or mirrored; and far ones.
pub fn heap(rock: &Asset) -> Result<Content> {
    let mut scene = Scene::new();
    scene.add_mesh("rock", rock.clone())?;
    for number in 0..24 {
        let wave = DVec3::new(1.7, 2.9, 4.3).map(|rate| (rate * f64::from(number)).sin());
        let scale = if number % 3 == 1 { wave.signum() * 0.8 + 0.3 * wave } else { DVec3::ONE };
        let transform =
            Transform::at(wave * DVec3::new(5.0, 2.0, 4.0)).with_rotation(DQuat::from_scaled_axis(2.0 * wave));
        let mut node = Node::of_mesh("rock").with_transform(transform.with_scale(scale));
        node.double_sided = Some(number % 2 == 0);
        scene.add(node)?;
    }
    scene.add(grid(16, DVec3::new(-16.0, -4.0, -150.0)))?;
    Ok(content(scene))
}

/// Rocks from a few pixels away to the horizon.
pub fn field() -> Result<Content> {
    let mut scene = Scene::new();
    scene.add_mesh("rock", rock(128)?)?;
    scene.add(grid(100, DVec3::X * -105.0))?;
    let mut path = CameraPath::from(Camera::looking_at(DVec3::new(0.0, 3.0, 2.0), DVec3::new(0.0, -3.0, -20.0)));
    path.push(DVec3::new(1.0, 3.0, 0.0), DVec3::new(2.0, -3.0, -22.0));
    scene.change_settings(|settings| settings.camera = Some(path))?;
    Ok(content(scene))
}
