//! The source files with their names and imports located: what name resolution starts from.

use super::layout::{Layout, Location};
use super::lazy::{self, Lazy};
use super::reading::{Aspect, note};
use super::testing::{Fixture, RunnerSettings};
use super::{FileId, SymbolRef};
use crate::model::*;
use crate::source::paths;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::sync::OnceLock;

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
    scoped: OnceLock<Vec<(u64, VariableId)>>,
    own_writes: OnceLock<OwnWrites>,
}

/// For each class, the assignments to attributes of `self`, by name.
type OwnWrites = FxHashMap<SymbolId, FxHashMap<String, Vec<u32>>>;

fn find_own_writes(module: &Module) -> OwnWrites {
    let mut own_writes = OwnWrites::default();
    for (write, position) in module.writes.iter().zip(0..) {
        if let Some((class, name)) = module.own_attribute(write.target) {
            own_writes.entry(class).or_default().entry(name.to_owned()).or_default().push(position);
        }
    }
    own_writes
}

/// The variables of the module and of each class, sorted by the hash of scope and name.
fn find_scoped(module: &Module) -> Vec<(u64, VariableId)> {
    let is_namespace = |block: BlockId| {
        module[block].kind == BlockKind::Body
            && module[block].symbol.is_none_or(|it| module[it].kind == SymbolKind::Class)
    };
    let mut scoped: Vec<_> = (0..module.variables.len() as u32)
        .map(VariableId)
        .filter(|&id| is_namespace(module[id].scope))
        .map(|id| (FxBuildHasher.hash_one((module[id].scope, module.slice(module[id].name))), id))
        .collect();
    scoped.sort_unstable();
    scoped
}

impl SourceFile {
    pub fn new(path: String, name: String, module: Module, is_test: bool, layout: &Layout) -> SourceFile {
        // Looking at the text first leaves the calls of most files packed.
        let extends_import_path = module.text.contains("sys.path.")
            && module.calls.iter().any(|it| matches!(module.source(it.callee), "sys.path.append" | "sys.path.insert"));
        let importer = layout.importer(&path, module.main_block.is_some(), extends_import_path);
        let imported: Vec<_> = module
            .imports
            .iter()
            .filter(|_| !module.is_rust())
            .map(|import| layout.locate(&importer, import))
            .collect();
        let starred = module.imports.iter().zip(&imported).filter(|(import, _)| import.is_wildcard());
        let wildcards =
            starred.filter_map(|(_, it)| if let (Location::File(from), _) = it { Some(*from) } else { None }).collect();
        let lazy = lazy::exports(&module, layout, &importer);
        SourceFile {
            lazy,
            fixtures: Vec::new(),
            name,
            path,
            is_test,
            module,
            imported,
            wildcards,
            scoped: OnceLock::new(),
            own_writes: OnceLock::new(),
        }
    }

    /// The variable called `name` in the body of the module or of a class.
    pub fn variable(&self, scope: BlockId, name: &str) -> Option<VariableId> {
        let (module, hash) = (&self.module, FxBuildHasher.hash_one((scope, name)));
        let scoped = self.scoped.get_or_init(|| find_scoped(module));
        let alike = scoped[scoped.partition_point(|(it, _)| *it < hash)..].iter().take_while(|(it, _)| *it == hash);
        alike.map(|(_, id)| *id).find(|&id| module[id].scope == scope && module.slice(module[id].name) == name)
    }

    /// The last definition called `name` directly in the module or in `class`.
    pub fn definition(&self, class: Option<SymbolId>, name: &str) -> Option<SymbolId> {
        let scope = class.map_or(Some(MODULE_BLOCK), |class| self.module[class].body)?;
        let symbols = self.module[self.variable(scope, name)?].bindings.iter().filter_map(|binding| binding.symbol);
        symbols.rev().find(|&id| !self.module[id].is_accessor)
    }

    pub fn own_writes(&self, class: SymbolId, name: &str) -> impl Iterator<Item = &Write> {
        let positions = self
            .own_writes
            .get_or_init(|| find_own_writes(&self.module))
            .get(&class)
            .and_then(|writes| writes.get(name));
        positions.into_iter().flatten().map(|&position| &self.module.writes[position as usize])
    }

    /// The folder of its submodules, if it is a package.
    pub fn package_folder(&self) -> Option<&str> {
        (paths::stem(&self.path) == "__init__").then(|| paths::parent(&self.path))
    }
}

/// Sorted by path; a [`FileId`] is a position.
pub struct Files {
    pub list: Vec<SourceFile>,
    pub layout: Layout,
    pub offers: super::offers::Offers,
    pub crates: super::rust::Crates,
    pub runner: RunnerSettings,
    /// The files of [`RunnerSettings::plugins`], each with the folder for which it is loaded.
    pub plugins: Vec<(String, FileId)>,
}

impl Files {
    pub fn find(&self, path: &str) -> Option<FileId> {
        self.list.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| FileId(at as u32))
    }

    /// The module that `dotted` means to code in `folder`.
    pub fn module_named(&self, folder: &str, dotted: &str) -> Option<FileId> {
        let (path, import) =
            (paths::join(folder, "conftest.py"), Import { module: dotted.to_owned(), ..Import::default() });
        let (location, _) = self.layout.locate(&self.layout.importer(&path, false, false), &import);
        if let Location::File(file) = location { Some(file) } else { None }
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.list.len() as u32).map(FileId)
    }

    /// Reading it does not tie a page to the file's content.
    pub fn path(&self, file: FileId) -> &str {
        &self.list[file.0 as usize].path
    }

    pub fn ids_without_tests(&self) -> impl Iterator<Item = FileId> {
        self.ids().filter(|&file| !self[file].is_test)
    }

    #[inline]
    pub fn module(&self, file: FileId) -> &Module {
        &self[file].module
    }
}

impl std::ops::Index<FileId> for Files {
    type Output = SourceFile;
    #[inline]
    fn index(&self, id: FileId) -> &SourceFile {
        note(id, Aspect::Content);
        &self.list[id.0 as usize]
    }
}

impl std::ops::Index<SymbolRef> for Files {
    type Output = Symbol;
    #[inline]
    fn index(&self, symbol: SymbolRef) -> &Symbol {
        &self[symbol.file].module[symbol.id]
    }
}
