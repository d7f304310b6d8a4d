//! Python's import roots, module names, and which file an import means.

use super::packaging;
use super::pytest::settings::RunnerSettings;
use crate::index::FileId;
use crate::knowledge::stdlib;
use crate::model::{Import, Language, Module};
use crate::prelude::*;
use crate::source::PROJECT_FILES;

/// What decides the import path of one file.
pub struct Importer<'p> {
    path: &'p str,
    is_script: bool,
    extends_import_path: bool,
    /// The file is not in any package.
    is_loose: bool,
    is_in_imported_namespace: bool,
}

/// What a dotted module name resolves to.
#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    File(FileId),
    /// A package without `__init__.py`.
    Folder(String),
    External,
    /// A module that should be in the repository but is not.
    Missing,
}

impl Location {
    pub fn file(&self) -> Option<FileId> {
        if let Location::File(file) = *self { Some(file) } else { None }
    }
}

#[derive(Default)]
pub struct Layout {
    files: FxHashMap<String, FileId>,
    folders: FxHashSet<String>,
    /// The last parts of all paths, without extension.
    names: FxHashSet<String>,
    /// The folders with an `__init__.py`.
    packages: FxHashSet<String>,
    links: FxHashMap<String, String>,
    /// The import roots named in libdoc's settings.
    given_roots: Vec<String>,
    /// pytest's `pythonpath` entries, as (the folder where it applies, import root).
    test_roots: Vec<(String, String)>,
    /// The roots that installing the top-level project puts on the import path.
    installed_roots: BTreeSet<String>,
    /// The dotted name and folder of each package that its packaging renames, deepest folder first.
    renamed: Vec<(String, String)>,
    /// The root, each project's folder, their `src` folders, and those that packaging or pytest names.
    project_roots: BTreeSet<String>,
    /// For each top-level name, the roots that contain it. Any parent folder of a package counts as a root.
    roots_by_name: FxHashMap<String, BTreeSet<String>>,
    imported_names: FxHashSet<String>,
    /// The name under which the root is imported, if it is itself a package.
    root_package: Option<String>,
}

pub struct LayoutInput<'a> {
    pub modules: &'a [(String, Module)],
    pub manifests: &'a [(String, String)],
    pub folder_links: &'a [(String, String)],
    pub given_roots: &'a [String],
    pub root_name: &'a str,
    pub runner: &'a RunnerSettings,
}

fn first_part(dotted: &str) -> &str {
    dotted.split('.').next().unwrap_or(dotted)
}

impl Layout {
    pub fn new(input: &LayoutInput) -> Layout {
        let python = || input.modules.iter().zip(0..).filter(|((_, module), _)| module.language == Language::Python);
        let all_paths = || python().map(|((path, _), _)| path.as_str());
        let imports = python().flat_map(|((_, module), _)| &module.imports).filter(|import| import.level == 0);
        let inits = all_paths().filter(|path| paths::stem(path) == "__init__");
        let mut layout = Layout {
            files: python().map(|((path, _), id)| (path.clone(), FileId(id))).collect(),
            folders: all_paths().flat_map(paths::ancestors).map(str::to_owned).collect(),
            names: all_paths()
                .flat_map(|path| paths::parent(path).split('/').chain([paths::stem(path)]))
                .unique()
                .map(str::to_owned)
                .collect(),
            packages: inits.map(|path| paths::parent(path).to_owned()).collect(),
            links: input.folder_links.iter().cloned().collect(),
            given_roots: input.given_roots.to_vec(),
            test_roots: input.runner.python_paths().collect(),

            imported_names: imports.map(|import| first_part(&import.module)).map(str::to_owned).collect(),
            ..Layout::default()
        };
        if layout.is_package("")
            && layout.imported_names.contains(input.root_name)
            && !layout.folders.contains(input.root_name)
        {
            layout.root_package = Some(input.root_name.to_owned());
        }
        let manifests = all_paths().chain(input.manifests.iter().map(|(path, _)| path.as_str()));
        let projects = manifests.filter(|path| PROJECT_FILES.contains(&paths::file_name(path))).map(paths::parent);
        let projects = projects.filter(|folder| !layout.is_package(folder)).chain([""]);
        let roots = projects.flat_map(|folder| [folder.to_owned(), paths::join(folder, "src")]);
        let roots: BTreeSet<_> = roots
            .filter(|root| root.is_empty() || (layout.folders.contains(root) && !layout.is_imported_folder(root)))
            .collect();
        layout.project_roots = roots.into_iter().chain(input.given_roots.iter().cloned()).collect();
        layout.add_declared_roots(input);
        for path in all_paths() {
            let package_root = layout.top_package(path).map(paths::parent);
            for root in paths::ancestors(path)
                .filter(|root| layout.project_roots.contains(*root) || Some(*root) == package_root)
            {
                let rest = paths::below(root, path).unwrap_or(path);
                let name = rest.split_once('/').map_or(paths::stem(rest), |(folder, _)| folder);
                layout.roots_by_name.entry(name.to_owned()).or_default().insert(root.to_owned());
            }
        }
        layout
    }

    fn add_declared_roots(&mut self, input: &LayoutInput) {
        for (folder, project) in packaging::read_projects(input.manifests, input.modules) {
            let source_folder = Some(paths::join(&folder, "src")).filter(|src| self.project_roots.contains(src));
            let top = project.roots.first().cloned().or(source_folder).unwrap_or_else(|| folder.clone());
            // A renamed package resolves as if a symbolic link with its name pointed to its folder.
            for (name, place) in project.renamed {
                let (above, last) = name.rsplit_once('.').unwrap_or(("", &name));
                self.links.insert(paths::join(&self.folder_at(&top, above), last), place.clone());
                self.roots_by_name.entry(first_part(&name).to_owned()).or_default().insert(top.clone());
                self.renamed.push((name, place));
            }
            if folder.is_empty() {
                self.installed_roots = project.roots.iter().cloned().chain([top]).collect();
            }
            self.project_roots.extend(project.roots);
        }
        self.renamed.sort_by_key(|(_, folder)| Reverse(folder.len()));
        // Modules are named relative to a `pythonpath` folder, unless that folder is itself part of imported names.
        for (scope, root) in &self.test_roots {
            let outermost = paths::below(scope, root).and_then(|rest| rest.split('/').next()).unwrap_or_default();
            if !self.packages.contains(root) && !self.imported_names.contains(outermost) {
                self.project_roots.insert(root.clone());
            }
        }
    }

    pub fn is_installed(&self, root: &str) -> bool {
        self.installed_roots.contains(root)
    }

    /// The folder that must be on the import path for `dotted` to resolve to `path`. None if that takes an
    /// installation or a symbolic link.
    pub fn import_root<'p>(&self, path: &'p str, dotted: &str) -> Option<&'p str> {
        if self.root_package.as_deref() == Some(first_part(dotted)) {
            return Some("..");
        }
        let stem = path.strip_suffix(".py").unwrap_or(path);
        paths::without_end(paths::without_end(stem, "__init__").unwrap_or(stem), &dotted.replace('.', "/"))
    }

    /// The folder that pytest puts on the import path for a test file or `conftest.py`: the first above its packages.
    pub fn base_folder<'p>(&self, path: &'p str) -> &'p str {
        paths::ancestors(path).find(|folder| !self.is_package(folder)).unwrap_or("..")
    }

    pub fn is_package(&self, folder: &str) -> bool {
        self.packages.contains(folder)
    }

    /// Whether imports start with the folder's name: it is a package, or nothing in it is imported without that name.
    fn is_imported_folder(&self, folder: &str) -> bool {
        let inside = self.files.keys().filter_map(|path| paths::below(folder, path));
        let mut names = inside.map(|rest| rest.split_once('/').map_or(paths::stem(rest), |(first, _)| first));
        self.imported_names.contains(paths::file_name(folder))
            && (self.is_package(folder)
                || (paths::file_name(folder) == "src" && !names.any(|name| self.imported_names.contains(name))))
    }

    /// The outermost package that contains `path`, below a project root.
    fn top_package<'p>(&self, path: &'p str) -> Option<&'p str> {
        let below_root = paths::ancestors(path).take_while(|folder| !self.project_roots.contains(*folder));
        below_root.filter(|folder| self.is_package(folder)).last()
    }

    fn module_file(&self, stem: &str) -> Option<FileId> {
        [".py", ".pyi"].iter().find_map(|extension| self.files.get(&[stem, extension].concat()).copied())
    }

    /// The folder from which `path` is imported.
    fn root_of<'p>(&self, path: &'p str) -> &'p str {
        let project = paths::ancestors(path).find(|folder| self.project_roots.contains(*folder)).unwrap_or_default();
        let Some(package) = self.top_package(path).filter(|_| !self.given_roots.iter().any(|root| root == project))
        else {
            return project;
        };
        // In `a/b/__init__.py`, `a` is a namespace package if anything imports it, else just a folder of packages.
        let outermost = paths::below(project, path).and_then(|rest| rest.split('/').next()).unwrap_or_default();
        let is_namespace =
            self.imported_names.contains(outermost) || !self.imported_names.contains(paths::file_name(package));
        if is_namespace { project } else { paths::parent(package) }
    }

    pub fn module_name(&self, path: &str) -> String {
        let renamed = self.renamed.iter().find(|(_, folder)| paths::below(folder, path).is_some());
        let (package, root) = match (renamed, &self.root_package) {
            (Some((name, folder)), _) => (Some(name.as_str()), folder.as_str()),
            (_, Some(name)) => (Some(name.as_str()), ""),
            _ => (None, self.root_of(path)),
        };
        // A folder with a dot in its name, such as `.github`, cannot be part of a module name.
        let dotted = paths::ancestors(path)
            .take_while(|folder| folder.len() > root.len())
            .find(|folder| paths::file_name(folder).contains('.'));
        let (package, root) = dotted.map_or((package, root), |folder| (None, folder));
        let rest = paths::below(root, path).unwrap_or(path);
        let folders = paths::parent(rest).split('/').filter(|part| !part.is_empty());
        let last = Some(paths::stem(rest)).filter(|stem| *stem != "__init__");
        let parts: Vec<&str> = package.into_iter().chain(folders).chain(last).collect();
        if parts.is_empty() { "__init__".to_owned() } else { parts.join(".") }
    }

    /// False if no package has a submodule of this name, which is quicker to tell than [`Layout::child`].
    pub fn may_have(&self, name: &str) -> bool {
        self.names.contains(name) || !self.links.is_empty()
    }

    /// The module or package called `name` in `folder`.
    pub fn child(&self, folder: &str, name: &str) -> Location {
        let path = paths::join(folder, name);
        let path = self.links.get(&path).cloned().unwrap_or(path);
        match self.module_file(&paths::join(&path, "__init__")).or_else(|| self.module_file(&path)) {
            Some(file) => Location::File(file),
            None if self.folders.contains(&path) => Location::Folder(path),
            None => Location::Missing,
        }
    }

    fn descend(&self, folder: &str, dotted: &str) -> Location {
        if dotted.is_empty() {
            let package = self.module_file(&paths::join(folder, "__init__"));
            return package.map_or_else(|| Location::Folder(folder.to_owned()), Location::File);
        }
        let (above, last) = dotted.rsplit_once('.').unwrap_or(("", dotted));
        self.child(&self.folder_at(folder, above), last)
    }

    /// The folder of the package `dotted` under `folder`, following links.
    fn folder_at(&self, folder: &str, dotted: &str) -> String {
        dotted.split('.').fold(folder.to_owned(), |folder, part| {
            let path = paths::join(&folder, part);
            self.links.get(&path).cloned().unwrap_or(path)
        })
    }

    pub fn importer<'p>(&self, path: &'p str, is_script: bool, extends_import_path: bool) -> Importer<'p> {
        let folder = paths::parent(path);
        let is_imported = |rest: &str| self.imported_names.contains(rest.split('/').next().unwrap_or(rest));
        Importer {
            path,
            is_script,
            extends_import_path,
            is_loose: self.top_package(path).is_none() && !self.is_package(folder),
            is_in_imported_namespace: paths::below(self.root_of(path), folder).is_some_and(is_imported),
        }
    }

    /// The locations of the module that `import` names, and of its top-level package.
    pub fn locate(&self, importer: &Importer, import: &Import) -> (Location, Location) {
        if import.level > 0 {
            let base = paths::ancestors(importer.path).nth(import.level as usize - 1);
            return (base.map_or(Location::Missing, |base| self.descend(base, &import.module)), Location::Missing);
        }
        let top = first_part(&import.module);
        if self.root_package.as_deref() == Some(top) {
            return (self.descend("", import.module[top.len()..].trim_start_matches('.')), self.descend("", ""));
        }
        let mut outcome = Location::External;
        for root in self.search_path(importer, top) {
            let (whole, first) = (self.descend(root, &import.module), self.child(root, top));
            let is_found = match &whole {
                Location::File(file) => {
                    self.files.get(importer.path) != Some(file) || paths::stem(importer.path) == "__init__"
                }
                // Any folder could be a namespace package, so it counts only if it has the imported name.
                Location::Folder(folder) => {
                    import.name.as_ref().is_some_and(|name| self.child(folder, name) != Location::Missing)
                }
                _ => false,
            };
            if is_found {
                return (whole, first);
            } else if whole == Location::Missing && self.is_package(&paths::join(root, top)) && !stdlib::contains(top) {
                outcome = Location::Missing;
            }
        }
        (outcome.clone(), outcome)
    }

    /// The folders in which to look for `top`, most likely first.
    fn search_path<'a>(&'a self, importer: &Importer<'a>, top: &str) -> Vec<&'a str> {
        let Importer { path: from, is_loose, is_in_imported_namespace, .. } = *importer;
        let folder = paths::parent(from);
        let is_standard = stdlib::contains(top);
        let holders = self.roots_by_name.get(top).into_iter().flatten().map(String::as_str);
        let (mut near, far): (Vec<&str>, Vec<&str>) = holders.partition(|root| paths::below(root, from).is_some());
        near.reverse();
        near.retain(|root| !is_standard || !self.is_package(root));
        let mut path = Vec::new();
        // Python puts a script's folder first, but not that of a module in a package.
        path.extend((is_loose && !is_in_imported_namespace && !is_standard).then_some(folder));
        path.extend(self.given_roots.iter().map(String::as_str));
        path.extend(near);
        if !is_standard {
            let in_scope = self.test_roots.iter().filter(|(scope, _)| paths::below(scope, from).is_some());
            path.extend(in_scope.map(|(_, root)| root.as_str()));
            if paths::is_named_as_test(from) {
                let has_conftest = |folder: &&str| {
                    !self.is_package(folder) && self.files.contains_key(&paths::join(folder, "conftest.py"))
                };
                path.extend(paths::ancestors(from).filter(has_conftest));
            }
            // If several other projects have this name, use only the one nearest to the from.
            let nearness = |root: &str| {
                let shared = paths::ancestors(root).find(|folder| paths::below(folder, from).is_some());
                (shared.map_or(0, str::len), self.project_roots.contains(root))
            };
            let best = far.iter().map(|root| nearness(root)).max();
            let far: Vec<&str> =
                far.into_iter().filter(|root| Some(nearness(root)) == best && !paths::is_test_folder(root)).collect();
            let are_namespaces = far.iter().all(|root| matches!(self.child(root, top), Location::Folder(_)));
            path.extend(far.iter().filter(|_| far.len() == 1 || are_namespaces));
            path.extend((is_loose || importer.is_script).then_some(folder));
            path.extend(paths::ancestors(from).filter(|_| importer.extends_import_path));
        }
        path
    }
}
