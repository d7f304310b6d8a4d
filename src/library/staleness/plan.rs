//! Plans which pages an update removes, moves and creates.

use crate::catalog::{CONFIG_REFERENCE, PageSet, README, guides_above, is_guide, is_reference, source_of};
use crate::library::staleness::moves;
use crate::library::unreadable::{first_relied_on, reason};
use crate::library::writing::save::Saver;
use crate::library::{Inputs, Policy, Workspace};
use crate::prelude::*;
use crate::settings::Coverage;

pub struct Plan {
    /// Generated pages whose subject is gone.
    pub orphaned: BTreeSet<String>,
    /// The new page for each orphaned page whose source moved.
    pub moved: BTreeMap<String, String>,
    /// Pages whose source moved but is unreadable at its new path, each with the reason.
    pub blocked_moves: Vec<(String, String)>,
    /// Pages to be written for the first time.
    pub new: Vec<String>,
    /// Sources that `--all` covers and that have no page.
    pub undocumented: Vec<String>,
    pub afterwards: PageSet,
}

impl Plan {
    pub fn new(workspace: &Workspace, inputs: &Inputs, policy: Policy) -> Plan {
        let (summary, stored) = (inputs.summary(workspace), &workspace.stored);
        let saver = Saver::new(workspace, policy, true);
        let covers_all = workspace.project.settings.coverage == Coverage::All;
        let file_of = |page: &str| source_of(page).map(|source| summary.sources.get(source));
        let has_subject = |page: &str| match file_of(page) {
            // Under full coverage, the page of an emptied file is removed as if the file were deleted.
            Some(Some(file)) => {
                !covers_all
                    || file.is_worth_a_page
                    || stored.pages[page].source_hash().is_none_or(|hash| file.hashes.contains(&hash))
            }
            Some(None) => false,
            None if is_guide(page) || summary.overviews.iter().any(|other| other == page) => true,
            // Keep a reference or report whose inputs may be only temporarily unreadable.
            None => {
                let rests_on = |faults| first_relied_on(stored, page, faults).is_some();
                !inputs.unfetched.is_empty() || rests_on(&summary.warnings) || rests_on(&inputs.unreadable.0)
            }
        };
        let orphans = stored.pages.iter().filter(|(page, stored)| !has_subject(page) && stored.marker().is_some());
        let mut orphaned: Vec<&str> = orphans.map(|(page, _)| page.as_str()).collect();
        let find_moves = || moves::find_moves(workspace, &inputs.codebase(workspace).index, &orphaned);
        let mut moved = if orphaned.is_empty() { BTreeMap::new() } else { find_moves() };
        let blocked =
            moved.iter().filter_map(|(from, to)| Some((from.clone(), reason(inputs.unreadable.source_of(to)?))));
        let blocked_moves: Vec<(String, String)> = blocked.collect();
        for (page, _) in &blocked_moves {
            moved.remove(page);
            orphaned.retain(|other| other != page);
        }
        moved.retain(|from, to| {
            !covers_all
                || file_of(to).flatten().is_some_and(|source| source.deserves_page)
                || stored.pages[from].has_human_text()
        });
        let mut afterwards = stored.page_set();
        for page in &orphaned {
            afterwards.generated.remove(*page);
            let moved_to = moved.get(*page).filter(|to| saver.may_replace(page) && saver.may_replace(to));
            afterwards.generated.extend(moved_to.cloned());
        }
        let is_new = |page: &String| !stored.pages.contains_key(page) && !moved.values().contains(page);
        let mut new = summary.deserved_pages().filter(is_new).collect_vec();
        let undocumented = new.iter().filter_map(|page| source_of(page)).map(str::to_owned).collect();
        // The parts of a split reference come with it.
        let has_reference = afterwards.generated.contains(CONFIG_REFERENCE);
        new.retain(|page| {
            (covers_all || (has_reference && is_reference(page))) && inputs.unreadable.source_of(page).is_none()
        });
        afterwards.generated.extend(new.iter().cloned());
        if policy != Policy::LeaveAlone {
            let is_taken_over =
                |page: &String| source_of(page).is_some() && has_subject(page) && saver.may_replace(page);
            afterwards.generated.extend(afterwards.foreign.extract_if(.., is_taken_over));
        }
        let orphaned = orphaned.into_iter().map(str::to_owned).collect();
        let mut plan = Plan { orphaned, moved, blocked_moves, new, undocumented, afterwards };
        plan.plan_guides(workspace, inputs, &saver, covers_all);
        plan.move_guides(workspace);
        plan
    }

    /// Adds a folder's guide with its first page, and removes it with the last.
    fn plan_guides(&mut self, workspace: &Workspace, inputs: &Inputs, saver: &Saver, covers_all: bool) {
        let (stored, pages) = (&workspace.stored.pages, &mut self.afterwards);
        let of_sources = |page: &&String| source_of(page).is_some();
        let kept_orphans = self.orphaned.iter().filter(|page| !saver.may_replace(page));
        let remaining = chain!(&pages.generated, &pages.foreign, kept_orphans).filter(of_sources);
        let needed: BTreeSet<String> = remaining.flat_map(|page| guides_above(page)).collect();
        let arriving =
            pages.generated.iter().filter(of_sources).filter(|page| covers_all || !stored.contains_key(*page));
        let arriving: BTreeSet<String> =
            arriving.flat_map(|page| guides_above(page)).filter(|guide| !stored.contains_key(guide)).collect();
        let is_idle = |page: &String| {
            is_guide(page)
                && !needed.contains(page)
                && stored[page].marker().is_some()
                && first_relied_on(&workspace.stored, page, &inputs.unreadable.0).is_none()
        };
        self.orphaned.extend(pages.generated.extract_if(.., is_idle));
        pages.generated.extend(arriving.iter().cloned());
        self.new.extend(arriving);
    }

    /// Moves the notes on a folder's guide along with the folder.
    fn move_guides(&mut self, workspace: &Workspace) {
        for folders in moves::folder_moves(&self.moved) {
            let [from, to] = [folders.0, folders.1].map(|folder| paths::join(&folder, README));
            let has_notes = self.orphaned.contains(&from) && workspace.stored.pages[&from].has_human_text();
            if has_notes && self.afterwards.generated.contains(&to) {
                self.moved.insert(from, to);
            }
        }
    }
}
