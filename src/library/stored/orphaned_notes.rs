//! The file that keeps the notes of pages whose source is gone.

use crate::library::StoredPages;
use crate::library::notes::note::Note;
use crate::library::notes::text::heading_of;
use crate::library::stored::pages::{NOT_CHECKED_OUT, ORPHANED_NOTES, changed_meanwhile};
use crate::markdown::code;
use crate::model::Problem;
use crate::prelude::*;

const HEAD: &str = "# Orphaned notes\n\nThe sources of these notes are gone. Move each to a page, or delete it.\n";

pub fn append(stored: &StoredPages, page: &str, notes: &[Note]) -> Result<(), Problem> {
    let refusal = |cause: &str| Problem::whole_file(format!("has notes, and {ORPHANED_NOTES} {cause}"));
    let path = stored.folder.join(ORPHANED_NOTES);
    if path.is_symlink() {
        return Err(refusal("is a link; replace that with a file"));
    } else if stored.are_orphaned_notes_sparse {
        return Err(refusal(NOT_CHECKED_OUT));
    }
    let old = crate::store::read_if_present(&path).map_err(|error| refusal(&crate::store::read_fault(&error)))?;
    let mut section = format!("\n## {}\n", code(page.strip_suffix(".md").unwrap_or(page)));
    for note in notes {
        let heading = Some(&note.place.heading).filter(|heading| !heading.is_empty() && heading_of(heading).is_none());
        section.extend(heading.map(|heading| format!("\n### {heading}\n")));
        section.extend(["\n", &note.text, "\n"]);
    }
    let before = old.as_deref().unwrap_or(HEAD.as_bytes());
    // An interrupted run may have saved them already.
    let is_saved = memchr::memmem::find(before, section.as_bytes()).is_some()
        || stored.replace(ORPHANED_NOTES, old.as_deref(), &[before, section.as_bytes()].concat())?;
    is_saved.then_some(()).ok_or_else(|| refusal(&changed_meanwhile().message))
}

/// The file with what both sides added to its end. None for any other file or change.
pub fn merge_orphaned_notes([base, ours, theirs]: [&str; 3]) -> Option<String> {
    let start = Some(if base.is_empty() { HEAD } else { base }).filter(|start| start.starts_with(HEAD))?;
    let (own, added) = (ours.strip_prefix(start)?, theirs.strip_prefix(start)?);
    Some(if added.starts_with(own) {
        theirs.to_owned()
    } else {
        ours.to_owned() + &optional(!own.contains(added), added)
    })
}
