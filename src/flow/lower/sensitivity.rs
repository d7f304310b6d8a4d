//! Finds the functions that would mix up their callers' values if all calls shared one solution.

use super::collections::GROWING_METHODS;
use super::*;

/// Larger functions are seldom mere plumbing, and cost too much to solve once for each caller.
const MOST_OPERATIONS: usize = 120;

impl Lowering<'_, '_> {
    pub(super) fn find_sensitivities(&mut self) {
        let growing = GROWING_METHODS.map(|name| self.names.intern(name));
        for id in 1..self.program.bodies.len() {
            summarise(&mut self.program.bodies[id], id as BodyId);
            self.program.bodies[id].sensitivity = self.sensitivity(id as BodyId, &growing);
        }
    }

    fn sensitivity(&self, id: BodyId, growing: &[Name]) -> Sensitivity {
        let Program { bodies, arguments, entries, .. } = &self.program;
        let body = &bodies[id as usize];
        if body.operations.len() > MOST_OPERATIONS || body.params.is_empty() {
            return Sensitivity::default();
        }
        let receiver = body.symbol.map_or(Receiver::None, |symbol| self.module[symbol].receiver);
        let mut params = 1 + usize::from(receiver != Receiver::None)..=body.params.len();
        let copied = sources(body, id, growing, |kind, inputs| {
            if let OperationKind::Copy(from) | OperationKind::Narrow { value: from, .. } = kind {
                inputs.push(from)
            }
        });
        let used = sources(body, id, growing, |kind, inputs| match kind {
            OperationKind::Copy(from) | OperationKind::Slice(from) | OperationKind::Unpack(from, _) => {
                inputs.push(from)
            }
            OperationKind::Item { object, .. } | OperationKind::Iterate(object, _) => inputs.push(object),
            OperationKind::Narrow { value, .. } => inputs.push(value),
            OperationKind::Insert { entry, .. } => inputs.push(entries[entry as usize].value),
            OperationKind::Collection { entries: own, .. } => {
                inputs.extend(entries[own.range()].iter().map(|it| it.value))
            }
            OperationKind::Decorate { decorator, value } => inputs.extend([decorator, value]),
            OperationKind::Call { callee, args } => {
                inputs.extend(arguments[args.range()].iter().map(|(_, value)| *value).chain([callee]))
            }
            // A closure or a local class may use any parameter.
            OperationKind::Function(_) | OperationKind::Class(_) => {
                inputs.extend((1..=body.params.len() as u32).map(|slot| Operand::slot(id, slot)))
            }
            _ => {}
        });
        let reflects = |operation: &Operation| match operation.kind {
            OperationKind::Call { callee: Operand::Library(row), args } => {
                self.libraries.name(row) == "getattr"
                    && matches!(arguments[args.range()].get(1), Some((_, Operand::Slot(..))))
            }
            _ => false,
        };
        let forwards = body.operations.iter().any(|operation| body.forwards(id, operation, arguments));
        Sensitivity {
            is_generic: forwards || params.clone().any(|slot| used[slot]),
            forwards,
            depends_on_class: params.any(|slot| copied[slot]) || body.operations.iter().any(reflects),
            depends_on_receiver: body.method.is_init_subclass
                || (receiver == Receiver::Instance && copied[1])
                || (receiver == Receiver::Class && used[1]),
        }
    }
}

/// Replaces each `return parameter` with an entry in [`Body::returned`]. Most decorators then need no frame of their own.
fn summarise(body: &mut Body, id: BodyId) {
    let result = Operand::slot(id, RESULT);
    for at in (0..body.params.len()).filter(|&at| !body.params[at].1.is_variadic()) {
        let (parameter, before) = (Operand::slot(id, at as u32 + 1), body.operations.len());
        body.operations
            .retain(|it| !(it.target == result && matches!(it.kind, OperationKind::Copy(from) if from == parameter)));
        if body.operations.len() < before {
            body.returned.push(at);
            // Its default and its declared type still come from the body.
            let own = body.operations.iter().filter(|it| it.target == parameter).filter_map(|it| match it.kind {
                OperationKind::Copy(from) => Some(Operation { target: result, kind: OperationKind::Copy(from), ..*it }),
                _ => None,
            });
            let own = own.collect_vec();
            body.operations.extend(own);
        }
    }
}

/// For each slot, whether the result is made from it, by operations whose inputs `add_inputs` gives.
fn sources(
    body: &Body,
    id: BodyId,
    growing: &[Name],
    add_inputs: impl Fn(OperationKind, &mut OperandList),
) -> Vec<bool> {
    let slot = |operand: Operand| operand.slot_of(id).map(|slot| slot as usize);
    let mut inputs = OperandList::new();
    let mut is_source = vec![false; body.slots as usize];
    is_source[RESULT as usize] = true;
    // `items.append` with `items`, since a call of the one fills the other.
    let adders = body.operations.iter().filter_map(|operation| match operation.kind {
        OperationKind::Load { object, name } if growing.contains(&name) => Some((operation.target, object)),
        _ => None,
    });
    let (adders, mut has_grown) = (adders.collect_vec(), true);
    while std::mem::take(&mut has_grown) {
        for operation in body.operations.iter().rev() {
            let filled = match operation.kind {
                OperationKind::Insert { object, .. } => object,
                OperationKind::Call { callee, .. } if let Some(adder) = adders.iter().find(|it| it.0 == callee) => {
                    adder.1
                }
                _ => operation.target,
            };
            if slot(filled).is_some_and(|filled| is_source[filled]) {
                add_inputs(operation.kind, &mut inputs);
                for input in inputs.drain(..).filter_map(slot) {
                    has_grown |= !std::mem::replace(&mut is_source[input], true);
                }
            }
        }
    }
    is_source
}
