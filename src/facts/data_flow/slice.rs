//! The assignments that a function's result depends on.

use super::Output;
use super::operations::{Chain, Chains, bound_value};
use crate::facts::prelude::*;
use crate::facts::returns::is_value;
use std::collections::BinaryHeap;

/// The main line of the value is shown up to here.
const MOST_ASSIGNMENTS: usize = 20;
/// What goes into that line from the side is shown while there are fewer than this.
const MOST_WITH_SIDES: usize = 13;
const FARTHEST: u8 = 2;

pub struct Assignment<'c> {
    pub value: ExprId,
    /// Of its statement.
    pub span: Span,
    pub output: Output,
    pub chain: Chain<'c>,
    /// The values of the assignments whose variables it reads.
    pub reads: Vec<ExprId>,
}

/// Each variable that is changed in place, as by `x[k] = v` or `x.append(v)`, with the value that goes into it.
pub fn fillings(module: &Module, function: SymbolId) -> impl Iterator<Item = (ExprId, ExprId)> {
    let is_in_place =
        move |write: &&Write| module.as_variable(write.target).is_none() || module.language == Language::Rust;
    let written = module.writes_in(function).iter().filter(is_in_place);
    let written = written.filter_map(|write| Some((module.chain_root(write.target), write.value?)));
    let added = module.calls_in(function).iter().filter_map(|call| {
        let (object, method) = module.as_attribute(call.callee)?;
        let adds = matches!(method, "append" | "extend" | "update" | "add" | "insert" | "push" | "push_str");
        let is_statement = module.statement_of(call.expr)?.kind == StatementKind::Expression(call.expr);
        Some((module.chain_root(object), call.args.last().filter(|_| adds && is_statement)?.value))
    });
    written.chain(added)
}

/// In source order, and whether some were left out of the main line.
pub fn of_result<'c>(cx: &Context<'c>, function: SymbolId) -> (Vec<Assignment<'c>>, bool) {
    let (module, mut chains, mut shown) = (cx.module, Chains::new(cx, function), 0);
    let filled =
        grouped(fillings(module, function).filter_map(|(name, value)| Some((module.as_variable(name)?, value))));
    let ends = results(cx, function, &chains);
    let mut pending: BinaryHeap<_> = ends.keys().map(|&value| (Reverse(0), value)).collect();
    let (mut found, mut seen, mut is_cut) = (Vec::new(), FxHashSet::default(), false);
    while let Some((Reverse(distance), whole)) = pending.pop() {
        if shown >= if distance == 0 { MOST_ASSIGNMENTS } else { MOST_WITH_SIDES } {
            is_cut = distance == 0;
            break;
        } else if !seen.insert(whole) || module[module[whole].block].symbol != Some(function) {
            continue;
        }
        let output = ends.get(&whole).cloned().or_else(|| target_of(module, whole));
        chains.target = if let Some(Output::Variables(names)) = &output { names.clone() } else { String::new() };
        for value in module
            .outcomes(whole)
            .into_iter()
            .filter(|&it| (chains.carries(it) || module.as_call(it).is_some()) && is_value(module, it))
        {
            let (chain, mut reads) = (chains.of(value), Vec::new());
            for &(name, aside) in &chain.inputs {
                let bound = module.reaching(name).into_iter().flat_map(|binding| earlier_values(module, binding));
                let in_place =
                    module.as_variable(name).and_then(|variable| filled.get(&variable)).into_iter().flatten();
                for earlier in bound.chain(in_place.copied().filter(|&it| it < name && chains.carries(it))) {
                    reads.push(earlier);
                    pending.extend((distance + aside <= FARTHEST).then_some((Reverse(distance + aside), earlier)));
                }
            }
            if let Some(mut output) = output.clone() {
                let span = module.statement_of(whole).map_or(module[value].span, |statement| statement.span);
                if let (Output::Variables(names), Some(update)) = (&mut output, update_of(module, whole)) {
                    *names += &format!(" ({update})");
                }
                shown += usize::from(!chain.operations.is_empty() || chain.source.as_ref() != Some(&chains.target));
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
    found.sort_by_key(|assignment| assignment.value);
    (found, is_cut)
}

/// The values that a binding is made from: after `x += y`, those of `x` too.
fn earlier_values(module: &Module, binding: &Binding) -> Vec<ExprId> {
    let before = |binding: &&Binding| match binding.source {
        Source::Updated(name) => module.reaching(name).into_iter().rfind(|earlier| earlier.at < binding.at),
        _ => None,
    };
    successors(Some(binding), before).take(MOST_ASSIGNMENTS).filter_map(|it| bound_value(module, it.source)).collect()
}

/// What is returned or yielded. Without that, what the function stores, or hands to functions of the repository.
fn results(cx: &Context, function: SymbolId, chains: &Chains) -> IndexMap<ExprId, Output> {
    let (module, symbol) = (cx.module, &cx.module[function]);
    let carries = |(value, _): &(ExprId, Output)| {
        module.outcomes(*value).into_iter().any(|it| chains.carries(it) && is_value(module, it))
    };
    let returned = module.returns(function).filter_map(|(_, value)| Some((value?, Output::Result)));
    let yielded = symbol.expr_ids().filter(|&expr| matches!(module[expr].kind, ExprKind::Yield(_)));
    let given: IndexMap<_, _> = returned.chain(yielded.map(|value| (value, Output::Yielded))).filter(carries).collect();
    if !given.is_empty() {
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
            (writes || cx.index.callees(cx.file, call).iter().any(is_own)).then_some((expr, Output::Nothing))
        }
        _ => None,
    });
    let stored = module.writes_in(function).iter().filter(|write| module.own_attribute(write.target).is_some());
    let stored = stored.filter_map(|write| Some((write.value?, Output::Variables(module.quote(write.target)))));
    calls.chain(stored).filter(carries).collect()
}

/// What `value` is assigned or added to. None for the items of a loop or the subject of a `match`, whose header says it.
fn target_of(module: &Module, value: ExprId) -> Option<Output> {
    let holder = module[value].parent.and_then(|parent| module.as_call(parent));
    if let Some((object, _)) = holder.and_then(|call| module.as_attribute(call.callee)) {
        return Some(Output::Variables(module.quote(object)));
    }
    let near = slice_by_key(&module.writes, (value.0.saturating_sub(32), value.0 + 32), |write| write.target.0);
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

/// The operator of `x += value`, or the method of `x.append(value)`.
fn update_of(module: &Module, value: ExprId) -> Option<&str> {
    let statement = module.statement_of(value)?;
    let before =
        module.slice(Span { end: module.start_of(value), ..statement.span }).trim_end_matches(['(', ' ', '\n']);
    let operator =
        before.rsplit(' ').next().filter(|it| it.len() > 1 && it.ends_with('=') && !it.contains(is_name_char));
    let holder = module[value].parent.and_then(|parent| module.as_call(parent));
    operator.or_else(|| module.last_name(holder?.callee))
}
