//! Three balls are attached to a cart's socket, each by another rule. Then the cart moves, and they go along.

mod common;

use common::*;
use scree::glam::{DQuat, DVec3};
use scree::scene::{AttachRule, Node, Space, Transform};

fn main() -> anyhow::Result<()> {
    let mut scene = scene_with_floor()?;
    scene.add_mesh("cart", painted(block(3.0, 0.6, 1.6), ORANGE)?)?;
    scene.add_mesh("ball", painted(ball(0.3), BLUE)?)?;

    let mut cart = Node::of_mesh("cart").at(DVec3::new(0.0, 0.3, 0.0));
    cart.sockets.insert("seat".to_owned(), Transform::at(DVec3::new(-1.0, 0.6, 0.0)));
    let cart = scene.add(cart)?;

    // On the seat, 1 above and 1 beside the seat, and where it was beside the cart.
    for rule in [AttachRule::SnapToTarget, AttachRule::KeepRelative, AttachRule::KeepWorld] {
        let ball = scene.add(Node::of_mesh("ball").at(DVec3::new(1.0, 1.0, 0.0)))?;
        scene.attach(ball, cart, "seat", rule)?;
    }
    scene.set_transform(cart, Transform::at(DVec3::new(1.0, 0.3, -1.0)).with_rotation(DQuat::from_rotation_y(0.5)))?;

    println!("sockets: {:?}", scene.sockets(cart));
    println!("the seat: {:?}", scene.socket_transform(cart, "seat", Space::World));
    take_picture("sockets", &mut scene, &looking([1.5, 2.5, 3.5], [1.0, 0.8, -1.0]))
}
