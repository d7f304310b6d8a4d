//! The files that libdoc reads.

use super::Project;
use super::skipped::is_skipped;
use crate::git::{Entry, Repo};
use crate::model::{Diagnostic, Language};
use crate::prelude::*;
use crate::store::is_absent;
use ignore::gitignore::Gitignore;
use walkdir::WalkDir;

const MANIFESTS: [&str; 8] = [
    "pyproject.toml",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "tox.ini",
    "setup.cfg",
    "Cargo.toml",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Source(Language),
    /// YAML, and the TOML and JSON whose paths suggest a configuration.
    Data,
    Document,
    Script,
    /// Settings of the project's own tools, such as `pyproject.toml` and `pytest.ini`.
    Manifest,
}

pub fn language_of(path: &str) -> Option<Language> {
    match path.rsplit_once('.')?.1 {
        "py" | "pyi" => Some(Language::Python),
        "rs" => Some(Language::Rust),
        _ => None,
    }
}

pub fn is_manifest(path: &str) -> bool {
    kind_of(path) == Some(FileKind::Manifest)
}

fn kind_of(path: &str) -> Option<FileKind> {
    let name = paths::file_name(path);
    Some(match name.rsplit_once('.')?.1 {
        _ if MANIFESTS.contains(&name) => FileKind::Manifest,
        "yml" | "yaml" => FileKind::Data,
        "toml" | "json" if crate::knowledge::config::may_be_config(path) => FileKind::Data,
        "md" | "rst" => FileKind::Document,
        "sh" | "bash" => FileKind::Script,
        _ => FileKind::Source(language_of(path)?),
    })
}

/// The settings may name a TOML or JSON file whose path does not suggest a configuration.
fn kind_in(project: &Project, path: &str) -> Option<FileKind> {
    let is_named = || project.settings.config.files.iter().any(|file| file == path);
    kind_of(path).or_else(|| (crate::knowledge::config::is_data_file(path) && is_named()).then_some(FileKind::Data))
}

#[derive(Clone, Debug)]
pub struct File {
    pub path: String,
    pub kind: FileKind,
    /// The git object to read, for a file that is not in the work tree.
    pub blob: Option<String>,
    pub is_untracked: bool,
}

impl File {
    fn new(project: &Project, path: &str, blob: Option<String>) -> Option<File> {
        Some(File { path: path.to_owned(), kind: kind_in(project, path)?, blob, is_untracked: false })
    }

    pub fn is_source(&self) -> bool {
        matches!(self.kind, FileKind::Source(_))
    }
}

#[derive(Default)]
pub struct Inventory {
    /// Sorted by path.
    pub files: Vec<File>,
    /// The folders that were listed.
    pub folders: Vec<String>,
    /// Symbolic links to folders inside the root, each with its target.
    pub folder_links: Vec<(String, String)>,
    /// Everything that git tracks under the root.
    pub tracked: Vec<Entry>,
    /// The folders that could not be listed, each with the cause.
    pub unlisted: Vec<Diagnostic>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Inventory {
    /// Lists the work tree, untracked files too. `output` is the folder of the pages, which is not read.
    pub fn of_work_tree(project: &Project, output: &str) -> Result<Inventory> {
        let tracked = project.repo.as_ref().map(Repo::tracked).transpose()?.unwrap_or_default();
        let mut inventory = Inventory::default();
        let mut found = inventory.walk(project, output, &tracked);
        let known: FxHashSet<&str> = tracked.iter().map(|entry| entry.path.as_str()).collect();
        let sparse = tracked.iter().filter(|entry| entry.is_sparse && !found.contains_key(&entry.path));
        let from_objects =
            select(project, output, sparse, |path| known.contains(path) || project.root.join(path).exists());
        found.extend(from_objects.into_iter().map(|file| (file.path.clone(), file)));
        let behind_faults = tracked.iter().filter(|entry| !entry.is_sparse && inventory.is_unlisted(&entry.path));
        for file in select(project, output, behind_faults, |path| known.contains(path)) {
            if !project.root.join(&file.path).symlink_metadata().is_err_and(|error| is_absent(&error)) {
                found.insert(file.path.clone(), File { blob: None, ..file });
            }
        }
        if found.values().any(|file| file.is_source() && known.contains(file.path.as_str())) {
            found.values_mut().for_each(|file| file.is_untracked = !known.contains(file.path.as_str()));
        }
        inventory.files = found.into_values().collect();
        inventory.tracked = tracked;
        Ok(inventory)
    }

    /// Lists the entries of a commit or an index, whose content is read from git's objects.
    pub fn of_entries(project: &Project, repo: &Repo, tracked: Vec<Entry>) -> Inventory {
        let known: FxHashSet<&str> = tracked.iter().map(|entry| entry.path.as_str()).collect();
        let mut files = select(project, &project.settings.output, tracked.iter(), |path| known.contains(path));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let links = tracked.iter().filter(|entry| entry.is_link).filter_map(|link| {
            let target = String::from_utf8(repo.read_blob(&link.blob)?).ok()?;
            Some((link.path.clone(), paths::resolve(paths::parent(&link.path), &target)))
        });
        Inventory { files, folder_links: links.collect(), tracked, ..Inventory::default() }
    }

    /// Adds the `sources` that the walk could not reach. A file counts as deleted only if the file system says so.
    pub fn add_unreached<'s>(&mut self, project: &Project, sources: impl Iterator<Item = &'s str>) {
        let may_be_there = |path: &str| match project.root.join(path).symlink_metadata() {
            Ok(found) => found.is_file() && self.is_unlisted(path),
            Err(error) => !is_absent(&error),
        };
        let unreached =
            sources.filter(|path| self.get(path).is_none() && !project.filter.excludes(path) && may_be_there(path));
        self.files.extend(unreached.filter_map(|path| File::new(project, path, None)).collect_vec());
        self.files.sort_by(|a, b| a.path.cmp(&b.path));
    }

    fn is_unlisted(&self, path: &str) -> bool {
        self.unlisted.iter().any(|folder| paths::below(&folder.path, path).is_some())
    }

    pub fn get(&self, path: &str) -> Option<&File> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| &self.files[at])
    }

    pub fn sources(&self) -> impl Iterator<Item = &File> + Clone {
        self.files.iter().filter(|file| file.is_source())
    }

    fn walk(&mut self, project: &Project, output: &str, tracked: &[Entry]) -> BTreeMap<String, File> {
        // As in git, ignore rules do not hide what is tracked.
        let tracked: FxHashSet<&str> =
            tracked.iter().flat_map(|entry| paths::ancestors(&entry.path).chain([entry.path.as_str()])).collect();
        let mut found = BTreeMap::new();
        let mut rules: Vec<IgnoreRules> = Vec::new();
        let mut walk = WalkDir::new(&project.root).sort_by_file_name().into_iter();
        while let Some(next) = walk.next() {
            let entry = match next {
                Ok(entry) => entry,
                Err(error) if error.io_error().is_some_and(is_absent) => continue,
                Err(error) => {
                    self.unlisted.push(listing_fault(&project.root, &error));
                    continue;
                }
            };
            let relative = entry.path().strip_prefix(&project.root).unwrap_or(entry.path());
            let exact = paths::to_slashes(relative).filter(|path| !path.contains(char::is_control));
            let path = exact.clone().unwrap_or_else(|| relative.to_string_lossy().into_owned());
            let is_folder = entry.file_type().is_dir();
            let kind = kind_in(project, &path);
            if !is_folder && kind.is_none() && !entry.file_type().is_symlink() {
                continue;
            }
            rules.truncate(entry.depth());
            let is_ignored = is_ignored(&rules, entry.path(), is_folder);
            let is_hidden = (is_ignored && !tracked.contains(path.as_str())) || project.filter.excludes(&path);
            if is_folder {
                let exists =
                    |name: &str| project.root.join(name).try_exists().unwrap_or_else(|_| tracked.contains(name));
                if entry.depth() > 0 && (is_hidden || path == output || is_skipped(&path, exists)) {
                    walk.skip_current_dir();
                } else {
                    let file = entry.path().join(".gitignore");
                    let is_plain_file = file.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
                    if is_plain_file && let Err(error) = std::fs::File::open(&file) {
                        let message = format!("cannot be read ({error}), so it hides nothing; check its permissions");
                        self.diagnostics.push(Diagnostic::new(&paths::join(&path, ".gitignore"), message));
                    }
                    rules.push(IgnoreRules { patterns: is_plain_file.then(|| Gitignore::new(file).0), is_ignored });
                    self.folders.push(path);
                }
            } else if is_hidden {
            } else if entry.file_type().is_symlink() {
                let target = entry.path().canonicalize().ok().filter(|target| target.is_dir());
                let target = target.and_then(|target| project.path_of(&target));
                self.folder_links.extend(target.map(|target| (path, target)));
            } else if exact.is_none() {
                let message = "its name is not UTF-8 or holds a control character; rename it to have it read";
                self.diagnostics.extend(language_of(&path).map(|_| Diagnostic::new(&path, message)));
            } else if let Some(kind) = kind.filter(|_| entry.file_type().is_file()) {
                found.insert(path.clone(), File { path, kind, blob: None, is_untracked: false });
            }
        }
        found
    }
}

/// The diagnostic for a folder that a walk could not list, with its path relative to `root`.
pub fn listing_fault(root: &std::path::Path, error: &walkdir::Error) -> Diagnostic {
    let path = error.path().map(|path| path.strip_prefix(root).unwrap_or(path).to_string_lossy());
    let cause = error.io_error().map(ToString::to_string).unwrap_or_default();
    Diagnostic::new(&path.unwrap_or_default(), format!("cannot be listed ({cause}); check its permissions"))
}

/// The `.gitignore` of one ancestor folder, and whether that folder is itself ignored.
struct IgnoreRules {
    patterns: Option<Gitignore>,
    is_ignored: bool,
}

fn is_ignored(rules: &[IgnoreRules], path: &std::path::Path, is_folder: bool) -> bool {
    let mut verdicts = rules.iter().rev().filter_map(|folder| Some(folder.patterns.as_ref()?.matched(path, is_folder)));
    rules.last().is_some_and(|folder| folder.is_ignored)
        || verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}

/// The entries that a walk would find if they were on disk.
fn select<'e>(
    project: &Project,
    output: &str,
    entries: impl Iterator<Item = &'e Entry>,
    exists: impl Fn(&str) -> bool,
) -> Vec<File> {
    let mut skipped: FxHashMap<&str, bool> = FxHashMap::default();
    let mut is_hidden =
        |folder| *skipped.entry(folder).or_insert_with(|| folder == output || is_skipped(folder, &exists));
    let plain = entries.filter(|entry| !entry.is_link && !entry.path.contains(char::is_control));
    let shown = plain.filter(|entry| {
        !project.filter.excludes(&entry.path)
            && !paths::ancestors(&entry.path).any(|folder| !folder.is_empty() && is_hidden(folder))
    });
    shown.filter_map(|entry| File::new(project, &entry.path, Some(entry.blob.clone()))).collect()
}
