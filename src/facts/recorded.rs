//! What the recordings say about the functions of a module.

use super::data_flow::{Output, first_variable};
use crate::facts::prelude::*;
use crate::recording::{Counts, Observed, bindings_of};

#[derive(Default, Serialize)]
pub struct FunctionRuns<'c> {
    pub recordings: Vec<&'c str>,
    /// Those that were made before its code changed.
    pub outdated: &'c [String],
    pub parameters: BTreeMap<&'c str, Observed>,
    pub result: Option<Observed>,
}

#[derive(Serialize)]
pub struct RecordedTime<'c> {
    pub function: SymbolName<'c>,
    pub recording: &'c str,
    pub counts: Counts,
}

#[derive(Serialize)]
pub struct RecordedTests<'c> {
    pub function: SymbolName<'c>,
    /// The tests' names by file, the file with most first.
    pub files: Vec<(ModuleName<'c>, Vec<&'c str>)>,
}

#[derive(Serialize)]
pub struct ModuleRuns<'c> {
    /// The longest first.
    pub times: Vec<RecordedTime<'c>>,
    pub tested: Vec<RecordedTests<'c>>,
    /// The functions that ran in no recorded test.
    pub untested: Vec<SymbolName<'c>>,
    /// The recordings of tests that those two rest on.
    pub test_recordings: BTreeSet<&'c str>,
}

impl<'c> FunctionRuns<'c> {
    pub(super) fn new(cx: &Context<'c>, function: SymbolRef) -> Self {
        let (recorded, mut parameters) = (&cx.code.recorded, BTreeMap::<_, Observed>::new());
        let runs = recorded.runs_of(function);
        for (name, value) in runs.iter().flat_map(|run| &run.record.parameters) {
            parameters.entry(&**name).or_default().merge(value);
        }
        FunctionRuns {
            recordings: runs.iter().map(|run| &*run.recording).collect(),
            outdated: recorded.outdated.get(&function).map_or(&[], Vec::as_slice),
            parameters,
            result: Observed::merged(runs.iter().filter_map(|run| run.record.result.as_ref())),
        }
    }
}

impl<'c> ModuleRuns<'c> {
    pub(super) fn new(cx: &Context<'c>) -> Self {
        let recorded = &cx.code.recorded;
        let functions = cx.module.symbol_ids().map(|id| cx.symbol(id)).filter(|_| !recorded.coverage.is_empty());
        let runs = functions.flat_map(|it| recorded.runs_of(it).iter().map(move |run| (it, run)));
        let times = runs.map(|(it, run)| RecordedTime {
            function: cx.name(it),
            recording: &run.recording,
            counts: run.record.counts,
        });
        let estimate = |Counts { calls, timed, microseconds, tracing_microseconds, .. }: Counts| {
            u128::from(microseconds.saturating_add(tracing_microseconds)) * u128::from(calls) / u128::from(timed.max(1))
        };
        let times = times.filter(|it| it.counts.timed > 0).sorted_by_key(|it| Reverse(estimate(it.counts))).collect();
        let has_tests = |name: &str| recorded.coverage.iter().any(|it| it.name == name && it.tests > 0);
        let (mut tested, mut untested, mut test_recordings) = (Vec::new(), Vec::new(), BTreeSet::new());
        for function in cx.callables().sorted() {
            let runs = recorded.runs_of(function).iter().filter(|run| has_tests(&run.recording));
            let idle = recorded.idle.get(&function).into_iter().flatten();
            let names = chain(runs.clone().map(|run| &*run.recording), idle.map(String::as_str)).collect_vec();
            let tests = runs.clone().flat_map(|run| &run.tests).map(|(file, name)| (*file, &**name)).sorted().dedup();
            let files = grouped(tests).into_iter().sorted_by_key(|(_, tests)| Reverse(tests.len()));
            let files = files.map(|(file, tests)| (cx.code.module_name(file), tests)).collect_vec();
            // What ran only on import, or in a recording that is outdated, is neither.
            if !files.is_empty() {
                tested.push(RecordedTests { function: cx.name(function), files });
            } else if runs.count() == 0 && !names.is_empty() && !recorded.outdated.contains_key(&function) {
                untested.push(cx.name(function));
            }
            test_recordings.extend(names);
        }
        ModuleRuns { times, tested, untested, test_recordings }
    }
}

/// What was seen of the first variable in `output` after the last of `statements` that was recorded to assign it.
pub(super) fn of_step(cx: &Context, function: SymbolRef, output: &Output, statements: &[Span]) -> Option<Observed> {
    let runs = Some(cx.code.recorded.runs_of(function)).filter(|runs| !runs.is_empty())?;
    let name = first_variable(output)?;
    let bindings = bindings_of(cx.module, function.id, name)?;
    statements.iter().rev().find_map(|span| {
        let number = bindings.iter().position(|binding| span.start < binding.at && binding.at <= span.end)? + 1;
        Observed::merged(runs.iter().filter_map(|run| run.record.variables.get(&format!("{name}#{number}"))))
    })
}
