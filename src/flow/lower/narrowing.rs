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
                    let is_method = |it: ExprId| module.as_attribute(it).is_some() && module.call_of(it).is_some();
                    let is_open =
                        module.as_param(variable).map(|(function, _)| self.is_unexplained(function, variable));
                    let is_receiver = holds && is_open != Some(false) && module[at.expr].parent.is_some_and(is_method);
                    if is_receiver && is_open.is_some() {
                        value = self.union(at, [value, Operand::Foreign]);
                    }
                    value = self.compute(at, OperationKind::Narrow { value, classes, is_instance: holds, is_receiver });
                }
                _ => {}
            }
        }
        value
    }

    /// Whether neither a call nor an annotation says what the parameter holds.
    fn is_unexplained(&self, function: SymbolId, parameter: VariableId) -> bool {
        let is_declared =
            self.index.declared_parameter(self.file, parameter).iter().any(|it| it.instance_of().is_some());
        !is_declared && self.index.calls_of(self.symbol(function)).next().is_none()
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
