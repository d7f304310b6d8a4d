//! Narrows a variable in the branches of an `isinstance` test.

use super::*;

/// The variables that `isinstance` tests somewhere.
pub(super) fn tested(module: &Module) -> FxHashSet<VariableId> {
    let tests = module.calls.iter().filter(|call| module.source(call.callee) == "isinstance");
    tests.filter_map(|call| module.as_variable(call.args.first()?.value)).collect()
}

impl<'i> Lowering<'i, '_> {
    /// `at` reads `variable`, and gets `value`.
    pub(super) fn narrowed(&mut self, at: Position, variable: VariableId, mut value: Operand) -> Operand {
        let module = self.module;
        if !self.tested.contains(&variable) || !matches!(value, Operand::Slot(..)) {
            return value;
        }
        let outcome = |condition| match condition {
            Condition::Holds(test) => Some((test, true)),
            Condition::Fails(test) => Some((test, false)),
            _ => None,
        };
        let mut known = module.conditions(module[at.expr].block).into_iter().filter_map(outcome).collect_vec();
        while let Some((test, holds)) = known.pop() {
            match module[test].kind {
                ExprKind::Not(inner) => known.push((inner, !holds)),
                ExprKind::And(left, right) if holds => known.extend([(left, true), (right, true)]),
                ExprKind::Or(left, right) if !holds => known.extend([(left, false), (right, false)]),
                _ if let Some(classes) = self.tested_classes(test, at.expr) => {
                    value = self.compute(at, OperationKind::Narrow { value, classes, is_instance: holds });
                    // The test says whose method is called, even if no known value gets here.
                    let method = module[at.expr].parent.filter(|&parent| module.call_of(parent).is_some());
                    let is_receiver = holds && method.is_some_and(|method| module.as_attribute(method).is_some());
                    for written in module.one_or_many(classes).into_iter().filter(|_| is_receiver) {
                        let class = self
                            .index
                            .symbol(self.file, written)
                            .filter(|&it| self.index[it].kind == SymbolKind::Class);
                        class
                            .into_iter()
                            .for_each(|class| self.emit(at, value, OperationKind::Copy(Operand::instance(class))));
                    }
                }
                _ => {}
            }
        }
        value
    }

    /// The classes, if `test` is `isinstance` of the very value that `read` gets.
    fn tested_classes(&self, test: ExprId, read: ExprId) -> Option<ExprId> {
        let (index, module) = (self.index, self.module);
        let call = module.as_call(test).filter(|call| index.external(self.file, call.callee) == Some("isinstance"))?;
        let (subject, classes) = (module.arg(call, 0, "")?, module.arg(call, 1, "")?);
        let bound_at = |name: ExprId| module.reaching(name).iter().map(|binding| binding.at).collect_vec();
        let is_known = module.one_or_many(classes).into_iter().all(|class| index.meaning(self.file, class).len() == 1);
        let is_same = module.as_variable(subject) == module.as_variable(read) && bound_at(subject) == bound_at(read);
        (is_known && is_same).then_some(classes)
    }
}
