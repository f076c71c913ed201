//! What ties a node to a prefab.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json};

use crate::scene::core::id::NodeId;

/// What a node has to do with a prefab.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::scene) enum Role {
    #[default]
    Plain,
    Instance(Box<Instance>),
    Component,
}

impl Role {
    pub fn is_component(&self) -> bool {
        *self == Self::Component
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::scene) struct Instance {
    pub prefab: String,
    /// Those that it overrides.
    pub defaults: Map<String, Json>,
    /// By their components' names.
    pub components: BTreeMap<String, NodeId>,
}
