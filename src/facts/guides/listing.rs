//! A short summary of each module and folder, for the guides' lists.

use super::offer::{Offer, offer};
use crate::analyze::{docstring::first_sentence, introduction};
use crate::facts::docs::purpose;
use crate::facts::overview::extended_types;
use crate::facts::prelude::*;

/// The modules that the guides list: those that have a page or deserve one.
pub struct Listing<'c> {
    pub code: &'c Codebase,
    /// By path.
    pub files: Vec<FileId>,
}

#[derive(Serialize)]
pub struct ModuleSummary<'c> {
    pub module: ModuleName<'c>,
    pub purpose: Option<String>,
    /// Without a purpose: its first few names, public definitions first.
    pub defined: Vec<&'c str>,
    /// The types of its `impl` blocks.
    pub extended: Vec<&'c str>,
}

#[derive(Serialize)]
pub struct FolderFacts<'c> {
    pub path: String,
    pub summary: FolderSummary<'c>,
    /// Each subfolder, by name.
    pub folders: Vec<(&'c str, FolderSummary<'c>)>,
    pub modules: Vec<ModuleSummary<'c>>,
}

#[derive(Serialize)]
pub struct FolderSummary<'c> {
    /// In its authors' words.
    pub purpose: Option<String>,
    pub offer: Option<Offer<'c>>,
}

impl<'c> Listing<'c> {
    pub fn summary(&self, file: FileId) -> ModuleSummary<'c> {
        let module = self.code.index.module(file);
        let purpose = purpose(module);
        let top =
            module.symbols.iter().filter(|symbol| purpose.is_none() && symbol.parent.is_none() && !symbol.is_local);
        let defined = top.filter(|symbol| {
            !module.is_test_at(symbol.span.start) && !symbol.is_continuation() && symbol.name != "__all__"
        });
        let defined = defined.sorted_by_key(|symbol| (!symbol.is_public, !symbol.kind.is_definition()));
        ModuleSummary {
            module: self.code.module_name(file),
            purpose,
            defined: defined.map(|symbol| &*symbol.name).unique().take(4).collect(),
            extended: extended_types(module),
        }
    }

    pub fn folder(&self, folder: &str) -> FolderFacts<'c> {
        let inside =
            || self.files.iter().filter_map(|&file| Some((file, paths::below(folder, &self.code.index[file].path)?)));
        let folders = inside().filter_map(|(_, rest)| Some(rest.split_once('/')?.0)).unique();
        FolderFacts {
            path: folder.to_owned(),
            summary: self.folder_summary(folder),
            folders: folders.map(|name| (name, self.folder_summary(&paths::join(folder, name)))).collect(),
            modules: inside().filter(|(_, rest)| !rest.contains('/')).map(|(file, _)| self.summary(file)).collect(),
        }
    }

    fn folder_summary(&self, folder: &str) -> FolderSummary<'c> {
        let inside = self.without_tests().filter(|&file| paths::below(folder, &self.code.index[file].path).is_some());
        self.summary_of(folder, &inside.collect_vec())
    }

    /// `files` are sorted, and all below `folder`.
    pub(super) fn summary_of(&self, folder: &str, files: &[FileId]) -> FolderSummary<'c> {
        FolderSummary { purpose: self.folder_purpose(folder), offer: offer(self, folder, files) }
    }

    /// The purpose of the module that represents a folder, such as its `__init__.py`, or else that of its README.
    pub(super) fn folder_purpose(&self, folder: &str) -> Option<String> {
        let inside = ["__init__.py", "mod.rs", "lib.rs", "main.rs", "src/lib.rs"].map(|name| paths::join(folder, name));
        let index = &self.code.index;
        let of_readme = || {
            let at = index.guides.binary_search_by(|(path, _)| path.cmp(&paths::join(folder, "README.md"))).ok();
            let lead = introduction(&index.guides[at.filter(|_| !folder.is_empty())?].1).lead?;
            Some(first_sentence(&lead).to_owned()).filter(|sentence| sentence.ends_with('.'))
        };
        chain(inside, [format!("{folder}.rs")])
            .find_map(|path| purpose(index.module(index.files.find(&path)?)))
            .or_else(of_readme)
    }

    pub(super) fn without_tests(&self) -> impl Iterator<Item = FileId> {
        self.files.iter().copied().filter(|&file| !self.code.index[file].is_test)
    }
}
