//! naga does not check that all lanes reach a barrier, and a shader in which they may not hangs a GPU.

use naga::{Expression, Function, Handle, Module, Statement};
use rayon::prelude::*;

use super::shaders::{programs, validated, variants};
use crate::render::passes::persistent_cull;

fn blocks(statement: &Statement) -> Vec<&naga::Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    }
}

fn waits(module: &Module, statement: &Statement) -> bool {
    match statement {
        Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. } => true,
        Statement::Call { function, .. } => module.functions[*function].body.iter().any(|inner| waits(module, inner)),
        _ => blocks(statement).into_iter().flat_map(|block| block.iter()).any(|inner| waits(module, inner)),
    }
}

/// Only what is made of constants and of `workgroupUniformLoad` counts.
fn is_uniform(function: &Function, value: Handle<Expression>) -> bool {
    match function.expressions[value] {
        Expression::Literal(_) | Expression::Constant(_) | Expression::WorkGroupUniformLoadResult { .. } => true,
        Expression::AccessIndex { base, .. } => is_uniform(function, base),
        Expression::Binary { left, right, .. } => is_uniform(function, left) && is_uniform(function, right),
        _ => false,
    }
}

/// What a statement may do without parting the lanes for good.
#[derive(Clone, Copy)]
struct Place {
    is_divergent: bool,
    barrier_follows: bool,
    loop_has_barrier: bool,
}

fn is_safe(module: &Module, function: &Function, block: &[Statement], place: Place) -> bool {
    block.iter().enumerate().all(|(index, statement)| {
        let mut inner = place;
        inner.barrier_follows |= block[index + 1..].iter().any(|later| waits(module, later));
        match *statement {
            Statement::If { condition: choice, .. } | Statement::Switch { selector: choice, .. } => {
                inner.is_divergent |= !is_uniform(function, choice)
            }
            Statement::Loop { .. } => {
                inner.loop_has_barrier = waits(module, statement);
                inner.barrier_follows |= inner.loop_has_barrier;
            }
            Statement::Return { .. } if place.is_divergent => return !inner.barrier_follows,
            Statement::Break | Statement::Continue if place.is_divergent => return !place.loop_has_barrier,
            _ => {}
        }
        !(inner.is_divergent && waits(module, statement))
            && blocks(statement).into_iter().all(|block| is_safe(module, function, block, inner))
    })
}

fn all_lanes_reach_every_barrier(source: &str) -> bool {
    let (module, _) = validated(source, true);
    let mut functions = module
        .functions
        .iter()
        .map(|(_, function)| function)
        .chain(module.entry_points.iter().map(|entry| &entry.function));
    functions.all(|function| {
        is_safe(
            &module,
            function,
            &function.body,
            Place { is_divergent: false, barrier_follows: false, loop_has_barrier: false },
        )
    })
}

#[test]
fn no_shader_has_a_divergent_barrier() {
    for program in programs() {
        variants(program).into_par_iter().for_each(|variant| {
            assert!(all_lanes_reach_every_barrier(&program.source(variant)), "{} {variant:?}", program.entry);
        });
    }
    let source = persistent_cull::PROGRAM.source(variants(&persistent_cull::PROGRAM)[0]);
    assert!(!all_lanes_reach_every_barrier(&source.replace("workgroupUniformLoad(&decision)", "decision")));
    assert!(!all_lanes_reach_every_barrier(&source.replace("if work.what == STOP", "if steps == STOP")));
}
