//! Sections 3 and 4: every class and function.

use crate::model::{Language, SymbolId};
use crate::page::entries::{class, function};
use crate::page::prelude::*;

const MOST_ALIAS_LINES: usize = 10;

#[derive(Serialize)]
pub struct ClassesView {
    entries: Vec<class::View>,
    /// Each fenced, and followed by its docstring.
    type_aliases: Vec<String>,
    is_rust: bool,
}

#[derive(Serialize)]
pub struct FunctionsView {
    entries: Vec<function::View>,
}

pub fn classes(page: &Page) -> ClassesView {
    let alias = |(id, doc): &(SymbolId, Doc)| {
        let written = &page.facts[*id].declaration.signature;
        // A long list of literals reads as well on one line, unless a comment would then swallow the rest.
        let is_joined = written.lines().count() > MOST_ALIAS_LINES && !written.contains(['#', '/']);
        let signature = if is_joined { &written.lines().map(str::trim).join(" ") } else { written };
        format!("{}\n\n{}", page.fenced(signature), page.doc_blocks(doc, &[]))
    };
    ClassesView {
        entries: page.facts.classes.iter().map(|facts| class::view(page, facts)).collect(),
        type_aliases: page.facts.type_aliases.iter().map(alias).collect(),
        is_rust: page.facts.module.language == Language::Rust,
    }
}

pub fn functions(page: &Page) -> FunctionsView {
    FunctionsView { entries: page.facts.functions.iter().map(|facts| function::view(page, facts)).collect() }
}
