//! Follows a function that is passed as an argument, to the transformation (`jit`, `scan`, …) that receives it.

use crate::index::{FileId, Index, SymbolRef, Use};
use crate::knowledge::performance;
use crate::model::*;
use crate::prelude::*;

/// A call that transforms the function.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Transform {
    pub name: String,
    pub file: FileId,
    pub owner: Option<SymbolId>,
}

const MOST_STEPS: usize = 200;

/// An expression that evaluates to the function, or to a tuple that contains it.
#[derive(Clone)]
struct Holder {
    file: FileId,
    expr: ExprId,
    item: Option<u32>,
    /// The call stack so far, so that a `return` goes back to the right caller.
    callers: Vec<(FileId, ExprId)>,
}

impl Index {
    pub fn transforms(&self, passed: &Use) -> Vec<Transform> {
        let mut pending = vec![Holder { file: passed.file, expr: passed.expr, item: None, callers: Vec::new() }];
        let mut found = Vec::new();
        for _ in 0..MOST_STEPS {
            let Some(holder) = pending.pop() else { break };
            self.follow(holder, &mut pending, &mut found);
        }
        found.into_iter().sorted().dedup().collect()
    }

    fn follow(&self, mut holder: Holder, pending: &mut Vec<Holder>, found: &mut Vec<Transform>) {
        let (file, expr) = (holder.file, holder.expr);
        let module = self.module(file);
        let Some(parent) = module[expr].parent else {
            match module.statement_of(expr).map(|statement| statement.kind) {
                Some(StatementKind::Return(_)) => {
                    pending.extend(holder.callers.pop().map(|(file, expr)| Holder { file, expr, ..holder }))
                }
                Some(StatementKind::Assignment) => self.follow_assignment(&holder, pending),
                _ => {}
            }
            return;
        };
        match module[parent].kind {
            ExprKind::Sequence(items) if holder.item.is_none() => {
                let item = module.items(items).iter().position(|&item| item == expr).map(|at| at as u32);
                pending.push(Holder { expr: parent, item, ..holder });
            }
            ExprKind::Call(call) if holder.item.is_none() && module[call].callee != expr => {
                let call = &module[call];
                match self.external(file, call.callee) {
                    Some("functools.partial") if module.arg(call, 0, "") == Some(expr) => {
                        pending.push(Holder { expr: parent, ..holder })
                    }
                    Some(name) if performance::is_transformation(name) => {
                        found.push(Transform { name: name.to_owned(), file, owner: module.owner_of(parent) });
                    }
                    _ => {
                        holder.callers.push((file, parent));
                        let bound =
                            self.callees(file, call).iter().flat_map(|callee| self.bound_args(file, call, callee));
                        for (function, param, _) in
                            bound.filter(|(.., value)| *value == expr && holder.callers.len() < 6)
                        {
                            let file = function.file;
                            let reads = self
                                .reads(function, |name| self.module(file).as_variable(name) == Some(param.variable));
                            pending.extend(reads.map(|expr| Holder { file, expr, ..holder.clone() }));
                        }
                    }
                }
            }
            _ => {}
        }
    }

    fn follow_assignment(&self, holder: &Holder, pending: &mut Vec<Holder>) {
        let module = self.module(holder.file);
        let Some(id) = module[module[holder.expr].block].symbol else { return };
        let is_source = |binding: &&Binding| match binding.source {
            Source::Value { value, .. } => value == Some(holder.expr) && holder.item.is_none(),
            Source::Unpacked { value, position } => value == holder.expr && holder.item == Some(position),
            _ => false,
        };
        let reads = self.reads(SymbolRef { file: holder.file, id }, |name| {
            name > holder.expr && module.reaching(name).iter().any(is_source)
        });
        pending.extend(reads.map(|expr| Holder { expr, item: None, ..holder.clone() }));
    }

    fn reads(&self, function: SymbolRef, is_wanted: impl Fn(ExprId) -> bool) -> impl Iterator<Item = ExprId> {
        let module = self.module(function.file);
        self[function].expr_ids().filter(move |&expr| !module[expr].is_target && is_wanted(expr))
    }
}
