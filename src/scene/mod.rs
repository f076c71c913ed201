//! Scenes that live: nodes and sockets, parts, clips, traces, spring arms, terrain, foliage, prefabs, IK and state trees.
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

// From the bottom up: `core`; each feature's plain data, in its leaf files; `node`, `record` and `catalog`; `store`, which
// has the `Scene`; and what the features do to one.
mod animation;
mod attach;
mod batch;
mod camera_path;
mod catalog;
mod contents;
mod copying;
mod core;
mod drawn;
mod editing;
mod file;
mod foliage;
mod frustum;
mod ik;
mod instance_table;
mod link;
mod meshes;
mod node;
mod packing;
mod parts;
mod prefab;
mod record;
mod review;
mod settings;
mod spring_arm;
mod state_tree;
mod store;
mod terrain;
#[cfg(test)]
pub(crate) mod tests;
mod text;
mod tick;
mod trace;

pub use animation::settings::Animation;
pub use attach::Space;
pub use camera_path::CameraPath;
pub use contents::Copies;
pub use drawn::Drawn;
pub use foliage::{Brush, FoliageType};
pub use frustum::Frustum;
pub use ik::{Target, TwoBoneIk};
pub use link::Link;
pub use node::{Mobility, Node, Repeat, Volume};
pub use parts::facts::PartFacts;
pub use parts::overrides::PartOverride;
pub use prefab::{Overrides, Prefab, PrefabRules, Violation};
pub use review::ProfileLine;
pub use review::notes::{Bookmark, Cutter, Measurement};
pub use settings::Settings;
pub use spring_arm::SpringArm;
pub use state_tree::{Behavior, StateTask, Status, TaskContext, TaskKind, Value, ValueType};
pub use store::{Edit, Scene};
pub use terrain::{Heightmap, Sculpt, Terrain};
pub use trace::{AssetHit, Hit};

pub use self::core::attachment::{Absolute, AttachRule, AttachRules};
pub use self::core::id::NodeId;
pub use self::core::transform::Transform;
pub use crate::spatial::{ElementId, Octree};
