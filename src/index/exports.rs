//! What a name means to those who import it from a module, wherever it is defined, and who may import a module at all.

use crate::index::{FileId, Index, SymbolRef, TargetKind, Value, python::lazy::Lazy};
use crate::model::*;
use crate::prelude::*;

/// Files that a tool reads, and no code imports.
const TOOL_FILES: [&str; 6] = ["setup.py", "noxfile.py", "conftest.py", "fabfile.py", "hatch_build.py", "build.rs"];
const DOCUMENTATION_FOLDERS: [&str; 3] = ["docs", "doc", "documentation"];
const SCRIPT_FOLDERS: [&str; 7] = ["examples", "example", "benchmarks", "benches", "scripts", "tools", "bin"];

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// Tests, and the settings of tools.
    Nobody,
    /// Scripts and examples, which are run and not imported.
    Runners,
    /// A private module, whose names count only as other modules offer them.
    Package,
    Importers,
}

pub fn audience(index: &Index, file: FileId) -> Audience {
    let source = &index[file];
    let is_package = |folder: &str| index.files.package_at(folder).is_some();
    // A folder of such a name within a package is a part of that package.
    let lies_in = |names: &[&str]| {
        paths::ancestors(&source.path)
            .any(|folder| names.contains(&paths::file_name(folder)) && !is_package(paths::parent(folder)))
    };
    let is_tool_file = TOOL_FILES.contains(&paths::file_name(&source.path)) && !is_package(paths::parent(&source.path));
    let is_private = |part: &str| part.starts_with('_') && !part.ends_with("__");
    match (source.module.language, index.files.crates.target(file).map(|(_, target)| target.kind)) {
        _ if source.is_test => Audience::Nobody,
        (Language::Rust, Some(TargetKind::Build)) => Audience::Nobody,
        (Language::Rust, None | Some(TargetKind::Lib)) => Audience::Importers,
        (Language::Rust, _) => Audience::Runners,
        _ if is_tool_file || lies_in(&DOCUMENTATION_FOLDERS) => Audience::Nobody,
        _ if lies_in(&SCRIPT_FOLDERS) => Audience::Runners,
        _ if source.name.split('.').any(is_private) => Audience::Package,
        _ => Audience::Importers,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Export {
    Defined(SymbolRef),
    /// The name is there, and what it means cannot be compared.
    Other,
}

impl Export {
    pub fn symbol(self) -> Option<SymbolRef> {
        if let Export::Defined(symbol) = self { Some(symbol) } else { None }
    }
}

/// What `name`, which may be that of a member, means when it is taken from `file`.
pub fn export(index: &Index, file: FileId, name: &str) -> Option<Export> {
    let Some(holder) = outer_name(name) else { return top_level(index, file, name, 0) };
    let Export::Defined(class) = export(index, file, holder)? else { return Some(Export::Other) };
    let name = short_name(name);
    let mut methods = index.methods(class).into_iter();
    let member = index.classes_above(class).chain([class]).find_map(|above| index.files.member(above, name));
    let member = member.or_else(|| methods.find(|&method| index[method].short_name() == name));
    member.map(Export::Defined).or_else(|| index.declaring_class(class, name).map(|_| Export::Other))
}

fn top_level(index: &Index, file: FileId, name: &str, depth: usize) -> Option<Export> {
    let (source, module) = (&index[file], index.module(file));
    let meant = |values: &[Value]| {
        values.iter().find_map(|it| it.callable().or(it.named())).map_or(Export::Other, Export::Defined)
    };
    if let Some(id) = source.definition(None, name) {
        // `Old = New` offers what `New` does.
        let alias =
            module[id].value.filter(|&value| module.last_name(value).is_some()).and_then(|it| index.symbol(file, it));
        return Some(Export::Defined(alias.unwrap_or(SymbolRef { file, id })));
    }
    let imports = module.imports.iter().zip((0..).map(ImportId::new));
    let mut imports = imports.filter(|(import, _)| {
        let is_offered = import.is_exported || module.language == Language::Python;
        is_offered && module[import.block].symbol.is_none() && !module.is_for_type_checkers(import.block)
    });
    if let Some((_, id)) = imports.clone().find(|(import, _)| import.bound_name() == Some(name)) {
        let values = index.import_meaning(file, id);
        let is_from_own = source.imported.get(id.index()).is_some_and(|(location, _)| location.file().is_some());
        return Some(meant(values)).filter(|_| !is_from_own || values.iter().any(|it| *it != Value::Unknown));
    }
    let further = |other: FileId, name: &str| top_level(index, Some(other).filter(|_| depth < 8)?, name, depth + 1);
    let starred = |(import, id): (&Import, ImportId)| {
        let of_rust = index
            .import_meaning(file, id)
            .iter()
            .find_map(|it| if let Value::Module(other) = *it { Some(other) } else { None });
        let other = source.imported.get(id.index()).and_then(|(location, _)| location.file()).or(of_rust)?;
        further(Some(other).filter(|&other| import.is_wildcard() && index.files.may_export(other, name))?, name)
    };
    let lazy = |(_, how): &(String, Lazy)| match how {
        Lazy::Attribute(other, attribute) => further(*other, attribute),
        Lazy::Value(expr) => Some(meant(index.meaning(file, *expr))),
        Lazy::MemberOf(_) => Some(Export::Other),
    };
    imports.find_map(starred).or_else(|| source.lazy.iter().filter(|(offered, _)| offered == name).find_map(lazy))
}

/// The names that `file` imports in order to offer them.
pub fn reexports(index: &Index, file: FileId) -> Vec<&str> {
    let (source, module) = (&index[file], index.module(file));
    let is_own = |id: usize| source.imported.get(id).is_some_and(|(location, _)| location.file().is_some());
    let is_offered = |id: usize, import: &Import, name: &str| match &module.exports {
        _ if module.language == Language::Rust => import.is_exported,
        Some(listed) => listed.iter().any(|it| it == name),
        None => {
            !name.starts_with('_') && ((source.package_folder().is_some() && is_own(id)) || import.alias == import.name)
        }
    };
    let imports =
        module.imports.iter().enumerate().filter(|(_, it)| module[it.block].symbol.is_none() && !it.is_wildcard());
    let imports = imports.filter(|(_, import)| !module.is_for_type_checkers(import.block));
    let named = imports.filter_map(|(id, import)| import.bound_name().filter(|name| is_offered(id, import, name)));
    let starred = source.wildcards.iter().filter(|_| source.package_folder().is_some()).flat_map(|&other| {
        let own = index.symbols(other).filter(|&it| index[it].parent.is_none()).map(|it| index[it].name.as_str());
        own.filter(move |name| index.files.may_export(other, name) && index.files.may_export(file, name))
    });
    named.chain(starred).unique().collect()
}

/// The shortest names under which packages offer symbols that are defined deeper inside them.
pub struct PublicNames(FxHashMap<SymbolRef, String>);

impl PublicNames {
    pub fn new(index: &Index) -> Self {
        let mut names: FxHashMap<SymbolRef, String> = FxHashMap::default();
        let depth = |name: &str| name.replace("::", ".").matches('.').count();
        for file in index.files.ids().filter(|&file| audience(index, file) == Audience::Importers) {
            let separator = if index.module(file).language == Language::Rust { "::" } else { "." };
            let is_top = index.module(file).language == Language::Python || depth(&index[file].name) == 0;
            for name in reexports(index, file).into_iter().filter(|_| is_top) {
                let Some(symbol) = export(index, file, name).and_then(Export::symbol) else { continue };
                let public = format!("{}{separator}{name}", index[file].name);
                let known = names.get(&symbol).map_or(depth(&index[symbol.file].name) + 1, |known| depth(known));
                if depth(&public) < known && index[symbol].parent.is_none() {
                    names.insert(symbol, public);
                }
            }
        }
        PublicNames(names)
    }

    pub fn of(&self, symbol: SymbolRef) -> Option<&str> {
        self.0.get(&symbol).map(String::as_str)
    }
}
