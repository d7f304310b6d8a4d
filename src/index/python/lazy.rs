//! The names that a module exports lazily through `__getattr__`.

use super::layout::{Importer, Layout};
use crate::model::*;

pub enum Lazy {
    /// An attribute of another module, according to a look-up table.
    Attribute(crate::index::FileId, String),
    /// What `__getattr__` returns for this name.
    Value(ExprId),
    /// The attribute of the same name on this object.
    MemberOf(ExprId),
}

/// Whether the module defines `__getattr__` or replaces itself in `sys.modules`.
pub fn is_lazy(module: &Module) -> bool {
    let is_hook = |variable: &Variable| variable.scope == MODULE_BLOCK && module.slice(variable.name) == "__getattr__";
    module.variables.iter().any(is_hook)
        || module.writes.iter().any(|write| module.source(write.target) == "sys.modules[__name__]")
}

/// Candidate exports, sorted by name. A table entry counts only if the module that it names has the attribute.
pub fn exports(module: &Module, layout: &Layout, importer: &Importer) -> Vec<(String, Lazy)> {
    if !is_lazy(module) {
        return Vec::new();
    }
    let mut found = by_branches(module);
    let locate = |written: &str| {
        let dotted = written.trim_start_matches('.');
        let dots = (written.len() - dotted.len()) as u32;
        // A name without leading dots is often relative to the package.
        [dots.max(1), dots].into_iter().find_map(|level| {
            let import = Import { module: dotted.to_owned(), level, ..Import::default() };
            layout.locate(importer, &import).0.file()
        })
    };
    let mut offer = |name: &str, from: &str, attribute: &str| {
        found.extend(locate(from).map(|file| (name.to_owned(), Lazy::Attribute(file, attribute.to_owned()))))
    };
    for (key, value) in tables(module) {
        let texts: Vec<&str> =
            module.one_or_many(value).into_iter().filter_map(|item| module.plain_text(item)).collect();
        match (module.plain_text(value), &texts[..]) {
            // "name": "module", "module:attribute" or "module.attribute"
            (Some(target), _) => {
                offer(key, target, key);
                target.rsplit_once([':', '.']).into_iter().for_each(|(from, attribute)| offer(key, from, attribute));
            }
            // "name": ("module", "attribute")
            (None, [from, attribute]) => offer(key, from, attribute),
            // "name": (package, "module")
            (None, [from]) => offer(key, from, key),
            _ => {}
        }
        // "module": ["name", …]
        texts.iter().filter(|_| module.plain_text(value).is_none()).for_each(|name| offer(name, key, name));
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found
}

fn hook(module: &Module) -> Option<&Symbol> {
    module.symbols.iter().rfind(|symbol| symbol.name == "__getattr__" && symbol.kind.is_function())
}

/// The entries of the dictionaries at the top of the module and in its `__getattr__`.
fn tables(module: &Module) -> Vec<(&str, ExprId)> {
    // If `__getattr__` only raises, its table is just for the error message.
    let returns = |hook: &Symbol| {
        module.statements_in(hook.span).iter().any(|statement| matches!(statement.kind, StatementKind::Return(Some(_))))
    };
    if !hook(module).is_none_or(returns) {
        return Vec::new();
    }
    let is_in_reach =
        |&expr: &ExprId| module[module[expr].block].symbol.is_none_or(|id| module[id].name == "__getattr__");
    let added = module.writes.iter().filter(|write| is_in_reach(&write.target)).filter_map(|write| {
        match module[write.target].kind {
            ExprKind::Index { key, .. } => module.plain_text(key).zip(write.value),
            _ => None,
        }
    });
    module.expr_ids().filter(is_in_reach).flat_map(|expr| module.entries(expr)).chain(added).collect()
}

/// The exports of branches such as `if name == "x": return …` and `if name in ("x", "y"): return getattr(…, name)`.
fn by_branches(module: &Module) -> Vec<(String, Lazy)> {
    let Some((hook, asked)) = hook(module).and_then(|symbol| Some((symbol, symbol.params.first()?.variable))) else {
        return Vec::new();
    };
    let is_asked = |expr: ExprId| module.as_variable(expr) == Some(asked);
    let mut found = Vec::new();
    for statement in module.statements_in(hook.span) {
        let StatementKind::Return(Some(value)) = statement.kind else { continue };
        let names = module.enclosing_in_body(statement.block).flat_map(|kind| match *kind {
            BlockKind::If(test) => names_tested_for(module, test, asked),
            BlockKind::Case { subject, pattern } if is_asked(subject) => {
                module.slice(pattern).split('|').map(|case| case.trim().trim_matches(['"', '\''])).collect()
            }
            _ => Vec::new(),
        });
        let call = module.as_call(module.through_names(value)).filter(|call| module.source(call.callee) == "getattr");
        let object =
            call.filter(|call| module.arg(call, 1, "").is_some_and(is_asked)).and_then(|call| module.arg(call, 0, ""));
        found.extend(names.map(|name| (name.to_owned(), object.map_or(Lazy::Value(value), Lazy::MemberOf))));
    }
    found
}

fn names_tested_for(module: &Module, test: ExprId, asked: VariableId) -> Vec<&str> {
    match module[test].kind {
        ExprKind::Compare { left, operator: Comparison::Equal | Comparison::In, right }
            if module.as_variable(left) == Some(asked) =>
        {
            module
                .one_or_many(module.through_names(right))
                .into_iter()
                .filter_map(|item| module.plain_text(item))
                .collect()
        }
        ExprKind::Or(a, b) => [a, b].into_iter().flat_map(|side| names_tested_for(module, side, asked)).collect(),
        _ => Vec::new(),
    }
}
