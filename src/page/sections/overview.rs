//! Section 1: what the module is for, what matters most in it, and who uses it.

use crate::page::prelude::*;
const MOST_USERS: usize = 2;
/// Only the best known are named, or a new one would change every page that it reaches.
const MOST_PROGRAMS: usize = 2;
const LONGEST_UNFOLDED_DOC: usize = 12;

#[derive(Serialize)]
pub struct View {
    purpose: String,
    /// The whole docstring, where it is too long to stand as the purpose.
    full_doc: Option<String>,
    summary: String,
    key_features: Option<List>,
    users: Option<List>,
    routes: Option<Table>,
}

pub fn view(page: &Page) -> View {
    let facts = &page.facts.overview;
    let is_long = facts.doc.as_ref().is_some_and(|doc| doc.text.lines().count() > LONGEST_UNFOLDED_DOC);
    let (doc, first_sentence) = (
        facts.doc.as_ref().map(|doc| page.doc_blocks(doc, &page.links(&facts.references))),
        facts.purpose.as_deref().filter(|_| is_long),
    );
    let feature = |(symbol, summary): &(SymbolName, Option<String>)| {
        page.link.symbol(*symbol) + &prefixed(": ", summary.as_deref().map(brief))
    };
    View {
        full_doc: doc.clone().filter(|_| first_sentence.is_some()),
        purpose: first_sentence.map(inline).or(doc).unwrap_or_else(|| derived_purpose(page)),
        summary: summary_line(page),
        key_features: List::whole(
            facts.key_symbols.iter().filter(|it| it.1.is_some() || facts.doc.is_some()).map(feature),
        ),
        users: List::whole(chain!(placement(page), entry_points(page), users(page))),
        routes: crate::page::entries::routes::table(&page.link, &facts.routes, 12),
    }
}

fn derived_purpose(page: &Page) -> String {
    let (Overview { defined, extended, .. }, doc) = (&page.facts.overview, page.terms.docstring);
    let imports = page.facts.related.imports.iter().map(|(import, _)| import);
    let imports = imports.map(|import| import.bound_name().filter(|name| *name != "*").unwrap_or(&import.module));
    match abridged(codes(imports).unique(), 5) {
        _ if !defined.is_empty() => format!("No {doc}. Defines {}.", first_few(codes(defined), 3)),
        _ if !extended.is_empty() => format!("No {doc}. Holds `impl` blocks for {}.", abridged(codes(extended), 3)),
        imported if !imported.is_empty() => format!("No {doc} and no definitions. Imports {imported}."),
        _ => format!("No {doc}, definitions or imports were found."),
    }
}

fn summary_line(page: &Page) -> String {
    let module = page.facts.module;
    let source = match page.link.catalog.has_line_links {
        true => format!("[source]({})", page.link.file_target(module.path)),
        false => format!("[source][{SOURCE_LABEL}]"),
    };
    format!("Module {} · {source}", code(module.name))
}

/// Where the file stands in its crate, if that is worth saying.
fn placement(page: &Page) -> Option<String> {
    let Some(target) = page.facts.overview.targets.iter().find(|target| target.is_placed_here) else {
        return gate_phrase(page.facts.overview.gates).map(|gates| format!("**Declared** {gates}."));
    };
    let kind = match target.kind {
        TargetKind::Lib => "library",
        TargetKind::Bin => "program",
        TargetKind::Bench => "benchmark",
        TargetKind::Build => "build script",
        other => other.word(),
    };
    Some(format!("**Crate root** of the {kind} {}, by {}.", code(target.name), page.link.file(target.manifest)))
}

fn entry_points(page: &Page) -> impl Iterator<Item = String> {
    let Overview { command, console_scripts, launchers, reached_from, .. } = &page.facts.overview;
    let script = |ConsoleScript { command, function, manifest }: &ConsoleScript| {
        format!("**Command** {} runs its {}, by {}.", code(command), code(function), page.link.file(manifest))
    };
    chain!(
        command.iter().map(|command| format!("**Entry point:** {}.", code(command))),
        console_scripts.iter().map(script),
        labelled("Launched by", launchers.iter().map(|path| page.link.file(path)), 2).map(|point| page.compact(point)),
        non_empty(first_few(reached_from.iter().map(|program| page.link.module(*program)), MOST_PROGRAMS)).map(
            |programs| {
                format!("**Reached from** the entry point{} {programs}.", optional(reached_from.len() > 1, "s"))
            }
        ),
    )
}

/// The main ones. Section 9 has them all.
fn users(page: &Page) -> Option<String> {
    let users = page.facts.related.dependents.iter().filter(|user| !user.module.is_test && !user.names.is_empty());
    let label = |user: &Dependent| page.link.label(user.module.path).to_owned();
    let phrase = |user: &Dependent| {
        let is_ambiguous =
            page.facts.related.dependents.iter().filter(|other| label(other) == label(user)).nth(1).is_some();
        let name = if is_ambiguous { page.link.module_by_path(user.module) } else { page.link.module(user.module) };
        format!("{} ({})", page.repeated(name), first_few(codes(user.names), 2))
    };
    Some(format!("**Used by** {}.", non_empty(first_few(users.map(phrase), MOST_USERS))?))
}
