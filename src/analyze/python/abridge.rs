//! Shortens a source without changing its syntax tree. The parser's time goes by the character, and most characters are
//! in names, comments, strings and indentation, whose spelling it need not see.

use super::lexer::{is_word_byte, string_end};
use crate::model::Span;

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
                    } else if word.len() > 2 && !byte.is_ascii_digit() && word.is_ascii() && !is_keyword(word) {
                        short.push(b'Q', start);
                        short.push(b'Q', at - 1);
                    } else {
                        short.copy(source, start, at);
                    }
                }
                _ => {
                    depth += usize::from(matches!(byte, b'(' | b'[' | b'{'));
                    depth = depth.saturating_sub(usize::from(matches!(byte, b')' | b']' | b'}')));
                    short.push(byte, start);
                }
            }
            follows_comment = byte == b'#';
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
