//! Notes that a language model wrote. A comment in each says which code it describes, and what was asked for.

use super::marker::{decoded, encoded};
use super::note::Note;
use super::text::{PageText, Place};
use crate::analyze::short_hash;
use crate::markdown::escape;
use crate::prelude::*;
use crate::query::search::NoteText;

const OPENING: &str = "<!-- libdoc:written ";

pub struct ModelNote {
    /// The module's code hash when the note was written.
    pub code: String,
    /// Empty for a general explanation.
    pub topic: String,
    /// A person has edited the note, so it must not be replaced.
    pub is_edited: bool,
}

fn fingerprint(note: &Note) -> String {
    short_hash(note.words().split_whitespace().join(" ").as_bytes())
}

impl Note {
    /// `markdown` must hold no heading and no marker.
    pub fn by_model(place: Place, code: &str, topic: &str, markdown: &str) -> Note {
        let subject = optional(!topic.is_empty(), format!(", on request: {}", escape(topic.trim_end_matches('.'))));
        let words = format!(
            "**Model-written**{subject}. Its names were checked against the code; its claims were not.\n\n{markdown}"
        );
        let text = fingerprint(&Note::new(place.clone(), "", &words));
        Note::new(place, "", &format!("{OPENING}code={code} text={text} topic={} -->\n{words}", encoded(topic)))
    }

    pub fn as_model_note(&self) -> Option<ModelNote> {
        let fields = self.text.lines().skip(1).map(str::trim).find(|line| !line.is_empty())?.strip_prefix(OPENING)?;
        let field = |name: &str| fields.split(' ').find_map(|field| field.strip_prefix(name)?.strip_prefix('='));
        Some(ModelNote {
            code: field("code")?.to_owned(),
            topic: decoded(field("topic")?),
            is_edited: field("text")? != fingerprint(self),
        })
    }
}

/// The notes on `pages`, each given with its text, for the search index.
pub fn searchable<'p>(pages: impl Iterator<Item = (&'p String, &'p str)>) -> Vec<NoteText<'p>> {
    let with_notes = pages.filter(|(_, text)| text.contains("libdoc:note"));
    let parsed = with_notes.filter_map(|(page, text)| Some((page, PageText::parse(text).ok()?.notes)));
    let searchable = |page: &'p str, note: Note| NoteText {
        page,
        words: note.words(),
        is_by_model: note.text.contains(OPENING),
        is_displaced: note.is_displaced,
        heading: note.place.heading,
    };
    parsed.flat_map(|(page, notes)| notes.into_iter().map(move |note| searchable(page, note))).collect()
}
