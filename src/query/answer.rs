//! What `show` says about a name.

use super::describe::{Description, describe, located};
use super::lookup;
use super::search::SearchIndex;
use super::subject::{Scope, Subject};
use crate::prelude::*;
use serde_json::json;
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

fn candidate(kind: &'static str, path: &str, symbol: Option<&str>, line: Option<u32>) -> Candidate {
    let name = symbol.map_or_else(|| path.to_owned(), |symbol| format!("{path}:{symbol}"));
    Candidate { name, kind, path: path.to_owned(), line }
}

/// Looks `name` up among the subjects that `is_wanted` accepts.
pub fn show(scope: Scope, name: &str, is_wanted: impl Fn(Subject) -> bool) -> Answer {
    resolve(scope, name, is_wanted).map_or_else(|other| other, |only| Answer::One(Box::new(describe(scope, only))))
}

/// The one subject that `name` means, or else the answer that there are none or several.
pub(super) fn resolve<'i>(
    scope: Scope<'i>,
    name: &str,
    is_wanted: impl Fn(Subject) -> bool,
) -> Result<Subject<'i>, Answer> {
    choose(
        scope,
        name,
        lookup::candidates(scope.code, name).into_iter().filter(|&subject| is_wanted(subject)).collect(),
    )
}

/// As [`resolve`], among the subjects that were `found` for `name`.
pub(super) fn choose<'i>(scope: Scope<'i>, name: &str, mut found: Vec<Subject<'i>>) -> Result<Subject<'i>, Answer> {
    let index = &scope.code.index;
    lookup::keep_likely(index, name, &mut found);
    match found[..] {
        [only] => Ok(only),
        [] => {
            let all = SearchIndex::new(scope, Vec::new());
            let similar = all.search(name).into_iter().take(MOST_SIMILAR);
            let similar = similar.map(|entry| candidate(entry.kind, &entry.path, entry.symbol.as_deref(), entry.line));
            Err(Answer::Unknown(name.to_owned(), similar.collect()))
        }
        _ => {
            let listed = found.iter().map(|&subject| {
                let (at, own) = (subject.definition(scope), subject.name(index));
                // Namesakes in one file, such as the `fmt` of two traits, differ only by their lines.
                let mut namesakes = found.iter().filter(|&&other| other != subject && other.name(index) == own);
                let has_twin = namesakes.any(|other| other.definition(scope).path == at.path);
                let by_line = at.line.filter(|_| has_twin).map(|line| line.to_string());
                let symbol = (!matches!(subject, Subject::Module(_))).then(|| by_line.as_deref().unwrap_or(own));
                candidate(subject.kind(index), at.path, symbol, at.line)
            });
            Err(Answer::Several(name.to_owned(), listed.collect()))
        }
    }
}

impl Answer {
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Answer::One(found) => json!(found),
            Answer::Several(_, all) => json!({"candidates": all}),
            Answer::Unknown(_, near) => json!({"candidates": [], "similar": near}),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let candidates = match self {
            Answer::One(found) => return found.fmt(f),
            Answer::Several(name, all) => write!(f, "`{name}` is ambiguous. Ask for one of these:").map(|()| all)?,
            Answer::Unknown(name, similar) => {
                write!(f, "No symbol, module or key is named `{name}`.{}", optional(!similar.is_empty(), " Similar:"))?;
                similar
            }
        };
        let width = candidates.iter().map(|candidate| candidate.name.chars().count()).max().unwrap_or(0);
        candidates.iter().try_for_each(|candidate| {
            let place = located(crate::paths::file_name(&candidate.path), candidate.line);
            write!(f, "\n  {:<width$}  {} at {place}", candidate.name, candidate.kind)
        })
    }
}
