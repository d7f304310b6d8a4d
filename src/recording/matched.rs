//! The parts of the stored recordings that still describe the code, by symbol.

use super::symbols::Definitions;
use super::{FunctionRecord, Recording};
use crate::flow::{CONSTRUCTORS, CallGraph, Edge, Node, Through};
use crate::index::{FileId, Index, SymbolRef};
use crate::model::*;
use crate::prelude::*;

/// What one recording holds on one function.
pub struct Run {
    pub recording: String,
    pub record: FunctionRecord,
    /// Each with its file, if that is still there.
    pub tests: Vec<(FileId, String)>,
}

/// How many of a recording's functions still match the code.
pub struct Coverage {
    pub name: String,
    pub functions: usize,
    pub matching: usize,
    pub tests: usize,
}

#[derive(Default)]
pub struct Recorded {
    pub runs: FxHashMap<SymbolRef, Vec<Run>>,
    /// The recordings that were made of other code of the function.
    pub outdated: FxHashMap<SymbolRef, Vec<String>>,
    /// The recordings of tests in which the function, as it is now, did not run.
    pub idle: FxHashMap<SymbolRef, Vec<String>>,
    /// By caller and callee: the recordings that have the call, each with the call as written.
    calls: BTreeMap<(Node, SymbolRef), Vec<(String, String)>>,
    /// Each test file with each function that it ran, whatever the function's code was then.
    pub tests_ever: BTreeSet<(FileId, SymbolRef)>,
    pub coverage: Vec<Coverage>,
}

impl Recorded {
    pub fn new(index: &Index, recordings: &[Recording]) -> Recorded {
        let files = recordings.iter().flat_map(|it| chain(it.functions.iter().map(|it| &it.path), it.idle.keys()));
        let files = files.dedup().filter_map(|path| index.files.find(path)).unique();
        let defined: FxHashMap<_, _> = files.map(|file| (file, Definitions::new(index.module(file)))).collect();
        let find = |path: &str, name: &str| {
            let file = index.files.find(path)?;
            let symbol = if name.is_empty() { None } else { Some(defined.get(&file)?.find(name)?) };
            Some((Node { file, symbol }, defined.get(&file)?.fingerprint(symbol)))
        };
        let mut all = Recorded::default();
        for recording @ Recording { name, .. } in recordings {
            let mut matching = 0;
            for record in &recording.functions {
                let Some((node, fingerprint)) = find(&record.path, &record.name) else { continue };
                let function = node.symbol().filter(|_| record.counts.calls > 0);
                let tests = recording.tests_of(record).filter_map(|test| test.split_once("::"));
                let tests =
                    tests.filter_map(|(path, test)| Some((index.files.find(path)?, test.to_owned()))).collect_vec();
                let entry =
                    index.module(node.file).nesting(node.symbol).find(|&id| !index.module(node.file)[id].is_local);
                let entry = entry.map(|id| SymbolRef { file: node.file, id });
                all.tests_ever.extend(tests.iter().filter_map(|(file, _)| Some((*file, entry?))));
                if fingerprint != record.fingerprint {
                    function.into_iter().for_each(|it| all.outdated.entry(it).or_default().push(name.clone()));
                    continue;
                }
                for callee in &record.callees {
                    let Some(target) = find(&callee.path, &callee.name).and_then(|(it, _)| it.symbol()) else {
                        continue;
                    };
                    all.calls.entry((node, target)).or_default().push((name.clone(), callee.call.clone()));
                }
                let Some(function) = function else { continue };
                all.runs.entry(function).or_default().push(Run {
                    recording: name.clone(),
                    record: record.clone(),
                    tests,
                });
                matching += 1;
            }
            for (path, (function, then)) in
                recording.idle.iter().flat_map(|(path, all)| all.iter().map(move |it| (path, it)))
            {
                let same = find(path, function).filter(|(_, now)| now == then).and_then(|(node, _)| node.symbol());
                same.into_iter().for_each(|it| all.idle.entry(it).or_default().push(name.clone()));
            }
            let functions = recording.functions.iter().filter(|it| it.counts.calls > 0).count();
            all.coverage.push(Coverage { name: name.clone(), functions, matching, tests: recording.tests.len() });
        }
        all
    }

    pub fn runs_of(&self, function: SymbolRef) -> &[Run] {
        self.runs.get(&function).map_or(&[], Vec::as_slice)
    }

    /// The recordings in which the caller of `edge` called its target.
    pub fn confirming(&self, index: &Index, edge: &Edge) -> Vec<&str> {
        let caller = Node { file: edge.file, symbol: edge.caller };
        let targets = (!self.calls.is_empty()).then(|| run_by(index, edge.target)).into_iter().flatten();
        let calls = targets.filter_map(|target| self.calls.get(&(caller, target))).flatten();
        calls.map(|(name, _)| &**name).sorted().dedup().collect()
    }

    /// The calls that happened and that `known` lacks.
    pub fn missed_calls(&self, index: &Index, known: &CallGraph) -> Vec<Edge> {
        let files = self.calls.keys().map(|(caller, _)| caller.file).dedup();
        let edges = files.flat_map(|file| known.in_file(file));
        let seen: FxHashSet<_> = edges
            .flat_map(|edge| run_by(index, edge.target).map(|it| (Node { file: edge.file, symbol: edge.caller }, it)))
            .collect();
        let edge = |(&(caller, target), calls): (&(Node, SymbolRef), &Vec<(String, String)>)| {
            let module = index.module(caller.file);
            let is_inside = |&expr: &ExprId| {
                module.owner_of(expr) == caller.symbol
                    && caller.symbol.is_none_or(|id| module.start_of(expr) >= module[id].header.end)
            };
            let all = caller.symbol.map_or(&module.calls[..], |id| module.calls_in(id));
            let written = all.iter().filter(|call| module.quote(call.callee) == calls[0].1).map(|call| call.expr);
            let expr = written.chain(caller.symbol.into_iter().flat_map(|id| module[id].expr_ids())).find(is_inside)?;
            let through = Some(Through::Recording(calls[0].0.clone()));
            let (file, caller) = (caller.file, caller.symbol);
            Some(Edge { file, expr, caller, target, through, chosen_in: None, is_written: false, is_forwarded: false })
        };
        self.calls.iter().filter(|(call, _)| !seen.contains(call)).filter_map(edge).collect()
    }
}

/// The functions that a call of `target` runs: for a class, its constructors.
fn run_by(index: &Index, target: SymbolRef) -> impl Iterator<Item = SymbolRef> {
    let constructors = CONSTRUCTORS.iter().filter(move |_| index[target].kind == SymbolKind::Class);
    chain([target], constructors.filter_map(move |name| index.method(target, name)))
}
