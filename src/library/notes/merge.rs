//! Merges two versions of a page. Only what people wrote can conflict: `update` mends the rest.

use super::compose::{Fresh, compose};
use super::marker::{FORMAT, Marker, OPENING};
use super::note::Note;
use super::text::PageText;
use crate::git::{Merged, OnConflict, merge_lines};
use crate::model::code_hash_of;
use crate::prelude::*;

/// `texts` are the base, ours and theirs. None unless both sides are pages whose hand edits fit together.
/// `are_ours_current` says that the notes which our side added or edited were written for the merged code.
pub fn merge_pages(texts: [&str; 3], marker_size: u16, are_ours_current: bool) -> Option<Merged> {
    let [base, ours, theirs] = texts.map(PageText::parse);
    let pages = [base.or_else(|_| PageText::parse("")).ok()?, ours.ok()?, theirs.ok()?];
    pages[1..].iter().all(|page| page.marker.as_ref().is_some_and(|marker| marker.format <= FORMAT)).then_some(())?;
    let is_marker_last = texts[1].trim_end().lines().next_back().is_some_and(|line| line.starts_with(OPENING));
    let (marker, body) = merge_generated(&pages)?;
    let page = Fresh::of_text(marker, &body, is_marker_last);
    let mut versions = pages.each_ref().map(stamped_notes);
    let is_new = |note: &&mut Note| pages[0].notes.iter().all(|old| old.hash() != note.hash());
    versions[1].iter_mut().filter(|note| are_ours_current && is_new(note)).for_each(|note| note.stamp = None);
    let (mut notes, has_conflicts) = merge_notes(versions, marker_size);
    for note in &mut notes {
        let described = note.symbol().map(|symbol| code_hash_of(page.fingerprints(), symbol));
        note.stamp.take_if(|stamp| described.as_ref() == Some(&stamp.code));
    }
    let line_end = if texts[1].contains("\r\n") { "\r\n" } else { "\n" };
    Some(Merged { bytes: compose(&page, &notes, line_end).text.into_bytes(), has_conflicts })
}

/// The marker and the text outside notes.
fn merge_generated(pages @ [base, ours, theirs]: &[PageText; 3]) -> Option<(Marker, String)> {
    let texts = pages.each_ref().map(|page| crate::render::tidy(&page.generated()));
    let by_lines = |on_conflict| {
        let merged = merge_lines(texts.each_ref().map(String::as_bytes), on_conflict).ok()?;
        String::from_utf8(merged.bytes).ok().filter(|_| !merged.has_conflicts)
    };
    let format = |page: &PageText| page.marker.as_ref().map(|marker| marker.format);
    let is_unchanged = |side: usize| texts[side] == texts[0] && pages[side].marker == base.marker;
    let (side, merged) = match (ours.is_intact(), theirs.is_intact()) {
        _ if is_unchanged(2) => (1, None),
        _ if is_unchanged(1) => (2, None),
        (false, false) => (1, Some(by_lines(OnConflict::Mark(crate::git::USUAL_MARKER_SIZE))?)),
        (false, true) => (1, None),
        (true, false) => (2, None),
        (true, true) if format(theirs) > format(ours) => (2, None),
        (true, true) if format(theirs) < format(ours) || format(ours) != Some(FORMAT) => (1, None),
        // A mixture under one checksum would look like a hand edit.
        (true, true) => (1, by_lines(OnConflict::TakeOurs).filter(|text| super::checksums::check(text).is_intact)),
    };
    let [was, left, right] = pages.each_ref().map(|page| page.marker.clone().unwrap_or_default().paired);
    let is_kept = |path: &&String| !was.contains(path) || (left.contains(path) && right.contains(path));
    let paired = chain(&left, &right).filter(is_kept).cloned().sorted().dedup().collect();
    Some((Marker { paired, ..pages[side].marker.clone()? }, merged.unwrap_or_else(|| texts[side].clone())))
}

/// Each note with the code that it was written for, since the merged page may describe other code.
fn stamped_notes(page: &PageText) -> Vec<Note> {
    let mut notes = page.notes.clone();
    for note in notes.iter_mut().filter(|note| note.stamped_code().is_none() && page.format_1_code().is_none()) {
        note.stamp = None;
        if let Some(code) = note.symbol().map(|symbol| code_hash_of(page.fingerprints(), symbol)) {
            note.stamp_with(code);
        }
    }
    notes
}

/// For each note of `base`, the position of what became of it in `side`.
fn counterparts(base: &[Note], side: &[Note]) -> Vec<Option<usize>> {
    let rank = |(old, new): (usize, usize)| {
        let (was, is) = (&base[old], &side[new]);
        let (is_same, is_in_place) = (was.hash() == is.hash(), was.place.heading == is.place.heading);
        let likeness = (strsim::sorensen_dice(&was.words(), &is.words()) * 100.0) as u32;
        (is_same || is_in_place || likeness > 70).then_some((Reverse((is_same, is_in_place, likeness)), old, new))
    };
    let mut found = vec![None; base.len()];
    for (_, old, new) in (0..base.len()).cartesian_product(0..side.len()).filter_map(rank).sorted() {
        if found[old].is_none() && !found.contains(&Some(new)) {
            found[old] = Some(new);
        }
    }
    found
}

/// The notes, and whether one of them is in conflict.
fn merge_notes([base, ours, theirs]: [Vec<Note>; 3], marker_size: u16) -> (Vec<Note>, bool) {
    let [in_ours, in_theirs] = [&ours, &theirs].map(|side| counterparts(&base, side));
    let (mut notes, mut has_conflicts) = (Vec::new(), false);
    let mut merge = |old: usize| {
        let sides = [in_ours[old].map(|at| &ours[at]), in_theirs[old].map(|at| &theirs[at])];
        merge_note(&base[old], sides).unwrap_or_else(|| {
            has_conflicts = true;
            conflict(sides, marker_size)
        })
    };
    for (at, note) in ours.iter().enumerate() {
        notes
            .extend(in_ours.iter().position(|found| *found == Some(at)).map_or_else(|| Some(note.clone()), &mut merge));
    }
    for (at, note) in theirs.iter().enumerate() {
        let is_twin = |other: &Note| other.place.heading == note.place.heading && other.hash() == note.hash();
        match in_theirs.iter().position(|found| *found == Some(at)) {
            Some(old) if in_ours[old].is_none() => notes.extend(merge(old)),
            None if !ours.iter().any(is_twin) => notes.push(note.clone()),
            _ => {}
        }
    }
    (notes, has_conflicts)
}

/// What is left of a note, which a side lacks if it deleted it. None for a conflict.
fn merge_note(base: &Note, sides: [Option<&Note>; 2]) -> Option<Option<Note>> {
    let is_edited = |note: &Note| note.hash() != base.hash();
    let [Some(ours), Some(theirs)] = sides else {
        return (!sides.into_iter().flatten().any(is_edited)).then_some(None);
    };
    let mut merged = match (is_edited(ours), is_edited(theirs)) {
        (false, false) if ours.stamp == base.stamp => theirs.clone(),
        (false, true) => theirs.clone(),
        (true, true) if ours.hash() != theirs.hash() => {
            let versions = [base, ours, theirs].map(|note| note.text.as_bytes());
            let text = merge_lines(versions, OnConflict::Mark(crate::git::USUAL_MARKER_SIZE)).ok()?;
            Note { text: String::from_utf8(text.bytes).ok().filter(|_| !text.has_conflicts)?, ..ours.clone() }
        }
        _ => ours.clone(),
    };
    let placed = if ours.place.heading == base.place.heading && ours.after == base.after { theirs } else { ours };
    (merged.place, merged.after, merged.is_displaced) =
        (placed.place.clone(), placed.after.clone(), placed.is_displaced);
    Some(Some(merged))
}

/// Both versions of a note between git's markers.
fn conflict(sides: [Option<&Note>; 2], marker_size: u16) -> Option<Note> {
    let [ours, theirs] = sides.map(|side| side.map(|note| format!("{}\n", note.text)).unwrap_or_default());
    let [opening, middle, closing] = ["<", "=", ">"].map(|sign| sign.repeat(marker_size.into()));
    let text = format!("{opening} ours\n{ours}{middle}\n{theirs}{closing} theirs");
    Some(Note { text, stamp: None, ..sides.into_iter().flatten().next()?.clone() })
}
