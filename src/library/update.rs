//! `update`: rewrites the stale pages, and moves or removes the orphaned ones.

use super::save::Saver;
use super::survey::{Stale, Survey};
use super::{Policy, Report, Workspace};
use rayon::prelude::*;

pub fn update(workspace: &Workspace, survey: &Survey, policy: Policy, is_dry_run: bool) -> Report {
    let shelf = &workspace.shelf;
    let saver = Saver::new(workspace, policy, is_dry_run);
    if !is_dry_run {
        shelf.remove_unfinished();
    }
    let refresh = |stale: &Stale| match &stale.fresh {
        Some(fresh) => saver.save(&stale.page, fresh, None),
        None => Report::of_page_kept(&shelf.path_of(&stale.page), &stale.reasons.join(", ")),
    };
    let refreshed: Vec<Report> = survey.stale.par_iter().map(refresh).collect();
    // Sequential, since orphans share the file of orphaned notes and may remove each other's folders.
    let orphans = survey.orphans.iter().map(|orphan| match orphan.moved_to.as_ref().zip(orphan.fresh.as_ref()) {
        Some((page, fresh)) => saver.save(page, fresh, Some(&orphan.page)),
        None => saver.retire(&orphan.page),
    });
    refreshed.into_iter().chain(orphans).fold(Report::default(), Report::merge)
}
