//! The scene file's JSON, and messages for what is wrong with it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, Visitor};

use crate::error::{Fault, ensure, fault};

/// A float, since some programs write every number with a point.
const VERSION: f64 = 1.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scene object")]
pub(super) struct Scene {
    #[serde(rename = "version")]
    _version: Option<f64>,
    #[serde(default, deserialize_with = "distinct_names")]
    pub meshes: BTreeMap<String, PathBuf>,
    #[serde(default)]
    pub nodes: Vec<Node>,
    pub camera: Option<Camera>,
    #[serde(default)]
    pub lights: Vec<Light>,
    pub environment: Option<String>,
    pub exposure: Option<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a light object")]
pub(super) struct Light {
    #[serde(rename = "type")]
    pub kind: LightKind,
    #[serde(default)]
    pub position: [f64; 3],
    pub direction: Option<[f32; 3]>,
    pub color: Option<[f32; 3]>,
    pub intensity: Option<f32>,
    pub range: Option<f32>,
    #[serde(default)]
    pub inner_angle: f32,
    pub outer_angle: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum LightKind {
    Point,
    Spot,
    Directional,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a node object")]
pub(super) struct Node {
    pub mesh: Option<String>,
    #[serde(default)]
    pub translation: [f64; 3],
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub double_sided: Option<bool>,
    pub repeat: Option<Repeat>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a count and a step")]
pub(super) struct Repeat {
    /// Floats, since some programs write every number with a point.
    pub count: [f64; 3],
    pub step: [f64; 3],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a camera object")]
pub(super) struct Camera {
    pub fov_y: Option<f64>,
    pub near: Option<f64>,
    pub ortho_height: Option<f64>,
    pub path: Vec<Key>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with an eye and a target")]
pub(super) struct Key {
    pub eye: [f64; 3],
    pub target: [f64; 3],
}

pub(super) fn parse(text: &[u8]) -> Result<Scene, Fault> {
    #[derive(Deserialize)]
    struct Versioned {
        version: f64,
    }
    // First, so that a newer file is not blamed for keys that this version does not know.
    if let Ok(Versioned { version }) = serde_json::from_slice(text) {
        ensure!(version == VERSION, "its version is {version}, and this Scree reads version {VERSION}");
    }
    serde_json::from_slice(text).map_err(|error| {
        let (place, message) = (format!("line {} column {}", error.line(), error.column()), error.to_string());
        let message = message.strip_suffix(&format!(" at {place}")).unwrap_or(&message);
        // serde quotes the unknown key, and then the known ones.
        let mut quoted = message.split('`').skip(1).step_by(2);
        match quoted.next().filter(|_| message.starts_with("unknown field")) {
            Some(key) => fault!("{place}: unknown key {key:?}; {}", suggest(key, quoted)),
            None => fault!("{place}: {message}"),
        }
    })
}

/// Names the choice that `wrong` is closest to, or all if none is close.
pub(super) fn suggest<'a>(wrong: &str, choices: impl Iterator<Item = &'a str> + Clone) -> String {
    let likeness = |choice: &str| strsim::jaro_winkler(&wrong.to_lowercase(), &choice.to_lowercase());
    match choices.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(best) if likeness(best) > 0.7 => format!("did you mean {best:?}?"),
        _ => format!("there are {:?}", choices.take(20).collect::<Vec<_>>()),
    }
}

pub(super) fn local_path(text: &str) -> Result<PathBuf, Fault> {
    // Backslashes come from Windows, which reads slashes too.
    let path = text.replace('\\', "/");
    ensure!(
        !path.starts_with("//") && !path.contains("://"),
        "{text:?} is on another machine; Scree does not use the network"
    );
    Ok(path.into())
}

/// A plain map would keep the last of two entries with one name, without a word.
fn distinct_names<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, PathBuf>, D::Error> {
    struct Names;

    impl<'de> Visitor<'de> for Names {
        type Value = BTreeMap<String, PathBuf>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an object from names to paths")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut paths = BTreeMap::new();
            while let Some((name, path)) = entries.next_entry::<String, String>()? {
                let path = local_path(&path).map_err(|fault| A::Error::custom(crate::Error::from(fault)))?;
                if paths.insert(name.clone(), path).is_some() {
                    return Err(A::Error::custom(format!("the mesh {name:?} is named twice")));
                }
            }
            Ok(paths)
        }
    }

    deserializer.deserialize_map(Names)
}
