//! One entity's way through a state tree.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::definition::{Comparison, Trigger};
use super::signature::Status;
use super::task::{self, StateTask, TaskContext};
use super::tree::{Call, Condition, Destination, ROOT, Source, Tree};
use super::value::Value;
use crate::scene::core::id::NodeId;
use crate::scene::store::Scene;

pub(super) struct Runner {
    tree: Arc<Tree>,
    pub(super) status: Status,
    evaluators: Vec<Working>,
    /// From the root to a leaf: each state and its tasks.
    active: Vec<(usize, Vec<Working>)>,
}

struct Working {
    task: Box<dyn StateTask>,
    outputs: Vec<Value>,
}

/// What is the same for all that runs in one tick of one entity.
pub(super) struct Turn<'a> {
    pub scene: &'a mut Scene,
    pub entity: NodeId,
    pub time_step: f64,
    pub data: BTreeMap<String, Value>,
    pub events: Vec<String>,
}

impl Working {
    fn of(call: &Call) -> Self {
        Self {
            task: task::create(&call.kind),
            outputs: call.kind.outputs.iter().map(|(_, value_type)| value_type.blank()).collect(),
        }
    }
}

impl Runner {
    /// Runs the evaluators once with no time passing, and enters the first leaf that can be selected. With none, the tree has failed.
    pub(super) fn start(tree: Arc<Tree>, turn: &mut Turn) -> Self {
        let mut runner = Self {
            evaluators: tree.evaluators.iter().map(Working::of).collect(),
            tree,
            status: Status::Running,
            active: Vec::new(),
        };
        let time_step = std::mem::take(&mut turn.time_step);
        for index in 0..runner.evaluators.len() {
            runner.invoke(None, index, turn, |task, context| {
                task.enter(context);
                task.tick(context)
            });
        }
        if !runner.go_to(Destination::State(ROOT), usize::MAX, turn) {
            runner.go_to(Destination::End(Status::Failed), 0, turn);
        }
        turn.time_step = time_step;
        runner
    }

    pub(super) fn state_names(&self) -> impl Iterator<Item = &str> {
        self.active.iter().skip(1).map(|(state, _)| self.tree.states[*state].name.as_str())
    }

    pub(super) fn tick(&mut self, turn: &mut Turn) {
        if self.status != Status::Running {
            return;
        }
        (0..self.evaluators.len())
            .for_each(|index| _ = self.invoke(None, index, turn, |task, context| task.tick(context)));
        // The outcome, and the shallowest state that has a task that is over.
        let (mut outcome, mut spent) = (Status::Running, usize::MAX);
        for (depth, index) in self.tasks_from(0) {
            let status = self.invoke(Some(depth), index, turn, |task, context| task.tick(context));
            if status != Status::Running {
                (outcome, spent) = (status, spent.min(depth));
            }
            if status == Status::Failed {
                break;
            }
        }
        if outcome != Status::Running {
            for (depth, index) in self.tasks_from(0).into_iter().rev() {
                self.invoke(Some(depth), index, turn, |task, context| task.state_completed(context, outcome));
            }
        }
        if !self.try_transitions(outcome, spent, turn)
            && outcome != Status::Running
            && !self.go_to(Destination::State(ROOT), 0, turn)
        {
            self.go_to(Destination::End(Status::Failed), 0, turn);
        }
    }

    /// From the leaf to the root, the first that fires and whose destination can be entered.
    fn try_transitions(&mut self, outcome: Status, spent: usize, turn: &mut Turn) -> bool {
        let tree = self.tree.clone();
        for depth in (0..self.active.len()).rev() {
            for transition in &tree.states[self.active[depth].0].transitions {
                let fires = match transition.trigger {
                    Trigger::Success => outcome == Status::Succeeded,
                    Trigger::Failure => outcome == Status::Failed,
                    Trigger::Completion => outcome != Status::Running,
                    Trigger::Event => transition.event.as_ref().is_some_and(|event| turn.events.contains(event)),
                    Trigger::Condition => true,
                };
                if fires
                    && self.all_hold(&transition.conditions, Some(depth), turn)
                    && self.go_to(transition.destination, spent, turn)
                {
                    return true;
                }
            }
        }
        false
    }

    /// Tells whether it could. The destination's active ancestors go on, unless they are at the depth `spent` or below it.
    fn go_to(&mut self, destination: Destination, spent: usize, turn: &mut Turn) -> bool {
        let (tree, mut path, mut kept) = (self.tree.clone(), Vec::new(), 0);
        if let Destination::State(state) = destination {
            path.extend(std::iter::successors(tree.states[state].parent, |&state| tree.states[state].parent));
            path.reverse();
            kept = path.iter().zip(&self.active).take_while(|(state, active)| **state == active.0).count().min(spent);
            let may_enter = path[kept..].iter().all(|&state| self.all_hold(&tree.states[state].conditions, None, turn));
            if !may_enter || !self.select(state, &mut path, turn) {
                return false;
            }
        }
        self.tasks_from(kept)
            .into_iter()
            .rev()
            .for_each(|(depth, index)| self.invoke(Some(depth), index, turn, |task, context| task.exit(context)));
        self.active.truncate(kept);
        self.active.extend(
            path[kept..].iter().map(|&state| (state, tree.states[state].tasks.iter().map(Working::of).collect())),
        );
        self.tasks_from(kept)
            .into_iter()
            .for_each(|(depth, index)| self.invoke(Some(depth), index, turn, |task, context| task.enter(context)));
        if let Destination::End(status) = destination {
            (0..self.evaluators.len())
                .rev()
                .for_each(|index| self.invoke(None, index, turn, |task, context| task.exit(context)));
            self.status = status;
        }
        true
    }

    /// Adds the way from a state to the first leaf below it whose conditions all hold.
    fn select(&self, number: usize, path: &mut Vec<usize>, turn: &Turn) -> bool {
        let state = &self.tree.states[number];
        path.push(number);
        let is_selected = self.all_hold(&state.conditions, None, turn)
            && (state.children.is_empty() || state.children.iter().any(|&child| self.select(child, path, turn)));
        path.pop_if(|_| !is_selected);
        is_selected
    }

    /// The depth and the place of each task of the active states from a depth on.
    fn tasks_from(&self, first: usize) -> Vec<(usize, usize)> {
        (first..self.active.len())
            .flat_map(|depth| (0..self.active[depth].1.len()).map(move |index| (depth, index)))
            .collect()
    }

    fn all_hold(&self, conditions: &[Condition], depth: Option<usize>, turn: &Turn) -> bool {
        conditions.iter().all(|(left, comparison, right)| {
            match (self.read(left, depth, turn), comparison, self.read(right, depth, turn)) {
                (left, Comparison::Equal, right) => left == right,
                (left, Comparison::Unequal, right) => left != right,
                (Value::Number(left), Comparison::Less, Value::Number(right)) => left < right,
                (Value::Number(left), Comparison::AtMost, Value::Number(right)) => left <= right,
                (Value::Number(left), Comparison::Greater, Value::Number(right)) => left > right,
                (Value::Number(left), Comparison::AtLeast, Value::Number(right)) => left >= right,
                _ => false,
            }
        })
    }

    /// Only what belongs to an active state, which `depth` names, is bound to a task.
    fn read(&self, source: &Source, depth: Option<usize>, turn: &Turn) -> Value {
        let value = match source {
            Source::Value(value) => Some(value),
            Source::OwnNode => return turn.entity.into(),
            Source::Datum(name) => turn.data.get(name).or(self.tree.data[name].1.as_ref()),
            Source::Evaluator(index, output) => Some(&self.evaluators[*index].outputs[*output]),
            Source::Task(index, output) => depth.map(|depth| &self.active[depth].1[*index].outputs[*output]),
        };
        value.cloned().unwrap_or(Value::Node(None))
    }

    /// Calls a task of the state at `depth`, or an evaluator, with its inputs as they are now.
    fn invoke<T>(
        &mut self,
        depth: Option<usize>,
        index: usize,
        turn: &mut Turn,
        action: impl FnOnce(&mut dyn StateTask, &mut TaskContext) -> T,
    ) -> T {
        let call = &depth.map_or(&self.tree.evaluators, |depth| &self.tree.states[self.active[depth].0].tasks)[index];
        let inputs = call.inputs.iter().map(|source| self.read(source, depth, turn)).collect();
        let Working { task, outputs } =
            &mut depth.map_or(&mut self.evaluators, |depth| &mut self.active[depth].1)[index];
        action(
            task.as_mut(),
            &mut TaskContext {
                scene: turn.scene,
                entity: turn.entity,
                time_step: turn.time_step,
                kind: &call.kind,
                inputs,
                outputs,
            },
        )
    }
}
