//! The pages that lead to other pages: the index, one for each folder, and `llms.txt`.
//!
//! Every commit could touch them, so they hold no line counts and rank by coarse steps: see docs/measurements.md.

pub mod folder;
pub mod home;
pub mod llms;
mod packages;
mod reading;

use super::markdown::{code, inline, shortened};
use super::parts::{distinct, listed};
use super::sections::purpose;
use super::{Catalog, Linker, page_of};
use crate::index::reading::{Aspect, note};
use crate::index::{FileId, Index};
use crate::source::paths;

pub const README: &str = "README.md";
pub const LLMS: &str = "llms.txt";

const LONGEST_LINE: usize = 200;

pub fn is_guide(page: &str) -> bool {
    page == LLMS || paths::file_name(page) == README
}

/// The guides that lead to the page of a source.
pub fn guides_above(page: &str) -> impl Iterator<Item = String> {
    paths::ancestors(page).map(|folder| paths::join(folder, README)).chain([LLMS.to_owned()])
}

impl Catalog<'_> {
    fn has_page(&self, file: FileId) -> bool {
        self.pages.contains(&page_of(self.index.files.path(file)))
    }

    /// The sources that have a page or deserve one, by path.
    pub fn listed_modules(&self) -> &[FileId] {
        self.listed.get_or_init(|| {
            let is_listed = |&file: &FileId| self.has_page(file) || super::deserves_page(self.index, self.filter, file);
            self.index.files.ids().filter(is_listed).collect()
        })
    }

    /// The first sentence of the docstring of the module that stands for a folder.
    fn folder_purpose(&self, folder: &str) -> Option<String> {
        let index = self.index;
        let candidates =
            ["__init__.py", "mod.rs", "lib.rs", "main.rs", "src/lib.rs"].map(|name| paths::join(folder, name));
        let files = candidates.into_iter().chain([format!("{folder}.rs")]).filter_map(|path| index.files.find(&path));
        files.filter_map(|file| purpose(index.module(file))).map(|text| inline(&shortened(&text, LONGEST_LINE))).next()
    }

    fn one_line(&self, file: FileId) -> &str {
        // Another guide may have had it made.
        note(file, Aspect::Content);
        self.lines[file.0 as usize].get_or_init(|| describe(self.index, file))
    }

    fn title(&self) -> String {
        self.index.about.name.as_deref().map_or("Library".to_owned(), inline)
    }
}

impl Linker<'_> {
    /// A link to the guide of a folder, or only its label while it has none.
    fn folder(&self, label: &str, folder: &str) -> String {
        let page = paths::join(folder, README);
        match self.catalog.pages.contains(&page) && !folder.is_empty() {
            true => format!("[{}]({})", code(label), self.page_target(&page)),
            false => code(label),
        }
    }
}

/// What a module is for, or else the first things that it defines.
fn describe(index: &Index, file: FileId) -> String {
    let module = index.module(file);
    purpose(module).map(|text| inline(&shortened(&text, LONGEST_LINE))).unwrap_or_else(|| {
        let mut defined: Vec<_> = module
            .symbols
            .iter()
            .filter(|it| it.parent.is_none() && !it.is_local && !module.is_test_at(it.span.start))
            .collect();
        defined.retain(|it| !it.is_continuation() && it.name != "__all__");
        defined.sort_by_key(|it| (!it.is_public, !it.kind.is_definition()));
        let names = distinct(defined.iter().map(|it| code(&it.name)));
        let more = (names.len() > 3).then(|| "more".to_owned());
        match listed(names.into_iter().take(3).chain(more)) {
            names if names.is_empty() => {
                let extended = distinct(
                    module.symbols.iter().filter(|it| it.form() == crate::model::Form::Impl).map(|it| code(&it.name)),
                );
                if extended.is_empty() {
                    String::new()
                } else {
                    format!("Holds `impl` blocks for {}.", super::parts::abridged(extended, 3))
                }
            }
            names => format!("Defines {names}."),
        }
    })
}

/// `label: text`, or the label alone.
fn described(label: String, text: &str) -> String {
    if text.is_empty() { label } else { format!("{label}: {text}") }
}
