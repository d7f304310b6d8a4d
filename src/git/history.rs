//! Queries on history. Any of them may find nothing in a shallow or partial clone.

use super::{Repo, command};
use crate::prelude::*;
use std::cell::RefCell;
use std::path::Path;

/// An old revision, a new one or else the index, and a file extension.
type Comparison = (String, Option<String>, String);

/// The new path of each renamed file. One comparison serves all the files of a package that was moved.
#[derive(Default)]
pub(super) struct Renames(RefCell<FxHashMap<Comparison, FxHashMap<String, String>>>);

fn blob_in(commit: &git2::Commit, path: &str) -> Option<git2::Oid> {
    Some(commit.tree().ok()?.get_path(Path::new(path)).ok()?.id())
}

impl Repo {
    /// The last commit that changed, added or removed `path`. None where a shallow clone's history ends too soon.
    pub fn last_change(&self, path: &str) -> Option<String> {
        self.last_change_up_to("HEAD", path)
    }

    /// The commits that changed `path`, latest first.
    pub fn changes_of(&self, path: &str) -> impl Iterator<Item = String> {
        successors(self.last_change(path), move |later| self.last_change_up_to(&format!("{later}^"), path))
    }

    /// The committed versions of `path`, latest first.
    pub fn versions_of(&self, path: &str) -> impl Iterator<Item = Vec<u8>> {
        self.changes_of(path).map_while(move |commit| self.file_at(&commit, path))
    }

    /// The latest revision that holds `path`.
    pub fn last_revision_with(&self, path: &str) -> Option<String> {
        match self.file_at("HEAD", path) {
            Some(_) => Some("HEAD".to_owned()),
            None => Some(format!("{}^", self.last_change(path)?)),
        }
    }

    fn last_change_up_to(&self, revision: &str, path: &str) -> Option<String> {
        let path = format!("{}{path}", self.prefix);
        let id = match &self.library {
            Some(repo) => {
                let mut commit = repo.revparse_single(revision).ok()?.peel_to_commit().ok()?;
                let blob = blob_in(&commit, &path);
                while let Some(same) = commit.parents().find(|parent| blob_in(parent, &path) == blob) {
                    commit = same;
                }
                (blob.is_some() || commit.parent_count() > 0).then(|| commit.id().to_string())?
            }
            None => command::text(&self.work_tree, &["rev-list", "-1", revision, "--", &path]).ok()?,
        };
        let cut_off = std::fs::read_to_string(self.common_dir.join("shallow")).unwrap_or_default();
        (!id.is_empty() && !cut_off.lines().any(|boundary| boundary == id)).then_some(id)
    }

    /// The content of `path` in a revision.
    pub fn file_at(&self, revision: &str, path: &str) -> Option<Vec<u8>> {
        let name = format!("{revision}:{}{path}", self.prefix);
        match &self.library {
            Some(repo) => Some(repo.revparse_single(&name).ok()?.peel_to_blob().ok()?.content().to_vec()),
            None => command::output(&self.work_tree, &["cat-file", "blob", &name], None).ok(),
        }
    }

    /// Follows git's rename detection from `gone`, through successive renames, to one of `candidates`.
    pub fn renamed_to(&self, gone: &str, candidates: &[&str]) -> Option<String> {
        if self.file_at("HEAD", gone).is_some() {
            return self.rename_between("HEAD", None, gone).filter(|path| candidates.contains(&path.as_str()));
        }
        let mut path = gone.to_owned();
        for _ in 0..8 {
            let commit = self.last_change(&path)?;
            path = self.rename_between(&format!("{commit}^"), Some(&commit), &path)?;
            if candidates.contains(&path.as_str()) {
                return Some(path);
            }
        }
        None
    }

    /// The new path of `gone` in `new`, or in the index.
    fn rename_between(&self, old: &str, new: Option<&str>, gone: &str) -> Option<String> {
        let (mut known, extension) = (self.renames.0.borrow_mut(), paths::extension(gone));
        let renames = known
            .entry((old.to_owned(), new.map(str::to_owned), extension.to_owned()))
            .or_insert_with(|| self.find_renames(old, new, extension).unwrap_or_default());
        renames.get(&format!("{}{gone}", self.prefix))?.strip_prefix(&self.prefix).map(str::to_owned)
    }

    /// Compares only one file type, as other blobs may be missing.
    fn find_renames(&self, old: &str, new: Option<&str>, extension: &str) -> Option<FxHashMap<String, String>> {
        let same_type = format!("*.{extension}");
        let by_library = self.library.as_ref().and_then(|repo| {
            let tree = |revision: &str| repo.revparse_single(revision).ok()?.peel_to_tree().ok();
            let mut options = git2::DiffOptions::new();
            options.pathspec(&same_type);
            let mut diff = match new {
                Some(new) => repo.diff_tree_to_tree(Some(&tree(old)?), Some(&tree(new)?), Some(&mut options)).ok()?,
                None => repo.diff_tree_to_index(Some(&tree(old)?), None, Some(&mut options)).ok()?,
            };
            diff.find_similar(Some(git2::DiffFindOptions::new().renames(true).rename_limit(5000))).ok()?;
            let renames = diff.deltas().filter(|delta| delta.status() == git2::Delta::Renamed);
            let path = |file: git2::DiffFile| Some(String::from_utf8_lossy(file.path_bytes()?).into_owned());
            renames.map(|delta| path(delta.old_file()).zip(path(delta.new_file()))).collect()
        });
        let by_command = || {
            let (program, sides) = new.map_or(("diff-index", ["--cached", old]), |new| ("diff-tree", [old, new]));
            let args = [program, "-r", "-M", "--diff-filter=R", "--name-status", "-z", sides[0], sides[1]];
            let listing = command::text(&self.work_tree, &args).ok()?;
            Some(listing.split('\0').tuples().map(|(_, from, to)| (from.to_owned(), to.to_owned())).collect())
        };
        by_library.or_else(by_command)
    }

    /// The paths under the root that differ between two commits. Without `new`, in the work tree, untracked ones too.
    pub fn changed_paths(&self, old: &str, new: Option<&str>) -> Result<BTreeSet<String>> {
        let options = ["diff", "--name-only", "--no-renames", "--no-ext-diff", "--no-relative", "-z", old];
        let mut listing = command::output(&self.work_tree, &chain!(options, new, ["--"]).collect_vec(), None)?;
        if new.is_none() {
            listing.extend(command::output(
                &self.work_tree,
                &["ls-files", "--others", "--exclude-standard", "-z"],
                None,
            )?);
        }
        let listing = String::from_utf8_lossy(&listing);
        Ok(listing
            .split_terminator('\0')
            .filter_map(|path| path.strip_prefix(&self.prefix))
            .map(str::to_owned)
            .collect())
    }

    /// The best common ancestor of two commits.
    pub fn merge_base(&self, a: &str, b: &str) -> Option<String> {
        match &self.library {
            Some(repo) => Some(repo.merge_base(a.parse().ok()?, b.parse().ok()?).ok()?.to_string()),
            None => command::text(&self.work_tree, &["merge-base", a, b]).ok(),
        }
    }
}
