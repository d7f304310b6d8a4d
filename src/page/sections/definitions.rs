//! Sections 3 and 4: every class and function.

use crate::model::{SymbolId, SymbolKind};
use crate::page::Page;
use crate::page::entries::{ClassEntry, Entry, class_entry, function_entry};
use crate::page::markdown::fenced;
use serde::Serialize;

#[derive(Serialize)]
pub struct Classes {
    entries: Vec<ClassEntry>,
    /// Each fenced, and followed by its docstring.
    type_aliases: Vec<String>,
    is_rust: bool,
}

#[derive(Serialize)]
pub struct Functions {
    entries: Vec<Entry>,
}

pub(in crate::page) fn classes(page: &Page) -> Classes {
    let module = page.module;
    let aliases = module
        .symbol_ids()
        .filter(|&id| module[id].kind == SymbolKind::TypeAlias && module[id].parent.is_none() && page.shows(id));
    let alias = |id: SymbolId| {
        let symbol = &module[id];
        format!(
            "{}\n\n{}",
            fenced(module.language.tag(), &module.excerpt(symbol.span)),
            page.doc_blocks(Some(id), symbol.doc.as_deref().unwrap_or_default())
        )
    };
    Classes {
        entries: page.outline.classes.iter().map(|(class, methods)| class_entry(page, class, methods)).collect(),
        is_rust: module.is_rust(),
        type_aliases: aliases.map(alias).collect(),
    }
}

pub(in crate::page) fn functions(page: &Page) -> Functions {
    Functions { entries: page.outline.functions.iter().map(|heading| function_entry(page, heading)).collect() }
}
