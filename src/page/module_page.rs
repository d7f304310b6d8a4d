//! The page of one module while it is being worded: its facts, and the links into its own source.

use super::links::{Linker, code_link};
use super::parts::{open_list, sentence_list};
use super::phrases::{Terms, terms, when};
use crate::analyze::rust::doc;
use crate::catalog::key_anchor;
use crate::facts::{Doc, Manner, ModuleFacts, Place, Quote, Raise};
use crate::markdown::rewrite::{Dialect, Plain, fence_tag, rewrite};
use crate::markdown::{blocks, cell_blocks, code, escape, fenced, inline, short_code, shortened};
use crate::model::SymbolId;
use crate::prelude::*;
use pulldown_cmark::CodeBlockKind;
use std::cell::RefCell;

/// The label of every link into a page's own source, unless links lead to lines.
pub const SOURCE_LABEL: &str = "src";

pub struct Page<'c> {
    pub facts: &'c ModuleFacts<'c>,
    pub link: Linker<'c>,
    pub terms: Terms,
    /// The label of each linked line. Labels hold no line numbers, so moving code changes only the foot of the page.
    labels: RefCell<BTreeMap<u32, String>>,
    label_counts: RefCell<FxHashMap<String, u32>>,
}

impl<'c> Page<'c> {
    pub fn new(facts: &'c ModuleFacts, link: Linker<'c>) -> Self {
        let (labels, label_counts) = Default::default();
        Page { facts, link, terms: terms(facts.module.language), labels, label_counts }
    }

    /// Only the page of a test file shows test code.
    pub fn shows(&self, place: &Place) -> bool {
        self.facts.module.is_test || !place.is_in_test
    }

    pub fn fenced(&self, source: &str) -> String {
        fenced(self.facts.module.language.tag(), source)
    }

    pub fn at_line(&self, text: &str, label: &str, line: u32) -> String {
        if !self.link.catalog.has_line_links {
            return format!("[{text}][{SOURCE_LABEL}]");
        }
        let (mut labels, mut counts) = (self.labels.borrow_mut(), self.label_counts.borrow_mut());
        let label = labels.entry(line).or_insert_with(|| {
            // An `impl` may be for a type such as `[T]`.
            let label = label.replace(|c: char| c.is_ascii() && !c.is_alphanumeric() && !"_./:".contains(c), "_");
            // Markdown compares labels without regard to case.
            let count = counts.entry(label.to_uppercase().to_lowercase()).and_modify(|count| *count += 1).or_insert(1);
            if *count == 1 { label } else { format!("{label}-{count}") }
        });
        format!("[{text}][{label}]")
    }

    /// `text` as a link to a line of this module. `topic` tells its label from others in the same function.
    pub fn at(&self, text: &str, topic: &str, place: &Place) -> String {
        let topic: String = topic.chars().filter(|c| c.is_alphanumeric() || "_.".contains(*c)).take(60).collect();
        self.at_line(text, &format!("{}/{topic}", place.owner.map_or("module", |owner| owner.name)), place.line)
    }

    pub fn at_definition(&self, text: &str, id: SymbolId) -> String {
        self.at_line(text, self.facts[id].name.name, self.facts[id].declaration.line)
    }

    /// The name of the function around `place`, as a link to that very line.
    pub fn place(&self, topic: &str, place: &Place) -> String {
        self.at(&name_or_module_level(place.owner.map(|owner| owner.name)), topic, place)
    }

    /// [`Page::place`] for the first of `places` in each function.
    pub fn places<'p>(&self, topic: &str, places: impl IntoIterator<Item = &'p Place<'p>>) -> Vec<String> {
        places.into_iter().unique_by(|place| place.owner_id).map(|place| self.place(topic, place)).collect()
    }

    /// The name of what a comment is about, as a link to the comment.
    pub fn subject(&self, topic: &str, quote: &Quote) -> String {
        self.at(&name_or_module_level(quote.subject), topic, &quote.place)
    }

    pub fn quote(&self, topic: &str, quote: &Quote) -> String {
        format!("{}: \"{}\"", self.subject(topic, quote), inline(quote.text))
    }

    /// A link to the function around a place in any file, or else to its module.
    pub fn user(&self, place: &Place) -> String {
        match place.owner {
            Some(user) => self.link.symbol(user),
            None if self.link.is_own(place.module) => self.place("use", place),
            None => self.link.module(place.module),
        }
    }

    /// Links to the rows of configuration keys on this page.
    pub fn keys(&self, keys: &[&str]) -> Vec<String> {
        keys.iter().map(|key| code_link(key, &format!("#{}", key_anchor(key)))).collect()
    }

    pub fn raise(&self, raise: &Raise) -> String {
        let mut phrase = self.at(&short_code(&raise.type_name, 80), "raise", &raise.place);
        phrase.extend(raise.is_reraise.then_some(" again after handling it"));
        phrase.extend(raise.nested_in.map(|function| format!(" in its inner {}", code(function))));
        if let Some(value) = &raise.unwrapped {
            let states = if raise.manner == Manner::Error { "`None`" } else { "`None` or an `Err`" };
            let comma = optional(!raise.conditions.branches.is_empty(), ",");
            phrase += &format!(" if {} is {states}{comma}", short_code(value, 90));
        }
        phrase += &when(&raise.conditions);
        phrase.extend(raise.follows_return.then_some(", unless an earlier `return`, `break` or `continue` is taken"));
        phrase + &ending_in(raise.message.as_deref().map(|message| shortened(message, 160)).as_deref())
    }

    pub fn doc_blocks(&self, doc: &Doc) -> String {
        self.doc_comment(doc, false).unwrap_or_else(|| blocks(&doc.text))
    }

    /// The same on one line, for a table cell.
    pub fn doc_cell(&self, doc: &Doc) -> String {
        self.doc_comment(doc, true)
            .map_or_else(|| cell_blocks(&doc.text), |text| text.lines().filter(|line| !line.is_empty()).join("<br>"))
    }

    fn doc_comment(&self, doc: &Doc, is_in_cell: bool) -> Option<String> {
        let mut dialect = DocComment { link: &self.link, doc, is_in_cell };
        doc.links.is_some().then(|| rewrite(doc::events(&doc.text), &mut dialect))
    }

    pub fn link_definitions(&self) -> Vec<String> {
        let target = self.link.file_target(self.facts.module.path);
        if !self.link.catalog.has_line_links {
            return vec![format!("[{SOURCE_LABEL}]: {target}")];
        }
        self.labels.borrow().iter().map(|(line, label)| format!("[{label}]: {target}#L{line}")).collect()
    }
}

pub fn name_or_module_level(name: Option<&str>) -> String {
    name.map_or("module level".to_owned(), code)
}

/// Ends a sentence with a quoted message, or else with a full stop.
pub fn ending_in(message: Option<&str>) -> String {
    message.map_or(".".to_owned(), |message| format!(": \"{}\"", escape(message)))
}

/// A bold label and a list. None if there are no items.
pub fn labelled(label: &str, items: impl IntoIterator<Item = String>, limit: usize) -> Option<String> {
    introduced(&format!("**{label}**"), items, limit)
}

/// The same for the users of a symbol; see [`open_list`].
pub fn labelled_users(label: &str, items: impl IntoIterator<Item = String>, limit: usize) -> Option<String> {
    Some(format!("**{label}** {}", open_list(items, limit)?))
}

/// The start of a sentence, and a list that ends it. None if there are no items.
pub fn introduced(start: &str, items: impl IntoIterator<Item = String>, limit: usize) -> Option<String> {
    Some(format!("{start} {}", sentence_list(items, limit)?))
}

struct DocComment<'p> {
    link: &'p Linker<'p>,
    doc: &'p Doc<'p>,
    is_in_cell: bool,
}

impl Dialect for DocComment<'_> {
    fn address(&mut self, written: &str) -> Option<String> {
        let known = self.doc.links.iter().flatten().find(|(path, _)| Some(*path) == doc::linked_path(written));
        known.map(|(_, target)| self.link.target(*target)).or_else(|| Plain.address(written))
    }

    fn code_block(&mut self, kind: &CodeBlockKind, text: &str) -> String {
        let (tag, text) = match doc::is_rust_block(kind) {
            true => ("rust", doc::visible_code(text)),
            false => (fence_tag(kind), text.to_owned()),
        };
        if self.is_in_cell {
            text.lines().map(str::trim).filter(|line| !line.is_empty()).map(code).join("\n")
        } else {
            fenced(tag, &text)
        }
    }
}
