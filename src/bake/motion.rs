//! What of a model moves, and what the bake can keep of that.

use std::borrow::Cow;

use crate::asset::MOST_TARGETS;
use crate::error::{Error, Fault, ensure};
use crate::mesh::{Clip, Deformation, Mesh, Model, Property};

/// Of all meshes. They are always on the GPU, at 16 bytes each.
const MOST_OFFSETS: usize = 1 << 21;

/// Those that fit the model. The others are no error, since a program may change a model's nodes and know nothing of its clips.
pub(super) fn sound_clips(model: &Model, warnings: &mut Vec<String>) -> Vec<Clip> {
    let is_sound = |(number, clip): &(usize, &Clip)| {
        let left_out = |fault| format!("clip {number} {:?} is left out: {}", clip.name, Error::from(fault));
        clip.check(model.nodes.len()).map_err(|fault| warnings.push(left_out(fault))).is_ok()
    };
    model.clips.iter().enumerate().filter(is_sound).map(|(_, clip)| clip.clone()).collect()
}

/// The model with only the clips and deformations that can be baked.
pub(super) fn sound_part<'a>(model: &'a Model, warnings: &mut Vec<String>) -> Cow<'a, Model> {
    let (mut sound, clips) = (Cow::Borrowed(model), sound_clips(model, warnings));
    if clips.len() != model.clips.len() {
        sound.to_mut().clips = clips;
    }
    let mut offsets_left = MOST_OFFSETS;
    for (number, mesh) in model.meshes.iter().enumerate() {
        let Some(deformation) = &mesh.deformation else { continue };
        if let Err(fault) = check(deformation, mesh, model.nodes.len()) {
            warnings
                .push(format!("the skin and the morph targets of mesh {number} are left out: {}", Error::from(fault)));
            sound.to_mut().meshes[number].deformation = None;
            continue;
        }
        let (targets, offsets) =
            (deformation.targets.len(), deformation.targets.iter().map(|own| own.offsets.len()).sum());
        match offsets_left.checked_sub(offsets).filter(|_| targets <= MOST_TARGETS) {
            Some(left) => offsets_left = left,
            None => {
                warnings.push(format!(
                    "the {targets} morph targets of mesh {number}, with {offsets} offsets, are left out: \
                     a mesh may have {MOST_TARGETS} targets, and a model {MOST_OFFSETS} offsets"
                ));
                sound.to_mut().meshes[number].deformation.iter_mut().for_each(|own| own.targets.clear());
            }
        }
    }
    sound
}

fn check(deformation: &Deformation, mesh: &Mesh, node_count: usize) -> Result<(), Fault> {
    let Deformation { joints, influences, targets, bind_pose } = deformation;
    let (count, is_finite) = (mesh.positions.len(), |values: &[f32]| values.iter().all(|value| value.is_finite()));
    ensure!(count < super::skin::MOST_VERTICES, "it has {count} vertices; the limit is {}", super::skin::MOST_VERTICES);
    ensure!(joints.len() < 1 << 16, "it has {} joints; the limit is 65,535", joints.len());
    for (number, joint) in joints.iter().enumerate() {
        ensure!(joint.node.is_none_or(|node| node < node_count), "the node of joint {number} does not exist");
        ensure!(joint.joint_from_mesh.is_finite(), "the transform of joint {number} is not finite");
    }
    for influence in influences {
        let vertex = influence.vertex as usize;
        ensure!(vertex < count, "a weight is for vertex {vertex}, but there are {count}");
        ensure!(usize::from(influence.joint) < joints.len(), "a joint of vertex {vertex} does not exist");
        ensure!(
            influence.weight > 0.0 && influence.weight.is_finite(),
            "a weight of vertex {vertex} is {}",
            influence.weight
        );
    }
    for (number, target) in targets.iter().enumerate() {
        let fits = target
            .offsets
            .iter()
            .all(|own| (own.vertex as usize) < count && is_finite(&own.position) && is_finite(&own.normal));
        ensure!(
            fits && target.weight.is_finite(),
            "target {number} is not finite, or moves a vertex that does not exist"
        );
    }
    ensure!(
        bind_pose.as_ref().is_none_or(|own| {
            own.positions.len() == count
                && [0, count].contains(&own.normals.len())
                && is_finite(own.positions.as_flattened())
        }),
        "its bind pose does not match its vertices"
    );
    Ok(())
}

/// For each node, whether a clip moves it or one above it.
pub(super) fn moving_nodes(model: &Model) -> Vec<bool> {
    let mut moves = vec![false; model.nodes.len()];
    for channel in model.clips.iter().flat_map(|clip| &clip.channels) {
        moves[channel.node] |= channel.property != Property::Weights;
    }
    for (number, node) in model.nodes.iter().enumerate() {
        moves[number] |= node.parent.is_some_and(|parent| moves[parent]);
    }
    moves
}
