//! A state tree as it is written in JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::value::ValueType;
use crate::scene::text::literal::{Literal, distinct, is_default};

/// States that drive any number of nodes. The tree is its own root state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a state tree object")]
pub(in crate::scene) struct StateTree {
    /// The data that each node must give it, with their types.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "distinct")]
    pub requires: BTreeMap<String, ValueType>,
    /// The data that a node may give it, with the values that hold otherwise.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "distinct")]
    pub defaults: BTreeMap<String, Literal>,
    #[serde(skip_serializing_if = "is_default")]
    pub evaluators: Vec<Call>,
    #[serde(skip_serializing_if = "is_default")]
    pub tasks: Vec<Call>,
    #[serde(skip_serializing_if = "is_default")]
    pub transitions: Vec<Transition>,
    #[serde(skip_serializing_if = "is_default")]
    pub states: Vec<State>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a state object")]
pub(in crate::scene) struct State {
    pub name: String,
    /// All must hold for it to be entered.
    #[serde(default, skip_serializing_if = "is_default")]
    pub when: Vec<Condition>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tasks: Vec<Call>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub transitions: Vec<Transition>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub states: Vec<State>,
}

/// A task or an evaluator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a task object")]
pub(in crate::scene) struct Call {
    #[serde(rename = "type")]
    pub kind: String,
    /// For binding to its outputs; its type by default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Values, or bindings: "$self", "$datum" or "$name.output".
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "distinct")]
    pub inputs: BTreeMap<String, Literal>,
}

pub(in crate::scene) type Condition = (Literal, Comparison, Literal);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(in crate::scene) enum Comparison {
    #[serde(rename = "==")]
    Equal,
    #[serde(rename = "!=")]
    Unequal,
    #[serde(rename = "<")]
    Less,
    #[serde(rename = "<=")]
    AtMost,
    #[serde(rename = ">")]
    Greater,
    #[serde(rename = ">=")]
    AtLeast,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a transition object")]
pub(in crate::scene) struct Transition {
    pub on: Trigger,
    #[serde(default, skip_serializing_if = "is_default")]
    pub event: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub when: Vec<Condition>,
    /// A state's name, "@next", "@root", "@success" or "@failure".
    pub to: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(in crate::scene) enum Trigger {
    Success,
    Failure,
    Completion,
    Event,
    Condition,
}
