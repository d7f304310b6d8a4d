//! Notes that may have gone out of date: those whose symbol's code has changed since they were written or confirmed.
//!
//! A note without a stamp describes the code that its page does. So only on a stale page can it be unknown which came
//! first, the note or the change; git's history tells, or for an uncommitted note the files' times.

use super::notes::note::Note;
use super::notes::text::PageText;
use super::{Inputs, StoredPages, Workspace};
use crate::analyze::analyze_source;
use crate::catalog::source_of;
use crate::model::{Fingerprint, Module, Problem, code_hash_of};
use crate::prelude::*;
use crate::source::Project;
use std::cmp::Ordering;

/// A note under a symbol.
#[derive(Clone)]
pub struct Review {
    pub page: String,
    pub symbol: String,
    /// The [`Note::hash`].
    pub note: String,
    /// The hash of the code for which the note was written or last confirmed, and that of the present code.
    pub written_for: String,
    pub present: String,
}

impl Review {
    pub fn is_due(&self) -> bool {
        self.written_for != self.present
    }

    fn is_of(&self, note: &Note) -> bool {
        note.symbol() == Some(&self.symbol) && note.hash() == self.note
    }
}

#[derive(Clone, Default)]
pub struct Reviews(pub Vec<Review>);

impl Reviews {
    /// `moved` maps pages to where they are about to go.
    pub fn find(workspace: &Workspace, inputs: &Inputs, moved: &BTreeMap<String, String>) -> Reviews {
        let mut reviews = Vec::new();
        for (page, stored) in workspace.stored.pages.iter().filter(|(_, stored)| stored.may_have_notes()) {
            let Some(source) = source_of(moved.get(page).unwrap_or(page)) else { continue };
            let Some(summary) = inputs.summary(workspace).sources.get(source) else { continue };
            let versions = stored.versions();
            for text in versions.iter().filter_map(|text| PageText::parse(text).ok()) {
                let is_behind = text.format_1_code().is_some()
                    || !text.source_hash().is_some_and(|hash| summary.hashes.contains(&hash));
                let index = is_behind.then(|| &inputs.codebase(workspace).index);
                let changed = index.and_then(|index| Some(index.module(index.files.find(source)?)));
                // While the source does not parse, its page stays as it is.
                let changed = changed.filter(|module| module.problems.is_empty());
                let (fingerprints, is_merging) = (changed.map(Module::fingerprints), versions.len() > 1);
                let present = fingerprints.as_deref().unwrap_or(text.fingerprints());
                let subject = Subject { workspace, page, source, text: &text, changed, present, is_merging };
                reviews.extend(text.notes.iter().filter_map(|note| subject.review(note)));
            }
        }
        // Of a note on both sides of a conflict, it is enough that one side confirmed it.
        let key = |review: &Review| (review.page.clone(), review.symbol.clone(), review.note.clone());
        let by_note = grouped(reviews.into_iter().map(|review| (key(&review), review)));
        Reviews(by_note.into_values().filter_map(|same| same.into_iter().min_by_key(Review::is_due)).collect())
    }

    /// The pages and symbols that have a note to review.
    pub fn due(&self) -> impl Iterator<Item = (&str, &str)> {
        let due = self.0.iter().filter(|review| review.is_due());
        due.map(|review| (review.page.as_str(), review.symbol.as_str())).unique()
    }

    /// Gives a note of `page` the stamp that it needs once the page describes the present code.
    pub fn stamp(&self, page: &str, note: &mut Note) {
        if let Some(review) = self.0.iter().find(|review| review.page == page && review.is_of(note)) {
            note.stamp = None;
            if review.is_due() {
                note.stamp_with(review.written_for.clone());
            }
        }
    }

    /// Records on `page` that the notes of `reviews` hold for the present code.
    pub fn confirm(stored: &StoredPages, page: &str, reviews: &[&Review]) -> Result<(), Problem> {
        let text = PageText::parse(stored.pages[page].text())?;
        stored.change_notes(page, |notes| {
            for (note, review) in
                notes.iter_mut().filter_map(|note| reviews.iter().find(|it| it.is_of(note)).map(|it| (note, it)))
            {
                note.stamp = None;
                if code_hash_of(text.fingerprints(), &review.symbol) != review.present || text.format_1_code().is_some()
                {
                    note.stamp_with(review.present.clone());
                }
            }
        })
    }
}

struct Subject<'s> {
    workspace: &'s Workspace<'s>,
    page: &'s str,
    source: &'s str,
    text: &'s PageText<'s>,
    /// The source, if it is not the one that the page describes.
    changed: Option<&'s Module>,
    /// Of the source as it is now.
    present: &'s [Fingerprint],
    /// The text is one side of a conflict, about which the present branch and the files' times say nothing.
    is_merging: bool,
}

impl Subject<'_> {
    fn review(&self, note: &Note) -> Option<Review> {
        let symbol = note.symbol()?;
        let recorded = code_hash_of(self.text.fingerprints(), symbol);
        let present = code_hash_of(self.present, symbol);
        let written_for = match (note.stamped_code(), self.changed) {
            (Some(code), _) => code.to_owned(),
            (None, None) => present.clone(),
            // Page format 1 has one hash for the file, which cannot tell which symbol changed.
            (None, Some(module)) if let Some(code) = self.text.format_1_code() => {
                let then = (code != module.code_hash).then(|| self.code_when_last_generated(module, symbol));
                then.flatten().unwrap_or_else(|| present.clone())
            }
            (None, Some(_)) if recorded == present || self.is_merging => recorded,
            (None, Some(module)) => self.code_when_written(module, note, symbol, &present).unwrap_or(recorded),
        };
        Some(Review { page: self.page.to_owned(), symbol: symbol.to_owned(), note: note.hash(), written_for, present })
    }

    fn code_at(&self, commit: &str, module: &Module, symbol: &str) -> Option<String> {
        let bytes = self.workspace.project.repo.as_ref()?.file_at(commit, source_of(self.page)?)?;
        Some(code_hash_of(&analyze_source(module.language, &bytes).fingerprints(), symbol))
    }

    fn code_when_last_generated(&self, module: &Module, symbol: &str) -> Option<String> {
        let commit = self.workspace.project.repo.as_ref()?.last_change(&self.workspace.stored.path_of(self.page))?;
        self.code_at(&commit, module, symbol)
    }

    /// The symbol's code when the note got its present words, if that was after the page was generated.
    fn code_when_written(&self, module: &Module, note: &Note, symbol: &str, present: &str) -> Option<String> {
        let (project, path) = (&self.workspace.project, self.workspace.stored.path_of(self.page));
        // The hashes of the notes under the symbol. None if the page then described other code.
        let notes_at = |revision: &str| {
            let text = String::from_utf8(project.repo.as_ref()?.file_at(revision, &path)?).ok()?;
            let page = PageText::parse(&text).ok()?;
            let is_same_code = |page: &PageText| {
                code_hash_of(page.fingerprints(), symbol) == code_hash_of(self.text.fingerprints(), symbol)
            };
            let hashes = page.notes.iter().filter(|other| other.symbol() == Some(symbol)).map(Note::hash);
            is_same_code(&page).then(|| hashes.collect_vec())
        };
        let (hash, committed) = (note.hash(), notes_at("HEAD").unwrap_or_default());
        if let Some(repo) = project.repo.as_ref().filter(|_| committed.contains(&hash)) {
            for commit in repo.changes_of(&path) {
                if !notes_at(&format!("{commit}^"))?.contains(&hash) {
                    return self.code_at(&commit, module, symbol);
                }
            }
            // The history is cut off. A stamp that no longer fits still shows that the note was edited.
            return note.stamp.as_ref().map(|_| present.to_owned());
        }
        let is_edit = note.stamp.is_some() || !committed.is_empty();
        let order = page_against_source(project, &path, self.source);
        (order.is_gt() || (order.is_eq() && is_edit)).then(|| present.to_owned())
    }
}

/// Whether the page or its source was saved later.
pub(super) fn page_against_source(project: &Project, page: &str, source: &str) -> Ordering {
    let saved = |path: &str| project.root.join(path).metadata().and_then(|metadata| metadata.modified()).ok();
    saved(page).cmp(&saved(source))
}
