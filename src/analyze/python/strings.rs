//! The text of formatted strings, and of docstrings as Python cleans them.

use super::syntax::span;
use crate::analyze::docstring::indent_of;
use crate::prelude::*;
use ruff_python_ast as ast;

/// The text of an f-string or t-string with its escapes decoded, and its fields and doubled braces as written.
pub fn template_text(text: &str, string: ast::StringLike) -> String {
    let mut value = String::new();
    for part in string.parts() {
        let content = text.get(span(&part.content_range()).range()).unwrap_or_default();
        if part.flags().is_raw_string() { value.push_str(content) } else { unescape(content, &mut value) }
    }
    value
}

fn unescape(mut rest: &str, value: &mut String) {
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
    let expanded: std::borrow::Cow<str> = if value.contains('\t') { expand_tabs(value).into() } else { value.into() };
    let lines: Vec<&str> = expanded.split('\n').collect();
    let margin =
        lines[1..].iter().filter(|line| indent_of(line) < line.len()).map(|line| indent_of(line)).min().unwrap_or(0);
    let rest = lines[1..].iter().map(|line| line.get(margin..).unwrap_or_default());
    // A backspace on a line of its own only tells click not to wrap what follows.
    let rest = rest.map(|line| if line.trim_matches(' ') == "\u{8}" { "" } else { line });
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
