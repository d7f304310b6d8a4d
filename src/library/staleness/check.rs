//! Which pages regenerating would change, and why.

use crate::catalog::{PageSet, page_of, source_of};
use crate::facts::Codebase;
use crate::jax::hlo::measurement;
use crate::library::notes::compose::Fresh;
use crate::library::notes::text::PageText;
use crate::library::review::Reviews;
use crate::library::staleness::plan::Plan;
use crate::library::staleness::{moves, reasons};
use crate::library::writing::cache::print_changed;
use crate::library::writing::save::Saver;
use crate::library::writing::writer::PageWriter;
use crate::library::{Condition, Inputs, Policy, Stored, Workspace};
use crate::markdown::visible_text;
use crate::model::Problem;
use crate::prelude::*;
use crate::recording;
use crate::settings;

pub struct Stale {
    /// The path within the output folder.
    pub page: String,
    pub reasons: Vec<String>,
    /// False if an update would change only what readers do not see.
    pub changes_text: bool,
    /// The regenerated page. None if the page must stay as it is, because an input has become unreadable.
    pub(in crate::library) fresh: Option<Fresh>,
}

impl Stale {
    fn new(page: &str, reasons: Vec<String>, fresh: Option<Fresh>) -> Stale {
        Stale { page: page.to_owned(), reasons, changes_text: true, fresh }
    }

    /// An update leaves it alone until a file is mended.
    fn is_held_back(&self) -> bool {
        self.fresh.is_none()
    }
}

pub struct Orphan {
    pub page: String,
    pub moved_to: Option<String>,
    pub(in crate::library) fresh: Option<Fresh>,
}

impl Orphan {
    pub fn reason(&self) -> String {
        match self.moved_to.as_deref().map(|page| (source_of(page), paths::parent(page))) {
            Some((Some(source), _)) => format!("its source moved to {source}"),
            Some((None, "")) => "the sources of its folder moved to the root".to_owned(),
            Some((None, folder)) => format!("its folder moved to {folder}"),
            None => "what it documents is gone".to_owned(),
        }
    }
}

pub struct Staleness {
    pub inputs: Inputs,
    pub stale: Vec<Stale>,
    pub orphans: Vec<Orphan>,
    /// All stale and orphaned pages, including those that `--since` filters out.
    pub outdated: BTreeSet<String>,
    /// Pages that libdoc did not write, and whose staleness git history cannot establish.
    pub unverified: Vec<String>,
    /// Sources that `--all` covers and that have no page.
    pub undocumented: Vec<String>,
    pub reviews: Reviews,
    /// The pages that will exist after an update.
    pub(in crate::library) afterwards: PageSet,
}

enum Verdict {
    Fresh,
    Unverified,
    Stale(Vec<String>),
}

impl Staleness {
    /// `policy` is the one with which the pages are about to be updated.
    pub fn find(workspace: &Workspace, policy: Policy) -> Result<Staleness> {
        let renamed_files = moves::untracked_renames(workspace);
        let (inputs, stored) = (workspace.inputs(|path| renamed_files.contains(path)), &workspace.stored);
        let Plan { orphaned, moved, blocked_moves, new, undocumented, afterwards } =
            Plan::new(workspace, &inputs, policy);
        let renamed =
            |path: String| moved.get(&page_of(&path)).and_then(|to| source_of(to)).map_or(path, str::to_owned);
        let paired = |page: &str| stored.paired(page).into_iter().map(renamed).collect_vec();
        let foreign: BTreeMap<&String, Verdict> =
            afterwards.foreign.iter().map(|page| (page, check_foreign(workspace, &inputs, page))).collect();
        let is_compared = |page: &&String| match foreign.get(page) {
            Some(verdict) => matches!(verdict, Verdict::Stale(_)),
            None => {
                let is_unfetched =
                    source_of(page).is_some_and(|source| inputs.unfetched.iter().any(|path| path == source));
                !orphaned.contains(*page)
                    && !is_unfetched
                    && !matches!(stored.pages.get(*page), Some(Stored::NotCheckedOut))
            }
        };
        let wanted = stored.pages.keys().chain(&new).filter(is_compared).map(|page| (page, paired(page))).collect();
        let (is_complete, unreadable) = (inputs.unfetched.is_empty(), &inputs.unreadable);
        let compare = |writer: &PageWriter, page: &String, fresh: Fresh| match foreign.get(page) {
            Some(Verdict::Stale(reasons)) => Some(Stale::new(page, reasons.clone(), Some(fresh))),
            _ => match unreadable.reason_to_keep(stored, page, &fresh) {
                Some(reason) => Some(Stale::new(page, vec![reason], None)),
                None => examine(writer.code, page, stored.pages.get(page), fresh, is_complete),
            },
        };
        let mut stale: Vec<Stale> =
            print_changed(workspace, &inputs, &afterwards, wanted, compare)?.0.into_iter().flatten().collect();
        stale.extend(blocked_moves.into_iter().map(|(page, reason)| Stale::new(&page, vec![reason], None)));
        stale.retain(|stale| !moved.values().any(|to| *to == stale.page));
        // While a source no longer parses, existing guides stay as they are, so that they keep what they say about it.
        if stale.iter().any(|stale| stale.is_held_back()) {
            stale.retain(|stale| !crate::catalog::is_guide(&stale.page) || !stored.pages.contains_key(&stale.page));
        }
        stale.sort_by(|a, b| (source_of(&a.page).is_none(), &a.page).cmp(&(source_of(&b.page).is_none(), &b.page)));
        let writer =
            (!moved.is_empty()).then(|| PageWriter::new(workspace, inputs.codebase(workspace), afterwards.clone()));
        let orphan = |page: &String| {
            let fresh = match moved.get(page).zip(writer.as_ref()) {
                Some((to, writer)) => writer.print(to, &paired(page))?,
                None => None,
            };
            Ok(Orphan { page: page.to_owned(), moved_to: moved.get(page).cloned(), fresh })
        };
        let orphans = orphaned.iter().map(orphan).collect::<Result<_>>()?;
        let unverified = foreign.iter().filter(|(_, verdict)| matches!(verdict, Verdict::Unverified));
        let unverified = unverified.map(|(&page, _)| page.clone()).collect();

        let outdated = stale.iter().map(|stale| stale.page.clone()).chain(orphaned).collect();
        drop(writer);
        let reviews = Reviews::find(workspace, &inputs, &moved);
        Ok(Staleness { inputs, stale, orphans, outdated, unverified, undocumented, reviews, afterwards })
    }

    /// Keeps only the pages made stale after `revision`, and drops those that were already stale in the same way.
    pub fn keep_since(&mut self, workspace: &Workspace, revision: &str) -> Result<()> {
        let repo = workspace.project.git()?;
        let commit = repo.commit_id(revision)?;
        let has_changed = |path: &str| {
            let text = |bytes: Option<Vec<u8>>| bytes.map(|bytes| crate::analyze::decode_text(&bytes));
            text(repo.file_at(&commit, path)) != text(std::fs::read(workspace.project.root.join(path)).ok())
        };
        if (self.stale.is_empty() && self.orphans.is_empty())
            || has_changed(settings::FILE_NAME)
            || workspace.project.settings.profile_file().is_some_and(has_changed)
            || workspace.renderer.overridden.iter().any(|path| has_changed(path))
            || measurement_files(workspace, &commit)?.iter().any(|path| has_changed(path))
        {
            return Ok(());
        }
        let then = workspace.codebase_at(&commit)?;
        let [earlier, now] = [&*then, self.inputs.codebase(workspace)]
            .map(|code| PageWriter::new(workspace, code, self.afterwards.clone()));
        let was_committed = |page: &str| repo.file_at(&commit, &workspace.stored.path_of(page)).is_some();
        let mut is_recent = Vec::new();
        for Stale { page, .. } in &self.stale {
            let marker = workspace.stored.pages.get(page).and_then(Stored::marker);
            let paired = marker.as_ref().map(|marker| marker.paired.clone()).unwrap_or_default();
            let (old, new) = (earlier.print(page, &paired)?, now.print(page, &paired)?);
            let differs = if marker.is_some() {
                old.map(|fresh| fresh.identity()) != new.map(|fresh| fresh.identity())
            } else {
                old.as_ref().map(Fresh::fingerprints) != new.as_ref().map(Fresh::fingerprints)
            };
            is_recent.push(differs || (was_committed(page) && has_changed(&workspace.stored.path_of(page))));
        }
        let mut is_recent = is_recent.into_iter();
        self.stale.retain(|_| is_recent.next().unwrap_or(true));
        self.orphans.retain(|orphan| {
            source_of(&orphan.page).is_none_or(|source| then.index.files.find(source).is_some())
                || !was_committed(&orphan.page)
        });
        Ok(())
    }

    /// The text of each page as an update would leave it, but with links to lines. Nothing is written.
    pub fn preview(&self, workspace: &Workspace) -> Result<BTreeMap<String, String>> {
        let (saver, stored) =
            (Saver::new(workspace, Policy::LeaveAlone, true).stamping(self.reviews.clone()), &workspace.stored);
        let writer = PageWriter::new(workspace, self.inputs.codebase(workspace), self.afterwards.clone()).for_display();
        let moves = self.orphans.iter().filter_map(|orphan| Some((orphan.moved_to.as_ref()?, &orphan.page)));
        let origins: FxHashMap<&String, &String> = moves.collect();
        let is_kept = |page: &String| self.stale.iter().any(|stale| stale.page == *page && stale.is_held_back());
        let kept: FxHashSet<&String> = stored.pages.keys().filter(|page| is_kept(page)).collect();
        let text = |page: &String| {
            let from = origins.get(page).copied().unwrap_or(page);
            let is_printed = saver.may_replace(from) && !kept.contains(page);
            let fresh = if is_printed { writer.print(page, &stored.paired(from))? } else { None };
            let as_stored = || stored.pages.get(page).map(Stored::text).unwrap_or_default().to_owned();
            Ok((page.clone(), fresh.map_or_else(as_stored, |fresh| saver.preview(from, &fresh))))
        };
        self.afterwards.generated.union(&self.afterwards.foreign).collect_vec().into_par_iter().map(text).collect()
    }

    /// What brings the pages up to date.
    pub fn remedy(&self) -> &'static str {
        match self.stale.iter().any(Stale::is_held_back) {
            true => "Mend the files that cannot be read or parsed, then run: libdoc update",
            false => "Run: libdoc update",
        }
    }

    pub fn is_clean(&self) -> bool {
        self.stale.is_empty() && self.orphans.is_empty()
    }
}

/// The files of measurements and recordings that exist now or existed at `commit`.
fn measurement_files(workspace: &Workspace, commit: &str) -> Result<Vec<String>> {
    let folders = [measurement::FOLDER, recording::FOLDER].map(|folder| workspace.stored.path_of(folder));
    let earlier = workspace.project.git()?.files_at(commit)?.into_iter().map(|entry| entry.path);
    let present = workspace.stored.measurements.iter().map(|run| workspace.stored.path_of(&run.file_name()));
    let recorded = workspace.stored.recordings.iter().map(|it| workspace.stored.path_of(&recording::file_of(&it.name)));
    Ok(chain!(earlier.filter(|path| folders.iter().any(|folder| paths::parent(path) == folder)), present, recorded)
        .collect())
}

/// Compares a stored page with `fresh`. `is_complete` is false in a partial clone that lacks some sources.
fn examine(code: &Codebase, page: &str, stored: Option<&Stored>, fresh: Fresh, is_complete: bool) -> Option<Stale> {
    let marker = stored.and_then(Stored::marker);
    let module = source_of(page).and_then(|source| code.index.files.find(source)).map(|file| code.index.module(file));
    if fresh.marker.is_partial && marker.as_ref().is_some_and(|marker| !marker.is_partial) {
        let problem = module.and_then(|module| module.problems.first());
        let reason = problem.map(|problem| {
            let line = prefixed(" at line ", problem.line);
            let remedy =
                source_of(page).filter(|_| !problem.message.contains(';')).map(|source| format!("; fix {source}"));
            format!("the source no longer parses: {}{line}{}", problem.message, remedy.unwrap_or_default())
        });
        return Some(Stale::new(page, reason.into_iter().collect(), None));
    }
    let is_own_source_same = |old: &PageText| {
        module.is_none_or(|module| old.source_hash().is_some_and(|hash| module.has_source_hash(&hash)))
    };
    let mut changes_text = true;
    let reasons = match stored.filter(|stored| !stored.matches(&fresh)).map(Stored::condition) {
        None if stored.is_some() => return None,
        None if source_of(page).is_none() => vec!["is not written yet".to_owned()],
        None => vec!["has no page yet".to_owned()],
        Some(Condition::Intact(old)) if !is_complete && is_own_source_same(&old) => return None,
        Some(Condition::Intact(old)) => {
            changes_text = visible_text(&old.generated()) != visible_text(&fresh.body);
            reasons::explain(code, page, module, &old, &fresh)
        }
        Some(Condition::Edited(old)) => {
            let edited = "the page was edited outside a note; `libdoc update --adopt` keeps that text";
            once(edited).chain((!is_own_source_same(&old)).then_some("its source changed")).map(str::to_owned).collect()
        }
        Some(Condition::Conflicted(_)) => vec!["the page has a merge conflict".to_owned()],
        Some(Condition::Broken(Problem { line: None, message })) => vec![format!("the page {message}")],
        Some(Condition::Broken(Problem { line: Some(line), message })) => {
            vec![format!("line {line} of the page: {message}")]
        }
        Some(Condition::Foreign(_) | Condition::NotCheckedOut) => vec!["the page was not written by libdoc".to_owned()],
    };
    Some(Stale { changes_text, ..Stale::new(page, reasons, Some(fresh)) })
}

/// A page without a marker is stale if its source changed after the page's last commit.
fn check_foreign(workspace: &Workspace, inputs: &Inputs, page: &str) -> Verdict {
    let Some(file) = source_of(page).and_then(|source| inputs.codebase(workspace).index.files.find(source)) else {
        return if source_of(page).is_some() { Verdict::Unverified } else { Verdict::Fresh };
    };
    let (source, path) = (&inputs.codebase(workspace).index[file], workspace.stored.path_of(page));
    let earlier = workspace.project.repo.as_ref().and_then(|repo| {
        let commit = repo.last_change(&path)?;
        let committed = crate::analyze::decode_text(&repo.file_at(&commit, &path)?);
        // Uncommitted edits may be bringing the page up to date, so it is then unverified.
        let is_as_committed = committed == crate::analyze::decode_text(workspace.stored.pages[page].text().as_bytes());
        repo.file_at(&commit, &source.path).filter(|_| is_as_committed)
    });
    match earlier.map(|bytes| crate::analyze::analyze_source(source.module.language, &bytes)) {
        None => Verdict::Unverified,
        Some(earlier) if earlier.text_hash == source.module.text_hash => Verdict::Fresh,
        Some(earlier) => Verdict::Stale(reasons::explain_foreign(&earlier, &source.module)),
    }
}
