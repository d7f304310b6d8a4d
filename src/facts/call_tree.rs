//! Trees of the calls from a module's main entries, in call order, with the conditions on the way.
//!
//! A tree stops at the edge of the module, so an edit elsewhere seldom changes it.

use super::conditions::Conditions;
use crate::facts::prelude::*;
use std::collections::VecDeque;

const MOST_TREES: usize = 3;
const MOST_LINES: usize = 30;
const MOST_CHILDREN: usize = 24;
const DEEPEST: usize = 5;

/// The root comes first.
pub type CallTree<'c> = Vec<CallNode<'c>>;

#[derive(Serialize)]
pub struct CallNode<'c> {
    pub function: SymbolName<'c>,
    pub site: CallSite<'c>,
    /// Positions in the tree.
    pub children: Vec<usize>,
    /// How many further callees were left out.
    pub omitted: usize,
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
    pub nested_in: Option<&'c str>,
    pub is_in_loop: bool,
    pub conditions: Conditions,
    /// Each call has further conditions of its own, so `conditions` is empty.
    pub is_in_several_branches: bool,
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
            && !index.uses_in(function).is_empty()
    };
    let mut roots: Vec<SymbolRef> = cx.callables().filter(is_entry).collect();
    let is_key_symbol = |root: SymbolRef| cx.ranked.iter().take(5).any(|&top| top == index.top_level(root));
    roots.sort_by_cached_key(|&root| (index[root].name != "main", !is_key_symbol(root), Reverse(reach(cx, root))));
    let (mut expanded, mut trees) = (FxHashSet::default(), Vec::new());
    for root in roots.into_iter().take(4 * MOST_TREES) {
        if trees.len() < MOST_TREES && !expanded.contains(&root) && !callees(cx, root).is_empty() {
            trees.push(grow(cx, root, &mut expanded, MOST_LINES / (1 + trees.len())));
        }
    }
    trees
}

/// How many functions `root` leads to, counted up to a size beyond which the order no longer matters.
fn reach(cx: &Context, root: SymbolRef) -> usize {
    let (mut seen, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
    while let Some(function) = pending.pop().filter(|_| seen.len() < 100) {
        let callees = cx.index.called_or_passed(function);
        pending.extend(callees.filter(|&callee| seen.insert(callee) && is_expandable(cx, callee)));
    }
    seen.len()
}

fn is_expandable(cx: &Context, callee: SymbolRef) -> bool {
    callee.file == cx.file && cx.index[callee].kind.is_function()
}

fn callees<'c>(cx: &Context<'c>, function: SymbolRef) -> Vec<Vec<&'c Use>> {
    let index = cx.index;
    let steps = index.uses_in(function).iter().filter(|&&Use { kind, target, .. }| {
        (kind == UseKind::Call || (kind == UseKind::Passed && index[target].kind.is_function()))
            && index[target].form() != Form::Variant
            && !index.is_log_wrapper(target)
    });
    grouped(steps.map(|step| (step.target, step))).into_values().collect()
}

/// Breadth first, so that the budget of lines goes to the upper levels.
fn grow<'c>(cx: &Context<'c>, root: SymbolRef, expanded: &mut FxHashSet<SymbolRef>, budget: usize) -> CallTree<'c> {
    let node =
        |function, site| CallNode { function: cx.name(function), site, children: vec![], omitted: 0, is_cut: false };
    let (mut tree, mut lines) = (vec![node(root, CallSite::default())], 1);
    let mut pending = VecDeque::from([(0, root, 0)]);
    while let Some((parent, function, depth)) = pending.pop_front() {
        let callees = callees(cx, function);
        if parent > 0 && (lines >= budget || depth >= DEEPEST || expanded.contains(&function)) {
            tree[parent].is_cut = !callees.is_empty();
            continue;
        }
        expanded.insert(function);
        tree[parent].omitted = callees.len().saturating_sub(MOST_CHILDREN);
        lines += callees.len().min(MOST_CHILDREN + 1);
        for calls in callees.iter().take(MOST_CHILDREN) {
            let (position, callee) = (tree.len(), calls[0].target);
            tree[parent].children.push(position);
            tree.push(node(callee, call_site(cx, calls)));
            pending.extend(is_expandable(cx, callee).then_some((position, callee, depth + 1)));
        }
    }
    tree
}

fn call_site<'c>(cx: &Context<'c>, calls: &[&Use]) -> CallSite<'c> {
    let module = cx.module;
    let blocks = || calls.iter().map(|call| module[call.expr].block);
    let each: Vec<Vec<Condition>> = blocks().map(|block| module.conditions(block)).collect();
    let shared = each.iter().map(|own| own.iter().zip(&each[0]).take_while(|(a, b)| a == b).count()).min().unwrap_or(0);
    // If every call has further conditions, showing only the shared ones would suggest that those are enough.
    let is_in_several_branches = each.iter().all(|own| own.len() > shared);
    let has_other_targets = |call: &&Use| {
        let uses = cx.index.graph.uses_among(cx.file, (call.expr.0, call.expr.0 + 1));
        let callee = module.without_call(call.expr);
        let chosen = if let ExprKind::Attribute { object, .. } = module[callee].kind { object } else { callee };
        uses.iter().filter(|usage| usage.kind == call.kind).count() > 1
            || cx.index.meaning(cx.file, chosen).contains(&Value::Unknown)
    };
    let inner = module[module[calls[0].expr].block].symbol.filter(|&id| module[id].is_local);
    let inner = inner.filter(|_| blocks().all(|block| module[block].symbol == inner));
    CallSite {
        is_passed: calls.iter().all(|call| call.kind == UseKind::Passed),
        has_other_targets: calls.iter().all(has_other_targets),
        nested_in: inner.map(|id| module[id].short_name()),
        is_in_loop: blocks().all(|block| module.loop_depth(block) > 0),
        conditions: Conditions::new(module, &each[0][..if is_in_several_branches { 0 } else { shared }]),
        is_in_several_branches,
    }
}
