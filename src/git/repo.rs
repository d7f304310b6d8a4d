//! Opening a repository, and reading its index, commits and settings.

use super::command;
use crate::prelude::*;
use std::path::{Path, PathBuf};

/// A file in the index or in a commit.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Relative to the root.
    pub path: String,
    pub blob: String,
    pub is_link: bool,
    /// Left out of the work tree by a sparse checkout.
    pub is_sparse: bool,
    /// The merge stage: 2 for ours, 3 for theirs, and 0 without a conflict.
    pub stage: u8,
}

pub struct Repo {
    pub(super) library: Option<git2::Repository>,
    pub work_tree: PathBuf,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
    /// The root's path in the work tree: empty, or ending in `/`.
    pub prefix: String,
    pub(super) renames: super::history::Renames,
}

const LINK_MODE: u32 = 0o120000;

fn is_file_mode(mode: u32) -> bool {
    mode == LINK_MODE || mode & 0o170000 == 0o100000
}

/// The nearest folder, at or above `folder`, that holds `.git`.
pub fn work_tree_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|path| path.join(".git").symlink_metadata().is_ok())
}

/// Whether `.git` is a folder that only marks a root, or only holds hooks, as in some container images.
fn is_placeholder(dot_git: &Path) -> bool {
    let lacks = |name: &str| dot_git.join(name).try_exists().is_ok_and(|exists| !exists);
    dot_git.is_dir() && ["HEAD", "index", "objects"].into_iter().all(lacks)
}

/// Asks `git rev-parse` for the git directory and the common directory.
fn folders_by_command(work_tree: &Path, is_foreign: bool) -> Result<[PathBuf; 2]> {
    let top = work_tree.display().to_string();
    let answer = command::text(work_tree, &["rev-parse", "--git-dir", "--git-common-dir"]);
    match answer.as_deref().map(|lines| lines.split_once('\n')) {
        Ok(Some((git_dir, common_dir))) => Ok([git_dir, common_dir].map(|path| work_tree.join(path))),
        _ if is_foreign => bail!(
            "{top}: git refuses this repository, since another user owns it; if you trust it, run: \
             git config --global --add safe.directory {}",
            shlex::try_quote(&top)?
        ),
        other => bail!(
            "{top}: git cannot open this repository ({}); repair it, or remove `.git` to have the folder read without git",
            other.err().map(|error| format!("{error:#}")).unwrap_or_default()
        ),
    }
}

impl Repo {
    /// The repository whose work tree contains `root`. It is an error if git refuses to open it: without the index, a
    /// source outside a sparse checkout would look deleted.
    pub fn discover(root: &Path) -> Result<Option<Repo>> {
        let Some(work_tree) = work_tree_of(root).filter(|top| !is_placeholder(&top.join(".git"))) else {
            return Ok(None);
        };
        let (library, git_dir, common_dir) = match git2::Repository::open(work_tree) {
            Ok(repo) if !repo.is_bare() => {
                let (git_dir, common_dir) = (repo.path().to_owned(), repo.commondir().to_owned());
                (Some(repo), git_dir, common_dir)
            }
            opened => {
                let is_foreign = opened.is_err_and(|error| error.code() == git2::ErrorCode::Owner);
                let [git_dir, common_dir] = folders_by_command(work_tree, is_foreign)?;
                (None, git_dir, common_dir)
            }
        };
        let prefix = root.strip_prefix(work_tree)?.iter().map(|part| format!("{}/", part.to_string_lossy())).collect();
        Ok(Some(Repo {
            library,
            work_tree: work_tree.to_owned(),
            git_dir,
            common_dir,
            prefix,
            renames: Default::default(),
        }))
    }

    fn entry(&self, path: &[u8], mode: u32, blob: impl FnOnce() -> String) -> Option<Entry> {
        let path = std::str::from_utf8(path).ok()?.strip_prefix(&self.prefix).filter(|_| is_file_mode(mode))?;
        Some(Entry { path: path.to_owned(), blob: blob(), is_link: mode == LINK_MODE, is_sparse: false, stage: 0 })
    }

    /// The files under the root that git tracks.
    pub fn tracked(&self) -> Result<Vec<Entry>> {
        if let Some(index) = self.library.as_ref().and_then(|repo| repo.index().ok()) {
            let entries = index.iter().filter_map(|staged| {
                let is_sparse = staged.flags_extended & git2::IndexEntryExtendedFlag::SKIP_WORKTREE.bits() != 0;
                let entry = self.entry(&staged.path, staged.mode, || staged.id.to_string())?;
                Some(Entry { is_sparse, stage: (staged.flags >> 12 & 3) as u8, ..entry })
            });
            return Ok(entries.collect());
        }
        Ok(self.listed(&command::output(&self.work_tree, &["ls-files", "--stage", "-t", "-z"], None)?))
    }

    /// The entries in the output of `git ls-files --stage -t -z`.
    pub(super) fn listed(&self, listing: &[u8]) -> Vec<Entry> {
        let entries = command::records(listing).filter_map(|(fields, path)| {
            let [tag, mode, blob, stage] = fields[..] else { return None };
            let entry = self.entry(path, u32::from_str_radix(mode, 8).ok()?, || blob.to_owned())?;
            Some(Entry { is_sparse: tag == "S", stage: stage.parse().ok()?, ..entry })
        });
        entries.collect()
    }

    /// The id of the commit that `revision` names.
    pub fn commit_id(&self, revision: &str) -> Result<String> {
        let commit = self.library.as_ref().and_then(|repo| repo.revparse_single(revision).ok()?.peel_to_commit().ok());
        let peeled = format!("{revision}^{{commit}}");
        let by_command =
            || command::text(&self.work_tree, &["rev-parse", "--verify", "--quiet", "--end-of-options", &peeled]).ok();
        let id = commit.map(|commit| commit.id().to_string()).or_else(by_command);
        id.with_context(|| {
            format!(
                "`{revision}` is no commit in this repository; correct the name, or in a shallow clone fetch it first"
            )
        })
    }

    /// The files under the root in a commit.
    pub fn files_at(&self, commit: &str) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        let by_library = self.library.as_ref().and_then(|repo| {
            let tree = repo.revparse_single(commit).ok()?.peel_to_tree().ok()?;
            let visit = |folder: &str, entry: &git2::TreeEntry| {
                let path = [folder.as_bytes(), entry.name_bytes()].concat();
                entries.extend(self.entry(&path, entry.filemode() as u32, || entry.id().to_string()));
                git2::TreeWalkResult::Ok
            };
            tree.walk(git2::TreeWalkMode::PreOrder, visit).ok()
        });
        if by_library.is_some() {
            return Ok(entries);
        }
        let listing = command::output(&self.work_tree, &["ls-tree", "-r", "-z", commit], None)?;
        let entries = command::records(&listing).filter_map(|(fields, path)| {
            let [mode, _, blob] = fields[..] else { return None };
            self.entry(path, u32::from_str_radix(mode, 8).ok()?, || blob.to_owned())
        });
        Ok(entries.collect())
    }

    /// The content of each blob, or None for one that a partial clone has not fetched.
    pub fn read_blobs(&self, ids: &[&str]) -> Vec<Option<Vec<u8>>> {
        match &self.library {
            Some(repo) => {
                ids.iter().map(|id| Some(repo.find_blob(id.parse().ok()?).ok()?.content().to_vec())).collect()
            }
            None => command::read_blobs(&self.work_tree, ids),
        }
    }

    pub fn read_blob(&self, id: &str) -> Option<Vec<u8>> {
        self.read_blobs(&[id]).pop().flatten()
    }

    /// A path from git's configuration, with `~` expanded. Falls back to git2 if there is no `git` command.
    pub fn config_path(&self, key: &str) -> Result<Option<PathBuf>> {
        match (command::setting(&self.work_tree, "--type=path", key), &self.library) {
            (Err(error), Some(repo)) if error.is::<std::io::Error>() => Ok(repo.config()?.get_path(key).ok()),
            (answer, _) => Ok(answer?.map(PathBuf::from)),
        }
    }

    pub fn config_text(&self, key: &str) -> Option<String> {
        command::setting(&self.work_tree, "--no-type", key).ok().flatten()
    }

    /// Sets a key for this clone. Falls back to git2 if there is no `git` command.
    pub fn set_config(&self, key: &str, value: &str) -> Result<()> {
        match (command::text(&self.work_tree, &["config", "--local", "--replace-all", key, value]), &self.library) {
            (Err(error), Some(repo)) if error.is::<std::io::Error>() => Ok(repo.config()?.set_str(key, value)?),
            (answer, _) => answer.map(drop),
        }
    }

    pub fn config_flag(&self, key: &str) -> bool {
        command::setting(&self.work_tree, "--type=bool", key).is_ok_and(|value| value.as_deref() == Some("true"))
    }
}
