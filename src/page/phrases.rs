//! Wording that several sections share and that needs no link.

use super::parts::listed;
use crate::facts::{Branch, Conditions, Dependent};
use crate::markdown::{code, inline, short_code, shortened};
use crate::model::Language;
use crate::prelude::*;

/// A longer condition is folded.
const LONGEST_CONDITION: usize = 160;

/// The words that differ between languages.
pub struct Terms {
    pub docstring: &'static str,
    pub documentation: &'static str,
    pub may_raise: &'static str,

    pub separator: &'static str,
    /// Whether a module's name is part of the path of a method in it. An `impl` block may be in any module.
    pub qualifies_members: bool,
}

pub fn terms(language: Language) -> Terms {
    match language {
        Language::Python => Terms {
            docstring: "docstring",
            documentation: "docstring",
            may_raise: "raises",
            separator: ".",
            qualifies_members: true,
        },
        Language::Rust => Terms {
            docstring: "doc comment",
            documentation: "documentation",
            may_raise: "can panic by",

            separator: "::",
            qualifies_members: false,
        },
    }
}

/// ` when …`, or nothing if there are no conditions.
pub fn when(conditions: &Conditions) -> String {
    let branches = &conditions.branches;
    let innermost_handler = branches.iter().rposition(|branch| matches!(branch, Branch::Handler(_)));
    let situations = branches.iter().enumerate().map(|(at, branch)| match branch {
        Branch::Handler(types) if Some(at) == innermost_handler => {
            format!(" while handling {}", types.as_deref().map_or("any exception".to_owned(), code))
        }
        Branch::Case { matches_anything: true, .. } => " if no other case matches".to_owned(),
        Branch::Case { subject, pattern, .. } => format!(" if {} matches {}", code(subject), code(pattern)),
        Branch::Gate(gate) => format!(" under {}", code(gate)),
        _ => String::new(),
    });
    // The innermost tests say most, so the outer ones of a long chain are folded.
    let fits =
        |&skipped: &usize| conditions.conjunction(skipped..).is_none_or(|tests| tests.len() <= LONGEST_CONDITION);
    let skipped = (branches.len().saturating_sub(8)..branches.len()).find(fits).unwrap_or(0);
    let outer = conditions.conjunction(..skipped).map(|tests| fold("and", &code(&tests)));
    let tests = conditions.conjunction(skipped..).map(|tests| long_code(&tests));
    situations.collect::<String>() + &prefixed(" when ", tests) + &outer.unwrap_or_default()
}

/// Code that must not be cut, folded if it is long.
pub fn long_code(text: &str) -> String {
    match text.char_indices().nth(LONGEST_CONDITION + 40) {
        Some(_) => short_code(text, 60) + &fold("in full", &code(text)),
        None => code(text),
    }
}

/// Within a line.
pub fn fold(summary: &str, hidden: &str) -> String {
    format!("<details><summary> {summary} </summary>{hidden}</details>")
}

/// "only under `cfg(…)`" and "inside `wrapper!`", for each gate.
pub fn gate_phrase<'g>(gates: impl IntoIterator<Item = &'g String>) -> Option<String> {
    let phrase =
        |gate: &String| format!("{} {}", if gate.ends_with('!') { "inside" } else { "only under" }, code(gate));
    Some(listed(gates.into_iter().map(phrase))).filter(|text| !text.is_empty())
}

/// A sentence from the repository, shortened to fit a list.
pub fn brief(text: &str) -> String {
    inline(&shortened(text, 160))
}

/// What a module does with another whose names it does not use.
pub fn import_verb(user: &Dependent) -> &'static str {
    if user.is_parent { "declares" } else { "imports" }
}
