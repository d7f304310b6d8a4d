//! `--adopt`: turns what a person wrote outside notes into notes.

use super::text::{Chunk, Line, Note, PageText, Place, heading_of};
use rustc_hash::FxHashSet;

/// A note's own `#` and `##` headings would pass for the page's.
fn demoted(line: &Line) -> String {
    match heading_of(line.text) {
        Some((level @ (1 | 2), _)) if !line.is_code => format!("{}{}", "#".repeat(3 - level), line.text),
        _ => line.text.to_owned(),
    }
}

fn note(place: &Place, after: &str, lines: impl Iterator<Item = String>) -> Option<Note> {
    let words = lines.collect::<Vec<_>>().join("\n");
    Some(words.trim_matches('\n'))
        .filter(|words| !words.trim().is_empty())
        .map(|words| Note::new(place.clone(), after, words))
}

/// All the text of a page without a marker, section by section where it has libdoc's sections.
pub fn adopt_foreign(page: &PageText, fresh: &PageText) -> Vec<Note> {
    let sections: Vec<&Chunk> =
        fresh.chunks.chunk_by(|a, b| a.place.section == b.place.section).map(|chunks| &chunks[0]).collect();
    let mut parts: Vec<(&Chunk, Vec<&Line>)> = vec![(sections[sections.len().min(2) - 1], Vec::new())];
    for chunk in &page.chunks {
        let same =
            sections.iter().skip(1).find(|section| section.place.heading.eq_ignore_ascii_case(&chunk.place.heading));
        parts.extend(same.map(|section| (*section, Vec::new())));
        if let Some((_, lines)) = parts.last_mut() {
            lines.extend(chunk.lines.iter().skip(usize::from(same.is_some())));
        }
    }
    parts.into_iter().filter_map(|(section, lines)| note(&section.place, "", lines.into_iter().map(demoted))).collect()
}

/// The lines of the edited sections that stand in none of the `generated` versions of the page.
pub fn adopt_edits(page: &PageText, generated: &[&PageText]) -> Vec<Note> {
    let intact: FxHashSet<&String> = page.marker.iter().flat_map(|marker| &marker.text).collect();
    let known: FxHashSet<&str> =
        generated.iter().flat_map(|it| &it.chunks).flat_map(|chunk| &chunk.lines).map(|line| line.text).collect();
    let is_link_definition = |line: &str| {
        line.starts_with('[')
            && line.contains("]: ")
            && line.rsplit_once("#L").is_some_and(|(_, number)| number.parse::<u32>().is_ok())
    };
    let is_new = |line: &Line| !known.contains(line.text) && !is_link_definition(line.text);
    let (mut notes, mut place) = (Vec::new(), Place::default());
    for (chunks, hash) in page.chunks.chunk_by(|a, b| a.place.section == b.place.section).zip(page.hashes()) {
        for chunk in chunks {
            // Text under a heading of the author's own stays with the generated heading above it.
            if chunk.lines.first().is_some_and(|heading| !is_new(heading)) {
                place = chunk.place.clone();
            }
            if intact.contains(&hash) {
                continue;
            }
            // A block of code is kept or dropped whole.
            let units: Vec<&[Line]> = chunk.lines.chunk_by(|a, b| a.is_code && b.is_code).collect();
            let is_generated =
                |unit: &&[Line]| !unit.iter().any(is_new) && unit.iter().any(|line| !line.text.is_empty());
            let mut after = "";
            for run in units.split_inclusive(is_generated) {
                let written = run.iter().filter(|unit| !is_generated(unit)).flat_map(|unit| unit.iter());
                notes.extend(note(&place, after, written.map(demoted)));
                after = run.last().and_then(|unit| unit.last()).map_or("", |line| line.text);
            }
        }
    }
    notes
}
