//! Section 9: the modules, documents, libraries and papers around this module.

use crate::model::Language;
use crate::page::prelude::*;

const MOST_LINKED_DEPENDENTS: usize = 8;
#[derive(Serialize)]
pub struct View {
    dependencies: Option<String>,
    unresolved: Option<String>,
    dependents: Option<List>,
    /// What stands in their place if there are none.
    no_dependents: String,
    cross_references: Option<List>,
    external: Option<List>,
    concepts: Option<List>,
}

pub fn view(page: &Page) -> View {
    let (facts, link) = (&page.facts.related, &page.link);
    let twin = facts.stub_or_source.map(|other| {
        let relation = if other.path.ends_with(".pyi") { "Its type stub is" } else { "It is the type stub of" };
        format!("{relation} {}.", link.module(other))
    });
    let libraries =
        facts.libraries.iter().map(|(name, used)| code(name) + &bracketed(non_empty(first_few(codes(used), 2))));
    let standard =
        non_empty(listed(codes(&facts.standard_modules))).map(|modules| format!("Standard library: {modules}."));

    let unresolved = facts.unresolved.iter().map(|(name, place)| page.at(&code(name), "import", place));
    let documents = facts.documents.iter().map(|path| link.file_by_name(path));
    View {
        dependencies: non_empty(dependencies(page).map(|line| format!("- {line}")).join("\n")),
        no_dependents: no_dependents(page, facts.hidden_import.as_ref()),
        unresolved: non_empty(listed(unresolved)),
        dependents: dependents(page, facts),
        cross_references: List::whole(chain(
            twin,
            non_empty(first_few(documents, 2)).map(|documents| format!("Named in {documents}.")),
        )),
        external: List::whole(chain(sentence_list(libraries, 12), standard)),
        concepts: concepts(page, facts),
    }
}

/// Each module that it imports, with the names that it takes from there.
pub fn dependencies(page: &Page) -> impl Iterator<Item = String> {
    page.facts.related.dependencies.iter().map(|Dependency { module, through, names }| {
        page.link.module(*module)
            + &bracketed(through.map(|other| format!("through {}", code(page.link.label(other.path)))))
            + &prefixed(": ", non_empty(first_few(codes(*names), 3)))
    })
}

fn no_dependents(page: &Page, hidden: Option<&HiddenImport>) -> String {
    match hidden {
        None if !page.facts.overview.targets.is_empty() => "No other crate of the repository uses this one.".to_owned(),
        None if page.facts.module.language == Language::Rust => {
            "No file in the repository uses this module.".to_owned()
        }
        // Notebooks and scripts without an extension are not read.
        None => "No `.py` file in the repository imports this module.".to_owned(),
        Some(HiddenImport::Submodule(user)) => {
            format!("This module runs whenever a module of its package is imported, as by {}.", page.link.module(*user))
        }
        Some(HiddenImport::Named(path)) => {
            format!("No import of this module was resolved, but {} names it.", page.link.file(path))
        }
        Some(HiddenImport::Possible) => {
            "No import of this module was found; some code imports by a computed name.".to_owned()
        }
    }
}

/// One point for each folder, those of tests last.
fn dependents(page: &Page, facts: &Related) -> Option<List> {
    let is_linked = |user: &Dependent| !user.module.is_test || page.facts.module.is_test;
    let are_many = facts.dependents.iter().filter(|user| is_linked(user)).nth(MOST_LINKED_DEPENDENTS).is_some();
    let many_tests = facts.dependents.iter().filter(|user| !is_linked(user)).nth(MOST_LINKED_DEPENDENTS).is_some();
    let link = |user: &Dependent| {
        let link = page.link.module_as(paths::file_name(user.module.path), user.module);
        // Section 8 links to the tests.
        (if is_linked(user) && !are_many { link } else { page.repeated(link) })
            + &optional(user.is_through_reexport, " (through a re-export)")
    };
    let folders = grouped(facts.dependents.iter().map(|user| (paths::parent(user.module.path), user))).into_iter();
    let folders = folders.sorted_by_key(|(_, users)| users[0].module.is_test);
    // A line for each, so that two branches can both add one.
    let line = |(folder, users): (_, Vec<_>)| {
        let is_summed_up = page.is_brief() && many_tests && users.iter().all(|user: &&Dependent| !is_linked(user));
        let names = if is_summed_up {
            "tests, which `libdoc show` lists".to_owned()
        } else {
            users.into_iter().map(link).join("\n  · ")
        };
        format!("{}: {names}", code(&folder_label(folder)))
    };
    List::new(folders.map(line), 8)
}

fn concepts(page: &Page, facts: &Related) -> Option<List> {
    let sharer =
        |(module, keys): &(_, Vec<_>)| format!("{} ({})", page.link.module(*module), abridged(page.keys(keys), 3));
    let sharers = introduced("Shares keys that no third module reads with", facts.key_sharers.iter().map(sharer), 3);
    let citation = |quote: &Quote| {
        let preposition = if quote.subject.is_some() { "in" } else { "at" };
        format!("<{}>, cited {preposition} {}.", quote.text, page.subject("link", quote))
    };
    List::new(chain(sharers, facts.citations.iter().map(citation)), 6)
}
