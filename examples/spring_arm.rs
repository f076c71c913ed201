//! A camera on a spring arm follows a cart that backs toward a wall. The arm shortens, so the cart stays in sight.

mod common;

use anyhow::Context;
use common::*;
use scree::glam::{DQuat, DVec3};
use scree::scene::{Node, SpringArm, Transform};

fn main() -> anyhow::Result<()> {
    let mut scene = scene_with_floor()?;
    scene.add_mesh("cart", painted(block(1.0, 0.6, 1.8), ORANGE)?)?;
    scene.add_mesh("wall", painted(block(8.0, 6.0, 0.4), BLUE)?)?;
    for place in [DVec3::new(0.0, 3.0, 5.0), DVec3::new(-5.0, 0.0, -8.0)] {
        scene.add(Node::of_mesh("wall").at(place))?;
    }

    let mut arm = SpringArm::default();
    (arm.length, arm.location_lag, arm.target_offset) = (8.0, 0.2, DVec3::Y * 0.5);
    arm.rotation = Some(DQuat::from_rotation_y(0.3) * DQuat::from_rotation_x(-0.35));
    let mut boom = Node::named("boom");
    boom.spring_arm = Some(arm.into());
    let cart = scene.add(Node::of_mesh("cart"))?;
    let boom = scene.add_child(cart, "", boom)?;
    let eye = scene.add_child(boom, SpringArm::SOCKET, Node::named("eye"))?;

    let mut camera = looking([0.0; 3], [0.0, 0.0, -1.0]);
    for tick in 0..=120 {
        let place = DVec3::new(0.0, 0.3, f64::from(tick) / 20.0 - 5.0);
        scene.set_transform(cart, Transform::at(place))?;
        scene.tick(1.0 / 60.0)?;
        camera = scene.camera_on(eye, &camera).context("the eye is gone")?;
        if tick % 30 == 0 {
            println!("the camera is {:.2} from the cart", camera.eye.distance(place));
        }
    }
    take_picture("spring_arm", &mut scene, &camera)
}
