//! Marks a function or class that a branch or a table picks, so that its calls elsewhere can state the condition.

use super::*;
use crate::flow::selection::Selection;

/// The dictionaries that a variable holds and that are looked up with a single expression, each with that expression.
pub fn table_subjects(index: &Index, file: FileId) -> FxHashMap<ExprId, ExprId> {
    let module = index.module(file);
    let table = |variable: VariableId| {
        let [Binding { source: Source::Value { value: Some(value), .. }, symbol, .. }] = module[variable].bindings[..]
        else {
            return None;
        };
        let is_used_outside = |id| index.graph.uses_of(SymbolRef { file, id }).iter().any(|usage| usage.file != file);
        // A class's table is read as an attribute, which is no read of the variable.
        let is_in_class = symbol.is_some_and(|id| module[id].parent.is_some());
        (matches!(module[value].kind, ExprKind::Mapping(_)) && !is_in_class && !symbol.is_some_and(is_used_outside))
            .then_some(value)
    };
    let reads = module.expr_ids().filter(|&expr| !module.is_target(expr));
    let reads = reads.filter_map(|read| Some((table(module.as_variable(read)?)?, read)));
    let subject = |(table, reads): (ExprId, Vec<ExprId>)| {
        let subjects: Vec<_> = reads.into_iter().map(|read| looked_up_with(module, read)).collect::<Option<_>>()?;
        let first = subjects.into_iter().flatten().unique_by(|&it| module.source(it)).exactly_one().ok()?;
        (!module.is_constant(first)).then_some((table, first))
    };
    let on_the_spot = module
        .expr_ids()
        .filter(|&expr| matches!(module[expr].kind, ExprKind::Mapping(_)))
        .map(|table| (table, vec![table]));
    grouped(reads).into_iter().chain(on_the_spot).filter_map(subject).collect()
}

/// None if the use may give out any value of the table, and an inner None if it gives out no value.
fn looked_up_with(module: &Module, read: ExprId) -> Option<Option<ExprId>> {
    let parent = module[read].parent?;
    match module[parent].kind {
        ExprKind::Index { object, key } if object == read && !module.is_target(parent) => Some(Some(key)),
        ExprKind::Attribute { name, .. } if module.slice(name) == "get" => {
            module.arg(module.call_of(parent)?, 0, "").map(Some)
        }
        ExprKind::Attribute { name, .. } if module.slice(name) == "keys" => Some(None),
        ExprKind::Compare { .. } => Some(None),
        _ => None,
    }
}

impl<'i> Lowering<'i, '_> {
    pub(super) fn selected(&mut self, at: Position, operand: Operand) -> Operand {
        // A module's own code reads its definitions from slots.
        let is_own_definition = || at.body == MODULE_BODY && self.index.symbol(self.file, at.expr).is_some();
        if !(matches!(operand, Operand::Global(..)) || is_own_definition()) || self.index[self.file].is_test {
            return operand;
        }
        let is_class = || self.index.symbol(self.file, at.expr).is_some_and(|it| !self.index[it].kind.is_function());
        match self.entry_around(at.expr).or_else(|| self.branch_around(at.expr)) {
            Some(selection) if self.module.call_of(at.expr).is_none() || is_class() => {
                self.compute(at, OperationKind::Choose(operand, selection))
            }
            _ => operand,
        }
    }

    fn branch_around(&self, expr: ExprId) -> Option<Selection> {
        let module = self.module;
        let mut blocks = module.enclosing(module[expr].block).take_while(|&id| module[id].kind != BlockKind::Body);
        let branch = blocks
            .find(|&id| matches!(module[id].kind, BlockKind::If(_) | BlockKind::Else(_) | BlockKind::Case { .. }));
        branch.filter(|&id| Some(id) != module.main_block).map(|block| Selection::Branch(self.file, block))
    }

    fn entry_around(&self, expr: ExprId) -> Option<Selection> {
        let module = self.module;
        successors(Some(expr), |&inner| module[inner].parent).tuple_windows().find_map(|(value, table)| {
            let (&subject, ExprKind::Mapping(items)) = (self.tables.get(&table)?, module[table].kind) else {
                return None;
            };
            let (&key, _) = module.items(items).iter().tuples().find(|&(_, &given)| given == value)?;
            Some(Selection::Entry { file: self.file, subject, key })
        })
    }
}
