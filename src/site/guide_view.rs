//! The repository's own Markdown files, rendered.

use super::addresses::{href, source_address};
use super::article::{self, Additions};
use super::frame::{Frame, framed};
use super::html::escape;
use super::links::{Document, line_in};
use super::{Site, navigation};
use crate::prelude::*;

pub struct Guide {
    text: String,
    /// The line and the anchor of each heading.
    headings: Vec<(usize, String)>,
}

pub fn read_all(attachments: &BTreeMap<String, Vec<u8>>) -> BTreeMap<String, Guide> {
    let read = |(path, bytes): (&String, &Vec<u8>)| {
        let text = super::guide_dialects::plain_markdown(&crate::analyze::decode_text(bytes));
        (path.clone(), Guide { headings: article::guide_headings(&text), text })
    };
    attachments.par_iter().filter(|(path, _)| paths::extension(path) == "md").map(read).collect()
}

impl Guide {
    /// The heading that `wanted` names, or for `L7` the one above that line.
    pub fn anchor(&self, wanted: &str) -> Option<&str> {
        let named = self.headings.iter().find(|(_, anchor)| *anchor == wanted.to_lowercase());
        let above = || line_in(wanted).and_then(|line| self.headings.iter().rfind(|(start, _)| *start <= line));
        named.or_else(above).map(|(_, anchor)| anchor.as_str())
    }
}

struct Nothing;

impl Additions for Nothing {}

pub fn guide(site: &Site, path: &str, address: &str) -> Result<String> {
    let document = Document { path: path.to_owned(), address: address.to_owned(), is_guide: true };
    let article = article::render(site, &document, &site.guides[path].text, &Nothing);
    let source = href(address, &source_address(path), None);
    let frame = Frame {
        title: article.headings.first().map_or(path, |heading| &heading.text).to_owned(),
        trail: format!("{}<a href=\"{source}\">{}</a>", site.tree.trail(address, path), escape(paths::file_name(path))),
        outline: navigation::outline(&article.headings),
        body: article.html,
        ..Frame::default()
    };
    framed(site, address, "", frame)
}
