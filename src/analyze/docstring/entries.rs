//! The entries of a Google or NumPy section. Each reader returns the text that fits no entry, and the entries.

use super::lines::*;
use crate::model::DocEntry;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Names {
    Identifiers,
    Exceptions,
}

fn is_name(text: &str) -> bool {
    let name = text.trim_start_matches(['*', '\\']);
    starts_name(name) && name.replace("\\_", "_").chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
}

fn split_names(text: &str) -> Option<Vec<&str>> {
    let names: Vec<&str> = text.split(',').map(|name| name.trim().trim_matches('`')).collect();
    names.iter().all(|name| is_name(name)).then_some(names)
}

struct Head<'d> {
    names: Vec<&'d str>,
    type_text: Option<&'d str>,
    text: &'d str,
}

impl Head<'_> {
    fn is_known(&self, known: &[&str]) -> bool {
        self.names.iter().all(|name| known.contains(&name.trim_start_matches(['*', '\\'])))
    }
}

/// Reads `name (type): text`, with or without a bullet, and `name -- text`.
fn google_head(line: &str) -> Option<Head<'_>> {
    let line = line.trim();
    let line = line.strip_prefix("- ").or_else(|| line.strip_prefix("* ")).unwrap_or(line);
    let mut depth = 0;
    let (at, separator) = line.char_indices().find_map(|(at, character)| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        let separator = [":", " -- ", " - "].into_iter().find(|separator| line[at..].starts_with(separator))?;
        (depth == 0).then_some((at, separator))
    })?;
    let (head, text) = (line[..at].trim_end(), &line[at + separator.len()..]);
    let (names, type_text) = match head.split_once('(') {
        Some((names, rest)) => (names, Some(rest.strip_suffix(')')?)),
        None => (head, None),
    };
    (!text.starts_with("//") && !text.starts_with(':')).then_some(Head { names: split_names(names)?, type_text, text })
}

pub fn starts_known(line: &str, known: &[&str]) -> bool {
    google_head(line).is_some_and(|head| head.is_known(known))
}

pub fn google(lines: &[&str], known: &[&str], names: Names) -> (String, Vec<DocEntry>) {
    let mut starts: Vec<(usize, Head)> = Vec::new();
    let mut entry_indent = usize::MAX;
    for (at, line) in lines.iter().enumerate() {
        let Some(head) = google_head(line) else { continue };
        let indent = indent_of(line);
        let is_new = !starts.iter().any(|(_, earlier)| earlier.names == head.names);
        let is_bullet = line.trim_start().starts_with("- ");
        let is_capitalised =
            |name: &&str| name.starts_with(char::is_uppercase) && name.chars().skip(1).all(char::is_lowercase);
        let is_word = head.names.iter().all(is_capitalised);
        let starts_entry = match names {
            Names::Exceptions => {
                indent <= entry_indent && head.names.iter().all(|name| name.contains(char::is_uppercase))
            }
            _ if head.is_known(known) => {
                indent <= entry_indent || (is_new && !is_bullet && !is_documented_later(lines, at, &head))
            }
            // `Note:` and `Default:` continue a description, however they are indented.
            _ => {
                indent <= entry_indent
                    && (starts.is_empty() || !is_word)
                    && !(is_bullet
                        && starts.first().is_some_and(|(first, _)| !lines[*first].trim_start().starts_with("- ")))
            }
        };
        if starts_entry {
            entry_indent = if starts.is_empty() { indent } else { entry_indent.min(indent) };
            starts.push((at, head));
        }
    }
    collect(lines, starts)
}

fn is_documented_later(lines: &[&str], at: usize, head: &Head) -> bool {
    let less_indented = lines[at + 1..].iter().filter(|line| indent_of(line) < indent_of(lines[at]));
    less_indented.filter_map(|line| google_head(line)).any(|later| later.names == head.names)
}

/// Reads `name : type` lines, each followed by an indented description.
pub fn numpy(lines: &[&str]) -> (String, Vec<DocEntry>) {
    let heads = lines.iter().enumerate().filter(|(_, line)| !is_blank(line) && indent_of(line) <= 1).filter_map(
        |(at, line)| {
            let (names, type_text) =
                line.split_once(':').map_or((*line, None), |(names, rest)| (names, Some(rest.trim())));
            let names = split_names(names).filter(|names| names.iter().all(|name| !name.ends_with('.')))?;
            Some((at, Head { names, type_text: type_text.filter(|text| !text.is_empty()), text: "" }))
        },
    );
    collect(lines, heads.collect())
}

/// Reads return values, whose first line is a type with or without a name.
pub fn numpy_values(lines: &[&str]) -> (String, Vec<DocEntry>) {
    let has_description = |at: usize| lines.get(at + 1).is_some_and(|next| !is_blank(next) && indent_of(next) > 0);
    let heads =
        lines.iter().enumerate().filter(|&(at, line)| !is_blank(line) && indent_of(line) == 0 && has_description(at));
    let heads: Vec<_> = heads
        .map(|(at, line)| {
            let (name, type_text) =
                line.split_once(" : ").filter(|(name, _)| split_names(name).is_some()).unwrap_or(("", line));
            (at, Head { names: vec![name.trim()], type_text: Some(type_text.trim()), text: "" })
        })
        .collect();
    if heads.is_empty() {
        return (String::new(), vec![DocEntry { text: dedent(lines), ..DocEntry::default() }]);
    }
    collect(lines, heads)
}

/// A section that lists other names, such as See Also, as bullets with references. None if it is prose.
pub fn as_references(lines: &[&str]) -> Option<String> {
    let starts = (0..lines.len()).filter(|&at| !is_blank(lines[at]) && indent_of(lines[at]) == 0).collect_vec();
    let item = |(&at, end): (&usize, usize)| {
        let (names, text) = lines[at]
            .split_once(": ")
            .or(lines[at].split_once(" :"))
            .filter(|_| !lines[at].starts_with(':'))
            .unwrap_or((lines[at], ""));
        let names = names.split('(').next().filter(|name| *name == names || names.ends_with(')'))?;
        let shown = |name: &str| match name.trim() {
            role if role.starts_with(':') && role.ends_with('`') => Some(role.to_owned()),
            name => Some(name.trim_matches('`'))
                .filter(|name| is_name(name) && !name.ends_with('.'))
                .map(|name| format!(":obj:`{name}`")),
        };
        let names: Vec<String> = names.trim_end_matches([',', ' ']).split(',').map(shown).collect::<Option<_>>()?;
        let text = chain([text], lines[at + 1..end].iter().copied()).flat_map(str::split_whitespace).join(" ");
        // Names that share a description share an item.
        let separator = if text.is_empty() { "\n- " } else { ", " };
        Some(format!("- {}{}", names.join(separator), prefixed(": ", non_empty(text))))
    };
    let ends = starts.iter().skip(1).copied().chain([lines.len()]);
    let items: Vec<String> = starts.iter().zip(ends).map(item).collect::<Option<_>>()?;
    (starts.first() == Some(&0)).then(|| items.join("\n"))
}

fn collect(lines: &[&str], starts: Vec<(usize, Head)>) -> (String, Vec<DocEntry>) {
    let mut entries = Vec::new();
    for (position, (at, head)) in starts.iter().enumerate() {
        let end = starts.get(position + 1).map_or(lines.len(), |(next, _)| *next);
        let text = continued(head.text, &lines[at + 1..end]);
        entries.extend(head.names.iter().map(|name| DocEntry {
            name: name.replace("\\_", "_"),
            type_text: head.type_text.map(str::to_owned),
            text: text.clone(),
        }));
    }
    (dedent(&lines[..starts.first().map_or(lines.len(), |(at, _)| *at)]), entries)
}
