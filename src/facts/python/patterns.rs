//! Design patterns in Python.

use crate::facts::patterns::{Pattern, Role};
use crate::facts::prelude::*;
use crate::knowledge::classes::{custom_derivative, makes_context_manager};

pub fn find<'c>(cx: &Context<'c>) -> Vec<Pattern<'c>> {
    let (index, mut found) = (cx.index, Vec::new());
    for symbol in index.symbols(cx.file).filter(|&symbol| !index[symbol].is_overload) {
        let (name, kind) = (cx.name(symbol), index[symbol].kind);
        if kind == SymbolKind::Class {
            let is_manager =
                ["__enter__", "__exit__"].iter().all(|name| cx.source.definition(Some(symbol.id), name).is_some());
            let mut decorators = index.files.members(symbol).flat_map(|member| index.decorator_names(member));
            let is_abstract = decorators.any(|name| name == "abc.abstractmethod");
            let roles = [
                index.family(symbol).map(|family| Role::Family(family.noun)),
                is_manager.then_some(Role::ContextManager),
                is_abstract.then_some(Role::AbstractBase),
            ];
            found.extend(roles.into_iter().flatten().map(|role| Pattern::Plays(role, name)));
        } else if !kind.is_function() {
            found.extend(table_size(cx, symbol).map(|keys| Pattern::Table { variable: symbol.id, keys }));
        } else if index.has_decorator(symbol, makes_context_manager) {
            found.push(Pattern::Plays(Role::ContextManager, name));
        } else if let Some(target) = index.forwards_to(symbol).filter(|_| !name.is_member) {
            found.push(Pattern::Forwarding { function: name, target: cx.name(target) });
        } else if let Some(classes) = products(cx, symbol) {
            found.push(Pattern::Factory { function: name, products: cx.code.names(classes) });
        }
    }
    found.extend(cx.module.writes.iter().filter_map(|write| registry(cx, write)));
    found.extend(cx.module.calls.iter().filter_map(|call| derivative(cx, call)));
    found
}

/// The classes of a function whose every `return` builds one, with at least two to choose from.
fn products(cx: &Context, function: SymbolRef) -> Option<Vec<SymbolRef>> {
    let (index, module) = (cx.index, cx.module);
    let values =
        module.returns(function.id).filter_map(|(_, value)| value).filter(|&value| module.source(value) != "None");
    let class_of = |value: ExprId| {
        let class = index.symbol(cx.file, module.as_call(value)?.callee)?;
        (!index[class].kind.is_function() && !index[class].is_local).then_some(class)
    };
    values.map(class_of).unique().collect::<Option<Vec<_>>>().filter(|classes| classes.len() > 1)
}

/// The size of a module-level dictionary all of whose values are functions or classes of the repository.
fn table_size(cx: &Context, variable: SymbolRef) -> Option<usize> {
    let value = cx.index[variable].value.filter(|_| cx.index[variable].parent.is_none())?;
    let ExprKind::Mapping(entries) = cx.module[value].kind else { return None };
    let entries = cx.module.items(entries);
    let is_code =
        |entry: &[ExprId]| cx.index.meaning(cx.file, entry[1]).iter().any(|value| matches!(value, Value::Symbol(_)));
    (entries.len() >= 4 && entries.chunks_exact(2).all(is_code)).then_some(entries.len() / 2)
}

/// A decorator of the shape `REGISTRY[name] = function; return function`.
fn registry<'c>(cx: &Context<'c>, write: &Write) -> Option<Pattern<'c>> {
    let module = cx.module;
    let ExprKind::Index { object, .. } = module[write.target].kind else { return None };
    let stored = module.as_variable(write.value?)?;
    let is_its_return = |found: &Statement| matches!(found.kind, StatementKind::Return(Some(value)) if module.as_variable(value) == Some(stored));
    let is_returned = cx.index.body(cx.symbol(module.as_param(stored)?.0)).iter().any(is_its_return);
    let is_global = module[module.as_variable(object)?].scope == MODULE_BLOCK;
    let decorator = cx.name(cx.symbol(module.owner_of(object).filter(|_| is_returned && is_global)?));
    Some(Pattern::Registry { variable: module.source(object), place: cx.place_of(object), decorator })
}

/// `f.defvjp(forward, backward)`, where `f` is decorated with, or made by, `custom_vjp`.
fn derivative<'c>(cx: &Context<'c>, call: &Call) -> Option<Pattern<'c>> {
    let (index, module) = (cx.index, cx.module);
    let ExprKind::Attribute { object, name } = module[call.callee].kind else { return None };
    let makers: Vec<&str> =
        match index.meaning(cx.file, object).last().filter(|_| module.slice(name).starts_with("def"))? {
            Value::Symbol(function) => index.decorator_names(*function).collect(),
            Value::Made(maker) => vec![maker],
            _ => return None,
        };
    let (kind, _) =
        makers.into_iter().filter_map(custom_derivative).find(|(_, method)| *method == module.slice(name))?;
    let rule = |arg: &Argument| {
        let symbol = index.symbol(cx.file, arg.value).filter(|&rule| !index[rule].is_local);
        Named { code: module.quote(arg.value), symbol: symbol.map(|rule| cx.name(rule)) }
    };
    let rules = call.args.iter().map(rule).collect();
    Some(Pattern::Derivative { kind, function: module.quote(object), place: cx.place_of(call.expr), rules })
}
