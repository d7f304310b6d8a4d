//! Extracts the text to preserve from a page that is replaced or removed.

use crate::library::notes::adopt::{adopt_edits, adopt_foreign};
use crate::library::notes::compose::Fresh;
use crate::library::notes::note::Note;
use crate::library::notes::text::PageText;
use crate::library::stored::pages::NOT_CHECKED_OUT;
use crate::library::{Condition, Stored};
use crate::model::Problem;
use crate::prelude::*;

/// What to do with text outside notes that libdoc did not write.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Policy {
    #[default]
    LeaveAlone,
    Adopt,
    Force,
}

const REMEDY: &str = "--adopt keeps that text as notes, and --force overwrites it after saving a copy";

#[derive(Default)]
pub struct Salvage {
    pub notes: Vec<Note>,
    pub needs_copy: bool,
}

/// What to preserve of a page. Fails if it must be left alone. `earlier` are its unedited versions.
pub fn salvage(stored: &Stored, policy: Policy, fresh: Option<&Fresh>, earlier: &[String]) -> Result<Salvage, Problem> {
    let fresh = || fresh.and_then(|fresh| PageText::parse_generated(&fresh.body).ok());
    let is_newer = || stored.marker().is_some_and(|marker| marker.format > crate::library::notes::marker::FORMAT);
    let (adopted, old) = match (stored.condition(), policy) {
        (Condition::Intact(old), _) => (Vec::new(), old),
        (Condition::Conflicted(sides), _) => return of_conflict(stored, policy, &sides),
        (Condition::NotCheckedOut, _) => return Err(Problem::whole_file(NOT_CHECKED_OUT)),
        (Condition::Broken(_), Policy::Force) if !is_newer() && !stored.text().is_empty() => {
            return Ok(Salvage { notes: Vec::new(), needs_copy: true });
        }
        (Condition::Broken(problem), _) => return Err(problem),
        (Condition::Edited(_), Policy::LeaveAlone) => {
            return Err(Problem::whole_file(format!("was edited outside a note, and is left alone; {REMEDY}")));
        }
        (Condition::Foreign(_), Policy::LeaveAlone) => {
            return Err(Problem::whole_file(format!("was not written by libdoc, and is left alone; {REMEDY}")));
        }
        (Condition::Edited(old) | Condition::Foreign(old), Policy::Force) => {
            return Ok(Salvage { notes: old.notes, needs_copy: true });
        }
        (Condition::Foreign(old), Policy::Adopt) => (adopt_foreign(&old, fresh().as_ref()), old),
        (Condition::Edited(old), Policy::Adopt) => {
            let generated: Vec<_> =
                earlier.iter().filter_map(|text| PageText::parse(text).ok()).chain(fresh()).collect();
            (adopt_edits(&old, &generated), old)
        }
    };
    Ok(Salvage { notes: adopted.into_iter().chain(old.notes).collect(), needs_copy: false })
}

/// Takes the notes of both sides. Unless git shows that neither side was edited by hand, the file is also copied.
fn of_conflict(stored: &Stored, policy: Policy, sides: &[String; 2]) -> Result<Salvage, Problem> {
    let versions = if let Stored::Unmerged { versions, .. } = stored { &versions[..] } else { &[] };
    let from_git: Vec<PageText> = versions.iter().filter_map(|text| PageText::parse(text).ok()).collect();
    let was_edited = !from_git.iter().all(PageText::is_intact);
    if was_edited && policy != Policy::Force {
        return Err(Problem::whole_file(
            "has a merge conflict, and one side was edited outside a note; resolve it by hand, or use --force to overwrite it after saving a copy",
        ));
    }
    let in_file = [PageText::parse(&sides[0])?, PageText::parse(&sides[1])?];
    let known: FxHashSet<&str> =
        from_git.iter().flat_map(|side| &side.chunks).flat_map(|chunk| &chunk.lines).map(|line| line.text).collect();
    let is_accounted_for = |side: &PageText| {
        side.is_intact() || side.chunks.iter().flat_map(|chunk| &chunk.lines).all(|line| known.contains(line.text))
    };
    let needs_copy = was_edited || !in_file.iter().all(is_accounted_for);
    let [ours, theirs] = in_file;
    let mut notes = ours.notes;
    add_unseen(&mut notes, theirs.notes);
    Ok(Salvage { notes, needs_copy })
}

/// Adds the notes in `more` that are not already under the same heading.
pub fn add_unseen(notes: &mut Vec<Note>, mut more: Vec<Note>) {
    more.retain(|note| notes.iter().all(|other| other.text != note.text || other.place.heading != note.place.heading));
    notes.extend(more);
}
