//! What ties a node to a state tree.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::tree::Tree;
use super::value::Value;
use crate::error::{Fault, ensure};
use crate::scene::core::id::NodeId;
use crate::scene::text::unknown;

/// Makes a node an entity of a state tree. The tree starts at the node's first tick, and not again while it keeps that tree.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Behavior {
    /// The name of one of the scene's trees.
    pub tree: String,
    /// All that the tree requires, and any of its defaults.
    pub data: BTreeMap<String, Value>,
}

impl Behavior {
    /// Without data.
    pub fn new(tree: impl Into<String>) -> Self {
        Self { tree: tree.into(), data: BTreeMap::new() }
    }

    /// With one more datum.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.data.insert(name.to_owned(), value.into());
        self
    }

    pub(in crate::scene) fn check(&self, tree: &Tree, exists: impl Fn(NodeId) -> bool) -> Result<(), Fault> {
        for (name, value) in &self.data {
            let (wanted, _) = tree.data.get(name).ok_or_else(|| unknown("datum", name, tree.data.keys()))?;
            ensure!(
                wanted.accepts(value.value_type()),
                "its datum {name:?} must be a {wanted}, and is a {}",
                value.value_type()
            );
            ensure!(value.is_finite(), "its datum {name:?} is not finite");
            ensure!(
                !matches!(value, Value::Node(Some(node)) if !exists(*node)),
                "its datum {name:?} names a node that does not exist"
            );
        }
        for (name, (wanted, default)) in &tree.data {
            ensure!(
                default.is_some() || self.data.contains_key(name),
                "the state tree {:?} requires the {wanted} {name:?}",
                self.tree
            );
        }
        Ok(())
    }

    /// Makes it name the copies of the nodes that have been copied.
    pub(in crate::scene) fn follow_copies(&mut self, copy_of: impl Fn(NodeId) -> NodeId) {
        for value in self.data.values_mut() {
            if let Value::Node(Some(node)) = value {
                *node = copy_of(*node);
            }
        }
    }

    pub(in crate::scene) fn forget(&mut self, gone: &FxHashSet<NodeId>) {
        for value in self.data.values_mut() {
            if let Value::Node(node) = value {
                node.take_if(|node| gone.contains(node));
            }
        }
    }
}
