//! A glTF's animations.

use serde::Deserialize;

use super::buffers::Buffers;
use super::document::{self, Animation, entry};
use crate::error::{Error, Fault, ensure, fault};
use crate::import::companions::Companions;
use crate::import::deformations;
use crate::mesh::{Channel, Clip, Interpolation, Property};

/// For each node of the file, the model's nodes that take its keys.
pub(super) struct Receivers<'a> {
    pub of_transforms: &'a [Vec<usize>],
    /// Those that show its mesh.
    pub of_weights: &'a [Vec<usize>],
}

/// One for each animation, whatever its flaws, so that their numbers are the file's.
pub(super) fn read(buffers: &Buffers, receivers: &Receivers, companions: &mut Companions) -> Vec<Clip> {
    let clips = buffers.document.animations.as_array().into_iter().flatten().enumerate().map(|(number, json)| {
        let omit = |error| companions.omit(format!("the channels of clip {number} ({error})"));
        let animation = Animation::deserialize(json).map_err(omit).unwrap_or_default();
        let mut channels = Vec::new();
        for source in &animation.channels {
            let Some((index, property)) = source.target.node.zip(property(&source.target.path)) else {
                companions.omit("the animation of anything but nodes' transforms and morph weights");
                continue;
            };
            let lists = if property == Property::Weights { receivers.of_weights } else { receivers.of_transforms };
            match channel(&animation, source, (index, property), lists, buffers) {
                Ok(channel) => {
                    let Some(channel) = deformations::checked(channel, number, companions) else { continue };
                    channels.extend(lists[index].iter().map(|&node| Channel { node, ..channel.clone() }));
                }
                Err(fault) => companions.omit(format!("a channel of clip {number}, since {}", Error::from(fault))),
            }
        }
        // Later channels win, so these come first.
        let moved = animation.channels.iter().filter(|source| matches!(&*source.target.path, "rotation" | "scale"));
        let at_rest =
            moved.filter_map(|source| source.target.node).flat_map(|index| at_rest(buffers, index, receivers));
        Clip::new(animation.name.clone(), at_rest.chain(channels).collect())
    });
    clips.collect()
}

fn property(path: &str) -> Option<Property> {
    match path {
        "translation" => Some(Property::Translation),
        "rotation" => Some(Property::Rotation),
        "scale" => Some(Property::Scale),
        "weights" => Some(Property::Weights),
        _ => None,
    }
}

/// Its node is still the file's.
fn channel(
    animation: &Animation,
    source: &document::Channel,
    (node, property): (usize, Property),
    receivers: &[Vec<usize>],
    buffers: &Buffers,
) -> Result<Channel, Fault> {
    let (keys, copies) =
        (entry(&animation.samplers, source.sampler, "sampler")?, entry(receivers, node, "node")?.len());
    let interpolation = match keys.interpolation.as_deref() {
        None | Some("LINEAR") => Interpolation::Linear,
        Some("STEP") => Interpolation::Step,
        Some("CUBICSPLINE") => Interpolation::Cubic,
        Some(other) => return Err(fault!("{other:?} is not an interpolation")),
    };
    let times = buffers.read(keys.input, 1, |[time]| time as f32)?;
    let values = match property {
        Property::Weights => buffers.read(keys.output, 1, |[weight]| weight as f32)?,
        Property::Rotation => buffers.read(keys.output, 4, super::attributes::narrow::<4>)?.into_flattened(),
        _ => buffers.read(keys.output, 3, super::attributes::narrow::<3>)?.into_flattened(),
    };
    buffers
        .spend(copies.saturating_sub(1), size_of_val(&times[..]) + size_of_val(&values[..]) + size_of::<Channel>())?;
    let channel = Channel { node, property, interpolation, times, values };
    if property == Property::Weights {
        let mesh = buffers.document.nodes[node].mesh.and_then(|mesh| buffers.document.meshes.get(mesh));
        let targets = mesh.iter().flat_map(|mesh| &mesh.primitives).map(|own| own.targets.len()).max().unwrap_or(0);
        ensure!(channel.width() == targets, "its keys have {} weights for {targets} morph targets", channel.width());
    }
    Ok(channel)
}

/// A matrix that mirrors or flattens does not tell which rotation and scale it was made of. So such a node gets keys of both.
fn at_rest(buffers: &Buffers, index: usize, receivers: &Receivers) -> Vec<Channel> {
    let Some(node) = buffers.document.nodes.get(index).filter(|node| node.matrix.is_none()) else { return Vec::new() };
    let Some(scale) = node.scale.filter(|scale| scale.iter().any(|&part| part <= 0.0)) else { return Vec::new() };
    let rotation = node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
    let key = |node, property, value: &[f64]| {
        Channel::new(node, property, vec![0.0], value.iter().map(|&part| part as f32).collect())
    };
    let places = receivers.of_transforms[index].iter();
    places.flat_map(|&node| [key(node, Property::Rotation, &rotation), key(node, Property::Scale, &scale)]).collect()
}
