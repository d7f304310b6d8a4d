//! Which files the site has, and what they are made from.

use super::addresses::*;
use super::config_explorer::ConfigExplorer;
use super::guide_view::{self, Guide};
use super::learning_path::{self, LearningPath};
use super::{attachments, navigation};
use crate::catalog::{CONFIG_REFERENCE, LLMS, PageSet, README, guides_above, source_of};
use crate::facts::Codebase;
use crate::library::Workspace;
use crate::library::writing::writer::PageWriter;
use crate::model::Diagnostic;
use crate::page::{Catalog, PageFacts};
use crate::prelude::*;
use crate::query::Scope;
use crate::query::search::is_yaml;

macro_rules! assets {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("assets/", $name)))),*] };
}

pub(super) const STATIC_FILES: &[(&str, &str)] =
    &assets!["style.css", "theme.js", "site.js", "search.js", "calls.js", "cards.js", "config.js"];
const SEARCH_INDEX: &str = "search-index.js";
/// Without it, GitHub Pages drops the files whose names start with `_`.
pub(super) const NO_JEKYLL: &str = ".nojekyll";

pub(super) enum Item {
    Page(String),
    Source(String),
    Symbols(String),
    Guide(String),
    /// A configuration, and one of its files.
    Values(usize, usize),
    Static(&'static str),
    SearchIndex,
    Llms,
}

/// What `serve` adds.
pub struct Live {
    /// A page reloads when the server's version differs from its own.
    pub version: String,
    /// Shown on every page.
    pub problems: Vec<Diagnostic>,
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
    /// Those of the attachments that are Markdown.
    pub(super) guides: BTreeMap<String, Guide>,
    /// The site's files, by address.
    pub(super) items: BTreeMap<String, Item>,
    pub(super) tree: navigation::Tree,
    pub(super) learning_paths: Vec<LearningPath>,
    pub(super) explorer: ConfigExplorer<'w>,
    pub(super) live: Option<Live>,
}

impl<'w> Site<'w> {
    pub fn new(
        workspace: &'w Workspace,
        code: &'w Codebase,
        mut pages: BTreeMap<String, String>,
        live: Option<Live>,
    ) -> Result<Site<'w>> {
        let (output, index) = (workspace.stored.shown.clone(), &code.index);
        pages.retain(|_, text| !text.is_empty());
        let overviews: BTreeSet<String> =
            pages.keys().filter(|page| source_of(page).is_some()).flat_map(|page| guides_above(page)).collect();
        ensure!(!overviews.is_empty(), "{output}: has no pages yet; run `libdoc generate --all` first");
        let mut set = PageSet { foreign: workspace.stored.page_set().foreign, ..PageSet::default() };
        set.generated = pages.keys().chain(&overviews).filter(|page| !set.foreign.contains(*page)).cloned().collect();
        let writer = PageWriter::new(workspace, code, set).for_display();
        for overview in overviews.into_iter().filter(|overview| !pages.contains_key(overview)).collect_vec() {
            pages.extend(writer.print(&overview, &[])?.map(|fresh| (overview, fresh.body)));
        }
        pages.extend(workspace.stored.other_documents());
        let learning_paths = match writer.facts(README, &[]) {
            Some(PageFacts::Home(home)) => learning_path::all(&home, &pages),
            _ => Vec::new(),
        };

        let yaml = index.data_files.iter().map(|(path, _)| path).filter(|path| is_yaml(path));
        let searchable = chain(index.guides.iter().map(|(path, _)| path), yaml);
        let documents = chain(
            pages.iter().map(|(page, text)| (paths::join(&output, paths::parent(page)), text.as_str())),
            index.guides.iter().map(|(path, text)| (paths::parent(path).to_owned(), text.as_str())),
        );
        let attachments = attachments::read(workspace, documents, searchable.cloned().collect());
        let guides = guide_view::read_all(&attachments);
        let profiles = &workspace.project.settings.profiles;
        let explorer = ConfigExplorer::new(code, profiles, pages.contains_key(CONFIG_REFERENCE));

        let page =
            |page: &String| (page_address(page), if page == LLMS { Item::Llms } else { Item::Page(page.clone()) });
        let mut items: BTreeMap<String, Item> = pages.keys().map(page).collect();
        let texts = attachments.keys().filter(|path| image_type(path).is_none());
        for path in index.files.list.iter().map(|source| &source.path).chain(texts) {
            items.insert(source_address(path), Item::Source(path.clone()));
            let has_symbols = index.files.find(path).is_some() || index.data_file(path).is_some();
            items.extend(has_symbols.then(|| (symbols_address(path), Item::Symbols(path.clone()))));
        }
        items.extend(guides.keys().map(|path| (guide_address(path), Item::Guide(path.clone()))));
        let values = |(family, file): (usize, usize)| {
            (values_address(family, &index.data_files[file].0), Item::Values(family, file))
        };
        items.extend(explorer.files().map(values));
        items.extend(STATIC_FILES.iter().map(|(name, text)| (paths::join(ASSETS, name), Item::Static(text))));
        items.insert(paths::join(ASSETS, SEARCH_INDEX), Item::SearchIndex);
        items.insert(NO_JEKYLL.to_owned(), Item::Static(""));
        let (tree, catalog) = (navigation::Tree::new(pages.keys().filter(|page| *page != LLMS)), writer.catalog);
        Ok(Site { code, catalog, output, pages, attachments, guides, items, tree, learning_paths, explorer, live })
    }

    pub fn addresses(&self) -> impl Iterator<Item = &String> {
        self.items.keys()
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    pub(super) fn scope(&self) -> Scope<'_> {
        Scope { code: self.code, pages: &self.catalog.pages, output: &self.output }
    }
}
