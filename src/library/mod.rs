//! The tree of pages on disk: writing it, keeping people's words, and telling what is stale.

mod adopt;
pub mod api_changes;
mod compose;
pub mod dead_links;
pub mod generate;
mod marker;
mod moves;
mod plan;
pub mod press;
mod reasons;
mod save;
mod shelf;
pub mod status;
pub mod survey;
pub mod text;
pub mod todo_list;
pub mod update;
mod written;

pub use save::{Outcome, Policy, Report};
pub use shelf::{Condition, Shelf, Stored, source_of};

use crate::index::{FileId, Index, load};
use crate::model::Diagnostic;
use crate::render::Renderer;
use crate::source::{Inventory, Project, TargetFinder, paths};
use crate::store::{self, Cache};
use anyhow::Result;
use std::path::{Path, PathBuf};

/// Hears how far a long step has come. Called from any thread.
pub trait Progress: Sync {
    fn begin(&self, step: &'static str, total: usize);
    fn advance(&self);
    /// As `advance`, for work so slow that each piece is worth a line in a log.
    fn finish_one(&self, what: &str);
}

/// A project with its files listed and its pages read.
pub struct Workspace<'p> {
    pub project: Project,
    pub inventory: Inventory,
    pub shelf: Shelf,
    pub renderer: Renderer,
    pub uses_cache: bool,
    pub progress: &'p dyn Progress,
    /// Keeps another run from rewriting a page between this one's reading and writing it.
    lock: Option<std::fs::File>,
}

/// An index, with what is wrong in the files behind it.
pub struct Indexed {
    pub index: Index,
    /// How many untracked sources and configuration files were left out.
    pub untracked: usize,
    /// Files that a partial clone lacks. Without them, only a page's own source can tell whether it is stale.
    pub unfetched: Vec<String>,
}

impl<'p> Workspace<'p> {
    pub fn open(project: Project, out: Option<&Path>, uses_cache: bool, progress: &'p dyn Progress) -> Result<Self> {
        let lock = store::lock_folder(&project.root);
        let mut shelf = Shelf::locate(&project, out)?;
        let mut inventory = Inventory::of_work_tree(&project, &shelf.shown)?;
        inventory.files.retain(|file| file.is_source() || paths::below(&project.settings.output, &file.path).is_none());
        shelf.read_pages(&inventory.tracked);
        shelf.read_measurements()?;
        Ok(Workspace { renderer: Renderer::new(&project)?, project, inventory, shelf, uses_cache, progress, lock })
    }

    /// Lets other runs go on, for when this one has long to wait and nothing that it read will be written back.
    pub fn unlock(&mut self) {
        self.lock = None;
    }

    pub fn targets(&self) -> TargetFinder<'_> {
        TargetFinder { project: &self.project, inventory: &self.inventory, output: &self.shelf.shown }
    }

    pub fn has_page(&self, source: &str) -> bool {
        self.shelf.pages.contains_key(&crate::page::page_of(source))
    }

    /// Indexes the work tree. An untracked file counts if it has a page or `also_counts` says so.
    pub fn index(&self, also_counts: impl Fn(&str) -> bool) -> Indexed {
        let is_given = |path: &str| self.project.settings.config.files.iter().any(|it| it == path);
        let counts = |path: &str| self.has_page(path) || also_counts(path) || is_given(path);
        let (files, left_out): (Vec<_>, Vec<_>) =
            self.inventory.files.iter().partition(|file| !file.is_untracked || counts(&file.path));
        let cache = Cache::open(self.cache_file("analyses"));
        let indexed = self.build_index(load::read_all(&self.project, files), &self.inventory.folder_links, &cache);
        cache.save();
        Indexed {
            untracked: left_out
                .iter()
                .filter(|file| file.is_source() || file.kind == crate::source::FileKind::Yaml)
                .count(),
            ..indexed
        }
    }

    /// Indexes a commit, from git's objects.
    pub fn index_at(&self, commit: &str) -> Result<Indexed> {
        let inventory = Inventory::of_commit(&self.project, self.project.git()?, commit)?;
        let contents = load::read_all(&self.project, inventory.files.iter().collect());
        Ok(self.build_index(contents, &inventory.folder_links, &Cache::open(self.cache_file("analyses"))))
    }

    fn build_index(&self, contents: Vec<load::Content>, folder_links: &[(String, String)], cache: &Cache) -> Indexed {
        let unfetched =
            contents.iter().filter(|content| content.is_unfetched()).map(|content| content.file.path.clone()).collect();
        self.progress.begin("Reading", contents.len());
        let progress = self.progress;
        let analyses = load::analyze_all(contents, cache, &|| progress.advance());
        let root_name = self.project.root.file_name().unwrap_or_default().to_string_lossy();
        Indexed {
            index: Index::new(analyses, &self.project.settings, folder_links, &root_name),
            untracked: 0,
            unfetched,
        }
    }

    /// In the git directory where there is one, since nothing that is cloned can put a file there.
    fn cache_file(&self, name: &str) -> Option<PathBuf> {
        let file = match &self.project.repo {
            Some(repo) => repo
                .git_dir
                .join("libdoc")
                .join(format!("{name}-{}", crate::analyze::short_hash(repo.prefix.as_bytes()))),
            None => Some(self.project.root.join(".libdoc-cache").join(name)).filter(|file| self.project.holds(file))?,
        };
        self.uses_cache.then_some(file)
    }

    /// Whether `--all` covers this file.
    pub fn deserves_page(&self, index: &Index, file: FileId) -> bool {
        crate::page::deserves_page(index, &self.project.filter, file)
    }

    /// The pages of the sources that `--all` covers.
    pub fn deserved_pages(&self, index: &Index) -> impl Iterator<Item = String> {
        index
            .files
            .ids()
            .filter(|&file| self.deserves_page(index, file))
            .map(|file| crate::page::page_of(&index[file].path))
    }

    /// What could not be read. Each source gets one line.
    pub fn warnings(&self, indexed: &Indexed) -> Vec<Diagnostic> {
        let sources = indexed.index.files.list.iter().filter_map(|source| {
            let mut warning = source.module.problems.first()?.in_file(&source.path);
            let more = source.module.problems.len() - 1;
            warning.message.extend((more > 0).then(|| format!(" (and {more} more)")));
            warning.message.extend(
                (!warning.message.contains(';'))
                    .then_some("; only the rest of the file is documented until this is mended"),
            );
            Some(warning)
        });
        let notes = self.shelf.path_of(shelf::ORPHANED_NOTES);
        let is_unmerged = self.inventory.tracked.iter().any(|entry| entry.stage > 0 && entry.path == notes);
        let conflict =
            is_unmerged.then(|| Diagnostic::new(&notes, "has a merge conflict; keep both sides, and `git add` it"));
        self.inventory
            .diagnostics
            .iter()
            .chain(&indexed.index.config.diagnostics)
            .chain(&indexed.index.files.crates.diagnostics)
            .cloned()
            .chain(sources)
            .chain(conflict)
            .chain(self.project.settings.unmatched_entries(self.inventory.sources().map(|file| file.path.as_str())))
            .collect()
    }
}
