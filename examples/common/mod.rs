//! What the examples of scenes share: simple meshes, and a picture of the result.

// No example needs all of it.
#![allow(dead_code)]

use anyhow::Result;
use scree::glam::{DVec3, UVec2, Vec3};
use scree::headless::Gpu;
use scree::scene::{Link, Node, Scene};
use scree::{AntiAliasing, Asset, Camera, Mesh, Model, Shape};

pub const ORANGE: [f32; 3] = [0.8, 0.25, 0.03];
pub const BLUE: [f32; 3] = [0.05, 0.25, 0.7];
pub const GREEN: [f32; 3] = [0.06, 0.25, 0.05];
pub const GREY: [f32; 3] = [0.4, 0.4, 0.38];

pub fn block(x: f32, y: f32, z: f32) -> Shape {
    Shape::Box { size: Vec3::new(x, y, z), segments: 1 }
}

pub fn ball(radius: f32) -> Shape {
    Shape::Sphere { radius, segments: 32 }
}

pub fn painted(mesh: impl Into<Mesh>, [red, green, blue]: [f32; 3]) -> Result<Asset> {
    let mut model = Model::from(mesh.into());
    model.materials[0].base_color = [red, green, blue, 1.0];
    Ok(scree::bake(&model, &Default::default())?)
}

/// A floor whose top is at a y of 0.
pub fn scene_with_floor() -> Result<Scene> {
    let mut scene = Scene::new();
    scene.add_mesh("floor", painted(block(24.0, 0.2, 24.0), GREY)?)?;
    scene.add(Node::of_mesh("floor").at(DVec3::Y * -0.1))?;
    Ok(scene)
}

pub fn looking(eye: [f64; 3], target: [f64; 3]) -> Camera {
    Camera::looking_at(eye.into(), target.into())
}

/// Writes `target/examples/NAME.png`.
pub fn take_picture(name: &str, scene: &mut Scene, camera: &Camera) -> Result<()> {
    let gpu = Gpu::open(None, &Default::default())?;
    let mut renderer = gpu.create_renderer(&Default::default())?;

    scene.wait_for_terrain()?;
    Link::new().update(scene, &mut renderer)?;
    let mut view = renderer.create_view(UVec2::new(640, 360));
    view.settings.anti_aliasing = AntiAliasing::Temporal;
    let path = format!("{}/{name}.png", folder()?);
    renderer.capture(&gpu.queue, &mut view, camera)?.save_png(&path)?;
    println!("wrote {path}");
    Ok(())
}

pub fn folder() -> Result<&'static str> {
    const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/examples");
    Ok(std::fs::create_dir_all(FOLDER).map(|()| FOLDER)?)
}
