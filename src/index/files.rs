//! The source files with their names and imports located: what name resolution starts from.

use super::python::layout::{Layout, Location};
use super::python::lazy::Lazy;
use super::python::pytest::settings::RunnerSettings;
use super::rust::Crates;
use super::scopes::Scopes;
use super::{FileId, SymbolRef, flags};
use crate::model::*;
use crate::prelude::*;
use std::sync::OnceLock;

#[derive(Default)]
pub struct SourceFile {
    pub path: String,
    /// The dotted name under which it is imported.
    pub name: String,
    pub is_test: bool,
    pub module: Module,
    /// For each Python import, its module and the first part of that module's name.
    pub imported: Vec<(Location, Location)>,
    /// The files from which it imports `*`.
    pub wildcards: Vec<FileId>,
    pub lazy: Vec<(String, Lazy)>,
    /// The pytest fixtures that it defines or brings in.
    pub fixtures: Vec<Fixture>,
    scopes: Scopes,
    pub(super) command_line: OnceLock<Box<flags::CommandLine>>,
    /// Of the symbols that have any.
    pub(super) effects: OnceLock<FxHashMap<SymbolId, super::Effects>>,
    tree: OnceLock<Option<crate::model::tree::Suite>>,
}

/// A pytest fixture.
pub struct Fixture {
    pub name: String,
    pub function: SymbolRef,
    /// The class that defines the fixture, if it is a method.
    pub class: Option<SymbolId>,
    /// Set by `autouse=True`.
    pub is_automatic: bool,
}

impl SourceFile {
    pub fn new(path: String, name: String, is_test: bool, module: Module) -> SourceFile {
        SourceFile { path, name, is_test, scopes: Scopes::new(&module), module, ..SourceFile::default() }
    }

    /// The variable called `name` in the body of the module or of a class.
    pub fn variable(&self, scope: BlockId, name: &str) -> Option<VariableId> {
        self.scopes.variable(&self.module, scope, name)
    }

    /// All variables in the bodies of the module and its classes, in no order.
    pub fn attribute_variables(&self) -> impl Iterator<Item = &Variable> {
        self.scopes.variables().map(|id| &self.module[id])
    }

    /// The last definition called `name` directly in the module or in `class`.
    pub fn definition(&self, class: Option<SymbolId>, name: &str) -> Option<SymbolId> {
        let scope = class.map_or(Some(MODULE_BLOCK), |class| self.module[class].body)?;
        let symbols = self.module[self.variable(scope, name)?].bindings.iter().filter_map(|binding| binding.symbol);
        symbols.rev().find(|&id| !self.module[id].is_accessor)
    }

    /// The full syntax tree of a Python file, which only the interpreter needs. None if it has a syntax error.
    pub fn tree(&self) -> Option<&crate::model::tree::Suite> {
        self.tree.get_or_init(|| crate::analyze::python::tree_of(&self.module.text)).as_ref()
    }

    pub fn own_writes(&self, class: SymbolId, name: &str) -> impl Iterator<Item = &Write> {
        self.scopes.own_writes(&self.module, class, name).iter().map(|&position| &self.module.writes[position as usize])
    }

    /// The folder of its submodules, if it is a package.
    pub fn package_folder(&self) -> Option<&str> {
        (self.path.contains("__init__") && paths::stem(&self.path) == "__init__").then(|| paths::parent(&self.path))
    }
}

/// Sorted by path; a [`FileId`] is a position.
pub struct Files {
    pub list: Vec<SourceFile>,
    pub layout: Layout,
    pub crates: Crates,
    pub runner: RunnerSettings,
    /// The files of [`RunnerSettings::plugins`], each with the folder for which it is loaded.
    pub plugins: Vec<(String, FileId)>,
}

/// Freeing a large program takes a while, for which no answer should wait.
impl Drop for Files {
    fn drop(&mut self) {
        let list = std::mem::take(&mut self.list);
        rayon::spawn(move || drop(list));
    }
}

impl Files {
    pub fn find(&self, path: &str) -> Option<FileId> {
        self.list.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| FileId(at as u32))
    }

    /// The `.pyi` file beside a source.
    pub fn stub_of(&self, file: FileId) -> Option<FileId> {
        let later = (file.0 + 1..self.list.len() as u32).map(FileId);
        let mut endings = later.map_while(|other| Some((other, self[other].path.strip_prefix(&self[file].path)?)));
        endings.find(|(_, ending)| *ending == "i").map(|(stub, _)| stub)
    }

    /// The `__init__.py` of a folder.
    pub fn package_at(&self, folder: &str) -> Option<FileId> {
        self.find(&paths::join(folder, "__init__.py"))
    }

    /// The module that `dotted` means to code in `folder`.
    pub fn module_named(&self, folder: &str, dotted: &str) -> Option<FileId> {
        let (path, import) =
            (paths::join(folder, "conftest.py"), Import { module: dotted.to_owned(), ..Import::default() });
        self.layout.locate(&self.layout.importer(&path, false, false), &import).0.file()
    }

    /// Whether `from file import *` brings `name`, provided that the file has it.
    pub fn may_export(&self, file: FileId, name: &str) -> bool {
        let exports = self.module(file).exports.as_ref();
        exports.map_or(!name.starts_with('_'), |names| names.iter().any(|listed| listed == name))
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.list.len() as u32).map(FileId)
    }

    pub fn ids_without_tests(&self) -> impl Iterator<Item = FileId> {
        self.ids().filter(|&file| !self[file].is_test)
    }

    /// The last definition called `name` directly in `class`.
    pub fn member(&self, class: SymbolRef, name: &str) -> Option<SymbolRef> {
        Some(SymbolRef { id: self[class.file].definition(Some(class.id), name)?, ..class })
    }

    /// The symbols defined directly in `class`.
    pub fn members(&self, class: SymbolRef) -> impl Iterator<Item = SymbolRef> {
        self.module(class.file).members(class.id).map(move |id| SymbolRef { id, ..class })
    }

    pub fn module(&self, file: FileId) -> &Module {
        &self[file].module
    }
}

impl std::ops::Index<FileId> for Files {
    type Output = SourceFile;
    fn index(&self, id: FileId) -> &SourceFile {
        &self.list[id.0 as usize]
    }
}

impl std::ops::Index<SymbolRef> for Files {
    type Output = Symbol;
    fn index(&self, symbol: SymbolRef) -> &Symbol {
        &self[symbol.file].module[symbol.id]
    }
}
