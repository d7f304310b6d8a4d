//! Field lists such as `:param name: text`.

use super::headers::{Section, header};
use super::lines::*;
use crate::model::{DocEntry, Docstring};

pub struct Field<'d> {
    subject: Section,
    /// Whether it gives the subject's type rather than its description.
    is_type: bool,
    argument: &'d str,
    text: &'d str,
}

pub fn field(line: &str) -> Option<Field<'_>> {
    let line = line.trim_start().strip_prefix([':', '@'])?;
    let (head, text) = line.split_once(": ").or_else(|| line.split_once(':'))?;
    let (tag, argument) = head.split_once(' ').unwrap_or((head, ""));
    let (subject, is_type) = match tag {
        "param" | "parameter" | "arg" | "argument" | "key" | "keyword" | "kwarg" => (Section::Params, false),

        "type" => (Section::Params, true),
        "var" | "ivar" | "cvar" => (Section::Attributes, false),
        "vartype" => (Section::Attributes, true),
        "return" | "returns" => (Section::Returns, false),
        "rtype" => (Section::Returns, true),
        "yield" | "yields" => (Section::Yields, false),
        "ytype" => (Section::Yields, true),
        "raise" | "raises" | "except" | "exception" => (Section::Raises, false),
        _ => return None,
    };
    let needs_name = matches!(subject, Section::Params | Section::Attributes);
    (!text.starts_with('`') || line.contains(": `"))
        .then_some(Field { subject, is_type, argument: argument.trim(), text })
        .filter(|field| !needs_name || !field.argument.is_empty())
}

/// A field continues over indented lines, and over unindented ones up to the next blank line.
pub fn field_end(lines: &[&str], start: usize) -> usize {
    let is_outside = |at: usize| {
        let is_level = !is_blank(lines[at]) && indent_of(lines[at]) <= indent_of(lines[start]);
        field(lines[at]).is_some()
            || (is_level
                && (is_blank(lines[at - 1])
                    || lines[at].trim_start().starts_with([':', '.', '@'])
                    || header(lines, at).is_some()))
    };
    (start + 1..lines.len()).find(|&at| is_outside(at)).unwrap_or(lines.len())
}

pub fn read_field(parsed: &mut Docstring, field: &Field, rest: &[&str]) {
    let text = continued(field.text, rest);
    let (list, splits_type) =
        (field.subject.entries(parsed), matches!(field.subject, Section::Params | Section::Attributes));
    let (type_text, name) = match field.argument.rsplit_once(' ').filter(|_| splits_type && !field.is_type) {
        Some((type_text, name)) => (Some(type_text.to_owned()), name),
        None => (None, field.argument),
    };
    let name = name.replace('\\', "");
    let (type_text, text) = if field.is_type { (Some(text), String::new()) } else { (type_text, text) };
    let completes = |entry: &&mut DocEntry| {
        entry.name == name
            && (entry.type_text.is_none() || type_text.is_none())
            && (entry.text.is_empty() || text.is_empty())
    };
    match list.iter_mut().find(completes) {
        Some(entry) => {
            entry.type_text = entry.type_text.take().or(type_text);
            entry.text.push_str(&text);
        }
        None => list.push(DocEntry { name, type_text, text }),
    }
}
