//! State trees: nested states whose tasks drive nodes.

pub(super) mod behavior;
pub(super) mod built_in;
pub(super) mod definition;
mod motion;
mod runner;
pub(super) mod signature;
mod task;
pub(super) mod tree;
pub(super) mod value;

pub use behavior::Behavior;
use runner::{Runner, Turn};
pub use signature::Status;
pub use task::{StateTask, TaskContext, TaskKind};
use tree::Tree;
pub use value::{Value, ValueType};

use super::core::id::NodeId;
use super::store::Scene;
use super::text::from_json;
use crate::error::{Result, ensure, fault};

impl Scene {
    /// Lets the trees that are added or read from now on use a task or an evaluator of the host's.
    pub fn add_task_kind(&mut self, kind: TaskKind) {
        self.task_kinds.add(kind.0);
    }

    /// Adds a state tree, written as in a scene file, and checks all its names and bindings.
    pub fn add_state_tree(&mut self, name: &str, definition: serde_json::Value) -> Result<()> {
        ensure!(!self.catalog.state_trees.contains_key(name), "there is a state tree named {name:?} already");
        let tree = self.compile_tree(name, definition)?;
        self.catalog_mut().state_trees.insert(name.to_owned(), tree.into());
        Ok(())
    }

    /// Puts another state tree in the place of one. The behaviours that run it start anew, and their data must suit it.
    pub fn replace_state_tree(&mut self, name: &str, definition: serde_json::Value) -> Result<()> {
        self.check_own_tree(name)?;
        let tree = self.compile_tree(name, definition)?;
        for (id, behavior) in self.behaviors_of(name) {
            behavior.check(&tree, |_| true).map_err(|fault| fault.at(self.label(id)))?;
        }
        self.change_catalog(|catalog| _ = catalog.state_trees.insert(name.to_owned(), tree.into()));
        Ok(())
    }

    /// Removes a state tree. It is an error while a node's behaviour names it, or if it belongs to a prefab.
    pub fn remove_state_tree(&mut self, name: &str) -> Result<()> {
        self.check_own_tree(name)?;
        if let Some((id, _)) = self.behaviors_of(name).next() {
            return Err(fault!("{} still runs the state tree {name:?}", self.label(id)).into());
        }
        self.catalog_mut().state_trees.remove(name);
        Ok(())
    }

    fn compile_tree(&self, name: &str, definition: serde_json::Value) -> Result<Tree> {
        let tree = from_json(definition).and_then(|definition| Tree::new(&definition, &self.task_kinds));
        Ok(tree.map_err(|fault| fault.at(format_args!("state tree {name:?}")))?)
    }

    fn check_own_tree(&self, name: &str) -> Result<()> {
        ensure!(self.catalog.state_tree(name)?.definition.is_some(), "the state tree {name:?} belongs to a prefab");
        Ok(())
    }

    fn behaviors_of(&self, tree: &str) -> impl Iterator<Item = (NodeId, &Behavior)> {
        let all = self.active.iter().filter_map(|&id| Some((id, self.node(id)?.behavior.as_deref()?)));
        all.filter(move |(_, behavior)| behavior.tree == tree)
    }

    /// The names of all state trees, in order. Those of a prefab are its name, a slash and their own.
    pub fn state_trees(&self) -> impl Iterator<Item = &str> {
        self.catalog.state_trees.keys().map(String::as_str)
    }

    /// Gives a node's behaviour an event, which its transitions see in its next tick and no later one.
    pub fn send_event(&mut self, id: NodeId, event: &str) -> Result<()> {
        ensure!(self.entry(id)?.record.node.behavior.is_some(), "{} has no behaviour", self.label(id));
        let events = self.events.entry(id).or_default();
        if !events.iter().any(|known| known == event) {
            events.push(event.to_owned());
        }
        Ok(())
    }

    /// How a node's tree stands, once it has started.
    pub fn behavior_status(&self, id: NodeId) -> Option<Status> {
        Some(self.runner(id)?.status)
    }

    /// The names of a node's active states, outermost first.
    pub fn active_states(&self, id: NodeId) -> Vec<&str> {
        self.runner(id).into_iter().flat_map(Runner::state_names).collect()
    }

    fn runner(&self, id: NodeId) -> Option<&Runner> {
        self.runners.get(&id)?.downcast_ref()
    }

    pub(super) fn run_behavior(&mut self, entity: NodeId, time_step: f64) {
        let Some(Behavior { tree: name, data }) = self.node(entity).and_then(|node| node.behavior.as_deref()).cloned()
        else {
            return;
        };
        let Some(tree) = self.catalog.state_trees.get(&name).cloned() else { return };
        // Out of the scene while it runs, since its tasks may change anything there.
        let runner = self.runners.remove(&entity).and_then(|runner| runner.downcast::<Runner>().ok());
        let events = self.events.remove(&entity).unwrap_or_default();
        let mut turn = Turn { scene: self, entity, time_step, data, events };
        let mut runner = runner.unwrap_or_else(|| Runner::start(tree.clone(), &mut turn).into());
        runner.tick(&mut turn);
        let now = self.node(entity).and_then(|node| self.catalog.state_trees.get(&node.behavior.as_ref()?.tree));
        if now.is_some_and(|now| std::sync::Arc::ptr_eq(now, &tree)) {
            self.runners.insert(entity, runner);
        }
    }
}
