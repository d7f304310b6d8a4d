//! `generate`: writes the pages asked for, and mends links to them in pages that were fresh.

use super::compose::Fresh;
use super::ledger::print_changed;
use super::press::Press;
use super::save::Saver;
use super::{Condition, Inputs, Outcome, Policy, Report, Stored, Workspace, source_of};
use crate::page::{PageSet, guides, page_of};
use crate::source::{Target, paths};
use anyhow::{Result, bail};
use rayon::prelude::*;
use std::collections::BTreeSet;

pub struct Request {
    pub targets: Vec<Target>,
    pub is_all: bool,
    pub overviews: Vec<String>,
    pub with: Vec<String>,
    pub without: Vec<String>,
    pub policy: Policy,
}

impl Request {
    pub fn of(targets: Vec<Target>, policy: Policy) -> Request {
        Request { targets, is_all: false, overviews: Vec::new(), with: Vec::new(), without: Vec::new(), policy }
    }

    fn check(&self, workspace: &Workspace) -> Result<()> {
        let counts = |path: &str| self.targets.iter().any(|target| target.path == path) || workspace.has_page(path);
        if let Some(path) = self
            .with
            .iter()
            .find(|path| workspace.inventory.get(path).is_some_and(|file| file.is_untracked) && !counts(path))
        {
            bail!("{path}: is untracked, and pages never depend on such a file; `git add` it first");
        } else if let ([only], [other]) = (&self.targets[..], &self.with[..])
            && only.path == *other
        {
            bail!("{other}: is the target itself; give --with another module");
        }
        Ok(())
    }
}

pub struct Generation<'w> {
    workspace: &'w Workspace<'w>,
    request: &'w Request,
    pub inputs: Inputs,
    pub pages: BTreeSet<String>,
    /// Those that lead to the pages.
    guides: BTreeSet<String>,
    saver: Saver<'w>,
}

impl<'w> Generation<'w> {
    pub fn new(workspace: &'w Workspace<'w>, request: &'w Request) -> Result<Self> {
        request.check(workspace)?;
        let asked: BTreeSet<&str> = request.targets.iter().map(|target| target.path.as_str()).collect();
        let inputs = workspace.inputs(|path| asked.contains(path));
        let summary = inputs.summary(workspace);
        let is_wanted = |target: &&Target| {
            target.is_named || summary.sources.get(&target.path).is_some_and(|it| it.is_worth_a_page)
        };
        let mut pages: BTreeSet<String> =
            request.targets.iter().filter(is_wanted).map(|target| page_of(&target.path)).collect();
        pages.extend(request.overviews.iter().cloned());
        if request.is_all {
            pages.extend(summary.deserved_pages());
        }
        pages.retain(|page| workspace.shelf.pages.contains_key(page) || inputs.unreadable.source_of(page).is_none());
        let saver = Saver::new(workspace, request.policy, false);
        let above = pages.iter().filter(|page| source_of(page).is_some() && saver.may_replace(page));
        let mut guides: BTreeSet<String> = above.flat_map(|page| guides::guides_above(page)).collect();
        // Nobody asked for these by name, so a README of one's own is kept without complaint.
        let cautious = Saver::new(workspace, if request.is_all { request.policy } else { Policy::LeaveAlone }, true);
        guides.retain(|guide| cautious.may_replace(guide) && inputs.unfetched.is_empty());
        Ok(Generation { workspace, request, inputs, pages, guides, saver })
    }

    fn paired(&self, page: &str) -> Vec<String> {
        let kept =
            self.saver.shelf.pages.get(page).and_then(Stored::marker).map(|marker| marker.paired).unwrap_or_default();
        kept.into_iter()
            .chain(self.request.with.iter().cloned())
            .filter(|path| !self.request.without.contains(path))
            .collect()
    }

    fn pages_afterwards(&self) -> PageSet {
        let mut set = self.saver.shelf.page_set();
        for page in self
            .pages
            .iter()
            .chain(&self.guides)
            .filter(|page| !set.generated.contains(*page) && self.saver.may_replace(page))
            .collect::<Vec<_>>()
        {
            set.foreign.remove(page);
            set.generated.insert(page.clone());
        }
        set
    }

    pub fn press(&self) -> Press<'_> {
        Press::new(self.workspace, self.inputs.index(self.workspace), self.pages_afterwards())
    }

    /// The pages as text. Nothing is written.
    pub fn preview(&self) -> Result<Vec<String>> {
        let press = self.press();
        let preview =
            |page: &String| Ok(press.print(page, &self.paired(page))?.map(|fresh| self.saver.preview(page, &fresh)));
        self.pages.iter().filter_map(|page| preview(page).transpose()).collect()
    }

    pub fn write(&self) -> Result<Report> {
        let (saver, afterwards) = (&self.saver, self.pages_afterwards());
        saver.shelf.remove_unfinished();
        let is_fetched = |page: &&String| !self.inputs.unfetched.iter().any(|path| source_of(page) == Some(path));
        let orders =
            self.pages.iter().chain(&self.guides).filter(is_fetched).map(|page| (page, self.paired(page))).collect();
        let unreadable = &self.inputs.unreadable;
        let save = |_: &Press, page: &String, fresh: Fresh| match unreadable.obstacle(saver.shelf, page, &fresh) {
            Some(reason) => Report::of_page_kept(&saver.shelf.path_of(page), &reason),
            None => saver.save(page, &fresh, None),
        };
        let (reports, unchanged) = print_changed(self.workspace, &self.inputs, &afterwards, orders, save)?;
        let mut report = reports.into_iter().fold(Report::default(), Report::merge);
        report.outcomes.extend(unchanged.into_iter().map(|page| (saver.shelf.path_of(page), Outcome::Unchanged)));
        report.outcomes.retain(|(page, outcome)| {
            *outcome != Outcome::Unchanged || !guides::is_guide(paths::below(&saver.shelf.shown, page).unwrap_or(page))
        });
        report.outcomes.sort_by_cached_key(|(page, _)| (source_of(page).is_none(), page.clone()));
        let report = self.mend_links(&afterwards)?.into_iter().fold(report, Report::merge);
        super::todo_list::strike(self.workspace, &report);
        Ok(report)
    }

    /// Rewrites the other pages that were fresh and that the new pages make stale.
    fn mend_links(&self, afterwards: &PageSet) -> Result<Vec<Report>> {
        let (workspace, saver) = (self.workspace, &self.saver);
        let before = workspace.shelf.page_set();
        let added: Vec<&String> = afterwards.generated.difference(&before.generated).collect();
        let others: Vec<(&String, &Stored)> = workspace
            .shelf
            .pages
            .iter()
            .filter(|(page, _)| !self.pages.contains(*page) && !self.guides.contains(*page))
            .collect();
        if added.is_empty() || others.is_empty() {
            return Ok(Vec::new());
        }
        // An untracked source starts to count once it has a page, so the index before was another.
        let was_left_out = |page: &&String| {
            source_of(page).and_then(|source| workspace.inventory.get(source)).is_some_and(|file| file.is_untracked)
        };
        let earlier_index = added.iter().any(was_left_out).then(|| workspace.index(|_| false));
        let press = self.press();
        let earlier = Press::new(workspace, earlier_index.as_ref().unwrap_or(press.catalog.index), before.clone());
        let names: Option<Vec<String>> = added
            .iter()
            .filter(|page| !guides::is_guide(page))
            .map(|page| Some(crate::page::markdown::link_target(paths::file_name(source_of(page)?))))
            .collect();
        let names = names.filter(|names| earlier_index.is_none() && names.len() < 20);
        let mend = |(page, stored): (&String, &Stored)| {
            if !guides::is_guide(page)
                && names.as_ref().is_some_and(|names| !names.iter().any(|name| stored.text().contains(name)))
            {
                return Ok(Report::default());
            }
            let Condition::Intact(super::text::PageText { marker: Some(marker), .. }) = stored.condition() else {
                return Ok(Report::default());
            };
            let Some(fresh) = press.print(page, &marker.paired)?.filter(|fresh| fresh.marker != marker) else {
                return Ok(Report::default());
            };
            let was_fresh = earlier.print(page, &marker.paired)?.is_some_and(|old| old.marker == marker);
            Ok(if was_fresh { saver.save(page, &fresh, None) } else { Report::default() })
        };
        others.into_par_iter().map(mend).collect()
    }
}
