//! Splits a page's text into what libdoc wrote and the notes that people wrote.

use super::checksums::{self, Checked, is_checksum_line, is_own_definition, without_checksums};
use super::marker::Marker;
use super::note::{NOTE_CLOSING, NOTE_OPENING, Note, OUTDATED, Stamp, lost_heading};
use crate::markdown::Fences;
use crate::model::{Fingerprint, Problem, source_hash};
use crate::prelude::*;
use crate::store::cache::Digest;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use std::ops::Range;

/// A position on a page, identified by its heading.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    /// The number of `##` headings up to here.
    pub section: usize,
    /// The heading without its `#`s. Empty for the title, which changes when a source moves.
    pub heading: String,
    /// How many headings before it have the same text.
    pub repeat: usize,
}

/// A heading and the generated lines up to the next one.
pub struct Chunk<'t> {
    pub place: Place,
    pub lines: Vec<Line<'t>>,
}

impl Chunk<'_> {
    /// The text without checksums, link definitions and `<details>` tags, with `tidy` applied to each line of prose.
    pub fn readable(&self, tidy: impl Fn(&str) -> String) -> String {
        let lines = self.lines.iter().filter(|line| !line.is_for_machines());
        let unfolded = |text: &str| {
            text.replace("<details><summary> ", " (")
                .replace("<details><summary>", "(")
                .replace("</summary>", ") ")
                .replace("</details>", "")
        };
        lines
            .map(|line| if line.is_code { line.text.to_owned() } else { tidy(&unfolded(&line.shown())) } + "\n")
            .collect()
    }
}

#[derive(Clone, Copy)]
pub struct Line<'t> {
    /// The line without its line ending and trailing spaces.
    pub text: &'t str,
    /// The line with its trailing spaces, which can be a Markdown line break.
    pub written: &'t str,
    pub is_code: bool,
}

impl<'t> Line<'t> {
    /// The text without checksums.
    pub fn shown(&self) -> std::borrow::Cow<'t, str> {
        if self.is_code { self.text.into() } else { without_checksums(self.text) }
    }

    /// Whether it is only a checksum, a fingerprint, or the definition of a link into the source.
    pub fn is_for_machines(&self) -> bool {
        !self.is_code && (is_own_definition(self.text) || is_checksum_line(self.text))
    }
}

pub struct PageText<'t> {
    pub marker: Option<Marker>,
    pub chunks: Vec<Chunk<'t>>,
    pub notes: Vec<Note>,
    /// In format 1, only `is_intact` is set.
    checked: Checked,
}

pub fn heading_of(line: &str) -> Option<(usize, &str)> {
    let text = line.trim_start_matches('#');
    let level = line.len() - text.len();
    ((1..=6).contains(&level) && text.starts_with(' ')).then(|| (level, text.trim()))
}

/// The fenced code blocks of a document, including those in lists and block quotes.
fn fenced_blocks(text: &str) -> Vec<Range<usize>> {
    let is_fenced = |event: &Event| matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
    Parser::new(text).into_offset_iter().filter(|(event, _)| is_fenced(event)).map(|(_, range)| range).collect()
}

/// The hash that page format 1 keeps of a section. It ignores blank lines, since inserting a note adds some.
fn section_hash(section: &[Chunk]) -> String {
    let lines = section.iter().flat_map(|chunk| &chunk.lines).filter(|line| !line.text.is_empty());
    let text: String = lines.flat_map(|line| [line.text, "\n"]).collect();
    blake3::hash(text.as_bytes()).to_hex()[..8].to_owned()
}

impl<'t> PageText<'t> {
    /// Parses a page that people may have edited.
    ///
    /// The format defines code by fences that start a line, and that reading is used if the page's checksums then match.
    /// Otherwise a fence may be inside a list or block quote, so a Markdown parser is tried too.
    pub fn parse(text: &'t str) -> Result<PageText<'t>, Problem> {
        let text = text.trim_start_matches('\u{feff}');
        let by_lines = PageText::parse_generated(text);
        let may_be_two = |note: &Note| note.text.matches(NOTE_OPENING).count() > 1;
        if by_lines.as_ref().is_ok_and(|page| page.is_intact() && !page.notes.iter().any(may_be_two)) {
            return by_lines;
        }
        let blocks = fenced_blocks(text);
        let as_markdown = PageText::split(text, |range, _| {
            let next = blocks.get(blocks.partition_point(|block| block.end <= range.start));
            next.is_some_and(|block| block.start < range.end)
        });
        let merit = |page: &Result<PageText, _>| {
            page.as_ref().ok().map(|page| (page.is_intact(), page.notes.len(), Reverse(page.swallowed_fences())))
        };
        if merit(&by_lines) > merit(&as_markdown) { by_lines } else { as_markdown }
    }

    /// Parses a template's output, in which every fence starts a line.
    pub fn parse_generated(text: &'t str) -> Result<PageText<'t>, Problem> {
        let mut fences = Fences::default();
        PageText::split(text.trim_start_matches('\u{feff}'), |_, line| fences.is_code(line))
    }

    /// `is_code` is called with each line in order, and its range in `text`.
    fn split(text: &'t str, mut is_code: impl FnMut(Range<usize>, &str) -> bool) -> Result<PageText<'t>, Problem> {
        let mut page = PageText { marker: None, chunks: Vec::new(), notes: Vec::new(), checked: Checked::default() };
        let mut chunk = Chunk { place: Place::default(), lines: Vec::new() };
        let mut repeats = FxHashMap::<&str, usize>::default();
        let (mut open_note, mut displaced_from): (Option<(usize, u32)>, Option<&str>) = (None, None);
        let (mut end, mut is_outdated) = (0, false);
        for (whole, number) in text.split_inclusive('\n').zip(1..) {
            let (start, line) = (end, whole.trim_end());
            end += whole.len();
            let is_code = is_code(start..end, line);
            match (if is_code { "" } else { line.trim_start() }, open_note) {
                (NOTE_OPENING, None) => open_note = Some((start, number)),
                (NOTE_OPENING, Some(_)) => break,
                (NOTE_CLOSING, None) => {
                    let message = format!("a note closes here that never opened; add `{NOTE_OPENING}` above it");
                    return Err(Problem::at(number, message));
                }
                (NOTE_CLOSING, Some((from, _))) => {
                    let above = chunk.lines.iter().rfind(|line| !line.text.is_empty() && !line.is_for_machines());
                    let after = above.map(|line| line.shown().into_owned()).unwrap_or_default();
                    let lost = displaced_from.take().map(|heading| Place {
                        heading: heading.to_owned(),
                        repeat: 0,
                        ..chunk.place
                    });
                    let (text, is_displaced) = (text[from..start + line.len()].to_owned(), lost.is_some());
                    page.notes.push(Note {
                        place: lost.unwrap_or_else(|| chunk.place.clone()),
                        after,
                        text,
                        is_displaced,
                        is_outdated: std::mem::take(&mut is_outdated),
                        stamp: None,
                    });
                    open_note = None;
                }
                (_, Some(_)) => {}
                (comment, None)
                    if page.marker.is_none()
                        && let Some(marker) = Marker::parse(comment) =>
                {
                    page.marker = Some(marker)
                }
                (OUTDATED, None) => is_outdated = true,
                (remark, None) if let Some(heading) = lost_heading(remark) => displaced_from = Some(heading),
                (comment, None) if let Some(stamp) = Stamp::parse(comment) => {
                    // The stamp of a deleted note must not pass to another.
                    let is_directly_below = text[..start].trim_end().ends_with(NOTE_CLOSING);
                    if let Some(note) = page.notes.last_mut().filter(|_| is_directly_below) {
                        note.stamp = Some(stamp);
                    }
                }
                _ => {
                    if let Some((level, heading)) =
                        heading_of(line).filter(|&(level, _)| !is_code && (level > 1 || !page.chunks.is_empty()))
                    {
                        let repeat = *repeats.entry(heading).and_modify(|count| *count += 1).or_default();
                        let section = chunk.place.section + usize::from(level == 2);
                        let place = Place { section, heading: heading.to_owned(), repeat };
                        page.chunks.push(std::mem::replace(&mut chunk, Chunk { place, lines: Vec::new() }));
                    }
                    displaced_from = displaced_from.filter(|_| line.is_empty());
                    chunk.lines.push(Line { text: line, written: whole.trim_end_matches(['\r', '\n']), is_code });
                }
            }
        }
        if let Some((_, number)) = open_note {
            let message =
                format!("this note is never closed; end it, and any code fence in it, with a line `{NOTE_CLOSING}`");
            return Err(Problem::at(number, message));
        }
        page.chunks.push(chunk);
        page.check();
        Ok(page)
    }

    fn check(&mut self) {
        match &self.marker {
            None => {}
            Some(Marker { format: 1, text, .. }) => {
                self.checked.is_intact = self.sections().map(section_hash).eq(text.iter().cloned())
            }
            Some(_) => {
                let generated = self.generated();
                self.checked = checksums::check(&generated);
                for (label, range) in std::mem::take(&mut self.checked.unused_definitions) {
                    let definition = &generated[range.clone()];
                    let is_taken = self.notes.iter_mut().any(|note| note.take_definition(&label, definition));
                    if !is_taken && !is_own_definition(definition) {
                        self.checked.is_intact = false;
                        self.checked.suspects.push(range);
                    }
                }
            }
        }
    }

    /// The text outside the marker and the notes.
    pub fn generated(&self) -> String {
        self.chunks.iter().flat_map(|chunk| &chunk.lines).flat_map(|line| [line.text, "\n"]).collect()
    }

    /// Of the generated text. A formatter does not change it.
    pub fn digest(&self) -> Digest {
        self.checked.digest
    }

    /// Its checksums as written, whether or not they still fit.
    pub fn checksums(&self) -> &[String] {
        &self.checked.checksums
    }

    /// For each line of its chunks: whether it is part of the text that a checksum does not vouch for.
    pub fn suspect_lines(&self) -> Vec<bool> {
        let hashes = self.marker.as_ref().map_or(&[][..], |marker| &marker.text);
        let mut end = 0;
        let of_section = |section: &[Chunk]| {
            let is_suspect = !hashes.is_empty() && !hashes.contains(&section_hash(section));
            let of_line = |line: &Line| {
                let start = end;
                end += line.text.len() + 1;
                is_suspect || self.checked.suspects.iter().any(|range| range.start < end && start < range.end)
            };
            section.iter().flat_map(|chunk| &chunk.lines).map(of_line).collect_vec()
        };
        self.sections().flat_map(of_section).collect()
    }

    /// Those of the source that the page describes. Empty in format 1.
    pub fn fingerprints(&self) -> &[Fingerprint] {
        &self.checked.fingerprints
    }

    /// One of the [`Module::source_hashes`](crate::model::Module::source_hashes) of the source that the page describes.
    pub fn source_hash(&self) -> Option<String> {
        let marker = self.marker.as_ref()?;
        Some(if marker.format == 1 { marker.source.clone() } else { source_hash(self.fingerprints()) })
    }

    /// The hash that a page of format 1 has of all its source's code.
    pub fn format_1_code(&self) -> Option<&str> {
        self.marker.as_ref().filter(|marker| marker.format == 1).map(|marker| marker.code.as_str())
    }

    pub fn sections(&self) -> impl Iterator<Item = &[Chunk<'t>]> {
        self.chunks.chunk_by(|a, b| a.place.section == b.place.section)
    }

    /// Counts the opening fences inside code blocks, a sign that an earlier fence was misread.
    fn swallowed_fences(&self) -> usize {
        let opens = |line: &Line| line.text.strip_prefix("```").is_some_and(|tag| tag.starts_with(char::is_alphabetic));
        self.chunks
            .iter()
            .flat_map(|chunk| chunk.lines.windows(2))
            .filter(|pair| pair[0].is_code && opens(&pair[1]))
            .count()
    }

    /// Whether libdoc wrote all of it but the notes.
    pub fn is_intact(&self) -> bool {
        self.checked.is_intact
    }
}
