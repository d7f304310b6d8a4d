//! A short summary of each module and folder, for the guides' lists.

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
    pub purpose: Option<String>,
    /// The name and purpose of each subfolder.
    pub folders: Vec<(&'c str, Option<String>)>,
    pub modules: Vec<ModuleSummary<'c>>,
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
            purpose: self.folder_purpose(folder),
            folders: folders.map(|name| (name, self.folder_purpose(&paths::join(folder, name)))).collect(),
            modules: inside().filter(|(_, rest)| !rest.contains('/')).map(|(file, _)| self.summary(file)).collect(),
        }
    }

    /// The purpose of the module that represents a folder, such as its `__init__.py`.
    pub(super) fn folder_purpose(&self, folder: &str) -> Option<String> {
        let inside = ["__init__.py", "mod.rs", "lib.rs", "main.rs", "src/lib.rs"].map(|name| paths::join(folder, name));
        let index = &self.code.index;
        chain(inside, [format!("{folder}.rs")]).find_map(|path| purpose(index.module(index.files.find(&path)?)))
    }

    pub(super) fn without_tests(&self) -> impl Iterator<Item = FileId> {
        self.files.iter().copied().filter(|&file| !self.code.index[file].is_test)
    }
}
