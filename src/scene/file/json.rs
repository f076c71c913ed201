//! The scene file's JSON. Doc comments here are the descriptions in its schema.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value as Json};

use crate::measure::{Measure, Unit};
use crate::scene::core::attachment::Absolute;
use crate::scene::foliage::patch::Plant;
use crate::scene::node::{Mobility, Volume};
use crate::scene::spring_arm::arm::SpringArm;
use crate::scene::state_tree::definition::StateTree;
use crate::scene::text::literal::{Literal, Reference, Whole, distinct, is_default};

/// A scene for Scree. Right-handed, with +Y up. Paths are relative to the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a scene object")]
pub(in crate::scene) struct Scene {
    #[serde(rename = "$schema", default, skip_serializing)]
    pub schema: Option<String>,
    #[serde(serialize_with = "whole")]
    pub version: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "distinct")]
    pub meshes: BTreeMap<String, Mesh>,
    /// From names to prefab files.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "distinct")]
    pub prefabs: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "distinct")]
    pub state_trees: BTreeMap<String, StateTree>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub camera: Option<Camera>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lights: Vec<Light>,
    /// An .hdr panorama.
    #[serde(default, skip_serializing_if = "is_default")]
    pub environment: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub exposure: Option<f32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub studio: bool,
    /// What its coordinates are in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: Option<Unit>,
    /// Where it was looked at from when it was saved.
    #[serde(default, skip_serializing_if = "is_default")]
    pub view: Option<View>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bookmarks: Vec<View>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sections: Vec<Section>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub measurements: Vec<Measurement>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes: Vec<Node>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "distinct")]
    pub foliage: BTreeMap<String, Foliage>,
}

/// A mesh file or a baked file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a path, or an object with a \"file\" and maybe \"z_up\" and \"editable\""
)]
pub(in crate::scene) enum Mesh {
    File(String),
    Described {
        file: String,
        #[serde(default, skip_serializing_if = "is_default")]
        z_up: bool,
        /// Whether its model is kept in memory, for modelling.
        #[serde(default, skip_serializing_if = "is_default")]
        editable: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a node object")]
pub(in crate::scene) struct Node {
    #[serde(default, skip_serializing_if = "is_default")]
    pub id: Option<Whole>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: Option<Reference>,
    /// The parent's socket that it hangs on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub socket: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mesh: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub translation: [f64; 3],
    /// A quaternion: x, y, z, w.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation: Option<[f64; 4]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scale: Option<[f64; 3]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub absolute: Absolute,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mobility: Mobility,
    /// Whether it is the root of an object even when it has a parent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub object: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub double_sided: Option<bool>,
    /// Whether its mesh, terrain and foliage are neither drawn nor hit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// Whether they are nearly clear, and not hit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ghost: bool,
    /// Shows the mesh part by part, with these overrides. A later one wins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parts: Option<Vec<PartOverride>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeat: Option<Box<Repeat>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub volume: Option<Volume>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "distinct")]
    pub sockets: BTreeMap<String, Socket>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub animation: Option<Box<Animation>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub spring_arm: Option<Box<SpringArm>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ik: Option<Box<Ik>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub terrain: Option<Box<Terrain>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub behavior: Option<Box<Behavior>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub prefab: Option<Box<Instance>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub children: Vec<Node>,
}

/// Hides, tints or moves the parts of a name, and all below them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with a part's name")]
pub(in crate::scene) struct PartOverride {
    /// In it, * stands for any text.
    pub name: String,
    /// Takes just one of the parts of that name, counted from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nth: Option<Whole>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: Option<bool>,
    /// Nearly clear, and not hit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ghost: Option<bool>,
    /// Multiplies the base colour. Linear.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tint: Option<[f32; 3]>,
    /// From where the model has it, in the node's space.
    #[serde(default, skip_serializing_if = "is_default")]
    pub translation: Option<[f64; 3]>,
    /// A quaternion, about the part's origin: x, y, z, w.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation: Option<[f64; 4]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scale: Option<[f64; 3]>,
}

/// Makes the node an instance of a prefab, whose components hang on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with a prefab's name")]
pub(in crate::scene) struct Instance {
    pub name: String,
    /// In place of the prefab's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub defaults: Map<String, Json>,
    /// For each component, the values that differ from the prefab's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub components: Map<String, Json>,
    /// The id of each component's node.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "distinct")]
    pub ids: BTreeMap<String, Whole>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a transform object")]
pub(in crate::scene) struct Socket {
    #[serde(default, skip_serializing_if = "is_default")]
    pub translation: [f64; 3],
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation: Option<[f64; 4]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scale: Option<[f64; 3]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with a count and a step")]
pub(in crate::scene) struct Repeat {
    pub count: [Whole; 3],
    pub step: [f64; 3],
}

/// Plays a clip of the node's mesh, and bends its limbs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an animation object")]
pub(in crate::scene) struct Animation {
    #[serde(skip_serializing_if = "is_default")]
    pub clip: Option<ClipName>,
    /// Where it starts, in seconds.
    #[serde(skip_serializing_if = "is_default")]
    pub time: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub speed: Option<f64>,
    #[serde(rename = "loop", skip_serializing_if = "is_default")]
    pub is_looping: Option<bool>,
    /// The seconds over which it blends in, when it takes the place of another clip.
    #[serde(skip_serializing_if = "is_default")]
    pub fade: f64,
    /// The node's copies take turns at this many places in the clip.
    #[serde(skip_serializing_if = "is_default")]
    pub phases: Option<Whole>,
    /// By the name of a bone.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "distinct")]
    pub limbs: BTreeMap<String, Ik>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a clip's name, or its number from 0")]
pub(in crate::scene) enum ClipName {
    Name(String),
    Number(Whole),
}

/// Two-bone IK, which turns the node's parent and grandparent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an IK object")]
pub(in crate::scene) struct Ik {
    pub effector: Target,
    #[serde(default, skip_serializing_if = "is_default")]
    pub joint_target: Option<Target>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub weight: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_stretch: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(
    untagged,
    expecting = "expected a point, a node's id or name, or an object with a \"node\" and an \"offset\"",
    deny_unknown_fields
)]
pub(in crate::scene) enum Target {
    Point([f64; 3]),
    Node(Reference),
    Offset { node: Reference, offset: [f64; 3] },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a terrain object")]
pub(in crate::scene) struct Terrain {
    /// A 16-bit PNG, TIFF or .r16 file.
    pub heightmap: String,
    pub cell_size: f64,
    /// The y of the highest value that the heightmap can hold.
    pub height: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tile_cells: Option<Whole>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub color: Option<[f32; 3]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub slope_color: Option<[f32; 3]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with a tree's name")]
pub(in crate::scene) struct Behavior {
    pub tree: String,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "distinct")]
    pub data: BTreeMap<String, Literal>,
}

/// A foliage type, and its plants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a foliage object")]
pub(in crate::scene) struct Foliage {
    pub mesh: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub density: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub spacing: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scale: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_slope: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub align: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub solid: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bases: Vec<Base>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with a node and its plants")]
pub(in crate::scene) struct Base {
    pub node: Reference,
    /// Each is a position in the node's space, and then a quaternion and a scale, or the three columns of a matrix.
    #[cfg_attr(test, schemars(with = "Vec<Vec<f64>>"))]
    pub plants: Vec<Plant>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a light object")]
pub(in crate::scene) struct Light {
    #[serde(rename = "type")]
    pub kind: LightKind,
    #[serde(default, skip_serializing_if = "is_default")]
    pub position: [f64; 3],
    #[serde(default, skip_serializing_if = "is_default")]
    pub direction: Option<[f32; 3]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub color: Option<[f32; 3]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub intensity: Option<f32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub range: Option<f32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub radius: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub inner_angle: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub outer_angle: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(in crate::scene) enum LightKind {
    Point,
    Spot,
    Directional,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a camera object")]
pub(in crate::scene) struct Camera {
    #[serde(default, skip_serializing_if = "is_default")]
    pub fov_y: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub near: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ortho_height: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub up: Option<[f64; 3]>,
    /// From its axis to the picture's centre, in picture heights, with y down.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lens_shift: [f64; 2],
    /// A pixel's width over its height.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pixel_aspect: Option<f64>,
    /// Carries the camera, in place of a path.
    #[serde(default, skip_serializing_if = "is_default")]
    pub node: Option<Reference>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: Vec<Key>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with an eye and a target")]
pub(in crate::scene) struct Key {
    pub eye: [f64; 3],
    pub target: [f64; 3],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with an eye and a target")]
pub(in crate::scene) struct View {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    pub eye: [f64; 3],
    pub target: [f64; 3],
    #[serde(default, skip_serializing_if = "is_default")]
    pub up: Option<[f64; 3]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub fov_y: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ortho_height: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub near: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lens_shift: [f64; 2],
    #[serde(default, skip_serializing_if = "is_default")]
    pub pixel_aspect: Option<f64>,
}

/// A plane that keeps what is below its own y of 0, or a box.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a section object")]
pub(in crate::scene) struct Section {
    #[serde(default, skip_serializing_if = "is_default")]
    pub translation: [f64; 3],
    /// A quaternion: x, y, z, w.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation: Option<[f64; 4]>,
    /// Makes it a box of this size.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: Option<[f64; 3]>,
    /// Whether it cuts nothing for now.
    #[serde(default, skip_serializing_if = "is_default")]
    pub off: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with a type and points")]
pub(in crate::scene) struct Measurement {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    #[serde(rename = "type")]
    pub measure: Measure,
    /// The node in whose mesh file's coordinates the points are. Without one, they are in the world's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub node: Option<Reference>,
    pub points: Vec<[f64; 3]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: String,
}

fn whole<S: Serializer>(number: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    number.map(|number| number as u64).serialize(serializer)
}
