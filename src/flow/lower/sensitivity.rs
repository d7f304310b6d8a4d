//! Finds the functions that would mix up their callers' values if all calls shared one solution.

use super::collections::GROWING_METHODS;
use super::*;

/// Larger functions are seldom mere plumbing, and cost too much to solve once for each caller.
const MOST_OPERATIONS: usize = 150;

/// Replaces each `return parameter` with an entry in [`Body::returned`]. Most decorators then need no frame of their own.
pub(super) fn summarise(body: &mut Body, id: BodyId) {
    let result = Operand::Slot(id, RESULT);
    for at in (0..body.params.len()).filter(|&at| !body.params[at].1.is_variadic()) {
        let (parameter, before) = (Operand::Slot(id, at as u32 + 1), body.operations.len());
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
            body.operations.reserve_exact(own.len());
            body.operations.extend(own);
        }
    }
}

pub(super) fn of(module: &Module, libraries: &Libraries, bodies: &[Body], id: BodyId) -> Sensitivity {
    let body = &bodies[id as usize];
    if body.operations.len() > MOST_OPERATIONS || body.params.is_empty() {
        return Sensitivity::default();
    }
    let receiver = body.symbol.map_or(Receiver::None, |symbol| module[symbol].receiver);
    let mut params = 1 + usize::from(receiver != Receiver::None)..=body.params.len();
    let copied = sources(body, id, |kind| {
        if let OperationKind::Copy(from) | OperationKind::Narrow { value: from, .. } = *kind {
            vec![from]
        } else {
            Vec::new()
        }
    });
    let used = sources(body, id, |kind| match *kind {
        OperationKind::Copy(from) | OperationKind::Slice(from) | OperationKind::Unpack(from, _) => vec![from],
        OperationKind::Item { object, .. } | OperationKind::Iterate(object) => vec![object],
        OperationKind::Narrow { value, .. } => vec![value],
        OperationKind::Insert { ref entry, .. } => vec![entry.value],
        OperationKind::Collection { ref entries, .. } => entries.iter().map(|entry| entry.value).collect(),
        OperationKind::Decorate { decorator, value } => vec![decorator, value],
        OperationKind::Call { callee, ref args } => args.iter().map(|(_, value)| *value).chain([callee]).collect(),
        // A closure or a local class may use any parameter.
        OperationKind::Function(_) | OperationKind::Class(_) => {
            (1..=body.params.len() as u32).map(|slot| Operand::Slot(id, slot)).collect()
        }
        _ => Vec::new(),
    });
    let reflects = |operation: &Operation| match operation.kind {
        OperationKind::Call { callee: Operand::Library(row), ref args } => {
            libraries.name(row) == "getattr" && matches!(args.get(1), Some((_, Operand::Slot(..))))
        }
        _ => false,
    };
    let forwards = body.operations.iter().any(|operation| body.forwards(id, operation));
    Sensitivity {
        is_generic: forwards || params.clone().any(|slot| used[slot]),
        forwards,
        depends_on_class: params.any(|slot| copied[slot]) || body.operations.iter().any(reflects),
        depends_on_receiver: body.symbol.is_some_and(|id| module[id].short_name() == "__init_subclass__")
            || (receiver == Receiver::Instance && copied[1])
            || (receiver == Receiver::Class && used[1]),
    }
}

/// For each slot, whether the result is made from it, by operations whose inputs `inputs` gives.
fn sources<'i>(body: &Body<'i>, id: BodyId, inputs: impl Fn(&OperationKind<'i>) -> Vec<Operand>) -> Vec<bool> {
    let slot = |operand: Operand| {
        if let Operand::Slot(home, slot) = operand { (home == id).then_some(slot as usize) } else { None }
    };
    let mut is_source = vec![false; body.slots as usize];
    is_source[RESULT as usize] = true;
    // `items.append` with `items`, since a call of the one fills the other.
    let adders = body.operations.iter().filter_map(|operation| match operation.kind {
        OperationKind::Load { object, name } if GROWING_METHODS.contains(&name) => Some((operation.target, object)),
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
                for input in inputs(&operation.kind).into_iter().filter_map(slot) {
                    has_grown |= !std::mem::replace(&mut is_source[input], true);
                }
            }
        }
    }
    is_source
}
