//! Finds TODO and NOTE comments, with their continuation lines.

use crate::model::{Module, Remark, Span};
use crate::prelude::*;

const TODO_TAGS: [&str; 5] = ["TODO", "FIXME", "XXX", "HACK", "BUG"];
const ADVICE_TAGS: [&str; 6] = ["NOTE", "Note:", "WARNING", "Warning:", "IMPORTANT", "CAUTION"];
const TOOL_DIRECTIVES: [&str; 7] = ["pylint:", "noqa", "type:", "pytype:", "fmt:", "pyright:", "pragma:"];

pub fn comment_text(module: &Module, comment: Span) -> &str {
    match module.slice(comment) {
        block if block.starts_with("/*") => block.trim_matches(['/', '*']).trim(),
        line => line.trim_start_matches(['#', '/', ':']).trim(),
    }
}

pub fn is_tool_directive(text: &str) -> bool {
    TOOL_DIRECTIVES.iter().any(|directive| text.starts_with(directive))
}

fn starts_with_tag(text: &str, tags: &[&str]) -> bool {
    tags.iter().any(|tag| text.strip_prefix(tag).is_some_and(|rest| !rest.starts_with(is_name_char)))
}

fn is_todo(text: &str) -> bool {
    let has_tag = |tag: &str| {
        text.match_indices(tag)
            .any(|(at, _)| !text[..at].ends_with(char::is_alphanumeric) && starts_with_tag(&text[at..], &[tag]))
    };
    starts_with_tag(text, &TODO_TAGS)
        || has_tag("TODO")
        || has_tag("FIXME")
        || text.get(..5).is_some_and(|head| head.eq_ignore_ascii_case("todo:"))
}

pub fn find_remarks(module: &Module) -> Vec<Remark> {
    let mut remarks: Vec<Remark> = Vec::new();
    let mut open: Option<Span> = None;
    for comment in module.plain_comments() {
        let text = comment_text(module, comment);
        let is_todo = is_todo(text);
        if is_todo || starts_with_tag(text, &ADVICE_TAGS) {
            remarks.push(Remark { at: comment.start, is_todo, text: text.replace('\n', " ") });
            open = Some(comment);
            continue;
        }
        let continues = |&previous: &Span| {
            let between = module.slice(Span { start: previous.end, end: comment.start });
            let is_next_line = between.trim_matches([' ', '\t']) == "\n";
            let is_aligned = module.column_at(previous.start) == module.column_at(comment.start);
            is_next_line && is_aligned && text.contains(char::is_alphanumeric) && !is_tool_directive(text)
        };
        open = open.filter(continues).map(|_| comment);
        if let (Some(_), Some(remark)) = (open, remarks.last_mut()) {
            remark.text.extend([" ", text]);
        }
    }
    remarks
}

/// The comment that describes the assignment at `statement`: the one after it, or else the lines just above it.
pub fn attached_comment(module: &Module, statement: Span) -> Option<String> {
    let next = module.comments.partition_point(|comment| comment.start < statement.end);
    let is_beside = |comment: &&Span| {
        module.slice(Span { start: statement.end, end: comment.start }).trim_matches([' ', '\t']).is_empty()
    };
    let mut lines: Vec<&str> =
        module.comments.get(next).filter(is_beside).map(|&span| comment_text(module, span)).into_iter().collect();
    let mut prefix = "";
    if lines.is_empty() {
        let mut below = statement.start;
        for &comment in
            module.comments[..module.comments.partition_point(|span| span.start < statement.start)].iter().rev()
        {
            let is_adjacent = module.slice(Span { start: comment.end, end: below }).trim_matches([' ', '\t']) == "\n";
            if !is_adjacent
                || module.slice(comment).starts_with("//!")
                || module.column_at(comment.start) != module.column_at(statement.start)
            {
                break;
            }
            lines.insert(0, comment_text(module, comment));
            below = comment.start;
            // Only Sphinx's `#:` promises that a comment is about the line below it.
            prefix = if module.slice(comment).starts_with("#:") { "" } else { "Under the comment: " };
        }
    }
    lines.retain(|line| line.contains(char::is_alphanumeric) && !is_tool_directive(line) && !line.starts_with('!'));
    Some(lines.join(" "))
        .filter(|text| !text.is_empty() && !super::docstring::is_licence(text))
        .map(|text| format!("{prefix}{text}"))
}
