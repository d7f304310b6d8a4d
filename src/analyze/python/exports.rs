//! `__all__`, and which symbols are public.

use crate::model::{ExprId, ExprKind, MODULE_BLOCK, Module, SymbolId};
use crate::prelude::*;

pub fn mark_exports(module: &mut Module) {
    module.exports = declared_exports(module);
    let exports: Option<FxHashSet<String>> = module.exports.as_ref().map(|names| names.iter().cloned().collect());
    for id in module.symbol_ids() {
        module[id].is_public = is_public(module, id, exports.as_ref());
    }
}

fn is_public(module: &Module, id: SymbolId, exports: Option<&FxHashSet<String>>) -> bool {
    let symbol = &module[id];
    let name = symbol.short_name();
    let looks_public = !name.starts_with('_') || (name.starts_with("__") && name.ends_with("__"));
    match (symbol.parent, exports) {
        _ if symbol.is_local => false,
        (Some(parent), _) => looks_public && module[parent].is_public,
        (None, Some(exports)) => exports.contains(name),
        (None, None) => looks_public,
    }
}

/// The names in `__all__`. None if it is absent, or cannot be evaluated statically.
fn declared_exports(module: &Module) -> Option<Vec<String>> {
    let is_all = |expr: ExprId| {
        module.source(expr) == "__all__" && module.as_variable(expr).is_some_and(|id| module[id].scope == MODULE_BLOCK)
    };
    let writes = module.writes.iter().filter(|write| is_all(write.target));
    let assigned = writes.filter_map(|write| Some((write.value?, "extend"))).collect_vec();
    assigned.first()?;
    let called = module.calls.iter().filter_map(|call| {
        let (_, method) = module.as_attribute(call.callee).filter(|(object, _)| is_all(*object))?;
        Some((call.args.first()?.value, method))
    });
    let mut names: Vec<String> = Vec::new();
    for (expr, operation) in called.chain(assigned).sorted() {
        match operation {
            "remove" => names.retain(|name| Some(name.as_str()) != module.plain_text(expr)),
            _ => collect_names(module, expr, 0, &mut names)?,
        }
    }
    Some(names.into_iter().unique().collect())
}

fn collect_names(module: &Module, expr: ExprId, depth: u32, names: &mut Vec<String>) -> Option<()> {
    match module[expr].kind {
        _ if depth > 64 || names.len() > 100_000 => return None,
        ExprKind::Text(_) => names.push(module.plain_text(expr)?.to_owned()),
        ExprKind::Sequence(items) => {
            module.items(items).iter().try_for_each(|&item| collect_names(module, item, depth + 1, names))?
        }
        ExprKind::Add(left, right) => {
            collect_names(module, left, depth + 1, names)?;
            collect_names(module, right, depth + 1, names)?;
        }
        ExprKind::Name(_) if module.source(expr) == "__all__" => {}
        ExprKind::Name(_) => collect_names(module, module.assigned_value(expr)?, depth + 1, names)?,
        _ => return None,
    }
    Some(())
}
