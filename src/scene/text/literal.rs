//! The small values that scenes, prefabs and state trees all write alike.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use glam::DVec3;
use serde::de::{Deserializer, Error, MapAccess, Visitor};
use serde::{Deserialize, Serialize};

use crate::error::Fault;
use crate::scene::core::id::NodeId;
use crate::scene::state_tree::value::Value;

/// A node's id, its name, or an instance's name, a dot and a component's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a node's id or name")]
pub(in crate::scene) enum Reference {
    Id(Whole),
    Name(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected true, false, a number, text, a point, a list of points or {\"node\": ...}"
)]
pub(in crate::scene) enum Literal {
    Bool(bool),
    Number(f64),
    Text(String),
    Point([f64; 3]),
    Path(Vec<[f64; 3]>),
    Node { node: Option<Reference> },
}

/// A whole number from 0 to 2^52. It may be written with a point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(in crate::scene) struct Whole(pub u64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        let is_whole = number.fract() == 0.0 && (0.0..=1.0 / f64::EPSILON).contains(&number);
        is_whole
            .then_some(Self(number as u64))
            .ok_or_else(|| D::Error::custom(format!("{number} is not a whole number from 0 to 2^52")))
    }
}

impl From<NodeId> for Reference {
    fn from(id: NodeId) -> Self {
        Self::Id(Whole(id.0))
    }
}

impl Literal {
    pub fn value(&self, resolve: impl FnOnce(&Reference) -> Result<NodeId, Fault>) -> Result<Value, Fault> {
        Ok(match self {
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Number(number) => Value::Number(*number),
            Self::Text(text) => Value::Text(text.clone()),
            Self::Point(point) => Value::Point((*point).into()),
            Self::Path(points) => Value::Path(points.iter().copied().map(DVec3::from).collect()),
            Self::Node { node } => Value::Node(node.as_ref().map(resolve).transpose()?),
        })
    }
}

impl From<&Value> for Literal {
    fn from(value: &Value) -> Self {
        match value {
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => Self::Number(*number),
            Value::Text(text) => Self::Text(text.clone()),
            Value::Point(point) => Self::Point(point.to_array()),
            Value::Path(points) => Self::Path(points.iter().map(DVec3::to_array).collect()),
            Value::Node(node) => Self::Node { node: node.map(Reference::from) },
        }
    }
}

pub(in crate::scene) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A plain map would keep the last of two entries with one name, without a word.
pub(in crate::scene) fn distinct<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, T>, D::Error> {
    struct Names<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Names<T> {
        type Value = BTreeMap<String, T>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an object whose keys are names")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut values = BTreeMap::new();
            while let Some(name) = entries.next_key::<String>()? {
                if values.contains_key(&name) {
                    return Err(A::Error::custom(format!("{name:?} is named twice")));
                }
                values.insert(name, entries.next_value()?);
            }
            Ok(values)
        }
    }

    deserializer.deserialize_map(Names(PhantomData))
}
