//! Finds the lines of a file that are not Python, and blanks them so that the rest keeps its true structure.
//!
//! tree-sitter's own recovery can turn methods into functions, and a page must not say that.

use super::lexer::{Lexed, Token, TokenKind, is_word_byte, skip};
use super::syntax::{Field, Kind, Node, Syntax, parse_tree};
use super::workarounds::is_clause;

/// A byte offset and an error message.
pub type Fault = (u32, &'static str);

pub const SYNTAX_ERROR: &str = "syntax error";

/// Blanks each logical line of `text` that does not parse alone, with the block that it opens.
pub fn blank_bad_lines(text: &mut [u8], lexed: &Lexed) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut dropping_below: Option<usize> = None;
    for line in &lexed.lines {
        let (start, end) = (line[0].start, line[line.len() - 1].end);
        let indent = column(text, start);
        let first = &text[start..line[0].end];
        let continues = matches!(first, b"elif" | b"else" | b"except" | b"finally");
        dropping_below = dropping_below.filter(|&outer| indent > outer || (indent == outer && continues));
        if dropping_below.is_none() {
            if parses_alone(text, line) {
                continue;
            }
            let is_marker = [b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||"]
                .iter()
                .any(|marker| text[start..].starts_with(*marker));
            faults.push((start as u32, if is_marker { "unresolved merge conflict marker" } else { SYNTAX_ERROR }));
            let opens_block = is_clause(first) || line[line.len() - 1].kind == TokenKind::Sign(b':');
            dropping_below = (opens_block && !is_marker).then_some(indent);
            if matches!(first, b"def" | b"class" | b"async") {
                blank_decorators(text, lexed, start);
            }
        }
        text[start..end].fill(b' ');
    }
    faults
}

fn blank_decorators(text: &mut [u8], lexed: &Lexed, definition: usize) {
    let before = lexed.lines.partition_point(|line| line[0].start < definition);
    for line in lexed.lines[..before].iter().rev().take_while(|line| line[0].kind == TokenKind::Sign(b'@')) {
        text[line[0].start..line[line.len() - 1].end].fill(b' ');
    }
}

fn column(text: &[u8], offset: usize) -> usize {
    text[..offset].iter().rev().take_while(|&&byte| byte != b'\n').count()
}

fn parses_alone(text: &[u8], line: &[Token]) -> bool {
    let is_case = &text[line[0].start..line[0].end] == b"case"
        && line.iter().any(|token| token.depth == 0 && token.kind == TokenKind::Sign(b':'));
    let sample = in_context(&text[line[0].start..line[line.len() - 1].end], is_case);
    parse_tree(&sample).is_some_and(|tree| !tree.root_node().has_error())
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

/// Whether `syntax` is free of errors and matches how Python would parse `text`.
pub fn is_sound(syntax: &Syntax, text: &[u8]) -> bool {
    syntax.first_error.is_none()
        && !has_lone_backslash(text)
        && !has_false_alias(syntax)
        && overlooked_faults(syntax, text).is_empty()
}

/// The grammar reads `type(a).b = 1` as a type alias.
fn has_false_alias(syntax: &Syntax) -> bool {
    syntax.nodes().filter(|node| node.kind() == Kind::TypeAlias).any(|alias| {
        let name = alias.field(Field::Left).and_then(|left| left.first());
        !name.is_some_and(|name| matches!(name.kind(), Kind::Identifier | Kind::GenericType))
    })
}

/// Whether some line holds only a backslash, which ends a block early without any error in the tree.
fn has_lone_backslash(text: &[u8]) -> bool {
    text.split(|&byte| byte == b'\n').any(|line| line.trim_ascii_start() == b"\\")
}

/// Finds errors that the grammar accepts and Python rejects.
pub fn overlooked_faults(syntax: &Syntax, text: &[u8]) -> Vec<Fault> {
    let mut faults = Vec::new();
    check_indentation(syntax.root(), text, Some(0), &mut faults);
    for node in syntax.nodes() {
        match node.kind() {
            Kind::OldStatement if node.child(Kind::Chevron).is_none() => {
                faults.push((node.span().start, "Python 2 statement"));
            }
            Kind::Block if node.first().is_none() => faults.push((node.span().start, "missing indented block")),
            Kind::Block => check_indentation(node, text, None, &mut faults),
            _ => {}
        }
    }
    faults
}

fn check_indentation(block: Node, text: &[u8], mut expected: Option<usize>, faults: &mut Vec<Fault>) {
    for statement in block.children() {
        let start = statement.span().start as usize;
        let indent = text[..start].iter().rev().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
        let before = &text[..start - indent];
        let starts_line = before.is_empty() || (before.ends_with(b"\n") && !before.ends_with(b"\\\n"));
        // Python measures a tab as up to eight columns, so lines with tabs may differ in length and still agree.
        if starts_line && !text[start - indent..start].contains(&b'\t') && *expected.get_or_insert(indent) != indent {
            faults.push((start as u32, "unexpected indentation"));
            return;
        }
    }
}
