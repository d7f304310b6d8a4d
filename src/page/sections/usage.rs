//! Section 6: real calls, and what to beware of.

use crate::model::Language;
use crate::page::prelude::*;
const MOST_SUBCOMMANDS: usize = 8;
const MOST_LINES_OF_A_FURTHER_CALL: usize = 10;

#[derive(Serialize)]
pub struct View {
    command_line: Option<Example>,
    /// A command from a script or a guide, if `command_line` holds a derived one.
    real_command: Option<Example>,
    basic: Vec<Example>,
    advanced: Option<Example>,
    integration: Option<Example>,
    is_rust: bool,
    pairings: Vec<PairingView>,
    pitfalls: Option<List>,
    advice: Option<List>,
}

#[derive(Serialize)]
struct PairingView {
    path: String,
    facts: Option<List>,
}

pub fn view(page: &Page) -> View {
    let facts = &page.facts.usage;
    let real = facts.real_command.as_ref().map(|RealCommand { line, path }| Example {
        caption: format!("As {} runs it:", page.link.file(path)),
        code: fenced("sh", line),
    });
    let has_examples = facts.test_example.is_some()
        || facts.doc_example.is_some()
        || facts.guide_example.is_some()
        || facts.examples.iter().any(Option::is_some);
    let derived = facts.command_line.as_ref().filter(|line| match line.arguments {
        Arguments::Subcommands | Arguments::RequiredFlags => true,
        // Section 1 has that very command, so it is repeated only for want of any example.
        Arguments::None => real.is_none() && (line.guard.is_none() || !has_examples),
        _ => real.is_none(),
    });
    let mut commands = chain(derived.map(|line| command_line(page, line)), real);
    let from_test = facts.test_example.as_ref().map(|test| example(page, test));
    let is_test_runnable = facts.test_example.as_ref().is_some_and(|test| test.is_runnable);
    // The docstring stands whole in its entry, so it is repeated only if that gives the reader something to run.
    let from_docs =
        facts.doc_example.as_ref().filter(|_| !is_test_runnable).map(|DocExample { symbol, code, is_runnable }| {
            let origin = symbol.map_or("the module".to_owned(), |symbol| page.link.symbol(symbol));
            let caption = format!("**{}** from the {} of {origin}.", mark(*is_runnable), page.terms.documentation);
            Example { caption, code: page.fenced(code) }
        });
    let from_guide = facts.guide_example.as_ref().map(|GuideExample { subject, path, code }| Example {
        caption: format!("**Excerpt:** {}, from {}.", page.link.symbol(*subject), page.link.file(path)),
        code: page.fenced(code),
    });
    let mut basic = chain!(from_guide, from_docs, from_test).collect_vec();
    // A bare call adds little to a whole example, unless only it can be run.
    let teaches = |call: &&CallExample| {
        !call.unbound.contains("self") && call.unbound.len() <= 2 && (call.is_runnable || call.callee.name != "main")
    };
    let [call, advanced, integration] = facts.examples.each_ref().map(|call| call.as_ref().filter(teaches));
    let is_first = basic.is_empty();
    basic.extend(
        call.filter(|call| is_first || (call.is_runnable && !is_test_runnable)).map(|call| example(page, call)),
    );
    let basic_count = basic.len();
    let is_whole =
        |call: &&CallExample| call.unbound.len() <= 2 && call.code.lines().count() <= MOST_LINES_OF_A_FURTHER_CALL;
    View {
        command_line: commands.next(),
        real_command: commands.next(),
        basic,
        advanced: advanced.filter(|_| is_first).filter(is_whole).map(|call| example(page, call)),
        is_rust: page.facts.module.language == Language::Rust,
        integration: integration
            .filter(|call| is_whole(call) && (call.unbound.is_empty() || basic_count == 0))
            .map(|call| example(page, call)),
        pairings: page.facts.pairings.iter().map(|facts| pairing(page, facts)).collect(),
        pitfalls: List::new(chain(safety(page, facts), pitfalls(page, facts)), 8),
        advice: List::new(facts.advice.iter().map(|found| advice(page, found)), 5),
    }
}

fn command_line(page: &Page, CommandLine { lines, arguments, guard }: &CommandLine) -> Example {
    let detail = match arguments {
        _ if lines.len() > MOST_SUBCOMMANDS => &format!(", with {MOST_SUBCOMMANDS} of its {} subcommands", lines.len()),
        Arguments::Help => ", to list the arguments that it needs",
        Arguments::Subcommands => ", with each subcommand and what that requires",
        Arguments::RequiredFlags => ", with its required flags",
        Arguments::Argv => ", followed by the arguments that its code reads from `argv`",
        Arguments::None => "",
    };
    let program = guard.map_or("program".to_owned(), |guard| page.at("program", "main", &guard));
    let code = fenced("sh", &lines.iter().take(MOST_SUBCOMMANDS).join("\n"));
    Example { caption: format!("As a {program}{detail}:"), code }
}

fn mark(is_runnable: bool) -> &'static str {
    if is_runnable { "Runnable" } else { "Excerpt" }
}

fn example(page: &Page, example: &CallExample) -> Example {
    let mark = mark(example.is_runnable);
    let needs = prefixed(", which provides ", non_empty(abridged(codes(&example.unbound), 4)));
    let caption =
        format!("**{mark}:** {}, from {}{needs}.", page.link.symbol(example.callee), page.user(&example.place));
    Example { caption, code: page.fenced(&example.code) }
}

fn pairing(page: &Page, Pairing { other, connections, shared_keys }: &Pairing) -> PairingView {
    let link = &page.link;
    let line = |connection: &Connection| match connection {
        Connection::Uses { place, kind, symbols } => {
            introduced(&format!("{} {}", page.user(place), verb(*kind)), link.symbols(symbols), 6)
        }
        Connection::Imports(from, to) => Some(format!("{} imports {}.", link.module(*from), link.module(*to))),
        Connection::Indirect(chain) => {
            let chain = chain.iter().map(|&module| link.module(module)).join(" → ");
            Some(format!("Neither imports the other. The shortest import path is {chain}."))
        }
        Connection::None => {
            Some(format!("No call, shared type or import path joins this module and {}.", link.module(*other)))
        }
    };
    let mut lines = connections.iter().filter_map(line).collect_vec();
    if let Some(shared) = introduced("Both read", page.keys(shared_keys), 10) {
        lines.insert(lines.len().min(8), shared);
    }
    PairingView { path: code(other.path), facts: List::new(lines, 12) }
}

fn safety(page: &Page, facts: &Usage) -> impl Iterator<Item = String> {
    let with_contract = |&(symbol, is_documented): &(SymbolName, bool)| {
        page.link.symbol(symbol) + &optional(!is_documented, " (no Safety section)")
    };
    let blocks = facts.unsafe_impls.iter().map(|(header, place)| page.at(&code(header), "unsafe", place));
    let panic =
        |(function, ways): &(_, Vec<_>)| format!("{} ({})", page.link.symbol(*function), codes(ways).join(", "));
    chain!(
        labelled("`unsafe` to call:", facts.unsafe_functions.iter().map(with_contract), 8),
        labelled("`unsafe` to implement:", facts.unsafe_traits.iter().map(with_contract), 8),
        labelled("Promises that the compiler does not check:", blocks, 8),
        labelled("`unsafe` blocks in:", page.places("unsafe", &facts.unsafe_blocks), 8),
        labelled("Can panic:", facts.panics.iter().map(panic), 8),
    )
}

fn pitfalls(page: &Page, facts: &Usage) -> Vec<String> {
    let link = &page.link;
    let definitions = page.facts.symbols.values().filter(|symbol| symbol.declaration.kind.is_definition());
    let deprecated = definitions.filter(|symbol| symbol.deprecation.is_some() && !symbol.declaration.is_overload);
    let mutable_default = |MutableDefault { function, parameter, value, place }: &MutableDefault| {
        let default = page.at(&short_code(&format!("{parameter}={value}"), 60), parameter, place);
        format!("{} has the mutable default {default}, which all its calls share.", link.symbol(*function))
    };
    let drift = |is_absent: bool, start: &str| {
        let found = facts.drift.iter().filter(|drift| drift.is_absent == is_absent);
        let by_function = grouped(found.map(|drift| (drift.function, code(&drift.parameter)))).into_iter();
        let each = by_function
            .map(|(id, names)| format!("{} ({})", code(page.facts[id].name.name), first_few(names.into_iter(), 3)));
        introduced(start, each, 4)
    };
    let lines = chain!(
        labelled("Deprecated:", deprecated.map(|symbol| link.symbol(symbol.name)), 10),
        facts.mutable_defaults.iter().map(mutable_default),
        introduced("Reads keys that the configuration does not declare:", page.keys(&facts.undeclared_keys), 6),
        drift(true, "Docstrings describe parameters that do not exist:"),
        drift(false, "Docstrings leave parameters out:"),
    );
    lines.collect()
}

fn advice(page: &Page, advice: &Advice) -> String {
    match advice {
        Advice::Note(note) => page.quote("note", note),
        Advice::Alternative(symbol, sentence) => format!("{}: \"{}\"", page.link.symbol(*symbol), inline(sentence)),
        Advice::Habit { function, parameters, passing, callers } => {
            let (function, parameters) = (page.link.symbol(*function), abridged(codes(parameters), 6));
            format!("{passing} of the {callers} callers of {function} pass the optional {parameters}.")
        }
    }
}

fn verb(kind: UseKind) -> &'static str {
    match kind {
        UseKind::Call => "calls",
        UseKind::Passed => "passes on",
        UseKind::Decorates => "is decorated with",
        UseKind::Subclassed => "derives from",
        UseKind::Read => "reads",
        UseKind::Mention => "names",
    }
}
