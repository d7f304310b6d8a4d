//! Where the links of a page lead on the site.

use super::Site;
use super::addresses::*;
use crate::catalog::{README, page_of};
use crate::index::{FileId, SymbolRef};
use crate::paths;
use percent_encoding::percent_decode_str;

/// Markdown that the site shows: a page, or one of the repository's guides.
pub struct Document {
    /// From the root. Its links start there.
    pub path: String,
    pub address: String,
    pub is_guide: bool,
}

impl Document {
    pub fn of_page(site: &Site, page: &str) -> Document {
        Document { path: paths::join(&site.output, page), address: page_address(page), is_guide: false }
    }

    /// The path from the root that a relative link names, and its anchor. As on GitHub, `/` starts at the root.
    fn linked_path(&self, target: &str) -> Option<(String, Option<String>)> {
        let (file, anchor) = target.split_once('#').map_or((target, None), |(file, anchor)| (file, Some(anchor)));
        let has_scheme = file.starts_with("//") || file.split('/').next().is_some_and(|first| first.contains(':'));
        let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let path = match file.split('?').next().unwrap_or_default() {
            "" => self.path.clone(),
            file if file.starts_with('/') => paths::resolve("", &decode(file)),
            file => paths::resolve(paths::parent(&self.path), &decode(file)),
        };
        (!has_scheme).then(|| (path, anchor.filter(|anchor| !anchor.is_empty()).map(decode)))
    }
}

impl Site<'_> {
    /// Rewrites a link for the site. None if its target is neither in the site nor on the web.
    pub(super) fn rewrite_link(&self, from: &Document, target: &str) -> Option<String> {
        if is_on_the_web(target) {
            return Some(target.to_owned());
        }
        let (path, anchor) = from.linked_path(target)?;
        let as_page = paths::below(&self.output, &path).map(|rest| [rest.to_owned(), paths::join(rest, README)]);
        let to_page = |page: &str, anchor| {
            self.pages.contains_key(page).then(|| href(&from.address, &page_address(page), anchor))
        };
        let as_folder = || {
            let readme = paths::join(&path, README);
            self.file_href(&from.address, &readme, None).or_else(|| to_page(&readme, None))
        };
        let as_page = as_page.into_iter().flatten().find_map(|page| to_page(&page, anchor.as_deref()));
        as_page.or_else(|| self.file_href(&from.address, &path, anchor.as_deref())).or_else(as_folder)
    }

    /// The link to a file of the repository: a guide is rendered, and any other file is listed.
    pub(super) fn file_href(&self, from: &str, path: &str, anchor: Option<&str>) -> Option<String> {
        if let Some(guide) = self.guides.get(path) {
            return Some(href(from, &guide_address(path), anchor.and_then(|anchor| guide.anchor(anchor))));
        }
        let address = Some(source_address(path)).filter(|address| self.items.contains_key(address))?;
        Some(href(from, &address, anchor.and_then(|anchor| self.line_anchor(path, anchor)).as_deref()))
    }

    /// `L7` for `L7` and `L7-L9`, if the file has such a line.
    pub(super) fn line_anchor(&self, path: &str, anchor: &str) -> Option<String> {
        let line = line_in(anchor)?;
        let count = match self.code.index.files.find(path) {
            Some(file) => self.code.index.module(file).line_starts.len(),
            None => 1 + memchr::memchr_iter(b'\n', self.attachments.get(path)?).count(),
        };
        (1..=count).contains(&line).then(|| format!("L{line}"))
    }

    /// An image of the repository as a `data:` address.
    pub(super) fn embed_image(&self, from: &Document, target: &str) -> Option<String> {
        let (path, _) = from.linked_path(target)?;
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

/// 7 for `L7` and `L7-L9`.
pub fn line_in(anchor: &str) -> Option<usize> {
    anchor.strip_prefix('L')?.split('-').next()?.parse().ok()
}

fn is_on_the_web(target: &str) -> bool {
    ["https://", "http://", "mailto:"].iter().any(|scheme| target.to_ascii_lowercase().starts_with(scheme))
}
