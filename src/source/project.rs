//! The root of a project.

use crate::git::Repo;
use crate::prelude::*;
use crate::settings::{self, PathFilter, Settings};
use std::path::{Path, PathBuf};

/// A root with its settings and repository.
pub struct Project {
    pub root: PathBuf,
    pub working_dir: PathBuf,
    pub settings: Settings,
    pub filter: PathFilter,
    pub repo: Option<Repo>,
}

impl Project {
    /// The path from the root of an absolute path. None if it is outside the root.
    pub fn path_of(&self, absolute: &Path) -> Option<String> {
        paths::to_slashes(absolute.strip_prefix(&self.root).ok()?)
    }

    /// A path from the root, as the user would type it in the working directory.
    pub fn as_typed(&self, path: &str) -> String {
        paths::relative(&self.path_of(&self.working_dir).unwrap_or_default(), path)
    }

    /// Opens the nearest root at or above `working_dir`.
    pub fn open(working_dir: &Path) -> Result<Project> {
        let working_dir = paths::real_folder(working_dir)?;
        let root = working_dir.ancestors().find(|folder| is_root(folder)).unwrap_or(&working_dir).to_owned();
        let settings = Settings::load(&root)?;
        Ok(Project { filter: settings.filter()?, repo: Repo::discover(&root)?, root, working_dir, settings })
    }

    pub fn git(&self) -> Result<&Repo> {
        let root = self.root.display();
        self.repo.as_ref().with_context(|| format!("{root}: is not in a git repository, which this command needs"))
    }

    /// Whether `path`, or its nearest existing ancestor, is inside the root once symbolic links are resolved.
    pub fn holds(&self, path: &Path) -> bool {
        let existing = path.ancestors().find(|path| path.symlink_metadata().is_ok());
        existing.and_then(|path| path.canonicalize().ok()).is_some_and(|real| real.starts_with(&self.root))
    }
}

fn is_root(folder: &Path) -> bool {
    folder.join(settings::FILE_NAME).is_file() || folder.join(".git").symlink_metadata().is_ok()
}
