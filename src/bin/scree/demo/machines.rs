//! The demo's moving parts: a rover with a spring arm, and a crane whose hand follows a light by IK.

use std::f64::consts::{FRAC_PI_2, TAU};

use anyhow::Result;
use scree::glam::{DAffine3, DQuat, DVec3, Vec3};
use scree::scene::{Behavior, Node, Scene, SpringArm, Target, Transform, TwoBoneIk};
use scree::{Material, Mesh, Model, Shape};
use serde_json::json;

pub const MESHES: [&str; 5] = ["rover", "pedestal", "limb", "hand", "orb"];
const LIMB_LENGTH: f64 = 1.5;

#[derive(Clone, Copy)]
enum Finish {
    Paint,
    Rubber,
    Steel,
    Glow,
}

pub fn model(name: &str) -> Model {
    let block = |x, y, z| Shape::Box { size: Vec3::new(x, y, z), segments: 1 };
    let (rod, ball) = (
        |radius, height| Shape::Cylinder { radius, height, segments: 32 },
        |radius| Shape::Sphere { radius, segments: 32 },
    );
    let at = |x, y, z| DAffine3::from_translation(DVec3::new(x, y, z));
    let sideways = DAffine3::from_rotation_z(FRAC_PI_2);
    let parts = match name {
        "rover" => {
            let wheels = [-0.72, 0.72].into_iter().flat_map(|x| [-0.85, 0.0, 0.85].map(|z| at(x, 0.34, z) * sideways));
            let tyre = Shape::Torus { radius: 0.22, tube_radius: 0.13, segments: 32 };
            let body = [
                (block(1.15, 0.42, 2.2), at(0.0, 0.66, 0.0), Finish::Paint),
                (block(0.95, 0.4, 0.8), at(0.0, 1.05, -0.45), Finish::Rubber),
                (block(1.05, 0.06, 0.95), at(0.0, 1.28, -0.45), Finish::Paint),
                (rod(0.02, 1.0), at(0.4, 1.35, 0.85), Finish::Steel),
                (ball(0.07), at(0.4, 1.88, 0.85), Finish::Glow),
            ];
            wheels
                .flat_map(|place| [(tyre, place, Finish::Rubber), (rod(0.16, 0.2), place, Finish::Steel)])
                .chain(body)
                .collect()
        }
        "pedestal" => vec![
            (rod(0.55, 0.5), at(0.0, 0.0, 0.0), Finish::Rubber),
            (rod(0.26, 0.6), at(0.0, 0.5, 0.0), Finish::Steel),
        ],
        "limb" => vec![
            (ball(0.22), at(0.0, 0.0, 0.0), Finish::Steel),
            (block(0.18, 1.4, 0.18), at(0.0, LIMB_LENGTH / 2.0, 0.0), Finish::Paint),
        ],
        "hand" => vec![(Shape::Torus { radius: 0.2, tube_radius: 0.04, segments: 32 }, sideways, Finish::Steel)],
        _ => vec![(ball(0.13), at(0.0, 0.0, 0.0), Finish::Glow)],
    };
    let mut mesh = Mesh::default();
    for (shape, place, finish) in parts {
        let mut part = Mesh::from(shape);
        part.triangle_materials = vec![finish as u16; part.triangles.len()];
        mesh.append(&part, &place);
    }
    let material = |[red, green, blue]: [f32; 3], metallic, roughness| {
        let mut material = Material::default();
        (material.base_color, material.metallic, material.roughness) = ([red, green, blue, 1.0], metallic, roughness);
        material
    };
    let mut model = Model::from(mesh);
    model.materials = vec![
        material([0.8, 0.26, 0.02], 0.0, 0.35),
        material([0.03; 3], 0.0, 0.6),
        material([0.7; 3], 1.0, 0.35),
        material([0.1; 3], 0.0, 0.5),
    ];
    model.materials[Finish::Glow as usize].emissive = [0.5, 2.2, 3.0];
    model
}

fn part(name: &str, mesh: &str, translation: DVec3) -> Node {
    let mut node = Node::of_mesh(mesh).at(translation);
    node.name = name.to_owned();
    node
}

pub fn add(scene: &mut Scene, track: &[DVec3], crane: DVec3) -> Result<()> {
    let follow = json!({ "type": "follow_path", "inputs": { "path": "$path", "speed": "$speed", "loop": true, "look_ahead": 1.5 } });
    let steer = json!({ "type": "look_at", "inputs": { "target": "$follow_path.ahead", "keep": true } });
    scene.add_state_tree("round", json!({ "requires": { "path": "path", "speed": "number" }, "states": [{ "name": "going", "tasks": [follow, steer] }] }))?;
    let round =
        |path: Vec<DVec3>, speed: f64| Some(Behavior::new("round").with("path", path).with("speed", speed).into());

    let mut rover = part("rover", "rover", track[0]);
    (rover.transform, rover.behavior) = (rover.transform.looking_at(track[1]), round(track.to_vec(), 3.0));
    let (rover, mut boom, mut arm) = (scene.add(rover)?, Node::named("camera arm"), SpringArm::default());
    (arm.length, arm.target_offset, arm.location_lag, arm.rotation_lag) = (6.5, DVec3::Y * 1.5, 0.25, 0.5);
    (arm.inherit_pitch, arm.inherit_roll) = (false, false);
    (boom.spring_arm, boom.transform) =
        (Some(arm.into()), Transform::IDENTITY.with_rotation(DQuat::from_rotation_x(-0.2)));
    scene.add_child(rover, "", boom)?;

    let loops = (0..48)
        .map(|step| TAU * f64::from(step) / 48.0)
        .map(|angle| crane + DVec3::new(1.9 * angle.cos(), 2.2 + 0.6 * (2.0 * angle).sin(), 1.3 * angle.sin()));
    let path: Vec<DVec3> = loops.collect();
    let mut orb = part("orb", "orb", path[0]);
    orb.behavior = round(path, 1.2);
    let (orb, pedestal) = (scene.add(orb)?, scene.add(part("crane", "pedestal", crane))?);
    let shoulder = scene.add_child(pedestal, "", part("shoulder", "limb", DVec3::Y * 0.9))?;
    let elbow = scene.add_child(shoulder, "", part("elbow", "limb", DVec3::Y * LIMB_LENGTH))?;
    let (mut hand, mut ik) = (part("hand", "hand", DVec3::Y * (LIMB_LENGTH + 0.15)), TwoBoneIk::new(Target::Node(orb)));
    ik.joint_target = Some(Target::Point(crane + DVec3::Y * 9.0));
    hand.ik = Some(ik.into());
    scene.add_child(elbow, "", hand)?;
    Ok(())
}
