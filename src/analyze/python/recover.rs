//! Finds the lines of a file that are not Python, and blanks them so that the rest keeps its true structure.
//!
//! The parser's own recovery can turn methods into functions, and a page must not say that.

use super::errors::{Fault, SYNTAX_ERROR, fault_of, is_readable, lacks_part, spares_tree};
use super::lexer::{self, Token, TokenKind, is_word_byte, skip};
use super::syntax::{Syntax, span};
use crate::model::Span;
use ruff_python_parser::ParseError;

const BAD_INDENTATION: &str = "unexpected indentation";
const CUT: &str = "syntax error; the file is documented only up to here until this is fixed";

/// The tree of what can be read, the comments and the faults. None if the text is nested too deeply.
pub fn parse(text: &str) -> Option<(Syntax, Vec<Span>, Vec<Fault>)> {
    let syntax = Syntax::parse(text)?;
    if syntax.errors().iter().all(spares_tree) {
        let (comments, faults) = (syntax.comments(), syntax.errors().iter().map(|it| fault_of(&syntax, it)).collect());
        return Some((syntax, comments, faults));
    }
    let lexed = lexer::lex(text.as_bytes());
    let mut mending = Mending { text: text.as_bytes(), lines: &lexed.lines, kept: text.into(), faults: Vec::new() };
    mending.blank_bad_lines();
    mending.blank_misplaced_lines();
    let mut syntax = mending.parse()?;
    // Whatever else the parser rejects leaves the structure in doubt from there on.
    if let Some(error) = syntax.errors().iter().find(|it| !spares_tree(it) && !lacks_part(it)) {
        mending.blank_from(span(&error.location).start);
        syntax = mending.parse()?;
    }
    // Blanking leaves errors of its own, such as an empty block.
    let is_own = |error: &&ParseError| mending.faults.is_empty() || spares_tree(error);
    let mut faults: Vec<Fault> = syntax.errors().iter().filter(is_own).map(|it| fault_of(&syntax, it)).collect();
    faults.append(&mut mending.faults);
    faults.sort_unstable();
    Some((syntax, lexed.comments, faults))
}

/// A block that is open.
#[derive(Clone, Copy)]
struct Level<'t> {
    indent: usize,
    /// The same in characters. Python needs both to agree, so that the width of a tab cannot matter.
    margin: usize,
    holds_cases: bool,
    /// The first word of its last statement, and of that statement's last clause.
    last: [&'t [u8]; 2],
}

impl Level<'_> {
    fn takes(&self, word: &[u8]) -> bool {
        match (word, self.last) {
            (b"elif", [_, clause]) => matches!(clause, b"if" | b"elif"),
            (b"else", [_, clause]) => matches!(clause, b"if" | b"elif" | b"for" | b"while" | b"except"),
            (b"except", [_, clause]) => matches!(clause, b"try" | b"except"),
            (b"finally", [statement, clause]) => statement == b"try" && clause != b"finally",
            _ => true,
        }
    }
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

    /// The first word, or the one after `async`.
    fn keyword(&self, line: usize) -> &'t [u8] {
        let second = self.lines[line].get(1).filter(|_| self.first_word(line) == b"async");
        second.map_or(self.first_word(line), |token| &self.text[token.start..token.end])
    }

    fn margin(&self, line: usize) -> &[u8] {
        let start = self.lines[line][0].start;
        let length = self.text[..start].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        self.kept[start - length..start].rsplit(|&byte| byte == b'\n').next().unwrap_or_default()
    }

    fn indent(&self, line: usize) -> usize {
        self.margin(line).iter().fold(0, |column, &byte| if byte == b'\t' { column / 8 * 8 + 8 } else { column + 1 })
    }

    fn is_blanked(&self, line: usize) -> bool {
        self.kept[self.lines[line][0].start] == b' '
    }

    fn continues_statement(&self, line: usize) -> bool {
        matches!(self.first_word(line), b"elif" | b"else" | b"except" | b"finally")
    }

    fn ends_in_colon(&self, line: usize) -> bool {
        self.text[self.range(line)].ends_with(b":")
    }

    fn opens_block(&self, line: usize) -> bool {
        matches!(self.keyword(line), b"if" | b"for" | b"while" | b"try" | b"with" | b"def" | b"class")
            || self.continues_statement(line)
            || self.ends_in_colon(line)
    }

    fn blank(&mut self, line: usize) {
        let range = self.range(line);
        self.kept[range].fill(b' ');
    }

    /// Reports a line, and blanks it with its decorators and with the lines after it as long as they `belong` to it.
    fn reject(&mut self, line: usize, message: &'static str, belongs: impl Fn(&Self, usize) -> bool) {
        self.faults.push((self.range(line).start as u32, message));
        let below = (line + 1..self.lines.len()).take_while(|&it| self.is_blanked(it) || belongs(self, it)).count();
        let is_decorator = |line: usize| self.first_word(line) == b"@";
        let above = (0..line).rev().take_while(|&it| is_decorator(it) && !is_decorator(line)).count();
        (line - above..=line + below).for_each(|line| self.blank(line));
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
            let (indent, has_block) = (self.indent(line), self.opens_block(line) && !is_marker);
            self.reject(line, message, |this, below| {
                has_block
                    && (this.indent(below) > indent
                        || (this.indent(below) == indent && this.continues_statement(below)))
            });
        }
    }

    /// Blanks the lines that are Python, but not where they stand.
    fn blank_misplaced_lines(&mut self) {
        let mut levels = vec![Level { indent: 0, margin: 0, holds_cases: false, last: [b"", b""] }];
        let (mut previous, mut unfinished) = (None::<usize>, Vec::new());
        for line in 0..self.lines.len() {
            if self.is_blanked(line) {
                continue;
            }
            let header = previous.filter(|&above| self.ends_in_colon(above));
            let Some((depth, level)) = self.place(line, &levels, header) else { continue };
            let word = self.keyword(line);
            let goes_on = |&above: &usize| match self.keyword(above) {
                b"@" => level.indent == self.indent(above) && matches!(word, b"@" | b"def" | b"class"),
                _ => level.indent > self.indent(above),
            };
            if !unfinished.last().is_none_or(goes_on) {
                self.reject_each(&mut unfinished);
            }
            // The parser would make up a definition for a lone decorator, and take what follows a lone `match` as cases.
            unfinished.retain(|_| word == b"@");
            unfinished.extend((word == b"@" || (word == b"match" && self.ends_in_colon(line))).then_some(line));
            let statement = if self.continues_statement(line) { level.last[0] } else { word };
            levels.truncate(depth);
            levels.push(Level { last: [statement, word], ..level });
            previous = Some(line);
        }
        self.reject_each(&mut unfinished);
    }

    fn reject_each(&mut self, lines: &mut Vec<usize>) {
        lines.retain(|&line| !self.is_blanked(line));
        lines.drain(..).for_each(|line| self.reject(line, SYNTAX_ERROR, |_, _| false));
    }

    /// The block of a line, with its depth: one of `levels`, or the body of `header`. None if the line is rejected.
    fn place(&mut self, line: usize, levels: &[Level<'t>], header: Option<usize>) -> Option<(usize, Level<'t>)> {
        let is_first = header.is_some() && levels.last().is_some_and(|last| last.indent < self.indent(line));
        if !is_first {
            self.remove_stray_space(line, levels);
        }
        let (indent, margin) = (self.indent(line), self.margin(line).len());
        let depth = levels.partition_point(|level| level.indent < indent);
        let opened = |header| Level { indent, margin, holds_cases: self.keyword(header) == b"match", last: [b"", b""] };
        let Some(level) = levels.get(depth).copied().or(header.map(opened)) else {
            self.reject(line, BAD_INDENTATION, |this, below| this.indent(below) >= indent);
            return None;
        };
        let next = Some(line + 1).filter(|&next| next < self.lines.len() && self.indent(next) > indent);
        // A class's docstring that is out of line would put all its methods in the wrong.
        let is_odd_docstring = is_first
            && self.lines[line][0].kind == TokenKind::String
            && next.is_some_and(|next| self.indent(next) > indent + 1 && matches!(self.keyword(next), b"@" | b"def"));
        let is_mixed = level.margin != margin || levels[..depth].last().is_some_and(|outer| outer.margin >= margin);
        let message = match () {
            _ if level.indent != indent || is_odd_docstring => BAD_INDENTATION,
            _ if is_mixed => "indentation that mixes tabs and spaces",
            _ if level.holds_cases != is_case(&self.text[self.range(line)], &self.lines[line]) => SYNTAX_ERROR,
            _ if !level.takes(self.keyword(line)) => SYNTAX_ERROR,
            _ => return Some((depth, level)),
        };
        let body = next.filter(|_| self.ends_in_colon(line)).map(|next| self.indent(next));
        self.reject(line, message, |this, below| body.is_some_and(|body| this.indent(below) >= body));
        None
    }

    /// A line that is one space past a block, and near no other, is of that block.
    fn remove_stray_space(&mut self, line: usize, levels: &[Level]) {
        let (indent, start) = (self.indent(line), self.lines[line][0].start);
        let has_block = |indent: usize| levels.iter().any(|level| level.indent == indent);
        let is_stray = indent > 0 && has_block(indent - 1) && !has_block(indent) && !has_block(indent + 1);
        if is_stray && !self.margin(line).contains(&b'\t') {
            self.kept[start - indent] = b'\n';
            self.faults.push((start as u32, BAD_INDENTATION));
        }
    }

    /// Blanks the logical line at `offset`, and all after it.
    fn blank_from(&mut self, offset: u32) {
        let line = self.lines.partition_point(|tokens| tokens[tokens.len() - 1].end <= offset as usize);
        let from = self.lines.get(line).map_or(usize::MAX, |tokens| tokens[0].start).min(offset as usize);
        self.kept.iter_mut().skip(from).for_each(|byte| *byte = b' ');
        self.faults.push((offset, CUT));
    }
}

/// `case` is a keyword only in a line with a colon.
fn is_case(code: &[u8], line: &[Token]) -> bool {
    let is_colon = |token: &Token| token.depth == 0 && token.kind == TokenKind::Sign(b':');
    code[..skip(code, 0, is_word_byte)] == *b"case" && line.iter().position(is_colon).is_some_and(|at| at > 1)
}

fn parses_alone(code: &[u8], line: &[Token]) -> bool {
    is_readable(&String::from_utf8_lossy(&in_context(code, is_case(code, line))))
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

#[cfg(test)]
mod tests {
    use crate::analyze::analyze_source;
    use crate::model::Language;
    use proptest::prelude::*;

    const LINES: [&str; 22] = [
        "x = 1",
        "x = = 1",
        "x = (1,",
        "'open",
        "if x:",
        "if x: pass",
        "elif x:",
        "else:",
        "try:",
        "except A:",
        "finally:",
        "for x in y:",
        "match x:",
        "case 1:",
        "case: int",
        "@d",
        "with x:",
        "<<<<<<< HEAD",
        "print 'é'",
        "f(a=1, 2)",
        "while x",
        ")",
    ];

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn no_fault_in_one_method_moves_or_hides_another(
            body in prop::collection::vec((6usize..17, prop::sample::select(&LINES[..])), 0..8),
        ) {
            let body: String = body.iter().map(|(indent, line)| format!("{}{line}\n", " ".repeat(*indent))).collect();
            let text = format!("class A:\n    def first(self):\n{body}    def second(self): ...\ndef third(): ...\n");
            let module = analyze_source(Language::Python, text.as_bytes());
            let names: Vec<&str> = module.symbols.iter().map(|symbol| &*symbol.name).collect();
            prop_assert_eq!(names, ["A", "A.first", "A.second", "third"], "{}", text);
            prop_assert_eq!(module.problems.is_empty(), super::super::is_valid(&text), "{}", text);
        }
    }
}
