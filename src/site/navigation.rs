//! The folder tree, the breadcrumbs above a page, and the outline beside it.

use super::addresses::{href, page_address};
use super::html::escape;

use crate::catalog::README;
use crate::prelude::*;
use pulldown_cmark::HeadingLevel;

#[derive(Default)]
struct Folder {
    folders: BTreeSet<String>,
    pages: Vec<String>,
    has_guide: bool,
}

pub struct Tree(BTreeMap<String, Folder>);

impl Tree {
    pub fn new<'p>(pages: impl Iterator<Item = &'p String>) -> Tree {
        let mut all: BTreeMap<String, Folder> = BTreeMap::new();
        for page in pages {
            let folder = all.entry(paths::parent(page).to_owned()).or_default();
            match paths::file_name(page) {
                README => folder.has_guide = true,
                _ => folder.pages.push(page.clone()),
            }
            for inner in paths::ancestors(page).filter(|folder| !folder.is_empty()) {
                all.entry(paths::parent(inner).to_owned()).or_default().folders.insert(inner.to_owned());
            }
        }
        Tree(all)
    }

    /// The page that a folder links to: its guide, or else its first page.
    fn landing_page(&self, path: &str) -> Option<String> {
        let folder = self.0.get(path)?;
        let guide = folder.has_guide.then(|| paths::join(path, README));
        guide.or_else(|| folder.pages.first().cloned()).or_else(|| self.landing_page(folder.folders.first()?))
    }

    /// Expands only the folders that contain `page`: the whole tree on every page would make the site's size quadratic.
    pub fn html(&self, from: &str, page: &str) -> String {
        let mut html = String::new();
        self.push_folder(&mut html, "", from, page);
        html
    }

    fn push_folder(&self, html: &mut String, path: &str, from: &str, current: &str) {
        let Some(folder) = self.0.get(path) else { return };
        let link = |page: &str, label: &str| {
            let mark = if page == current { " aria-current=\"page\"" } else { "" };
            format!("<a href=\"{}\"{mark}>{}</a>", href(from, &page_address(page), None), escape(label))
        };
        html.push_str("<ul>");
        for inner in &folder.folders {
            let is_only_child =
                folder.folders.len() == 1 && folder.pages.iter().all(|page| crate::catalog::source_of(page).is_none());
            let is_open = paths::below(inner, current).is_some() || is_only_child;
            html.push_str(if is_open { "<li class=\"folder open\">" } else { "<li class=\"folder\">" });
            html.push_str(&link(&self.landing_page(inner).unwrap_or_default(), paths::file_name(inner)));
            if is_open {
                self.push_folder(html, inner, from, current);
            }
            html.push_str("</li>");
        }
        for page in &folder.pages {
            let name = paths::file_name(page);
            html.extend(["<li>", &link(page, name.strip_suffix(".md").unwrap_or(name)), "</li>"]);
        }
        html.push_str("</ul>");
    }

    /// Links to the folders above `path`.
    pub fn trail(&self, from: &str, path: &str) -> String {
        let step = |folder: &str| {
            let label = if folder.is_empty() { "Index".to_owned() } else { escape(paths::file_name(folder)) };
            match self.landing_page(folder) {
                Some(page) => format!("<a href=\"{}\">{label}</a>", href(from, &page_address(&page), None)),
                None => format!("<span>{label}</span>"),
            }
        };
        paths::ancestors(path).collect_vec().into_iter().rev().map(step).collect()
    }
}

pub fn outline(headings: &[Heading]) -> String {
    let item = |heading: &Heading| {
        let depth = match heading.level {
            HeadingLevel::H2 => 1,
            HeadingLevel::H3 => 2,
            HeadingLevel::H4 if heading.is_code => 3,
            _ => return None,
        };
        let label = if depth == 3 { heading.text.rsplit(['.', ':']).next()? } else { &heading.text };
        let class = if heading.is_code { " name" } else { "" };
        let (anchor, label) = (escape(&heading.anchor), escape(label));
        Some(format!("<li class=\"depth{depth}{class}\"><a href=\"#{anchor}\">{label}</a></li>"))
    };
    headings.iter().filter_map(item).collect()
}

pub struct Heading {
    pub level: HeadingLevel,
    pub text: String,
    pub anchor: String,
    /// The heading is a code span, so it names a symbol.
    pub is_code: bool,
}
