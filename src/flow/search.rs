//! Searches the call graph: what a start reaches, and by which chain of calls.

use super::edges::CONSTRUCTORS;
use super::graph::{CallGraph, Edge};
use crate::index::{FileId, Index, SymbolRef};
use crate::model::*;
use crate::prelude::*;
use std::collections::BinaryHeap;

/// A function or class, or the code of a module outside its definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub file: FileId,
    pub symbol: Option<SymbolId>,
}

impl Node {
    pub fn symbol(self) -> Option<SymbolRef> {
        self.symbol.map(|id| SymbolRef { file: self.file, id })
    }
}

impl From<SymbolRef> for Node {
    fn from(symbol: SymbolRef) -> Node {
        Node { file: symbol.file, symbol: Some(symbol.id) }
    }
}

/// One link of a chain: a node, and its call of the next. A class leads to its constructors without a call.
pub type Step<'g> = (Node, Option<&'g Edge>);

impl CallGraph {
    pub fn onward(&self, index: &Index, node: Node) -> Vec<Step<'_>> {
        let Some(symbol) = node.symbol() else {
            let outside = self.in_file(node.file).iter().filter(|edge| edge.caller.is_none());
            return outside.map(|edge| (edge.target.into(), Some(edge))).collect();
        };
        let calls = self.calls_in(index, symbol).iter().filter(|edge| edge.caller == node.symbol);
        let members = index.files.members(symbol).filter(|_| index[symbol].kind == SymbolKind::Class);
        let constructors = members.filter(|&member| CONSTRUCTORS.contains(&index[member].short_name()));
        calls.map(|edge| (edge.target.into(), Some(edge))).chain(constructors.map(|it| (it.into(), None))).collect()
    }

    /// For each file, the positions in `starts` from which a chain of calls leads to one of its definitions.
    pub fn reached_files(&self, index: &Index, starts: &[Vec<Node>]) -> Vec<Vec<usize>> {
        let mut nodes: IndexSet<Node> = starts.iter().flatten().copied().collect();
        let mut successors: Vec<Vec<usize>> = Vec::new();
        while let Some(&node) = nodes.get_index(successors.len()) {
            let next = self.onward(index, node).into_iter();
            let next = next.filter(|(_, edge)| edge.is_none_or(|edge| !edge.is_forwarded)).map(|(next, _)| next);
            let next = next.filter(|next| next.symbol().is_none_or(|symbol| !index.is_test_code(symbol)));
            successors.push(next.map(|next| nodes.insert_full(next).0).sorted().dedup().collect());
        }
        let files_from = |start: &Vec<Node>| {
            let mut pending = start.iter().filter_map(|node| nodes.get_index_of(node)).collect_vec();
            let (mut is_seen, mut files) = (vec![false; nodes.len()], FxHashSet::default());
            while let Some(at) = pending.pop() {
                if !std::mem::replace(&mut is_seen[at], true) {
                    files.insert(nodes[at].file);
                    pending.extend(&successors[at]);
                }
            }
            files
        };
        let mut by_file = vec![Vec::new(); index.files.list.len()];
        for (start, files) in starts.par_iter().map(files_from).collect::<Vec<_>>().into_iter().enumerate() {
            files.into_iter().for_each(|file| by_file[file.0 as usize].push(start));
        }
        by_file
    }

    /// A chain of certain calls if there is one. Among those of a kind, the one that is least by [`Length`].
    pub fn shortest_path(
        &self,
        index: &Index,
        from: &[Node],
        is_goal: impl Fn(Node) -> bool,
        mut is_open: impl FnMut(&Edge) -> bool,
    ) -> Option<Vec<Step<'_>>> {
        // A chain that enters a wrapper for one caller must not leave it for the target of another.
        let is_feasible =
            |edge: &Edge| !edge.is_forwarded || from.contains(&Node { file: edge.file, symbol: edge.caller });
        self.search(index, from, &is_goal, |edge| edge.through.is_none() && is_open(edge))
            .or_else(|| self.search(index, from, &is_goal, |edge| is_feasible(edge) && is_open(edge)))
    }

    fn search(
        &self,
        index: &Index,
        from: &[Node],
        is_goal: impl Fn(Node) -> bool,
        mut may_take: impl FnMut(&Edge) -> bool,
    ) -> Option<Vec<Step<'_>>> {
        let is_test = |node: Node| index[node.file].is_test;
        let mut came_from: FxHashMap<Node, Option<Step>> = FxHashMap::default();
        let mut steps: Vec<Option<Step>> = vec![None];
        let mut queue: BinaryHeap<_> = from.iter().map(|&node| Reverse((Length::default(), 0, node))).collect();
        while let Some(Reverse((length, step, node))) = queue.pop() {
            if came_from.contains_key(&node) {
                continue;
            }
            came_from.insert(node, steps[step]);
            if is_goal(node) {
                let chain = successors(Some((node, None)), |(node, _)| came_from[node]);
                return Some(chain.collect_vec().into_iter().rev().collect());
            }
            for (next, edge) in self.onward(index, node) {
                // The program never runs its tests.
                let enters_test = is_test(next) && !from.iter().copied().any(is_test) && !is_goal(next);
                if !enters_test && edge.is_none_or(&mut may_take) {
                    queue.push(Reverse((edge.map_or(length, |edge| length.with(index, edge)), steps.len(), next)));
                    steps.push(Some((node, edge)));
                }
            }
        }
        None
    }
}

/// Compared field by field.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Length {
    calls: usize,
    possible_calls: usize,
    conditions: usize,
}

impl Length {
    fn with(self, index: &Index, edge: &Edge) -> Length {
        let module = index.module(edge.file);
        let conditions = module.conditions(module[edge.expr].block).len() + usize::from(edge.chosen_in.is_some());
        Length {
            calls: self.calls + 1,
            possible_calls: self.possible_calls + usize::from(edge.through.is_some()),
            conditions: self.conditions + conditions,
        }
    }
}
