//! Finds the lines of a file that are not Python, and blanks them so that the rest keeps its true structure.
//!
//! The parser's own recovery can turn methods into functions, and a page must not say that.

use super::lexer::{self, Token, TokenKind, is_word_byte, skip};
use super::syntax::{Syntax, span};
use crate::model::Span;
use ruff_python_parser::{LexicalErrorType, ParseError, ParseErrorType};

/// A byte offset and an error message.
pub type Fault = (u32, &'static str);

const SYNTAX_ERROR: &str = "syntax error";

/// Each takes a parse of the file. From the next such line on, the file is not read.
const MOST_MISPLACED_LINES: usize = 50;

/// The tree of what can be read, the comments and the faults. None if the text is nested too deeply.
pub fn parse(text: &str) -> Option<(Syntax, Vec<Span>, Vec<Fault>)> {
    let syntax = Syntax::parse(text)?;
    if syntax.errors().iter().all(spares_tree) {
        let (comments, faults) = (syntax.comments(), syntax.errors().iter().map(fault_of).collect());
        return Some((syntax, comments, faults));
    }
    let lexed = lexer::lex(text.as_bytes());
    let mut mending = Mending { text: text.as_bytes(), lines: &lexed.lines, kept: text.into(), faults: Vec::new() };
    mending.blank_bad_lines();
    let mut syntax = mending.parse()?;
    for turn in 0..=MOST_MISPLACED_LINES {
        let Some((line, error)) = mending.first_misplaced(&syntax) else { break };
        mending.blank_misplaced(line, error, turn == MOST_MISPLACED_LINES);
        syntax = mending.parse()?;
    }
    // Blanking leaves errors of its own, such as an empty block.
    let is_own = |error: &&ParseError| mending.faults.is_empty() || spares_tree(error);
    let mut faults: Vec<Fault> = syntax.errors().iter().filter(is_own).map(fault_of).collect();
    faults.append(&mut mending.faults);
    faults.sort_unstable();
    Some((syntax, lexed.comments, faults))
}

/// Whether Python rejects the code though its structure is plain.
fn spares_tree(error: &ParseError) -> bool {
    use ParseErrorType::*;
    matches!(
        error.error,
        NonDefaultParamAfterDefaultParam
            | PositionalAfterKeywordArgument
            | PositionalAfterKeywordUnpacking
            | InvalidArgumentUnpackingOrder
            | UnparenthesizedGeneratorExpression
    )
}

fn lacks_block(error: &ParseError) -> bool {
    matches!(&error.error, ParseErrorType::OtherError(message) if message.starts_with("Expected an indented block"))
}

fn is_about_indentation(error: &ParseError) -> bool {
    use ParseErrorType::*;
    matches!(error.error, UnexpectedIndentation | Lexical(LexicalErrorType::IndentationError))
}

fn fault_of(error: &ParseError) -> Fault {
    let message = match () {
        _ if lacks_block(error) => "missing indented block",
        _ if is_about_indentation(error) => "unexpected indentation",
        _ => SYNTAX_ERROR,
    };
    (span(&error.location).start, message)
}

struct Mending<'t> {
    text: &'t [u8],
    lines: &'t [Vec<Token>],
    /// The text with blanks for what is not read, so that every offset stays.
    kept: Vec<u8>,
    faults: Vec<Fault>,
}

impl<'t> Mending<'t> {
    fn parse(&self) -> Option<Syntax> {
        Syntax::parse(&String::from_utf8_lossy(&self.kept))
    }

    fn range(&self, line: usize) -> std::ops::Range<usize> {
        let tokens = &self.lines[line];
        tokens[0].start..tokens[tokens.len() - 1].end
    }

    fn first_word(&self, line: usize) -> &'t [u8] {
        &self.text[self.lines[line][0].start..self.lines[line][0].end]
    }

    fn indent(&self, line: usize) -> usize {
        let before = &self.text[..self.lines[line][0].start];
        let margin = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        margin.iter().fold(0, |column, &byte| if byte == b'\t' { column / 8 * 8 + 8 } else { column + 1 })
    }

    fn is_blanked(&self, line: usize) -> bool {
        self.kept[self.lines[line][0].start] == b' '
    }

    fn continues_statement(&self, line: usize) -> bool {
        matches!(self.first_word(line), b"elif" | b"else" | b"except" | b"finally")
    }

    fn opens_block(&self, line: usize) -> bool {
        const CLAUSES: [&[u8]; 8] = [b"if", b"for", b"while", b"try", b"with", b"def", b"class", b"async"];
        CLAUSES.contains(&self.first_word(line))
            || self.continues_statement(line)
            || self.text[self.range(line)].ends_with(b":")
    }

    fn blank(&mut self, line: usize) {
        let range = self.range(line);
        self.kept[range].fill(b' ');
    }

    /// Blanks a line with its decorators, and the lines after it as long as they `belong` to it.
    fn blank_with(&mut self, line: usize, belongs: impl Fn(&Self, usize) -> bool) {
        let is_definition = matches!(self.first_word(line), b"def" | b"class" | b"async");
        let decorators = (0..line).rev().take_while(|&above| is_definition && self.first_word(above) == b"@").count();
        let below = (line + 1..self.lines.len()).take_while(|&below| belongs(self, below)).count();
        (line - decorators..=line + below).for_each(|line| self.blank(line));
    }

    /// Blanks each logical line that does not parse alone, with the block that it opens.
    fn blank_bad_lines(&mut self) {
        for line in 0..self.lines.len() {
            let code = &self.text[self.range(line)];
            if self.is_blanked(line) || parses_alone(code, &self.lines[line]) {
                continue;
            }
            let is_marker = [b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||"].iter().any(|mark| code.starts_with(*mark));
            let is_operand = |token: &Token| !matches!(token.kind, TokenKind::Sign(_));
            let message = match self.first_word(line) {
                _ if is_marker => "unresolved merge conflict marker",
                b"print" | b"exec" if self.lines[line].get(1).is_some_and(is_operand) => "Python 2 statement",
                _ => SYNTAX_ERROR,
            };
            self.faults.push((self.range(line).start as u32, message));
            let (indent, has_block) = (self.indent(line), self.opens_block(line) && !is_marker);
            self.blank_with(line, |this, below| {
                has_block
                    && (this.indent(below) > indent
                        || (this.indent(below) == indent && this.continues_statement(below)))
            });
        }
    }

    /// The first line that is Python, but not where it stands. The parser would end some block early for it.
    fn first_misplaced<'s>(&self, syntax: &'s Syntax) -> Option<(usize, &'s ParseError)> {
        syntax.errors().iter().filter(|error| !lacks_block(error) && !spares_tree(error)).find_map(|error| {
            let at = span(&error.location).start as usize;
            let next = self.lines.partition_point(|line| line[0].start < at);
            let line = (next..self.lines.len()).find(|&line| !self.is_blanked(line))?;
            let is_clause = self.continues_statement(line) || self.first_word(line) == b"case";
            let is_on_line = error.location.is_empty() || at == self.range(line).start;
            let is_on_case = line > 0 && self.first_word(line - 1) == b"case" && at < self.range(line - 1).end;
            match () {
                _ if is_on_case => Some((line - 1, error)),
                _ => (is_about_indentation(error) || (is_clause && is_on_line)).then_some((line, error)),
            }
        })
    }

    fn blank_misplaced(&mut self, line: usize, error: &ParseError, is_last: bool) {
        self.faults.push((self.range(line).start as u32, fault_of(error).1));
        let indent = self.indent(line);
        let body = (line + 1 < self.lines.len() && self.opens_block(line)).then(|| self.indent(line + 1));
        let least = match error.error {
            _ if is_last => 0,
            ParseErrorType::UnexpectedIndentation => indent,
            _ => body.filter(|&body| body > indent).unwrap_or(usize::MAX),
        };
        self.blank_with(line, |this, below| this.is_blanked(below) || this.indent(below) >= least);
    }
}

fn parses_alone(code: &[u8], line: &[Token]) -> bool {
    let is_case = code[..skip(code, 0, is_word_byte)] == *b"case"
        && line.iter().any(|token| token.depth == 0 && token.kind == TokenKind::Sign(b':'));
    let sample = in_context(code, is_case);
    Syntax::parse(&String::from_utf8_lossy(&sample)).is_some_and(|syntax| syntax.errors().iter().all(spares_tree))
}

/// Wraps a logical line in enough code to make a complete program.
fn in_context(code: &[u8], is_case: bool) -> Vec<u8> {
    let opens_block = code.ends_with(b":");
    let body = if opens_block { " pass" } else { "" };
    let (before, body, after) = match &code[..skip(code, 0, is_word_byte)] {
        _ if is_case => ("match x:\n ", body, ""),
        b"elif" | b"else" => ("if x: pass\n", body, ""),
        b"except" | b"finally" => ("try: pass\n", body, ""),
        b"try" => ("", body, "\nfinally: pass"),
        b"match" if opens_block => ("", "", "\n case x: pass"),
        _ if code.starts_with(b"@") => ("", "", "\ndef x(): pass"),
        _ => ("", body, ""),
    };
    [before.as_bytes(), code, body.as_bytes(), after.as_bytes(), b"\n"].concat()
}
