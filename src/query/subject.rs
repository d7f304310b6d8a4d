//! Something that has a name, and where it is defined and documented.

use crate::catalog::{CONFIG_REFERENCE, PageSet, anchor_of, key_anchor, page_of};
use crate::facts::Codebase;
use crate::index::{FileId, Index, SymbolRef};
use crate::model::SymbolKind;
use crate::prelude::*;

/// What questions are asked of.
#[derive(Clone, Copy)]
pub struct Scope<'i> {
    pub code: &'i Codebase,
    pub pages: &'i PageSet,
    /// The folder of the pages, as shown to the user.
    pub output: &'i str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Subject<'i> {
    Module(FileId),
    Symbol(SymbolRef),
    Key {
        family: usize,
        name: &'i str,
    },
    /// Of a Cargo package.
    Feature {
        package: usize,
        name: &'i str,
    },
}

/// Where a subject is defined, and where it is documented.
pub struct Definition<'i> {
    pub path: &'i str,
    pub line: Option<u32>,
    /// Within the output folder, if it exists.
    pub page: Option<String>,
    pub anchor: Option<String>,
}

impl<'i> Subject<'i> {
    /// Every key of a configuration that the code reads, and every Cargo feature.
    pub fn keys(code: &'i Codebase) -> impl Iterator<Item = Subject<'i>> {
        let (index, config) = (&code.index, code.config());
        let families = config.families.iter().enumerate().filter(|(_, family)| family.is_read);
        let packages = index.files.crates.packages.iter().enumerate();
        let features = packages.flat_map(|(package, found)| {
            found.features.keys().filter(|name| *name != "default").map(move |name| Subject::Feature { package, name })
        });
        let keys =
            families.flat_map(|(family, found)| found.keys.keys().map(move |name| Subject::Key { family, name }));
        keys.chain(features)
    }

    pub fn kind(self, index: &Index) -> &'static str {
        match self {
            Subject::Module(_) => "module",
            Subject::Symbol(symbol) if index.is_made_class(symbol) => "class",
            Subject::Symbol(symbol) => index[symbol].kind.noun(index[symbol].form()),
            Subject::Key { .. } => "key",
            Subject::Feature { .. } => "feature",
        }
    }

    pub fn name(self, index: &'i Index) -> &'i str {
        match self {
            Subject::Module(file) => &index[file].name,
            Subject::Symbol(symbol) => &index[symbol].name,
            Subject::Key { name, .. } | Subject::Feature { name, .. } => name,
        }
    }

    pub fn is_test(self, index: &Index) -> bool {
        match self {
            Subject::Module(file) => index[file].is_test,
            Subject::Symbol(symbol) => index.is_test_code(symbol),
            Subject::Key { .. } | Subject::Feature { .. } => false,
        }
    }

    /// Its docstring, or a key's comment.
    pub fn doc(self, code: &Codebase) -> Option<String> {
        let index = &code.index;
        match self {
            Subject::Module(file) => crate::facts::module_doc(index.module(file)),
            Subject::Symbol(symbol) => index[index.documenting_ancestor(symbol).unwrap_or(symbol)].doc.clone(),
            Subject::Key { family, name } => index.description_of(&code.config().families[family].keys[name]),
            Subject::Feature { package, name } => {
                Some(index.files.crates.packages[package].features[name].comment.clone())
                    .filter(|comment| !comment.is_empty())
            }
        }
    }

    /// The file and line that define it.
    pub fn declaration(self, code: &'i Codebase) -> (&'i str, Option<u32>) {
        let index = &code.index;
        match self {
            Subject::Module(file) => (&index[file].path, None),
            Subject::Symbol(symbol) => (&index[symbol.file].path, Some(index[symbol].line)),
            Subject::Feature { package, .. } => (&index.files.crates.packages[package].manifest, None),
            Subject::Key { family, name } => {
                let key = &code.config().families[family].keys[name];
                let in_file = |at| Some(index.entry(at)).map(|(path, entry)| (path, Some(entry.line)));
                let in_schema = || key.field.map(|field| Subject::Symbol(field.symbol).declaration(code));
                let in_override = || in_file(*key.overrides.first()?);
                key.default.and_then(in_file).or_else(in_schema).or_else(in_override).unwrap_or_default()
            }
        }
    }

    pub fn definition(self, Scope { code, pages, .. }: Scope<'i>) -> Definition<'i> {
        let index = &code.index;
        let (path, line) = self.declaration(code);
        let on_page = |page: String, anchor: Option<String>| Definition {
            path,
            line,
            anchor: anchor.filter(|_| pages.generated.contains(&page)),
            page: Some(page).filter(|page| pages.contains(page)),
        };
        match self {
            Subject::Module(_) => on_page(page_of(path), None),
            Subject::Symbol(symbol) => on_page(page_of(path), Some(anchor_of(code.name(symbol).entry).to_owned())),
            Subject::Feature { package, .. } => {
                let roots = index.files.crates.packages[package].targets.iter().map(|target| page_of(&target.path));
                let page = roots.into_iter().find(|page| pages.contains(page));
                on_page(page.unwrap_or_default(), Some("cargo-features".to_owned()))
            }
            Subject::Key { family, name } => {
                let readers =
                    code.config().families[family].readers_of(name).iter().map(|&file| page_of(&index[file].path));
                match readers.into_iter().find(|page| pages.generated.contains(page)) {
                    Some(page) if !pages.generated.contains(CONFIG_REFERENCE) => on_page(page, Some(key_anchor(name))),
                    _ => {
                        let found = code.reference().locate(family, name).filter(|(page, _)| pages.contains(page));
                        let (page, anchor) = found.unwrap_or((CONFIG_REFERENCE, None));
                        on_page(page.to_owned(), anchor)
                    }
                }
            }
        }
    }
}

/// The symbols of `file` that stand for a name: of overloads, accessors and `impl` blocks, only the main one.
pub fn named_symbols(
    code @ Codebase { index, .. }: &Codebase,
    file: FileId,
    is_wanted: impl Fn(SymbolRef) -> bool,
) -> impl Iterator<Item = SymbolRef> {
    let is_key = |symbol: SymbolRef| {
        let key = |family: &crate::config::Family| family.keys.get(index[symbol].short_name())?.field;
        index[symbol].kind == SymbolKind::Attribute
            && code
                .config()
                .families
                .iter()
                .any(|family| family.is_read && key(family).is_some_and(|field| field.symbol == symbol))
    };
    let symbols = index.symbols(file).filter(|&symbol| !index[symbol].is_continuation()).collect_vec();
    let main = symbols.into_iter().rev().unique_by(|&symbol| (&index[symbol].name, index[symbol].parent));
    main.filter(|&symbol| is_wanted(symbol) && !is_key(symbol)).sorted()
}
