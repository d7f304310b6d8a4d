//! The entry of one function or class, in sections 3 and 4.

mod behaviour;
mod class;
mod item;
mod parameters;
mod users;

pub(super) use behaviour::{early_returns, effect_of_call, is_log_wrapper, raise_phrase};
pub(super) use class::{ClassEntry, class_entry};
pub(super) use users::handovers;

use super::Page;
use super::drift::parsed_doc;
use super::markdown::{blocks, cell_blocks, code, escape, fenced};
use super::outline::Heading;
use super::parts::Table;
use crate::model::*;
use serde::Serialize;

#[derive(Serialize)]
pub struct Entry {
    name: String,
    /// Fenced.
    signature: String,
    doc: String,
    source: String,
    parameters: Option<Table>,
    facts: Vec<String>,
}

pub(super) fn function_entry(page: &Page, heading: &Heading) -> Entry {
    let main = page.symbol(heading.main(page.module));
    let docs: Vec<Docstring> = heading.symbols.iter().map(|&id| parsed_doc(&page.module[id])).collect();
    let doc = merged(docs);
    let mut facts = Vec::new();
    facts.extend(defined_when(page, main.id));
    facts.extend(item::trait_facts(page, main));
    facts.extend(behaviour::facts(page, heading, &doc));
    facts.extend(item::passed_errors(page, main));
    facts.extend(users::facts(page, main));
    let (parameters, strays) = parameters::table(page, main, &doc);
    facts.extend(strays);
    facts.extend(stray_entries("Attributes", &doc.attributes));
    Entry {
        name: code(&page.index[main].name),
        signature: fenced(
            page.module.language.tag(),
            &heading.symbols.iter().map(|&id| signature(page.module, id)).collect::<Vec<_>>().join("\n"),
        ),
        doc: match page.index[main].doc.as_deref().filter(|_| page.module.is_rust()) {
            Some(text) => page.doc_blocks(Some(main.id), text),
            None => prose(&doc),
        },
        source: page.at_definition("source", main.id),
        parameters,
        facts,
    }
}

/// The docstrings of overloads or accessors as one, without what they repeat.
fn merged(docs: Vec<Docstring>) -> Docstring {
    fn extend<T: PartialEq>(all: &mut Vec<T>, more: Vec<T>) {
        let new: Vec<T> = more.into_iter().filter(|item| !all.contains(item)).collect();
        all.extend(new);
    }
    let mut all = Docstring::default();
    for doc in docs {
        extend(&mut all.prose, doc.prose);
        extend(&mut all.params, doc.params);
        extend(&mut all.attributes, doc.attributes);
        extend(&mut all.raises, doc.raises);
        extend(&mut all.returns, doc.returns);
        extend(&mut all.yields, doc.yields);
    }
    all
}

/// The decorators and the header, as written.
pub fn signature(module: &Module, id: SymbolId) -> String {
    let symbol = &module[id];
    if let Some(item) = &symbol.item {
        let header = module.excerpt(Span { start: symbol.span.start, end: symbol.header.end });
        let rules: String =
            item.rules.iter().map(|&rule| format!("    {} => {{ /* … */ }};\n", module.one_line(rule))).collect();
        return if rules.is_empty() { header } else { format!("{header} {{\n{rules}}}") };
    }
    // The header ends with its last part, short of any brackets around a return type.
    let after = module.slice(Span { start: symbol.header.end, end: symbol.span.end });
    let closing = after
        .split(':')
        .next()
        .filter(|rest| symbol.kind.is_definition() && !rest.contains('#'))
        .unwrap_or_default()
        .trim_end();
    let span = Span { start: symbol.span.start, end: symbol.header.end + closing.len() as u32 };
    module.excerpt(span)
}

fn prose(doc: &Docstring) -> String {
    let part = |prose: &Prose| match &prose.title {
        Some(title) => format!("**{}**\n\n{}", escape(title), blocks(&prose.text)),
        None => blocks(&prose.text),
    };
    doc.prose.iter().map(part).collect::<Vec<_>>().join("\n\n")
}

fn defined_when(page: &Page, id: SymbolId) -> Option<String> {
    if let Some(gates) = super::rust::gate_phrase(page.module[id].gates().iter().filter(|it| *it != "cfg(test)")) {
        return Some(format!("**Defined** {gates}."));
    }
    let when = page.when(&page.module.conditions(page.module[id].block));
    (!when.is_empty()).then(|| format!("**Defined** only{when}."))
}

/// An entry of a docstring on one line: its name, type and text.
fn entry_text(entry: &DocEntry) -> String {
    let name = Some(&entry.name).filter(|name| !name.is_empty()).map(|name| code(name));
    let type_text = entry
        .type_text
        .as_ref()
        .map(|text| if name.is_some() { format!("({})", cell_blocks(text)) } else { cell_blocks(text) });
    let head = name.into_iter().chain(type_text).collect::<Vec<_>>().join(" ");
    [head, cell_blocks(&entry.text)].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}

/// Sections that make no sense for this kind of symbol are still someone's words.
fn stray_entries(label: &str, entries: &[DocEntry]) -> Option<String> {
    (!entries.is_empty())
        .then(|| format!("**{label}** {}", entries.iter().map(entry_text).collect::<Vec<_>>().join("<br>")))
}
