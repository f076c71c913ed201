//! A state tree whose names and bindings have been checked and turned into numbers.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::definition::{self, Comparison, Trigger};
use super::signature::{Fallback, Signature, Signatures, Status};
use super::value::{Value, ValueType};
use crate::error::{Fault, ensure, fault};
use crate::scene::text::literal::Literal;
use crate::scene::text::unknown;

pub(super) const ROOT: usize = 0;

pub(in crate::scene) struct Tree {
    /// What is saved. None for one that belongs to a prefab.
    pub definition: Option<definition::StateTree>,
    /// Each datum's type, and its value if a node need not give one.
    pub(super) data: BTreeMap<String, (ValueType, Option<Value>)>,
    pub(super) evaluators: Vec<Call>,
    /// Parents before their children.
    pub(super) states: Vec<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub name: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub conditions: Vec<Condition>,
    pub tasks: Vec<Call>,
    pub transitions: Vec<Transition>,
}

pub(super) struct Call {
    name: String,
    pub kind: Arc<Signature>,
    pub inputs: Vec<Source>,
}

pub(super) enum Source {
    Value(Value),
    OwnNode,
    Datum(String),
    /// Which one, and which of its outputs.
    Evaluator(usize, usize),
    /// The same, within the state.
    Task(usize, usize),
}

pub(super) type Condition = (Source, Comparison, Source);

pub(super) struct Transition {
    pub trigger: Trigger,
    pub event: Option<String>,
    pub conditions: Vec<Condition>,
    pub destination: Destination,
}

#[derive(Clone, Copy)]
pub(super) enum Destination {
    State(usize),
    End(Status),
}

impl Tree {
    pub fn new(definition: &definition::StateTree, kinds: &Signatures) -> Result<Self, Fault> {
        let mut data: BTreeMap<_, _> =
            definition.requires.iter().map(|(name, &value_type)| (name.clone(), (value_type, None))).collect();
        for (name, literal) in &definition.defaults {
            let value = constant(literal).map_err(|fault| fault.at(format_args!("default {name:?}")))?;
            ensure!(
                data.insert(name.clone(), (value.value_type(), Some(value))).is_none(),
                "{name:?} is both required and has a default"
            );
        }
        if let Some(name) = data.keys().find(|name| *name == "self" || name.contains('.')) {
            return Err(fault!("no datum may be named {name:?}"));
        }
        let mut tree = Self { definition: Some(definition.clone()), data, evaluators: Vec::new(), states: Vec::new() };
        for (index, call) in definition.evaluators.iter().enumerate() {
            let call =
                tree.call(call, kinds, true, &[]).map_err(|fault| fault.at(format_args!("evaluator {index}")))?;
            tree.evaluators.push(call);
        }

        let definition::StateTree { tasks, transitions, states, .. } = definition.clone();
        let root = definition::State { name: "@root".to_owned(), when: Vec::new(), tasks, transitions, states };
        let (mut pending, mut sources, mut numbers) = (vec![(&root, None)], Vec::new(), BTreeMap::new());
        while let Some((state, parent)) = pending.pop() {
            let (number, name) = (sources.len(), &state.name);
            ensure!(
                parent.is_none() || !name.starts_with('@'),
                "the state {name:?} starts with @, which is kept for destinations"
            );
            ensure!(numbers.insert(name.clone(), number).is_none(), "two states are named {name:?}");
            parent.into_iter().for_each(|parent: usize| tree.states[parent].children.push(number));
            tree.states.push(State { name: name.clone(), parent, ..State::default() });
            pending.extend(state.states.iter().rev().map(|child| (child, Some(number))));
            sources.push(state);
        }
        for (number, source) in sources.into_iter().enumerate() {
            tree.fill(number, source, kinds, &numbers)
                .map_err(|fault| fault.at(format_args!("state {:?}", source.name)))?;
        }
        Ok(tree)
    }

    fn fill(
        &mut self,
        number: usize,
        source: &definition::State,
        kinds: &Signatures,
        numbers: &BTreeMap<String, usize>,
    ) -> Result<(), Fault> {
        let mut tasks = Vec::new();
        for (index, call) in source.tasks.iter().enumerate() {
            tasks.push(self.call(call, kinds, false, &tasks).map_err(|fault| fault.at(format_args!("task {index}")))?);
        }
        let transitions = source.transitions.iter().enumerate().map(|(index, transition)| {
            self.transition(number, transition, &tasks, numbers)
                .map_err(|fault| fault.at(format_args!("transition {index}")))
        });
        let (transitions, conditions) = (transitions.collect::<Result<_, _>>()?, self.conditions(&source.when, &[])?);
        let state = &mut self.states[number];
        (state.conditions, state.tasks, state.transitions) = (conditions, tasks, transitions);
        Ok(())
    }

    fn transition(
        &self,
        from: usize,
        source: &definition::Transition,
        tasks: &[Call],
        numbers: &BTreeMap<String, usize>,
    ) -> Result<Transition, Fault> {
        ensure!(
            source.event.is_some() == (source.on == Trigger::Event),
            "it must name an event if, and only if, it is on one"
        );
        ensure!(
            source.on != Trigger::Condition || !source.when.is_empty(),
            "it is on a condition, and has no \"when\""
        );
        let destination = match source.to.as_str() {
            "@success" => Destination::End(Status::Succeeded),
            "@failure" => Destination::End(Status::Failed),
            "@next" => {
                let mut siblings = self.states[from].parent.iter().flat_map(|&parent| &self.states[parent].children);
                Destination::State(
                    *siblings.find(|&&sibling| sibling > from).ok_or_else(|| fault!("no state comes next"))?,
                )
            }
            name => Destination::State(*numbers.get(name).ok_or_else(|| unknown("state", name, numbers.keys()))?),
        };
        Ok(Transition {
            trigger: source.on,
            event: source.event.clone(),
            conditions: self.conditions(&source.when, tasks)?,
            destination,
        })
    }

    fn conditions(&self, sources: &[definition::Condition], tasks: &[Call]) -> Result<Vec<Condition>, Fault> {
        let condition = |(left, comparison, right): &definition::Condition| {
            let ((left, left_type), (right, right_type)) = (self.source(left, tasks)?, self.source(right, tasks)?);
            ensure!(
                left_type.accepts(right_type) || right_type.accepts(left_type),
                "it compares a {left_type} with a {right_type}"
            );
            ensure!(
                left_type == ValueType::Number || matches!(comparison, Comparison::Equal | Comparison::Unequal),
                "only numbers have an order"
            );
            Ok((left, *comparison, right))
        };
        sources
            .iter()
            .enumerate()
            .map(|(index, source)| {
                condition(source).map_err(|fault: Fault| fault.at(format_args!("condition {index}")))
            })
            .collect()
    }

    fn call(
        &self,
        source: &definition::Call,
        kinds: &Signatures,
        is_evaluator: bool,
        earlier: &[Call],
    ) -> Result<Call, Fault> {
        let kind = kinds.0.get(&(is_evaluator, source.kind.clone())).ok_or_else(|| {
            let names = kinds.0.keys().filter(|key| key.0 == is_evaluator).map(|key| &key.1);
            unknown(if is_evaluator { "type of evaluator" } else { "type of task" }, &source.kind, names)
        })?;
        if let Some(name) = source.inputs.keys().find(|name| kind.inputs.iter().all(|input| input.name != **name)) {
            return Err(unknown("input", name, kind.inputs.iter().map(|input| &input.name)));
        }
        let inputs = kind.inputs.iter().map(|input| {
            let bound = match (source.inputs.get(&input.name), &input.fallback) {
                (Some(literal), _) => self.source(literal, earlier).and_then(|(source, value_type)| {
                    ensure!(
                        input.value_type.accepts(value_type),
                        "it needs a {}, and is bound to a {value_type}",
                        input.value_type
                    );
                    Ok(source)
                }),
                (None, Fallback::Value(value)) => Ok(Source::Value(value.clone())),
                (None, Fallback::OwnNode) => Ok(Source::OwnNode),
                (None, Fallback::None) => Err(fault!("it needs a {}, and is not bound", input.value_type)),
            };
            bound.map_err(|fault| fault.at(format_args!("input {:?}", input.name)))
        });
        Ok(Call {
            name: source.name.clone().unwrap_or_else(|| kind.name.clone()),
            kind: kind.clone(),
            inputs: inputs.collect::<Result<_, _>>()?,
        })
    }

    /// `tasks` are those whose outputs it may name.
    fn source(&self, literal: &Literal, tasks: &[Call]) -> Result<(Source, ValueType), Fault> {
        let given = |value: Value| Ok((Source::Value(value.clone()), value.value_type()));
        let binding = match literal {
            Literal::Text(text) if text.starts_with("$$") => return given(text[1..].into()),
            Literal::Text(text) if text.starts_with('$') => &text[1..],
            _ => return given(constant(literal)?),
        };
        let Some((name, output)) = binding.rsplit_once('.') else {
            let datum = self.data.get(binding).map(|(value_type, _)| (Source::Datum(binding.to_owned()), *value_type));
            let own = (binding == "self").then_some((Source::OwnNode, ValueType::Node));
            return own.or(datum).ok_or_else(|| unknown("datum", binding, self.data.keys()));
        };
        let calls = || self.evaluators.iter().chain(tasks);
        let mut named = calls().enumerate().filter(|(_, call)| call.name == name);
        let (index, call) = named
            .next()
            .ok_or_else(|| unknown("evaluator or earlier task of this state", name, calls().map(|call| &call.name)))?;
        ensure!(named.next().is_none(), "two tasks or evaluators are named {name:?}");
        let outputs = &call.kind.outputs;
        let output = outputs
            .iter()
            .position(|(name, _)| name == output)
            .ok_or_else(|| unknown("output", output, outputs.iter().map(|output| &output.0)))?;
        let source = index
            .checked_sub(self.evaluators.len())
            .map_or(Source::Evaluator(index, output), |task| Source::Task(task, output));
        Ok((source, outputs[output].1))
    }
}

fn constant(literal: &Literal) -> Result<Value, Fault> {
    literal.value(|_| Err(fault!("a tree is shared, so it names nodes only through the data that it requires")))
}
