//! Every call between the repository's functions and classes, certain or possible.

use super::selection::Selection;
use crate::index::{BySymbol, FileId, Index, SymbolRef, UseKind};
use crate::model::*;
use crate::prelude::*;

/// What makes a call possible rather than certain.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Through {
    /// The call names this method, and the target overrides or implements it.
    Override(SymbolRef),
    /// A library runs the target.
    Library(String),
    /// This function of the repository passes the call on.
    Wrapper(SymbolRef),
    Parameter(String),
    /// Any other expression that holds the target or its object, as written.
    Value(String),
    /// Reading misses the call, and the recording of this name has it.
    Recording(String),
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub file: FileId,
    /// The call, or the expression that calls without brackets, as reading a property does.
    pub expr: ExprId,
    /// None at module level. A nested function's calls count as those of the definition around it.
    pub caller: Option<SymbolId>,
    pub target: SymbolRef,
    /// None for a certain call.
    pub through: Option<Through>,
    /// What, often in another function, picks the target.
    pub chosen_in: Option<Selection>,
    /// The index has it as a use of the kind [`UseKind::Call`].
    pub is_written: bool,
    /// A wrapper makes it only for particular callers, which have an edge of their own to the target.
    pub is_forwarded: bool,
}

impl Edge {
    pub fn caller(&self) -> Option<SymbolRef> {
        self.caller.map(|id| SymbolRef { file: self.file, id })
    }

    pub fn line(&self, index: &Index) -> u32 {
        index.module(self.file).name_line(self.expr)
    }

    pub fn is_override(&self) -> bool {
        matches!(self.through, Some(Through::Override(_)))
    }
}

/// A place where a library such as `jax.jit` receives a function.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handover {
    pub library: String,
    pub file: FileId,
    pub owner: Option<SymbolId>,
}

/// What following values found in one file.
#[derive(Default)]
pub(super) struct FileCalls {
    pub edges: Vec<Edge>,
    pub unresolved: Vec<ExprId>,
    pub handovers: Vec<(SymbolRef, Handover)>,
}

pub struct CallGraph {
    /// By file, each sorted by expression.
    files: Vec<FileCalls>,
    incoming: BySymbol<(FileId, u32)>,
    handovers: FxHashMap<SymbolRef, Vec<Handover>>,
    method_names: FxHashSet<String>,
}

impl CallGraph {
    /// Adds the calls that the index has, which replace any possible call of the same target at the same place.
    pub(super) fn from_files(index: &Index, mut files: Vec<FileCalls>, method_names: FxHashSet<String>) -> CallGraph {
        files.par_iter_mut().enumerate().for_each(|(at, calls)| {
            let written =
                index.graph.uses_in_file(FileId(at as u32)).iter().filter(|usage| usage.kind == UseKind::Call);
            calls.edges.extend(written.map(|usage| Edge {
                file: usage.file,
                expr: usage.expr,
                caller: usage.owner,
                target: usage.target,
                through: None,
                chosen_in: None,
                is_written: true,
                is_forwarded: false,
            }));
            calls.edges.sort_by(|a, b| {
                (a.expr, a.target, &a.through, a.is_written).cmp(&(b.expr, b.target, &b.through, b.is_written))
            });
            let same_call = calls.edges.chunk_by(|a, b| (a.expr, a.target) == (b.expr, b.target));
            calls.edges = without_spare_room(same_call.map(merged).collect());
            calls.unresolved.sort();
        });
        let mut handovers = FxHashMap::<_, Vec<_>>::default();
        for calls in &mut files {
            let own = calls.handovers.drain(..).sorted().dedup();
            own.for_each(|(function, handover)| handovers.entry(function).or_default().push(handover));
        }
        CallGraph { incoming: incoming(index, &files), files, handovers, method_names }
    }

    /// Adds calls that are known from elsewhere.
    pub fn add(&mut self, index: &Index, edges: Vec<Edge>) {
        if edges.is_empty() {
            return;
        }
        for (file, edges) in grouped(edges.into_iter().map(|edge| (edge.file, edge))) {
            let all = &mut self.files[file.0 as usize].edges;
            all.extend(edges);
            all.sort_by_key(|edge| (edge.expr, edge.target));
        }
        self.incoming = incoming(index, &self.files);
    }

    /// Sorted by path, then by position.
    pub fn callers(&self, target: SymbolRef) -> impl Iterator<Item = &Edge> {
        self.incoming.of(target).iter().map(|&(file, at)| &self.files[file.0 as usize].edges[at as usize])
    }

    pub fn in_file(&self, file: FileId) -> &[Edge] {
        &self.files[file.0 as usize].edges
    }

    /// The calls in the body of `function`. Its decorators and defaults run at its definition.
    pub fn calls_in<'g>(&'g self, index: &Index, function: SymbolRef) -> &'g [Edge] {
        let (symbol, module) = (&index[function], index.module(function.file));
        let edges = slice_by_key(self.in_file(function.file), symbol.exprs, |edge| edge.expr.get());
        &edges[edges.partition_point(|edge| module[edge.expr].span.end <= symbol.header.end)..]
    }

    /// The calls whose target is unknown, in the text of `symbol` but outside its methods.
    pub fn unresolved(&self, index: &Index, symbol: SymbolRef) -> Vec<ExprId> {
        let module = index.module(symbol.file);
        let inside =
            slice_by_key(&self.files[symbol.file.0 as usize].unresolved, index[symbol].exprs, |expr| expr.get());
        inside.iter().copied().filter(|&expr| module.owner_at(module.start_of(expr)) == Some(symbol.id)).collect()
    }

    pub fn unresolved_in(&self, file: FileId) -> &[ExprId] {
        &self.files[file.0 as usize].unresolved
    }

    /// Whether any class of the repository has a method of this name.
    pub fn is_method_name(&self, name: &str) -> bool {
        self.method_names.contains(name)
    }

    pub fn handovers(&self, function: SymbolRef) -> &[Handover] {
        self.handovers.get(&function).map_or(&[], Vec::as_slice)
    }
}

fn incoming(index: &Index, files: &[FileCalls]) -> BySymbol<(FileId, u32)> {
    let edges = files.iter().flat_map(|calls| (0..).zip(&calls.edges));
    BySymbol::new(&index.files, edges.map(|(at, edge)| (edge.target, (edge.file, at))))
}

/// One edge for all the ways in which one call gets to one target. The plainest comes first in `ways`.
fn merged(ways: &[Edge]) -> Edge {
    let plainest = ways.iter().find(|way| way.is_written).unwrap_or(&ways[0]);
    // A condition holds for the call only if it holds for every way that was followed.
    let mut conditions = ways.iter().filter(|way| !way.is_written).map(|way| way.chosen_in);
    let chosen_in = conditions.all_equal_value().ok().flatten();
    Edge { chosen_in, is_forwarded: ways.iter().all(|way| way.is_forwarded), ..plainest.clone() }
}
