//! Text trees of the calls from a module's main entries, in call order, with the conditions on the way.
//!
//! A tree stops at the edge of the module, so an edit elsewhere seldom changes it.

use crate::index::{SymbolRef, Use, UseKind, Value};
use crate::model::*;
use crate::page::Page;
use crate::page::entries::is_log_wrapper;
use crate::page::markdown::{fenced, shortened};
use crate::page::parts::grouped;
use rustc_hash::FxHashSet;

const MOST_TREES: usize = 3;
const MOST_LINES: usize = 30;
const MOST_CHILDREN: usize = 24;
const DEEPEST: usize = 5;

struct Node {
    label: String,
    function: Option<SymbolRef>,
    children: Vec<usize>,
}

pub(super) fn call_trees(page: &Page) -> Option<String> {
    let index = page.index;
    let is_called_here = |function: SymbolRef| {
        index.graph.uses_of(function).iter().any(|it| {
            it.file == page.file
                && it.is_in_test == page.source.is_test
                && it.owner.is_some_and(|owner| owner != function.id)
        })
    };
    let is_used_outside =
        |function: SymbolRef| index.graph.uses_of(function).iter().any(|it| it.file != page.file && !it.is_in_test);
    let is_entry = |&it: &SymbolRef| {
        let is_constructor = matches!(index[it].short_name(), "__init__" | "__post_init__" | "setup");
        !is_constructor
            && index.deprecation(it).is_none()
            && (!is_called_here(it) || is_used_outside(it) || index[it].short_name() == "__call__")
    };
    let mut roots: Vec<SymbolRef> =
        page.callables().filter(is_entry).filter(|&it| !index.uses_in(it).is_empty()).collect();
    let rank = |it: SymbolRef| page.ranked.iter().take(5).position(|&top| top == index.top_level(it));
    roots.sort_by_cached_key(|&it| (index[it].name != "main", rank(it).is_none(), std::cmp::Reverse(reach(page, it))));
    let mut expanded = FxHashSet::default();
    let mut trees = Vec::new();
    for root in roots.into_iter().take(4 * MOST_TREES) {
        if trees.len() < MOST_TREES && !expanded.contains(&root) && !callees(page, root).is_empty() {
            let nodes = grow(page, root, &mut expanded, MOST_LINES / (1 + trees.len()));
            let mut text = nodes[0].label.clone();
            draw(&nodes, 0, "", &mut text);
            trees.push(text);
        }
    }
    (!trees.is_empty()).then(|| fenced("text", &trees.join("\n\n")))
}

/// How many functions `root` leads to, counted up to a size beyond which the order no longer matters.
fn reach(page: &Page, root: SymbolRef) -> usize {
    let (mut seen, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
    while let Some(function) = pending.pop().filter(|_| seen.len() < 100) {
        let targets = page
            .index
            .uses_in(function)
            .iter()
            .filter(|it| matches!(it.kind, UseKind::Call | UseKind::Passed))
            .map(|it| it.target);
        pending
            .extend(targets.filter(|&it| seen.insert(it) && it.file == page.file && page.index[it].kind.is_function()));
    }
    seen.len()
}

fn callees<'c>(page: &Page<'c>, function: SymbolRef) -> Vec<(SymbolRef, Vec<&'c Use>)> {
    let index = page.index;
    let is_step = |it: &&Use| {
        (it.kind == UseKind::Call || (it.kind == UseKind::Passed && index[it.target].kind.is_function()))
            && index[it.target].form() != Form::Variant
            && !is_log_wrapper(index, it.target)
    };
    grouped(index.uses_in(function).iter().filter(is_step).map(|it| (it.target, it)))
}

/// Breadth first, so that the budget of lines goes to the upper levels.
fn grow(page: &Page, root: SymbolRef, expanded: &mut FxHashSet<SymbolRef>, budget: usize) -> Vec<Node> {
    let mut nodes = vec![Node { label: page.link.qualified(root), function: Some(root), children: Vec::new() }];
    let mut depths = vec![0];
    let mut next = 0;
    while next < nodes.len() {
        let parent = next;
        next += 1;
        let Some(function) = nodes[parent].function else { continue };
        let callees = callees(page, function);
        if callees.is_empty() {
            continue;
        } else if parent > 0 && (nodes.len() >= budget || depths[parent] >= DEEPEST || expanded.contains(&function)) {
            nodes[parent].label.push_str(" …");
            continue;
        }
        expanded.insert(function);
        let more = callees.len().saturating_sub(MOST_CHILDREN);
        let shown = callees.into_iter().take(MOST_CHILDREN).map(|(target, uses)| {
            let is_expandable = target.file == page.file && page.index[target].kind.is_function();
            (format!("{}{}", page.link.qualified(target), remark(page, &uses)), is_expandable.then_some(target))
        });
        for (label, function) in shown.chain((more > 0).then(|| (format!("and {more} more"), None))) {
            let position = nodes.len();
            nodes[parent].children.push(position);
            nodes.push(Node { label, function, children: Vec::new() });
            depths.push(depths[parent] + 1);
        }
    }
    nodes
}

/// The conditions that all the calls share, and whether they are passed on, nested or in a loop.
fn remark(page: &Page, uses: &[&Use]) -> String {
    let module = page.module;
    let block = |found: &Use| module[found.expr].block;
    let mut shared = module.conditions(block(uses[0]));
    let mut fewest = shared.len();
    for found in &uses[1..] {
        let conditions = module.conditions(block(found));
        fewest = fewest.min(conditions.len());
        shared.truncate(shared.iter().zip(&conditions).take_while(|(a, b)| a == b).count());
    }
    // Shared conditions would pass for the whole story where every call has more of its own.
    let is_scattered = fewest > shared.len();
    if is_scattered {
        shared.clear();
    }
    let mut remarks = Vec::new();
    remarks.extend(uses.iter().all(|it| it.kind == UseKind::Passed).then(|| "passed on".to_owned()));
    let has_rivals = |found: &&Use| {
        page.index
            .graph
            .uses_among(page.file, (found.expr.0, found.expr.0 + 1))
            .iter()
            .filter(|it| it.kind == found.kind)
            .count()
            > 1
    };
    let has_unknown_rivals = |found: &&Use| {
        let callee = module.without_call(found.expr);
        let chosen = if let ExprKind::Attribute { object, .. } = module[callee].kind { object } else { callee };
        page.index.meaning(page.file, chosen).contains(&Value::Unknown)
    };
    remarks.extend(
        uses.iter().all(|it| has_rivals(it) || has_unknown_rivals(it)).then(|| "one possible target".to_owned()),
    );
    let inner = module[block(uses[0])]
        .symbol
        .filter(|&id| module[id].is_local && uses.iter().all(|it| module[block(it)].symbol == Some(id)));
    remarks.extend(inner.map(|id| format!("in {}", module[id].short_name())));
    remarks.extend(
        uses.iter()
            .all(|it| module.enclosing_in_body(block(it)).any(|kind| *kind == BlockKind::Loop))
            .then(|| "in a loop".to_owned()),
    );
    remarks
        .extend(shared.iter().any(|it| matches!(it, Condition::Handles(_))).then(|| "after an exception".to_owned()));
    remarks.extend(shared.iter().find_map(|it| {
        if let Condition::Matches { pattern, .. } = it {
            Some(format!("case {}", shortened(&module.one_line(*pattern), 50)))
        } else {
            None
        }
    }));
    remarks.extend(module.conjunction(&shared).map(|tests| format!("if {}", shortened(&tests, 90))));
    remarks.extend(is_scattered.then(|| "in several branches".to_owned()));
    if remarks.is_empty() { String::new() } else { format!("  [{}]", remarks.join(", ")) }
}

fn draw(nodes: &[Node], parent: usize, indent: &str, text: &mut String) {
    for &child in &nodes[parent].children {
        let (branch, stem) =
            if nodes[parent].children.last() == Some(&child) { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        text.extend(["\n", indent, branch, &nodes[child].label]);
        draw(nodes, child, &format!("{indent}{stem}"), text);
    }
}
