//! Design patterns, recognised only by their exact shape.

use crate::index::{SymbolRef, Value};
use crate::knowledge::classes::{custom_derivative, makes_context_manager};
use crate::model::*;
use crate::page::Page;
use crate::page::markdown::code;
use crate::page::parts::*;

pub(super) fn patterns(page: &Page) -> Vec<String> {
    let index = page.index;
    let mut found: Vec<(String, String)> = Vec::new();
    if page.module.is_rust() {
        found = crate::page::rust::patterns(page);
    }
    for symbol in index.symbols(page.file).filter(|&it| !index[it].is_overload && !page.module.is_rust()) {
        let mut add = |pattern: &str, detail: String| {
            found.push((capitalised(pattern), format!("{}{detail}", page.link.symbol(symbol))))
        };
        if index[symbol].kind == SymbolKind::Class {
            index.family(symbol).into_iter().for_each(|family| add(family.noun, String::new()));
            if page
                .source
                .definition(Some(symbol.id), "__enter__")
                .and(page.source.definition(Some(symbol.id), "__exit__"))
                .is_some()
            {
                add("context manager", String::new());
            }
            if page
                .module
                .members(symbol.id)
                .any(|id| index.has_decorator(page.symbol(id), |name| name == "abc.abstractmethod"))
            {
                add("abstract base class", String::new());
            }
        } else if index[symbol].kind.is_function() {
            if index.has_decorator(symbol, makes_context_manager) {
                add("context manager", String::new());
            } else if let Some(target) = index.forwards_to(symbol).filter(|_| index[symbol].parent.is_none()) {
                add("forwarding shim", format!(" (to {})", page.link.symbol(target)));
            } else if let Some(classes) = products(page, symbol) {
                add(
                    "factory",
                    format!(" (builds {})", joined_with(classes.into_iter().map(|it| page.link.symbol(it)), "or")),
                );
            }
        } else if let Some(count) = registered(page, symbol) {
            found.push((
                "Registry".to_owned(),
                format!(
                    "{} (maps {} to functions or classes)",
                    page.at_definition(&code(&index[symbol].name), symbol.id),
                    counted(count, "key")
                ),
            ));
        }
    }
    found.extend(registering_functions(page));
    found.extend(derivative_rules(page));
    grouped(found).into_iter().map(|(pattern, items)| format!("**{pattern}:** {}", sentence_list(items, 6))).collect()
}

/// The classes of a function whose every `return` builds one, with at least two to choose from.
fn products(page: &Page, function: SymbolRef) -> Option<Vec<SymbolRef>> {
    let module = page.module;
    let returns = page.index.body(function).iter().filter(|it| module[it.block].symbol == Some(function.id));
    let values = returns
        .filter_map(|it| if let StatementKind::Return(value) = it.kind { value } else { None })
        .filter(|&it| module.source(it) != "None");
    let class_of = |value: ExprId| {
        page.index
            .symbol(page.file, module.as_call(value)?.callee)
            .filter(|&it| !page.index[it].kind.is_function() && !page.index[it].is_local)
    };
    Some(distinct(values.map(class_of).collect::<Option<Vec<_>>>()?)).filter(|classes| classes.len() > 1)
}

/// The size of a module-level dictionary all of whose values are functions or classes of the repository.
fn registered(page: &Page, variable: SymbolRef) -> Option<usize> {
    let ExprKind::Mapping(entries) =
        page.module[page.index[variable].value.filter(|_| page.index[variable].parent.is_none())?].kind
    else {
        return None;
    };
    let entries = page.module.items(entries);
    let is_code =
        |entry: &[ExprId]| page.index.meaning(page.file, entry[1]).iter().any(|it| matches!(it, Value::Symbol(_)));
    (entries.len() >= 4 && entries.chunks_exact(2).all(is_code)).then_some(entries.len() / 2)
}

/// Decorators of the shape `REGISTRY[name] = fn; return fn`.
fn registering_functions(page: &Page) -> Vec<(String, String)> {
    let module = page.module;
    let registrations = module.writes.iter().filter_map(|write| {
        let ExprKind::Index { object, .. } = module[write.target].kind else { return None };
        let stored = module.as_variable(write.value?)?;
        let (function, _) = module.as_param(stored)?;
        let returns_it = page.index.body(page.symbol(function)).iter().any(
            |it| matches!(it.kind, StatementKind::Return(Some(value)) if module.as_variable(value) == Some(stored)),
        );
        let owner = module
            .owner(module[object].block)
            .filter(|_| returns_it && module.as_variable(object).is_some_and(|it| module[it].scope == MODULE_BLOCK))?;
        Some((
            "Registry".to_owned(),
            format!(
                "{} (filled by {})",
                page.at_expr(&code(module.source(object)), "registry", object),
                page.own_link(owner)
            ),
        ))
    });
    registrations.collect()
}

/// `f.defvjp(forward, backward)`, where `f` is decorated with, or made by, `custom_vjp`.
fn derivative_rules(page: &Page) -> Vec<(String, String)> {
    let (index, module) = (page.index, page.module);
    let rules = module.calls.iter().filter_map(|call| {
        let ExprKind::Attribute { object, name } = module[call.callee].kind else { return None };
        let makers: Vec<&str> =
            match index.meaning(page.file, object).last().filter(|_| module.slice(name).starts_with("def"))? {
                Value::Symbol(function) => index[*function]
                    .decorators
                    .iter()
                    .filter_map(|&it| index.decorator_name(function.file, it))
                    .collect(),
                Value::Made(maker) => vec![maker],
                _ => return None,
            };
        let (pattern, _) =
            makers.into_iter().filter_map(custom_derivative).find(|(_, method)| *method == module.slice(name))?;
        let rule = |value: ExprId| {
            index
                .symbol(page.file, value)
                .filter(|&it| !index[it].is_local)
                .map_or_else(|| crate::page::markdown::short_code(&module.quote(value), 50), |it| page.link.symbol(it))
        };
        Some((
            code(pattern),
            format!(
                "{} (with {})",
                page.at_expr(&code(&module.quote(object)), pattern, call.expr),
                listed(call.args.iter().map(|arg| rule(arg.value)))
            ),
        ))
    });
    rules.collect()
}
