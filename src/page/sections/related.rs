//! Section 9: the modules, documents, libraries and papers around this module.

use crate::page::prelude::*;
#[derive(Serialize)]
pub struct View {
    dependencies: Option<String>,
    unresolved: Option<String>,
    dependents: Option<List>,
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
    let libraries = facts.libraries.iter();
    let libraries = libraries
        .map(|(name, used)| format!("**{}**{}", code(name), prefixed(": ", non_empty(first_few(codes(used), 8)))));
    let standard =
        non_empty(listed(codes(&facts.standard_modules))).map(|modules| format!("Standard library: {modules}."));
    let dependencies = facts.dependencies.iter().map(|dependency| link.module_by_path(dependency.module));
    let unresolved = facts.unresolved.iter().map(|(name, place)| page.at(&code(name), "import", place));
    let documents = facts.documents.iter().map(|path| link.file(path));
    View {
        dependencies: non_empty(dependencies.map(|link| format!("- {link}")).join("\n")),
        unresolved: non_empty(listed(unresolved)),
        dependents: dependents(page, facts),
        cross_references: List::whole(chain(twin, introduced("Named in", documents, 5))),
        external: List::new(libraries.chain(standard), 12),
        concepts: concepts(page, facts),
    }
}

/// One point for each folder, those of tests last.
fn dependents(page: &Page, facts: &Related) -> Option<List> {
    let link = |user: &Dependent| {
        page.link.module_as(paths::file_name(user.module.path), user.module)
            + &optional(user.is_through_reexport, " (through a re-export)")
    };
    let folders = grouped(facts.dependents.iter().map(|user| (paths::parent(user.module.path), user))).into_iter();
    let folders = folders.sorted_by_key(|(_, users)| users[0].module.is_test);
    // A line for each, so that two branches can both add one.
    let line = |(folder, users): (_, Vec<_>)| {
        format!("{}: {}", code(&folder_label(folder)), users.into_iter().map(link).join("\n  · "))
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
