//! Scenes that live: nodes and sockets, traces, spring arms, terrain, foliage, prefabs, IK and state trees.
//!
//! A [`Scene`] holds no GPU state. A [`Link`] hands a [`Renderer`](crate::Renderer) what has changed in one.
//!
//! ```
//! use scree::glam::DVec3;
//! use scree::Ray;
//! use scree::scene::{Node, Scene, Transform};
//!
//! let mut scene = Scene::new();
//! scene.add_mesh("rock", scree::bake(&scree::Mesh::rock(1, 16).into(), &Default::default())?)?;
//! let rock = scene.add(Node::of_mesh("rock").at(DVec3::new(4.0, 0.0, 0.0)))?;
//!
//! let hit = scene.trace(&Ray::between(DVec3::ZERO, DVec3::new(9.0, 0.0, 0.0)))?.expect("the rock is in the way");
//! assert_eq!(hit.node, rock);
//! scene.set_transform(rock, Transform::at(DVec3::Y))?;
//! # Ok::<(), scree::Error>(())
//! ```

mod attach;
mod batches;
mod camera_path;
mod checks;
mod contents;
mod edits;
mod file;
mod foliage;
mod frustum;
mod graph;
mod ik;
mod link;
mod meshes;
mod mirror;
mod node;
mod prefab;
mod spring_arm;
mod state_tree;
mod terrain;
#[cfg(test)]
pub(crate) mod tests;
mod tick;
mod trace;
mod transform;

pub use attach::{AttachRule, AttachRules, Space};
pub use camera_path::CameraPath;
pub use contents::{Copies, Settings};
pub use edits::Edit;
pub use foliage::{Brush, FoliageType};
pub use frustum::Frustum;
pub use graph::Scene;
pub use ik::{Target, TwoBoneIk};
pub use link::Link;
pub use node::{Absolute, Mobility, Node, NodeId, Repeat, Volume};
pub use prefab::{Overrides, Prefab, PrefabRules, Violation};
pub use spring_arm::SpringArm;
pub use state_tree::{Behavior, StateTask, Status, TaskContext, TaskKind, Value, ValueType};
pub use terrain::{Heightmap, Sculpt, Terrain};
pub use trace::Hit;
pub use transform::Transform;

pub use crate::spatial::{ElementId, Octree};
