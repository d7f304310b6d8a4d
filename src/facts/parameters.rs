//! What a function does with each parameter, and what its callers pass.

use crate::config::Read;
use crate::facts::prelude::*;

#[derive(Serialize)]
pub struct ParameterUse<'c> {
    /// The configuration keys that are read from it.
    pub keys: Vec<&'c str>,
    /// If it has no annotation: the attributes and items that are taken from it, as `.name`, `.name()` or `["key"]`.
    pub members: Vec<String>,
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
    let (module, symbol) = (cx.module, &cx.index[function]);
    let mut passed = passed_arguments(cx, function);
    let usage = |param: &Param| {
        let is_param = |expr: ExprId| {
            module.as_variable(expr) == Some(param.variable)
                && matches!(module.reaching(expr)[..], [Binding { source: Source::Param { .. }, .. }, ..])
        };
        let member = |expr: ExprId| match module[expr].kind {
            _ if module[expr].is_target => None,
            ExprKind::Attribute { object, name } if is_param(object) => {
                Some(format!(".{}{}", module.slice(name), if module.call_of(expr).is_some() { "()" } else { "" }))
            }
            ExprKind::Index { object, key } if is_param(object) => {
                module.plain_text(key).map(|_| format!("[{}]", module.quote(key)))
            }
            _ => None,
        };
        let arguments = passed.remove(&param.variable).and_then(Option::<Vec<_>>::from_iter).unwrap_or_default();
        ParameterUse {
            keys: keys_read(cx, function, |read| is_read_from(module, read, is_param)),
            members: symbol.expr_ids().take_while(|_| param.annotation.is_none()).filter_map(member).unique().collect(),
            arguments: arguments.into_iter().unique().collect(),
        }
    };
    symbol.explicit_params().iter().map(usage).collect()
}

/// The keys that `function` reads from anything but its parameters.
pub(super) fn other_keys<'c>(cx: &Context<'c>, function: SymbolRef) -> Vec<&'c str> {
    let params = cx.index[function].explicit_params();
    let is_param = |expr: ExprId| params.iter().any(|param| cx.module.as_variable(expr) == Some(param.variable));
    keys_read(cx, function, |read| !is_read_from(cx.module, read, is_param))
}

fn is_read_from(module: &Module, read: &Read, is_object: impl Fn(ExprId) -> bool) -> bool {
    module.subtree(read.expr).take(2).any(|expr| is_object(module.through_names(expr)))
}

fn keys_read<'c>(cx: &Context<'c>, function: SymbolRef, is_wanted: impl Fn(&Read) -> bool) -> Vec<&'c str> {
    let reads = cx.code.config.reads_among(cx.file, cx.index[function].exprs);
    reads.iter().filter(|read| is_wanted(read)).map(|read| read.key.as_str()).unique().collect()
}

/// By parameter without an annotation, the argument of each call. None is an unknown one.
fn passed_arguments<'c>(cx: &Context<'c>, function: SymbolRef) -> FxHashMap<VariableId, Vec<Option<Passed<'c>>>> {
    let (index, mut passed) = (cx.index, FxHashMap::<_, Vec<_>>::default());
    let is_init = index[function].short_name() == "__init__";
    let called = if is_init { index[function].parent.map(|id| cx.symbol(id)) } else { Some(function) };
    for usage in called.into_iter().flat_map(|called| cx.calls_of(called)) {
        let module = index.module(usage.file);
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
