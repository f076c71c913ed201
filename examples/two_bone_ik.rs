//! Four arms reach for balls: one that is near, one at half weight, one that is too far, and that one again with stretch.

mod common;

use common::*;
use scree::Mesh;
use scree::glam::DVec3;
use scree::scene::{Node, Target, TwoBoneIk};

fn main() -> anyhow::Result<()> {
    let mut scene = scene_with_floor()?;
    let mut bone = Mesh::from(block(0.15, 1.0, 0.15));
    bone.origin.y = 0.5;
    scene.add_mesh("bone", painted(bone, ORANGE)?)?;
    scene.add_mesh("hand", painted(block(0.22, 0.22, 0.22), GREEN)?)?;
    scene.add_mesh("ball", painted(ball(0.14), BLUE)?)?;

    let (near, far) = (DVec3::new(1.2, 0.5, 0.0), DVec3::new(1.2, 2.4, 0.0));
    for (x, offset, weight, max_stretch) in
        [(-4.0, near, 1.0, 1.0), (-1.8, near, 0.5, 1.0), (0.4, far, 1.0, 1.0), (2.6, far, 1.0, 1.5)]
    {
        let ball = scene.add(Node::of_mesh("ball").at(DVec3::X * x + offset))?;
        let mut ik = TwoBoneIk::new(Target::Node(ball));
        (ik.joint_target, ik.weight, ik.max_stretch) =
            (Some(Target::Point(DVec3::new(x - 1.0, 3.0, 0.0))), weight, max_stretch);
        let mut hand = Node::of_mesh("hand").at(DVec3::Y);
        hand.ik = Some(ik.into());

        let shoulder = scene.add(Node::of_mesh("bone").at(DVec3::X * x))?;
        let elbow = scene.add_child(shoulder, "", Node::of_mesh("bone").at(DVec3::Y))?;
        scene.add_child(elbow, "", hand)?;
    }
    scene.pose()?;
    take_picture("two_bone_ik", &mut scene, &looking([0.0, 1.8, 5.0], [0.0, 1.1, 0.0]))
}
