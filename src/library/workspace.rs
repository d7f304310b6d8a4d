//! A project with its files listed and its pages read.

use super::inputs::KeptCodebases;
use super::stored::pages::NOT_CHECKED_OUT;
use super::{Stored, StoredPages};
use crate::analyze::short_hash;
use crate::catalog::source_of;
use crate::git::Entry;
use crate::model::Diagnostic;
use crate::prelude::*;
use crate::render::Renderer;
use crate::settings::Coverage;
use crate::source::{Inventory, Project, TargetFinder};
use crate::{settings, store};
use std::path::{Path, PathBuf};

/// Receives the progress of a long step. Called from any thread.
pub trait Progress: Sync {
    fn begin(&self, step: &'static str, total: usize);
    fn advance(&self);
    /// As `advance`, for work so slow that each piece is worth a line in a log.
    fn finish_one(&self, what: &str);
}

pub struct Workspace<'p> {
    pub project: Project,
    pub inventory: Inventory,
    pub stored: StoredPages,
    pub renderer: Renderer,
    pub uses_cache: bool,
    pub progress: &'p dyn Progress,
    /// Keeps another run from rewriting a page between this one's reading and writing it.
    lock: Option<std::fs::File>,
    pub(super) kept: Option<KeptCodebases>,
}

impl<'p> Workspace<'p> {
    pub fn open(project: Project, out: Option<&Path>, uses_cache: bool, progress: &'p dyn Progress) -> Result<Self> {
        let workspace = Workspace::with_damaged_recordings(project, out, uses_cache, progress)?;
        workspace.stored.refuse_damaged_recordings()?;
        Ok(workspace)
    }

    /// For a command that can replace or remove them.
    pub fn with_damaged_recordings(
        project: Project,
        out: Option<&Path>,
        uses_cache: bool,
        progress: &'p dyn Progress,
    ) -> Result<Self> {
        let lock = store::lock_folder(&project.root);
        let mut stored = StoredPages::locate(&project, out)?;
        let output = stored.shown.clone();
        let mut pages_read = Ok(());
        let mut inventory = rayon::in_place_scope(|scope| {
            scope.spawn(|_| pages_read = stored.read());
            Inventory::of_work_tree(&project, &output)
        })?;
        pages_read?;
        inventory.files.retain(|file| file.is_source() || paths::below(&project.settings.output, &file.path).is_none());
        inventory.add_unreached(&project, stored.pages.keys().filter_map(|page| source_of(page)));
        project.repo.iter().try_for_each(|repo| stored.note_git_states(repo, &inventory.tracked))?;
        let has_sparse_settings =
            inventory.tracked.iter().any(|entry| entry.is_sparse && entry.path == settings::FILE_NAME);
        if has_sparse_settings && !project.root.join(settings::FILE_NAME).exists() {
            bail!("{}: {}", settings::FILE_NAME, NOT_CHECKED_OUT);
        }
        let renderer = Renderer::new(&project)?;
        Ok(Workspace { renderer, project, inventory, stored, uses_cache, progress, lock, kept: None })
    }

    /// With git's `entries` in place of the work tree, and a copy of their pages in `folder`.
    pub(super) fn of_entries(
        project: Project,
        entries: Vec<Entry>,
        folder: &Path,
        uses_cache: bool,
        progress: &'p dyn Progress,
    ) -> Result<Self> {
        let (lock, mut stored) = (store::lock_folder(&project.root), StoredPages::locate(&project, None)?);
        stored.folder = folder.to_owned();
        stored.read()?;
        stored.note_git_states(project.git()?, &entries)?;
        stored.refuse_damaged_recordings()?;
        let inventory = Inventory::of_entries(&project, project.git()?, entries);
        let renderer = Renderer::new(&project)?;
        Ok(Workspace { renderer, project, inventory, stored, uses_cache, progress, lock, kept: None })
    }

    /// Releases the lock before a long wait. Afterwards, the pages that were read must not be written back.
    pub fn unlock(&mut self) {
        self.lock = None;
    }

    /// From now on, no version of the code is indexed twice, and questions cover untracked files. The caller must drop
    /// the workspace when a file changes.
    pub fn keep_codebases(&mut self) {
        self.kept = Some(KeptCodebases::default());
    }

    /// From now on every source is due a page, tracked or not. For pages that are shown and never stored.
    pub fn cover_everything(&mut self) {
        self.inventory.files.iter_mut().for_each(|file| file.is_untracked = false);
        self.project.settings.coverage = Coverage::All;
    }

    pub fn targets(&self) -> TargetFinder<'_> {
        TargetFinder { project: &self.project, inventory: &self.inventory, output: &self.stored.shown }
    }

    pub fn has_page(&self, source: &str) -> bool {
        self.stored.pages.contains_key(&crate::catalog::page_of(source))
    }

    /// In the git directory where there is one, since nothing that is cloned can put a file there.
    pub(super) fn cache_file(&self, name: &str) -> Option<PathBuf> {
        let file = match &self.project.repo {
            Some(repo) => repo.git_dir.join(format!("libdoc/{name}-{}", short_hash(repo.prefix.as_bytes()))),
            None => self.project.root.join(".libdoc-cache").join(name),
        };
        // Through a link, the cache would write and remove files among someone's own.
        let has_link = || file.ancestors().take(2).any(Path::is_symlink);
        (self.uses_cache && !has_link()).then_some(file)
    }

    /// The links that stand where a folder of pages would.
    pub(super) fn linked_folders(&self) -> impl Iterator<Item = Diagnostic> {
        let has_sources =
            |folder: &&String| self.inventory.sources().any(|file| paths::below(folder, &file.path).is_some());
        self.stored.links.iter().filter(has_sources).map(|link| {
            let message = "is a link, which libdoc does not follow; replace it with a folder";
            Diagnostic::new(&self.stored.path_of(link), message)
        })
    }

    /// Merge conflicts that libdoc leaves alone, since they may be resolved already or only quoted.
    pub fn doubtful_conflicts(&self) -> impl Iterator<Item = Diagnostic> {
        let unmerged: Vec<&String> =
            self.inventory.tracked.iter().filter(|entry| entry.stage > 0).map(|entry| &entry.path).collect();
        self.stored.pages.iter().filter_map(move |(page, stored)| {
            let path = self.stored.path_of(page);
            let is_unmerged = matches!(stored, Stored::Text(_)) && unmerged.contains(&&path);
            let by_git = is_unmerged
                .then(|| Diagnostic::new(&path, "is unmerged in git; look over its notes, and `git add` it"));
            by_git.or_else(|| Some(stored.doubtful_conflict()?.in_file(&path)))
        })
    }
}
