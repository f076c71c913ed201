//! The poses in which a mesh that bends is simplified and measured.
//!
//! What a level gets wrong at one place depends on how the few joints there stand to each other. So each joint takes its own
//! extremes, from any clip, and a handful of poses covers those of all joints at once.

use glam::{DAffine3, DVec3};

use crate::mesh::{Channel, Clip, Interpolation, Model, Pose, Property};

pub(super) const PROBES: usize = 8;
/// Every joint is also tried this far to either side of each axis, for IK and for a host's own poses. In radians.
const FREE_BEND: f64 = std::f64::consts::FRAC_PI_4;
/// Of one node in one clip.
const MOST_SAMPLES: usize = 64;

/// Their weights are left out.
pub(super) fn poses(model: &Model) -> Vec<Pose> {
    let bends =
        DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|axis| DAffine3::from_axis_angle(axis, FREE_BEND));
    let mut choices: Vec<Vec<DAffine3>> =
        model.nodes.iter().map(|node| bends.clone().map(|bend| node.transform * bend).collect()).collect();
    for clip in &model.clips {
        let mut channels: Vec<&Channel> =
            clip.channels.iter().filter(|own| own.property != Property::Weights).collect();
        channels.sort_by_key(|channel| channel.node);
        for own in channels.chunk_by(|a, b| a.node == b.node) {
            choices[own[0].node].extend(samples(model, clip, own));
        }
    }
    let chosen: Vec<Vec<DAffine3>> =
        choices.iter().zip(&model.nodes).map(|(choices, node)| extremes(choices, &node.transform)).collect();
    let pose = |probe: usize| Pose {
        transforms: chosen.iter().map(|own| own[probe % own.len()]).collect(),
        weights: Vec::new(),
    };
    (0..PROBES).map(pose).collect()
}

/// One node's transforms at the keys of its channels in a clip.
fn samples(model: &Model, clip: &Clip, channels: &[&Channel]) -> Vec<DAffine3> {
    let node = std::slice::from_ref(&model.nodes[channels[0].node]);
    let channels: Vec<Channel> = channels.iter().map(|&channel| Channel { node: 0, ..channel.clone() }).collect();
    let times: Vec<f32> = channels.iter().flat_map(|channel| channel.times.iter().copied()).collect();
    let alone = Clip { channels, model_from_roots: clip.model_from_roots, ..Clip::default() };
    let at = |&time: &f32| {
        let mut pose = Pose { transforms: vec![node[0].transform], weights: Vec::new() };
        pose.apply(&alone, time.into(), node);
        pose.transforms[0]
    };
    times.iter().step_by(times.len().div_ceil(MOST_SAMPLES)).map(at).collect()
}

/// Each is the choice that lies furthest from the pose at rest and from those before it (Gonzalez, 1985).
fn extremes(choices: &[DAffine3], rest: &DAffine3) -> Vec<DAffine3> {
    // A joint that moves by its bone's length counts like one that turns by a radian.
    let length = choices.iter().map(|choice| choice.translation.length()).fold(1e-30, f64::max);
    let scale = crate::spatial::most_stretch(rest.matrix3).max(1e-30);
    let distance = |a: &DAffine3, b: &DAffine3| {
        crate::spatial::most_stretch(a.matrix3 - b.matrix3) / scale + a.translation.distance(b.translation) / length
    };
    let mut gaps: Vec<f64> = choices.iter().map(|choice| distance(choice, rest)).collect();
    let next = |_| {
        let furthest = choices[(0..choices.len()).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])).unwrap_or(0)];
        gaps.iter_mut().zip(choices).for_each(|(gap, choice)| *gap = gap.min(distance(choice, &furthest)));
        furthest
    };
    (0..PROBES).map(next).collect()
}

/// For each probe, the weights of a mesh's targets. Those take turns, each at the weight that lies furthest from its own at rest.
pub(super) fn weights(model: &Model, mesh: usize, at_rest: &[f32]) -> Vec<Vec<f32>> {
    let mut furthest: Vec<f32> = at_rest.iter().map(|&rest| if rest > 0.5 { 0.0 } else { 1.0 }).collect();
    let channels = model.clips.iter().flat_map(|clip| &clip.channels);
    for channel in channels.filter(|own| own.property == Property::Weights && model.nodes[own.node].mesh == Some(mesh))
    {
        let per_key = if channel.interpolation == Interpolation::Cubic { 3 } else { 1 };
        for key in channel.values.chunks(channel.width()).skip(per_key / 2).step_by(per_key) {
            for ((known, &weight), rest) in furthest.iter_mut().zip(key).zip(at_rest) {
                *known = if (weight - rest).abs() > (*known - rest).abs() { weight } else { *known };
            }
        }
    }
    let in_probe = |probe: usize| {
        (0..at_rest.len())
            .map(|target| if target % PROBES == probe { furthest[target] } else { at_rest[target] })
            .collect()
    };
    (0..PROBES).map(in_probe).collect()
}
