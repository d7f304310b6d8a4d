//! Notes that a language model wrote. A comment in each says which code it describes, and what was asked for.

use super::compose::{Fresh, compose};
use super::marker::{decoded, encoded};
use super::shelf::{Shelf, changed_meanwhile};
use super::stored::{Condition, Stored};
use super::text::{Note, Place};
use crate::analyze::short_hash;
use crate::model::Problem;
use crate::page::markdown::escape;
use std::path::Path;

const OPENING: &str = "<!-- libdoc:written ";

/// The line above a model-written note whose module's code has changed. It is not part of the note.
pub const OUTDATED: &str =
    "**Possibly outdated:** the code has changed since the note below was written. <!-- libdoc:outdated -->";

pub struct Written {
    /// The module's code hash when the note was written.
    pub code: String,
    /// Empty for a general explanation.
    pub topic: String,
    /// A person has edited the note, so it must not be replaced.
    pub is_edited: bool,
}

fn fingerprint(note: &Note) -> String {
    short_hash(note.words().split_whitespace().collect::<Vec<_>>().join(" ").as_bytes())
}

impl Note {
    /// `markdown` must hold no heading and no marker.
    pub fn by_model(place: Place, code: &str, topic: &str, markdown: &str) -> Note {
        let subject = if topic.is_empty() {
            String::new()
        } else {
            format!(", on request: {}", escape(topic.trim_end_matches('.')))
        };
        let words = format!(
            "**Model-written**{subject}. Its names were checked against the code; its claims were not.\n\n{markdown}"
        );
        let text = fingerprint(&Note::new(place.clone(), "", &words));
        Note::new(place, "", &format!("{OPENING}code={code} text={text} topic={} -->\n{words}", encoded(topic)))
    }

    pub fn written(&self) -> Option<Written> {
        let fields = self.text.lines().nth(1)?.trim().strip_prefix(OPENING)?;
        let field = |name: &str| fields.split(' ').find_map(|it| it.strip_prefix(name)?.strip_prefix('='));
        Some(Written {
            code: field("code")?.to_owned(),
            topic: decoded(field("topic")?),
            is_edited: field("text")? != fingerprint(self),
        })
    }
}

impl Shelf {
    /// Adds a note to the page as it is now on disk, or replaces the note whose text is `replaced`.
    /// The caller must not hold the lock on `root`.
    pub fn put_note(&self, root: &Path, page: &str, mut note: Note, replaced: Option<&str>) -> Result<(), Problem> {
        let _lock = crate::store::lock_folder(root);
        let text = std::fs::read_to_string(self.folder.join(page))
            .map_err(|error| Problem::whole_file(format!("cannot be read ({error}); generate it again")))?;
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let stored = Stored::Text(text);
        let Condition::Intact(mut old) = stored.condition() else {
            return Err(Problem::whole_file(
                "was edited outside a note, and gets none; `libdoc update --adopt` keeps that text",
            ));
        };
        match old.notes.iter_mut().find(|it| Some(it.text.as_str()) == replaced || it.text == note.text) {
            Some(earlier) => earlier.text = std::mem::take(&mut note.text),
            None => old.notes.push(note),
        }
        let lines: String =
            old.chunks.iter().flat_map(|chunk| &chunk.lines).flat_map(|line| [line.text, "\n"]).collect();
        let fresh =
            Fresh { marker: old.marker.unwrap_or_default(), body: crate::render::tidy(&lines), is_marker_last: false };
        let new = compose(&fresh, &old.notes, line_end).text;
        self.replace(page, Some(stored.text().as_bytes()), new.as_bytes())?.then_some(()).ok_or_else(changed_meanwhile)
    }
}
