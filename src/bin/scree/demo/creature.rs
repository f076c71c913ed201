//! The demo's creature: one closed skin over four legs, a neck and a tail. It walks by a clip, and its feet meet the ground by IK.

use std::f64::consts::{PI, TAU};

use anyhow::Result;
use scree::glam::{DAffine3, DQuat, DVec3};
use scree::scene::{self, Animation, Behavior, Scene};
use scree::{Channel, Clip, Model, Node, Property};
use serde_json::json;

use super::skin::{self, Limb};

pub const MESH: &str = "creature";
/// Of one step of all four legs, in seconds and in metres.
const CYCLE: f64 = 1.4;
const STRIDE: f64 = 1.0;
/// The share of a cycle for which a foot is on the ground.
const STANCE: f64 = 0.65;
const KEYS: u32 = 56;
const ANKLE_HEIGHT: f64 = 0.1;
/// Each with its hip, the way that its knee points, and when in the cycle it lands. Forward is -Z.
const LEGS: [(&str, DVec3, f64, f64); 4] = [
    ("front left", DVec3::new(-0.27, 0.92, -0.5), 1.0, 0.25),
    ("front right", DVec3::new(0.27, 0.92, -0.5), 1.0, 0.75),
    ("hind left", DVec3::new(-0.28, 0.92, 0.45), -1.0, 0.0),
    ("hind right", DVec3::new(0.28, 0.92, 0.45), -1.0, 0.5),
];
const BONE_LENGTH: f64 = 0.5;
/// From the body outward: each bone's name, its start and its radius there. The last is only the tip.
const NECK: [(&str, DVec3, f64); 4] = [
    ("neck", DVec3::new(0.0, 1.12, -0.6), 0.24),
    ("nape", DVec3::new(0.0, 1.5, -1.0), 0.13),
    ("head", DVec3::new(0.0, 1.9, -1.15), 0.15),
    ("", DVec3::new(0.0, 1.84, -1.5), 0.09),
];
const TAIL: [(&str, DVec3, f64); 4] = [
    ("tail", DVec3::new(0.0, 1.08, 0.6), 0.25),
    ("tail middle", DVec3::new(0.0, 1.02, 1.15), 0.14),
    ("tail end", DVec3::new(0.0, 0.92, 1.6), 0.08),
    ("", DVec3::new(0.0, 0.9, 2.0), 0.04),
];

#[derive(Default)]
struct Skeleton {
    nodes: Vec<Node>,
    /// For each node: where it is at rest, and the flesh around it.
    limbs: Vec<Limb>,
}

impl Skeleton {
    fn add(&mut self, name: &str, parent: Option<usize>, limb: Limb) -> usize {
        let mut node = Node::default();
        node.name = name.to_owned();
        node.parent = parent;
        node.transform =
            DAffine3::from_translation(limb.ends[0] - parent.map_or(DVec3::ZERO, |parent| self.limbs[parent].ends[0]));
        self.nodes.push(node);
        self.limbs.push(limb);
        self.nodes.len() - 1
    }
}

/// `cell` is the width of its triangles, in metres.
pub fn model(cell: f64) -> Model {
    let (mut skeleton, mut channels) = (Skeleton::default(), Vec::new());
    let trunk = [DVec3::new(0.0, 1.05, 0.35), DVec3::new(0.0, 1.08, -0.4)];
    let body = skeleton.add("body", None, Limb { ends: trunk, radii: [0.36, 0.33] });
    for (bones, axis, swing) in [(NECK, DVec3::X, 0.06), (TAIL, DVec3::Y, 0.22)] {
        let mut parent = body;
        for (pair, lag) in bones.windows(2).zip([0.0, 0.12, 0.24]) {
            parent = skeleton.add(
                pair[0].0,
                Some(parent),
                Limb { ends: [pair[0].1, pair[1].1], radii: [pair[0].2, pair[1].2] },
            );
            channels.push(turning(parent, |phase| DQuat::from_axis_angle(axis, swing * (TAU * (phase - lag)).sin())));
        }
    }
    for (name, hip, way, landing) in LEGS {
        let ankle = hip.with_y(ANKLE_HEIGHT);
        let knee = knee_between(hip, ankle, way);
        let thigh = skeleton.add(&format!("thigh {name}"), Some(body), Limb { ends: [hip, knee], radii: [0.17, 0.1] });
        let shin = skeleton.add(&format!("shin {name}"), Some(thigh), Limb { ends: [knee, ankle], radii: [0.1, 0.07] });
        let toe = ankle + DVec3::new(0.0, -0.02, -0.14);
        let foot = skeleton.add(&format!("foot {name}"), Some(shin), Limb { ends: [ankle, toe], radii: [0.1, 0.08] });
        // The thigh's and the shin's turns in the model's space.
        let turns = |phase: f64| {
            let place = ankle + step((phase - landing).rem_euclid(1.0));
            let bent = knee_between(hip, place, way);
            [(knee - hip, bent - hip), (ankle - knee, place - bent)]
                .map(|(from, to)| DQuat::from_rotation_arc(from.normalize(), to.normalize()))
        };
        channels.push(turning(thigh, |phase| turns(phase)[0]));
        channels.push(turning(shin, |phase| turns(phase)[0].inverse() * turns(phase)[1]));
        channels.push(turning(foot, |phase| turns(phase)[1].inverse()));
    }

    let mut model = Model::from(skin::around(&skeleton.limbs, cell));
    model.materials[0].roughness = 0.55;
    model.materials[0].double_sided = false;
    // The node that shows the mesh comes last, so that each joint has its node's number.
    model.nodes.splice(..0, skeleton.nodes);
    model.clips.push(Clip::new("walk", channels));
    model
}

/// Where a foot is, from its place at rest, at a time after it has landed. On the ground it goes back as fast as the body goes on.
fn step(phase: f64) -> DVec3 {
    let reach = STRIDE * STANCE;
    if phase < STANCE {
        return DVec3::Z * (STRIDE * phase - reach / 2.0);
    }
    let swung = (phase - STANCE) / (1.0 - STANCE);
    DVec3::new(0.0, 0.16 * (PI * swung).sin(), reach / 2.0 * (PI * swung).cos())
}

fn knee_between(hip: DVec3, ankle: DVec3, way: f64) -> DVec3 {
    let aside = (BONE_LENGTH * BONE_LENGTH - hip.distance_squared(ankle) / 4.0).sqrt();
    hip.midpoint(ankle) + (hip - ankle).cross(DVec3::NEG_X).normalize() * aside * way
}

fn turning(node: usize, at_phase: impl Fn(f64) -> DQuat) -> Channel {
    let phases = (0..=KEYS).map(|key| f64::from(key) / f64::from(KEYS));
    let values = phases.clone().flat_map(|phase| at_phase(phase).as_quat().to_array()).collect();
    Channel::new(node, Property::Rotation, phases.map(|phase| (phase * CYCLE) as f32).collect(), values)
}

pub fn add(scene: &mut Scene, path: Vec<DVec3>) -> Result<()> {
    let tasks = json!([
        { "type": "follow_path", "inputs": { "path": "$path", "speed": STRIDE / CYCLE, "loop": true, "look_ahead": 0.8 } },
        { "type": "look_at", "inputs": { "target": "$follow_path.ahead", "keep": true } },
        { "type": "stand", "inputs": { "feet": "foot *" } },
    ]);
    scene.add_state_tree(
        "stroll",
        json!({ "requires": { "path": "path" }, "states": [{ "name": "walking", "tasks": tasks }] }),
    )?;
    let mut node = scene::Node::of_mesh(MESH).at(path[0]);
    node.name = MESH.to_owned();
    node.transform = node.transform.looking_at(path[1]);
    node.animation = Some(Animation::of_clip("walk").into());
    node.behavior = Some(Behavior::new("stroll").with("path", path).into());
    Ok(scene.add(node).map(drop)?)
}
