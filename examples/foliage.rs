//! Trees are scattered over terrain and a slab. The ground is raised and the slab is tilted, and each tree sticks to its base.

mod common;

use common::*;
use scree::glam::{DQuat, DVec3, UVec2};
use scree::scene::{FoliageType, Heightmap, Node, Scene, Sculpt, Terrain, Transform};
use scree::{Bounds, Mesh, Shape};

fn main() -> anyhow::Result<()> {
    let mut scene = Scene::new();
    let mut tree = Mesh::from(Shape::Cone { radius: 0.35, height: 1.4, segments: 16 });
    tree.origin.y = 0.7;
    scene.add_mesh("tree", painted(tree, GREEN)?)?;
    scene.add_mesh("slab", painted(block(8.0, 0.5, 6.0), ORANGE)?)?;

    let ripple = |at: UVec2| 3000.0 * (1.0 + (0.08 * at.x as f32).sin() * (0.06 * at.y as f32).cos());
    let mut ground = Node::named("ground");
    ground.terrain =
        Some(Terrain::new(Heightmap::from_fn(UVec2::splat(161), |at| ripple(at) as u16)?, 0.25, 12.0).into());
    let ground = scene.add(ground)?;
    let slab = scene.add(Node::of_mesh("slab").at(DVec3::new(7.0, 2.0, 6.0)))?;

    let mut trees = FoliageType::new("tree");
    (trees.density, trees.spacing, trees.scale) = (0.7, 0.9, [0.6, 1.3]);
    scene.set_foliage_type("trees", trees)?;
    let count = scene.scatter("trees", Bounds { min: DVec3::splat(-20.0), max: DVec3::splat(20.0) }, 1)?;
    println!("{count} trees, {} of them on the slab", scene.plants("trees", slab).count());

    scene.sculpt(ground, DVec3::new(-6.0, 0.0, -2.0), 11.0, Sculpt::Raise(7.0))?;
    scene.set_transform(slab, Transform::at(DVec3::new(7.0, 6.0, 6.0)).with_rotation(DQuat::from_rotation_z(0.5)))?;
    take_picture("foliage", &mut scene, &looking([3.0, 12.0, 24.0], [0.0, 3.0, 0.0]))
}
