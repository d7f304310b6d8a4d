//! The text of each file of the site.

use super::addresses::{self, page_address, source_address};
use super::contents::{Item, Site};
use super::views;
use crate::library::notes::model_notes::searchable;
use crate::prelude::*;
use crate::query::Scope;
use crate::query::search::SearchIndex;
use serde_json::json;

impl Site<'_> {
    /// The file at `address`, if the site has one.
    pub fn file(&self, address: &str) -> Option<Result<String>> {
        Some(match self.items.get(address)? {
            Item::Page(page) => views::page(self, page, address),
            Item::Source(path) => views::source(self, path, address),
            Item::Static(text) => Ok((*text).to_owned()),
            Item::SearchIndex => Ok(self.search_script()),
        })
    }

    /// The search index as a script rather than JSON, since a `file:` page cannot use `fetch`.
    fn search_script(&self) -> String {
        let pages = self.pages.iter().map(|(page, text)| (page, text.as_str()));
        let scope = Scope { code: self.code, pages: &self.catalog.pages, output: &self.output };
        let SearchIndex { entries, postings } = SearchIndex::new(scope, searchable(pages));
        let entry = |entry: &crate::query::search::Entry| {
            let (address, anchor) = match &entry.page {
                Some(page) => (page_address(page), entry.anchor.clone()),
                None => (source_address(&entry.path), entry.line.map(|line| format!("L{line}"))),
            };
            let href = self.items.contains_key(&address).then(|| addresses::href("", &address, anchor.as_deref()));
            json!([entry.kind, entry.symbol, entry.path, href, entry.summary, entry.name.0, entry.name.1, entry.weight])
        };
        let postings: BTreeMap<_, _> = postings.into_iter().collect();
        let data = json!({"entries": entries.iter().map(entry).collect_vec(), "words": postings.keys().collect_vec(), "postings": postings.values().collect_vec()});
        format!("window.libdocIndex = {data};\n")
    }
}
