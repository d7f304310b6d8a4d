//! Field lists such as `:param name: text`.

use super::{continued, header, indent_of, is_blank};
use crate::model::{DocEntry, Docstring};

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Param,
    Keyword,
    Attribute,
    Returns,
    Yields,
    Raises,
}

pub struct Field<'d> {
    subject: Subject,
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
        "param" | "parameter" | "arg" | "argument" => (Subject::Param, false),
        "key" | "keyword" | "kwarg" => (Subject::Keyword, false),
        "type" => (Subject::Param, true),
        "var" | "ivar" | "cvar" => (Subject::Attribute, false),
        "vartype" => (Subject::Attribute, true),
        "return" | "returns" => (Subject::Returns, false),
        "rtype" => (Subject::Returns, true),
        "yield" | "yields" => (Subject::Yields, false),
        "ytype" => (Subject::Yields, true),
        "raise" | "raises" | "except" | "exception" => (Subject::Raises, false),
        _ => return None,
    };
    let needs_name = matches!(subject, Subject::Param | Subject::Keyword | Subject::Attribute);
    (!text.starts_with('`') || line.contains(": `"))
        .then_some(Field { subject, is_type, argument: argument.trim(), text })
        .filter(|it| !needs_name || !it.argument.is_empty())
}

/// A field continues over indented lines, and over unindented ones up to the next blank line.
pub fn field_end(lines: &[&str], start: usize) -> usize {
    let is_outside = |at: usize| {
        let is_level = !is_blank(lines[at]) && indent_of(lines[at]) <= indent_of(lines[start]);
        field(lines[at]).is_some()
            || (is_level
                && (is_blank(lines[at - 1])
                    || lines[at].trim_start().starts_with([':', '.'])
                    || header(lines, at).is_some()))
    };
    (start + 1..lines.len()).find(|&at| is_outside(at)).unwrap_or(lines.len())
}

pub fn read_field(parsed: &mut Docstring, field: &Field, rest: &[&str]) {
    let text = continued(field.text, rest);
    let (list, splits_type) = match field.subject {
        Subject::Param | Subject::Keyword => (&mut parsed.params, true),
        Subject::Attribute => (&mut parsed.attributes, true),
        Subject::Returns => (&mut parsed.returns, false),
        Subject::Yields => (&mut parsed.yields, false),
        Subject::Raises => (&mut parsed.raises, false),
    };
    let (type_text, name) = match field.argument.rsplit_once(' ').filter(|_| splits_type && !field.is_type) {
        Some((type_text, name)) => (Some(type_text.to_owned()), name),
        None => (None, field.argument),
    };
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
        None => list.push(DocEntry {
            name: name.to_owned(),
            type_text,
            text,
            is_keyword: field.subject == Subject::Keyword,
        }),
    }
}
