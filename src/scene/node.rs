//! What a node is, apart from where it hangs in the tree.

use std::collections::BTreeMap;

use glam::{DVec3, UVec3};
use serde::{Deserialize, Serialize};

use super::animation::settings::Animation;
use super::core::attachment::Absolute;
use super::core::transform::Transform;
use super::ik::solver::TwoBoneIk;
use super::parts::overrides::PartOverride;
use super::spring_arm::arm::SpringArm;
use super::state_tree::behavior::Behavior;
use super::terrain::ground::Terrain;

/// A place in a scene, and what stands there. The larger fields are boxed, since few of a million nodes have them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// May be empty, and need not be unique.
    pub name: String,
    /// Relative to the socket that it is attached to.
    pub transform: Transform,
    /// The parts of `transform` that are in the world instead.
    pub absolute: Absolute,
    /// Whether ticks may move it.
    pub mobility: Mobility,
    /// Whether it is the root of an object even when it is attached. So is a prefab's instance, and any node without a parent.
    pub is_object: bool,
    /// The name of one of the scene's meshes.
    pub mesh: Option<String>,
    /// Overrides the mesh's materials.
    pub double_sided: Option<bool>,
    /// Whether its mesh, its terrain and the foliage on it are neither drawn nor hit. Its children, its lights and a
    /// volume are not affected.
    pub is_hidden: bool,
    /// Whether the same are [ghosts](PartOverride::is_ghost).
    pub is_ghost: bool,
    /// With a list, even an empty one, its mesh has an instance for each of its [parts](crate::Parts), and not for each
    /// of its [placements](crate::Asset::placements).
    pub parts: Option<Vec<PartOverride>>,
    /// Shows the mesh in a grid of copies. Children are not repeated.
    pub repeat: Option<Box<Repeat>>,
    /// Makes the mesh an unseen volume.
    pub volume: Option<Volume>,
    /// Its own sockets, in its space. They come before its mesh's of the same name.
    pub sockets: BTreeMap<String, Transform>,
    /// Poses its mesh.
    pub animation: Option<Box<Animation>>,
    /// Holds its children at a distance.
    pub spring_arm: Option<Box<SpringArm>>,
    /// Bends its parent and its grandparent, so that it reaches for a target.
    pub ik: Option<Box<TwoBoneIk>>,
    /// Ground that stands here.
    pub terrain: Option<Box<Terrain>>,
    /// The state tree that drives it.
    pub behavior: Option<Box<Behavior>>,
}

impl Node {
    /// An empty node.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// A node that shows one of the scene's meshes.
    pub fn of_mesh(mesh: impl Into<String>) -> Self {
        Self { mesh: Some(mesh.into()), ..Self::default() }
    }

    /// With this translation in place of its own.
    pub fn at(mut self, translation: DVec3) -> Self {
        self.transform.translation = translation;
        self
    }

    /// With this transform in place of its own.
    pub fn with_transform(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// Its own, and that of its limbs.
    pub(super) fn all_ik(&mut self) -> impl Iterator<Item = &mut TwoBoneIk> {
        self.ik
            .as_deref_mut()
            .into_iter()
            .chain(self.animation.iter_mut().flat_map(|animation| animation.limbs.values_mut()))
    }

    pub(super) fn has_limbs(&self) -> bool {
        self.animation.as_ref().is_some_and(|animation| !animation.limbs.is_empty())
    }
}

/// Whether a node may move while the scene plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mobility {
    /// It may.
    #[default]
    Movable,
    /// Only edits move it: a task that tries gets an error. Its parent must be static too, and not a spring arm.
    Static,
}

/// A grid of copies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Repeat {
    /// Copies along each axis.
    pub count: UVec3,
    /// From one copy to the next along each axis, in the parent's space.
    pub step: DVec3,
}

impl Repeat {
    /// This many copies along each axis, this far apart.
    pub fn new(count: UVec3, step: DVec3) -> Self {
        Self { count, step }
    }

    pub(super) fn copy_count(&self) -> u64 {
        self.count.to_array().iter().fold(1, |product, &count| product.saturating_mul(count.into()))
    }
}

/// What an unseen closed mesh does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a volume object")]
#[non_exhaustive]
pub struct Volume {
    /// Spring arms stop at its surface.
    pub blocks_arms: bool,
    /// No foliage is planted within it.
    pub keeps_foliage_out: bool,
}

impl Default for Volume {
    fn default() -> Self {
        Self { blocks_arms: true, keeps_foliage_out: true }
    }
}
