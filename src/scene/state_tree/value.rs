//! What flows through a state tree: an entity's data, inputs and outputs.

use std::fmt;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::scene::core::id::NodeId;

/// A datum of a [`Behavior`](super::Behavior), or an input or output of a task.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// Any finite number.
    Number(f64),
    /// Any text.
    Text(String),
    /// A point in the world.
    Point(DVec3),
    /// Points in the world, in order.
    Path(Vec<DVec3>),
    /// A node, or none once that has been removed.
    Node(Option<NodeId>),
}

/// The kind of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ValueType {
    /// [`Value::Bool`].
    Bool,
    /// [`Value::Number`].
    Number,
    /// [`Value::Text`].
    Text,
    /// [`Value::Point`].
    Point,
    /// [`Value::Path`].
    Path,
    /// [`Value::Node`].
    Node,
    /// A point, or a node for its origin.
    Place,
}

impl Value {
    /// Its kind.
    pub fn value_type(&self) -> ValueType {
        match self {
            Self::Bool(_) => ValueType::Bool,
            Self::Number(_) => ValueType::Number,
            Self::Text(_) => ValueType::Text,
            Self::Point(_) => ValueType::Point,
            Self::Path(_) => ValueType::Path,
            Self::Node(_) => ValueType::Node,
        }
    }

    pub(super) fn is_finite(&self) -> bool {
        match self {
            Self::Number(number) => number.is_finite(),
            Self::Point(point) => point.is_finite(),
            Self::Path(points) => points.iter().all(|point| point.is_finite()),
            _ => true,
        }
    }
}

impl ValueType {
    pub(super) fn accepts(self, other: Self) -> bool {
        self == other || (self == Self::Place && matches!(other, Self::Point | Self::Node))
    }

    /// What an output is before its task sets it.
    pub(super) fn blank(self) -> Value {
        match self {
            Self::Bool => Value::Bool(false),
            Self::Number => Value::Number(0.0),
            Self::Text => Value::Text(String::new()),
            Self::Point => Value::Point(DVec3::ZERO),
            Self::Path => Value::Path(Vec::new()),
            Self::Node | Self::Place => Value::Node(None),
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

macro_rules! conversions {
    ($($kind:ty => $make:expr,)*) => {
        $(impl From<$kind> for Value {
            fn from(value: $kind) -> Self {
                $make(value)
            }
        })*
    };
}

conversions! {
    bool => Value::Bool,
    f64 => Value::Number,
    &str => |text: &str| Value::Text(text.to_owned()),
    DVec3 => Value::Point,
    Vec<DVec3> => Value::Path,
    NodeId => |node| Value::Node(Some(node)),
}
