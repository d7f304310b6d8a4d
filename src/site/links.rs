//! Where the links of a page lead on the site.

use super::Site;
use super::addresses::*;
use crate::catalog::{README, page_of};
use crate::index::{FileId, SymbolRef};
use crate::paths;
use percent_encoding::percent_decode_str;

impl Site<'_> {
    /// The path from the root that a relative link in `page` names, and its anchor.
    fn linked_path(&self, page: &str, target: &str) -> Option<(String, Option<String>)> {
        let (file, anchor) = target.split_once('#').map_or((target, None), |(file, anchor)| (file, Some(anchor)));
        let has_scheme = file.split('/').next().is_some_and(|first| first.contains(':'));
        let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let own = paths::join(&self.output, page);
        let path = if file.is_empty() { own } else { paths::resolve(paths::parent(&own), &decode(file)) };
        (!has_scheme && !file.starts_with('/')).then(|| (path, anchor.filter(|anchor| !anchor.is_empty()).map(decode)))
    }

    /// Rewrites a link in `page` for the site. None if its target is neither in the site nor on the web.
    pub(super) fn rewrite_link(&self, page: &str, target: &str) -> Option<String> {
        if is_on_the_web(target) {
            return Some(target.to_owned());
        }
        let (path, anchor) = self.linked_path(page, target)?;
        let as_page = paths::below(&self.output, &path).map(|rest| [rest.to_owned(), paths::join(rest, README)]);
        let as_page = as_page.into_iter().flatten().find(|name| self.pages.contains_key(name));
        let (address, anchor) = match as_page {
            Some(other) => (page_address(&other), anchor),
            None => (source_address(&path), anchor.and_then(|anchor| self.line_anchor(&path, &anchor))),
        };
        self.items.contains_key(&address).then(|| href(&page_address(page), &address, anchor.as_deref()))
    }

    /// `L7` for `L7` and `L7-L9`, if the file has such a line.
    fn line_anchor(&self, path: &str, anchor: &str) -> Option<String> {
        let line: usize = anchor.strip_prefix('L')?.split('-').next()?.parse().ok()?;
        let count = match self.code.index.files.find(path) {
            Some(file) => self.code.index.module(file).line_starts.len(),
            None => self.attachments.get(path)?.split(|&byte| byte == b'\n').count(),
        };
        (1..=count).contains(&line).then(|| format!("L{line}"))
    }

    /// An image of the repository as a `data:` address.
    pub(super) fn embed_image(&self, page: &str, target: &str) -> Option<String> {
        let (path, _) = self.linked_path(page, target)?;
        Some(data_address(image_type(&path)?, self.attachments.get(&path)?))
    }

    pub(super) fn module_href(&self, from: &str, file: FileId) -> String {
        let path = &self.code.index[file].path;
        let page = Some(page_of(path)).filter(|page| self.pages.contains_key(page));
        href(from, &page.map_or_else(|| source_address(path), |page| page_address(&page)), None)
    }

    /// The link to the symbol's entry, or else to its source line.
    pub(super) fn symbol_href(&self, from: &str, symbol: SymbolRef) -> String {
        let page = page_of(&self.code.index[symbol.file].path);
        match self.catalog.pages.generated.contains(&page) && self.code.index[symbol].kind.is_definition() {
            true => href(from, &page_address(&page), Some(crate::catalog::anchor_of(self.code.name(symbol).entry))),
            false => self.definition_href(from, symbol),
        }
    }

    pub(super) fn definition_href(&self, from: &str, symbol: SymbolRef) -> String {
        let index = &self.code.index;
        href(from, &source_address(&index[symbol.file].path), Some(&format!("L{}", index[symbol].line)))
    }
}

fn is_on_the_web(target: &str) -> bool {
    ["https://", "http://", "mailto:"].iter().any(|scheme| target.to_ascii_lowercase().starts_with(scheme))
}
