//! One note, and the lines beside it that libdoc writes.

use super::text::{PageText, Place};
use crate::markdown::{Fences, normalised};
use crate::model::hash_digits;
use crate::prelude::*;
use std::fmt;

pub const NOTE_OPENING: &str = "<!-- libdoc:note -->";
pub const NOTE_CLOSING: &str = "<!-- /libdoc:note -->";
pub const REVIEW_OPENING: &str = "<!-- libdoc:review ";

/// The line above a model-written note whose module's code has changed. It is not part of the note.
pub const OUTDATED: &str =
    "**Possibly outdated:** the code has changed since the note below was written. <!-- libdoc:outdated -->";
const DISPLACED: (&str, &str) = ("The note below stood under ", ", which is gone.");
const DISPLACED_COMMENT: &str = " <!-- libdoc:displaced -->";

/// The line that names a note's lost heading. The note moves back if the heading returns.
pub fn displaced_line(heading: &str) -> String {
    format!("*{}{heading}{}*{DISPLACED_COMMENT}", DISPLACED.0, DISPLACED.1)
}

/// The heading in a [`displaced_line`], whose emphasis a formatter may have written with underscores.
pub fn lost_heading(line: &str) -> Option<&str> {
    let sentence = line.strip_suffix(DISPLACED_COMMENT)?.trim_matches(['*', '_']);
    sentence.strip_prefix(DISPLACED.0)?.strip_suffix(DISPLACED.1)
}

/// Says for which code a note was written or last confirmed. It stands below the note while the page describes other code.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    /// A hash of the symbol's code. Empty if there was no such symbol.
    pub code: String,
    /// The [`Note::hash`] at that time.
    pub note: String,
}

impl Stamp {
    pub fn parse(line: &str) -> Option<Stamp> {
        let (code, note) = line.strip_prefix(REVIEW_OPENING)?.strip_suffix(" -->")?.split_once(' ')?;
        let note = note.strip_prefix("note=").filter(|hash| hash.chars().all(char::is_alphanumeric))?;
        Some(Stamp { code: code.strip_prefix("code=")?.to_owned(), note: note.to_owned() })
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{REVIEW_OPENING}code={} note={} -->", self.code, self.note)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub place: Place,
    /// The last generated line above it that is not blank.
    pub after: String,
    /// From the opening marker to the closing one, byte for byte.
    pub text: String,
    /// The note has already lost its heading; see [`displaced_line`].
    pub is_displaced: bool,
    /// It stands below the line [`OUTDATED`].
    pub is_outdated: bool,
    pub stamp: Option<Stamp>,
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
        Note { place, after: after.to_owned(), text, is_displaced: false, is_outdated: false, stamp: None }
    }

    /// The note's text without its marker lines.
    pub fn words(&self) -> String {
        let is_marker = |line: &&str| line.trim_start().starts_with("<!--") && line.contains("libdoc:");
        self.text.lines().filter(|line| !is_marker(line)).join("\n")
    }

    /// A hash of its words, which a formatter does not change.
    pub fn hash(&self) -> String {
        hash_digits(&normalised(&self.words()), 8)
    }

    /// The function or class under whose heading it stands, or stood.
    pub fn symbol(&self) -> Option<&str> {
        self.place.heading.strip_prefix('`')?.strip_suffix('`')
    }

    /// The hash of the code for which the note, as it now reads, was stamped.
    pub fn stamped_code(&self) -> Option<&str> {
        self.stamp.as_ref().filter(|stamp| stamp.note == self.hash()).map(|stamp| stamp.code.as_str())
    }

    pub fn stamp_with(&mut self, code: String) {
        self.stamp = Some(Stamp { code, note: self.hash() });
    }

    /// Takes back the definition of one of its links, which a formatter moved to the end of the page.
    pub(super) fn take_definition(&mut self, label: &str, definition: &str) -> bool {
        let is_used = self.text.to_lowercase().contains(&format!("[{label}]"));
        if let Some(last_line) = self.text.rfind('\n').filter(|_| is_used) {
            self.text.insert_str(last_line, &format!("\n\n{definition}"));
        }
        is_used
    }
}
