//! Section 7: where the code is heavy, and what it asks of libraries. Nothing here is measured, and it says so.

use crate::index::behaviour::Changed;
use crate::index::{SymbolRef, UseKind};
use crate::knowledge::performance::{self as known, Cost};
use crate::model::*;
use crate::page::Page;
use crate::page::entries::{effect_of_call, handovers};
use crate::page::markdown::{code, inline, short_code, shortened};
use crate::page::parts::*;
use serde::Serialize;

const MOST_FUNCTIONS: usize = 5;

#[derive(Serialize)]
pub struct Performance {
    measured: Option<Table>,
    heaviest: Option<Table>,
    stated_costs: Option<List>,
    memory: Option<List>,
    optimisation: Option<List>,
    bottlenecks: Option<List>,
    benchmarks: Option<List>,
}

/// A call of, or a decoration with, something that has a known cost.
struct Site {
    cost: Cost,
    expr: ExprId,
    name: String,
}

pub(in crate::page) fn performance(page: &Page) -> Performance {
    let sites = sites(page);
    let is_benchmark = |path: &str| {
        path.split(['/', '_', '.', '-'])
            .any(|word| matches!(word, "bench" | "benches" | "benchmark" | "benchmarks" | "microbenchmark"))
    };
    let users = page
        .index
        .graph
        .dependents(page.file)
        .iter()
        .filter(|&&file| is_benchmark(&page.index[file].path) && !is_benchmark(&page.source.path));
    Performance {
        measured: super::sharded::measured_collectives(page),
        heaviest: heaviest(page),
        stated_costs: List::new(stated_costs(page), 4),
        memory: List::new(memory(page, &sites), 6),
        optimisation: List::new(optimisation(page, &sites), 8),
        bottlenecks: List::new(bottlenecks(page, &sites), 6),
        benchmarks: List::new(users.map(|&file| format!("{} imports this module.", page.link.module_by_path(file))), 4),
    }
}

fn sites(page: &Page) -> Vec<Site> {
    let module = page.module;
    let named = module
        .expr_ids()
        .filter(|&expr| {
            matches!(module[expr].kind, ExprKind::Name(_) | ExprKind::Attribute { .. })
                && page.shows_code_at(module[expr].span.start)
        })
        .filter_map(|expr| {
            let external = page.index.external(page.file, expr);
            let by_method = || {
                module.call_of(expr).filter(|_| !module.is_rust()).and(known::cost_of_method(module.last_name(expr)?))
            };
            let cost = external.and_then(known::cost_of).or_else(by_method)?;
            let is_attribute_of =
                module[expr].parent.is_some_and(|it| matches!(module[it].kind, ExprKind::Attribute { .. }));
            let name = external
                .filter(|name| known::cost_of(name).is_some())
                .map_or_else(|| format!(".{}()", module.last_name(expr).unwrap_or_default()), str::to_owned);
            let needs_call = matches!(cost, Cost::Allocation | Cost::HostSync);
            (!is_attribute_of && (!needs_call || module.call_of(expr).is_some())).then_some(Site { cost, expr, name })
        });
    named.collect()
}

fn loop_depth(module: &Module, block: BlockId) -> usize {
    module.enclosing_in_body(block).filter(|kind| **kind == BlockKind::Loop).count()
}

fn heaviest(page: &Page) -> Option<Table> {
    let (index, module) = (page.index, page.module);
    let size = |it: SymbolRef| index[it].branches * 20 + (index[it].exprs.1 - index[it].exprs.0);
    let mut functions: Vec<SymbolRef> = page.callables().filter(|&it| !index.body(it).is_empty()).collect();
    functions.sort_by_key(|&it| std::cmp::Reverse(size(it)));
    let rows = functions.into_iter().take(MOST_FUNCTIONS).map(|function| {
        let symbol = &index[function];
        let depth = symbol
            .expr_ids()
            .map(|expr| module[expr].block)
            .collect::<rustc_hash::FxHashSet<_>>()
            .into_iter()
            .map(|block| loop_depth(module, block))
            .max();
        let start = symbol.doc_span.map_or(0, |doc| doc.end).max(symbol.header.end);
        let lines = module
            .excerpt(Span { start, end: symbol.span.end })
            .lines()
            .filter(|line| !matches!(line.trim(), ":" | "{"))
            .count()
            - usize::from(module.is_rust() && module.slice(symbol.span).trim_end_matches(['}', ' ']).ends_with('\n'));
        let is_recursive = index.uses_in(function).iter().any(|it| it.kind == UseKind::Call && it.target == function);
        [
            page.link.symbol(function),
            lines.to_string(),
            symbol.branches.to_string(),
            depth.unwrap_or(0).to_string(),
            if is_recursive { "calls itself".to_owned() } else { String::new() },
        ]
    });
    Table::new(["Function", "Lines of code", "Branches", "Loop depth", "Recursion"], rows.collect(), usize::MAX)
}

/// Lines of docstrings and comments that give a cost in big-O notation.
fn stated_costs(page: &Page) -> Vec<String> {
    let module = page.module;
    let states_cost = |line: &&str| {
        line.match_indices("O(").any(|(at, _)| !line[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_'))
    };
    let docs = module.symbols.iter().filter_map(|symbol| Some((symbol.doc_span?.start, symbol.doc.as_deref()?)));
    let comments =
        module.plain_comments().map(|comment| (comment.start, module.slice(comment).trim_start_matches(['#', '/'])));
    let lines =
        docs.chain(comments).flat_map(|(at, text)| text.lines().filter(states_cost).map(move |line| (at, line)));
    lines
        .map(|(at, line)| format!("{}: \"{}\"", page.place("cost", at), inline(&shortened(line.trim(), 200))))
        .collect()
}

/// One line for each name with one of `costs`, with the places that use it.
fn by_name(page: &Page, sites: &[Site], costs: &[Cost], prefix: &str) -> Vec<String> {
    let sites = grouped(
        sites
            .iter()
            .filter(|site| costs.contains(&site.cost))
            .map(|site| (site.name.as_str(), page.module[site.expr].span.start)),
    );
    let line = |(name, offsets): (&str, Vec<u32>)| {
        let places = grouped(offsets.into_iter().map(|at| (page.module.owner_at(at), at)));
        format!(
            "{prefix}{} in {}",
            code(name),
            sentence_list(places.iter().map(|(_, offsets)| page.place(name, offsets[0])), 4)
        )
    };
    sites.into_iter().map(line).collect()
}

fn memory(page: &Page, sites: &[Site]) -> Vec<String> {
    let module = page.module;
    let mut lines = by_name(page, sites, &[Cost::Recomputation], "Rematerialisation: ");
    lines.extend(by_name(page, sites, &[Cost::Offload], "Offload: "));
    for call in &module.calls {
        if let Some((keyword, value)) =
            known::DONATION_KEYWORDS.iter().find_map(|keyword| Some((keyword, module.keyword_arg(call, keyword)?)))
        {
            lines.push(format!(
                "Donation: {} in {}.",
                short_code(&format!("{keyword}={}", module.quote(value)), 80),
                page.place("donate", module[value].span.start)
            ));
        }
    }
    lines.extend(growing_caches(page, sites));
    let allocations =
        sites.iter().filter(|site| site.cost == Cost::Allocation).filter_map(|site| module.call_of(site.expr));
    let allocations =
        grouped(allocations.map(|call| {
            ((module.quote(call.expr), module.owner(module[call.expr].block)), module[call.expr].span.start)
        }));
    for ((call, _), offsets) in allocations {
        lines.push(format!(
            "Allocates {} in {}{}.",
            short_code(&call, 110),
            page.place("allocation", offsets[0]),
            again(page, "allocation", &offsets)
        ));
    }
    lines
}

/// Links to the further places of which a line says the same.
fn again(page: &Page, topic: &str, offsets: &[u32]) -> String {
    let links: Vec<String> =
        offsets.iter().zip(1..).skip(1).map(|(&at, number)| page.at(&number.to_string(), topic, at)).collect();
    if links.is_empty() { String::new() } else { format!(" (again: {})", links.join(", ")) }
}

fn growing_caches(page: &Page, sites: &[Site]) -> Vec<String> {
    let (index, module) = (page.index, page.module);
    let is_unbounded = |site: &&Site| {
        site.cost == Cost::Cache
            && (site.name.ends_with(".cache")
                || module
                    .call_of(site.expr)
                    .and_then(|it| module.arg(it, 0, "maxsize"))
                    .is_some_and(|it| module.source(it) == "None"))
    };
    let mut lines: Vec<String> = sites
        .iter()
        .filter(is_unbounded)
        .map(|site| {
            format!("{} keeps every result, with no size limit.", page.place("cache", module[site.expr].span.start))
        })
        .collect();
    let changes = page.callables().flat_map(|it| index.changes(it)).filter(|change| change.what == Changed::Global);
    for (name, changes) in grouped(changes.map(|change| (change.name.clone(), change))) {
        let adds = |expr: ExprId| match module[expr].kind {
            ExprKind::Index { key, .. } => {
                module[expr].is_target
                    && module.plain_text(key).is_none()
                    && module
                        .statement_at(module[expr].span.start)
                        .is_some_and(|it| it.kind == StatementKind::Assignment)
            }
            _ => module[expr]
                .parent
                .and_then(|it| module.last_name(it))
                .is_some_and(|method| matches!(method, "add" | "append" | "extend" | "setdefault")),
        };
        if changes.iter().all(|change| adds(change.expr)) {
            lines.push(format!(
                "{} only grows in this module: {} adds to it and nothing here removes from it.",
                code(&name),
                page.place(&name, module[changes[0].expr].span.start)
            ));
        }
    }
    lines
}

fn optimisation(page: &Page, sites: &[Site]) -> Vec<String> {
    let index = page.index;
    let keys = distinct(
        index
            .config
            .reads_in_file(page.file)
            .iter()
            .map(|read| read.key.as_str())
            .filter(|key| known::is_tuning_key(key)),
    );
    let mut lines = by_name(
        page,
        sites,
        &[Cost::Compilation, Cost::PerShard, Cost::Scan, Cost::Vectorisation, Cost::Kernel, Cost::Cache, Cost::Threads],
        "",
    );
    for function in page.callables() {
        let compiled = handovers(page, function).into_iter().filter(|(it, _)| {
            it.file != page.file && known::cost_of(&it.transformation) != Some(Cost::Differentiation)
        });
        lines.extend(compiled.map(|(_, phrase)| format!("{} is given to {phrase}.", page.link.symbol(function))));
    }
    lines.extend((!keys.is_empty()).then(|| {
        format!("Keys whose names suggest tuning: {}", sentence_list(keys.into_iter().map(|key| page.key_link(key)), 8))
    }));
    let todos = page.module.remarks.iter().filter(|remark| remark.is_todo && known::is_about_performance(&remark.text));
    lines.extend(todos.map(|todo| format!("{}: \"{}\"", page.place("todo", todo.at), inline(&todo.text))));
    lines
}

fn bottlenecks(page: &Page, sites: &[Site]) -> Vec<String> {
    let module = page.module;
    let is_in_loop = |expr: ExprId| loop_depth(module, module[expr].block) > 0;
    let library = sites.iter().filter_map(|site| match site.cost {
        Cost::Collective => Some(("Collective", site.name.clone(), site.expr)),
        Cost::HostSync => Some(("Host sync", site.name.clone(), site.expr)),
        _ => None,
    });
    let io = module.calls.iter().filter(|call| {
        effect_of_call(page.index, page.file, call).is_some_and(|effect| effect.is_io())
            && is_in_loop(call.expr)
            && page.shows_code_at(module[call.expr].span.start)
    });
    let describe = |(kind, name, expr): (&'static str, String, ExprId)| {
        let block = module[expr].block;
        let looped = if is_in_loop(expr) { ", in a loop" } else { "" };
        let inner = module[block]
            .symbol
            .filter(|&id| module[id].is_local)
            .map(|id| format!(" (its inner {})", code(module[id].short_name())))
            .unwrap_or_default();
        (
            (kind, name, module.owner(block), format!("{inner}{looped}{}", page.when(&module.conditions(block)))),
            module[expr].span.start,
        )
    };
    let line = |((kind, name, _, detail), offsets): ((&str, String, _, String), Vec<u32>)| {
        format!("{kind}: {} in {}{detail}{}.", code(&name), page.place(&name, offsets[0]), again(page, &name, &offsets))
    };
    grouped(library.chain(io.map(|call| ("I/O", module.quote(call.callee), call.expr))).map(describe))
        .into_iter()
        .map(line)
        .collect()
}
