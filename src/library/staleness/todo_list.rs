//! `docs-to-update.txt` in the git directory: the sources with stale pages, relative to the top of the work tree.

use crate::library::{Outcome, Report, Workspace};
use crate::prelude::*;
use crate::settings;
use crate::source::Project;

const FILE_NAME: &str = "docs-to-update.txt";

/// Replaces the lines of this project's root with `sources`, and keeps those of other roots.
pub fn rewrite<'s>(project: &Project, sources: impl Iterator<Item = &'s str>) -> std::io::Result<()> {
    let Some(repo) = &project.repo else { return Ok(()) };
    let path = repo.git_dir.join(FILE_NAME);
    let old = String::from_utf8_lossy(&crate::store::read_if_present(&path)?.unwrap_or_default()).into_owned();
    let is_ours = |line: &str| {
        let root =
            paths::ancestors(line).find(|folder| repo.work_tree.join(folder).join(settings::FILE_NAME).is_file());
        root.unwrap_or_default() == repo.prefix.trim_end_matches('/')
    };
    let kept = old.lines().filter(|line| !is_ours(line) && repo.work_tree.join(line).exists()).map(str::to_owned);
    let lines: BTreeSet<String> = kept.chain(sources.map(|source| format!("{}{source}", repo.prefix))).collect();
    let new: String = lines.into_iter().map(|line| line + "\n").collect();
    match new.as_str() {
        "" if path.exists() => std::fs::remove_file(path),
        same if same == old => Ok(()),
        _ => crate::store::write_atomically(&path, new.as_bytes()),
    }
}

/// Removes the sources whose pages are now fresh. Errors are ignored, since the next `stale` rewrites the list.
pub fn remove_fresh(workspace: &Workspace, report: &Report) {
    let (project, stored) = (&workspace.project, &workspace.stored);
    let Some(repo) = project.repo.as_ref().filter(|_| stored.shown == project.settings.output) else { return };
    let fresh: BTreeSet<&String> =
        [Outcome::Written, Outcome::Unchanged].iter().flat_map(|outcome| report.pages(outcome)).collect();
    let old = std::fs::read_to_string(repo.git_dir.join(FILE_NAME)).unwrap_or_default();
    let sources = old.lines().filter_map(|line| line.strip_prefix(&repo.prefix));
    let _ =
        rewrite(project, sources.filter(|source| !fresh.contains(&stored.path_of(&crate::catalog::page_of(source)))));
}
