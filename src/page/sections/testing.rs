//! Section 8: the tests that reach the module, how to run them, and what is known to be unfinished.

use crate::model::is_within;
use crate::page::prelude::*;
use crate::page::recorded;

const MOST_FILES: usize = 5;
#[derive(Serialize)]
pub struct View {
    test_files: Option<Table>,
    /// The folded rows of `test_files` in short.
    more_files: Option<String>,
    indirect: Option<String>,
    untested: Option<String>,
    /// Names the recordings, if `ran` or `not_run` is there.
    recorded_in: Option<String>,
    ran: Option<Table>,
    not_run: Option<String>,
    /// Fenced.
    commands: Option<String>,
    example: Option<Example>,
    edge_cases: Option<List>,
    known_issues: Option<List>,
}

pub fn view(page: &Page) -> View {
    let (facts, runs, link) = (&page.facts.testing, &page.facts.runs, &page.link);
    let has_run = |symbol: &&SymbolName| runs.tested.iter().any(|it| is_within(it.function.name, symbol.name));
    let indirect = facts
        .indirect
        .iter()
        .map(|&(file, caller)| format!("{} (through {})", link.module(file), code(&link.qualified(caller))));
    let shows_test = page.facts.usage.test_example.is_some();
    let command =
        |command: &TestCommand| command.line.clone() + &optional(command.is_skipped, "  # skipped at present");
    let commands = facts.commands.iter().map(command).join("\n");
    let (reaching, importing): (Vec<_>, Vec<_>) = facts.files.iter().partition(|file| !file.reached.is_empty());
    // Section 9 has every file that only imports it.
    let room = if page.is_brief() { MOST_FILES.saturating_sub(reaching.len()) } else { usize::MAX };
    let files = reaching.into_iter().chain(importing.into_iter().take(room)).collect_vec();
    let rows = files.iter().map(|file| file_row(page, file));
    let test_files = Table::new(["Test file", "Reaches", "Markers", "Remark"], rows, MOST_FILES);
    let folded = files.iter().skip(test_files.as_ref().map_or(0, |table| table.rows.shown.len()));
    View {
        more_files: non_empty(codes(folded.map(|file| link.label(file.module.path))).join(",\n"))
            .filter(|_| page.is_brief()),
        test_files,
        indirect: non_empty(first_few(indirect, 3)).map(|files| files + "."),
        untested: sentence_list(codes(facts.untested.iter().filter(|it| !has_run(it)).map(|symbol| symbol.name)), 6)
            .map(|it| page.compact(it)),
        recorded_in: (!runs.tested.is_empty() || !runs.untested.is_empty())
            .then(|| recorded::recorded_in(&runs.test_recordings)),
        ran: recorded::tests(page),
        not_run: sentence_list(codes(runs.untested.iter().map(|function| function.name)), 12),
        commands: non_empty(commands).map(|lines| fenced("sh", &lines)),
        example: facts
            .example
            .as_ref()
            .filter(|_| !shows_test)
            .map(|(file, test)| Example { caption: format!("From {}:", link.module(*file)), code: page.fenced(test) }),
        edge_cases: List::new(edge_cases(page, facts), 5),
        known_issues: List::new(known_issues(page, facts), 8),
    }
}

fn file_row(page: &Page, file: &TestCoverage) -> [String; 4] {
    let reaches = match &file.reached[..] {
        [] if !file.has_tests => "uses it, and holds no tests of its own".to_owned(),
        [] => "no call seen".to_owned(),
        symbols => first_few(codes(symbols.iter().map(|symbol| symbol.name)), 2),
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
    let name = unit_tests.unwrap_or_else(|| page.link.module(file.module));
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
    facts.expected_failures.iter().map(expectation).unique()
}

fn known_issues(page: &Page, facts: &Testing) -> impl Iterator<Item = String> {
    let skip = |Skip { module, tests, is_conditional, reason }: &Skip| {
        let verb = if *is_conditional { "may skip" } else { "skips" };
        format!("{} {verb} {}{}", page.link.module(*module), abridged(codes(tests), 3), ending_in(*reason))
    };
    let unfinished =
        grouped(facts.unfinished.iter().map(|(function, raise)| (&raise.type_name, page.link.symbol(*function))));
    let unfinished = unfinished
        .into_iter()
        .filter_map(|(name, functions)| introduced(&format!("{} in", code(name)), functions.into_iter().unique(), 4));
    let todos = facts.todos.iter().map(|todo| page.quote("todo", todo));
    chain!(todos, unfinished, facts.skips.iter().map(skip))
}
