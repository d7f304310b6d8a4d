//! `--adopt`: turns what a person wrote outside notes into notes.

use super::text::{Chunk, Line, Note, PageText, Place, heading_of};
use crate::markdown::Fences;
use crate::prelude::*;
use similar::{Algorithm, DiffTag};
use std::ops::Range;

fn note<'l>(place: &Place, after: &str, lines: impl Iterator<Item = &'l Line<'l>>) -> Option<Note> {
    // Demote `#` and `##` headings, which would look like the page's own. Possible code comments are left alone.
    let mut fences = Fences::default();
    let demoted = |line: &Line| match (fences.is_code(line.text) || line.is_code, heading_of(line.text)) {
        (false, Some((level @ (1 | 2), _))) => format!("{}{}", "#".repeat(3 - level), line.written),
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
            units.extend((!lines[at].text.is_empty()).then(|| Unit { lines: at..at + len, head: head.clone() }));
            if starts_table {
                head = at..at + len;
            }
            at += len;
        }
        Units { lines, places, units }
    }

    fn keys(&self) -> Vec<Vec<&'p str>> {
        let key = |unit: &Unit| unit.head.clone().chain(unit.lines.clone()).map(|at| self.lines[at].text).collect();
        self.units.iter().map(key).collect()
    }

    fn first_line(&self, unit: usize) -> &'p str {
        self.lines[self.units[unit].lines.start].text
    }
}

/// Makes notes of the text added since libdoc wrote `page`. The marker's hashes identify each original section, in
/// `page` or a `generated` version. Without an original, text that no version has there counts as added.
pub fn adopt_edits(page: &PageText, generated: &[PageText]) -> Vec<Note> {
    let original = |hash: &String| {
        let versions = once(page).chain(generated);
        versions
            .flat_map(|page| page.sections().zip(&page.hashes))
            .find(|(_, other)| *other == hash)
            .map(|(section, _)| section)
    };
    let originals: Vec<Option<&[Chunk]>> = page.marker.iter().flat_map(|marker| &marker.text).map(original).collect();
    let edited = Units::new(page.chunks.iter());
    let keys = edited.keys();
    let mut is_added = vec![true; keys.len()];
    let is_exact = originals.iter().all(Option::is_some);
    for stand_in in generated.iter().filter(|_| !is_exact).map(Some).chain([None]) {
        let sections =
            originals.iter().enumerate().filter_map(|(at, known)| known.or_else(|| stand_in?.sections().nth(at)));
        let changes = similar::capture_diff_slices(Algorithm::Myers, &Units::new(sections.flatten()).keys(), &keys);
        changes
            .iter()
            .filter(|change| change.tag() == DiffTag::Equal)
            .for_each(|change| is_added[change.new_range()].fill(false));
    }
    if originals.last().is_some_and(Option::is_none) {
        drop_generated_definitions(&edited, &mut is_added);
    }

    let (mut notes, mut place, mut after, mut next) = (Vec::new(), &Place::default(), "", 0);
    for run in is_added.chunk_by(|a, b| a == b) {
        let units = &edited.units[next..next + run.len()];
        next += run.len();
        let range = units[0].lines.start..units[run.len() - 1].lines.end;
        if run[0] {
            notes.extend(note(place, after, units[0].head.clone().chain(range).map(|at| edited.lines[at])));
            continue;
        }
        after = edited.lines[range.end - 1].text;
        // Text under a heading of the author's own stays with the generated heading above it.
        let heading = range.rev().find(|&at| at == 0 || edited.places[at - 1] != edited.places[at]);
        place = heading.map_or(place, |at| edited.places[at]);
    }
    notes
}

/// Treats link definitions that generated text uses as generated, since they change whenever source lines move.
fn drop_generated_definitions(page: &Units, is_added: &mut [bool]) {
    let generated: String =
        (0..is_added.len()).filter(|&unit| !is_added[unit]).map(|unit| page.first_line(unit)).collect();
    for (unit, is_added) in is_added.iter_mut().enumerate() {
        let definition = page.first_line(unit).strip_prefix('[').and_then(|rest| rest.split_once("]: "));
        *is_added &= !definition.is_some_and(|(label, target)| {
            target.starts_with("../") && target.contains("#L") && generated.contains(&format!("][{label}]"))
        });
    }
}
