//! Sections 3 and 4: every class and function.

use crate::model::SymbolKind;
use crate::page::Page;
use crate::page::entries::{ClassEntry, Entry, class_entry, function_entry};
use crate::page::markdown::{blocks, fenced};
use serde::Serialize;

#[derive(Serialize)]
pub struct Classes {
    entries: Vec<ClassEntry>,
    /// Each fenced, and followed by its docstring.
    type_aliases: Vec<String>,
}

#[derive(Serialize)]
pub struct Functions {
    entries: Vec<Entry>,
}

pub(in crate::page) fn classes(page: &Page) -> Classes {
    let module = page.module;
    let aliases =
        module.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::TypeAlias && symbol.parent.is_none());
    let alias = |symbol: &crate::model::Symbol| {
        format!(
            "{}\n\n{}",
            fenced(module.language.tag(), &module.excerpt(symbol.span)),
            blocks(symbol.doc.as_deref().unwrap_or_default())
        )
    };
    Classes {
        entries: page.outline.classes.iter().map(|(class, methods)| class_entry(page, class, methods)).collect(),
        type_aliases: aliases.map(alias).collect(),
    }
}

pub(in crate::page) fn functions(page: &Page) -> Functions {
    Functions { entries: page.outline.functions.iter().map(|heading| function_entry(page, heading)).collect() }
}
