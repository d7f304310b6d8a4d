//! Which pages regenerating would change, and why.

use super::compose::Fresh;
use super::plan::Plan;
use super::press::Press;
use super::save::{Policy, Saver};
use super::shelf::{Condition, Stored, source_of};
use super::{Indexed, Workspace, moves, reasons};
use crate::page::{PageSet, page_of};
use crate::settings;
use anyhow::Result;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

pub struct Stale {
    /// Within the output folder.
    pub page: String,
    pub reasons: Vec<String>,
    /// None if the page must stay as it is, since its source cannot be read as it could before.
    pub(super) fresh: Option<Fresh>,
}

pub struct Orphan {
    pub page: String,
    pub moved_to: Option<String>,
    pub(super) fresh: Option<Fresh>,
}

impl Orphan {
    pub fn reason(&self) -> String {
        match self.moved_to.as_deref().and_then(source_of) {
            Some(source) => format!("its source moved to {source}"),
            None => "what it documents is gone".to_owned(),
        }
    }
}

pub struct Survey {
    pub indexed: Indexed,
    pub stale: Vec<Stale>,
    pub orphans: Vec<Orphan>,
    /// The stale and orphaned pages, those that `--since` drops included.
    pub outdated: BTreeSet<String>,
    /// Foreign pages of which history cannot tell whether they are stale.
    pub unverified: Vec<String>,
    /// Sources that `--all` covers and that have no page.
    pub undocumented: Vec<String>,
    /// The pages that there will be after an update.
    pub(super) afterwards: PageSet,
}

enum Verdict {
    Fresh,
    Unverified,
    Stale(Vec<String>),
}

impl Survey {
    /// `policy` is the one with which the pages are about to be updated.
    pub fn take(workspace: &Workspace, policy: Policy) -> Result<Survey> {
        let heirs = moves::untracked_heirs(workspace);
        let indexed = workspace.index(|path| heirs.contains(path));
        let (index, shelf) = (&indexed.index, &workspace.shelf);
        let Plan { orphaned, moved, new, undocumented, afterwards } = Plan::new(workspace, &indexed, policy);
        let press = Press::new(workspace, index, afterwards.clone());
        let paired = |page: &str| {
            let paths = shelf.pages.get(page).and_then(Stored::marker).map(|marker| marker.paired).unwrap_or_default();
            paths
                .into_iter()
                .map(|path| moved.get(&page_of(&path)).and_then(|to| source_of(to)).map_or(path, str::to_owned))
                .collect::<Vec<_>>()
        };
        let foreign: BTreeMap<&String, Verdict> =
            afterwards.foreign.iter().map(|page| (page, judge_foreign(workspace, &indexed, page))).collect();
        let kept = shelf.pages.keys().filter(|page| !orphaned.contains(*page));
        let pages: Vec<&String> = kept.chain(&new).collect();
        let progress = workspace.progress;
        progress.begin("Comparing", pages.len());
        let examine_one = |page: &String| {
            progress.advance();
            match foreign.get(page) {
                Some(Verdict::Stale(reasons)) => {
                    Ok(Some(Stale { page: page.clone(), reasons: reasons.clone(), fresh: press.print(page, &[])? }))
                }
                Some(_) => Ok(None),
                None => examine(&press, &indexed, page, shelf.pages.get(page), &paired(page)),
            }
        };
        let mut stale: Vec<Stale> = pages
            .into_par_iter()
            .with_max_len(1)
            .filter_map(|page| examine_one(page).transpose())
            .collect::<Result<_>>()?;
        stale.retain(|it| !moved.values().any(|to| *to == it.page));
        // Guides wait with a page whose source no longer parses, rather than forget what it said.
        if stale.iter().any(|it| it.fresh.is_none()) {
            stale.retain(|it| !crate::page::guides::is_guide(&it.page) || !shelf.pages.contains_key(&it.page));
        }
        stale.sort_by(|a, b| (source_of(&a.page).is_none(), &a.page).cmp(&(source_of(&b.page).is_none(), &b.page)));
        let orphan = |page: &String| {
            let fresh = moved.get(page).map(|to| press.print(to, &paired(page))).transpose()?.flatten();
            Ok(Orphan { page: page.to_owned(), moved_to: moved.get(page).cloned(), fresh })
        };
        let orphans = orphaned.iter().map(orphan).collect::<Result<_>>()?;
        let unverified = foreign
            .iter()
            .filter(|(_, verdict)| matches!(verdict, Verdict::Unverified))
            .map(|(page, _)| (*page).clone())
            .collect();

        let outdated = stale.iter().map(|it| it.page.clone()).chain(orphaned).collect();
        drop(press);
        Ok(Survey { indexed, stale, orphans, outdated, unverified, undocumented, afterwards })
    }

    /// Keeps what changes after `revision` made stale, and drops what was already stale in just this way.
    pub fn keep_since(&mut self, workspace: &Workspace, revision: &str) -> Result<()> {
        let repo = workspace.project.git()?;
        let commit = repo.commit_id(revision)?;
        let has_changed = |path: &str| {
            let text = |bytes: Option<Vec<u8>>| bytes.map(|bytes| crate::analyze::decode_text(&bytes).0);
            text(repo.file_at(&commit, path)) != text(std::fs::read(workspace.project.root.join(path)).ok())
        };
        if (self.stale.is_empty() && self.orphans.is_empty())
            || has_changed(settings::FILE_NAME)
            || workspace.renderer.overridden.iter().any(|path| has_changed(path))
        {
            return Ok(());
        }
        let then = workspace.index_at(&commit)?;
        let (earlier, now) = (
            Press::new(workspace, &then.index, self.afterwards.clone()),
            Press::new(workspace, &self.indexed.index, self.afterwards.clone()),
        );
        let was_committed = |page: &str| repo.file_at(&commit, &workspace.shelf.path_of(page)).is_some();
        let mut is_recent = Vec::new();
        for Stale { page, .. } in &self.stale {
            let marker = workspace.shelf.pages.get(page).and_then(Stored::marker);
            let paired = marker.as_ref().map(|it| it.paired.clone()).unwrap_or_default();
            let [old, new] =
                [&earlier, &now].map(|press| press.print(page, &paired).map(|fresh| fresh.map(|it| it.marker)));
            let (old, new) = (old?, new?);
            let differs =
                if marker.is_some() { old != new } else { old.map(|it| it.source) != new.map(|it| it.source) };
            is_recent.push(differs || (was_committed(page) && has_changed(&workspace.shelf.path_of(page))));
        }
        let mut is_recent = is_recent.into_iter();
        self.stale.retain(|_| is_recent.next().unwrap_or(true));
        self.orphans.retain(|orphan| {
            source_of(&orphan.page).is_none_or(|source| then.index.files.find(source).is_some())
                || !was_committed(&orphan.page)
        });
        Ok(())
    }

    /// The text of each page as an update would leave it, by page. Nothing is written.
    pub fn preview(&self, workspace: &Workspace) -> BTreeMap<String, String> {
        let saver = Saver::new(workspace, Policy::LeaveAlone, true);
        let stored = workspace.shelf.pages.iter().filter(|(page, _)| self.orphans.iter().all(|it| it.page != **page));
        let mut texts: BTreeMap<_, _> = stored.map(|(page, stored)| (page.clone(), stored.text().to_owned())).collect();
        let stale = self.stale.iter().map(|it| (&it.page, Some(&it.page), &it.fresh));
        for (from, to, fresh) in stale.chain(self.orphans.iter().map(|it| (&it.page, it.moved_to.as_ref(), &it.fresh)))
        {
            if let (Some(to), Some(fresh), true) = (to, fresh, saver.may_replace(from)) {
                texts.insert(to.clone(), saver.preview(from, fresh));
            }
        }
        texts
    }

    pub fn is_clean(&self) -> bool {
        self.stale.is_empty() && self.orphans.is_empty()
    }
}

fn examine(
    press: &Press,
    indexed: &Indexed,
    page: &str,
    stored: Option<&Stored>,
    paired: &[String],
) -> Result<Option<Stale>> {
    let is_unfetched = source_of(page).is_some_and(|source| indexed.unfetched.iter().any(|path| path == source));
    if is_unfetched || matches!(stored, Some(Stored::NotCheckedOut)) {
        return Ok(None);
    }
    let Some(fresh) = press.print(page, paired)? else { return Ok(None) };
    let marker = stored.and_then(Stored::marker);
    if fresh.marker.is_partial && marker.as_ref().is_some_and(|marker| !marker.is_partial) {
        let module =
            source_of(page).and_then(|source| indexed.index.files.find(source)).map(|file| indexed.index.module(file));
        let problem = module.and_then(|module| module.problems.first());
        let reason = problem.map(|it| {
            format!(
                "the source no longer parses: {}{}",
                it.message,
                it.line.map(|line| format!(" at line {line}")).unwrap_or_default()
            )
        });
        return Ok(Some(Stale { page: page.to_owned(), reasons: reason.into_iter().collect(), fresh: None }));
    }
    let is_own_source_same = marker.as_ref().is_some_and(|marker| marker.source == fresh.marker.source);
    let reasons = match stored.map(Stored::condition) {
        None if source_of(page).is_none() => vec!["is not written yet".to_owned()],
        None => vec!["has no page yet".to_owned()],
        Some(Condition::Intact(_))
            if marker.as_ref() == Some(&fresh.marker) || (is_own_source_same && !indexed.unfetched.is_empty()) =>
        {
            return Ok(None);
        }
        Some(Condition::Intact(old)) => reasons::explain(&indexed.index, page, &old, &fresh),
        Some(Condition::Edited(_)) => {
            let source_changed = (!is_own_source_same).then(|| "its source changed".to_owned());
            ["the page was edited outside a note; `libdoc update --adopt` keeps that text".to_owned()]
                .into_iter()
                .chain(source_changed)
                .collect()
        }
        Some(Condition::Conflicted(_)) => vec!["the page has a merge conflict".to_owned()],
        Some(Condition::Broken(problem)) => vec![problem.line.map_or_else(
            || format!("the page {}", problem.message),
            |line| format!("line {line} of the page: {}", problem.message),
        )],
        Some(Condition::Foreign(_) | Condition::NotCheckedOut) => vec!["the page was not written by libdoc".to_owned()],
    };
    Ok(Some(Stale { page: page.to_owned(), reasons, fresh: Some(fresh) }))
}

/// A page without a marker is stale if its source changed after the page's last commit.
fn judge_foreign(workspace: &Workspace, indexed: &Indexed, page: &str) -> Verdict {
    let Some(file) = source_of(page).and_then(|source| indexed.index.files.find(source)) else {
        return if source_of(page).is_some() { Verdict::Unverified } else { Verdict::Fresh };
    };
    let (source, path) = (&indexed.index[file], workspace.shelf.path_of(page));
    let earlier = workspace.project.repo.as_ref().and_then(|repo| {
        let commit = repo.last_change(&path)?;
        let committed = crate::analyze::decode_text(&repo.file_at(&commit, &path)?).0;
        // Whoever is editing the page now may be bringing it up to date.
        let is_as_committed = committed == crate::analyze::decode_text(workspace.shelf.pages[page].text().as_bytes()).0;
        repo.file_at(&commit, &source.path).filter(|_| is_as_committed)
    });
    match earlier.map(|bytes| crate::analyze::analyze_source(source.module.language, &bytes)) {
        None => Verdict::Unverified,
        Some(earlier) if earlier.text_hash == source.module.text_hash => Verdict::Fresh,
        Some(earlier) => Verdict::Stale(reasons::explain_foreign(&earlier, &source.module)),
    }
}
