//! What a function changes outside itself.

use super::{Change, Changed, FileId, Index, SymbolRef};
use crate::model::*;
use crate::prelude::*;

/// A language's rules for what counts as a change.
pub struct Mutation {
    /// Whether an external method of this name changes its receiver. The flag says that its result is not used.
    pub is_mutator: fn(&str, bool) -> bool,
    /// Whether the caller sees changes to an argument of this written type.
    pub is_shared: fn(&str) -> bool,
    pub of_global: GlobalChange,
}

/// What changes through an expression that starts at a module-level name. The flag says that it is written.
type GlobalChange = fn(&Index, FileId, ExprId, bool) -> Option<(Changed, ExprId)>;

impl Index {
    pub(super) fn changes_by(&self, symbol: SymbolRef, rules: &Mutation) -> Vec<Change> {
        let module = self.module(symbol.file);
        let written =
            module.writes_in(symbol.id).iter().filter(|write| write.value.is_some() || write.annotation.is_none());
        let mutated = module.calls_in(symbol.id).iter().filter_map(|call| {
            let (object, method) = module.as_attribute(call.callee)?;
            let is_statement =
                module.statement_of(call.expr).is_some_and(|found| found.kind == StatementKind::Expression(call.expr));
            let mutates = (rules.is_mutator)(method, is_statement);
            (mutates && self.callees(symbol.file, call).iter().all(|callee| callee.callable().is_none()))
                .then_some((object, None))
        });
        let all = written.map(|write| (write.target, Some(write.kind))).chain(mutated);
        let changes = all.filter_map(|(expr, write)| self.change(symbol, expr, write, rules));
        changes.sorted_by_key(|change| change.expr).collect()
    }

    /// `write` is None for the receiver of a mutating method.
    fn change(&self, symbol: SymbolRef, expr: ExprId, write: Option<WriteKind>, rules: &Mutation) -> Option<Change> {
        let module = self.module(symbol.file);
        let root = module.chain_root(expr);
        let variable = module.as_variable(root)?;
        let (what, named) = if let Some(class) = module.receiver_class(root) {
            (Changed::OwnAttribute, module[root].parent.filter(|_| root != expr && self[symbol].parent == Some(class))?)
        } else if module[variable].scope == MODULE_BLOCK {
            (rules.of_global)(self, symbol.file, expr, write.is_some())?
        } else {
            let param = module.reaching(root).iter().find_map(|binding| match binding.source {
                Source::Param { function, position } if function == symbol.id => {
                    module[function].params.get(position as usize)
                }
                _ => None,
            })?;
            let is_shared = !param.kind.is_variadic()
                && (rules.is_shared)(param.annotation.map_or("", |written| module.source(written)));
            (is_shared && (root != expr || write.is_none())).then_some((Changed::Argument, root))?
        };
        let name =
            if what == Changed::OwnAttribute { module.own_attribute(named)?.1.to_owned() } else { module.quote(named) };
        Some(Change { what, name, expr, is_assigned: named == expr && write == Some(WriteKind::Assign) })
    }
}
