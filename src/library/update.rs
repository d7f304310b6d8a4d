//! `update`: rewrites the stale pages, and moves or removes the orphaned ones.

use crate::library::staleness::check::{Stale, Staleness};
use crate::library::writing::save::Saver;
use crate::library::{Policy, Report, Workspace};
use crate::prelude::*;

pub fn update(workspace: &Workspace, staleness: &Staleness, policy: Policy, is_dry_run: bool) -> Report {
    let stored = &workspace.stored;
    let saver = Saver::new(workspace, policy, is_dry_run).stamping(staleness.reviews.clone());
    if !is_dry_run {
        stored.remove_unfinished();
    }
    let refresh = |stale: &Stale| match &stale.fresh {
        Some(fresh) => saver.save(&stale.page, fresh, None),
        None => Report::of_page_kept(&stored.path_of(&stale.page), &stale.reasons.join(", ")),
    };
    let refreshed: Vec<Report> = staleness.stale.par_iter().map(refresh).collect();
    // Sequential, since orphans share the file of orphaned notes and may remove each other's folders.
    let orphans = staleness.orphans.iter().map(|orphan| match orphan.moved_to.as_ref().zip(orphan.fresh.as_ref()) {
        Some((page, fresh)) => saver.save(page, fresh, Some(&orphan.page)),
        None => saver.remove_orphan(&orphan.page),
    });
    refreshed.into_iter().chain(orphans).fold(Report::default(), Report::merge)
}
