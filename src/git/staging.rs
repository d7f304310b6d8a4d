//! Reading and changing an index, and committing without touching the work tree.

use super::{Entry, Repo, command};
use crate::prelude::*;
use std::path::{Path, PathBuf};

/// A new content for a path under the root, as the file that holds it. None removes the path.
pub type Change = (String, Option<PathBuf>);

impl Repo {
    /// The index that the commit under way is made from. `git commit -a` and `git commit FILE` each use one of their own.
    pub fn commit_index(&self) -> PathBuf {
        let given = std::env::var_os("GIT_INDEX_FILE").map(|path| paths::real_path(&self.work_tree.join(path)));
        given.filter(|path| path.starts_with(paths::real_path(&self.git_dir))).unwrap_or(self.git_dir.join("index"))
    }

    pub fn staged_in(&self, index: &Path) -> Result<Vec<Entry>> {
        Ok(self.listed(&command::with_index(&self.work_tree, index, &["ls-files", "--stage", "-t", "-z"], None)?))
    }

    pub fn stage(&self, index: &Path, changes: &[Change]) -> Result<()> {
        let mut records = String::new();
        let files: String = changes.iter().flat_map(|(_, file)| file).map(|it| format!("{}\n", it.display())).collect();
        let args = ["hash-object", "-w", "--no-filters", "--stdin-paths"];
        let blobs = String::from_utf8(command::output(&self.work_tree, &args, Some(files.as_bytes()))?)?;
        let (mut blobs, absent) =
            (blobs.lines(), "0".repeat(command::text(&self.work_tree, &["hash-object", "--stdin"])?.len()));
        for (path, file) in changes {
            let (mode, blob) =
                file.as_ref().and_then(|_| blobs.next()).map_or(("0", &*absent), |blob| ("100644", blob));
            records += &format!("{mode} {blob}\t{}{path}\0", self.prefix);
        }
        // During `git commit FILE`, the index that remains afterwards is a second file.
        let remaining = self.git_dir.join("index.lock");
        let is_partial = index.file_name().is_some_and(|name| name.to_string_lossy().starts_with("next-index"));
        for index in once(index).chain(is_partial.then_some(&*remaining)) {
            command::with_index(
                &self.work_tree,
                index,
                &["update-index", "-z", "--index-info"],
                Some(records.as_bytes()),
            )?;
        }
        Ok(())
    }

    /// Commits `changes` alone on top of `HEAD`, whatever else is staged. No hook of a commit runs.
    pub fn commit(&self, changes: &[Change], message: &str) -> Result<()> {
        let (folder, head) = (tempfile::tempdir_in(&self.git_dir)?, self.commit_id("HEAD")?);
        let index = folder.path().join("index");
        command::with_index(&self.work_tree, &index, &["read-tree", &head], None)?;
        self.stage(&index, changes)?;
        let tree = String::from_utf8(command::with_index(&self.work_tree, &index, &["write-tree"], None)?)?;
        let signing = if self.config_flag("commit.gpgSign") { "--gpg-sign" } else { "--no-gpg-sign" };
        let commit =
            command::text(&self.work_tree, &["commit-tree", signing, "-p", &head, "-m", message, tree.trim()])?;
        let reason = format!("libdoc: {message}");
        command::text(&self.work_tree, &["update-ref", "-m", &reason, "HEAD", &commit, &head]).map(drop)
    }

    /// Whether pulls must fast-forward, which a local commit prevents.
    pub fn pulls_only_fast_forward(&self) -> bool {
        self.config_text("pull.ff").is_some_and(|value| value == "only")
            || std::env::var("GIT_REFLOG_ACTION").is_ok_and(|action| action.contains("--ff-only"))
    }

    /// The setting that this branch lacks for `git pull` to accept local commits. None if git knows what to do with them.
    pub fn missing_pull_setting(&self) -> Option<String> {
        let branch = command::text(&self.work_tree, &["symbolic-ref", "--quiet", "--short", "HEAD"]).ok()?;
        self.config_text(&format!("branch.{branch}.merge"))?;
        let key = format!("branch.{branch}.rebase");
        ["pull.rebase", "pull.ff", &key].iter().all(|key| self.config_text(key).is_none()).then_some(key)
    }
}
