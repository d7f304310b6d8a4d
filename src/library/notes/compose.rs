//! Puts notes back into freshly generated text.

use super::checksums::{Checked, check, with_checksums};
use super::marker::Marker;
use super::note::{Note, OUTDATED, displaced_line};
use super::text::{Chunk, PageText, Place};
use crate::markdown::line_key;
use crate::model::Fingerprint;
use crate::prelude::*;
use crate::store::cache::{Digest, digest_of};
use std::sync::OnceLock;

/// A page as it would be generated now, without notes.
#[derive(Default)]
pub struct Fresh {
    pub marker: Marker,
    /// With its checksums.
    pub body: String,
    /// For a format whose first line must be the title.
    is_marker_last: bool,
    /// The hash of its module's code, by which a model's note is outdated. If empty, each stays as it was.
    pub code: String,
    checked: OnceLock<Checked>,
}

impl Fresh {
    pub fn new(marker: Marker, body: &str, fingerprints: &[Fingerprint], is_marker_last: bool) -> Fresh {
        Fresh { marker, body: with_checksums(body, fingerprints), is_marker_last, ..Fresh::default() }
    }

    /// From text that has its checksums.
    pub fn of_text(marker: Marker, text: &str, is_marker_last: bool) -> Fresh {
        Fresh { marker, body: crate::render::tidy(text), is_marker_last, ..Fresh::default() }
    }

    fn checked(&self) -> &Checked {
        self.checked.get_or_init(|| check(&self.body))
    }

    pub fn fingerprints(&self) -> &[Fingerprint] {
        &self.checked().fingerprints
    }

    /// Equal to the [`identity`] of any stored page that needs no update.
    pub fn identity(&self) -> Digest {
        digest_of(&(&self.marker, self.checked().digest))
    }

    /// Whether `page` differs only in its notes, and in what a formatter does.
    pub fn matches(&self, page: &PageText) -> bool {
        page.marker.as_ref() == Some(&self.marker) && identity(page) == Some(self.identity())
    }
}

/// None if the page was edited by hand.
pub fn identity(page: &PageText) -> Option<Digest> {
    Some(digest_of(&(page.marker.as_ref().filter(|_| page.is_intact())?, page.digest())))
}

pub struct Composed {
    pub text: String,
    /// The headings that had notes and no longer exist.
    pub lost_headings: Vec<String>,
}

pub fn compose(fresh: &Fresh, notes: &[Note], line_end: &str) -> Composed {
    let mut composed = with_notes(fresh, notes, line_end);
    let marker = format!("{}{line_end}", fresh.marker);
    composed.text = match fresh.is_marker_last {
        true => [&composed.text, line_end, &marker].concat(),
        false => [marker, composed.text].concat(),
    };
    composed
}

fn with_notes(fresh: &Fresh, notes: &[Note], line_end: &str) -> Composed {
    let mut composed = Composed { text: String::new(), lost_headings: Vec::new() };
    let Some(page) =
        Some(&fresh.body).filter(|_| !notes.is_empty()).and_then(|body| PageText::parse_generated(body).ok())
    else {
        composed.text = if line_end == "\n" { fresh.body.clone() } else { fresh.body.replace('\n', line_end) };
        notes.iter().for_each(|note| composed.text.extend([line_end, &note.text, line_end]));
        return composed;
    };
    // For each note: its chunk, the line before which it goes, and the text.
    let mut insertions: Vec<(usize, usize, String)> = Vec::new();
    for note in notes {
        let is_outdated = match fresh.code.as_str() {
            "" => note.is_outdated,
            code => note.as_model_note().is_some_and(|written| written.code != code),
        };
        let (remark, stamp) = (is_outdated.then_some(OUTDATED), note.stamp.as_ref().map(ToString::to_string));
        let shown = chain!(remark, [note.text.as_str()], stamp.as_deref()).join(&line_end.repeat(2));
        insertions.push(match find_chunk(&page.chunks, &note.place) {
            Some(at) => (at, line_after(&page.chunks[at], if note.is_displaced { "" } else { &note.after }), shown),
            None => {
                composed.lost_headings.extend((!note.is_displaced).then(|| note.place.heading.clone()));
                let at = page.chunks.iter().position(|chunk| chunk.place.section == note.place.section).unwrap_or(0);
                let text = [&displaced_line(&note.place.heading), line_end, line_end, &shown].concat();
                (at, page.chunks[at].lines.len(), text)
            }
        });
    }
    insertions.sort_by_key(|(chunk, line, _)| (*chunk, *line));
    let mut insertions = insertions.into_iter().peekable();
    let text = &mut composed.text;
    for (at, chunk) in page.chunks.iter().enumerate() {
        for position in 0..=chunk.lines.len() {
            while let Some((.., note)) = insertions.next_if(|(chunk, line, _)| (*chunk, *line) == (at, position)) {
                let gap = if text.ends_with(&line_end.repeat(2)) { "" } else { line_end };
                text.extend([gap, &note, line_end, line_end]);
            }
            text.extend(chunk.lines.get(position).into_iter().flat_map(|line| [line.text, line_end]));
        }
    }
    text.truncate(text.trim_end().len());
    text.push_str(line_end);
    composed
}

fn find_chunk(chunks: &[Chunk], place: &Place) -> Option<usize> {
    let is_same = |chunk: &Chunk| chunk.place.heading == place.heading;
    let exact = chunks.iter().position(|chunk| is_same(chunk) && chunk.place.repeat == place.repeat);
    exact.or_else(|| chunks.iter().rposition(is_same))
}

/// The start of the block that follows the line `after`, if that line is still there; else the end of the chunk.
fn line_after(chunk: &Chunk, after: &str) -> usize {
    let lines = &chunk.lines;
    let after = line_key(after);
    let found =
        lines.iter().position(|line| !after.is_empty() && line_key(&line.shown()) == after).unwrap_or(lines.len());
    let mut is_folded = false;
    let starts_block = |&at: &usize| {
        let (above, line) = (lines[at - 1], lines[at]);
        is_folded = !above.is_code && above.text.starts_with("<details>") || (is_folded && above.text != "</details>");
        let is_apart = at == 1 || above.text.is_empty() || above.is_for_machines();
        at > found && !is_folded && is_apart && !above.is_code && !line.text.starts_with(' ') && !line.text.is_empty()
    };
    (1..lines.len()).find(starts_block).unwrap_or(lines.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::notes::note::{NOTE_CLOSING, NOTE_OPENING};
    use proptest::prelude::*;

    fn fresh(headings: &[bool]) -> Fresh {
        let entries = headings.iter().enumerate().filter(|(_, is_there)| **is_there);
        let entries: String = entries
            .map(|(at, _)| format!("### `f{at}`\n\n```text\n{NOTE_OPENING}\n## no heading\n```\n\nText {at}.\n\n"))
            .collect();
        let body = format!("# Title\n\n## 1. One\n\n{entries}## 2. Two\n\nEnd.\n");
        Fresh::new(Marker { format: 2, ..Marker::default() }, &body, &[], false)
    }

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn notes_survive_any_change_of_headings(
            versions in prop::collection::vec(prop::collection::vec(any::<bool>(), 3), 1..4),
            notes in prop::collection::vec((0usize..3, prop::collection::vec(prop::sample::select(vec![
                "word", "", "## heading", "  spaces  ", "```\n<!-- /libdoc:note -->\n```", "é\r", "- ```sh\n  run\n  ```", "1. a\n\n    ~~~\n    <!-- libdoc:note -->\n    ~~~\n\nend", "> ```\n> quoted\n", "<!-- libdoc:page format=9 -->",
            ]), 0..4)), 0..4),
            line_end in prop::sample::select(vec!["\n", "\r\n"]),
        ) {
            let mut text = compose(&fresh(&[true; 3]), &[], line_end).text;
            let mut written = Vec::new();
            for (at, lines) in notes {
                written.push((format!("`f{at}`"), format!("{NOTE_OPENING}\n{}\n{NOTE_CLOSING}", lines.join("\n"))));
                text = text.replace(&format!("Text {at}.{line_end}"), &format!("Text {at}.{line_end}{}\n", written[written.len() - 1].1));
            }
            written.sort();
            for headings in versions {
                let page = PageText::parse(&text).unwrap();
                prop_assert!(page.is_intact());
                text = compose(&fresh(&headings), &page.notes, line_end).text;
                let mut kept: Vec<_> = PageText::parse(&text).unwrap().notes.into_iter().map(|note| (note.place.heading, note.text)).collect();
                kept.sort();
                prop_assert_eq!(&kept, &written);
            }
        }
    }
}
