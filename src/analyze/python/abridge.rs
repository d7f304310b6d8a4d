//! Shortens a source for the parser, whose time goes by the character and by the token. It need not see how names,
//! comments and strings are spelled. `a.b.c` and `key=a.b` become one name, which the syntax tree unfolds again.

use super::lexer::{is_word_byte, string_end};
use crate::model::Span;

/// From one of these to the end of the statement, a dot or an `=` may mean something else.
const UNFOLDED_AFTER: [&[u8]; 9] =
    [b"import", b"from", b"case", b"def", b"class", b"lambda", b"global", b"nonlocal", b"type"];

const LONGEST_FOLDED_CHAIN: usize = 8;

pub struct Abridged {
    pub text: Vec<u8>,
    /// For each byte, and for the end, its offset in the source.
    origins: Vec<u32>,
}

impl Abridged {
    pub fn new(source: &[u8], is_keyword: impl Fn(&[u8]) -> bool) -> Abridged {
        let capacity = source.len() / 2;
        let mut short = Abridged { text: Vec::with_capacity(capacity), origins: Vec::with_capacity(capacity) };
        let skip =
            |from: usize, goes_on: fn(u8) -> bool| from + source[from..].iter().take_while(|&&it| goes_on(it)).count();
        let (mut at, mut depth, mut follows_comment) = (0, 0usize, false);
        let (mut may_fold, mut previous) = (true, b'\n');
        while let Some(&byte) = source.get(at) {
            let start = at;
            at += 1;
            match byte {
                b'#' => {
                    at = skip(at, |it| it != b'\n');
                    short.push(b'#', start);
                    if at > start + 1 {
                        short.push(b'_', at - 1);
                    }
                }
                b'\n' if depth > 0 && !follows_comment => {
                    at = skip(at, |it| it == b' ');
                    short.push(b' ', start);
                }
                b'\\' => {
                    at = source.len().min(at + 1);
                    short.copy(source, start, at);
                }
                _ if is_word_byte(byte) || matches!(byte, b'"' | b'\'') => {
                    let word_end = skip(start, is_word_byte);
                    let is_quoted = matches!(source.get(word_end), Some(b'"' | b'\''));
                    at = if is_quoted { string_end(source, start).min(source.len()) } else { word_end };
                    let word = &source[start..word_end];
                    if at > word_end {
                        short.string(source, start, word_end, at);
                    } else if byte.is_ascii_digit() || !word.is_ascii() || is_keyword(word) {
                        may_fold &= !UNFOLDED_AFTER.contains(&word);
                        short.copy(source, start, at);
                    } else {
                        if may_fold && previous != b'.' {
                            let is_argument = depth > 0 && matches!(previous, b'(' | b',');
                            let argument = is_argument.then(|| keyword_argument_end(source, at, &is_keyword)).flatten();
                            at = argument.unwrap_or_else(|| chain_end(source, at));
                        }
                        short.push(b'Q', start);
                        if at > start + 1 {
                            short.push(b'Q', at - 1);
                        }
                    }
                }
                _ => {
                    depth += usize::from(matches!(byte, b'(' | b'[' | b'{'));
                    depth = depth.saturating_sub(usize::from(matches!(byte, b')' | b']' | b'}')));
                    short.push(byte, start);
                }
            }
            follows_comment = byte == b'#';
            may_fold |= byte == b'\n' && depth == 0;
            if !byte.is_ascii_whitespace() && !matches!(byte, b'#' | b'\\') {
                previous = byte;
            }
        }
        short.origins.push(source.len() as u32);
        short
    }

    fn push(&mut self, byte: u8, origin: usize) {
        self.text.push(byte);
        self.origins.push(origin as u32);
    }

    fn copy(&mut self, source: &[u8], start: usize, end: usize) {
        self.text.extend_from_slice(&source[start..end]);
        self.origins.extend(start as u32..end as u32);
    }

    /// A string whose first quote is at `open`. One that may hold code, or is not closed, stays whole.
    fn string(&mut self, source: &[u8], start: usize, open: usize, end: usize) {
        let width = if source[open..].starts_with(&[source[open]; 3]) { 3 } else { 1 };
        let body = source[open + width..end].strip_suffix(&source[open..open + width]);
        let has_fields = source[start..open].iter().any(|it| b"ftFT".contains(it));
        if has_fields || body.is_none_or(|body| body.is_empty() || body.ends_with(b"\\")) {
            return self.copy(source, start, end);
        }
        self.copy(source, start, open + width);
        self.push(b'_', open + width);
        self.copy(source, end - width, end);
    }

    /// Where a node of the short text stands in the source.
    pub fn original(&self, span: Span) -> Span {
        let start = self.origins[span.start as usize];
        Span { start, end: if span.end > span.start { self.origins[span.end as usize - 1] + 1 } else { start } }
    }
}

/// The end of the plain name that starts at `start`, if one does.
fn name_end(source: &[u8], start: usize) -> Option<usize> {
    let rest = source.get(start..)?;
    let name = &rest[..rest.iter().take_while(|&&it| is_word_byte(it)).count()];
    (name.is_ascii() && !name.first()?.is_ascii_digit()).then_some(start + name.len())
}

/// Past the `.b.c` after a name. In an annotation, `a[b]` and `a.b[c]` have different trees, so those stay as they are.
fn chain_end(source: &[u8], first_end: usize) -> usize {
    let next = |&end: &usize| name_end(source, end + 1).filter(|_| source[end] == b'.');
    let end = std::iter::successors(Some(first_end), next).take(LONGEST_FOLDED_CHAIN).last().unwrap_or(first_end);
    if source[end..].trim_ascii_start().starts_with(b"[") { first_end } else { end }
}

/// Past the `=a.b` after a name, if the argument ends there.
fn keyword_argument_end(source: &[u8], key_end: usize, is_keyword: impl Fn(&[u8]) -> bool) -> Option<usize> {
    let first_end = source[key_end..].starts_with(b"=").then(|| name_end(source, key_end + 1))??;
    let end = chain_end(source, first_end);
    (!is_keyword(&source[key_end + 1..first_end]) && matches!(source.get(end), Some(b',' | b')'))).then_some(end)
}
