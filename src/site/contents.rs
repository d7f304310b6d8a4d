//! Which files the site has, and what they are made from.

use super::addresses::{ASSETS, image_type, page_address, source_address};
use super::navigation;
use crate::catalog::{PageSet, guides_above, source_of};
use crate::facts::Codebase;
use crate::library::Workspace;
use crate::library::writing::writer::PageWriter;
use crate::page::Catalog;
use crate::prelude::*;
use crate::query::search::is_yaml;
use percent_encoding::percent_decode_str;

const STATIC_FILES: [(&str, &str); 4] = [
    ("style.css", include_str!("assets/style.css")),
    ("theme.js", include_str!("assets/theme.js")),
    ("site.js", include_str!("assets/site.js")),
    ("search.js", include_str!("assets/search.js")),
];
const SEARCH_INDEX: &str = "search-index.js";
const LARGEST_ATTACHMENT: u64 = 8 << 20;

pub(super) enum Item {
    Page(String),
    Source(String),
    Static(&'static str),
    SearchIndex,
}

pub struct Site<'w> {
    pub(super) code: &'w Codebase,
    pub(super) catalog: Catalog<'w>,
    /// The folder of the pages, from the root.
    pub(super) output: String,
    /// Each page's Markdown, by path within `output`.
    pub(super) pages: BTreeMap<String, String>,
    /// Linked files other than sources, by path from the root.
    pub(super) attachments: BTreeMap<String, Vec<u8>>,
    /// The site's files, by address.
    pub(super) items: BTreeMap<String, Item>,
    pub(super) tree: navigation::Tree,
    pub(super) layout: handlebars::Handlebars<'static>,
    /// Set by `serve`: a page reloads when the server's version differs from its own.
    pub(super) version: Option<String>,
}

impl<'w> Site<'w> {
    pub fn new(
        workspace: &'w Workspace,
        code: &'w Codebase,
        mut pages: BTreeMap<String, String>,
        version: Option<String>,
    ) -> Result<Site<'w>> {
        let output = workspace.stored.shown.clone();
        pages.retain(|_, text| !text.is_empty());
        let guides: BTreeSet<String> =
            pages.keys().filter(|page| source_of(page).is_some()).flat_map(|page| guides_above(page)).collect();
        ensure!(!guides.is_empty(), "{output}: has no pages yet; run `libdoc generate --all` first");
        let mut set = PageSet { foreign: workspace.stored.page_set().foreign, ..PageSet::default() };
        set.generated = pages.keys().chain(&guides).filter(|page| !set.foreign.contains(*page)).cloned().collect();
        let writer = PageWriter::new(workspace, code, set);
        for guide in guides.into_iter().filter(|guide| !pages.contains_key(guide)).collect_vec() {
            pages.extend(writer.print(&guide, &[])?.map(|fresh| (guide, fresh.body)));
        }
        pages.extend(workspace.stored.other_documents());
        let yaml = code.index.data_files.iter().map(|(path, _)| path).filter(|path| is_yaml(path));
        let searchable = chain(code.index.guides.iter().map(|(path, _)| path), yaml);
        let attachments = read_attachments(workspace, &pages, searchable.cloned().collect());
        let mut items: BTreeMap<String, Item> =
            pages.keys().map(|page| (page_address(page), Item::Page(page.clone()))).collect();
        let texts = attachments.keys().filter(|path| image_type(path).is_none());
        for path in code.index.files.list.iter().map(|source| &source.path).chain(texts) {
            items.insert(source_address(path), Item::Source(path.clone()));
        }
        items.extend(STATIC_FILES.map(|(name, text)| (paths::join(ASSETS, name), Item::Static(text))));
        items.insert(paths::join(ASSETS, SEARCH_INDEX), Item::SearchIndex);
        let mut layout = handlebars::Handlebars::new();
        layout.register_template_string("layout", include_str!("assets/layout.hbs"))?;
        let tree = navigation::Tree::new(pages.keys());
        Ok(Site { code, catalog: writer.catalog, output, pages, attachments, items, tree, layout, version })
    }

    pub fn addresses(&self) -> impl Iterator<Item = &String> {
        self.items.keys()
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }
}

/// Reads the files that search finds or pages link to, but only images and kinds that libdoc reads: a link to `.env`
/// must not publish it.
fn read_attachments(
    workspace: &Workspace,
    pages: &BTreeMap<String, String>,
    mut linked: BTreeSet<String>,
) -> BTreeMap<String, Vec<u8>> {
    for (page, text) in pages {
        let folder = paths::join(&workspace.stored.shown, paths::parent(page));
        let targets = text.split("](").skip(1).chain(text.split("]: ").skip(1));
        let targets: BTreeSet<&str> = targets.filter_map(|rest| rest.split([')', '#', ' ', '\n']).next()).collect();
        linked.extend(
            targets.into_iter().map(|target| paths::resolve(&folder, &percent_decode_str(target).decode_utf8_lossy())),
        );
    }
    let project = &workspace.project;
    let read = |path: String| {
        let is_text = workspace.inventory.get(&path).is_some_and(|file| !file.is_source() && !file.is_untracked);
        let on_disk = project.root.join(&path);
        let is_fit = || {
            on_disk.symlink_metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= LARGEST_ATTACHMENT)
        };
        let is_allowed = (is_text || image_type(&path).is_some()) && project.holds(&on_disk) && is_fit();
        Some((path, is_allowed.then(|| std::fs::read(&on_disk).ok())??))
    };
    linked.into_iter().filter(|path| !path.starts_with("..")).filter_map(read).collect()
}
