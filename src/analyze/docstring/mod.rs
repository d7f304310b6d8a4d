//! Docstrings in Google, NumPy and Sphinx style. The style is recognised section by section, so mixtures work too.
//!
//! Whatever fits no section stays prose: no text is dropped.

mod entries;
mod sphinx;
mod summary;

pub use summary::{first_sentence, is_licence, summary};

use crate::model::{DocEntry, Docstring, Prose};

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Params,
    Attributes,
    Returns,
    Yields,
    Raises,
    Prose,
}

impl Section {
    fn entries(self, parsed: &mut Docstring) -> &mut Vec<DocEntry> {
        match self {
            Section::Params | Section::Prose => &mut parsed.params,
            Section::Attributes => &mut parsed.attributes,
            Section::Returns => &mut parsed.returns,
            Section::Yields => &mut parsed.yields,
            Section::Raises => &mut parsed.raises,
        }
    }
}

fn section_named(title: &str) -> Option<Section> {
    Some(match title.to_ascii_lowercase().as_str() {
        "args" | "arg" | "arguments" | "parameters" | "params" | "parameter" => Section::Params,
        "keyword args" | "keyword arguments" | "keyword parameters" | "kwargs" | "other parameters" => Section::Params,
        "attributes" | "attribute" | "fields" => Section::Attributes,
        "returns" | "return" => Section::Returns,
        "yields" | "yield" => Section::Yields,
        "raises" | "raise" | "throws" | "exceptions" => Section::Raises,
        "example" | "examples" | "example usage" | "usage" | "note" | "notes" | "warning" | "warnings" | "warns"
        | "see also" | "references" | "reference" | "todo" | "methods" | "deprecated" => Section::Prose,
        _ => return None,
    })
}

pub fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// Strips the lines' common indentation and trailing whitespace.
pub fn without_margin<'t>(lines: &[&'t str]) -> Vec<&'t str> {
    let margin = lines.iter().filter(|line| !is_blank(line)).map(|line| indent_of(line)).min().unwrap_or(0);
    lines.iter().map(|line| line.get(margin..).unwrap_or_default().trim_end()).collect()
}

fn dedent(lines: &[&str]) -> String {
    without_margin(lines).join("\n").trim_matches('\n').to_owned()
}

/// Joins `head` and its continuation lines.
fn continued(head: &str, rest: &[&str]) -> String {
    let gap = if rest.first().is_some_and(|line| is_blank(line)) { "\n\n" } else { "\n" };
    format!("{}{gap}{}", head.trim(), dedent(rest)).trim_matches('\n').to_owned()
}

struct Header<'d> {
    title: &'d str,
    section: Section,
    is_underlined: bool,
    /// What follows the colon, as in `Returns: the sum`.
    rest: &'d str,
}

fn header<'d>(lines: &[&'d str], at: usize) -> Option<Header<'d>> {
    let line = lines[at].trim();
    let below = lines.get(at + 1).map_or("", |next| next.trim());
    let is_underlined = below.len() >= 3 && below.chars().all(|c| c == '-' || c == '=');
    if is_underlined && line.starts_with(char::is_alphabetic) && line.len() < 40 {
        let title = line.trim_end_matches(':');
        let section = section_named(title).unwrap_or(Section::Prose);
        return Some(Header { title, section, is_underlined, rest: "" });
    }
    let (title, rest) = line.split_once(':')?;
    let (title, rest) = (title.trim_end(), rest.trim());
    let section = section_named(title)?;
    // `returns: …` and `params: …` in lower case are the names of parameters.
    let is_header = rest.is_empty() || (section != Section::Prose && title.starts_with(char::is_uppercase));
    (is_header && !rest.starts_with(':')).then_some(Header { title, section, is_underlined: false, rest })
}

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
            indent < margin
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
