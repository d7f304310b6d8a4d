//! Splits Python into logical lines of coarse tokens, for a file that the parser rejects or that is very long.

use crate::model::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Word,
    String,
    Sign(u8),
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
    /// The number of brackets open around it. A bracket does not count itself.
    pub depth: usize,
}

#[derive(Debug, Default)]
pub struct Lexed {
    pub lines: Vec<Vec<Token>>,
    pub comments: Vec<Span>,
    /// The fields of some formatted string are nested deeper than Python allows.
    pub has_deep_field: bool,
}

/// Keywords that cannot occur inside brackets. One at the start of a line means that a bracket was left open.
const STATEMENT_WORDS: [&[u8]; 10] =
    [b"def", b"class", b"return", b"import", b"raise", b"try", b"while", b"with", b"assert", b"pass"];

const DEEPEST_FORMAT_FIELD: usize = 200;

pub fn lex(text: &[u8]) -> Lexed {
    let mut lexer = Lexer { text, lexed: Lexed::default() };
    let (mut line, mut depth, mut at) = (Vec::new(), 0usize, 0);
    while let Some(&byte) = text.get(at) {
        let start = at;
        at += 1;
        let kind = match byte {
            b' ' | b'\t' | 0x0c => continue,
            b'\\' if text.get(at) == Some(&b'\n') => {
                at += 1;
                continue;
            }
            b'#' => {
                at = lexer.line_end(start);
                lexer.lexed.comments.push(Span::new(start, at));
                continue;
            }
            b'\n' => {
                if !line.is_empty() && (depth == 0 || lexer.starts_statement(at)) {
                    lexer.lexed.lines.push(std::mem::take(&mut line));
                    depth = 0;
                }
                continue;
            }
            _ if is_word_byte(byte) || matches!(byte, b'"' | b'\'') => {
                let (kind, end) = lexer.word_or_string(start, 0);
                at = end;
                kind
            }
            _ => TokenKind::Sign(byte),
        };
        if matches!(byte, b')' | b']' | b'}') {
            depth = depth.saturating_sub(1);
        }
        line.push(Token { kind, start, end: at, depth });
        if matches!(byte, b'(' | b'[' | b'{') {
            depth += 1;
        }
    }
    if !line.is_empty() {
        lexer.lexed.lines.push(line);
    }
    lexer.lexed
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// Skips bytes from `from` while `goes_on` accepts them, and returns the offset reached.
pub fn skip(text: &[u8], from: usize, goes_on: impl Fn(u8) -> bool) -> usize {
    from + text[from..].iter().take_while(|&&byte| goes_on(byte)).count()
}

struct Lexer<'t> {
    text: &'t [u8],
    lexed: Lexed,
}

impl Lexer<'_> {
    fn line_end(&self, from: usize) -> usize {
        skip(self.text, from, |byte| byte != b'\n')
    }

    fn starts_statement(&self, line_start: usize) -> bool {
        let start = skip(self.text, line_start, |byte| byte == b' ' || byte == b'\t');
        STATEMENT_WORDS.contains(&&self.text[start..skip(self.text, start, is_word_byte)])
            || self.text[start..].starts_with(b"async def ")
            || matches!(self.text[start..], [b'@', next, ..] if is_word_byte(next))
    }

    fn word_or_string(&mut self, start: usize, nesting: usize) -> (TokenKind, usize) {
        let open = skip(self.text, start, is_word_byte);
        let prefix = &self.text[start..open];
        let is_prefix = prefix.len() <= 2 && prefix.iter().all(|byte| b"rbuftRBUFT".contains(byte));
        let Some(&mark @ (b'"' | b'\'')) = self.text.get(open).filter(|_| is_prefix) else {
            return (TokenKind::Word, open);
        };
        let has_fields = nesting < DEEPEST_FORMAT_FIELD && prefix.iter().any(|byte| b"ftFT".contains(byte));
        let triple = [mark; 3];
        let quote = if self.text[open..].starts_with(&triple) { &triple[..] } else { &triple[..1] };
        let mut at = open + quote.len();
        while let Some(&byte) = self.text.get(at) {
            let next = self.text.get(at + 1).copied();
            at = match byte {
                _ if self.text[at..].starts_with(quote) => return (TokenKind::String, at + quote.len()),
                b'\n' if quote.len() == 1 => return (TokenKind::String, at),
                b'\\' if !(has_fields && next == Some(b'{')) => at + 2,
                b'{' if has_fields && next == Some(b'{') => at + 2,
                b'{' if has_fields => self.format_field(at + 1, nesting + 1),
                _ => at + 1,
            };
        }
        (TokenKind::String, self.text.len())
    }

    /// Skips a replacement field, from just after its `{`.
    fn format_field(&mut self, mut at: usize, nesting: usize) -> usize {
        self.lexed.has_deep_field |= nesting >= DEEPEST_FORMAT_FIELD;
        let (mut depth, mut in_specification) = (0usize, false);
        while let Some(&byte) = self.text.get(at) {
            at += 1;
            match byte {
                b'}' if depth == 0 => break,
                b'\n' if self.starts_statement(at) => return at - 1,
                b'{' if in_specification && nesting < DEEPEST_FORMAT_FIELD => at = self.format_field(at, nesting + 1),
                _ if in_specification => {}
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                b':' if depth == 0 => in_specification = true,
                _ if is_word_byte(byte) || matches!(byte, b'"' | b'\'') => at = self.word_or_string(at - 1, nesting).1,
                _ => {}
            }
        }
        at
    }
}
