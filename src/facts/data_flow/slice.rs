//! The assignments that a function's result depends on.

use super::Output;
use super::operations::{Chain, Chains, bound_value};
use super::updates::{calls_in_place, changed_by, fillings, update_of};
use crate::facts::prelude::*;
use crate::facts::returns::is_value;
use std::collections::BinaryHeap;

const FARTHEST: u8 = 2;
/// Past this many assignments to a variable, those of constants are a table rather than a computation.
const MOST_ARMS: usize = 6;

pub struct Assignment<'c> {
    pub value: ExprId,
    /// Of its statement.
    pub span: Span,
    pub output: Output,
    pub chain: Chain<'c>,
    /// The values of the assignments whose variables it reads.
    pub reads: Vec<ExprId>,
}

/// In source order, and whether some were left out of the main line, which has up to `most`. What goes into that line
/// from the side is shown only while there is room to spare.
pub fn of_result<'c>(
    cx: &Context<'c>,
    function: SymbolId,
    most: usize,
    is_detailed: bool,
) -> (Vec<Assignment<'c>>, bool) {
    let (module, mut chains, mut shown) = (cx.module, Chains::new(cx, function), 0);
    chains.is_detailed = is_detailed;
    let (mut entered, mut other_arms) = (FxHashMap::default(), FxHashSet::default());
    let filled = grouped(
        fillings(module, function)
            .chain(calls_in_place(module, function))
            .filter_map(|(name, value)| Some((module.as_variable(name)?, value))),
    );
    let ends = results(cx, function, &chains, is_detailed);
    let mut pending: BinaryHeap<_> = ends.keys().map(|&value| (Reverse(0), value)).collect();
    let (mut found, mut seen, mut is_cut) = (Vec::new(), FxHashSet::default(), false);
    while let Some((Reverse(distance), whole)) = pending.pop() {
        if shown >= if distance == 0 { most } else { most * 2 / 3 } {
            is_cut = distance == 0;
            break;
        } else if !seen.insert(whole) || module[module[whole].block].symbol != Some(function) {
            continue;
        }
        let output = ends.get(&whole).or(entered.get(&whole)).cloned().or_else(|| target_of(module, whole));
        let update = update_of(module, whole).filter(|_| matches!(output, Some(Output::Variables(_))));
        let operator = update.and_then(|it| it.strip_suffix('='));
        chains.target = if let Some(Output::Variables(names)) = &output { names.clone() } else { String::new() };
        let is_always_shown = operator.is_some() || other_arms.contains(&whole);
        for value in module.outcomes(whole).into_iter().filter(|&it| {
            (chains.carries(it) || chains.is_inner(it) || makes_something(module, it) || is_always_shown)
                && is_value(module, it)
        }) {
            let chain = operator.map_or_else(|| chains.of(value), |operator| chains.of_update(operator, value));
            let mut reads = Vec::new();
            for &(name, aside) in &chain.inputs {
                for binding in module.reaching(name) {
                    if let Source::Entered(value) = binding.source {
                        entered.insert(value, Output::Variables(module.quote(name)));
                    }
                }
                let bound = module.reaching(name).into_iter().flat_map(|binding| earlier_values(module, binding));
                let bound = bound.collect_vec();
                // A branch that assigns a constant belongs beside those that compute the variable.
                let is_other_arm = |&arm: &ExprId| {
                    let is_beside = |other: ExprId| module.are_exclusive(module[arm].block, module[other].block);
                    module.is_constant(arm)
                        && module.source(arm) != "None"
                        && bound.iter().any(|&other| chains.carries(other) && is_beside(other))
                };
                other_arms.extend(bound.iter().copied().filter(|_| bound.len() <= MOST_ARMS).filter(is_other_arm));
                let is_step =
                    |it: ExprId| chains.carries(it) || update_of(module, it).is_some_and(|it| it.ends_with('='));
                let in_place =
                    module.as_variable(name).and_then(|variable| filled.get(&variable)).into_iter().flatten();
                for earlier in
                    bound.into_iter().chain(in_place.copied().filter(|&it| it < name && is_step(it))).unique()
                {
                    reads.push(earlier);
                    pending.extend((distance + aside <= FARTHEST).then_some((Reverse(distance + aside), earlier)));
                }
            }
            if let Some(mut output) = output.clone() {
                let span = module.statement_of(whole).map_or(module[value].span, |statement| statement.span);
                if let (Output::Variables(names), Some(update)) = (&mut output, update.filter(|_| operator.is_none())) {
                    *names += &format!(" ({update})");
                }
                let says_something = !chain.operations.is_empty() || chain.source.as_ref() != Some(&chains.target);
                shown += usize::from(says_something && !other_arms.contains(&whole));
                found.push(Assignment {
                    value,
                    span: if value == whole { span } else { Span { start: span.start, ..module[value].span } },
                    output,
                    chain,
                    reads,
                });
            }
        }
    }
    // In Rust a call may be both a change in place and the result.
    found.sort_by_key(|assignment| (assignment.value, assignment.output != Output::Result));
    found.dedup_by_key(|assignment| assignment.value);
    (found, is_cut)
}

/// Whether it is a call, other than of an empty collection that is yet to be filled.
fn makes_something(module: &Module, expr: ExprId) -> bool {
    let is_empty = |call: &Call| {
        let name = module.macro_name(call).or(module.last_name(call.callee));
        call.args.is_empty() && matches!(name, Some("vec" | "new" | "list" | "dict" | "set"))
    };
    module.as_call(expr).is_some_and(|call| !is_empty(call))
}

/// The values that a binding is made from: after `x += y`, those of `x` too.
fn earlier_values(module: &Module, binding: &Binding) -> Vec<ExprId> {
    let before = |binding: &&Binding| match binding.source {
        Source::Updated(name) => module.reaching(name).into_iter().rfind(|earlier| earlier.at < binding.at),
        _ => None,
    };
    // In `a, b = b, a` both are assigned at once.
    let whole = |value: ExprId| {
        let is_swap = |&all: &ExprId| module[all].parent.is_none() && matches!(module[all].kind, ExprKind::Sequence(_));
        module[value].parent.filter(is_swap).filter(|_| module.as_variable(value).is_some()).unwrap_or(value)
    };
    successors(Some(binding), before).take(20).filter_map(|it| bound_value(module, it.source)).map(whole).collect()
}

/// What is returned or yielded. Without that, or in detail, also what the function stores, or hands to functions of the repository.
fn results(cx: &Context, function: SymbolId, chains: &Chains, is_detailed: bool) -> IndexMap<ExprId, Output> {
    let (module, symbol) = (cx.module, &cx.module[function]);
    let carries = |(value, _): &(ExprId, Output)| {
        module.outcomes(*value).into_iter().any(|it| chains.carries(it) && is_value(module, it))
    };
    let returned = module.returns(function).filter_map(|(_, value)| Some((value?, Output::Result)));
    let yielded = symbol.expr_ids().filter(|&expr| matches!(module[expr].kind, ExprKind::Yield(_)));
    let given: IndexMap<_, _> = returned.chain(yielded.map(|value| (value, Output::Yielded))).filter(carries).collect();
    if !given.is_empty() && !is_detailed {
        return given;
    }
    let is_own = |callee: &Value| callee.callable().is_some_and(|callee| !cx.index.is_log_wrapper(callee));
    let calls = module.statements_in(symbol.span).iter().filter_map(|statement| match statement.kind {
        StatementKind::Expression(expr) => {
            let call = module.as_call(if let ExprKind::Try(inner) | ExprKind::Await(inner) = module[expr].kind {
                inner
            } else {
                expr
            })?;
            let writes = cx.index.effect_of(cx.file, call).is_some_and(|effect| effect.is_io());
            let is_awaited = is_detailed && matches!(module[expr].kind, ExprKind::Try(_) | ExprKind::Await(_));
            (writes || is_awaited || cx.index.callees(cx.file, call).iter().any(is_own))
                .then_some((expr, Output::Nothing))
        }
        _ => None,
    });
    let stored = module.writes_in(function).iter().filter(|write| module.own_attribute(write.target).is_some());
    let stored = stored.filter_map(|write| Some((write.value?, Output::Variables(module.quote(write.target)))));
    calls.chain(stored).filter(carries).chain(given).collect()
}

/// What `value` is assigned or added to. None for the items of a loop or the subject of a `match`, whose header says it.
fn target_of(module: &Module, value: ExprId) -> Option<Output> {
    if let Some(changed) = changed_by(module, value) {
        return Some(Output::Variables(module.quote(changed)));
    }
    let holder = module[value].parent.and_then(|parent| module.as_call(parent));
    if let Some((object, _)) = holder.and_then(|call| module.as_attribute(call.callee)) {
        return Some(Output::Variables(module.quote(object)));
    }
    let near =
        slice_by_key(&module.writes, (value.get().saturating_sub(32), value.get() + 32), |write| write.target.get());
    if let Ok(write) = near.iter().filter(|write| write.value == Some(value)).exactly_one() {
        return Some(Output::Variables(module.quote(write.target)));
    }
    let statement = module.statement_of(value).filter(|statement| statement.kind == StatementKind::Assignment)?;
    let before = module.one_line(Span { end: module.start_of(value), ..statement.span });
    let targets =
        before.trim_end_matches(['(', ' ']).strip_suffix('=')?.trim_start_matches("let ").trim_start_matches("mut ");
    let names = targets.split_once(": ").filter(|(names, _)| !names.contains('{')).map_or(targets, |(names, _)| names);
    Some(Output::Variables(names.trim().to_owned()))
}
