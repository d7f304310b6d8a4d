//! Calls that hand on a value as it is, and so are no step of a flow.

use crate::facts::prelude::*;
use crate::knowledge::effects::keeps_value;

/// Whether a call only annotates, casts or copies its first argument or its receiver.
pub fn keeps_its_value(index: &Index, file: FileId, call: &Call, depth: usize) -> bool {
    let module = index.module(file);
    let returns_first = |function: SymbolRef| {
        let (module, symbol) = (index.module(function.file), &index[function]);
        let is_kept = |expr: ExprId| {
            let inner = |&expr: &ExprId| {
                let call = module.as_call(expr).filter(|call| keeps_its_value(index, function.file, call, depth + 1));
                call.and_then(|call| Some(call.args.first()?.value))
            };
            let innermost = successors(Some(expr), inner).last().unwrap_or(expr);
            let first = symbol.explicit_params().first().map(|param| param.variable);
            first.is_some_and(|first| module.as_variable(innermost) == Some(first) && module[first].bindings.len() == 1)
        };
        let values = module.returns(function.id).map(|(_, value)| value);
        let mut values = values.filter(|value| value.is_none_or(|value| module.source(value) != "None")).peekable();
        symbol.kind.is_function()
            && values.peek().is_some()
            && values.all(|value| value.is_some_and(|value| module.outcomes(value).into_iter().all(is_kept)))
            && index.changes(function).iter().all(|change| change.what != crate::index::Changed::Argument)
    };
    match index.callees(file, call).iter().filter_map(Value::callable).collect_vec()[..] {
        // `x.copy(update=…)` makes another value.
        [] => module.last_name(call.callee).is_some_and(keeps_value) && module.keyword_arg(call, "update").is_none(),
        ref functions => depth < 4 && functions.iter().all(|&function| returns_first(function)),
    }
}
