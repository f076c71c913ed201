//! All that is saved of a node.

use std::collections::BTreeMap;

use super::core::attachment::Absolute;
use super::core::graph::{self, Hanging};
use super::core::id::NodeId;
use super::core::transform::Transform;
use super::foliage::patch::Patch;
use super::node::Node;
use super::prefab::role::Role;

pub(super) type Entry = graph::Entry<Record>;
pub(super) type Records = graph::Records<Record>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Record {
    pub node: Node,
    pub parent: Option<NodeId>,
    pub socket: String,
    /// What stands on it, by type.
    pub foliage: BTreeMap<String, Patch>,
    pub role: Role,
}

impl Hanging for Record {
    fn parent(&self) -> Option<(NodeId, &str)> {
        Some((self.parent?, &self.socket))
    }

    fn transform(&self) -> Transform {
        self.node.transform
    }

    fn absolute(&self) -> Absolute {
        self.node.absolute
    }

    /// A grid's steps are in the parent's space.
    fn spreads_in_parent(&self) -> bool {
        self.node.repeat.is_some()
    }
}
