//! Which crate each Rust file belongs to, and where in its tree of modules.

use super::cargo::{self, Package, Target, TargetKind};
use crate::index::FileId;
use crate::model::{BlockId, Diagnostic, Language, Module, Namespace};
use crate::prelude::*;
use std::iter::repeat;

/// A module: a whole file, or the body of an inline one.
pub type ModuleRef = (FileId, BlockId);

#[derive(Clone, Debug)]
pub struct Placement {
    /// The crate's root file.
    pub root: FileId,
    /// Positions in [`Crates::packages`] and in that package's targets.
    pub target: Option<(usize, usize)>,
    /// The module that declares it, and the position of the declaration in that file.
    pub parent: Option<(ModuleRef, usize)>,
    /// The module path, starting with the crate's name.
    pub name: String,
    pub is_test: bool,
    /// The `cfg` gates on the `mod` declarations that lead to the file.
    pub gates: Vec<String>,
}

#[derive(Default)]
pub struct Crates {
    pub packages: Vec<Package>,
    pub placements: BTreeMap<FileId, Placement>,
    /// The files that each `mod name;` loads, keyed by the declaration's file and position.
    pub children: BTreeMap<(FileId, usize), Vec<FileId>>,
    pub diagnostics: Vec<Diagnostic>,
}

struct Walk<'m> {
    modules: &'m [(String, Module)],
    ids: FxHashMap<&'m str, FileId>,
    crates: Crates,
}

impl Crates {
    pub fn new(modules: &[(String, Module)], manifests: &[(String, String)]) -> Crates {
        let rust = modules.iter().zip(0..).filter(|((_, module), _)| module.language == Language::Rust);
        let files = || rust.clone().map(|((path, _), id)| (path.as_str(), FileId(id)));
        let mut walk = Walk { modules, ids: files().collect(), crates: Crates::default() };
        let sources: Vec<&str> = files().map(|(path, _)| path).collect();
        let mut packages = cargo::read_packages(manifests, &sources, &mut walk.crates.diagnostics);
        let targets =
            packages.iter().zip(0..).flat_map(|(package, number)| repeat(number).zip(0..).zip(&package.targets));
        // A file that two crates load is documented as part of the more important one.
        for (position, target) in targets.sorted_by_key(|(_, target)| target.kind as usize) {
            walk.start(walk.ids[target.path.as_str()], &target.name, Some(position), target.kind == TargetKind::Test);
        }
        // Place the files that no manifest reaches. Parents go first, so that they can claim their children.
        let mut loose: Vec<(&str, FileId)> = files().collect();
        loose.sort_by_key(|(path, _)| {
            (!matches!(paths::stem(path), "lib" | "main"), path.trim_end_matches("/mod.rs").matches('/').count())
        });
        for (path, file) in loose {
            let name = match paths::stem(path) {
                "lib" | "main" => "crate",
                "mod" if path.contains('/') => paths::file_name(paths::parent(path)),
                stem => stem,
            };
            walk.start(file, name, None, false);
        }
        for (file, placement) in &walk.crates.placements {
            if let Some((package, _)) = placement.target {
                packages[package].conditions.add(&modules[file.0 as usize].1);
            }
        }
        Crates { packages, ..walk.crates }
    }

    pub fn target(&self, file: FileId) -> Option<(&Package, &Target)> {
        let (package, target) = self.placements.get(&file)?.target?;
        Some((&self.packages[package], &self.packages[package].targets[target]))
    }

    /// The file whose `mod` item loads `file`, and the position of that item among its namespaces.
    pub fn declaration(&self, file: FileId) -> Option<(FileId, usize)> {
        self.placements.get(&file)?.parent.map(|((parent, _), at)| (parent, at))
    }
}

impl Walk<'_> {
    fn start(&mut self, root: FileId, name: &str, target: Option<(usize, usize)>, is_test: bool) {
        let placement =
            Placement { root, target, parent: None, name: name.replace('-', "_"), is_test, gates: Vec::new() };
        // The flag is whether the file's submodules are beside it, rather than in a folder named after it.
        let mut pending = vec![(root, placement, target.is_some() || name == "crate")];
        while let Some((file, placement, owns_folder)) = pending.pop() {
            if self.crates.placements.contains_key(&file) {
                continue;
            }
            let (path, module) = &self.modules[file.0 as usize];
            let inline: FxHashMap<BlockId, &Namespace> =
                module.namespaces.iter().filter_map(|namespace| Some((namespace.body?, namespace))).collect();
            let waiting = pending.len();
            for (position, declared) in
                module.namespaces.iter().enumerate().filter(|(_, namespace)| namespace.body.is_none())
            {
                let mut around: Vec<&Namespace> =
                    module.enclosing(declared.block).filter_map(|block| inline.get(&block).copied()).collect();
                around.reverse();
                let names: Vec<&str> =
                    around.iter().copied().chain([declared]).map(|namespace| namespace.name.as_str()).collect();
                for (child, is_by_path) in self.files_of(path, owns_folder, &around, declared) {
                    self.crates.children.entry((file, position)).or_default().push(child);
                    let inner = Placement {
                        parent: Some(((file, declared.block), position)),
                        name: format!("{}::{}", placement.name, names.join("::")),
                        is_test: placement.is_test || module.is_test_at(declared.at),
                        gates: [&placement.gates[..], &declared.gates].concat(),
                        ..placement.clone()
                    };
                    pending.push((child, inner, is_by_path));
                }
            }
            // A file declared under several conditions takes the first, which is usually the main case.
            pending[waiting..].reverse();
            self.crates.placements.insert(file, placement);
        }
    }

    /// The files that `mod name;` in `path` can load, each with whether `#[path]` names it.
    fn files_of(
        &self,
        path: &str,
        owns_folder: bool,
        around: &[&Namespace],
        declared: &Namespace,
    ) -> Vec<(FileId, bool)> {
        let beside = paths::parent(path);
        let own = if owns_folder || paths::stem(path) == "mod" { beside } else { path.trim_end_matches(".rs") };
        let folder =
            around.iter().enumerate().fold(own.to_owned(), |folder, (depth, inline)| match inline.paths.first() {
                Some(given) => paths::resolve(if depth == 0 { beside } else { &folder }, given),
                None => paths::join(&folder, inline.name.trim_start_matches("r#")),
            });
        let given =
            declared.paths.iter().map(|given| paths::resolve(if around.is_empty() { beside } else { &folder }, given));
        let stem = paths::join(&folder, declared.name.trim_start_matches("r#"));
        let mut usual = [".rs", "/mod.rs"].iter().filter_map(|end| self.ids.get(format!("{stem}{end}").as_str()));
        let usual = usual.next().filter(|_| !declared.has_fixed_path).map(|&file| (file, false));
        let named = given.filter_map(|path| Some((*self.ids.get(path.as_str())?, true)));
        usual.into_iter().chain(named.filter(|(file, _)| usual.is_none_or(|(other, _)| other != *file))).collect()
    }
}
