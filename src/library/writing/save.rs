//! Replaces or removes a page without losing anything that a person wrote on it.

use crate::library::notes::compose::{Fresh, compose};
use crate::library::notes::note::Note;
use crate::library::notes::text::PageText;
use crate::library::review::Reviews;
use crate::library::stored::orphaned_notes;
use crate::library::stored::pages::{ORPHANED_NOTES, changed_meanwhile};
use crate::library::stored::salvage::{Salvage, add_unseen, salvage};
use crate::library::{Condition, Outcome, Policy, Report, Stored, StoredPages, Workspace};
use crate::model::{Diagnostic, Problem};
use crate::prelude::*;

/// How many times to reread a page that changes during a run.
const MOST_RETRIES: usize = 3;
/// How many committed versions of a page to search for an unedited one.
const MOST_VERSIONS: usize = 50;

pub struct Saver<'w> {
    pub stored: &'w StoredPages,
    policy: Policy,
    /// The unedited versions in git of each page that is to be adopted.
    unedited: FxHashMap<String, Vec<String>>,
    reviews: Reviews,
    is_dry_run: bool,
}

fn unedited_versions(workspace: &Workspace) -> FxHashMap<String, Vec<String>> {
    let (Some(repo), stored) = (&workspace.project.repo, &workspace.stored) else { return FxHashMap::default() };
    let if_intact = |bytes: Vec<u8>| {
        String::from_utf8(bytes).ok().filter(|text| PageText::parse(text).is_ok_and(|page| page.is_intact()))
    };
    let of_edited_page = |entry: &crate::git::Entry| {
        let page = paths::below(&stored.shown, &entry.path)?;
        let Condition::Edited(_) = stored.pages.get(page)?.condition() else { return None };
        let staged = repo.read_blob(&entry.blob).and_then(if_intact);
        let committed = repo.versions_of(&entry.path).take(MOST_VERSIONS).find_map(if_intact);
        Some((page.to_owned(), staged.into_iter().chain(committed).collect()))
    };
    workspace.inventory.tracked.iter().filter_map(of_edited_page).collect()
}

impl<'w> Saver<'w> {
    pub fn new(workspace: &'w Workspace, policy: Policy, is_dry_run: bool) -> Self {
        let unedited = if policy == Policy::Adopt { unedited_versions(workspace) } else { FxHashMap::default() };
        Saver { stored: &workspace.stored, policy, unedited, reviews: Reviews::default(), is_dry_run }
    }

    /// Keeps the notes that are due for review so, when their pages are brought up to date.
    pub fn stamping(self, reviews: Reviews) -> Self {
        Saver { reviews, ..self }
    }

    /// Whether the page may be replaced under this policy.
    pub fn may_replace(&self, page: &str) -> bool {
        self.salvage(page, self.stored.pages.get(page), self.policy, None).is_ok()
    }

    /// The text that `save` would write. A page that may not be replaced contributes no notes.
    pub fn preview(&self, page: &str, fresh: &Fresh) -> String {
        let salvage = self.salvage(page, self.stored.pages.get(page), self.policy, Some(fresh));
        compose(fresh, &salvage.unwrap_or_default().notes, "\n").text
    }

    /// Writes `page` with its own notes and those of `moved_from`, which is then removed.
    pub fn save(&self, page: &str, fresh: &Fresh, moved_from: Option<&str>) -> Report {
        self.reported(page, |warnings| {
            let Some(from) = moved_from else { return self.write(page, fresh, &[], None, warnings) };
            // If a note is saved on the old page during the move, a retry carries it over.
            self.retry_on_change(from, warnings, |old, policy, warnings| {
                let Some(old) = old else { return Ok(Some(())) };
                let inherited = self.take_from(from, Some(old), policy, Some(fresh), warnings)?.notes;
                self.write(page, fresh, &inherited, Some(old), warnings)?;
                Ok(self.remove(from, old)?.then_some(()))
            })?;
            Ok(Outcome::Moved { from: self.stored.path_of(from) })
        })
    }

    /// Removes a page whose source is gone, after moving its notes to the file of orphaned notes.
    pub fn remove_orphan(&self, page: &str) -> Report {
        self.reported(page, |warnings| {
            self.retry_on_change(page, warnings, |old, policy, warnings| {
                let Some(old) = old else { return Ok(Some(Outcome::Removed)) };
                let notes = self.take_from(page, Some(old), policy, None, warnings)?.notes;
                if !notes.is_empty() {
                    if !self.is_dry_run {
                        orphaned_notes::append(self.stored, page, &notes)
                            .map_err(|problem| self.about(page, problem))?;
                    }
                    let kept =
                        format!("its source is gone; its notes are kept in {}", self.stored.path_of(ORPHANED_NOTES));
                    warnings.push(self.about(page, Problem::whole_file(kept)));
                }
                Ok(self.remove(page, old)?.then_some(Outcome::Removed))
            })
        })
    }

    fn write(
        &self,
        page: &str,
        fresh: &Fresh,
        inherited: &[Note],
        predecessor: Option<&Stored>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Outcome, Diagnostic> {
        self.retry_on_change(page, warnings, |old, policy, warnings| {
            if inherited.is_empty() && old.is_some_and(|old| old.matches(fresh)) {
                return Ok(Some(Outcome::Unchanged));
            }
            let mut notes = self.take_from(page, old, policy, Some(fresh), warnings)?.notes;
            add_unseen(&mut notes, inherited.to_vec());
            let first_line = old.or(predecessor).and_then(|stored| stored.text().split_inclusive('\n').next());
            let composed = compose(
                fresh,
                &notes,
                if first_line.is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" },
            );
            if !notes.is_empty() && !PageText::parse(&composed.text).is_ok_and(|page| page.is_intact()) {
                let message =
                    "is left alone, since its notes would run into the generated text; close each code fence in them";
                return Err(self.about(page, Problem::whole_file(message)));
            }
            let expected = old.map(|stored| stored.text().as_bytes());
            let replace = || self.stored.replace(page, expected, composed.text.as_bytes());
            if !self.is_dry_run && !replace().map_err(|problem| self.about(page, problem))? {
                return Ok(None);
            }
            for heading in composed.lost_headings {
                let kept =
                    format!("{heading} is gone; its note is kept at the top of that section, to be moved or deleted");
                warnings.push(self.about(page, Problem::whole_file(kept)));
            }
            Ok(Some(Outcome::Written))
        })
    }

    /// Runs `work` on the page as this run read it. If `work` returns None because the file has changed, rereads it and
    /// retries. `--adopt` and `--force` apply only to the first attempt, since the user has not seen the newer text.
    fn retry_on_change<T>(
        &self,
        page: &str,
        warnings: &mut Vec<Diagnostic>,
        work: impl Fn(Option<&Stored>, Policy, &mut Vec<Diagnostic>) -> Result<Option<T>, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let mut result = work(self.stored.pages.get(page), self.policy, warnings)?;
        for _ in 0..MOST_RETRIES {
            if result.is_none() {
                result = work(Stored::read(&self.stored.folder.join(page)).as_ref(), Policy::LeaveAlone, warnings)?;
            }
        }
        result.ok_or_else(|| self.about(page, changed_meanwhile()))
    }

    fn salvage(
        &self,
        page: &str,
        old: Option<&Stored>,
        policy: Policy,
        fresh: Option<&Fresh>,
    ) -> Result<Salvage, Problem> {
        let earlier = self.unedited.get(page).map_or(&[][..], Vec::as_slice);
        let mut kept = old.map_or_else(|| Ok(Salvage::default()), |old| salvage(old, policy, fresh, earlier))?;
        kept.notes.iter_mut().for_each(|note| self.reviews.stamp(page, note));
        Ok(kept)
    }

    /// Salvages a page, and writes a backup if one is needed.
    fn take_from(
        &self,
        page: &str,
        old: Option<&Stored>,
        policy: Policy,
        fresh: Option<&Fresh>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Salvage, Diagnostic> {
        let salvage = self.salvage(page, old, policy, fresh).map_err(|problem| self.about(page, problem))?;
        if let Some(old) = old.filter(|_| salvage.needs_copy && !self.is_dry_run) {
            let copy = self.stored.write_backup(page, old.text()).map_err(|problem| self.about(page, problem))?;
            warnings.push(self.about(page, Problem::whole_file(format!("its old text is saved as {copy}"))));
        }
        Ok(salvage)
    }

    fn remove(&self, page: &str, old: &Stored) -> Result<bool, Diagnostic> {
        Ok(self.is_dry_run || self.stored.remove(page, old.text()).map_err(|problem| self.about(page, problem))?)
    }

    fn about(&self, page: &str, problem: Problem) -> Diagnostic {
        problem.in_file(&self.stored.path_of(page))
    }

    fn reported(&self, page: &str, work: impl FnOnce(&mut Vec<Diagnostic>) -> Result<Outcome, Diagnostic>) -> Report {
        let mut warnings = Vec::new();
        let outcome = work(&mut warnings).unwrap_or_else(Outcome::LeftAlone);
        warnings.dedup();
        Report { outcomes: vec![(self.stored.path_of(page), outcome)], warnings }
    }
}
