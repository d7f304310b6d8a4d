//! Trees of the calls from a module's main entries, in call order, with the conditions on the way.
//!
//! A tree stops at the edge of the module, so an edit elsewhere seldom changes it.

use super::calls::Route;
use super::conditions::Conditions;
use crate::facts::prelude::*;
use crate::flow::Edge;
use std::collections::VecDeque;

const MOST_TREES: usize = 1;
const MOST_LINES: usize = 10;
const MOST_CHILDREN: usize = 8;
const DEEPEST: usize = 5;
const FEWEST_CALLS: usize = 3;
/// A call with more possible targets than this gets one line for all of them.
const MOST_TARGETS: usize = 3;

/// The root comes first.
pub type CallTree<'c> = Vec<CallNode<'c>>;

#[derive(Serialize)]
pub struct CallNode<'c> {
    pub function: SymbolName<'c>,
    /// Further targets of the same call, if there are too many for a line each.
    pub alternatives: Vec<SymbolName<'c>>,
    pub site: CallSite<'c>,
    /// Positions in the tree.
    pub children: Vec<usize>,
    /// How many further callees were left out.
    pub omitted: usize,
    /// What it calls without a known target, as written.
    pub unknown: Vec<String>,
    /// It has callees, and none of them is shown here.
    pub is_cut: bool,
}

/// What all the calls from a parent to one callee have in common.
#[derive(Default, Serialize)]
pub struct CallSite<'c> {
    /// The callee is given as an argument, and not called.
    pub is_passed: bool,
    /// The calls may also run something else.
    pub has_other_targets: bool,
    pub route: Route<'c>,
    pub nested_in: Option<&'c str>,
    pub is_in_loop: bool,
    pub conditions: Conditions,
    /// Each call has further conditions of its own, so `conditions` is empty.
    pub is_in_several_branches: bool,
}

/// A place where a function calls another, or passes it on.
#[derive(Clone, Copy)]
struct Step<'c> {
    expr: ExprId,
    target: SymbolRef,
    /// None if it is passed on.
    call: Option<&'c Edge>,
}

pub(super) fn call_trees<'c>(cx: &Context<'c>) -> Vec<CallTree<'c>> {
    let index = cx.index;
    let is_entry = |&function: &SymbolRef| {
        let (uses, name) = (index.graph.uses_of(function), index[function].short_name());
        let mut users_here = uses.iter().filter(|usage| !cx.is_from_outside(usage)).filter_map(|usage| usage.owner);
        let is_used_here = users_here.any(|user| user != function.id);
        let is_used_elsewhere = uses.iter().any(|usage| usage.file != cx.file && !usage.is_in_test);
        !matches!(name, "__init__" | "__post_init__" | "setup")
            && index.deprecation(function).is_none()
            && (!is_used_here || is_used_elsewhere || name == "__call__")
            && !steps(cx, function).is_empty()
    };
    let mut roots: Vec<SymbolRef> = cx.callables().filter(is_entry).collect();
    let is_key_symbol = |root: SymbolRef| cx.ranked.iter().take(5).any(|&top| top == index.top_level(root));
    let is_called_from_outside =
        |root: SymbolRef| cx.code.calls.callers(root).any(|it| it.file != cx.file && !index[it.file].is_test);
    roots.sort_by_cached_key(|&root| {
        (index[root].name != "main", !is_key_symbol(root), !is_called_from_outside(root), Reverse(reach(cx, root)))
    });
    let (mut expanded, mut trees) = (FxHashSet::default(), Vec::new());
    for root in roots.into_iter().take(4 * MOST_TREES) {
        if trees.len() < MOST_TREES && !expanded.contains(&root) {
            let tree = grow(cx, root, &mut expanded, MOST_LINES / (1 + trees.len()));
            // The root's entry lists its own calls, so a tree must go deeper or say when they happen.
            let is_deep = tree[1..].iter().any(|node| !node.children.is_empty());
            let says_when = tree.iter().any(|node| !node.site.conditions.branches.is_empty());
            let is_chosen = tree.iter().any(|node| node.site.route.choice.is_some()) || !tree[0].unknown.is_empty();
            trees.extend((is_chosen || says_when || (tree.len() > FEWEST_CALLS && is_deep)).then_some(tree));
        }
    }
    trees
}

/// How many functions `root` leads to, counted up to a size beyond which the order no longer matters.
fn reach(cx: &Context, root: SymbolRef) -> usize {
    let (mut seen, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
    while let Some(function) = pending.pop().filter(|_| seen.len() < 100) {
        let callees = steps(cx, function).into_iter().map(|step| step.target);
        pending.extend(callees.filter(|&callee| seen.insert(callee) && is_expandable(cx, callee)));
    }
    seen.len()
}

fn is_expandable(cx: &Context, callee: SymbolRef) -> bool {
    callee.file == cx.file && cx.index[callee].kind.is_function()
}

/// In source order. Overrides and properties would crowd out the rest, and stand in the entries.
fn steps<'c>(cx: &Context<'c>, function: SymbolRef) -> Vec<Step<'c>> {
    let index = cx.index;
    let calls = cx.code.calls.calls_in(index, function).iter().filter(|edge| !edge.is_override());
    let calls = calls.map(|edge| Step { expr: edge.expr, target: edge.target, call: Some(edge) });
    let passed = index
        .uses_in(function)
        .iter()
        .filter(|usage| usage.kind == UseKind::Passed && index[usage.target].kind.is_function());
    let passed = passed.map(|usage| Step { expr: usage.expr, target: usage.target, call: None });
    let is_shown = |&Step { target, .. }: &Step| {
        index[target].form() != Form::Variant
            && index[target].kind != SymbolKind::Property
            && !index.is_log_wrapper(target)
            && cx.may_name(target)
    };
    calls.merge_by(passed, |a, b| a.expr <= b.expr).filter(is_shown).collect()
}

/// The steps of each line: those to one callee, or those of one call with many targets.
fn callees<'c>(cx: &Context<'c>, function: SymbolRef) -> Vec<Vec<Step<'c>>> {
    let (steps, mut lines) = (steps(cx, function), Vec::new());
    for call in steps.chunk_by(|a, b| a.expr == b.expr) {
        let targets = || call.iter().map(|step| step.target).collect_vec();
        match call.len() > MOST_TARGETS {
            true => lines.push((targets(), call.to_vec())),
            false => lines.extend(call.iter().map(|&step| (vec![step.target], vec![step]))),
        }
    }
    // Where a function is both passed on and called, the call says more.
    let calls_first = |steps: Vec<Vec<Step<'c>>>| {
        let (calls, passes): (Vec<_>, Vec<_>) = steps.into_iter().flatten().partition(|step| step.call.is_some());
        if calls.is_empty() { passes } else { calls }
    };
    grouped(lines).into_values().map(calls_first).collect()
}

/// The unknown calls that could run code of the repository: a method is shown only if some class defines its name.
fn unknown_calls(cx: &Context, function: SymbolRef) -> Vec<String> {
    let module = cx.module;
    let callees = cx.code.calls.unresolved(cx.index, function).into_iter().map(|call| module.without_call(call));
    let may_be_own = |&callee: &ExprId| {
        module
            .as_attribute(callee)
            .is_none_or(|(object, name)| module.receiver_class(object).is_some() || cx.code.calls.is_method_name(name))
    };
    callees.filter(may_be_own).map(|callee| module.quote(callee)).unique().collect()
}

/// Breadth first, so that the budget of lines goes to the upper levels.
fn grow<'c>(cx: &Context<'c>, root: SymbolRef, expanded: &mut FxHashSet<SymbolRef>, budget: usize) -> CallTree<'c> {
    let node = |function, alternatives, site| {
        let (children, omitted, unknown, is_cut) = Default::default();
        CallNode { function: cx.name(function), alternatives, site, children, omitted, unknown, is_cut }
    };
    let (mut tree, mut lines) = (vec![node(root, Vec::new(), CallSite::default())], 1);
    let mut pending = VecDeque::from([(0, root, 0)]);
    while let Some((parent, function, depth)) = pending.pop_front() {
        let callees = callees(cx, function);
        if parent > 0 && (lines >= budget || depth >= DEEPEST || expanded.contains(&function)) {
            tree[parent].is_cut = !callees.is_empty();
            continue;
        }
        expanded.insert(function);
        tree[parent].omitted = callees.len().saturating_sub(MOST_CHILDREN);
        tree[parent].unknown = unknown_calls(cx, function);
        lines += callees.len().min(MOST_CHILDREN + 1);
        for calls in callees.iter().take(MOST_CHILDREN) {
            let (position, callee) = (tree.len(), calls[0].target);
            tree[parent].children.push(position);
            let alternatives = cx.code.names(calls.iter().map(|call| call.target).unique().skip(1));
            let is_expanded = alternatives.is_empty() && is_expandable(cx, callee);
            tree.push(node(callee, alternatives, call_site(cx, calls)));
            pending.extend(is_expanded.then_some((position, callee, depth + 1)));
        }
    }
    tree
}

fn call_site<'c>(cx: &Context<'c>, calls: &[Step]) -> CallSite<'c> {
    let module = cx.module;
    let blocks = || calls.iter().map(|call| module[call.expr].block);
    let each: Vec<Vec<Condition>> = blocks().map(|block| module.conditions(block)).collect();
    let shared = each.iter().map(|own| own.iter().zip(&each[0]).take_while(|(a, b)| a == b).count()).min().unwrap_or(0);
    // If every call has further conditions, showing only the shared ones would suggest that those are enough.
    let is_in_several_branches = each.iter().all(|own| own.len() > shared);
    let has_other_targets = |call: &Step| {
        let uses = cx.index.graph.uses_among(cx.file, (call.expr.get(), call.expr.get() + 1));
        let callee = module.without_call(call.expr);
        let chosen = if let ExprKind::Attribute { object, .. } = module[callee].kind { object } else { callee };
        uses.iter().filter(|usage| matches!(usage.kind, UseKind::Call | UseKind::Passed)).count() > 1
            || cx.index.meaning(cx.file, chosen).contains(&Value::Unknown)
    };
    let inner = module[module[calls[0].expr].block].symbol.filter(|&id| module[id].is_local);
    let inner = inner.filter(|_| blocks().all(|block| module[block].symbol == inner));
    let route = Route::shared(cx.code, calls.iter().filter_map(|step| step.call));
    CallSite {
        is_passed: calls[0].call.is_none(),
        has_other_targets: route.through.is_none() && calls.iter().all(has_other_targets),
        route,
        nested_in: inner.map(|id| module[id].short_name()),
        is_in_loop: blocks().all(|block| module.loop_depth(block) > 0),
        conditions: Conditions::new(module, &each[0][..if is_in_several_branches { 0 } else { shared }]),
        is_in_several_branches,
    }
}
