//! The ways in which code takes a key from an object.

use crate::model::*;
use crate::prelude::*;

/// `object.key`, `object["key"]`, `object.get("key")` or `getattr(object, "key")`.
#[derive(Clone, Copy)]
pub struct Step<'i> {
    pub object: ExprId,
    pub key: &'i str,
    pub is_item: bool,
    pub is_optional: bool,
}

/// Whether a test around `read` has made sure of its key, as `hasattr(object, "key")` and `"key" in object` do.
pub fn is_tested_for(module: &Module, read: ExprId) -> bool {
    let Some(Step { object, key, .. }) = step(module, read) else { return false };
    let is_same =
        |other: ExprId, name: Option<&str>| name == Some(key) && module.source(other) == module.source(object);
    let asks = |test: ExprId| match module[test].kind {
        ExprKind::Compare { left, operator: Comparison::In, right } => is_same(right, module.plain_text(left)),
        // With a default, the test may hold though the key is missing.
        ExprKind::Call(call) if module[call].args.len() == 1 || module.source(module[call].callee) == "hasattr" => {
            step(module, test).is_some_and(|other| is_same(other.object, Some(other.key)))
        }
        _ => false,
    };
    let terms = |test: ExprId| {
        reachable([test], |term| if let ExprKind::And(a, b) = module[term].kind { vec![a, b] } else { Vec::new() })
    };
    let held = module.conditions(module[read].block).into_iter();
    held.filter_map(|it| if let Condition::Holds(test) = it { Some(test) } else { None }).flat_map(terms).any(asks)
}

pub fn step(module: &Module, expr: ExprId) -> Option<Step<'_>> {
    let text = |key: Option<ExprId>| module.plain_text(key?);
    match module[expr].kind {
        ExprKind::Attribute { object, name }
            if module.call_of(expr).is_none() && !module.slice(name).starts_with('_') =>
        {
            Some(Step { object, key: module.slice(name), is_item: false, is_optional: false })
        }
        ExprKind::Index { object, key } => {
            let is_optional =
                module.enclosing_in_body(module[expr].block).any(|kind| matches!(kind, BlockKind::Try(_)));
            Some(Step { object, key: text(Some(key))?, is_item: true, is_optional })
        }
        ExprKind::Call(call) => {
            let call = &module[call];
            match (module[call.callee].kind, module.last_name(call.callee)?) {
                (ExprKind::Attribute { object, .. }, "get") => {
                    Some(Step { object, key: text(module.arg(call, 0, ""))?, is_item: true, is_optional: true })
                }
                (ExprKind::Name(None), name @ ("getattr" | "hasattr")) => {
                    let is_optional = name == "hasattr" || call.args.len() > 2;
                    let (object, key) = (module.arg(call, 0, "")?, text(module.arg(call, 1, ""))?);
                    Some(Step { object, key, is_item: false, is_optional })
                }
                _ => None,
            }
        }
        _ => None,
    }
}
