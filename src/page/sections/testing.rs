//! Section 8: the tests that reach the module, how to run them, and what is known to be unfinished.

use crate::facts::{ExpectedFailure, FailingCall, Skip, TestCoverage, Testing, Uncollected};
use crate::markdown::{code, fenced, short_code};
use crate::page::module_page::{Page, ending_in, introduced};
use crate::page::parts::*;
use itertools::{Itertools, chain};
use serde::Serialize;

#[derive(Serialize)]
pub struct View {
    test_files: Option<Table>,
    indirect: Option<String>,
    untested: Option<String>,
    /// Fenced.
    commands: Option<String>,
    example: Option<Example>,
    edge_cases: Option<List>,
    known_issues: Option<List>,
}

pub fn view(page: &Page) -> View {
    let (facts, link) = (&page.facts.testing, &page.link);
    let indirect =
        facts.indirect.iter().map(|&(file, caller)| format!("{} (through {})", link.module(file), link.symbol(caller)));
    let commands = facts
        .commands
        .iter()
        .map(|command| command.line.clone() + &optional(command.is_skipped, "  # skipped at present"))
        .join("\n");
    View {
        test_files: Table::new(
            ["Test file", "Reaches", "Markers", "Remark"],
            facts.files.iter().map(|file| file_row(page, file)),
            6,
        ),
        indirect: sentence_list(indirect, 3),
        untested: sentence_list(link.symbols(&facts.untested), 6),
        commands: non_empty(commands).map(|lines| fenced("sh", &lines)),
        example: facts.example.as_ref().map(|(file, test)| Example {
            caption: format!("From {}:", link.module_by_path(*file)),
            code: page.fenced(test),
        }),
        edge_cases: List::new(edge_cases(page, facts), 5),
        known_issues: List::new(known_issues(page, facts), 8),
    }
}

fn file_row(page: &Page, file: &TestCoverage) -> [String; 4] {
    let reaches = match &file.reached[..] {
        [] if !file.has_tests => "uses it, and holds no tests of its own".to_owned(),
        [] => "uses it; no test was seen to call a function or class defined here".to_owned(),
        symbols => abridged(page.link.symbols(symbols), 4),
    };
    let remark = file.uncollected.as_ref().map(|(reason, settings)| {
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
    let name = file
        .unit_tests
        .map_or_else(|| page.link.module_by_path(file.module), |place| page.at("its own unit tests", "tests", &place));
    [name, reaches, codes(&file.markers).join(", "), remark.unwrap_or_default()]
}

fn edge_cases(page: &Page, facts: &Testing) -> impl Iterator<Item = String> {
    let expectation = |call: &FailingCall| match (page.user(&call.place), &call.expected) {
        (test, ExpectedFailure::Panic(message)) => format!(
            "{test} calls {} and expects a panic{}",
            page.link.symbol(call.callee),
            ending_in(message.as_deref())
        ),
        (test, ExpectedFailure::Exception(name)) => {
            format!("{test} expects {} around {}.", code(name), short_code(&call.code, 100))
        }
    };
    let leaving = page.facts.callables().filter(|function| !function.early_returns.is_empty());
    let leaving = leaving.map(|function| page.link.symbol(page.facts[function.main].name));
    facts.expected_failures.iter().map(expectation).unique().chain(introduced(
        "Early returns, with their conditions, stand under",
        leaving,
        6,
    ))
}

fn known_issues(page: &Page, facts: &Testing) -> impl Iterator<Item = String> {
    let skip = |Skip { module, tests, is_conditional, reason }: &Skip| {
        let verb = if *is_conditional { "may skip" } else { "skips" };
        format!("{} {verb} {}{}", page.link.module(*module), abridged(codes(tests), 3), ending_in(*reason))
    };
    chain!(
        facts.todos.iter().map(|todo| page.quote("todo", todo)),
        facts.unfinished.iter().map(|(function, raise)| format!(
            "{} {} {}",
            page.link.symbol(*function),
            page.terms.raises,
            page.raise(raise)
        )),
        facts.skips.iter().map(skip),
    )
}
