//! The page of one module while it is being worded: its facts, and the links into its own source.

use super::links::{Linker, code_link};
use super::parts::{FOLDED_REST, open_list, sentence_list};
use super::phrases::{Terms, long_code, terms, when};
use crate::analyze::rust::doc;
use crate::catalog::{CONFIG_REFERENCE, key_anchor};
use crate::facts::{Doc, DocReference, Empty, ModuleFacts, Place, Quote, Raise};
use crate::markdown::rewrite::{Dialect, Plain, fence_tag, rewrite};
use crate::markdown::{
    Links, blocks, cell_blocks, code, escape, fenced, inline, short_code, shortened, without_links, without_links_to,
};
use crate::model::SymbolId;
use crate::prelude::*;
use pulldown_cmark::CodeBlockKind;
use std::cell::RefCell;

/// The label of every link into a page's own source, unless links lead to lines.
pub const SOURCE_LABEL: &str = "src";

const MOST_FOLDED_LINES: usize = 3;
/// Without its links, a rest of this many bytes is hardly longer than the markup that would fold it.
const LONGEST_UNFOLDED: usize = 200;
/// A module that reads more keys than the first number has rows for only the second.
const MOST_KEYS_IN_FULL: usize = 9;
const MOST_KEY_ROWS: usize = 4;

pub struct Page<'c> {
    pub facts: &'c ModuleFacts<'c>,
    pub link: Linker<'c>,
    pub terms: Terms,
    /// The label of each linked line. Labels hold no line numbers, so moving code changes only the foot of the page.
    labels: RefCell<BTreeMap<u32, String>>,
    label_counts: RefCell<FxHashMap<String, u32>>,
}

impl<'c> Page<'c> {
    pub fn new(facts: &'c ModuleFacts, mut link: Linker<'c>) -> Self {
        for symbol in facts.symbols.values().filter(|it| it.references.len() + it.flow_callers.len() > 1) {
            let places =
                chain(symbol.references.iter().map(|it| &it.place), symbol.flow_callers.iter().map(|it| &it.place));
            let users = places.filter(|place| facts.module.is_test || !place.is_in_test).map(|place| place.module);
            let users = users
                .map(|user| (crate::model::short_name(user.name), user.path))
                .dedup()
                .sorted()
                .dedup()
                .collect_vec();
            let namesakes = users.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1);
            link.namesakes.extend(namesakes.flatten().map(|(_, path)| *path));
        }
        let (labels, label_counts) = Default::default();
        Page { facts, link, terms: terms(facts.module.language), labels, label_counts }
    }

    /// Whether the page leaves out what the site and the terminal have too, to stay shorter than its source.
    pub fn is_brief(&self) -> bool {
        !self.link.catalog.has_line_links
    }

    /// Only the page of a test file shows test code.
    pub fn shows(&self, place: &Place) -> bool {
        self.facts.module.is_test || !place.is_in_test
    }

    /// Links would make up a fifth of a committed page, so there the folded part of a point has none, and ends after a
    /// few lines. The site has all.
    pub fn compact(&self, point: String) -> String {
        let is_folded = self.is_brief() && point.contains("<details>");
        let Some((shown, folded)) = is_folded.then(|| point.split_once(FOLDED_REST)).flatten() else {
            return point;
        };
        let end = folded.match_indices(",\n").nth(MOST_FOLDED_LINES);
        let end = end.or(folded.match_indices(", [").nth(2 * MOST_FOLDED_LINES)).map(|(end, _)| end);
        let rest = end.map_or(folded.to_owned(), |end| {
            format!("{}, and others that `libdoc show` lists.</details>", &folded[..end])
        });
        match without_links(&rest) {
            rest if rest.len() > LONGEST_UNFOLDED => [shown, FOLDED_REST, &rest].concat(),
            rest => format!("{shown},{}{}", optional(!rest.starts_with('\n'), " "), rest.replacen("</details>", "", 1)),
        }
    }

    /// Text in which the names of this page's own entries have no link: each is a heading here.
    pub fn without_own_links(&self, text: String) -> String {
        if self.is_brief() { without_links_to(&text, |target| target.starts_with('#')) } else { text }
    }

    /// A name that has its link elsewhere on a committed page.
    pub fn repeated(&self, link: String) -> String {
        if self.is_brief() { without_links(&link) } else { link }
    }

    pub fn fenced(&self, source: &str) -> String {
        fenced(self.facts.module.language.tag(), source)
    }

    pub fn at_line(&self, text: &str, label: &str, line: u32) -> String {
        if !self.link.catalog.has_line_links {
            return ["[", text, "][", SOURCE_LABEL, "]"].concat();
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
        if !self.link.catalog.has_line_links {
            return self.at_line(text, "", place.line);
        }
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

    /// A link to the function around a place in any file, or else to its module. On the site it leads to the line.
    pub fn user(&self, place: &Place) -> String {
        let line = || format!("{}#L{}", self.link.file_target(place.module.path), place.line);
        match place.owner {
            Some(user) if self.link.catalog.is_for_display => code_link(&self.link.qualified(user), &line()),
            None if self.link.catalog.is_for_display && !self.link.is_own(place.module) => {
                code_link(self.link.label(place.module.path), &line())
            }
            Some(user) => self.link.symbol(user),
            None if self.link.is_own(place.module) => self.place("use", place),
            None => self.link.module(place.module),
        }
    }

    /// How many configuration keys have a row. The reference, if there is one, describes the others.
    pub fn described_keys(&self) -> usize {
        let count = self.facts.configuration.keys.len();
        let has_reference = self.link.catalog.pages.generated.contains(CONFIG_REFERENCE);
        if has_reference && self.is_brief() && count > MOST_KEYS_IN_FULL { MOST_KEY_ROWS } else { count }
    }

    /// Whether a link may lead to the row of a key: from this page, or from a search for want of a reference.
    pub fn is_key_linked(&self, key: &str) -> bool {
        let ModuleFacts { performance, usage, pairings, related, .. } = self.facts;
        let shared = chain(pairings.iter().map(|it| &it.shared_keys), related.key_sharers.iter().map(|(_, keys)| keys));
        self.link.catalog.has_line_links
            || !self.link.catalog.pages.generated.contains(CONFIG_REFERENCE)
            || chain!([&performance.tuning_keys, &usage.undeclared_keys], shared).flatten().contains(&key)
    }

    /// Configuration keys, as links to their rows on this page.
    pub fn keys(&self, keys: &[&str]) -> Vec<String> {
        let rows = &self.facts.configuration.keys[..self.described_keys()];
        let has_row = |key: &str| rows.iter().any(|row| row.name == key);
        keys.iter()
            .map(|key| if has_row(key) { code_link(key, &format!("#{}", key_anchor(key))) } else { code(key) })
            .collect()
    }

    pub fn raise(&self, raise: &Raise) -> String {
        let mut phrase = self.at(&short_code(&raise.type_name, 80), "raise", &raise.place);
        phrase += &prefixed(" with ", raise.status.as_ref().map(|status| short_code(status, 50)));
        phrase.extend(raise.is_reraise.then_some(" again after handling it"));
        phrase.extend(raise.nested_in.map(|function| format!(" in its inner {}", code(function))));
        if let Some((value, variant)) = &raise.unwrapped {
            let comma = optional(!raise.conditions.branches.is_empty(), ",");
            phrase += &match variant {
                Some(Empty::None) => format!(" if {} is `None`{comma}", long_code(value)),
                Some(Empty::Err) => format!(" if {} is an `Err`{comma}", long_code(value)),
                None => format!(" if {} is `None` or an `Err`{comma}", long_code(value)),
            };
        }
        phrase += &when(&raise.conditions);
        phrase.extend(raise.follows_return.then_some(", unless an earlier exit is taken"));
        phrase + &ending_in(raise.message.as_deref().map(|message| shortened(message, 100)).as_deref())
    }

    pub fn links(&self, references: &[DocReference]) -> Vec<(String, String)> {
        let link = |reference: &DocReference| match reference {
            DocReference::Own(name, target) => (name.clone(), self.link.target(*target)),
            DocReference::Web(name, address) => (name.clone(), address.clone()),
        };
        references.iter().map(link).collect()
    }

    pub fn doc_blocks(&self, doc: &Doc, links: &Links) -> String {
        self.doc_comment(doc, false).unwrap_or_else(|| blocks(&doc.text, links))
    }

    /// The same on one line, for a table cell.
    pub fn doc_cell(&self, doc: &Doc) -> String {
        self.doc_comment(doc, true).map_or_else(
            || cell_blocks(&doc.text, &[]),
            |text| text.lines().filter(|line| !line.is_empty()).join("<br>"),
        )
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
