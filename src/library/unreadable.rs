//! Files that exist but could not be read, and the pages that must stay unchanged until they can be.

use crate::catalog::source_of;
use crate::library::StoredPages;
use crate::library::notes::compose::Fresh;
use crate::model::Diagnostic;
use crate::paths;
use crate::source::is_manifest;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Options, Parser, Tag};

/// Files and folders, each with the cause and the remedy.
#[derive(Default)]
pub struct Unreadable(pub Vec<Diagnostic>);

impl Unreadable {
    /// The read error of the source of `page`, if any. A regenerated page would be empty.
    pub fn source_of(&self, page: &str) -> Option<&Diagnostic> {
        self.0.iter().find(|fault| source_of(page) == Some(&fault.path))
    }

    /// Why a changed `page` must not be rewritten: it would lose what it says about something unreadable.
    pub fn reason_to_keep(&self, stored: &StoredPages, page: &str, fresh: &Fresh) -> Option<String> {
        stored
            .pages
            .get(page)
            .filter(|_| !self.0.is_empty())
            .filter(|old| old.marker().is_some() && !old.matches(fresh))?;
        first_relied_on(stored, page, &self.0).map(reason)
    }
}

pub fn reason(fault: &Diagnostic) -> String {
    format!("{} {}", fault.path, fault.message)
}

/// The first of `faults` that concerns a file which `page` links to, or the manifest of its source.
pub fn first_relied_on<'f>(stored: &StoredPages, page: &str, faults: &'f [Diagnostic]) -> Option<&'f Diagnostic> {
    let text = stored.pages.get(page).filter(|_| !faults.is_empty())?.text();
    let target = |event: Event| {
        let Event::Start(Tag::Link { dest_url, .. }) = event else { return None };
        let file = percent_decode_str(dest_url.split('#').next()?).decode_utf8_lossy();
        Some(paths::resolve(paths::parent(&stored.path_of(page)), &file)).filter(|_| !file.is_empty())
    };
    let targets: Vec<String> = Parser::new_ext(text, Options::ENABLE_TABLES).filter_map(target).collect();
    // A link to a page also counts as a link to its source.
    let sources = targets
        .iter()
        .filter_map(|target| paths::below(&stored.shown, target))
        .map(|page| source_of(page).unwrap_or(page));
    let linked: Vec<&str> = targets.iter().map(String::as_str).chain(sources).chain(source_of(page)).collect();
    faults.iter().find(|fault| {
        let scope = if is_manifest(&fault.path) { paths::parent(&fault.path) } else { &fault.path };
        linked.iter().any(|path| *path == scope || paths::below(scope, path).is_some())
    })
}
