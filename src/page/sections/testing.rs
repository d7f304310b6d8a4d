//! Section 8: the tests that reach the module, how to run them, and what is known to be unfinished.

use crate::page::prelude::*;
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
    let command =
        |command: &TestCommand| command.line.clone() + &optional(command.is_skipped, "  # skipped at present");
    let commands = facts.commands.iter().map(command).join("\n");
    let files = facts.files.iter().map(|file| file_row(page, file));
    View {
        test_files: Table::new(["Test file", "Reaches", "Markers", "Remark"], files, 6),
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
        symbols => first_few(page.link.symbols(symbols).into_iter(), 4),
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
    let unit_tests = file.unit_tests.map(|place| page.at("its own unit tests", "tests", &place));
    let name = unit_tests.unwrap_or_else(|| page.link.module_by_path(file.module));
    [name, reaches, codes(&file.markers).join(", "), remark.unwrap_or_default()]
}

fn edge_cases(page: &Page, facts: &Testing) -> impl Iterator<Item = String> {
    let expectation = |call: &FailingCall| match (page.user(&call.place), &call.expected) {
        (test, ExpectedFailure::Panic(message)) => {
            let ending = ending_in(message.as_deref());
            format!("{test} calls {} and expects a panic{ending}", page.link.symbol(call.callee))
        }
        (test, ExpectedFailure::Exception(name)) => {
            format!("{test} expects {} around {}.", code(name), short_code(&call.code, 100))
        }
    };
    let leaving = page.facts.callables().filter(|function| !function.early_returns.is_empty());
    let leaving = leaving.map(|function| page.link.symbol(page.facts[function.main].name));
    let early_returns = introduced("Early returns, with their conditions, stand under", leaving, 6);
    facts.expected_failures.iter().map(expectation).unique().chain(early_returns)
}

fn known_issues(page: &Page, facts: &Testing) -> impl Iterator<Item = String> {
    let skip = |Skip { module, tests, is_conditional, reason }: &Skip| {
        let verb = if *is_conditional { "may skip" } else { "skips" };
        format!("{} {verb} {}{}", page.link.module(*module), abridged(codes(tests), 3), ending_in(*reason))
    };
    let unfinished = |(function, raise): &(SymbolName, Raise)| {
        format!("{} {} {}", page.link.symbol(*function), page.terms.raises, page.raise(raise))
    };
    let todos = facts.todos.iter().map(|todo| page.quote("todo", todo));
    chain!(todos, facts.unfinished.iter().map(unfinished), facts.skips.iter().map(skip))
}
