//! The table of a function's parameters.

use super::entry_text;
use crate::index::{SymbolRef, Value};
use crate::model::*;
use crate::page::Page;
use crate::page::drift::is_accepted;
use crate::page::markdown::{cell_blocks, code, short_code};
use crate::page::parts::{Table, abridged, distinct, joined_with};
use rustc_hash::FxHashMap;

/// The table, unless it would only repeat the signature; and a flag for each documented parameter that is absent.
pub(super) fn table(page: &Page, function: SymbolRef, doc: &Docstring) -> (Option<Table>, Vec<String>) {
    let (module, symbol) = (page.module, &page.index[function]);
    let passed = passed_values(page, function);
    let mut rows = Vec::new();
    for param in symbol.explicit_params() {
        let entries: Vec<&DocEntry> = doc.params.iter().filter(|entry| entry.bare_name() == param.name).collect();
        let mut meaning: Vec<String> =
            entries.iter().map(|entry| cell_blocks(&entry.text)).filter(|text| !text.is_empty()).collect();
        meaning.extend(reads(page, function, param, meaning.is_empty()));
        if meaning.is_empty() && param.annotation.is_none() {
            meaning.extend(passed.get(&param.variable).cloned());
        }
        let annotation = param.annotation.map(|it| module.quote(it));
        let documented = entries
            .iter()
            .filter_map(|entry| entry.type_text.as_deref())
            .filter(|text| Some(*text) != annotation.as_deref())
            .map(cell_blocks);
        let default = match param.default {
            Some(default) => short_code(&module.quote(default), 60),
            None if param.is_variadic() => String::new(),
            None => "required".to_owned(),
        };
        let types: Vec<String> = annotation.iter().map(|it| short_code(it, 60)).chain(documented).collect();
        rows.push((
            [code(&param.starred_name()), types.join("<br>"), default, meaning.join("<br>")],
            entries.is_empty(),
        ));
    }
    let others =
        doc.params.iter().filter(|entry| symbol.explicit_params().iter().all(|param| param.name != entry.bare_name()));
    let (accepted, absent): (Vec<_>, Vec<_>) = others.partition(|entry| is_accepted(symbol, entry));
    for entry in accepted {
        rows.push((
            [
                code(&entry.name),
                entry.type_text.as_deref().map(cell_blocks).unwrap_or_default(),
                String::new(),
                cell_blocks(&entry.text),
            ],
            false,
        ));
    }
    rows.retain(|(cells, is_undocumented)| !cells[3].is_empty() || !is_undocumented);
    let flags = absent.into_iter().map(|entry| {
        format!("**Docstring mismatch:** it describes a parameter that does not exist, {}", entry_text(entry))
    });
    (
        Table::new(
            ["Parameter", "Type", "Default", "Meaning"],
            rows.into_iter().map(|(cells, _)| cells).collect(),
            usize::MAX,
        ),
        flags.collect(),
    )
}

/// The configuration keys read from a parameter or, for one that nothing describes, the attributes.
fn reads(page: &Page, function: SymbolRef, param: &Param, is_undescribed: bool) -> Option<String> {
    let (module, symbol) = (page.module, &page.index[function]);
    let is_param = |expr: ExprId| {
        module.as_variable(expr) == Some(param.variable)
            && matches!(module.reaching(expr)[..], [Binding { source: Source::Param { .. }, .. }, ..])
    };
    let keys = page
        .index
        .config
        .reads_among(page.file, symbol.exprs)
        .iter()
        .filter(|read| module.subtree(read.expr).take(2).any(|it| is_param(module.through_names(it))));
    let keys = distinct(keys.map(|read| read.key.as_str()));
    if !keys.is_empty() {
        return Some(format!("Reads {}.", abridged(keys.into_iter().map(|key| page.key_link(key)), 12)));
    } else if !is_undescribed || param.annotation.is_some() {
        return None;
    }
    let used = symbol.expr_ids().filter_map(|expr| match module[expr].kind {
        ExprKind::Attribute { object, name } if is_param(object) && !module[expr].is_target => {
            Some(format!(".{}{}", module.slice(name), if module.call_of(expr).is_some() { "()" } else { "" }))
        }
        ExprKind::Index { object, key } if is_param(object) && !module[expr].is_target => {
            module.plain_text(key).map(|_| format!("[{}]", module.quote(key)))
        }
        _ => None,
    });
    let used = distinct(used);
    (!used.is_empty()).then(|| format!("Uses {}.", abridged(used.iter().map(|it| code(it)), 8)))
}

/// What callers pass, for each parameter to which every one of them passes a literal or an instance of a known class.
fn passed_values(page: &Page, function: SymbolRef) -> FxHashMap<VariableId, String> {
    let index = page.index;
    if index[function].explicit_params().iter().all(|param| param.annotation.is_some()) {
        return FxHashMap::default();
    }
    let called = if index[function].short_name() == "__init__" {
        index[function].parent.map(|id| page.symbol(id))
    } else {
        Some(function)
    };
    let mut passed: FxHashMap<VariableId, Option<Vec<String>>> = FxHashMap::default();
    for found in called.into_iter().flat_map(|called| page.real_calls(called)) {
        let module = index.module(found.file);
        let Some(call) = module.as_call(found.expr) else { continue };
        let callees = index.callees(found.file, call).iter().filter(|callee| callee.callable() == called);
        for (_, param, value) in callees.flat_map(|callee| index.bound_args(found.file, call, callee)) {
            let values = passed.entry(param.variable).or_insert_with(|| Some(Vec::new()));
            let is_literal = module[value].kind == ExprKind::Literal || module.plain_text(value).is_some();
            let described = || match index.meaning(found.file, value) {
                _ if is_literal => Some(short_code(&module.quote(value), 30)),
                [Value::Instance(class)] if !index[*class].is_local => Some(format!("a {}", page.link.symbol(*class))),
                [Value::Symbol(function)] if !index[*function].is_local => Some(page.link.symbol(*function)),
                _ => None,
            };
            *values = values
                .take()
                .and_then(|values| Some(distinct(values.into_iter().chain([described()?]))))
                .filter(|values| values.len() <= 4);
        }
    }
    let sentence = |values: Vec<String>| format!("Where callers give it, it is {}.", joined_with(values, "or"));
    passed.into_iter().filter_map(|(variable, values)| Some((variable, sentence(values?)))).collect()
}
