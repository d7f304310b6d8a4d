//! Docstrings in Google, NumPy and Sphinx style. The style is recognised section by section, so mixtures work too.
//!
//! Whatever fits no section stays prose: no text is dropped.

mod entries;
mod headers;
mod lines;
mod sphinx;
mod summary;

pub use lines::{indent_of, without_margin};
pub use summary::{first_sentence, is_licence, summary};

use crate::model::{DocEntry, Docstring, Prose};
use headers::{Header, Section, header};
use lines::{continued, dedent, is_blank};

/// Parses `doc`. `known` lists the real parameters or attributes, which disambiguate unclear indentation.
pub fn parse(doc: &str, known: &[&str]) -> Docstring {
    let lines: Vec<&str> = doc.split('\n').collect();
    let mut parsed = Docstring::default();
    let (mut at, mut prose_from, mut in_fence) = (0, 0, false);
    while at < lines.len() {
        in_fence ^= lines[at].matches("```").count() % 2 == 1;
        let end = if in_fence {
            None
        } else if let Some(header) = header(&lines, at) {
            let body = at + 1 + usize::from(header.is_underlined);
            let end = section_end(&lines, at, body, &header, known);
            push_prose(&mut parsed, None, dedent(&lines[prose_from..at]));
            read_section(&mut parsed, &header, &lines[body..end], known);
            Some(end)
        } else if let Some(field) = sphinx::field(lines[at]) {
            let end = sphinx::field_end(&lines, at);
            push_prose(&mut parsed, None, dedent(&lines[prose_from..at]));
            sphinx::read_field(&mut parsed, &field, &lines[at + 1..end]);
            Some(end)
        } else {
            None
        };
        at = end.unwrap_or(at + 1);
        prose_from = end.unwrap_or(prose_from);
    }
    push_prose(&mut parsed, None, dedent(&lines[prose_from..]));
    parsed
}

fn push_prose(parsed: &mut Docstring, title: Option<&str>, text: String) {
    if title.is_some() || !text.is_empty() {
        parsed.prose.push(Prose { title: title.map(str::to_owned), text });
    }
}

fn section_end(lines: &[&str], start: usize, body: usize, opening: &Header, known: &[&str]) -> usize {
    let margin = indent_of(lines[start]);
    let first = (body..lines.len()).find(|&at| !is_blank(lines[at]));
    let body_indent = first.map_or(margin, |at| indent_of(lines[at]));
    let mut in_fence = false;
    for at in body..lines.len() {
        let (line, was_in_fence) = (lines[at], in_fence);
        in_fence ^= line.matches("```").count() % 2 == 1;
        if is_blank(line) || was_in_fence {
            continue;
        }
        let indent = indent_of(line);
        let follows_gap = is_blank(lines[at - 1]);
        let is_next_section = header(lines, at).is_some_and(|next| {
            let is_entry =
                known.contains(&next.title) || (next.title.starts_with(char::is_lowercase) && indent > margin);
            let is_outside = indent <= margin || (indent <= body_indent && (follows_gap || next.rest.is_empty()));
            if opening.is_underlined {
                next.is_underlined
                    || (indent <= margin && next.rest.is_empty() && !is_entry && opening.section != Section::Prose)
            } else {
                is_outside && !is_entry
            }
        });
        let has_left = if opening.is_underlined {
            let is_admonition = ["!!! ", "??? ", ".. "].iter().any(|mark| line.trim_start().starts_with(mark));
            indent < margin || (indent == margin && follows_gap && is_admonition && opening.section != Section::Prose)
        } else if body_indent > margin {
            indent <= margin && (follows_gap || opening.section == Section::Prose)
        } else {
            // The body is not indented, so only a blank line can end it.
            follows_gap
                && (Some(at) != first || !opening.rest.is_empty())
                && indent <= margin
                && !entries::starts_known(line, known)
        };
        if is_next_section || has_left || (indent <= margin && sphinx::field(line).is_some()) {
            return at;
        }
    }
    lines.len()
}

fn read_section(parsed: &mut Docstring, header: &Header, body: &[&str], known: &[&str]) {
    let whole = continued(header.rest, body);
    let lines: Vec<&str> = whole.split('\n').collect();
    let (leftover, found) = match header.section {
        Section::Prose if ["see also", "warns", "methods", "receives"].contains(&&*header.title.to_lowercase()) => {
            (entries::as_references(&lines).unwrap_or_else(|| whole.clone()), Vec::new())
        }
        Section::Prose => (whole.clone(), Vec::new()),
        _ if whole.is_empty() => (String::new(), Vec::new()),
        Section::Returns | Section::Yields if !header.is_underlined => {
            (String::new(), vec![DocEntry { text: whole.clone(), ..DocEntry::default() }])
        }
        Section::Returns | Section::Yields => entries::numpy_values(&lines),
        _ if header.is_underlined => entries::numpy(&lines),
        Section::Raises => entries::google(&lines, &[], entries::Names::Exceptions),
        _ => entries::google(&lines, known, entries::Names::Identifiers),
    };
    if !leftover.is_empty() || found.is_empty() {
        push_prose(parsed, Some(header.title), leftover);
    }

    header.section.entries(parsed).extend(found);
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn all_text(parsed: &Docstring) -> String {
        let entries = [&parsed.params, &parsed.attributes, &parsed.raises, &parsed.returns, &parsed.yields];
        let entries =
            entries.into_iter().flatten().map(|entry| format!("{} {:?} {}", entry.name, entry.type_text, entry.text));
        entries.chain(parsed.prose.iter().map(|prose| format!("{:?} {}", prose.title, prose.text))).collect()
    }

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn no_word_is_dropped(shapes in prop::collection::vec((0usize..7, prop::sample::select(vec![
            "", "Args:", "Returns:", "Returns: W", "Raises:", "Note:", "Parameters", "----------", "W", "W: W", "a: W",
            "W (W): W", "W : W", "W, W : W", ":param W: W", ":param W W: W", ":type W: W", ":rtype: W", ":raises W: W",
            ":returns: W", "- W: W", "```", ">>> W", "é W", "W W: W", "*W: W", "Yields", "W -- W", ":type a: W",
        ])), 0..14)) {
            let mut words = Vec::new();
            let mut doc = String::new();
            for (indent, shape) in shapes {
                doc.push_str(&" ".repeat(indent));
                for character in shape.chars() {
                    if character == 'W' {
                        words.push(format!("w{}x", words.len()));
                        doc.push_str(&words[words.len() - 1]);
                    } else {
                        doc.push(character);
                    }
                }
                doc.push('\n');
            }
            let kept = all_text(&parse(&doc, &["a", "w1x"]));
            for word in words {
                prop_assert!(kept.contains(&word), "{word} is missing from {kept:?}, parsed from {doc:?}");
            }
        }
    }
}
