//! What a chain reaches for, and the pose that gets it there.

use glam::{DQuat, DVec3};
use rustc_hash::FxHashSet;

use crate::error::{Fault, ensure};
use crate::scene::core::id::NodeId;
use crate::scene::core::transform::{Transform, turn};

/// A place in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// One that stays.
    Point(DVec3),
    /// A node's origin.
    Node(NodeId),
    /// A point in a node's space.
    Offset(NodeId, DVec3),
}

impl Target {
    /// `world_of` gives a node's world transform.
    pub(in crate::scene) fn locate(&self, world_of: impl Fn(NodeId) -> Option<Transform>) -> Option<DVec3> {
        match *self {
            Self::Point(point) => Some(point),
            Self::Node(node) => Some(world_of(node)?.translation),
            Self::Offset(node, point) => Some(world_of(node)?.transform_point(point)),
        }
    }
}

/// Makes a node, the end, reach for an effector by turning its parent, the joint, and its grandparent, the root.
///
/// The pose shows in their world transforms. Their own transforms stay the pose at rest. A chain with a static node is left alone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TwoBoneIk {
    /// Where the end is to be.
    pub effector: Target,
    /// What the joint bends toward. Without one, it bends as it does at rest.
    pub joint_target: Option<Target>,
    /// From 0, at rest, to 1.
    pub weight: f64,
    /// How many times their length the bones may grow to reach. 1 is not at all.
    pub max_stretch: f64,
}

impl TwoBoneIk {
    /// At full weight, and without stretch.
    pub fn new(effector: Target) -> Self {
        Self { effector, joint_target: None, weight: 1.0, max_stretch: 1.0 }
    }

    pub(in crate::scene) fn check(&self, world_of: impl Fn(NodeId) -> Option<Transform>) -> Result<(), Fault> {
        let is_there = |target: &Target| target.locate(&world_of).is_some_and(|point| point.is_finite());
        ensure!(
            is_there(&self.effector) && self.joint_target.iter().all(is_there),
            "a target of its IK does not exist, or is not finite"
        );
        ensure!((0.0..=1.0).contains(&self.weight), "the weight of its IK is {}; it must be from 0 to 1", self.weight);
        ensure!((1.0..f64::INFINITY).contains(&self.max_stretch), "the max_stretch of its IK must be 1 or more");
        Ok(())
    }

    pub(in crate::scene) fn forget(
        &mut self,
        gone: &FxHashSet<NodeId>,
        world_of: impl Fn(NodeId) -> Option<Transform>,
    ) {
        for target in self.joint_target.iter_mut().chain([&mut self.effector]) {
            if matches!(target, Target::Node(node) | Target::Offset(node, _) if gone.contains(node)) {
                *target = Target::Point(target.locate(&world_of).filter(|point| point.is_finite()).unwrap_or_default());
            }
        }
    }

    /// Makes it name the copies of the nodes that have been copied.
    pub(in crate::scene) fn follow_copies(&mut self, copy_of: impl Fn(NodeId) -> NodeId) {
        for target in self.joint_target.iter_mut().chain([&mut self.effector]) {
            if let Target::Node(node) | Target::Offset(node, _) = target {
                *node = copy_of(*node);
            }
        }
    }

    /// The world transforms of the root, the joint and the end, from those at rest.
    pub(in crate::scene) fn solve(
        &self,
        [root, joint, end]: [Transform; 3],
        effector: DVec3,
        joint_target: Option<DVec3>,
    ) -> [Transform; 3] {
        let (upper, lower, wanted) =
            (joint.translation - root.translation, end.translation - joint.translation, effector - root.translation);
        let rest_bend = (upper + lower).try_normalize().map_or(upper, |along| upper.reject_from_normalized(along));
        let along = [wanted, upper + lower, upper].into_iter().find_map(DVec3::try_normalize).unwrap_or(DVec3::Y);
        // The first that has a clear part across the line to the effector.
        let bends = joint_target
            .map(|target| target - root.translation)
            .into_iter()
            .chain([turn(upper + lower, along) * rest_bend]);
        let across = bends
            .filter_map(|bend| Some(bend.try_normalize()?.reject_from_normalized(along)))
            .find(|across| across.length() > 1e-6);
        let across = across
            .unwrap_or_else(|| along.any_orthonormal_vector())
            .normalize()
            .reject_from_normalized(along)
            .normalize();

        let stretch = Some(wanted.length() / (upper.length() + lower.length())).filter(|stretch| stretch.is_finite());
        let stretch = stretch.unwrap_or(1.0).clamp(1.0, self.max_stretch);
        let (a, b) = (upper.length() * stretch, lower.length() * stretch);
        let reach = wanted.length().max((a - b).abs()).min(a + b);
        // The law of cosines.
        let ahead = if reach > 0.0 { ((reach + (a - b) * (a + b) / reach) / 2.0).max(-a).min(a) } else { 0.0 };
        let new_upper = along * ahead + across * ((a - ahead) * (a + ahead)).sqrt();

        // Turns are blended, not positions, so that the bones keep their length at any weight.
        let upper_turn = turn(upper, new_upper);
        let lower_turn = turn(lower, upper_turn.conjugate() * (along * reach - new_upper));
        let [upper_turn, lower_turn] =
            [upper_turn, lower_turn].map(|turn| DQuat::IDENTITY.slerp(turn, self.weight).normalize());
        let (both, stretch) = (upper_turn * lower_turn, 1.0 + (stretch - 1.0) * self.weight);
        let elbow = root.translation + upper_turn * upper * stretch;
        let posed = |rest: Transform, translation, turn: DQuat| Transform {
            translation,
            rotation: turn * rest.rotation,
            ..rest
        };
        [
            posed(root, root.translation, upper_turn),
            posed(joint, elbow, both),
            posed(end, elbow + both * lower * stretch, both),
        ]
    }
}
