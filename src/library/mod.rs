//! The tree of pages on disk: writing it, keeping people's words, and telling what is stale.

mod adopt;
pub mod api_changes;
mod compose;
pub mod conflict;
pub mod dead_links;
pub mod generate;
mod inputs;
mod ledger;
mod marker;
mod moves;
mod orphaned_notes;
mod plan;
pub mod press;
mod reasons;
mod report;
mod salvage;
mod save;
mod shelf;
pub mod status;
mod stored;
pub mod survey;
pub mod text;
pub mod todo_list;
mod unreadable;
pub mod update;
mod written;

#[cfg(fuzzing)]
pub use compose::{Fresh, compose};
pub use inputs::Inputs;
pub use report::{Outcome, Report};
pub use salvage::Policy;
pub use shelf::{Shelf, source_of};
pub use stored::{Condition, Stored};

use crate::model::Diagnostic;
use crate::render::Renderer;
use crate::source::{Inventory, Project, TargetFinder, paths};
use crate::{settings, store};
use anyhow::{Result, bail};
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

impl<'p> Workspace<'p> {
    pub fn open(project: Project, out: Option<&Path>, uses_cache: bool, progress: &'p dyn Progress) -> Result<Self> {
        let lock = store::lock_folder(&project.root);
        let mut shelf = Shelf::locate(&project, out)?;
        let output = shelf.shown.clone();
        let mut pages_read = Ok(());
        let mut inventory = rayon::in_place_scope(|scope| {
            scope.spawn(|_| pages_read = shelf.read());
            Inventory::of_work_tree(&project, &output)
        })?;
        pages_read?;
        inventory.files.retain(|file| file.is_source() || paths::below(&project.settings.output, &file.path).is_none());
        inventory.add_unreached(&project, shelf.pages.keys().filter_map(|page| source_of(page)));
        project.repo.iter().try_for_each(|repo| shelf.note_git_states(repo, &inventory.tracked))?;
        let has_sparse_settings = inventory.tracked.iter().any(|it| it.is_sparse && it.path == settings::FILE_NAME);
        if has_sparse_settings && !project.root.join(settings::FILE_NAME).exists() {
            bail!("{}: {}", settings::FILE_NAME, shelf::NOT_CHECKED_OUT);
        }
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

    /// The links that stand where a folder of pages would.
    fn linked_folders(&self) -> impl Iterator<Item = Diagnostic> {
        let has_sources =
            |folder: &&String| self.inventory.sources().any(|it| paths::below(folder, &it.path).is_some());
        self.shelf.links.iter().filter(has_sources).map(|link| {
            Diagnostic::new(
                &self.shelf.path_of(link),
                "is a link, which libdoc does not follow; replace it with a folder",
            )
        })
    }

    /// Conflicts that may be mended or meant, and that libdoc would not mend.
    pub fn doubtful_conflicts(&self) -> impl Iterator<Item = Diagnostic> {
        let unmerged: Vec<&String> =
            self.inventory.tracked.iter().filter(|it| it.stage > 0).map(|it| &it.path).collect();
        self.shelf.pages.iter().filter_map(move |(page, stored)| {
            let path = self.shelf.path_of(page);
            let is_unmerged = matches!(stored, Stored::Text(_)) && unmerged.contains(&&path);
            let by_git = is_unmerged
                .then(|| Diagnostic::new(&path, "is unmerged in git; look over its notes, and `git add` it"));
            by_git.or_else(|| Some(stored.doubtful_conflict()?.in_file(&path)))
        })
    }

    /// What is wrong in the files and the settings.
    pub fn warnings(&self, inputs: &Inputs) -> Vec<Diagnostic> {
        let notes = self.shelf.path_of(shelf::ORPHANED_NOTES);
        let is_unmerged = self.inventory.tracked.iter().any(|entry| entry.stage > 0 && entry.path == notes);
        let conflict =
            is_unmerged.then(|| Diagnostic::new(&notes, "has a merge conflict; keep both sides, and `git add` it"));
        let unmatched =
            self.project.settings.unmatched_entries(self.inventory.sources().map(|file| file.path.as_str()));
        self.inventory
            .diagnostics
            .iter()
            .chain(&self.inventory.unlisted)
            .chain(&inputs.summary(self).warnings)
            .cloned()
            .chain(self.linked_folders())
            .chain(conflict)
            .chain(unmatched)
            .collect()
    }
}
