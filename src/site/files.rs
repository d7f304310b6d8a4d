//! The text of each file of the site.

use super::addresses::{ASSETS, href, page_address};
use super::contents::{Item, STATIC_FILES, Site};
use super::links::Document;
use super::{config_explorer, frame, guide_view, page_view, source_view, symbol_data};
use crate::catalog::LLMS;
use crate::library::notes::model_notes::searchable;
use crate::prelude::*;

use crate::query::search::SearchIndex;

#[derive(Serialize)]
struct SearchData<E> {
    entries: Vec<E>,
    /// For each of `words`.
    postings: Vec<Vec<u32>>,
    words: Vec<String>,
}

impl Site<'_> {
    /// The file at `address`, if the site has one.
    pub fn file(&self, address: &str) -> Option<Result<String>> {
        Some(match self.items.get(address)? {
            Item::Page(page) => page_view::page(self, page, address),
            Item::Source(path) => source_view::source(self, path, address),
            Item::Guide(path) => guide_view::guide(self, path, address),
            Item::Symbols(path) => Ok(data_script(&symbol_data::of_file(self, path))),
            Item::Values(family, file) => Ok(data_script(&config_explorer::values(self, *family, *file))),
            Item::Llms => Ok(self.llms_text()),
            Item::Static(text) => Ok((*text).to_owned()),
            Item::SearchIndex => self.search_script(),
        })
    }

    /// What `serve` shows at an address that the site lacks.
    pub fn missing_page(&self, address: &str) -> Result<String> {
        frame::missing_page(self, address)
    }

    /// `llms.txt`, with links that lead into the site.
    fn llms_text(&self) -> String {
        let document = Document::of_page(self, LLMS);
        let line = |line: &str| {
            let (label, rest) = line.strip_prefix("- [")?.split_once("](")?;
            let (target, rest) = rest.split_once(')')?;
            Some(format!("- [{label}]({}){rest}", self.rewrite_link(&document, target)?))
        };
        let lines = self.pages[LLMS].lines().filter(|line| !line.starts_with("<!--"));
        lines.map(|text| line(text).unwrap_or_else(|| text.to_owned())).join("\n").trim().to_owned() + "\n"
    }

    fn search_script(&self) -> Result<String> {
        let pages = self.pages.iter().map(|(page, text)| (page, text.as_str()));
        let SearchIndex { entries, postings } = SearchIndex::new(self.scope(), searchable(pages));
        let entry = |entry: crate::query::search::Entry| {
            let href = match &entry.page {
                Some(page) => Some(page_address(page))
                    .filter(|address| self.items.contains_key(address))
                    .map(|address| href("", &address, entry.anchor.as_deref())),
                None => self.file_href("", &entry.path, entry.line.map(|line| format!("L{line}")).as_deref()),
            };
            (entry.kind, entry.symbol, entry.path, href, entry.summary, entry.name.0, entry.name.1, entry.weight)
        };
        let (words, postings) = postings.into_iter().sorted().unzip();
        // A tree of JSON values would take far more memory than its text.
        let data = SearchData { entries: entries.into_iter().map(entry).collect(), postings, words };
        let mut script = b"window.libdocIndex = ".to_vec();
        serde_json::to_writer(&mut script, &data)?;
        Ok(String::from_utf8(script)? + ";\n")
    }
}

/// Data comes as a script rather than as JSON, since a `file:` page cannot use `fetch`. `site.js` loads it.
fn data_script(data: &serde_json::Value) -> String {
    format!("document.currentScript.libdoc = {data};\n")
}

/// What `serve` shows while `error` keeps it from building the site.
pub fn file_without_site(address: &str, error: &str, version: &str) -> Option<String> {
    match STATIC_FILES.iter().find(|(name, _)| paths::join(ASSETS, name) == address) {
        Some((_, text)) => Some((*text).to_owned()),
        None => frame::fault_page(error, version).ok().filter(|_| address.ends_with(".html")),
    }
}
