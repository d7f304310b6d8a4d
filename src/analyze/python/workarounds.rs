//! Rewrites valid Python that tree-sitter-python 0.25 misreads into something it reads with the same structure.
//!
//! Every edit keeps the length of the text, so spans still point into the original, from which names, signatures
//! and line numbers are taken.

use super::lexer::{Lexed, Token, TokenKind};

pub fn apply(text: &[u8], lexed: &Lexed) -> Vec<u8> {
    let mut patcher = Patcher { text, patched: text.to_vec() };
    for comment in &lexed.comments {
        patcher.patched[comment.range()].fill(b' ');
    }
    for &at in &lexed.equals_fills {
        patcher.patched[at] = b'>';
    }
    for line in &lexed.lines {
        patcher.join_physical_lines(line);
        patcher.patch_tokens(line);
        patcher.patch_annotations(line);
    }
    patcher.patched
}

struct Patcher<'t> {
    text: &'t [u8],
    patched: Vec<u8>,
}

fn is_sign(token: Option<&Token>, signs: &[u8]) -> bool {
    matches!(token, Some(Token { kind: TokenKind::Sign(sign), .. }) if signs.contains(sign))
}

/// The index of the first token, starting at `from`, that is one of `signs` at `depth` or closes the enclosing bracket.
fn find_sign(line: &[Token], from: usize, depth: usize, signs: &[u8]) -> usize {
    let found =
        (from..line.len()).find(|&i| line[i].depth < depth || (line[i].depth == depth && is_sign(line.get(i), signs)));
    found.unwrap_or(line.len())
}

impl<'t> Patcher<'t> {
    fn word(&self, token: Option<&Token>) -> &'t [u8] {
        token.filter(|token| token.kind == TokenKind::Word).map_or(&[], |token| &self.text[token.start..token.end])
    }

    /// Replaces tokens with one name.
    fn mask(&mut self, tokens: &[Token]) {
        if let (Some(first), Some(last)) = (tokens.first(), tokens.last()) {
            self.patched[first.start..last.end].fill(b'x');
        }
    }

    fn join_physical_lines(&mut self, line: &[Token]) {
        for pair in line.windows(2) {
            self.patched[pair[0].end..pair[1].start].fill(b' ');
        }
        // After backslash-only lines, Python takes the indentation from the first of them that is indented.
        let start = line[0].start;
        let lead = self.text[..start].iter().rev().take_while(|byte| b" \t\n\\".contains(byte)).count();
        let lines: Vec<&[u8]> = self.text[start - lead..start].split(|&byte| byte == b'\n').collect();
        let whole_lines = &lines[usize::from(lead < start).min(lines.len() - 1)..];
        let joined = whole_lines.iter().rev().skip(1).take_while(|line| line.ends_with(b"\\")).count();
        if joined > 0 {
            let joined = &whole_lines[whole_lines.len() - 1 - joined..];
            let from = start + 1 - joined.iter().map(|line| line.len() + 1).sum::<usize>();
            let indent =
                joined.iter().map(|line| line.strip_suffix(b"\\").unwrap_or(line)).find(|indent| !indent.is_empty());
            let indent = indent.unwrap_or_default();
            self.patched[from..start].fill(b'\n');
            self.patched[start - indent.len()..start].copy_from_slice(indent);
        }
    }

    fn patch_tokens(&mut self, line: &[Token]) {
        for (i, token) in line.iter().enumerate() {
            let (before, after) = (i.checked_sub(1).and_then(|i| line.get(i)), line.get(i + 1));
            let starts_statement = before.is_none() || (token.depth == 0 && is_sign(before, b";:"));
            match (token.kind, self.word(Some(token))) {
                (TokenKind::String, _) => self.patch_bytes_literal(token),
                (TokenKind::Sign(b'*'), _) => {
                    let is_prefix = starts_statement
                        || is_sign(before, b"([{,=")
                        || matches!(self.word(before), b"return" | b"yield" | b"in");
                    let is_literal =
                        is_sign(after, b"([{-") || after.is_some_and(|token| token.kind == TokenKind::String);
                    let is_argument = token.depth > 0 && self.innermost_bracket(line, i) == Some(b'(');
                    if is_prefix && is_literal && !is_argument {
                        self.patched[token.start] = b'+';
                    }
                }
                (TokenKind::Sign(b','), _)
                    if token.depth == 0 && is_sign(after, b":") && self.word(line.first()) == b"except" =>
                {
                    self.patched[token.start] = b' ';
                }
                (_, b"type") if starts_statement && self.word(after).is_empty() => self.mask(&line[i..=i]),
                (_, keyword @ (b"def" | b"class" | b"type"))
                    if (starts_statement || keyword == b"def") && is_sign(line.get(i + 2), b"[") =>
                {
                    self.mask(&line[i + 3..find_sign(line, i + 3, token.depth + 1, b"")]);
                }
                _ => {}
            }
        }
    }

    /// The opening bracket that encloses token `i`, if it belongs to a call or subscript.
    fn innermost_bracket(&self, line: &[Token], i: usize) -> Option<u8> {
        let open = line[..i].iter().rposition(|token| token.depth < line[i].depth)?;
        let callee = line[..open].last()?;
        (callee.kind == TokenKind::Word || is_sign(Some(callee), b")]")).then(|| self.text[line[open].start])
    }

    fn patch_bytes_literal(&mut self, token: &Token) {
        let literal = &mut self.patched[token.start..token.end];
        if literal.iter().take_while(|byte| byte.is_ascii_alphabetic()).any(|byte| b"bB".contains(byte)) {
            for i in 1..literal.len() {
                if literal[i - 1] == b'\\' && b"uUN".contains(&literal[i]) {
                    literal[i] = b'n';
                }
            }
        }
    }

    fn patch_annotations(&mut self, line: &[Token]) {
        let first = self.word(line.first());
        if first == b"def" || (first == b"async" && self.word(line.get(1)) == b"def") {
            self.patch_signature(line);
        } else if first == b"type" && !self.word(line.get(1)).is_empty() {
            let equals = find_sign(line, 0, 0, b"=");
            self.patch_annotation(line, equals + 1, find_sign(line, equals, 0, b";"));
        } else {
            let colon = find_sign(line, 0, 0, b":=");
            let is_target = line[..colon]
                .windows(2)
                .all(|pair| pair[1].depth > 0 || is_sign(pair.get(1), b".[]") || is_sign(pair.first(), b"."));
            if is_sign(line.get(colon), b":") && is_target && !is_clause(first) {
                self.patch_annotation(line, colon + 1, find_sign(line, colon, 0, b"=;"));
            }
        }
    }

    fn patch_signature(&mut self, line: &[Token]) {
        let mut at = find_sign(line, 0, 0, b"(") + 1;
        let close = find_sign(line, at, 1, b"");
        while at < close {
            let colon = find_sign(line, at, 1, b":=,");
            if is_sign(line.get(colon), b":") && colon < close {
                self.patch_annotation(line, colon + 1, find_sign(line, colon, 1, b"=,"));
            }
            at = find_sign(line, colon, 1, b",") + 1;
        }
        if is_sign(line.get(close + 1), b"-") {
            self.patch_annotation(line, close + 3, find_sign(line, close + 1, 0, b":"));
        }
    }

    /// Masks an annotation that the grammar would reject: it accepts only some expressions as types.
    fn patch_annotation(&mut self, line: &[Token], from: usize, to: usize) {
        let Some(tokens) = line.get(from..to) else { return };
        let is_beyond = tokens.windows(2).any(|pair| {
            is_sign(pair.get(1), b":*")
                || (is_sign(pair.first(), b"]") && !is_sign(pair.get(1), b"|,])"))
                || (is_sign(pair.first(), b"[") && is_sign(pair.get(1), b":"))
        });
        let is_balanced = tokens.last().is_some_and(|last| last.depth == tokens[0].depth);
        if is_beyond && is_balanced {
            self.mask(tokens);
        }
    }
}

/// Whether a line that starts with `word` opens a block.
pub fn is_clause(word: &[u8]) -> bool {
    const CLAUSES: [&[u8]; 12] =
        [b"if", b"elif", b"else", b"for", b"while", b"try", b"except", b"finally", b"with", b"def", b"class", b"async"];
    CLAUSES.contains(&word)
}
