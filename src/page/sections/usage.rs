//! Section 6: real calls, and what to beware of.

use crate::page::prelude::*;
const MOST_SUBCOMMANDS: usize = 8;

#[derive(Serialize)]
pub struct View {
    command_line: Option<Example>,
    basic: Vec<Example>,
    advanced: Option<Example>,
    integration: Option<Example>,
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
    let command_line = facts.command_line.as_ref().map(|line| command_line(page, line));
    let [basic, advanced, integration] = facts.examples.each_ref().map(|found| Some(example(page, found.as_ref()?)));
    let from_docs = facts.doc_example.as_ref().map(|(symbol, source)| {
        let origin = symbol.map_or("the module".to_owned(), |symbol| page.link.symbol(symbol));
        let caption = format!("**Excerpt** from the {} of {origin}.", page.terms.documentation);
        Example { caption, code: page.fenced(source) }
    });
    View {
        command_line,
        basic: chain(from_docs, basic).collect(),
        advanced,
        integration,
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

fn example(page: &Page, example: &CallExample) -> Example {
    let mark = if example.is_runnable { "Runnable" } else { "Excerpt" };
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
    let deprecated = definitions.filter(|symbol| symbol.deprecation.is_some());
    let mutable_default = |MutableDefault { function, parameter, value, place }: &MutableDefault| {
        let default = page.at(&short_code(&format!("{parameter}={value}"), 60), parameter, place);
        format!("{} has the mutable default {default}, which all its calls share.", link.symbol(*function))
    };
    let drift = |is_absent: bool| {
        let found = facts.drift.iter().filter(|drift| drift.is_absent == is_absent);
        let by_function = grouped(found.map(|drift| (drift.function, code(&drift.parameter)))).into_iter();
        by_function.map(move |(id, names)| match (link.symbol(page.facts[id].name), is_absent) {
            (function, true) => {
                format!("The docstring of {function} describes {}, which it does not take.", listed(names))
            }
            (function, false) => format!("The docstring of {function} leaves {} undocumented.", abridged(names, 8)),
        })
    };
    let lines = chain!(
        labelled("Deprecated:", deprecated.map(|symbol| link.symbol(symbol.name)), 10),
        facts.mutable_defaults.iter().map(mutable_default),
        introduced("Reads keys that the configuration does not declare:", page.keys(&facts.undeclared_keys), 6),
        drift(true),
        facts.guards.iter().map(|(function, raise)| format!("{} raises {}", link.symbol(*function), page.raise(raise))),
        drift(false),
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
