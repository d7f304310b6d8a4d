//! Updating pages in git's index, or in a commit of their own.

use super::Context;
use crate::git::Entry;
use crate::library::{Report, Snapshot};
use crate::page::parts::counted;
use crate::prelude::*;
use crate::source::Project;

const MESSAGE: &str = "Update the documentation pages";

/// Updates and stages the pages of what is staged.
pub fn update_staged(context: &Context, project: Project) -> Result<Report> {
    let index = project.git()?.commit_index();
    let entries = project.git()?.staged_in(&index)?;
    let Some(snapshot) = Snapshot::update(project, entries, context.uses_cache, &context.console)? else {
        return Ok(Report::default());
    };
    if !snapshot.changes.is_empty() {
        snapshot.workspace.project.git()?.stage(&index, &snapshot.changes)?;
        snapshot.copy_to_work_tree()?;
    }
    Ok(snapshot.report)
}

/// Updates the pages of `HEAD` in a new commit, so that they cannot block the next pull. None if git tracks no Library.
pub fn update_committed(context: &Context, project: Project) -> Result<Option<Report>> {
    let repo = project.git()?;
    if repo.git_dir.join("SQUASH_MSG").exists() {
        // A squash leaves its commit to the user.
        return update_staged(context, project).map(Some);
    }
    let (tracked, committed) = (repo.tracked()?, repo.files_at("HEAD")?);
    let staged: FxHashMap<&str, &Entry> = tracked.iter().map(|entry| (entry.path.as_str(), entry)).collect();
    let as_checked_out =
        |entry: &Entry| Entry { is_sparse: staged.get(&*entry.path).is_some_and(|it| it.is_sparse), ..entry.clone() };
    let entries = committed.iter().map(as_checked_out).collect();
    let Some(snapshot) = Snapshot::update(project, entries, context.uses_cache, &context.console)? else {
        return Ok(None);
    };
    let (repo, changes) = (snapshot.workspace.project.git()?, &snapshot.changes);
    if changes.is_empty() {
        return Ok(Some(snapshot.report));
    }
    let blobs: FxHashMap<&str, &String> = committed.iter().map(|entry| (entry.path.as_str(), &entry.blob)).collect();
    let is_staged = |path: &str| staged.get(path).map(|entry| &entry.blob) != blobs.get(path).copied();
    if let Some((path, _)) = changes.iter().find(|(path, _)| is_staged(path)) {
        bail!("{path}: has staged changes; commit them, and run `libdoc update`");
    }
    ensure!(!repo.pulls_only_fast_forward(), "a commit of the pages would keep the next pull from fast-forwarding");
    repo.commit(changes, MESSAGE)?;
    repo.stage(&repo.git_dir.join("index"), changes)?;
    snapshot.copy_to_work_tree()?;
    context.console.note(format_args!("committed {}, as libdoc.autoUpdate asks", counted(changes.len(), "page")));
    if let Some(key) = repo.missing_pull_setting() {
        repo.set_config(&key, "false")?;
        context
            .console
            .note(format_args!("set {key} to false, or git would refuse the next pull; true rebases instead"));
    }
    Ok(Some(snapshot.report))
}
