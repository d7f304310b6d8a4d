//! Rust's possible calls: through a trait's method, and through a function that is used as a value.

use super::graph::{Edge, FileCalls, Through};
use crate::index::{FileId, Index, SymbolRef, Use, UseKind, Value};
use crate::knowledge::rust::{calls_its_argument, is_common_method};
use crate::model::*;
use crate::prelude::*;

pub(super) fn add_calls(index: &Index, method_names: &FxHashSet<&str>, found: &mut [FileCalls]) {
    let files = index.files.ids().filter(|&file| index.module(file).language == Language::Rust).collect_vec();
    let uses = files.par_iter().flat_map_iter(|&file| index.graph.uses_in_file(file));
    let edges: Vec<Edge> = uses
        .filter(|usage| index[usage.target].kind.is_function())
        .flat_map_iter(|usage| possible_calls(index, usage))
        .collect();
    edges.into_iter().for_each(|edge| found[edge.file.0 as usize].edges.push(edge));
    for file in files {
        let (module, calls) = (index.module(file), &mut found[file.0 as usize]);
        let followed: FxHashSet<ExprId> = calls.edges.iter().map(|edge| edge.expr).collect();
        let is_closure = |call: &Call| matches!(module[module.through_names(call.callee)].kind, ExprKind::Lambda(_));
        // Without its receiver's type, a method is taken for a library's unless its name suggests the repository.
        let is_derived = |name: &str| matches!(name, "default" | "clone" | "hash" | "partial_cmp");
        let may_be_own = |name: &str| method_names.contains(name) && !is_common_method(name) && !is_derived(name);
        let is_library = |call: &Call| {
            let is_field =
                module.source(call.expr).starts_with('(') && module.start_of(call.expr) < module.start_of(call.callee);
            module.as_attribute(call.callee).is_some_and(|(_, name)| !is_field && !may_be_own(name))
        };
        let unknown = module.calls.iter().filter(|call| {
            index.callees(file, call).is_empty()
                && module.macro_name(call).is_none()
                && !followed.contains(&call.expr)
                && !is_closure(call)
                && !is_library(call)
        });
        calls.unresolved = unknown.map(|call| call.expr).collect();
    }
}

fn possible_calls(index: &Index, usage: &Use) -> Vec<Edge> {
    let sites = match usage.kind {
        UseKind::Call if index.is_concrete_call(usage.file, usage.expr) => return Vec::new(),
        UseKind::Call => vec![(usage.file, usage.expr, Through::Override(usage.target))],
        UseKind::Passed | UseKind::Mention => calls_of_value(index, usage.file, usage.expr),
        _ => return Vec::new(),
    };
    let targets = chain((usage.kind != UseKind::Call).then_some(usage.target), implementations(index, usage.target));
    let edge = |(target, (file, expr, through)): (SymbolRef, (FileId, ExprId, Through))| {
        let caller = index.module(file).owner_at(index.module(file).start_of(expr));
        Edge {
            file,
            expr,
            caller,
            target,
            through: Some(through),
            chosen_in: None,
            is_written: false,
            is_forwarded: false,
        }
    };
    targets.cartesian_product(sites).map(edge).collect()
}

/// The methods that implement `method`, if a trait declares it.
fn implementations(index: &Index, method: SymbolRef) -> Vec<SymbolRef> {
    let holder = index.parent(method);
    let blocks = holder.filter(|&holder| index[holder].form() == Form::Trait).map(|holder| index.implementors(holder));
    let members = blocks.into_iter().flatten().flat_map(|block| index.files.members(block));
    members
        .filter(|&member| !index[member].is_local && index[member].short_name() == index[method].short_name())
        .collect()
}

/// Follows a function from where it is named, through arguments, variables, constants and fields, to its calls.
fn calls_of_value(index: &Index, file: FileId, expr: ExprId) -> Vec<(FileId, ExprId, Through)> {
    let (mut pending, mut seen, mut calls) = (vec![(file, expr)], FxHashSet::default(), Vec::new());
    while let Some((file, expr)) = pending.pop() {
        let module = index.module(file);
        if !seen.insert((file, expr)) {
            continue;
        }
        let reads_of = |named: SymbolRef| index.graph.uses_of(named).iter().map(|usage| (usage.file, usage.expr));
        match module[expr].parent.map(|parent| (parent, module[parent].kind)) {
            Some((parent, ExprKind::Call(call))) if module[call].callee == expr => {
                let is_parameter = module.as_variable(expr).is_some_and(|variable| module.as_param(variable).is_some());
                calls.push((
                    file,
                    parent,
                    if is_parameter { Through::Parameter } else { Through::Value }(module.quote(expr)),
                ));
            }
            Some((parent, ExprKind::Call(call))) => {
                let (call, callees) = (&module[call], index.callees(file, &module[call]));
                let position = call.args.iter().position(|arg| arg.value == expr).unwrap_or_default();
                let keyword = call.args.get(position).and_then(|arg| arg.keyword).map(|name| module.slice(name));
                let own = callees.iter().filter_map(Value::callable).collect_vec();
                for &callee in &own {
                    match keyword {
                        Some(name) => pending.extend(
                            index.files.members(callee).filter(|&it| index[it].short_name() == name).flat_map(reads_of),
                        ),
                        None => pending.extend(reads_of_parameter(index, callee, call.args.len() - position)),
                    }
                }
                match module.last_name(call.callee) {
                    Some("new" | "Some" | "Ok") if own.is_empty() => pending.push((file, parent)),
                    Some(name) if own.is_empty() && calls_its_argument(name) => {
                        calls.push((file, parent, Through::Library(name.to_owned())))
                    }
                    _ => {}
                }
            }
            Some((parent, ExprKind::Through(_) | ExprKind::OneOf(_) | ExprKind::Choice { .. })) => {
                pending.push((file, parent))
            }
            _ => {}
        }
        let constant =
            module.owner_of(expr).into_iter().chain(module.symbol_ids()).find(|&id| module[id].value == Some(expr));
        pending.extend(constant.into_iter().flat_map(|id| reads_of(SymbolRef { file, id })));
        let later =
            module.owner_of(expr).into_iter().flat_map(|owner| expr.get() + 1..module[owner].exprs.1).map(ExprId::new);
        let is_source =
            |binding: &&Binding| matches!(binding.source, Source::Value { value, .. } if value == Some(expr));
        pending.extend(later.filter(|&name| module.reaching(name).iter().any(is_source)).map(|name| (file, name)));
    }
    calls
}

/// The parameter is counted from the end, since a call may or may not give `self` as an argument.
fn reads_of_parameter(index: &Index, function: SymbolRef, from_end: usize) -> Vec<(FileId, ExprId)> {
    let (symbol, module) = (&index[function], index.module(function.file));
    let variable = symbol.params.len().checked_sub(from_end).and_then(|at| Some(symbol.params.get(at)?.variable));
    let reads = symbol.expr_ids().filter(|&expr| variable.is_some() && module.as_variable(expr) == variable);
    reads.map(|expr| (function.file, expr)).collect()
}
