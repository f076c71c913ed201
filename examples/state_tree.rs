//! Three carts share one tree: fetch a ball, bring it home, and rest. A task of the host's drops marks along their way.

mod common;

use common::*;
use scree::glam::DVec3;
use scree::scene::{Behavior, Node, Status, TaskContext, TaskKind, ValueType};
use scree::serde_json::json;

fn main() -> anyhow::Result<()> {
    let mut scene = scene_with_floor()?;
    scene.add_mesh("cart", painted(block(0.8, 0.5, 1.2), ORANGE)?)?;
    scene.add_mesh("ball", painted(ball(0.35), BLUE)?)?;
    scene.add_mesh("mark", painted(ball(0.05), GREEN)?)?;

    let mark = |context: &mut TaskContext| match context
        .place("at")
        .map(|place| context.scene.add(Node::of_mesh("mark").at(place)))
    {
        Some(Ok(_)) => Status::Running,
        _ => Status::Failed,
    };
    scene.add_task_kind(TaskKind::task("mark", move || mark).input("at", ValueType::Point));
    let go_to = |place: &str| {
        json!([
            { "type": "look_at", "inputs": { "target": place, "keep": true } },
            { "type": "move", "inputs": { "to": place, "speed": "$speed" } },
            { "type": "mark", "inputs": { "at": "$move.position" } },
        ])
    };
    let next = json!([{ "on": "success", "to": "@next" }]);
    let tree = json!({
        "requires": { "ball": "node", "home": "point", "speed": "number" },
        "states": [
            { "name": "fetch", "tasks": go_to("$ball"), "transitions": next },
            { "name": "take", "tasks": [{ "type": "attach", "inputs": { "node": "$ball", "to": "$self" } }], "transitions": next },
            { "name": "bring", "tasks": go_to("$home"), "transitions": next },
            { "name": "rest" },
        ],
    });
    scene.add_state_tree("fetch", tree)?;

    let mut carts = Vec::new();
    for (x, speed) in [(-4.0, 1.0), (-0.5, 2.2), (3.0, 4.0)] {
        let (ball, mut cart) = (
            scene.add(Node::of_mesh("ball").at(DVec3::new(x + 1.0, 0.35, -3.0)))?,
            Node::of_mesh("cart").at(DVec3::new(x, 0.25, 3.0)),
        );
        cart.behavior = Some(
            Behavior::new("fetch")
                .with("ball", ball)
                .with("home", DVec3::new(x + 2.0, 0.25, 3.0))
                .with("speed", speed)
                .into(),
        );
        carts.push(scene.add(cart)?);
    }
    (0..40).try_for_each(|_| scene.tick(0.1))?;
    carts.iter().for_each(|&cart| println!("cart {cart}: {:?}", scene.active_states(cart)));
    take_picture("state_tree", &mut scene, &looking([0.5, 6.0, 7.0], [0.5, 0.0, 0.5]))
}
