//! Nodes to and from their JSON, for scenes and prefabs alike. Where a node hangs, and its terrain's file, are the caller's business.

use std::path::Path;

use glam::{DQuat, DVec3, UVec3};

use super::json;
use crate::error::{Fault, fault};
use crate::scene::animation::settings::Animation;
use crate::scene::core::id::NodeId;
use crate::scene::core::transform::Transform;
use crate::scene::ik::solver::{Target, TwoBoneIk};
use crate::scene::meshes::entry::MeshEntry;
use crate::scene::node::{Node, Repeat};
use crate::scene::parts::overrides::PartOverride;
use crate::scene::record::Record;
use crate::scene::state_tree::behavior::Behavior;
use crate::scene::text::literal::{Reference, Whole};
use crate::scene::text::paths::local_path;

pub(in crate::scene) type Resolve<'a> = &'a dyn Fn(&Reference) -> Result<NodeId, Fault>;

pub(super) fn transform(translation: [f64; 3], rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> Transform {
    Transform {
        translation: translation.into(),
        rotation: rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
        scale: scale.map_or(DVec3::ONE, DVec3::from),
    }
}

pub(super) fn socket_json(transform: &Transform) -> json::Socket {
    json::Socket {
        translation: transform.translation.into(),
        rotation: (transform.rotation != DQuat::IDENTITY).then(|| transform.rotation.into()),
        scale: (transform.scale != DVec3::ONE).then(|| transform.scale.into()),
    }
}

pub(in crate::scene) fn record(source: json::Node, resolve: Resolve) -> Result<Record, Fault> {
    let repeat = source.repeat.map(|repeat| {
        let count = repeat.count.map(|Whole(count)| u32::try_from(count).unwrap_or(u32::MAX));
        Box::new(Repeat { count: UVec3::from(count), step: repeat.step.into() })
    });
    let node = Node {
        name: source.name,
        transform: transform(source.translation, source.rotation, source.scale),
        absolute: source.absolute,
        mobility: source.mobility,
        is_object: source.object,
        mesh: source.mesh,
        double_sided: source.double_sided,
        is_hidden: source.hidden,
        is_ghost: source.ghost,
        parts: source.parts.map(|overrides| overrides.into_iter().map(part_override).collect()),
        repeat,
        volume: source.volume,
        sockets: source
            .sockets
            .into_iter()
            .map(|(name, socket)| (name, transform(socket.translation, socket.rotation, socket.scale)))
            .collect(),
        animation: source.animation.map(|source| animation(*source, resolve)).transpose()?,
        spring_arm: source.spring_arm,
        ik: source.ik.map(|source| ik(&source, resolve).map_err(|fault| fault.at("ik"))).transpose()?,
        terrain: None,
        behavior: source.behavior.map(|source| behavior(*source, resolve)).transpose()?,
    };
    let parent = source.parent.as_ref().map(resolve).transpose().map_err(|fault| fault.at("parent"))?;
    Ok(Record { node, parent, socket: source.socket, ..Record::default() })
}

fn part_override(source: json::PartOverride) -> PartOverride {
    let json::PartOverride { name, nth, hidden, ghost, tint, translation, rotation, scale } = source;
    let is_moved = translation.is_some() || rotation.is_some() || scale.is_some();
    PartOverride {
        name,
        nth: nth.map(|Whole(nth)| usize::try_from(nth).unwrap_or(usize::MAX)),
        is_hidden: hidden,
        is_ghost: ghost,
        tint: tint.map(Into::into),
        transform: is_moved.then(|| transform(translation.unwrap_or_default(), rotation, scale)),
    }
}

fn part_override_json(own: &PartOverride) -> json::PartOverride {
    let moved = own.transform.as_ref().map(socket_json);
    json::PartOverride {
        name: own.name.clone(),
        nth: own.nth.map(|nth| Whole(nth as u64)),
        hidden: own.is_hidden,
        ghost: own.is_ghost,
        tint: own.tint.map(Into::into),
        translation: moved.as_ref().map(|moved| moved.translation),
        rotation: moved.as_ref().and_then(|moved| moved.rotation),
        scale: moved.as_ref().and_then(|moved| moved.scale),
    }
}

fn ik(source: &json::Ik, resolve: Resolve) -> Result<Box<TwoBoneIk>, Fault> {
    let target = |target: &json::Target| match target {
        json::Target::Point(point) => Ok(Target::Point((*point).into())),
        json::Target::Node(node) => resolve(node).map(Target::Node),
        json::Target::Offset { node, offset } => Ok(Target::Offset(resolve(node)?, (*offset).into())),
    };
    let plain = TwoBoneIk::new(target(&source.effector)?);
    Ok(Box::new(TwoBoneIk {
        joint_target: source.joint_target.as_ref().map(target).transpose()?,
        weight: source.weight.unwrap_or(plain.weight),
        max_stretch: source.max_stretch.unwrap_or(plain.max_stretch),
        ..plain
    }))
}

fn animation(source: json::Animation, resolve: Resolve) -> Result<Box<Animation>, Fault> {
    let limbs = source.limbs.into_iter().map(|(bone, own)| {
        let own = ik(&own, resolve).map_err(|fault| fault.at(format_args!("limb {bone:?}")))?;
        Ok((bone, *own))
    });
    let plain = Animation::default();
    Ok(Box::new(Animation {
        clip: source.clip.map(|clip| match clip {
            json::ClipName::Name(name) => name,
            json::ClipName::Number(Whole(number)) => number.to_string(),
        }),
        time: source.time,
        speed: source.speed.unwrap_or(plain.speed),
        is_looping: source.is_looping.unwrap_or(plain.is_looping),
        fade: source.fade,
        phases: source.phases.map_or(plain.phases, |Whole(phases)| u32::try_from(phases).unwrap_or(u32::MAX)),
        limbs: limbs.collect::<Result<_, Fault>>()?,
    }))
}

fn animation_json(animation: &Animation) -> json::Animation {
    let plain = Animation::default();
    json::Animation {
        clip: animation.clip.clone().map(json::ClipName::Name),
        time: animation.time,
        speed: Some(animation.speed).filter(|&speed| speed != plain.speed),
        is_looping: Some(animation.is_looping).filter(|&is_looping| is_looping != plain.is_looping),
        fade: animation.fade,
        phases: (animation.phases != plain.phases).then_some(Whole(animation.phases.into())),
        limbs: animation.limbs.iter().map(|(bone, ik)| (bone.clone(), ik_json(ik))).collect(),
    }
}

fn ik_json(ik: &TwoBoneIk) -> json::Ik {
    let target = |target: Target| match target {
        Target::Point(point) => json::Target::Point(point.into()),
        Target::Node(node) => json::Target::Node(node.into()),
        Target::Offset(node, offset) => json::Target::Offset { node: node.into(), offset: offset.into() },
    };
    json::Ik {
        effector: target(ik.effector),
        joint_target: ik.joint_target.map(target),
        weight: Some(ik.weight),
        max_stretch: Some(ik.max_stretch),
    }
}

fn behavior(source: json::Behavior, resolve: Resolve) -> Result<Box<Behavior>, Fault> {
    let data = source.data.into_iter().map(|(name, literal)| {
        let value = literal.value(resolve).map_err(|fault| fault.at(format_args!("datum {name:?}")))?;
        Ok((name, value))
    });
    Ok(Box::new(Behavior { tree: source.tree, data: data.collect::<Result<_, Fault>>()? }))
}

/// Without its id, parent, terrain and prefab.
pub(in crate::scene) fn node_json(Record { node, socket, .. }: &Record) -> json::Node {
    let json::Socket { translation, rotation, scale } = socket_json(&node.transform);
    let behavior = node.behavior.as_ref().map(|behavior| json::Behavior {
        tree: behavior.tree.clone(),
        data: behavior.data.iter().map(|(name, value)| (name.clone(), value.into())).collect(),
    });
    let repeat = node.repeat.as_ref().map(|repeat| json::Repeat {
        count: repeat.count.to_array().map(|count| Whole(count.into())),
        step: repeat.step.into(),
    });
    json::Node {
        name: node.name.clone(),
        socket: socket.clone(),
        mesh: node.mesh.clone(),
        translation,
        rotation,
        scale,
        absolute: node.absolute,
        mobility: node.mobility,
        object: node.is_object,
        double_sided: node.double_sided,
        hidden: node.is_hidden,
        ghost: node.is_ghost,
        parts: node.parts.as_ref().map(|overrides| overrides.iter().map(part_override_json).collect()),
        repeat: repeat.map(Box::new),
        volume: node.volume,
        sockets: node.sockets.iter().map(|(name, socket)| (name.clone(), socket_json(socket))).collect(),
        spring_arm: node.spring_arm.clone(),
        animation: node.animation.as_deref().map(|own| animation_json(own).into()),
        ik: node.ik.as_deref().map(|ik| ik_json(ik).into()),
        behavior: behavior.map(Box::new),
        ..json::Node::default()
    }
}

pub(in crate::scene) fn mesh_entry(name: &str, source: &json::Mesh, folder: &Path) -> Result<MeshEntry, Fault> {
    let (file, is_z_up, is_editable) = match source {
        json::Mesh::File(file) => (file, false, false),
        json::Mesh::Described { file, z_up, editable } => (file, *z_up, *editable),
    };
    let file = local_path(folder, file).map_err(|fault| fault.at(format_args!("mesh {name:?}")))?;
    // One that is missing is an error only if something shows it, when the meshes are loaded.
    let source = (is_editable && file.exists()).then(|| crate::import(&file));
    let source = source.transpose().map_err(|error| fault!("mesh {name:?}: {error}"))?;
    Ok(MeshEntry { file: Some(file), is_z_up, source: source.map(Into::into), ..MeshEntry::default() })
}

pub(in crate::scene) fn missing_id(id: u64) -> Fault {
    fault!("no node has the id {id}")
}
