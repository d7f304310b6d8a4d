//! The sharding report: the mesh, the rules, and the functions that lead from one to a placed array.

use super::markdown::{code, short_code};
use super::parts::*;
use super::{Catalog, Linker};
use crate::index::{FileId, Index, SymbolRef, UseKind};
use crate::jax::sharding::{ShardingConfig, sites};
use crate::knowledge::sharding::{ALIASES, LEVELS, STEPS, is_step};
use crate::model::*;
use serde::Serialize;
use std::collections::BTreeMap;

pub const PAGE: &str = "sharding.md";

#[derive(Serialize)]
pub struct ShardingReport {
    config: String,
    axes: Option<Table>,
    has_fsdp_axis: bool,
    steps: Vec<Step>,
    rules: Option<Table>,
    names_by_axis: Option<List>,
    gathers: Option<List>,
}

#[derive(Serialize)]
struct Step {
    title: &'static str,
    functions: Option<List>,
}

/// `aliases` are the user's names for mesh axes.
pub fn build(catalog: &Catalog, aliases: &BTreeMap<String, String>) -> Option<ShardingReport> {
    let (index, config, link) = (catalog.index, catalog.sharding.as_ref()?, Linker::new(catalog, PAGE));
    let axis_row = |axis: &String| {
        let [within, between] = LEVELS.map(|level| {
            config
                .size_setting(level, axis)
                .map(|(key, value)| code(&format!("{key}: {}", value.to_json())))
                .unwrap_or_default()
        });
        let alias = aliases
            .get(axis)
            .map(String::as_str)
            .or(ALIASES.iter().find(|(name, _)| name == axis).map(|(_, alias)| *alias));
        [code(axis), alias.map(code).unwrap_or_default(), within, between]
    };
    let mut users: BTreeMap<&str, Vec<FileId>> = BTreeMap::new();
    for file in index.files.ids_without_tests() {
        let sites = sites::find(index, file, config);
        distinct(sites.iter().flat_map(|site| site.names()))
            .into_iter()
            .for_each(|name| users.entry(name).or_default().push(file));
    }
    let rules = config.rules.iter().enumerate().map(|(position, rule)| {
        let is_first = config.rules[..position].iter().all(|earlier| earlier.name != rule.name);
        let used_by = users
            .get(rule.name.as_str())
            .filter(|_| is_first)
            .map(|files| sentence_list(files.iter().map(|&file| link.module(file)), 3));
        [
            (position + 1).to_string(),
            code(&rule.name),
            if rule.axes.is_empty() { "none".to_owned() } else { code(&rule.axes.join(", ")) },
            used_by.unwrap_or_default(),
        ]
    });
    let names_on = |axis: &String| {
        let names = distinct(config.rules.iter().filter(|rule| rule.axes.contains(axis)).map(|rule| code(&rule.name)));
        format!(
            "{}: {}",
            code(axis),
            if names.is_empty() { "no rule names it.".to_owned() } else { sentence_list(names, 8) }
        )
    };
    let functions: Vec<SymbolRef> = index
        .files
        .ids_without_tests()
        .flat_map(|file| index.symbols(file))
        .filter(|&it| index[it].kind.is_function())
        .collect();
    Some(ShardingReport {
        config: link.file(&config.path),
        axes: Table::new(
            ["Mesh axis", "Elsewhere called", "Within a slice", "Between slices"],
            config.mesh_axes.iter().map(axis_row).collect(),
            usize::MAX,
        ),
        has_fsdp_axis: config.mesh_axes.iter().any(|axis| axis == "fsdp"),
        steps: (0..STEPS.len())
            .map(|step| Step { title: STEPS[step].0, functions: List::new(step_lines(&link, &functions, step), 2) })
            .collect(),
        rules: Table::new(["Priority", "Logical name", "Mesh axes", "Used in"], rules.collect(), usize::MAX),
        names_by_axis: List::whole(config.mesh_axes.iter().map(names_on)),
        gathers: List::whole(gathers(&link, config, &functions)),
    })
}

fn library_calls(index: &Index, function: SymbolRef) -> impl Iterator<Item = (&str, &Call)> {
    index
        .module(function.file)
        .calls_in(function.id)
        .iter()
        .filter_map(move |call| Some((index.external(function.file, call.callee)?, call)))
}

fn makes_step(index: &Index, function: SymbolRef, step: usize) -> bool {
    library_calls(index, function).any(|(name, _)| is_step(step, name))
}

fn callees(index: &Index, function: SymbolRef) -> impl Iterator<Item = SymbolRef> {
    index.uses_in(function).iter().filter(|it| matches!(it.kind, UseKind::Call | UseKind::Passed)).map(|it| it.target)
}

fn callers(index: &Index, function: SymbolRef) -> Vec<SymbolRef> {
    distinct(
        index
            .graph
            .uses_of(function)
            .iter()
            .filter(|it| it.kind == UseKind::Call && !it.is_in_test)
            .filter_map(|it| it.user()),
    )
}

/// The functions that make one step, those that many others rely on first, and then the shorter.
fn step_lines(link: &Linker, functions: &[SymbolRef], step: usize) -> Vec<String> {
    let index = link.catalog.index;
    let mut makers: Vec<SymbolRef> = functions.iter().copied().filter(|&it| makes_step(index, it, step)).collect();
    makers.sort_by_cached_key(|&it| {
        std::cmp::Reverse((callers(index, it).len() / 4, std::cmp::Reverse(index[it].exprs.1 - index[it].exprs.0)))
    });
    let line = |function: SymbolRef| {
        let module = index.module(function.file);
        let calls = library_calls(index, function).filter(|(name, _)| is_step(step, name));
        let phrases = grouped(calls).into_iter().map(|(name, calls)| {
            let condition =
                module.conjunction(&module.conditions(module[calls[0].expr].block)).filter(|_| calls.len() == 1);
            format!(
                "{}{}",
                code(name),
                condition.map(|it| format!(" when {}", short_code(&it, 160))).unwrap_or_default()
            )
        });
        format!("{} calls {}.", link.symbol(function), listed(phrases))
    };
    makers.into_iter().map(line).collect()
}

/// The mesh axes that `function` filters out while it builds a sharding.
fn removed_axes<'i>(index: &'i Index, config: &ShardingConfig, function: SymbolRef) -> Vec<&'i str> {
    let module = index.module(function.file);
    let builds_sharding =
        library_calls(index, function).any(|(name, _)| is_step(2, name) || name.ends_with(".PartitionSpec"));
    let excluded = index[function].expr_ids().filter(|_| builds_sharding).filter_map(|expr| match module[expr].kind {
        ExprKind::Compare { operator: Comparison::NotIn | Comparison::NotEqual, right, .. } => Some(right),
        _ => None,
    });
    distinct(
        excluded
            .flat_map(|right| module.subtree(right))
            .filter_map(|it| module.plain_text(it))
            .filter(|name| config.mesh_axes.iter().any(|axis| axis == name)),
    )
}

fn gathers(link: &Linker, config: &ShardingConfig, functions: &[SymbolRef]) -> Vec<String> {
    let index = link.catalog.index;
    let (mut by_placing, mut by_collective) = (Vec::new(), Vec::new());
    for &function in functions {
        let direct = distinct(callees(index, function));
        let called_by = match callers(index, function) {
            callers if callers.is_empty() => String::new(),
            callers => format!(" Called by {}", sentence_list(callers.into_iter().map(|it| link.symbol(it)), 4)),
        };
        if library_calls(index, function).any(|(name, _)| name == "jax.lax.all_gather") {
            by_collective.push(format!("{} calls `jax.lax.all_gather`.{called_by}", link.symbol(function)));
        } else if makes_step(index, function, 3)
            || direct.iter().any(|&it| {
                makes_step(index, it, 3)
                    || index.body(it).len() == 1 && callees(index, it).any(|inner| makes_step(index, inner, 3))
            })
        {
            let mut near = std::iter::once(function)
                .chain(direct.iter().copied())
                .chain(direct.iter().flat_map(|&it| callees(index, it)));
            if let Some((remover, axes)) =
                near.find_map(|it| Some((it, removed_axes(index, config, it))).filter(|(_, axes)| !axes.is_empty()))
            {
                by_placing.push(format!(
                    "{} places arrays, and uses a sharding from which {} removes {}.{called_by}",
                    link.symbol(function),
                    link.symbol(remover),
                    listed_code(axes)
                ));
            }
        }
    }
    by_placing.into_iter().chain(by_collective).collect()
}
