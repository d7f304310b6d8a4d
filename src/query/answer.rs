//! What `show` says about a name.

use super::describe::{Description, describe, located};
use super::search::SearchIndex;
use super::{Subject, lookup};
use crate::library::Workspace;
use crate::page::Catalog;
use serde::Serialize;
use std::fmt;

const MOST_SIMILAR: usize = 5;

#[derive(Serialize)]
pub struct Candidate {
    /// What to ask for to get this one.
    name: String,
    kind: &'static str,
    path: String,
    line: Option<u32>,
}

/// The last two hold the name that was asked for.
pub enum Answer {
    One(Box<Description>),
    Several(String, Vec<Candidate>),
    Unknown(String, Vec<Candidate>),
}

pub fn search_index(workspace: &Workspace, catalog: &Catalog) -> SearchIndex {
    let pages = workspace.shelf.pages.iter().map(|(page, stored)| (page, stored.text()));
    SearchIndex::new(catalog, pages, &workspace.shelf.shown)
}

fn candidate(kind: &'static str, path: &str, symbol: Option<&str>, line: Option<u32>) -> Candidate {
    let name = symbol.map_or_else(|| path.to_owned(), |symbol| format!("{path}:{symbol}"));
    Candidate { name, kind, path: path.to_owned(), line }
}

/// Looks `name` up among the subjects that `is_wanted` accepts.
pub fn show(workspace: &Workspace, catalog: &Catalog, name: &str, is_wanted: impl Fn(Subject) -> bool) -> Answer {
    let index = catalog.index;
    let mut found = lookup::candidates(index, name);
    found.retain(|&subject| is_wanted(subject));
    lookup::keep_likely(index, name, &mut found);
    match found[..] {
        [only] => Answer::One(Box::new(describe(catalog, only, &workspace.shelf.shown))),
        [] => {
            let all = search_index(workspace, catalog);
            let similar = all.search(name).into_iter().filter(|it| it.kind != "note").take(MOST_SIMILAR);
            let similar = similar.map(|it| candidate(it.kind, &it.path, it.symbol.as_deref(), it.line));
            Answer::Unknown(name.to_owned(), similar.collect())
        }
        _ => {
            let listed = found.iter().map(|&subject| {
                let (at, own) = (subject.whereabouts(catalog), subject.name(index));
                // Namesakes in one file, such as the `fmt` of two traits, differ only by their lines.
                let has_twin = found
                    .iter()
                    .any(|&it| it != subject && it.name(index) == own && it.whereabouts(catalog).path == at.path);
                let by_line = at.line.filter(|_| has_twin).map(|line| line.to_string());
                let symbol = (!matches!(subject, Subject::Module(_))).then(|| by_line.as_deref().unwrap_or(own));
                candidate(subject.kind(index), at.path, symbol, at.line)
            });
            Answer::Several(name.to_owned(), listed.collect())
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let candidates = match self {
            Answer::One(found) => return found.fmt(f),
            Answer::Several(name, all) => write!(f, "`{name}` is ambiguous. Ask for one of these:").map(|()| all)?,
            Answer::Unknown(name, similar) => {
                write!(
                    f,
                    "No symbol, module or key is named `{name}`.{}",
                    if similar.is_empty() { "" } else { " Similar:" }
                )?;
                similar
            }
        };
        let width = candidates.iter().map(|it| it.name.chars().count()).max().unwrap_or(0);
        candidates.iter().try_for_each(|it| {
            let place = located(crate::source::paths::file_name(&it.path), it.line);
            write!(f, "\n  {:<width$}  {} at {place}", it.name, it.kind)
        })
    }
}
