//! The tests that reach a module, how to run them, and what is known to be unfinished.

use super::symbol::{Raise, raises};
use crate::facts::prelude::*;
use crate::index::{ExpectedFailure, Uncollected};
use crate::testing::Test;

const MOST_COMMANDS: usize = 6;
const LONGEST_EXAMPLE: usize = 20;
const UNFINISHED: [&str; 3] = ["NotImplementedError", "todo!", "unimplemented!"];

#[derive(Serialize)]
pub struct Testing<'c> {
    /// The module's own tests, as the runner names them.
    pub own_tests: Vec<&'c str>,
    /// It has tests, and the runner's settings collect them.
    pub is_collected: bool,
    /// The files whose tests reach the module or that import it, those that reach the most first.
    pub files: Vec<TestCoverage<'c>>,
    /// Further test files, each with the caller of this module that it tests.
    pub indirect: Vec<(ModuleName<'c>, SymbolName<'c>)>,
    /// If the module has tests at all: the public symbols that none of them calls.
    pub untested: Vec<SymbolName<'c>>,
    pub commands: Vec<TestCommand>,
    /// A short test, with its file.
    pub example: Option<(ModuleName<'c>, String)>,
    pub expected_failures: Vec<FailingCall<'c>>,
    pub todos: Vec<Quote<'c>>,
    /// Raises of `NotImplementedError` and the like.
    pub unfinished: Vec<(SymbolName<'c>, Raise<'c>)>,
    pub skips: Vec<Skip<'c>>,
}

#[derive(Serialize)]
pub struct TestCoverage<'c> {
    pub module: ModuleName<'c>,
    /// Where the unit tests start, if the file is the module itself.
    pub unit_tests: Option<Place<'c>>,
    pub has_tests: bool,
    pub reached: Vec<SymbolName<'c>>,
    pub markers: BTreeSet<&'c str>,
    /// Why a bare `pytest` leaves it out, and the file of settings that says so (empty for the defaults).
    pub uncollected: &'c Option<(Uncollected, String)>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct TestCommand {
    pub line: String,
    /// Every test that it names is marked to be skipped.
    pub is_skipped: bool,
}

/// A call that a test expects to raise or to panic.
#[derive(Serialize)]
pub struct FailingCall<'c> {
    pub place: Place<'c>,
    pub callee: SymbolName<'c>,
    pub code: String,
    pub expected: ExpectedFailure,
}

#[derive(Serialize)]
pub struct Skip<'c> {
    pub module: ModuleName<'c>,
    pub tests: Vec<&'c str>,
    pub is_conditional: bool,
    pub reason: Option<&'c str>,
}

/// The tests of one file that reach this module, and the symbols that they reach.
#[derive(Default)]
struct Reached<'c> {
    tests: BTreeSet<&'c Test>,
    symbols: BTreeSet<SymbolRef>,
}

/// A language's commands for some tests of a file, or for all of them if none is given.
pub(super) type Commands = fn(&Context, FileId, &[&Test]) -> Vec<TestCommand>;

impl<'c> Testing<'c> {
    pub(super) fn new(cx: &Context<'c>, commands: Commands) -> Self {
        let (code, index, own) = (cx.code, cx.index, cx.code.tests().of_file(cx.file));
        let importers = index.graph.dependents(cx.file).iter().copied().filter(|&file| index[file].is_test);
        let with_unit_tests = (!cx.source.is_test && !own.tests.is_empty()).then_some(cx.file);
        let mut by_file: BTreeMap<FileId, Reached> =
            importers.chain(with_unit_tests).map(|file| (file, Reached::default())).collect();
        for symbol in index.symbols(cx.file) {
            for file in code.tests().reaching(symbol).map(|(test, _)| test.file).dedup() {
                by_file.entry(file).or_default().symbols.insert(symbol);
            }
        }
        for test in code.tests().all_reaching(index.symbols(cx.file)) {
            by_file.entry(test.file).or_default().tests.insert(test);
        }
        let files = by_file.iter().sorted_by_key(|(_, reached)| Reverse(reached.symbols.len().min(4))).collect_vec();
        let tests_of_first =
            |count: usize| files.iter().take(count).flat_map(|(_, reached)| reached.tests.iter().copied());
        let has_tests = |file: FileId| !code.tests().of_file(file).tests.is_empty();
        let markers = |test: &'c Test| test.marks.iter().filter(|mark| !mark.is_skip).map(|mark| &*mark.name);
        let coverage = |&(&file, reached): &(&FileId, &Reached<'c>)| TestCoverage {
            module: code.module_name(file),
            unit_tests: cx.module.test_spans.first().filter(|_| file == cx.file).map(|span| cx.place(span.start)),
            has_tests: has_tests(file),
            reached: code.names(reached.symbols.iter().copied()),
            markers: reached.tests.iter().copied().flat_map(markers).collect(),
            uncollected: &code.tests().of_file(file).uncollected,
        };
        let runnable = files.iter().filter(|(file, _)| has_tests(**file)).take(MOST_COMMANDS);
        let runs = runnable.map(|(file, reached)| (**file, reached.tests.iter().copied().collect_vec()));
        let runs = runs.chain((cx.source.is_test && has_tests(cx.file)).then(|| (cx.file, Vec::new())));
        let failing_call = |call: &Use| {
            let (expected, text) = (index.expected_failure(call)?, index.module(call.file).quote(call.expr));
            Some(FailingCall { place: code.place_of(call), callee: cx.name(call.target), code: text, expected })
        };
        let test_calls = cx.calls_from_outside().filter(|call| call.is_in_test);
        let todos = cx.module.remarks.iter().filter(|remark| remark.is_todo);
        Testing {
            own_tests: own.tests.iter().map(|test| &*test.name).collect(),
            is_collected: !own.tests.is_empty() && own.uncollected.is_none(),
            files: files.iter().map(coverage).collect(),
            indirect: indirect(cx, &by_file),
            untested: if tests_of_first(usize::MAX).next().is_some() { untested(cx) } else { Vec::new() },
            commands: runs.flat_map(|(file, tests)| commands(cx, file, &tests)).unique().collect(),
            example: example(cx, tests_of_first(3)),
            expected_failures: test_calls.filter_map(failing_call).collect(),
            todos: todos.map(|todo| cx.quote(&todo.text, todo.at)).collect(),
            unfinished: unfinished(cx),
            skips: skips(cx, tests_of_first(usize::MAX)),
        }
    }
}

fn indirect<'c>(cx: &Context<'c>, direct: &BTreeMap<FileId, Reached>) -> Vec<(ModuleName<'c>, SymbolName<'c>)> {
    // Beside several direct tests these add little, and would change with every new test of any caller.
    let is_needed = direct.values().filter(|reached| !reached.tests.is_empty()).count() < 3;
    let callers = cx.calls_from_outside().filter(|call| is_needed && !call.is_in_test).filter_map(Use::user);
    let followed = cx.index.symbols(cx.file).filter(|_| is_needed).flat_map(|symbol| cx.code.calls.callers(symbol));
    let followed = followed.filter(|edge| edge.file != cx.file && !edge.is_override() && !edge.is_forwarded);
    let followed = followed.filter_map(|edge| edge.caller()).filter(|&caller| !cx.index.is_test_code(caller));
    let mut files: BTreeMap<FileId, SymbolRef> = BTreeMap::new();
    for caller in callers.chain(followed).unique() {
        let class = cx.index[caller].parent.filter(|_| cx.index[caller].short_name() == "__init__");
        let tests = cx.code.tests().reaching(class.map_or(caller, |id| SymbolRef { id, ..caller }));
        for (test, _) in tests.filter(|(test, _)| !direct.contains_key(&test.file)) {
            files.entry(test.file).or_insert(caller);
        }
    }
    files.into_iter().map(|(file, caller)| (cx.code.module_name(file), cx.name(caller))).collect()
}

fn untested<'c>(cx: &Context<'c>) -> Vec<SymbolName<'c>> {
    let index = cx.index;
    let is_tested = |part: SymbolRef| {
        let name = index[part].short_name();
        cx.code.tests().reaching(part).next().is_some()
            || index.graph.uses_of(part).iter().any(|usage| usage.is_in_test)
            || cx.code.calls.callers(part).any(|edge| index[edge.file].is_test)
            || (!name.starts_with("__") && cx.code.spelled_names().is_in_tests(name))
    };
    let untested = cx.ranked.iter().copied().filter(|&top| {
        let members = index.files.members(top);
        index[top].is_public
            && index.routes().all.iter().all(|route| route.handler != Some(top))
            && !matches!(index[top].form(), Form::Trait | Form::Enum)
            && !members.chain([top]).chain(index.methods(top)).any(is_tested)
    });
    cx.code.names(untested.sorted())
}

/// The shortest test that itself calls the module and asserts something.
fn example<'c>(cx: &Context<'c>, tests: impl Iterator<Item = &'c Test>) -> Option<(ModuleName<'c>, String)> {
    let index = cx.index;
    let calls_module = |&test: &SymbolRef| {
        index.uses_in(test).iter().any(|usage| usage.target.file == cx.file && usage.kind == UseKind::Call)
    };
    let by_size = tests.map(|test| test.function).filter(calls_module).sorted_by_key(|&test| index[test].size());
    by_size.take(5).find_map(|test| {
        let text = index.module(test.file).excerpt(index[test].span);
        let is_fit = text.lines().count() <= LONGEST_EXAMPLE
            && (text.contains("assert") || text.contains("raises"))
            && crate::analyze::is_valid(cx.module.language, &text);
        is_fit.then(|| (cx.code.module_name(test.file), text))
    })
}

fn unfinished<'c>(cx: &Context<'c>) -> Vec<(SymbolName<'c>, Raise<'c>)> {
    let mentions_one =
        |function: SymbolRef| UNFINISHED.iter().any(|name| cx.module.slice(cx.index[function].span).contains(name));
    let functions = cx.callables().filter(|&function| mentions_one(function) && !cx.index.is_abstract(function));
    let all = functions
        .flat_map(|function| raises(cx.code, function).into_iter().map(move |raise| (cx.name(function), raise)));
    all.filter(|(_, raise)| UNFINISHED.contains(&raise.type_name.as_str())).collect()
}

fn skips<'c>(cx: &Context<'c>, tests: impl Iterator<Item = &'c Test>) -> Vec<Skip<'c>> {
    let marks = tests.flat_map(|test| test.marks.iter().filter(|mark| mark.is_skip).map(move |mark| (test, mark)));
    let by_reason = grouped(marks.map(|(test, mark)| {
        ((test.file, mark.is_conditional, mark.reason.as_deref()), cx.index[test.function].short_name())
    }));
    let skip = |((file, is_conditional, reason), tests): (_, Vec<_>)| Skip {
        module: cx.code.module_name(file),
        tests: tests.into_iter().unique().collect(),
        is_conditional,
        reason,
    };
    by_reason.into_iter().map(skip).collect()
}
