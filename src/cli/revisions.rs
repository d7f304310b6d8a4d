//! The two versions that `diff` and `impact` compare.

use crate::facts::Codebase;
use crate::library::Workspace;
use crate::prelude::*;
use std::sync::Arc;

pub struct Revisions {
    /// As typed. None for the working tree.
    pub names: (String, Option<String>),
    pub old: String,
    pub new: Option<String>,
}

impl Revisions {
    /// Reads `OLD..NEW` or `OLD...NEW`. Without NEW, it is the working tree if `ends_in_work_tree`, and else `HEAD`.
    pub fn parse(workspace: &Workspace, range: &str, ends_in_work_tree: bool) -> Result<Revisions> {
        let repo = workspace.project.git()?;
        let (from, to) = range.split_once("...").or(range.split_once("..")).unwrap_or((range, ""));
        let is_work_tree = ends_in_work_tree && to.is_empty();
        let [from, to] = [from, to].map(|revision| if revision.is_empty() { "HEAD" } else { revision });
        let (mut old, new) = (repo.commit_id(from)?, repo.commit_id(to)?);
        if range.contains("...") {
            old = repo.merge_base(&old, &new).with_context(|| {
                format!("{from} and {to} have no common ancestor here; in a shallow clone, fetch more history")
            })?;
        }
        Ok(Revisions {
            names: (from.to_owned(), (!is_work_tree).then(|| to.to_owned())),
            old,
            new: (!is_work_tree).then_some(new),
        })
    }

    /// In the working tree, untracked files count too.
    pub fn read(&self, workspace: &Workspace) -> Result<[Arc<Codebase>; 2]> {
        let new = self.new.as_ref().map_or_else(|| Ok(workspace.codebase(|_| true)), |it| workspace.codebase_at(it))?;
        Ok([workspace.codebase_at(&self.old)?, new])
    }
}
