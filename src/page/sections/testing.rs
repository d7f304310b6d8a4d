//! Section 8: the tests that reach the module, how to run them, and what is known to be unfinished.

use crate::index::testing::{Test, Uncollected};
use crate::index::{FileId, SymbolRef, UseKind};
use crate::model::*;
use crate::page::entries::{early_returns, raise_phrase};
use crate::page::markdown::{code, escape, fenced, inline, short_code};
use crate::page::parts::*;
use crate::page::{Page, python_commands, rust};
use serde::Serialize;
use std::collections::BTreeMap;

const MOST_COMMANDS: usize = 6;
const LONGEST_EXAMPLE: usize = 20;
const UNFINISHED: [&str; 3] = ["NotImplementedError", "todo!", "unimplemented!"];

#[derive(Serialize)]
pub struct Testing {
    test_files: Option<Table>,
    indirect: Option<String>,
    untested: Option<String>,
    /// Fenced.
    commands: Option<String>,
    example: Option<Example>,
    edge_cases: Option<List>,
    known_issues: Option<List>,
}

/// The tests of one file that reach this module, and the symbols that they reach.
#[derive(Default)]
struct Coverage {
    tests: Vec<Test>,
    symbols: Vec<SymbolRef>,
}

pub(in crate::page) fn testing(page: &Page) -> Testing {
    let index = page.index;
    let importers = index.graph.dependents(page.file).iter().filter(|&&file| index[file].is_test);
    let mut by_file: BTreeMap<FileId, Coverage> = importers.map(|&file| (file, Coverage::default())).collect();
    for (symbol, reach) in index
        .symbols(page.file)
        .flat_map(|symbol| index.tests.reaching(symbol).iter().map(move |reach| (symbol, reach)))
    {
        let coverage = by_file.entry(reach.test.file).or_default();
        coverage.tests.push(reach.test);
        coverage.symbols.push(symbol);
    }
    if !page.source.is_test && index.tests.has_tests(page.file) {
        by_file.entry(page.file).or_default();
    }
    for coverage in by_file.values_mut() {
        coverage.tests.sort_unstable();
        coverage.tests.dedup();
        coverage.symbols.dedup();
    }
    let mut files: Vec<(FileId, &Coverage)> = by_file.iter().map(|(file, coverage)| (*file, coverage)).collect();
    files.sort_by_key(|(_, coverage)| std::cmp::Reverse(coverage.symbols.len().min(4)));
    Testing {
        test_files: Table::new(
            ["Test file", "Reaches", "Markers", "Remark"],
            files.iter().map(|(file, coverage)| file_row(page, *file, coverage)).collect(),
            6,
        ),
        indirect: indirect(page, &by_file),
        untested: untested(page).filter(|_| by_file.values().any(|it| !it.tests.is_empty())),
        commands: commands(page, &files),
        example: example(page, &files),
        edge_cases: List::new(edge_cases(page), 5),
        known_issues: List::new(known_issues(page, &files), 8),
    }
}

fn file_row(page: &Page, file: FileId, coverage: &Coverage) -> [String; 4] {
    let index = page.index;
    let reaches = match &coverage.symbols[..] {
        [] if !index.tests.has_tests(file) => "uses it, and holds no tests of its own".to_owned(),
        [] => "uses it; no test was seen to call a function or class defined here".to_owned(),
        symbols => abridged(symbols.iter().map(|&it| page.link.symbol(it)), 4),
    };
    let marks =
        coverage.tests.iter().flat_map(|&test| index.marks(test)).filter(|mark| !mark.is_skip).map(|mark| mark.name);
    let marks: std::collections::BTreeSet<String> = marks.collect();
    let remark = index.uncollected(file).map(|(reason, settings)| {
        let settings = if settings.is_empty() { "pytest's defaults".to_owned() } else { page.link.file(settings) };
        match reason {
            Uncollected::Ignored => format!("ignored by {settings}"),
            Uncollected::NameDoesNotMatch => {
                format!("not collected: its name does not match the `python_files` in force under {settings}")
            }
            Uncollected::LeftToUnittest => "found by `unittest`; a bare `pytest` passes over its name".to_owned(),
            Uncollected::OutsideTestPaths => format!("not collected: outside the `testpaths` of {settings}"),
        }
    });
    [
        match page.module.test_spans.first().filter(|_| file == page.file) {
            Some(tests) => page.at("its own unit tests", "tests", tests.start),
            None => page.link.module_by_path(file),
        },
        reaches,
        marks.iter().map(|it| code(it)).collect::<Vec<_>>().join(", "),
        remark.unwrap_or_default(),
    ]
}

/// Tests of the functions that call this module.
fn indirect(page: &Page, direct: &BTreeMap<FileId, Coverage>) -> Option<String> {
    let index = page.index;
    let callers = distinct(
        page.uses_from_outside().filter(|it| it.kind == UseKind::Call && !it.is_in_test).filter_map(|it| it.user()),
    );
    let mut files: BTreeMap<FileId, SymbolRef> = BTreeMap::new();
    for caller in callers {
        let tested = index[caller]
            .parent
            .filter(|_| index[caller].short_name() == "__init__")
            .map_or(caller, |id| SymbolRef { id, ..caller });
        for reach in index.tests.reaching(tested).iter().filter(|reach| !direct.contains_key(&reach.test.file)) {
            files.entry(reach.test.file).or_insert(caller);
        }
    }
    // Where there are direct tests, these add little, and would change with every new test of any caller.
    let is_needed = !files.is_empty() && direct.values().filter(|it| !it.tests.is_empty()).count() < 3;
    is_needed.then(|| {
        sentence_list(
            files
                .into_iter()
                .map(|(file, caller)| format!("{} (through {})", page.link.module(file), page.link.symbol(caller))),
            3,
        )
    })
}

fn untested(page: &Page) -> Option<String> {
    let is_called_in_test =
        |symbol: SymbolRef| page.index.graph.uses_of(symbol).iter().any(|it| it.kind == UseKind::Call && it.is_in_test);
    let is_tested = |top: SymbolRef| {
        let parts = std::iter::once(top.id).chain(page.module.members(top.id)).map(|id| page.symbol(id));
        parts
            .chain(page.index.methods(top))
            .any(|part| !page.index.tests.reaching(part).is_empty() || is_called_in_test(part))
    };
    let mut untested: Vec<SymbolRef> = page
        .ranked
        .iter()
        .copied()
        .filter(|&it| {
            page.index[it].is_public && !matches!(page.index[it].form(), Form::Trait | Form::Enum) && !is_tested(it)
        })
        .collect();
    untested.sort_unstable();
    (!untested.is_empty()).then(|| sentence_list(untested.into_iter().map(|it| page.link.symbol(it)), 6))
}

fn commands(page: &Page, files: &[(FileId, &Coverage)]) -> Option<String> {
    let index = page.index;
    let with_tests = files.iter().filter(|(file, _)| index.tests.has_tests(*file)).take(MOST_COMMANDS);
    let own = (page.source.is_test && index.tests.has_tests(page.file)).then_some((page.file, &[][..]));
    let chosen = with_tests.map(|(file, coverage)| (*file, &coverage.tests[..])).chain(own);
    let lines = if page.module.is_rust() {
        distinct(
            chosen.flat_map(|(file, tests)| rust::test_commands(index, file, tests)).chain(rust::doctest_command(page)),
        )
    } else {
        distinct(chosen.filter_map(|(file, tests)| python_commands::test_command(index, file, tests)))
    };
    (!lines.is_empty()).then(|| fenced("sh", &lines.join("\n")))
}

/// The shortest test that itself calls the module and asserts something.
fn example(page: &Page, files: &[(FileId, &Coverage)]) -> Option<Example> {
    let index = page.index;
    let tests = files.iter().take(3).flat_map(|(_, coverage)| &coverage.tests);
    let calls_module = |test: &&Test| {
        index.uses_in(test.function).iter().any(|it| it.target.file == page.file && it.kind == UseKind::Call)
    };
    let mut tests: Vec<&Test> = tests.filter(calls_module).collect();
    tests.sort_by_key(|test| index[test.function].exprs.1 - index[test.function].exprs.0);
    tests.into_iter().take(5).find_map(|test| {
        let module = index.module(test.function.file);
        let text = module.excerpt(index[test.function].span);
        let is_fit = text.lines().count() <= LONGEST_EXAMPLE
            && (text.contains("assert") || text.contains("raises"))
            && crate::analyze::is_valid(module.language, &text);
        is_fit.then(|| Example {
            caption: format!("From {}:", page.link.module_by_path(test.function.file)),
            code: fenced(module.language.tag(), &text),
        })
    })
}

/// The exception that a `with assertRaises(…)` or `pytest.raises(…)` around `expr` expects.
pub(super) fn expected_exception(module: &Module, expr: ExprId) -> Option<ExprId> {
    let managers = module
        .enclosing_in_body(module[expr].block)
        .filter_map(|kind| if let BlockKind::With(managers) = kind { Some(managers) } else { None });
    let mut calls = managers.flatten().filter_map(|&manager| module.as_call(manager));
    let expecting = calls.find(|call| {
        module.last_name(call.callee).is_some_and(|name| name == "raises" || name.starts_with("assertRaises"))
    })?;
    Some(expecting.args.first()?.value)
}

fn edge_cases(page: &Page) -> Vec<String> {
    let index = page.index;
    let expectations =
        page.uses_from_outside().filter(|it| it.kind == UseKind::Call && it.is_in_test).filter_map(|call| {
            let module = index.module(call.file);
            if let Some(said) = call.owner.and_then(|test| module.attribute(test, "should_panic")) {
                let said = said
                    .split('"')
                    .nth(1)
                    .map(|text| format!(": \"{}\"", escape(text)))
                    .unwrap_or_else(|| ".".to_owned());
                return Some(format!(
                    "{} calls {} and expects a panic{said}",
                    page.user(call),
                    page.link.symbol(call.target)
                ));
            }
            let expected = module.quote(expected_exception(module, call.expr)?);
            Some(format!(
                "{} expects {} around {}.",
                page.user(call),
                code(&expected),
                short_code(&module.quote(call.expr), 100)
            ))
        });
    let mut cases = distinct(expectations);
    let leaving: Vec<String> = page
        .callables()
        .filter(|it| !early_returns(page.module, it.id).is_empty())
        .map(|it| page.link.symbol(it))
        .collect();
    cases.extend(
        (!leaving.is_empty())
            .then(|| format!("Early returns, with their conditions, stand under {}", sentence_list(leaving, 6))),
    );
    cases
}

fn known_issues(page: &Page, files: &[(FileId, &Coverage)]) -> Vec<String> {
    let index = page.index;
    let todos = page.module.remarks.iter().filter(|remark| remark.is_todo);
    let mut issues: Vec<String> =
        todos.map(|todo| format!("{}: \"{}\"", page.place("todo", todo.at), inline(&todo.text))).collect();
    for function in page.callables().filter(|&it| {
        !index.is_abstract(it) && UNFINISHED.iter().any(|name| page.module.slice(index[it].span).contains(name))
    }) {
        let gaps = index.raises(function).into_iter().filter(|raise| UNFINISHED.contains(&raise.type_name.as_str()));
        let verb = if page.module.is_rust() { "reaches" } else { "raises" };
        issues
            .extend(gaps.map(|raise| format!("{} {verb} {}", page.link.symbol(function), raise_phrase(page, &raise))));
    }
    let tests = files.iter().flat_map(|(_, coverage)| &coverage.tests);
    let skips = tests.flat_map(|&test| {
        index
            .marks(test)
            .into_iter()
            .filter(|mark| mark.is_skip)
            .map(move |mark| ((test.file, mark.is_conditional, mark.reason), test))
    });
    for ((file, is_conditional, reason), tests) in grouped(skips) {
        let names = abridged(distinct(tests.iter().map(|test| code(index[test.function].short_name()))), 3);
        let reason = reason.map_or(".".to_owned(), |reason| format!(": \"{}\"", escape(&reason)));
        issues.push(format!(
            "{} {} {names}{reason}",
            page.link.module(file),
            if is_conditional { "may skip" } else { "skips" }
        ));
    }
    issues
}
