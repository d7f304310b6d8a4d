//! One page as it is on disk, and what its text shows about who wrote it.

use crate::library::notes::compose::{Fresh, compose};
use crate::library::notes::conflict;
use crate::library::notes::marker::{FORMAT, Marker};
use crate::library::notes::note::NOTE_OPENING;
use crate::library::notes::text::PageText;
use crate::markdown::Fences;
use crate::model::Problem;
use crate::store;
use std::borrow::Cow;
use std::path::Path;

pub enum Stored {
    Text(String),
    /// The page has conflicts from an unfinished merge. `versions` are the two that git tried to merge.
    Unmerged {
        text: String,
        sides: [String; 2],
        versions: Vec<String>,
    },
    /// Tracked, and outside the sparse checkout.
    NotCheckedOut,
    Unreadable(Problem),
}

pub enum Condition<'t> {
    Intact(PageText<'t>),
    Edited(PageText<'t>),
    Foreign(PageText<'t>),
    Conflicted([String; 2]),
    /// The page cannot be parsed, so it must not be rewritten.
    Broken(Problem),
    NotCheckedOut,
}

impl Stored {
    /// None only if there is nothing at `path`.
    pub fn read(path: &Path) -> Option<Stored> {
        let bytes =
            path.symlink_metadata().and_then(|metadata| metadata.is_file().then(|| std::fs::read(path)).transpose());
        let message = match bytes.map(|bytes| bytes.map(String::from_utf8)) {
            Ok(Some(Ok(text))) => return Some(Stored::Text(text)),
            Ok(Some(Err(_))) => "is not UTF-8; save it as UTF-8".to_owned(),
            Ok(None) => "is a link or a special file; remove it to have a page written here".to_owned(),
            Err(error) if store::is_absent(&error) => return None,
            Err(error) => store::read_fault(&error),
        };
        Some(Stored::Unreadable(Problem::whole_file(message)))
    }

    /// Records that git could not merge `versions`. Conflict markers already in one of them are treated as quoted text.
    pub fn mark_unmerged(&mut self, versions: Vec<String>) {
        let text = self.text();
        let mut conflicts = conflict::find(text);
        conflicts.retain(|found| {
            let lines = text[found.whole.clone()].replace("\r\n", "\n");
            !versions.iter().any(|version| version.replace("\r\n", "\n").contains(&lines))
        });
        // With merging turned off for pages, git leaves our side in the file, without markers.
        let lacks_notes = |version: &String| {
            PageText::parse(version).is_ok_and(|other| other.notes.iter().any(|note| !text.contains(&note.text)))
        };
        let sides = match &versions[..] {
            _ if !conflicts.is_empty() => conflict::sides(text, &conflicts),
            [ours, theirs] if text == ours && lacks_notes(theirs) => [ours.clone(), theirs.clone()],
            _ => return,
        };
        if self.marker().is_some() {
            *self = Stored::Unmerged { text: text.to_owned(), sides, versions };
        }
    }

    pub fn text(&self) -> &str {
        if let Stored::Text(text) | Stored::Unmerged { text, .. } = self { text } else { "" }
    }

    pub fn marker(&self) -> Option<Marker> {
        let first = self.text().lines().find(|line| !line.starts_with("<<<<<<<"))?;
        // That of `llms.txt` is further down. Only where a fence or a note could hide it does it take a full parse.
        let may_be_quoted = || ["```", "~~~", "libdoc:note"].iter().any(|sign| self.text().contains(sign));
        Marker::parse(first.trim_start_matches('\u{feff}')).or_else(|| match may_be_quoted() {
            true => PageText::parse(self.text()).ok()?.marker,
            false => self.text().lines().find_map(Marker::parse),
        })
    }

    /// The hash of the source that it describes; see [`PageText::source_hash`].
    pub fn source_hash(&self) -> Option<String> {
        PageText::parse(self.versions().first()?).ok()?.source_hash()
    }

    /// Both sides if it has a merge conflict, and else its text.
    pub fn versions(&self) -> Vec<Cow<'_, str>> {
        if let Stored::Unmerged { versions, .. } = self {
            return versions.iter().map(Cow::from).collect();
        }
        match self.text().contains("<<<<<<< ").then(|| self.condition()) {
            Some(Condition::Conflicted(sides)) => sides.map(Cow::from).into(),
            _ => vec![self.text().into()],
        }
    }

    pub fn may_have_notes(&self) -> bool {
        self.text().contains(NOTE_OPENING)
    }

    /// Whether it needs no update. The same bytes need no parsing.
    pub fn matches(&self, fresh: &Fresh) -> bool {
        matches!(self, Stored::Text(text) if *text == compose(fresh, &[], "\n").text)
            || matches!(self.condition(), Condition::Intact(page) if fresh.matches(&page))
    }

    pub fn condition(&self) -> Condition<'_> {
        let marker = self.marker();
        if let Some(format) = marker.as_ref().map(|marker| marker.format).filter(|&format| format > FORMAT) {
            let message =
                format!("has page format {format}, and this libdoc knows only up to {FORMAT}; upgrade libdoc");
            return Condition::Broken(Problem::whole_file(message));
        }
        let text = match self {
            Stored::Text(text) => text,
            Stored::Unmerged { sides, .. } => return Condition::Conflicted(sides.clone()),
            Stored::NotCheckedOut => return Condition::NotCheckedOut,
            Stored::Unreadable(problem) => return Condition::Broken(problem.clone()),
        };
        // Unless git reports a conflict, markers in a code fence or a note may just be quoted.
        let has_conflict = || {
            let mut fences = Fences::default();
            text.lines().any(|line| !fences.is_code(line) && line.starts_with("<<<<<<<"))
                && !conflict::find(text).is_empty()
        };
        match PageText::parse(text) {
            Ok(page) if page.is_intact() => Condition::Intact(page),
            _ if marker.is_some() && has_conflict() => {
                Condition::Conflicted(conflict::sides(text, &conflict::find(text)))
            }
            Err(problem) => Condition::Broken(problem),
            Ok(page) if page.marker.is_none() => Condition::Foreign(page),
            Ok(page) => Condition::Edited(page),
        }
    }

    /// Whether it has notes, or any other text that libdoc may not have written.
    pub fn has_human_text(&self) -> bool {
        !matches!(self.condition(), Condition::Intact(page) if page.notes.is_empty())
    }

    /// Warns of conflict markers in a note when git reports no conflict: they are quoted, or committed by mistake.
    pub fn doubtful_conflict(&self) -> Option<Problem> {
        let text = self.text();
        let conflicts = conflict::find(text);
        let Condition::Intact(page) = (!conflicts.is_empty()).then(|| self.condition())? else { return None };
        let is_in_note = |lines: &str| page.notes.iter().any(|note| note.text.contains(lines));
        let first = conflicts.iter().find(|found| is_in_note(&text[found.whole.clone()]))?;
        Some(Problem::at(
            text[..first.whole.start].matches('\n').count() as u32 + 1,
            "a note holds the markers of a merge conflict; resolve it, or indent them if they are only quoted",
        ))
    }
}
