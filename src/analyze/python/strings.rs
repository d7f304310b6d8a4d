//! The values of string literals, as Python computes them.

use super::lexer::string_end;
use crate::analyze::docstring::indent_of;
use crate::model::Text;
use crate::prelude::*;

/// The value of one or more adjacent literals. None for bytes.
pub fn literal_value(source: &str) -> Option<Text> {
    let mut text = Text { value: String::new(), is_formatted: false };
    let mut rest = source;
    while let Some(open) = rest.find(['"', '\'']) {
        let prefix = rest[..open].to_ascii_lowercase();
        if prefix.contains('b') {
            return None;
        }
        let end = string_end(rest.as_bytes(), 0).min(rest.len());
        let literal = rest.get(open..end)?;
        let width = if literal.starts_with("\"\"\"") || literal.starts_with("'''") { 3 } else { 1 };
        let content = literal.get(width..literal.len().saturating_sub(width)).unwrap_or_default();
        text.is_formatted |= prefix.contains(['f', 't']);
        if prefix.contains('r') {
            text.value.push_str(content);
        } else {
            unescape(content, &mut text.value);
        }
        rest = skip_trivia(&rest[end..]);
    }
    Some(text)
}

fn skip_trivia(mut rest: &str) -> &str {
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\n', '\\', '\x0c']);
        match rest.strip_prefix('#') {
            Some(comment) => rest = comment.split_once('\n').map_or("", |(_, after)| after),
            None => return rest,
        }
    }
}

pub fn unescape(mut rest: &str, value: &mut String) {
    while let Some((plain, escaped)) = rest.split_once('\\') {
        value.push_str(plain);
        let (character, used) = escape(escaped).unwrap_or((Some('\\'), 0));
        value.extend(character);
        rest = &escaped[used..];
    }
    value.push_str(rest);
}

/// Decodes the escape after a backslash into its character and its length in bytes. None if it is not an escape.
fn escape(text: &str) -> Option<(Option<char>, usize)> {
    // A lone surrogate is a legal Python character and no legal Rust one.
    let coded = |digits: &str, radix: u32| {
        let code = u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
        Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    };
    let hex = |len: usize| Some((Some(coded(text.get(1..=len)?, 16)?), len + 1));
    let simple = match text.chars().next()? {
        '\n' => return Some((None, 1)),
        'x' => return hex(2),
        'u' => return hex(4),
        'U' => return hex(8),
        '0'..='7' => {
            let len = text.bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
            return Some((Some(coded(&text[..len], 8)?), len));
        }
        'N' => {
            let (name, _) = text.strip_prefix("N{")?.split_once('}')?;
            // Every character name starts with a letter, and a leading hyphen overflows an index in the look-up.
            let name = Some(name).filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))?;
            return Some((Some(unicode_names2::character(name)?), name.len() + 3));
        }
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        same @ ('\\' | '\'' | '"') => same,
        _ => return None,
    };
    Some((Some(simple), 1))
}

/// What `inspect.cleandoc` does: expands tabs, removes the common margin and the empty lines at both ends.
pub fn clean_doc(value: &str) -> String {
    let expanded = expand_tabs(value);
    let lines: Vec<&str> = expanded.split('\n').collect();
    let margin =
        lines[1..].iter().filter(|line| indent_of(line) < line.len()).map(|line| indent_of(line)).min().unwrap_or(0);
    let rest = lines[1..].iter().map(|line| line.get(margin..).unwrap_or_default());
    once(lines[0].trim_start_matches(' ')).chain(rest).join("\n").trim_matches('\n').to_owned()
}

fn expand_tabs(value: &str) -> String {
    let (mut expanded, mut column) = (String::new(), 0);
    for character in value.chars() {
        let width = if character == '\t' { 8 - column % 8 } else { 1 };
        expanded.extend(std::iter::repeat_n(if character == '\t' { ' ' } else { character }, width));
        column = if matches!(character, '\n' | '\r') { 0 } else { column + width };
    }
    expanded
}
