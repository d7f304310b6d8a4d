//! Searches the graph for chains that lead to a change.

use super::graph::{Graph, Link, Node};
use crate::index::{Index, SymbolRef};
use crate::model::{Form, Language};
use crate::prelude::*;
use std::collections::VecDeque;

pub struct Search<'g> {
    index: &'g Index,
    graph: &'g Graph,
    changed: &'g FxHashSet<Node>,
    /// The nodes from which some chain leads to a change, whatever has to exist for it.
    leading: FxHashSet<Node>,
}

impl<'g> Search<'g> {
    pub fn new(index: &'g Index, graph: &'g Graph, changed: &'g FxHashSet<Node>) -> Self {
        let leading = backwards(graph, changed.iter().copied(), |_| true).into_keys().collect();
        Search { index, graph, changed, leading }
    }

    /// What must be in use before `link` can be taken: its target's class, or else the module that defines the target.
    fn precondition(&self, link: &Link) -> Option<Node> {
        let (index, target) = (self.index, link.to.symbol().filter(|_| link.reason.needs_object())?);
        let is_python = index.module(target.file).language == Language::Python;
        if is_python && (index[target.file].is_test || index[target].parent.is_none()) {
            return Some(Node::Module(target.file));
        }
        let class = index.parent(target).filter(|_| index[target].kind.is_function())?;
        let class: SymbolRef = if index[class].form() == Form::Impl { index.implemented_type(class)? } else { class };
        // A class that no code names is made in some way that is not seen.
        let is_named =
            |link: &Link| link.reason.is_derived() && link.from.symbol().is_none_or(|it| index.top_level(it) != class);
        self.graph.to(Node::Symbol(class)).iter().any(is_named).then_some(Node::Symbol(class))
    }

    /// A chain from `start` to a change. One that the sources show is preferred to one that rests on a precaution.
    pub fn chain_from(&self, start: Node) -> Option<Vec<Link>> {
        self.leading.get(&start)?;
        let mut came_by: FxHashMap<Node, Option<Link>> = FxHashMap::default();
        let mut waiting: FxHashMap<Node, Vec<Link>> = FxHashMap::default();
        let (mut derived, mut assumed) = (VecDeque::from([(start, None)]), VecDeque::new());
        while let Some((node, link)) = derived.pop_front().or_else(|| assumed.pop_front()) {
            if came_by.contains_key(&node) {
                continue;
            }
            came_by.insert(node, link);
            if self.changed.contains(&node) {
                let mut chain = successors(link, |link| came_by[&link.from]).collect_vec();
                chain.reverse();
                return Some(chain);
            }
            let released = waiting.remove(&node).unwrap_or_default();
            for link in self.graph.from(node).iter().chain(&released).filter(|link| !came_by.contains_key(&link.to)) {
                match self.precondition(link).filter(|needed| !came_by.contains_key(needed)) {
                    Some(needed) => waiting.entry(needed).or_default().push(*link),
                    None if link.reason.is_telling() => derived.push_back((link.to, Some(*link))),
                    None => assumed.push_back((link.to, Some(*link))),
                }
            }
        }
        None
    }
}

/// The nodes that lead to one of `ends` by links that `may_take` accepts, nearest first, each with its next link.
pub fn backwards(
    graph: &Graph,
    ends: impl Iterator<Item = Node>,
    may_take: impl Fn(&Link) -> bool,
) -> IndexMap<Node, Option<Link>> {
    let mut found: IndexMap<Node, Option<Link>> = ends.map(|end| (end, None)).collect();
    let mut next = 0..;
    while let Some((&node, _)) = next.next().and_then(|at| found.get_index(at)) {
        for link in graph.to(node).iter().filter(|link| may_take(link)) {
            found.entry(link.from).or_insert(Some(*link));
        }
    }
    found
}
