//! What a task is to its tree, be it built in or the host's.

use glam::DVec3;

use super::signature::{Fallback, Input, Signature, Status};
use super::value::{Value, ValueType};
use crate::scene::core::id::NodeId;
use crate::scene::store::Scene;

/// A task or an evaluator at work for one entity. A new one is made each time that its state is entered.
pub trait StateTask: Send + Sync {
    /// Its state has been entered. Parents come before their children.
    fn enter(&mut self, _context: &mut TaskContext) {}

    /// Its work for one tick. An evaluator's status is not looked at.
    fn tick(&mut self, context: &mut TaskContext) -> Status;

    /// Some task of an active state has succeeded or failed, and transitions are about to be tried. Children come before their parents.
    fn state_completed(&mut self, _context: &mut TaskContext, _status: Status) {}

    /// Its state is being left. Children come before their parents. If the behaviour is restarted or removed, it is just dropped.
    fn exit(&mut self, _context: &mut TaskContext) {}
}

impl<F: FnMut(&mut TaskContext) -> Status + Send + Sync> StateTask for F {
    fn tick(&mut self, context: &mut TaskContext) -> Status {
        self(context)
    }
}

/// A type of task or evaluator: its name in state trees, its inputs and outputs, and how to make one.
pub struct TaskKind(pub(super) Signature);

type Factory = Box<dyn Fn() -> Box<dyn StateTask> + Send + Sync>;

/// A new task of a type.
pub(super) fn create(kind: &Signature) -> Box<dyn StateTask> {
    kind.factory.downcast_ref::<Factory>().expect("only `TaskKind::task` makes signatures")()
}

impl std::fmt::Debug for TaskKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("TaskKind").field("name", &self.0.name).finish_non_exhaustive()
    }
}

impl TaskKind {
    /// A type of task.
    pub fn task<T: StateTask + 'static>(name: &str, create: impl Fn() -> T + Send + Sync + 'static) -> Self {
        let factory: Factory = Box::new(move || Box::new(create()));
        Self(Signature {
            name: name.to_owned(),
            is_evaluator: false,
            inputs: Vec::new(),
            outputs: Vec::new(),
            factory: Box::new(factory),
        })
    }

    /// A type of evaluator: it runs in every tick before all tasks, to give them outputs.
    pub fn evaluator<T: StateTask + 'static>(name: &str, create: impl Fn() -> T + Send + Sync + 'static) -> Self {
        Self(Signature { is_evaluator: true, ..Self::task(name, create).0 })
    }

    /// With an input that a tree must bind.
    pub fn input(self, name: &str, value_type: ValueType) -> Self {
        self.with_input(name, value_type, Fallback::None)
    }

    /// With an input that has this value unless a tree binds it.
    pub fn input_or(self, name: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        self.with_input(name, value.value_type(), Fallback::Value(value))
    }

    /// With an output.
    pub fn output(mut self, name: &str, value_type: ValueType) -> Self {
        self.0.outputs.push((name.to_owned(), value_type));
        self
    }

    pub(super) fn with_input(mut self, name: &str, value_type: ValueType, fallback: Fallback) -> Self {
        self.0.inputs.push(Input { name: name.to_owned(), value_type, fallback });
        self
    }
}

/// What a task works with. Asking for an input that its [`TaskKind`] does not have gives nothing.
#[non_exhaustive]
pub struct TaskContext<'a> {
    /// The scene, to look at and to change.
    pub scene: &'a mut Scene,
    /// The node whose behaviour this is.
    pub entity: NodeId,
    /// The seconds that this tick plays.
    pub time_step: f64,
    pub(super) kind: &'a Signature,
    pub(super) inputs: Vec<Value>,
    pub(super) outputs: &'a mut [Value],
}

impl std::fmt::Debug for TaskContext<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("TaskContext")
            .field("entity", &self.entity)
            .field("inputs", &self.inputs)
            .finish_non_exhaustive()
    }
}

impl TaskContext<'_> {
    /// An input as it is bound now.
    pub fn input(&self, name: &str) -> Option<&Value> {
        self.inputs.get(self.kind.inputs.iter().position(|input| input.name == name)?)
    }

    pub(super) fn is_set(&self, name: &str) -> bool {
        self.input(name) == Some(&Value::Bool(true))
    }

    /// An input that is a number.
    pub fn number(&self, name: &str) -> Option<f64> {
        if let Value::Number(number) = self.input(name)? { Some(*number) } else { None }
    }

    /// An input that is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        if let Value::Text(text) = self.input(name)? { Some(text) } else { None }
    }

    /// An input that is a node, if that still exists.
    pub fn node(&self, name: &str) -> Option<NodeId> {
        if let Value::Node(node) = self.input(name)? {
            node.filter(|&node| self.scene.node(node).is_some())
        } else {
            None
        }
    }

    /// An input that is a point, or the origin of one that is a node.
    pub fn place(&self, name: &str) -> Option<DVec3> {
        if let Value::Point(point) = self.input(name)? {
            Some(*point)
        } else {
            Some(self.scene.world_transform(self.node(name)?)?.translation)
        }
    }

    /// Sets an output, and tells whether the task has one of this name and type.
    pub fn set_output(&mut self, name: &str, value: impl Into<Value>) -> bool {
        let value = value.into();
        let place = self
            .kind
            .outputs
            .iter()
            .position(|(output, value_type)| output == name && value_type.accepts(value.value_type()));
        place.map(|place| self.outputs[place] = value).is_some()
    }
}
