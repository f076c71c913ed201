//! State trees: nested states whose tasks drive nodes.

mod built_in;
pub(super) mod definition;
mod runner;
mod task;
mod tree;
mod value;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

pub(super) use runner::Runner;
use runner::Turn;
pub(super) use task::TaskKinds;
pub use task::{StateTask, Status, TaskContext, TaskKind};
pub(super) use tree::Tree;
pub use value::{Value, ValueType};

use super::file::{from_json, unknown};
use super::graph::Scene;
use super::node::NodeId;
use crate::error::{Fault, Result, ensure};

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

    pub(super) fn check(&self, scene: &Scene) -> Result<(), Fault> {
        let trees = &scene.tables.state_trees;
        let tree = trees.get(&self.tree).ok_or_else(|| unknown("state tree", &self.tree, trees.keys()))?;
        for (name, value) in &self.data {
            let (wanted, _) = tree.data.get(name).ok_or_else(|| unknown("datum", name, tree.data.keys()))?;
            ensure!(
                wanted.accepts(value.value_type()),
                "its datum {name:?} must be a {wanted}, and is a {}",
                value.value_type()
            );
            ensure!(value.is_finite(), "its datum {name:?} is not finite");
            ensure!(
                !matches!(value, Value::Node(Some(node)) if scene.node(*node).is_none()),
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

    pub(super) fn forget(&mut self, gone: &FxHashSet<NodeId>) {
        for value in self.data.values_mut() {
            if let Value::Node(node) = value {
                node.take_if(|node| gone.contains(node));
            }
        }
    }
}

impl Scene {
    /// Lets the trees that are added or read from now on use a task or an evaluator of the host's.
    pub fn add_task_kind(&mut self, kind: TaskKind) {
        self.task_kinds.add(kind);
    }

    /// Adds a state tree, written as in a scene file, and checks all its names and bindings.
    pub fn add_state_tree(&mut self, name: &str, definition: serde_json::Value) -> Result<()> {
        ensure!(!self.tables.state_trees.contains_key(name), "there is a state tree named {name:?} already");
        let tree = from_json(definition).and_then(|definition| Tree::new(&definition, &self.task_kinds));
        let tree = tree.map_err(|fault| fault.at(format_args!("state tree {name:?}")))?;
        self.tables_mut().state_trees.insert(name.to_owned(), tree.into());
        Ok(())
    }

    /// The names of all state trees, in order. Those of a prefab are its name, a slash and their own.
    pub fn state_trees(&self) -> impl Iterator<Item = &str> {
        self.tables.state_trees.keys().map(String::as_str)
    }

    /// Gives a node's behaviour an event, which its transitions see in its next tick and no later one.
    pub fn send_event(&mut self, id: NodeId, event: &str) -> Result<()> {
        ensure!(self.entry(id)?.record.node.behavior.is_some(), "{} has no behaviour", self.label(id));
        self.live_mut(id)
            .into_iter()
            .filter(|live| !live.events.iter().any(|known| known == event))
            .for_each(|live| live.events.push(event.to_owned()));
        Ok(())
    }

    /// How a node's tree stands, once it has started.
    pub fn behavior_status(&self, id: NodeId) -> Option<Status> {
        Some(self.live(id)?.runner.as_ref()?.status)
    }

    /// The names of a node's active states, outermost first.
    pub fn active_states(&self, id: NodeId) -> Vec<&str> {
        self.live(id).iter().flat_map(|live| &live.runner).flat_map(Runner::state_names).collect()
    }

    pub(super) fn run_behavior(&mut self, entity: NodeId, time_step: f64) {
        let Some(Behavior { tree: name, data }) = self.node(entity).and_then(|node| node.behavior.as_deref()).cloned()
        else {
            return;
        };
        let (Some(tree), Some(live)) = (self.tables.state_trees.get(&name).cloned(), self.live_mut(entity)) else {
            return;
        };
        // Out of the scene while it runs, since its tasks may change anything there.
        let (runner, events) = (live.runner.take(), std::mem::take(&mut live.events));
        let mut turn = Turn { scene: self, entity, time_step, data, events };
        let mut runner = runner.unwrap_or_else(|| Runner::start(tree, &mut turn));
        runner.tick(&mut turn);
        if self.node(entity).and_then(|node| node.behavior.as_ref()).is_some_and(|behavior| behavior.tree == name) {
            self.live_mut(entity).into_iter().zip([runner]).for_each(|(live, runner)| live.runner = Some(runner));
        }
    }
}
