//! Gives each logical line of a source as its *shape*: what is left when the spelling of names and literals is taken
//! away. `self.width = pad(size, by=cfg.step)` has the shape `Q = Q(Q,Q)`, as have hundreds of other lines.

use super::lexer::{is_word_byte, skip, string_end};
use super::syntax::is_keyword;
use crate::model::Span;
use std::ops::Range;

/// Stands for `a`, `a.b.c` or `key=a.b`.
const NAME: u8 = b'Q';
/// Stands for a number, `True`, `False`, `None`, or adjacent strings without fields.
const LITERAL: u8 = b'1';

/// From one of these to the end of the line, a dot or an `=` may mean something else.
const UNFOLDED_AFTER: [&[u8]; 9] =
    [b"import", b"from", b"case", b"def", b"class", b"lambda", b"global", b"nonlocal", b"type"];

const LONGEST_FOLDED_CHAIN: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Token {
    /// Brackets and commas, which need no space beside them.
    Separator(u8),
    Dot,
    Constant,
    FoldedString,
    String,
    Other,
}

pub struct Abridger<'s> {
    source: &'s [u8],
    at: usize,
    /// Of the current line.
    pub shape: Vec<u8>,
    /// What each byte of the shape stands for.
    origins: Vec<Span>,
    previous: Token,
    /// Those passed so far.
    pub comments: Vec<Span>,
}

impl<'s> Abridger<'s> {
    pub fn new(source: &'s [u8]) -> Self {
        Abridger { source, at: 0, shape: Vec::new(), origins: Vec::new(), previous: Token::Other, comments: Vec::new() }
    }

    /// Where a part of the shape stands in the source.
    pub fn original(&self, part: Span) -> Option<Span> {
        let origins = self.origins.get(part.range())?;
        Some(Span { start: origins.first()?.start, end: origins.last()?.end })
    }

    /// Moves on to the next line of code, and returns its indentation.
    pub fn next_line(&mut self) -> Option<&'s [u8]> {
        self.shape.clear();
        self.origins.clear();
        while self.at < self.source.len() {
            let start = self.at;
            self.at = skip(self.source, start, is_space);
            let indent = &self.source[start..self.at];
            self.read_line();
            if !self.shape.is_empty() {
                return Some(indent);
            }
        }
        None
    }

    fn read_line(&mut self) {
        let source = self.source;
        let (mut depth, mut may_fold) = (0usize, true);
        self.previous = Token::Separator(b'\n');
        while let Some(&byte) = source.get(self.at) {
            let start = self.at;
            self.at += 1;
            match byte {
                b'\n' if depth == 0 => return,
                b'\n' | b' ' | b'\t' | 0x0c => self.at = skip(source, self.at, is_space),
                // A line that starts with a backslash keeps it, and so fails: its indentation is on the next line.
                b'\\' if source.get(self.at) == Some(&b'\n') && !self.shape.is_empty() => self.at += 1,
                b'#' => {
                    self.at = memchr::memchr(b'\n', &source[start..]).map_or(source.len(), |len| start + len);
                    self.comments.push(Span::new(start, self.at));
                }
                b'(' | b'[' | b'{' | b',' | b')' | b']' | b'}' => {
                    depth += usize::from(matches!(byte, b'(' | b'[' | b'{'));
                    depth = depth.saturating_sub(usize::from(matches!(byte, b')' | b']' | b'}')));
                    self.push(byte, start..self.at);
                    self.previous = Token::Separator(byte);
                }
                _ if is_word_byte(byte) || is_quote(byte) => self.word_or_string(start, depth > 0, &mut may_fold),
                _ => {
                    self.separate(start);
                    self.push(byte, start..self.at);
                    self.previous = if byte == b'.' { Token::Dot } else { Token::Other };
                }
            }
        }
    }

    fn word_or_string(&mut self, start: usize, is_in_brackets: bool, may_fold: &mut bool) {
        let (source, previous) = (self.source, self.previous);
        let word_end = skip(source, start, is_word_byte);
        let is_quoted = source.get(word_end).copied().is_some_and(is_quote);
        self.at = if is_quoted { string_end(source, start).min(source.len()) } else { word_end };
        if self.at > word_end {
            return self.string(start, word_end);
        }
        self.separate(start);
        self.previous = Token::Other;
        let word = &source[start..word_end];
        if let Some(end) = constant_end(source, start, word).filter(|_| previous != Token::Dot && !self.is_case()) {
            (self.at, self.previous) = (end, Token::Constant);
            self.push(LITERAL, start..end);
        } else if word[0].is_ascii_digit() || (previous == Token::Dot && is_exponent(word)) || !word.is_ascii() {
            self.copy(start..word_end);
        } else if is_keyword(word) {
            *may_fold &= !UNFOLDED_AFTER.contains(&word);
            self.copy(start..word_end);
        } else {
            if *may_fold && previous != Token::Dot {
                let is_argument = is_in_brackets && matches!(previous, Token::Separator(b'(' | b','));
                let argument_end = is_argument.then(|| keyword_argument_end(source, word_end)).flatten();
                self.at = argument_end.unwrap_or_else(|| chain_end(source, word_end));
            }
            self.push(NAME, start..self.at);
        }
    }

    /// A pattern allows a number in places where it allows no other literal.
    fn is_case(&self) -> bool {
        self.shape.starts_with(b"case")
    }

    /// The string that ends here, and whose first quote is at `open`.
    fn string(&mut self, start: usize, open: usize) {
        let (source, end) = (self.source, self.at);
        let width = if source[open..].starts_with(&[source[open]; 3]) { 3 } else { 1 };
        let body = source[open + width..end].strip_suffix(&source[open..open + width]);
        let is_closed = body.is_some_and(|body| !body.ends_with(b"\\"));
        let has_fields = source[start..open].iter().any(|it| b"ftFT".contains(it));
        let is_plain = is_closed && !has_fields;
        if self.previous == Token::FoldedString
            && let Some(earlier) = self.origins.pop()
        {
            self.shape.pop();
            if is_plain {
                return self.push(LITERAL, earlier.start as usize..end);
            }
            self.empty_string(earlier.range());
        }
        self.space(start);
        if is_plain && self.previous != Token::String && !self.is_case() {
            self.previous = Token::FoldedString;
            return self.push(LITERAL, start..end);
        }
        self.previous = Token::String;
        if is_plain {
            self.empty_string(start..end);
        } else if is_closed {
            self.copy(start..open + width);
            let rest = self.simple_fields(open + width..end - width);
            self.copy(rest..end);
        } else {
            self.copy(start..end);
        }
    }

    fn empty_string(&mut self, origin: Range<usize>) {
        self.push(b'"', origin.clone());
        self.push(b'"', origin);
    }

    /// Keeps each `{a.b}` of a formatted string and drops its words. Returns where anything harder starts.
    fn simple_fields(&mut self, body: Range<usize>) -> usize {
        let (source, mut at) = (&self.source[..body.end], body.start);
        loop {
            at = skip(source, at, |it| !matches!(it, b'{' | b'}' | b'\\'));
            let first_end = name_end(source, at + 1).filter(|&end| !is_keyword(&source[at + 1..end]));
            match first_end.map(|end| chain_end(source, end)) {
                Some(end) if source[at] == b'{' && source.get(end) == Some(&b'}') => {
                    self.push(b'{', at..at + 1);
                    self.push(NAME, at + 1..end);
                    self.push(b'}', end..end + 1);
                    at = end + 1;
                }
                _ => return at,
            }
        }
    }

    /// Keeps the token at `start` apart from the last, if the source does, or if `1.real` would pass for a number.
    fn separate(&mut self, start: usize) {
        let has_gap = self.origins.last().is_some_and(|last| (last.end as usize) < start);
        if has_gap || matches!(self.previous, Token::FoldedString | Token::Constant) {
            self.space(start);
        }
    }

    fn space(&mut self, at: usize) {
        if !matches!(self.previous, Token::Separator(_)) {
            self.push(b' ', at..at);
        }
    }

    fn push(&mut self, byte: u8, origin: Range<usize>) {
        self.shape.push(byte);
        self.origins.push(Span::new(origin.start, origin.end));
    }

    fn copy(&mut self, part: Range<usize>) {
        self.shape.extend_from_slice(&self.source[part.clone()]);
        self.origins.extend(part.map(|at| Span::new(at, at + 1)));
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0c)
}

pub fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'')
}

/// Whether `word` may be the end of a number such as `1.e10` or `2.j`.
fn is_exponent(word: &[u8]) -> bool {
    matches!(word[0], b'e' | b'E' | b'j' | b'J') && word[1..].iter().all(u8::is_ascii_digit)
}

/// The end of `True`, `False`, `None`, `12` or `1.5`, if `word` starts one and nothing may join it.
fn constant_end(source: &[u8], start: usize, word: &[u8]) -> Option<usize> {
    let end = start + word.len();
    if matches!(word, b"True" | b"False" | b"None") {
        return Some(end);
    } else if !word.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let end = if source.get(end) == Some(&b'.') { skip(source, end + 1, |it| it.is_ascii_digit()) } else { end };
    source.get(end).is_none_or(|&next| !is_word_byte(next) && next != b'.').then_some(end)
}

/// The end of the plain name that starts at `start`, if one does.
fn name_end(source: &[u8], start: usize) -> Option<usize> {
    let rest = source.get(start..)?;
    let name = &rest[..skip(rest, 0, is_word_byte)];
    (name.is_ascii() && !name.first()?.is_ascii_digit()).then_some(start + name.len())
}

/// Past the `.b.c` after a name. In an annotation, `a[b]` and `a.b[c]` have different trees, so those stay as they are.
fn chain_end(source: &[u8], first_end: usize) -> usize {
    let next = |&end: &usize| (source.get(end) == Some(&b'.')).then(|| name_end(source, end + 1))?;
    let end = std::iter::successors(Some(first_end), next).take(LONGEST_FOLDED_CHAIN).last().unwrap_or(first_end);
    if end > first_end && source[end..].trim_ascii_start().starts_with(b"[") { first_end } else { end }
}

/// Past the `=a.b` after a name, if the argument ends there.
fn keyword_argument_end(source: &[u8], key_end: usize) -> Option<usize> {
    let first_end = source[key_end..].starts_with(b"=").then(|| name_end(source, key_end + 1))??;
    let end = chain_end(source, first_end);
    (!is_keyword(&source[key_end + 1..first_end]) && matches!(source.get(end), Some(b',' | b')'))).then_some(end)
}
