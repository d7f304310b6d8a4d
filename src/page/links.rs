//! Links from one page to pages and sources.

use super::phrases::terms;
use crate::catalog::{PageSet, README, anchor_of, page_of};
use crate::facts::{ModuleName, Named, SymbolName, Target};
use crate::jax::hlo::measurement::Measurement;
use crate::markdown::{code, link_target, short_code};
use crate::prelude::*;
use std::cell::RefCell;

/// All that a page depends on besides its own facts.
#[derive(Serialize)]
pub struct Catalog<'w> {
    pub pages: PageSet,
    pub sources: IndexSet<&'w str>,
    pub measurements: &'w [Measurement],
    /// The root and the output folder, as paths from some folder above both.
    pub root: String,
    pub output: String,
    /// Links into a page's own source lead to the very line.
    pub has_line_links: bool,
    /// The page is shown and never stored, so it may depend on the lines of other files, and its host resolves any link.
    pub is_for_display: bool,
}

pub struct Linker<'w> {
    pub catalog: &'w Catalog<'w>,
    folder: String,
    own_page: String,
    /// The sources that this page names beside others of the same name.
    pub namesakes: FxHashSet<&'w str>,
    /// By source: its address, and whether that is a page with known anchors.
    addresses: RefCell<FxHashMap<String, (String, bool)>>,
}

/// A link whose label is code.
pub fn code_link(label: &str, target: &str) -> String {
    ["[", &code(label), "](", target, ")"].concat()
}

impl<'w> Linker<'w> {
    pub fn new(catalog: &'w Catalog, page: &str) -> Self {
        let folder = paths::join(&catalog.output, paths::parent(page));
        Linker {
            catalog,
            folder,
            own_page: page.to_owned(),
            namesakes: FxHashSet::default(),
            addresses: RefCell::default(),
        }
    }

    pub fn is_own(&self, module: ModuleName) -> bool {
        self.own_page.strip_suffix(".md") == Some(module.path)
    }

    pub fn has_page(&self, module: ModuleName) -> bool {
        self.catalog.pages.contains(&page_of(module.path))
    }

    /// The address of a file of the repository.
    pub fn file_target(&self, path: &str) -> String {
        link_target(&paths::relative(&self.folder, &paths::join(&self.catalog.root, path)))
    }

    pub fn page_target(&self, page: &str) -> String {
        link_target(&paths::relative(&self.folder, &paths::join(&self.catalog.output, page)))
    }

    /// The address of a source's page, or else of the source.
    pub fn module_target(&self, module: ModuleName, anchor: Option<&str>) -> String {
        if let Some(anchor) = anchor.filter(|_| self.is_own(module)) {
            return ["#", anchor].concat();
        }
        let mut addresses = self.addresses.borrow_mut();
        if !addresses.contains_key(module.path) {
            let (page, pages) = (page_of(module.path), &self.catalog.pages);
            let address = if pages.contains(&page) { self.page_target(&page) } else { self.file_target(module.path) };
            addresses.insert(module.path.to_owned(), (address, pages.generated.contains(&page)));
        }
        match (&addresses[module.path], anchor) {
            ((address, true), Some(anchor)) => [address, "#", anchor].concat(),
            ((address, _), _) => address.clone(),
        }
    }

    pub fn target(&self, target: Target) -> String {
        match target {
            Target::Symbol(symbol) => self.module_target(symbol.module, Some(anchor_of(symbol.entry))),
            Target::Module(module) => self.module_target(module, None),
        }
    }

    /// A link to a file that is no source.
    pub fn file(&self, path: &str) -> String {
        code_link(path, &self.file_target(path))
    }

    /// The same, labelled without its folder, unless its name says little alone.
    pub fn file_by_name(&self, path: &str) -> String {
        let is_common = ["readme", "index", "config"].contains(&&*paths::stem(path).to_lowercase());
        code_link(if is_common { path } else { paths::file_name(path) }, &self.file_target(path))
    }

    /// A link to the guide of a folder, or only its label while it has none.
    pub fn folder(&self, label: &str, folder: &str) -> String {
        let page = paths::join(folder, README);
        if self.catalog.pages.contains(&page) && !folder.is_empty() {
            code_link(label, &self.page_target(&page))
        } else {
            code(label)
        }
    }

    pub fn module(&self, module: ModuleName) -> String {
        self.module_as(self.label(module.path), module)
    }

    pub fn module_as(&self, label: &str, module: ModuleName) -> String {
        code_link(label, &self.module_target(module, None))
    }

    pub fn module_by_path(&self, module: ModuleName) -> String {
        self.module_as(module.path, module)
    }

    /// The file's name. An `__init__.py` and its like also get their folder.
    pub fn label<'p>(&self, path: &'p str) -> &'p str {
        let name = paths::file_name(path);
        let is_common = name.starts_with("__")
            || matches!(paths::stem(name), "utils" | "main" | "base" | "types" | "common" | "conftest" | "mod" | "lib");
        let with_folder = paths::below(paths::parent(paths::parent(path)), path).unwrap_or(path);
        if is_common || self.is_mistakable(path) { with_folder } else { name }
    }

    /// Whether another file of the same name lies beside this page's source, or is named on the page.
    fn is_mistakable(&self, path: &str) -> bool {
        let folder = paths::parent(&self.own_page);
        let is_beside = || self.catalog.sources.contains(&*paths::join(folder, paths::file_name(path)));
        folder != paths::parent(path) && (self.namesakes.contains(path) || is_beside())
    }

    pub fn symbol(&self, symbol: SymbolName) -> String {
        self.symbol_as(&self.qualified(symbol), symbol)
    }

    pub fn symbols(&self, symbols: &[SymbolName]) -> Vec<String> {
        symbols.iter().map(|&symbol| self.symbol(symbol)).collect()
    }

    /// Labelled without its class or module.
    pub fn short(&self, symbol: SymbolName) -> String {
        self.symbol_as(symbol.short(), symbol)
    }

    pub fn symbol_as(&self, label: &str, symbol: SymbolName) -> String {
        code_link(label, &self.target(Target::Symbol(symbol)))
    }

    /// Labelled with words.
    pub fn symbol_target(&self, words: &str, symbol: SymbolName) -> String {
        format!("[{words}]({})", self.target(Target::Symbol(symbol)))
    }

    /// A link to what an expression names, or else the expression.
    pub fn named(&self, named: &Named) -> String {
        named.symbol.map_or_else(|| short_code(&named.code, 50), |symbol| self.symbol(symbol))
    }

    /// The symbol's name, after that of its module unless it is on this page.
    pub fn qualified(&self, SymbolName { module, name, is_member, .. }: SymbolName) -> String {
        let terms = terms(module.language);
        if self.is_own(module) || (is_member && !terms.qualifies_members) {
            return name.to_owned();
        }
        let folders_shown = usize::from(self.is_mistakable(module.path) && paths::stem(module.path) != "mod");
        let start =
            module.name.rmatch_indices(terms.separator).nth(folders_shown).map_or(0, |(at, found)| at + found.len());
        [&module.name[start..], terms.separator, name].concat()
    }
}
