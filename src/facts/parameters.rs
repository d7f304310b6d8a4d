//! What callers pass for each parameter of a function.

use crate::facts::prelude::*;

#[derive(Serialize)]
pub struct ParameterUse<'c> {
    /// If it has no annotation: what callers pass. Empty unless every one of those arguments is known.
    pub arguments: Vec<Passed<'c>>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub enum Passed<'c> {
    Literal(String),
    Instance(SymbolName<'c>),
    Symbol(SymbolName<'c>),
}

/// One for each parameter that a caller supplies.
pub(super) fn parameter_uses<'c>(cx: &Context<'c>, function: SymbolRef) -> Vec<ParameterUse<'c>> {
    let symbol = &cx.index[function];
    let mut passed = passed_arguments(cx, function);
    let usage = |param: &Param| {
        let arguments = passed.remove(&param.variable).and_then(Option::<Vec<_>>::from_iter).unwrap_or_default();
        ParameterUse { arguments: arguments.into_iter().unique().collect() }
    };
    symbol.explicit_params().iter().map(usage).collect()
}

/// By parameter without an annotation, the argument of each call. None is an unknown one.
fn passed_arguments<'c>(cx: &Context<'c>, function: SymbolRef) -> FxHashMap<VariableId, Vec<Option<Passed<'c>>>> {
    let (index, mut passed) = (cx.index, FxHashMap::<_, Vec<_>>::default());
    let is_init = index[function].short_name() == "__init__";
    let called = if is_init { index[function].parent.map(|id| cx.symbol(id)) } else { Some(function) };
    let is_passed_on = |usage: &Use| usage.kind != UseKind::Call && !usage.is_in_test;
    let has_hidden_calls = |callee: SymbolRef| {
        cx.code.calls.callers(callee).any(|edge| !edge.is_written && !index[edge.file].is_test)
            || index
                .graph
                .uses_of(callee)
                .iter()
                .any(|usage| is_passed_on(usage) && (usage.kind != UseKind::Mention || !is_init))
    };
    if called.is_some_and(has_hidden_calls) || (is_init && cx.calls_of(function).next().is_some()) {
        return passed;
    }
    for usage in called.into_iter().flat_map(|called| cx.calls_of(called)) {
        let module = index.module(usage.file);
        if module.as_call(usage.expr).is_some_and(|call| call.args.iter().any(|arg| arg.is_spread)) {
            return FxHashMap::default();
        }
        for (param, value) in index.arguments(usage).filter(|(param, _)| param.annotation.is_none()) {
            passed.entry(param.variable).or_default().push(match *index.meaning(usage.file, value) {
                _ if module.is_constant(value) => Some(Passed::Literal(module.quote(value))),
                [Value::Instance(class)] if !index[class].is_local => Some(Passed::Instance(cx.name(class))),
                [Value::Symbol(symbol)] if !index[symbol].is_local => Some(Passed::Symbol(cx.name(symbol))),
                _ => None,
            });
        }
    }
    passed
}
