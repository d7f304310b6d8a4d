//! Finds TODO and NOTE comments, with their continuation lines.

use crate::model::{Module, Remark, Span};
use crate::prelude::*;

const TODO_TAGS: [&str; 5] = ["TODO", "FIXME", "XXX", "HACK", "BUG"];
const ADVICE_TAGS: [&str; 6] = ["NOTE", "Note:", "WARNING", "Warning:", "IMPORTANT", "CAUTION"];
const JOINING_WORDS: &str = "a an the and or but of to in on for with by from as at is are be that when if than use";
/// Words that open a sentence about the one before it.
const REFERRING_WORDS: &str = "It Its This That These They Then Otherwise However But So See Also Currently Until";
/// A line that would pass this column with one more word was probably wrapped.
const NARROWEST_WRAP: usize = 78;
const TOOL_DIRECTIVES: [&str; 10] =
    ["pyrefly:", "ruff:", "ty:", "pylint:", "noqa", "type:", "pytype:", "fmt:", "pyright:", "pragma:"];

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

/// Whether a comment line goes on with the one above it, and does not start a comment of its own.
fn carries_on(module: &Module, above: Span, comment: Span) -> bool {
    let (said, text) = (comment_text(module, above), comment_text(module, comment));
    let margin =
        |span: Span| module.slice(span).trim_start_matches(['#', '/']).chars().take_while(|c| *c == ' ').count();
    let last_word = said.rsplit(' ').next().unwrap_or_default();
    let is_unfinished = said.ends_with([',', ':', ';', '-', '(']) || JOINING_WORDS.split(' ').contains(&last_word);
    let is_wrapped =
        module.column_at(above.start) + above.range().len() + text.find(' ').unwrap_or(text.len()) >= NARROWEST_WRAP;
    let is_code =
        text.contains(" = ") || (text.ends_with(')') && text.split(' ').next().is_some_and(|it| it.contains('(')));
    let starts_mid_sentence =
        text.split(' ').next().is_some_and(|word| JOINING_WORDS.split(' ').contains(&word) && word != "use")
            || text.ends_with('.');
    match () {
        _ if is_unfinished || margin(comment) > 1 || bullet_or_address(text) => true,
        _ if said.ends_with(['.', '!', '?']) => {
            text.split([' ', ',']).next().is_some_and(|it| REFERRING_WORDS.split(' ').contains(&it))
        }
        // A short line ended because its writer had finished, unless it is only the tag.
        _ => {
            !is_code
                && margin(above) <= 1
                && (is_wrapped || !said.contains(' ') || (!text.starts_with(char::is_uppercase) && starts_mid_sentence))
        }
    }
}

fn bullet_or_address(text: &str) -> bool {
    ["- ", "* ", "http", "("].iter().any(|start| text.starts_with(start))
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
            is_next_line
                && is_aligned
                && text.contains(char::is_alphanumeric)
                && !is_tool_directive(text)
                && carries_on(module, previous, comment)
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

/// The comment that names the statement at `span`: the nearest above it in its paragraph and after `after`, or else
/// the one beside it.
pub fn step_comment(module: &Module, after: u32, span: Span) -> Option<&str> {
    let is_on_own_line = |comment: Span| {
        module
            .slice(Span { start: comment.start - module.column_at(comment.start) as u32, end: comment.start })
            .trim()
            .is_empty()
    };
    let above = slice_by_key(&module.comments, (after, span.start.max(after)), |comment| comment.start);
    let is_next_line = |upper: &Span, lower: &Span| module.line_at(upper.start) + 1 == module.line_at(lower.start);
    let paragraph = above.chunk_by(is_next_line).rfind(|lines| is_on_own_line(lines[0])).filter(|lines| {
        let between = module.slice(Span { start: lines[0].start, end: span.start });
        let below = between.split('\n').skip(lines.len()).map(str::trim).collect_vec();
        let is_apart = below.iter().dropping_back(1).skip_while(|line| line.is_empty()).any(|line| line.is_empty());
        !is_apart && module.column_at(lines[0].start) <= module.column_at(span.start)
    });
    let next = module.comments.get(module.comments.partition_point(|comment| comment.start < span.end));
    let beside =
        next.filter(|comment| module.slice(Span { start: span.end, end: comment.start }).trim_matches(' ').is_empty());
    let is_label = |text: &&str| {
        let is_code = text.contains(" = ") && !text.starts_with(char::is_uppercase);
        text.contains(char::is_alphabetic) && !is_todo(text) && !is_tool_directive(text) && !is_code
    };
    let first_line = |lines: &[Span]| {
        let mut texts =
            lines.iter().map(|&line| comment_text(module, line)).filter(|text| text.contains(char::is_alphanumeric));
        let (first, second) = (texts.next().filter(is_label)?, texts.next());
        let sentence = super::docstring::first_sentence(first);
        // Half a sentence is no name.
        let is_whole =
            sentence.ends_with(['.', ':']) || second.is_none_or(|next| !next.starts_with(char::is_lowercase));
        is_whole.then(|| sentence.trim_matches(['-', '=', ' ', '.', ':']))
    };
    paragraph.and_then(first_line).or_else(|| first_line(std::slice::from_ref(beside?)))
}
