//! A configuration that a function or a script loads into a variable of its own, and goes on to use.

use super::Loader;
use super::values::changed_object;
use crate::flow::DocumentSource;
use crate::index::Index;
use crate::knowledge::config::{changes_object, is_config_name};
use crate::model::*;
use crate::prelude::*;

/// The loader that starts with the assignment around `place`, and whether later statements go on with the loading.
pub fn inline_loader(index: &Index, (file, place): DocumentSource) -> Option<(Loader, bool)> {
    let module = index.module(file);
    let (function, first) = (module.owner_of(place), module.statement_of(place)?);
    let is_top_level =
        function.map_or(module.is_in_main_block(first.block), |id| module[id].kind == SymbolKind::Function);
    let (all_writes, all_calls) =
        function.map_or((&module.writes[..], &module.calls[..]), |id| (module.writes_in(id), module.calls_in(id)));
    let writes_in = |statement: &Statement| {
        all_writes.iter().filter(|write| statement.span.contains(module[write.target].span)).collect_vec()
    };
    let mut variable =
        writes_in(first).iter().find_map(|write| module.as_variable(write.target)).filter(|_| is_top_level)?;
    let mut end = first.span.end;
    let rest = Span { start: end, end: function.map_or(u32::MAX, |id| module[id].span.end) };
    for statement in module.statements_in(rest).iter().filter(|it| module[it.block].symbol == function) {
        let is_it = |expr: ExprId| module.as_variable(module.chain_root(expr)) == Some(variable);
        let takes_whole = |value: ExprId| {
            module.subtree(value).any(|part| {
                module.as_variable(part) == Some(variable)
                    && module[part].parent.is_none_or(|outer| module.chain_root(outer) != part)
            })
        };
        let calls = all_calls.iter().filter(|call| statement.span.contains(module[call.expr].span)).collect_vec();
        let writes = writes_in(statement);
        let successor = writes.iter().find(|write| {
            module.last_name(write.target).is_some_and(is_config_name) && write.value.is_some_and(takes_whole)
        });
        let is_changed = writes.iter().any(|write| is_it(write.target))
            || calls.iter().any(|call| {
                module.last_name(call.callee).is_some_and(changes_object)
                    && changed_object(index, file, call).is_some_and(is_it)
            });
        match successor.and_then(|write| module.as_variable(write.target)) {
            Some(next) => (variable, end) = (next, statement.span.end),
            None if is_changed => end = statement.span.end,
            None if calls.iter().any(|call| {
                index.callees(file, call).iter().any(|callee| callee.callable().is_some())
                    && module.subtree(call.expr).any(is_it)
            }) =>
            {
                break;
            }
            None => {}
        }
    }
    Some((Loader::Inline { file, function, variable, end }, end > first.span.end))
}
