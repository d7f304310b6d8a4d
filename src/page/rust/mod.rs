//! The parts of a page that only a Rust file has, or that it words its own way.

mod commands;
mod features;
mod sections;

pub(super) use commands::{doctest_command, run_command, test_commands};
pub(super) use features::features;
pub(super) use sections::*;

use super::Page;
use super::markdown::rewrite::{Dialect, Plain, fence_tag, rewrite};
use super::markdown::{blocks, cell_blocks, code, fenced};
use super::parts::listed;
use crate::analyze::rust::doc;
use crate::index::Value;
use crate::model::SymbolId;
use pulldown_cmark::CodeBlockKind;

struct DocComment<'p> {
    page: &'p Page<'p>,
    subject: Option<SymbolId>,
    is_in_cell: bool,
}

impl Dialect for DocComment<'_> {
    fn address(&mut self, target: &str) -> Option<String> {
        let (page, link) = (self.page, &self.page.link);
        match doc::linked_path(target).and_then(|path| page.index.doc_link(page.file, self.subject, path)) {
            Some(Value::Symbol(symbol) | Value::Named(symbol)) => Some(link.symbol_target(*symbol)),
            Some(Value::Module(file)) => Some(link.module_target(*file, None)),
            _ => Plain.address(target),
        }
    }

    fn code_block(&mut self, kind: &CodeBlockKind, text: &str) -> String {
        let (tag, text) = if doc::is_rust_block(kind) {
            ("rust", doc::visible_code(text))
        } else {
            (fence_tag(kind), text.to_owned())
        };
        match self.is_in_cell {
            true => text
                .lines()
                .filter(|line| !line.trim().is_empty())
                .map(|line| code(line.trim()))
                .collect::<Vec<_>>()
                .join("\n"),
            false => fenced(tag, &text),
        }
    }
}

impl Page<'_> {
    /// The docstring or doc comment of `subject`, or of the file, as Markdown blocks.
    pub(super) fn doc_blocks(&self, subject: Option<SymbolId>, text: &str) -> String {
        if self.module.is_rust() {
            rewrite(doc::events(text), &mut DocComment { page: self, subject, is_in_cell: false })
        } else {
            blocks(text)
        }
    }

    /// The same on one line, for a table cell.
    pub(super) fn doc_cell(&self, subject: SymbolId, text: &str) -> String {
        if !self.module.is_rust() {
            return cell_blocks(text);
        }
        let markdown =
            rewrite(doc::events(text), &mut DocComment { page: self, subject: Some(subject), is_in_cell: true });
        markdown.lines().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("<br>")
    }
}

/// "under `cfg(…)`" and "inside `wrapper!`", for each gate.
pub(super) fn gate_phrase<'g>(gates: impl IntoIterator<Item = &'g String>) -> Option<String> {
    let phrase =
        |gate: &String| format!("{} {}", if gate.ends_with('!') { "inside" } else { "only under" }, code(gate));
    Some(listed(gates.into_iter().map(phrase))).filter(|text| !text.is_empty())
}
