//! The parts of an entry that come from its documentation and declaration.

use crate::model::DocEntry;
use crate::page::prelude::*;

pub fn prose(page: &Page, passages: &[Passage], links: &Links) -> String {
    let passage = |Passage { title, block, doc }: &Passage| {
        let title = title.iter().map(|title| format!("**{}**", escape(&capitalised(title))));
        let block = block.iter().map(|header| format!("On {}:", short_code(header, 120)));
        chain!(title, block, [page.doc_blocks(doc, links)]).join("\n\n")
    };
    passages.iter().map(passage).join("\n\n")
}

pub fn defined_when(SymbolFacts { declaration, .. }: &SymbolFacts) -> Option<String> {
    let gates = gate_phrase(declaration.gates.iter().filter(|gate| *gate != "cfg(test)"));
    let conditions = gates.or_else(|| Some(format!("only{}", non_empty(when(&declaration.conditions))?)))?;
    Some(format!("**Defined** {conditions}."))
}

pub fn deprecation(page: &Page, symbol: &SymbolFacts) -> Option<String> {
    let (place, message) = symbol.deprecation.as_ref()?;
    let message = prefixed(": ", message.as_ref().map(|text| format!("\"{}\"", escape(text))));
    let header = symbol.declaration.signature.lines().skip_while(|line| !line.contains("def ")).join(" ");
    let overload = optional(symbol.declaration.is_overload, format!(" in the overload {}", short_code(&header, 120)));
    Some(format!("**{}**{overload}{message}", page.at("Deprecated", "deprecated", place)))
}

/// An entry of a docstring on one line: its name, type and text.
pub fn entry_text(DocEntry { name, type_text, text, .. }: &DocEntry, links: &Links) -> String {
    let head = match type_text.as_deref().map(|text| cell_blocks(text, links)) {
        type_text if name.is_empty() => type_text.unwrap_or_default(),
        Some(type_text) => format!("{} ({type_text})", code(name)),
        None => code(name),
    };
    [head, cell_blocks(text, links)].iter().filter(|part| !part.is_empty()).join(": ")
}

/// A section of a docstring as one point.
pub fn section(label: &str, entries: &[DocEntry], links: &Links) -> Option<String> {
    (!entries.is_empty())
        .then(|| format!("**{label}** {}", entries.iter().map(|entry| entry_text(entry, links)).join("<br>")))
}

/// The name, type and meaning of a documented parameter.
pub fn entry_cells(entry: &DocEntry, links: &Links) -> [String; 3] {
    [
        code(&entry.name),
        cell_blocks(entry.type_text.as_deref().unwrap_or_default(), links),
        cell_blocks(&entry.text, links),
    ]
}

pub fn public_name(symbol: &SymbolFacts) -> Option<String> {
    Some(format!("**Imported as** {}.", code(symbol.public_name.as_ref()?)))
}
