//! `generate`: writes the pages asked for, and updates the links to them in pages that were fresh.

use crate::catalog::{PageSet, page_of, source_of};
use crate::library::notes::compose::Fresh;
use crate::library::review::Reviews;
use crate::library::writing::cache::print_changed;
use crate::library::writing::save::Saver;
use crate::library::writing::writer::PageWriter;
use crate::library::{Inputs, Outcome, Policy, Report, Stored, Workspace};
use crate::prelude::*;
use crate::source::{Selector, Target};

/// What to generate, as the user named it.
#[derive(Default)]
pub struct Request {
    pub targets: Vec<Selector>,
    pub is_all: bool,
    pub overviews: Vec<String>,
    /// Each `--with` must mean one source, except in a request in words.
    pub with: Vec<Selector>,
    pub without: Vec<String>,
    pub policy: Policy,
}

fn check_partners(workspace: &Workspace, targets: &[Target], with: &[String]) -> Result<()> {
    let counts = |path: &str| targets.iter().any(|target| target.path == path) || workspace.has_page(path);
    if let Some(path) =
        with.iter().find(|path| workspace.inventory.get(path).is_some_and(|file| file.is_untracked) && !counts(path))
    {
        bail!("{path}: is untracked, and pages never depend on such a file; `git add` it first");
    } else if let ([only], [other]) = (targets, with)
        && only.path == *other
    {
        bail!("{other}: is the target itself; give --with another module");
    }
    Ok(())
}

pub struct Generation<'w> {
    workspace: &'w Workspace<'w>,
    with: Vec<String>,
    without: Vec<String>,
    pub inputs: Inputs,
    pub pages: BTreeSet<String>,
    /// Those that lead to the pages.
    guides: BTreeSet<String>,
    saver: Saver<'w>,
}

impl<'w> Generation<'w> {
    pub fn new(workspace: &'w Workspace<'w>, request: &Request) -> Result<Self> {
        let finder = workspace.targets();
        let (targets, mut with) = (finder.select_all(&request.targets)?, Vec::new());
        for selector in &request.with {
            match selector {
                Selector::Abbreviated(_) => with.extend(finder.select(selector)?.into_iter().map(|target| target.path)),
                _ => with.push(finder.select_one(selector)?),
            }
        }
        // The source of a pairing that is to be undone may be gone.
        let undone = |path: &String| {
            finder.select_one(&Selector::Typed(path.clone())).unwrap_or_else(|_| paths::resolve("", path))
        };
        let without = request.without.iter().map(undone).collect();
        check_partners(workspace, &targets, &with)?;
        let asked: BTreeSet<&str> = targets.iter().map(|target| target.path.as_str()).collect();
        let inputs = workspace.inputs(|path| asked.contains(path));
        let summary = inputs.summary(workspace);
        let is_wanted = |target: &&Target| {
            target.is_named || summary.sources.get(&target.path).is_some_and(|source| source.is_worth_a_page)
        };
        let mut pages: BTreeSet<String> =
            targets.iter().filter(is_wanted).map(|target| page_of(&target.path)).collect();
        pages.extend(request.overviews.iter().cloned());
        if request.is_all {
            pages.extend(summary.deserved_pages());
        }
        pages.retain(|page| workspace.stored.pages.contains_key(page) || inputs.unreadable.source_of(page).is_none());
        let saver =
            Saver::new(workspace, request.policy, false).stamping(Reviews::find(workspace, &inputs, &BTreeMap::new()));
        let above = pages.par_iter().filter(|page| source_of(page).is_some() && saver.may_replace(page));
        let mut guides: BTreeSet<String> = above.flat_map_iter(|page| crate::catalog::guides_above(page)).collect();
        // Nobody asked for these by name, so a README of one's own is kept without complaint.
        let cautious = Saver::new(workspace, if request.is_all { request.policy } else { Policy::LeaveAlone }, true);
        guides.retain(|guide| cautious.may_replace(guide) && inputs.unfetched.is_empty());
        Ok(Generation { workspace, with, without, inputs, pages, guides, saver })
    }

    fn paired(&self, page: &str) -> Vec<String> {
        chain(self.saver.stored.paired(page), self.with.clone()).filter(|path| !self.without.contains(path)).collect()
    }

    fn pages_afterwards(&self) -> PageSet {
        let mut set = self.saver.stored.page_set();
        for page in self.pages.union(&self.guides) {
            if !set.generated.contains(page) && self.saver.may_replace(page) {
                set.foreign.remove(page);
                set.generated.insert(page.clone());
            }
        }
        set
    }

    pub fn writer(&self) -> PageWriter<'_> {
        PageWriter::new(self.workspace, self.inputs.codebase(self.workspace), self.pages_afterwards())
    }

    /// The pages as text. Nothing is written.
    pub fn preview(&self) -> Result<Vec<String>> {
        let writer = self.writer();
        let preview =
            |page: &String| Ok(writer.print(page, &self.paired(page))?.map(|fresh| self.saver.preview(page, &fresh)));
        self.pages.iter().filter_map(|page| preview(page).transpose()).collect()
    }

    pub fn write(&self) -> Result<Report> {
        let (saver, afterwards) = (&self.saver, self.pages_afterwards());
        saver.stored.remove_unfinished();
        let is_fetched = |page: &&String| !self.inputs.unfetched.iter().any(|path| source_of(page) == Some(path));
        let wanted =
            self.pages.iter().chain(&self.guides).filter(is_fetched).map(|page| (page, self.paired(page))).collect();
        let unreadable = &self.inputs.unreadable;
        let save =
            |_: &PageWriter, page: &String, fresh: Fresh| match unreadable.reason_to_keep(saver.stored, page, &fresh) {
                Some(reason) => Report::of_page_kept(&saver.stored.path_of(page), &reason),
                None => saver.save(page, &fresh, None),
            };
        let (reports, unchanged) = print_changed(self.workspace, &self.inputs, &afterwards, wanted, save)?;
        let mut report = reports.into_iter().fold(Report::default(), Report::merge);
        report.outcomes.extend(unchanged.into_iter().map(|page| (saver.stored.path_of(page), Outcome::Unchanged)));
        report.outcomes.retain(|(page, outcome)| {
            *outcome != Outcome::Unchanged
                || !crate::catalog::is_guide(paths::below(&saver.stored.shown, page).unwrap_or(page))
        });
        report.outcomes.sort_by_cached_key(|(page, _)| (source_of(page).is_none(), page.clone()));
        let report = self.update_links(&afterwards)?.into_iter().fold(report, Report::merge);
        super::staleness::todo_list::remove_fresh(self.workspace, &report);
        Ok(report)
    }

    /// Rewrites the other pages that were fresh and that the new pages make stale.
    fn update_links(&self, afterwards: &PageSet) -> Result<Vec<Report>> {
        let (workspace, saver) = (self.workspace, &self.saver);
        let before = workspace.stored.page_set();
        let added: Vec<&String> = afterwards.generated.difference(&before.generated).collect();
        let is_other = |page: &String| !self.pages.contains(page) && !self.guides.contains(page);
        let others = workspace
            .stored
            .pages
            .iter()
            .filter(|(page, stored)| is_other(page) && stored.marker().is_some())
            .collect_vec();
        if added.is_empty() || others.is_empty() {
            return Ok(Vec::new());
        }
        // An untracked source starts to count once it has a page, so the index before was another.
        let was_left_out = |page: &&String| {
            source_of(page).and_then(|source| workspace.inventory.get(source)).is_some_and(|file| file.is_untracked)
        };
        let earlier_index = added.iter().any(was_left_out).then(|| workspace.codebase(|_| false));
        let writer = self.writer();
        let earlier = PageWriter::new(workspace, earlier_index.as_deref().unwrap_or(writer.code), before.clone());
        let relink = |(page, stored): (&String, &Stored)| {
            let paired = saver.stored.paired(page);
            let Some(fresh) = writer.print(page, &paired)?.filter(|fresh| !stored.matches(fresh)) else {
                return Ok(Report::default());
            };
            let was_fresh = earlier.print(page, &paired)?.is_some_and(|old| stored.matches(&old));
            Ok(if was_fresh { saver.save(page, &fresh, None) } else { Report::default() })
        };
        others.into_par_iter().map(relink).collect()
    }
}
