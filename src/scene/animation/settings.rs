//! What a node plays.

use std::collections::BTreeMap;

use crate::error::{Fault, ensure};
use crate::scene::core::id::NodeId;
use crate::scene::core::transform::Transform;
use crate::scene::ik::solver::TwoBoneIk;

const MOST_PHASES: u32 = 4096;

/// Plays a clip of a node's mesh as the scene [ticks](crate::scene::Scene::tick), and bends its limbs.
///
/// The mesh's sockets follow the pose, and traces hit it. Nodes that start the same one at the same time share their poses.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Animation {
    /// Its name, or its number from 0. Without one the model is at rest, but for its limbs.
    pub clip: Option<String>,
    /// Where the clip starts, in seconds. [`Scene::player`](crate::scene::Scene::player) tells where it has got to.
    pub time: f64,
    /// A negative one plays it backward.
    pub speed: f64,
    /// Whether the clip starts again at its end.
    pub is_looping: bool,
    /// The seconds over which the clip blends in, when it takes the place of another.
    pub fade: f64,
    /// A node's [copies](crate::scene::Repeat) take turns at this many places, which are spread evenly over the clip.
    pub phases: u32,
    /// By the name of a bone, which reaches by turning its parent and its grandparent. This goes over the clip.
    pub limbs: BTreeMap<String, TwoBoneIk>,
}

impl Default for Animation {
    fn default() -> Self {
        Self { clip: None, time: 0.0, speed: 1.0, is_looping: true, fade: 0.0, phases: 1, limbs: BTreeMap::new() }
    }
}

impl Animation {
    /// Loops a clip from its start.
    pub fn of_clip(name: impl Into<String>) -> Self {
        Self { clip: Some(name.into()), ..Self::default() }
    }

    pub(in crate::scene) fn check(&self, world_of: impl Fn(NodeId) -> Option<Transform>) -> Result<(), Fault> {
        ensure!(
            self.time.is_finite() && self.speed.is_finite(),
            "the time or the speed of its animation is not finite"
        );
        ensure!((0.0..f64::INFINITY).contains(&self.fade), "the fade of its animation must be 0 seconds or more");
        ensure!(
            (1..=MOST_PHASES).contains(&self.phases),
            "its animation has {} phases; it must have 1 to {MOST_PHASES}",
            self.phases
        );
        ensure!(self.phases == 1 || self.limbs.is_empty(), "its animation has limbs, so it can have only one phase");
        self.limbs
            .iter()
            .try_for_each(|(bone, ik)| ik.check(&world_of).map_err(|fault| fault.at(format_args!("limb {bone:?}"))))
    }
}
