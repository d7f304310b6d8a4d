//! What is there and could not be read, and the pages that must wait for it.

use super::compose::Fresh;
use super::{Shelf, source_of};
use crate::model::Diagnostic;
use crate::source::{is_manifest, paths};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Options, Parser, Tag};

/// Files and folders, each with the cause and the remedy.
#[derive(Default)]
pub struct Unreadable(pub Vec<Diagnostic>);

impl Unreadable {
    /// Whether `page` is that of an unreadable source, of which a new page would say nothing.
    pub fn source_of(&self, page: &str) -> Option<&Diagnostic> {
        self.0.iter().find(|fault| source_of(page) == Some(&fault.path))
    }

    /// Why `page`, if it would change, must stay as it is: it would forget what it says about something unreadable.
    pub fn obstacle(&self, shelf: &Shelf, page: &str, fresh: &Fresh) -> Option<String> {
        shelf.pages.get(page).filter(|_| !self.0.is_empty())?.marker().filter(|marker| *marker != fresh.marker)?;
        first_relied_on(shelf, page, &self.0).map(reason)
    }
}

pub fn reason(fault: &Diagnostic) -> String {
    format!("{} {}", fault.path, fault.message)
}

/// The first of `faults` that is about something which `page` links to, or about the manifest of its source.
pub fn first_relied_on<'f>(shelf: &Shelf, page: &str, faults: &'f [Diagnostic]) -> Option<&'f Diagnostic> {
    let text = shelf.pages.get(page).filter(|_| !faults.is_empty())?.text();
    let target = |event: Event| {
        let Event::Start(Tag::Link { dest_url, .. }) = event else { return None };
        let file = percent_decode_str(dest_url.split('#').next()?).decode_utf8_lossy();
        Some(paths::resolve(paths::parent(&shelf.path_of(page)), &file)).filter(|_| !file.is_empty())
    };
    let targets: Vec<String> = Parser::new_ext(text, Options::ENABLE_TABLES).filter_map(target).collect();
    // A link to a page stands for its source too.
    let sources = targets.iter().filter_map(|it| paths::below(&shelf.shown, it)).map(|it| source_of(it).unwrap_or(it));
    let linked: Vec<&str> = targets.iter().map(String::as_str).chain(sources).chain(source_of(page)).collect();
    faults.iter().find(|fault| {
        let scope = if is_manifest(&fault.path) { paths::parent(&fault.path) } else { &fault.path };
        linked.iter().any(|path| *path == scope || paths::below(scope, path).is_some())
    })
}
