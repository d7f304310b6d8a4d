//! Statements that change a variable in place.

use crate::facts::prelude::*;

/// Methods that are called for an effect which says nothing about the value.
const BOOKKEEPING: &str = "add_argument block_until_ready close flush info debug warning error set_description";

/// Each variable that is changed in place, as by `x[k] = v` or `x.append(v)`, with the value that goes into it.
pub fn fillings(module: &Module, function: SymbolId) -> impl Iterator<Item = (ExprId, ExprId)> {
    let is_in_place =
        move |write: &&Write| module.as_variable(write.target).is_none() || module.language == Language::Rust;
    let written = module.writes_in(function).iter().filter(is_in_place);
    let written = written.filter_map(|write| Some((module.chain_root(write.target), write.value?)));
    let added = module.calls_in(function).iter().filter_map(|call| {
        let (object, method) = module.as_attribute(call.callee)?;
        let is_statement = module.statement_of(call.expr)?.kind == StatementKind::Expression(call.expr);
        Some((module.chain_root(object), call.args.last().filter(|_| adds(method) && is_statement)?.value))
    });
    written.chain(added)
}

/// Each call that is made only for what it does to a variable, as `x.sort()` is, with that variable.
pub fn calls_in_place(module: &Module, function: SymbolId) -> impl Iterator<Item = (ExprId, ExprId)> {
    module.calls_in(function).iter().filter_map(|call| Some((changed_by(module, call.expr)?, call.expr)))
}

/// The variable that the statement `expr` changes in place, unless it only adds a value to it.
pub fn changed_by(module: &Module, expr: ExprId) -> Option<ExprId> {
    let call = module.as_call(expr)?;
    module.statement_of(expr).filter(|statement| statement.kind == StatementKind::Expression(expr))?;
    let method =
        module.as_attribute(call.callee).filter(|(_, name)| !adds(name) && !BOOKKEEPING.split(' ').contains(name));
    let is_asked = module.keyword_arg(call, "inplace").is_some_and(|it| module.source(it) == "True");
    let is_local = |&name: &ExprId| {
        module.as_variable(name).is_some_and(|it| module[it].scope != MODULE_BLOCK)
            && module.receiver_class(name).is_none()
    };
    method.map(|(object, _)| object).filter(is_local).or(module.arg(call, 0, "").filter(|it| is_asked && is_local(it)))
}

fn adds(method: &str) -> bool {
    matches!(method, "append" | "extend" | "update" | "add" | "insert" | "push" | "push_str")
}

/// The operator of `x += value`, or the method of `x.append(value)`.
pub fn update_of(module: &Module, value: ExprId) -> Option<&str> {
    let statement = module.statement_of(value)?;
    let before =
        module.slice(Span { end: module.start_of(value), ..statement.span }).trim_end_matches(['(', ' ', '\n']);
    let operator =
        before.rsplit(' ').next().filter(|it| it.len() > 1 && it.ends_with('=') && !it.contains(is_name_char));
    let holder = module[value].parent.and_then(|parent| module.as_call(parent));
    operator.or_else(|| module.last_name(holder?.callee))
}
