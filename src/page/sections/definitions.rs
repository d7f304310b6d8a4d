//! Sections 3 and 4: every class and function.

use crate::model::{Language, SymbolId};
use crate::page::entries::{class, function};
use crate::page::prelude::*;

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
        format!("{}\n\n{}", page.fenced(&page.facts[*id].declaration.signature), page.doc_blocks(doc))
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
