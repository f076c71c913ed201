//! What a tree needs to know of a type of task to be checked against it.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::value::{Value, ValueType};

/// How a task, a state or a whole tree stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It goes on.
    Running,
    /// It has done its work.
    Succeeded,
    /// It cannot.
    Failed,
}

pub(in crate::scene) struct Signature {
    pub(super) name: String,
    pub(super) is_evaluator: bool,
    pub(super) inputs: Vec<Input>,
    pub(super) outputs: Vec<(String, ValueType)>,
    /// What makes its tasks. They are handed the scene, so the scene holds this without knowing its type.
    pub(super) factory: Box<dyn Any + Send + Sync>,
}

pub(super) struct Input {
    pub name: String,
    pub value_type: ValueType,
    pub fallback: Fallback,
}

pub(super) enum Fallback {
    None,
    Value(Value),
    OwnNode,
}

/// By whether they are evaluators, and by name.
#[derive(Clone, Default)]
pub(in crate::scene) struct Signatures(pub(super) BTreeMap<(bool, String), Arc<Signature>>);

impl Signatures {
    pub fn add(&mut self, kind: Signature) {
        self.0.insert((kind.is_evaluator, kind.name.clone()), kind.into());
    }
}

impl Status {
    /// Of a task that tells whether it is done. `None` is a failure.
    pub(super) fn of(is_done: Option<bool>) -> Self {
        is_done.map_or(Self::Failed, |is_done| if is_done { Self::Succeeded } else { Self::Running })
    }
}
