//! Where a model's nodes are at one moment.

use glam::{DAffine3, DQuat, DVec3, DVec4, FloatExt, Vec3, Vec4};

use super::clip::{Clip, Property};
use super::model::{Node, placed};

/// A transform and morph weights for each of a model's nodes. Start from [`Asset::rest_pose`](crate::Asset::rest_pose).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// For each node, from its space to its parent's.
    pub transforms: Vec<DAffine3>,
    /// For each node, a weight for each morph target of its mesh.
    pub weights: Vec<Vec<f32>>,
}

/// What a clip sets of one node.
#[derive(Clone, Copy, Default)]
struct Keyed {
    translation: Option<DVec3>,
    rotation: Option<DQuat>,
    scale: Option<DVec3>,
}

impl Pose {
    /// Sets what a clip moves to where it is at a time, and leaves the rest. `nodes` are those of its model.
    pub fn apply(&mut self, clip: &Clip, time: f64, nodes: &[Node]) {
        let (mut keyed, mut value) = (vec![None::<Keyed>; nodes.len().min(self.transforms.len())], Vec::new());
        for channel in &clip.channels {
            let Some(own) = keyed.get_mut(channel.node).filter(|_| channel.sample(time, &mut value)) else { continue };
            match channel.property {
                Property::Translation => {
                    own.get_or_insert_default().translation = Some(Vec3::from_slice(&value).into())
                }
                Property::Scale => own.get_or_insert_default().scale = Some(Vec3::from_slice(&value).into()),
                Property::Rotation => {
                    let unit = Vec4::from_slice(&value).as_dvec4().normalize_or(DVec4::W);
                    own.get_or_insert_default().rotation = Some(DQuat::from_vec4(unit));
                }
                Property::Weights => {
                    for (weight, sampled) in self.weights.get_mut(channel.node).into_iter().flatten().zip(&value) {
                        *weight = *sampled;
                    }
                }
            }
        }
        for ((keyed, node), transform) in keyed.into_iter().zip(nodes).zip(&mut self.transforms) {
            match keyed {
                Some(keyed) if node.parent.is_none() && clip.model_from_roots != DAffine3::IDENTITY => {
                    *transform = clip.model_from_roots * keyed.over(&(clip.model_from_roots.inverse() * *transform));
                }
                Some(keyed) => *transform = keyed.over(transform),
                None => {}
            }
        }
    }

    /// Goes a share of the way to another pose of the same model, from 0 to 1.
    pub fn blend(&mut self, other: &Self, share: f64) {
        for (own, other) in self.transforms.iter_mut().zip(&other.transforms).filter(|(own, other)| own != other) {
            let translation = own.translation.lerp(other.translation, share);
            *own = match scale_and_rotation(own).zip(scale_and_rotation(other)) {
                Some((from, to)) => {
                    let (scale, rotation) = (from.0.lerp(to.0, share), from.1.slerp(to.1, share));
                    DAffine3::from_scale_rotation_translation(scale, rotation, translation)
                }
                None => {
                    DAffine3::from_mat3_translation(own.matrix3 * (1.0 - share) + other.matrix3 * share, translation)
                }
            };
        }
        for (own, other) in
            self.weights.iter_mut().zip(&other.weights).flat_map(|(own, other)| own.iter_mut().zip(other))
        {
            *own = own.lerp(*other, share as f32);
        }
    }

    /// For each of its model's nodes, from its space to the model's. Nodes that it lacks are at rest.
    pub fn in_model_space(&self, nodes: &[Node]) -> Vec<DAffine3> {
        placed(nodes, &self.transforms)
    }
}

impl Keyed {
    fn over(self, before: &DAffine3) -> DAffine3 {
        let translation = self.translation.unwrap_or(before.translation);
        let (scale, rotation) = match (self.scale, self.rotation) {
            (None, None) => return DAffine3 { translation, ..*before },
            (Some(scale), Some(rotation)) => (scale, rotation),
            _ => {
                let (scale, rotation) = scale_and_rotation(before).unwrap_or((DVec3::ZERO, DQuat::IDENTITY));
                (self.scale.unwrap_or(scale), self.rotation.unwrap_or(rotation))
            }
        };
        DAffine3::from_scale_rotation_translation(scale, rotation, translation)
    }
}

/// None for a transform that flattens, whose rotation cannot be told.
fn scale_and_rotation(transform: &DAffine3) -> Option<(DVec3, DQuat)> {
    transform.matrix3.determinant().is_normal().then(|| {
        let (scale, rotation, _) = transform.to_scale_rotation_translation();
        (scale, rotation.normalize())
    })
}
