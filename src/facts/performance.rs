//! Where a module's code is heavy, and what it asks of libraries. All of it is read from the code; none is measured.

use super::conditions::Conditions;
use crate::facts::prelude::*;
use crate::index::Changed;
use crate::knowledge::performance::{self as known, Cost};

const MOST_FUNCTIONS: usize = 2;

#[derive(Serialize)]
pub struct Performance<'c> {
    pub heaviest: Vec<FunctionSize<'c>>,
    /// Also one in a comprehension or at module level, which `heaviest` leaves out.
    pub has_loop: bool,
    /// Lines of docstrings and comments in big-O notation.
    pub stated_costs: Vec<Quote<'c>>,
    /// Each use of a library function with a known cost, by its dotted name.
    pub costs: Vec<(Cost, String, Place<'c>)>,
    /// Arguments such as `donate_argnums=0`.
    pub donations: Vec<(String, Place<'c>)>,
    pub unbounded_caches: Vec<Place<'c>>,
    /// Module-level collections that are only added to, each with the first addition.
    pub growing: Vec<(String, Place<'c>)>,
    /// Each allocating call as written, with its places in one function.
    pub allocations: Vec<(String, Vec<Place<'c>>)>,
    pub tuning_keys: Vec<&'c str>,
    /// The TODOs about speed or memory.
    pub todos: Vec<Quote<'c>>,
    /// Each with its places in one function.
    pub bottlenecks: Vec<(Bottleneck<'c>, Vec<Place<'c>>)>,
    /// The benchmarks that import the module.
    pub benchmarks: Vec<ModuleName<'c>>,
}

#[derive(Serialize)]
pub struct FunctionSize<'c> {
    pub function: SymbolName<'c>,
    /// The headers of its most deeply nested loops, outermost first.
    pub loops: Vec<String>,
    pub is_recursive: bool,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Bottleneck<'c> {
    /// A collective or a host sync. None for I/O in a loop.
    pub cost: Option<Cost>,
    pub name: String,
    pub nested_in: Option<&'c str>,
    pub is_in_loop: bool,
    pub conditions: Conditions,
}

/// A call of, or a decoration with, something that has a known cost.
type Site = (Cost, String, ExprId);

impl<'c> Performance<'c> {
    /// `cost_of_method` knows the methods that cost the same on any receiver.
    pub(super) fn new(cx: &Context<'c>, cost_of_method: fn(&str) -> Option<Cost>) -> Self {
        let (index, module) = (cx.index, cx.module);
        let sites: Vec<Site> = module.expr_ids().filter_map(|expr| site(cx, expr, cost_of_method)).collect();
        let with_cost = |wanted: Cost| sites.iter().filter(move |(cost, ..)| *cost == wanted);
        let donation = |call: &Call| {
            let (keyword, value) =
                known::DONATION_KEYWORDS.iter().find_map(|word| Some((word, module.keyword_arg(call, word)?)))?;
            Some((format!("{keyword}={}", module.quote(value)), cx.place_of(value)))
        };
        let is_unbounded = |(_, name, expr): &&Site| {
            let size = module.call_of(*expr).and_then(|call| module.arg(call, 0, "maxsize"));
            name.ends_with(".cache") || size.is_some_and(|size| module.source(size) == "None")
        };
        let allocations = with_cost(Cost::Allocation).filter_map(|(.., expr)| Some(module.call_of(*expr)?.expr));
        let allocations =
            grouped(allocations.map(|call| ((module.quote(call), module.owner_of(call)), cx.place_of(call))));
        let states_cost = |line: &&str| line.match_indices("O(").any(|(at, _)| !line[..at].ends_with(is_name_char));
        let costly_lines =
            |(at, text): (u32, &'c str)| text.lines().filter(states_cost).map(move |line| cx.quote(line.trim(), at));
        let todos = module.remarks.iter().filter(|remark| remark.is_todo && known::is_about_performance(&remark.text));
        let users = index.graph.dependents(cx.file).iter().copied().filter(|_| !is_benchmark(&cx.source.path));
        // In a crate, a benchmark is a target of its own.
        let is_product = |user: FileId| cx.module.language == Language::Rust && !index[user].path.contains("benches/");
        let unbounded = with_cost(Cost::Cache).filter(is_unbounded);
        let keys = cx.code.config().keys_in_file(cx.file).map(|(_, name)| name);
        Performance {
            heaviest: heaviest(cx),
            has_loop: module.blocks.iter().any(|block| block.kind == BlockKind::Loop),
            stated_costs: cx.docs_and_comments().flat_map(costly_lines).collect(),
            costs: sites.iter().map(|(cost, name, expr)| (*cost, name.clone(), cx.place_of(*expr))).collect(),
            donations: module.calls.iter().filter_map(donation).collect(),
            unbounded_caches: unbounded.map(|(.., expr)| cx.place_of(*expr)).collect(),
            growing: growing_globals(cx),
            allocations: allocations.into_iter().map(|((call, _), places)| (call, places)).collect(),
            tuning_keys: keys.filter(|key| known::is_tuning_key(key)).unique().collect(),
            todos: todos.map(|todo| cx.quote(&todo.text, todo.at)).collect(),
            bottlenecks: bottlenecks(cx, &sites),
            benchmarks: cx
                .code
                .module_names(users.filter(|&user| is_benchmark(&index[user].path) && !is_product(user))),
        }
    }
}

fn is_benchmark(path: &str) -> bool {
    path.split(['/', '_', '.', '-'])
        .any(|word| matches!(word, "bench" | "benches" | "benchmark" | "benchmarks" | "microbenchmark"))
}

fn site(cx: &Context, expr: ExprId, cost_of_method: fn(&str) -> Option<Cost>) -> Option<Site> {
    let module = cx.module;
    let last = module.last_name(expr)?;
    let by_name = cx.index.external(cx.file, expr).and_then(|name| Some((known::cost_of(name)?, name.to_owned())));
    let (cost, name) = by_name.or_else(|| Some((cost_of_method(last)?, format!(".{last}()"))))?;
    let is_whole = !module[expr].parent.is_some_and(|parent| matches!(module[parent].kind, ExprKind::Attribute { .. }));
    let is_applied = module.call_of(expr).is_some() || !matches!(cost, Cost::Allocation | Cost::HostSync);
    (is_whole && is_applied && cx.shows(module.start_of(expr))).then_some((cost, name, expr))
}

/// The functions that recurse or have the deepest loops. Sizes would change with every edit.
fn heaviest<'c>(cx: &Context<'c>) -> Vec<FunctionSize<'c>> {
    let (index, module) = (cx.index, cx.module);
    let size = |function: SymbolRef| {
        let blocks = index[function].expr_ids().map(|expr| module[expr].block).dedup();
        let headers = |block| {
            module
                .enclosing(block)
                .take_while(|&it| module[it].kind != BlockKind::Body)
                .filter_map(|it| module.loop_header(it))
        };
        let deepest = blocks.min_by_key(|&block| Reverse(headers(block).count()));
        let loops = deepest.into_iter().flat_map(headers).map(|header| module.one_line(header).trim_end().to_owned());
        let mut calls = index.uses_in(function).iter().filter(|usage| usage.kind == UseKind::Call);
        FunctionSize {
            function: cx.name(function),
            loops: loops.collect_vec().into_iter().rev().collect(),
            is_recursive: calls.any(|call| call.target == function),
        }
    };
    let sizes = cx.callables().map(size).filter(|size| !size.loops.is_empty() || size.is_recursive);
    let ranked = sizes.sorted_by_key(|size| Reverse((size.is_recursive, size.loops.len()))).take(MOST_FUNCTIONS);
    // One plain loop is worth naming only as the deepest that there is.
    ranked.enumerate().filter(|(at, it)| *at == 0 || it.is_recursive || it.loops.len() > 1).map(|(_, it)| it).collect()
}

fn growing_globals<'c>(cx: &Context<'c>) -> Vec<(String, Place<'c>)> {
    let module = cx.module;
    let adds = |&expr: &ExprId| match module[expr].kind {
        ExprKind::Index { key, .. } => {
            let statement = module.statement_of(expr);
            module.is_target(expr)
                && module.plain_text(key).is_none()
                && statement.is_some_and(|found| found.kind == StatementKind::Assignment)
        }
        _ => {
            let method = module[expr].parent.and_then(|method| module.last_name(method));
            // In `db.session.add(row)`, what grows is no collection of this module's.
            matches!(method, Some("add" | "append" | "extend" | "setdefault")) && module.as_attribute(expr).is_none()
        }
    };
    let changes =
        cx.callables().flat_map(|function| cx.index.changes(function)).filter(|change| change.what == Changed::Global);
    let by_name = grouped(changes.map(|change| (change.name.clone(), change.expr))).into_iter();
    by_name.filter(|(_, exprs)| exprs.iter().all(adds)).map(|(name, exprs)| (name, cx.place_of(exprs[0]))).collect()
}

fn bottlenecks<'c>(cx: &Context<'c>, sites: &[Site]) -> Vec<(Bottleneck<'c>, Vec<Place<'c>>)> {
    let module = cx.module;
    let is_in_loop = |expr: ExprId| module.loop_depth(module[expr].block) > 0;
    let waits = sites.iter().filter(|(cost, ..)| matches!(cost, Cost::Collective | Cost::HostSync));
    let io = module.calls.iter().filter(|call| {
        cx.index.effect_of(cx.file, call).is_some_and(|effect| effect.is_io())
            && is_in_loop(call.expr)
            && cx.shows(module.start_of(call.expr))
    });
    let all = waits
        .map(|(cost, name, expr)| (Some(*cost), name.clone(), *expr))
        .chain(io.map(|call| (None, module.quote(call.callee), call.expr)));
    let by_function = grouped(all.map(|(cost, name, expr)| {
        let block = module[expr].block;
        let nested_in = module[block].symbol.filter(|&id| module[id].is_local).map(|id| module[id].short_name());
        let conditions = Conditions::of_block(module, block);
        let bottleneck = Bottleneck { cost, name, nested_in, is_in_loop: is_in_loop(expr), conditions };
        ((bottleneck, module.owner(block)), cx.place_of(expr))
    }));
    by_function.into_iter().map(|((bottleneck, _), places)| (bottleneck, places)).collect()
}
