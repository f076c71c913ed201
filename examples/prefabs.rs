//! A truck extends a car, and instances override single values. The files are in `examples/prefabs/`; try `scree check` on it.

mod common;

use common::*;
use scree::glam::DVec3;
use scree::scene::{Node, Overrides, Prefab};
use scree::serde_json::json;

fn main() -> anyhow::Result<()> {
    let mut scene = scene_with_floor()?;
    for name in ["car", "truck"] {
        let prefab = Prefab::open(format!("{}/examples/prefabs/cars/{name}.prefab", env!("CARGO_MANIFEST_DIR")))?;
        println!("{name}: {:?}, with {}", prefab.components().keys().collect::<Vec<_>>(), json!(prefab.defaults()));
        scene.add_prefab(name, prefab)?;
    }
    scene.add_mesh("dome", painted(ball(0.7), BLUE)?)?;

    let instances = [
        ("car", Overrides::new()),
        ("car", Overrides::new().with_value("cabin", "mesh", "dome")),
        ("truck", Overrides::new()),
        ("truck", Overrides::new().with_default("load", json!([1.5, 0.5, 1.2]))),
    ];
    for ((prefab, overrides), x) in instances.into_iter().zip([-4.5, -1.5, 1.5, 4.5]) {
        scene.spawn(prefab, Node::named(prefab).at(DVec3::X * x), &overrides)?;
    }
    scene.load_meshes(|file| scree::load(file))?;
    take_picture("prefabs", &mut scene, &looking([4.0, 4.0, -7.5], [0.5, 0.5, 0.0]))
}
