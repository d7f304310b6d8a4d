//! Links from one page to pages and sources.

use super::markdown::{code, link_target};
use super::outline::Outline;
use crate::index::reading::{Aspect, note};
use crate::index::{FileId, Index, SymbolRef};
use crate::jax::hlo::measurement::Measurement;
use crate::jax::sharding::ShardingConfig;
use crate::settings::PathFilter;
use crate::source::paths;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::OnceLock;

/// Which pages there are, by their paths within the output folder.
#[derive(Clone, Default, PartialEq, Hash)]
pub struct PageSet {
    pub generated: BTreeSet<String>,
    /// Written by someone else, so their anchors are unknown.
    pub foreign: BTreeSet<String>,
}

impl PageSet {
    pub fn contains(&self, page: &str) -> bool {
        self.generated.contains(page) || self.foreign.contains(page)
    }
}

pub fn page_of(source: &str) -> String {
    format!("{source}.md")
}

/// What all pages of one run share.
pub struct Catalog<'i> {
    pub index: &'i Index,
    pub pages: PageSet,
    /// None in a repository without a mesh.
    pub sharding: Option<ShardingConfig>,
    pub measurements: &'i [Measurement],
    /// The root and the output folder, as paths from some folder above both.
    root: String,
    output: String,
    outlines: Vec<OnceLock<Outline>>,
    pub(super) filter: &'i PathFilter,
    pub(super) listed: OnceLock<Vec<FileId>>,
    /// What the guides say of each file.
    pub(super) lines: Vec<OnceLock<String>>,
}

impl<'i> Catalog<'i> {
    pub fn new(
        index: &'i Index,
        pages: PageSet,
        measurements: &'i [Measurement],
        filter: &'i PathFilter,
        [root, output]: [String; 2],
    ) -> Self {
        Catalog {
            index,
            pages,
            sharding: ShardingConfig::of(index),
            measurements,
            root,
            output,
            filter,
            listed: OnceLock::new(),
            lines: index.files.ids().map(|_| OnceLock::new()).collect(),
            outlines: index.files.ids().map(|_| OnceLock::new()).collect(),
        }
    }

    /// The anchor of the heading under which `symbol` stands on its page.
    pub fn anchor(&self, symbol: SymbolRef) -> &str {
        let (outline, module) = (self.outline(symbol.file), self.index.module(symbol.file));
        let heading = std::iter::successors(Some(symbol.id), |&id| module[id].parent).find_map(|id| outline.anchor(id));
        heading.unwrap_or(match module[symbol.id].kind {
            _ if module.is_test_at(module[symbol.id].span.start) && !self.index[symbol.file].is_test => {
                "8-testing--verification"
            }
            crate::model::SymbolKind::TypeAlias => "3-classes--methods",
            _ => "5-configuration--parameters",
        })
    }

    pub fn outline(&self, file: FileId) -> &Outline {
        // Another page may have had it made.
        note(file, Aspect::Content);
        self.outlines[file.0 as usize].get_or_init(|| Outline::new(self.index, file))
    }
}

pub struct Linker<'c> {
    pub catalog: &'c Catalog<'c>,
    folder: String,
    own_page: String,
    /// The address of each module linked so far, and whether its anchors are known.
    targets: RefCell<FxHashMap<FileId, (String, bool)>>,
    mistakable: RefCell<FxHashMap<FileId, bool>>,
}

impl<'c> Linker<'c> {
    pub fn new(catalog: &'c Catalog<'c>, page: &str) -> Self {
        Linker {
            catalog,
            folder: paths::join(&catalog.output, paths::parent(page)),
            own_page: page.to_owned(),
            targets: RefCell::default(),
            mistakable: RefCell::default(),
        }
    }

    /// The address of a file of the repository.
    pub fn file_target(&self, path: &str) -> String {
        link_target(&paths::relative(&self.folder, &paths::join(&self.catalog.root, path)))
    }

    pub fn page_target(&self, page: &str) -> String {
        link_target(&paths::relative(&self.folder, &paths::join(&self.catalog.output, page)))
    }

    /// A link to a file that is no source.
    pub fn file(&self, path: &str) -> String {
        format!("[{}]({})", code(path), self.file_target(path))
    }

    /// The address of a source's page, or else of the source.
    pub fn module_target(&self, file: FileId, anchor: Option<&str>) -> String {
        let path = self.catalog.index.files.path(file);
        if let Some(anchor) = anchor.filter(|_| self.own_page.strip_suffix(".md") == Some(path)) {
            return format!("#{anchor}");
        }
        let mut targets = self.targets.borrow_mut();
        let (target, has_anchors) = targets.entry(file).or_insert_with(|| {
            let (page, pages) = (page_of(path), &self.catalog.pages);
            let is_generated = pages.generated.contains(&page);
            (
                if is_generated || pages.foreign.contains(&page) {
                    self.page_target(&page)
                } else {
                    self.file_target(path)
                },
                is_generated,
            )
        });
        anchor.filter(|_| *has_anchors).map_or_else(|| target.clone(), |anchor| [target, "#", anchor].concat())
    }

    /// A link to a module, labelled with its file name; an `__init__.py` and its like also get their folder.
    pub fn module(&self, file: FileId) -> String {
        format!("[{}]({})", code(self.label(file)), self.module_target(file, None))
    }

    pub fn module_by_path(&self, file: FileId) -> String {
        format!("[{}]({})", code(self.catalog.index.files.path(file)), self.module_target(file, None))
    }

    pub fn label(&self, file: FileId) -> &'c str {
        let path = self.catalog.index.files.path(file);
        let name = paths::file_name(path);
        let is_common = name.starts_with("__")
            || matches!(paths::stem(name), "utils" | "main" | "base" | "types" | "common" | "conftest" | "mod" | "lib");
        if is_common || self.is_mistakable(file) {
            paths::below(paths::parent(paths::parent(path)), path).unwrap_or(path)
        } else {
            name
        }
    }

    /// Whether a reader would take the file's name for that of another file beside this page's source.
    fn is_mistakable(&self, file: FileId) -> bool {
        let files = &self.catalog.index.files;
        *self.mistakable.borrow_mut().entry(file).or_insert_with(|| {
            let sibling = paths::join(paths::parent(&self.own_page), paths::file_name(files.path(file)));
            sibling != files.path(file) && files.find(&sibling).is_some()
        })
    }

    pub fn symbol_target(&self, symbol: SymbolRef) -> String {
        self.module_target(symbol.file, Some(self.catalog.anchor(symbol)))
    }

    pub fn symbol_as(&self, label: &str, symbol: SymbolRef) -> String {
        ["[", &code(label), "](", &self.symbol_target(symbol), ")"].concat()
    }

    /// The symbol's name, after that of its module unless it is on this page.
    pub fn qualified(&self, symbol: SymbolRef) -> String {
        let (source, name) = (&self.catalog.index[symbol.file], &self.catalog.index[symbol].name);
        match self.own_page.strip_suffix(".md") == Some(&source.path) {
            true => name.clone(),
            false => {
                let separator = if source.module.is_rust() { "::" } else { "." };
                let folders_shown = usize::from(self.is_mistakable(symbol.file) && paths::stem(&source.path) != "mod");
                let start =
                    source.name.rmatch_indices(separator).nth(folders_shown).map_or(0, |(at, _)| at + separator.len());
                // The file of an `impl` block is no part of a method's path.
                let is_member = source.module.is_rust() && self.catalog.index[symbol].parent.is_some();
                if is_member { name.clone() } else { [&source.name[start..], separator, name].concat() }
            }
        }
    }

    pub fn symbol(&self, symbol: SymbolRef) -> String {
        self.symbol_as(&self.qualified(symbol), symbol)
    }
}
