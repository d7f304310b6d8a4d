//! Splits a page's text into what libdoc wrote and the notes that people wrote.

use super::marker::Marker;
use crate::markdown::Fences;
use crate::model::Problem;
use crate::prelude::*;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use std::ops::Range;

pub const NOTE_OPENING: &str = "<!-- libdoc:note -->";
pub const NOTE_CLOSING: &str = "<!-- /libdoc:note -->";

/// The line above a model-written note whose module's code has changed. It is not part of the note.
pub const OUTDATED: &str =
    "**Possibly outdated:** the code has changed since the note below was written. <!-- libdoc:outdated -->";
/// The prefix and suffix of the line that names a note's lost heading. The note moves back if the heading returns.
pub const DISPLACED: (&str, &str) = ("*The note below stood under ", ", which is gone.* <!-- libdoc:displaced -->");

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
    /// The text without link definitions and `<details>` tags, with `tidy` applied to each line of prose.
    pub fn readable(&self, tidy: impl Fn(&str) -> String) -> String {
        let is_definition = |text: &str| {
            text.starts_with('[')
                && text.split_once("]: ").is_some_and(|(_, target)| target.contains("#L") && !target.contains(' '))
        };
        let lines = self.lines.iter().filter(|line| line.is_code || !is_definition(line.text));
        let unfolded =
            |text: &str| text.replace("<details><summary>", "(").replace("</summary>", ") ").replace("</details>", "");
        lines.map(|line| if line.is_code { line.text.to_owned() } else { tidy(&unfolded(line.text)) } + "\n").collect()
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

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub place: Place,
    /// The last generated line above it that is not blank.
    pub after: String,
    /// From the opening marker to the closing one, byte for byte.
    pub text: String,
    /// The note has already lost its heading; see [`DISPLACED`].
    pub is_displaced: bool,
}

impl Note {
    pub fn new(place: Place, after: &str, words: &str) -> Note {
        let mut text = format!("{NOTE_OPENING}\n{words}\n{NOTE_CLOSING}");
        if PageText::parse(&text).is_err() {
            let mut fences = Fences::default();
            words.lines().for_each(|line| _ = fences.is_code(line));
            let closing = fences.closing().map(|fence| format!("\n{fence}")).unwrap_or_default();
            text = format!("{NOTE_OPENING}\n{words}{closing}\n{NOTE_CLOSING}");
        }
        Note { place, after: after.to_owned(), text, is_displaced: false }
    }

    /// The note's text without its marker lines.
    pub fn words(&self) -> String {
        let is_marker = |line: &&str| line.trim_start().starts_with("<!--") && line.contains("libdoc:");
        self.text.lines().filter(|line| !is_marker(line)).join("\n")
    }
}

pub struct PageText<'t> {
    pub marker: Option<Marker>,
    pub chunks: Vec<Chunk<'t>>,
    pub notes: Vec<Note>,
    /// For each section, a hash of its generated lines.
    pub hashes: Vec<String>,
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

/// Ignores blank lines, since inserting a note adds some.
fn hash_of(section: &[Chunk]) -> String {
    let lines = section.iter().flat_map(|chunk| &chunk.lines).filter(|line| !line.text.is_empty());
    let text: String = lines.flat_map(|line| [line.text, "\n"]).collect();
    blake3::hash(text.as_bytes()).to_hex()[..8].to_owned()
}

impl<'t> PageText<'t> {
    /// Parses a page that people may have edited.
    ///
    /// The format defines code by fences that start a line, and that reading is used if the page's hashes then match.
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
        let mut page = PageText { marker: None, chunks: Vec::new(), notes: Vec::new(), hashes: Vec::new() };
        let mut chunk = Chunk { place: Place::default(), lines: Vec::new() };
        let mut repeats = FxHashMap::<&str, usize>::default();
        let (mut open_note, mut displaced_from): (Option<(usize, u32)>, Option<&str>) = (None, None);
        let mut end = 0;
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
                    let after =
                        chunk.lines.iter().rfind(|line| !line.text.is_empty()).map_or("", |line| line.text).to_owned();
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
                (OUTDATED, None) => {}
                (remark, None) if remark.starts_with(DISPLACED.0) && remark.ends_with(DISPLACED.1) => {
                    displaced_from = remark.get(DISPLACED.0.len()..remark.len() - DISPLACED.1.len());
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
        page.hashes = page.sections().map(hash_of).collect();
        Ok(page)
    }

    pub fn sections(&self) -> impl Iterator<Item = &[Chunk<'t>]> {
        self.chunks.chunk_by(|a, b| a.place.section == b.place.section)
    }

    pub fn is_edited(&self) -> bool {
        self.marker.as_ref().is_some_and(|marker| marker.text != self.hashes)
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
        self.marker.is_some() && !self.is_edited()
    }
}
