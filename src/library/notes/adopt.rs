//! `--adopt`: turns what a person wrote outside notes into notes.

use super::checksums::{is_checksum_line, without_checksums};
use super::note::Note;
use super::text::{Chunk, Line, PageText, Place, heading_of};
use crate::markdown::{Fences, line_key};
use crate::prelude::*;
use similar::{Algorithm, DiffTag};
use std::ops::Range;

fn note<'l>(place: &Place, after: &str, lines: impl Iterator<Item = &'l Line<'l>>) -> Option<Note> {
    // Demote `#` and `##` headings, which would look like the page's own. Possible code comments are left alone.
    let mut fences = Fences::default();
    let demoted = |line: &Line| match (fences.is_code(line.text) || line.is_code, heading_of(line.text)) {
        (false, Some((level @ (1 | 2), _))) => format!("{}{}", "#".repeat(3 - level), line.written),
        (false, _) => without_checksums(line.written).into_owned(),
        _ => line.written.to_owned(),
    };
    let words = lines.map(demoted).join("\n");
    (!words.trim().is_empty()).then(|| Note::new(place.clone(), after, words.trim_matches('\n')))
}

/// Turns all the text of a page without a marker into notes, split at the sections it shares with `fresh`.
pub fn adopt_foreign(page: &PageText, fresh: Option<&PageText>) -> Vec<Note> {
    let sections: Vec<&Place> =
        fresh.iter().flat_map(|page| page.sections().skip(1)).map(|section| &section[0].place).collect();
    let mut parts: Vec<(Place, Vec<&Line>)> =
        vec![(sections.first().copied().cloned().unwrap_or_default(), Vec::new())];
    for chunk in &page.chunks {
        let same = sections.iter().find(|section| section.heading.eq_ignore_ascii_case(&chunk.place.heading));
        parts.extend(same.map(|&section| (section.clone(), Vec::new())));
        if let Some((_, lines)) = parts.last_mut() {
            lines.extend(chunk.lines.iter().skip(usize::from(same.is_some())));
        }
    }
    parts.into_iter().filter_map(|(section, lines)| note(&section, "", lines.into_iter())).collect()
}

/// The unit of the diff: a code block, a table's header, or any other non-blank line.
struct Unit {
    lines: Range<usize>,
    /// For a table row, the header lines, without which it would not render as a table.
    head: Range<usize>,
}

/// The lines of several chunks, grouped into units.
struct Units<'p> {
    lines: Vec<&'p Line<'p>>,
    /// The place of each line.
    places: Vec<&'p Place>,
    units: Vec<Unit>,
}

impl<'p> Units<'p> {
    fn new(chunks: impl Iterator<Item = &'p Chunk<'p>>) -> Self {
        let (lines, places): (Vec<&Line>, _) =
            chunks.flat_map(|chunk| chunk.lines.iter().map(|line| (line, &chunk.place))).unzip();
        let is_row = |at: usize| lines.get(at).is_some_and(|line| !line.is_code && line.text.starts_with('|'));
        let is_rule = |at: usize| is_row(at) && lines[at].text.chars().all(|c| "|-: ".contains(c));
        let (mut units, mut head, mut at) = (Vec::new(), 0..0, 0);
        while at < lines.len() {
            let starts_table = is_row(at) && is_rule(at + 1);
            let len = if starts_table { 2 } else { lines[at..].iter().take_while(|line| line.is_code).count().max(1) };
            if starts_table || !is_row(at) {
                head = 0..0;
            }
            // With links to lines, each entry ends in one. The page that it is compared with may have none.
            let is_source_link = lines[at]
                .text
                .strip_prefix("[source][")
                .is_some_and(|rest| rest.find(']') == rest.len().checked_sub(1));
            let is_unit = !lines[at].text.is_empty() && !is_checksum_line(lines[at].text) && !is_source_link;
            units.extend(is_unit.then(|| Unit { lines: at..at + len, head: head.clone() }));
            if starts_table {
                head = at..at + len;
            }
            at += len;
        }
        Units { lines, places, units }
    }

    fn keys(&self) -> Vec<String> {
        let line = |at: usize| match self.lines[at] {
            code if code.is_code => format!("{}\n", code.text),
            prose => line_key(&prose.shown()),
        };
        self.units.iter().map(|unit| unit.head.clone().chain(unit.lines.clone()).map(line).collect()).collect()
    }
}

/// Marks the units of `edited` that `original` has too. A formatter may have broken its lines elsewhere.
fn mark_generated(original: &[String], edited: &[String], is_added: &mut [bool]) {
    for change in similar::capture_diff_slices(Algorithm::Myers, original, edited) {
        if change.tag() == DiffTag::Equal {
            is_added[change.new_range()].fill(false);
            continue;
        }
        let old = original[change.old_range()].concat();
        let mut rest = old.as_str();
        for at in change.new_range().filter(|&at| !edited[at].is_empty()) {
            if let Some(after) = rest.strip_prefix(&edited[at]) {
                (rest, is_added[at]) = (after, false);
            }
        }
    }
}

/// Makes notes of the text added since libdoc wrote `page`. Where its checksums fail, that is the text which none of the
/// `generated` versions has there.
pub fn adopt_edits(page: &PageText, generated: &[PageText]) -> Vec<Note> {
    let edited = Units::new(page.chunks.iter());
    let keys = edited.keys();
    let suspects = page.suspect_lines();
    let mut is_added = edited.units.iter().map(|unit| suspects[unit.lines.clone()].contains(&true)).collect_vec();
    // The version that was edited is enough. Others could hide a person's line that happens to be the same.
    let is_original = |other: &&PageText| other.marker == page.marker && other.checksums() == page.checksums();
    for version in generated.iter().find(is_original).map_or(generated, std::slice::from_ref) {
        mark_generated(&Units::new(version.chunks.iter()).keys(), &keys, &mut is_added);
    }
    keep_own_definitions(&edited, &mut is_added);

    let (mut notes, mut place, mut after, mut next) = (Vec::new(), &Place::default(), String::new(), 0);
    for run in is_added.chunk_by(|a, b| a == b) {
        let units = &edited.units[next..next + run.len()];
        next += run.len();
        let range = units[0].lines.start..units[run.len() - 1].lines.end;
        if run[0] {
            notes.extend(note(place, &after, units[0].head.clone().chain(range).map(|at| edited.lines[at])));
            continue;
        }
        after = edited.lines[range.end - 1].shown().into_owned();
        // Text under a heading of the author's own stays with the generated heading above it.
        let heading = range.rev().find(|&at| at == 0 || edited.places[at - 1] != edited.places[at]);
        place = heading.map_or(place, |at| edited.places[at]);
    }
    notes
}

/// A link definition that looks like libdoc's is a person's if only added text uses it.
fn keep_own_definitions(page: &Units, is_added: &mut [bool]) {
    let line = |unit: usize| page.lines[page.units[unit].lines.start];
    let (definitions, others): (Vec<_>, Vec<_>) = (0..is_added.len()).partition(|&unit| line(unit).is_for_machines());
    for unit in definitions {
        let label = line(unit).text.split(": ").next().unwrap_or_default();
        let users = others.iter().filter(|&&other| line(other).text.contains(label));
        is_added[unit] = users.map(|&other| is_added[other]).all_equal_value() == Ok(true);
    }
}
