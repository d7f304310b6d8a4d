//! The paragraphs, lists and code of a docstring.
//!
//! A docstring mixes Markdown, reStructuredText and plain text, so it is parsed by its layout and rendered afresh.

use super::directives::{Directive, directive_at};
use super::inline::inline_linked;
use super::markup::Links;
use super::tables::{Rows, table_at};
use super::text::{code, fenced, row};
use crate::analyze::docstring::{indent_of, without_margin};
use crate::analyze::python;
use crate::prelude::*;

enum Block {
    Paragraph(Vec<String>),
    Title(String),
    Item { indent: usize, marker: String, lines: Vec<String> },
    Code { tag: String, text: String },
    Table(Rows),
}

const DEEPEST_INDENTATION: usize = 6;

fn bullet(line: &str) -> Option<(&str, &str)> {
    let (marker, rest) = line.trim_start().split_once(' ')?;
    let digits = marker.strip_suffix(['.', ')']).unwrap_or_default();
    let is_number = (1..=3).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    (is_number || matches!(marker, "-" | "*" | "•")).then(|| (marker, rest.trim_start()))
}

fn is_rule(line: &str) -> bool {
    line.trim().len() >= 3 && line.trim().bytes().all(|byte| b"-=~^".contains(&byte))
}

fn is_drawn(line: &str) -> bool {
    let text = line.trim();
    text.starts_with(['|', '│', '├', '└', '┌'])
        || text.starts_with("+-")
        || text.starts_with("+=")
        || text.starts_with("=== =")
}

fn is_command(line: &str) -> bool {
    let starts = ["$ ", "python ", "python3 ", "pytest ", "pip install ", "bash ", "export "];
    starts.iter().any(|start| line.trim_start().starts_with(start))
}

fn reads_as_prose(lines: &[&str]) -> bool {
    let words: Vec<&str> = lines.iter().flat_map(|line| line.split_whitespace()).collect();
    let bare = words.iter().map(|word| word.trim_matches(|c| ".,:;()'\"`".contains(c)));
    let plain = bare.filter(|word| word.chars().all(|c| c.is_alphabetic() || c == '-')).count();
    plain * 4 >= words.len() * 3
        && !lines.iter().any(|line| line.trim().contains("   ") || line.contains(" = ") || is_command(line))
}

/// A cheap filter, since parsing text that is not code is slow.
fn starts_like_code(text: &str) -> bool {
    let word = text.split(|c| !is_name_char(c)).next().unwrap_or_default();
    matches!(word, "import" | "from" | "def" | "class" | "with" | "for" | "if")
        || text[word.len()..].trim_start_matches(' ').starts_with(['=', '(', '.', '@', '#'])
}

/// A block is tagged as Python only if it parses.
fn code_block(tag: &str, lines: &[&str]) -> Block {
    let text = without_margin(lines).join("\n").trim_matches('\n').to_owned();
    let tag = match tag {
        _ if text.starts_with(">>>") => "pycon",
        "python" | "py" | "python3" if python::is_readable(&text) => "python",
        "" if text.contains('(') && starts_like_code(&text) && python::is_readable(&text) => "python",
        "" | "python" | "py" | "python3" | "mermaid" | "math" => "text",
        other => other,
    };
    Block::Code { tag: tag.to_owned(), text }
}

/// The block of code that starts at the first line, and the number of lines that it takes.
fn code_at(lines: &[&str]) -> Option<(Block, usize)> {
    let first = lines[0].trim();
    let run = |belongs: &dyn Fn(&str) -> bool| lines.iter().take_while(|line| belongs(line)).count();
    if let Some(tag) =
        first.strip_prefix("```").map(|rest| rest.trim_start_matches('`').trim()).filter(|tag| is_language_tag(tag))
    {
        let fence = &first[..first.len() - first.trim_start_matches('`').len()];
        let closes = |line: &str| line.starts_with(fence) && line.chars().all(|c| c == '`');
        let len = lines[1..].iter().take_while(|line| !closes(line.trim())).count();
        return Some((code_block(tag, &lines[1..=len]), (len + 2).min(lines.len())));
    }
    let len = if first.starts_with(">>>") {
        run(&|line| !line.is_empty() && !line.trim_start().starts_with("```"))
    } else if is_command(first) && (first.starts_with('$') || first.contains(['-', '/', '=', '\\'])) {
        let continues = |above: &str, line: &str| {
            above.ends_with('\\') || is_command(line) || indent_of(line) > indent_of(lines[0])
        };
        1 + lines.windows(2).take_while(|pair| !pair[1].is_empty() && continues(pair[0], pair[1])).count()
    } else {
        Some(run(&is_drawn)).filter(|&len| len > 1)?
    };
    Some((code_block("text", &lines[..len]), len))
}

fn is_language_tag(tag: &str) -> bool {
    const TAGS: &str = "python py python3 pycon text bash sh shell console json yaml toml ini html c cpp rust js \
        javascript sql none jinja mermaid math diff xml markdown";
    tag.is_empty() || TAGS.split(' ').contains(&tag)
}

fn read(lines: &[&str], depth: usize, found: &mut Vec<Block>) {
    let (mut at, mut is_open, mut margin) = (0, false, 0);
    while let Some(&line) = lines.get(at) {
        let (text, indent) = (line.trim(), indent_of(line));
        let above = lines[..at].iter().rev().find(|line| !line.is_empty()).copied().unwrap_or_default();
        let is_in_item = matches!(found.last(), Some(Block::Item { indent: outer, .. }) if is_open || indent > *outer);
        let mut len = 1;
        if text.is_empty() {
            is_open = false;
        } else if let Some((rows, used)) = table_at(&lines[at..]) {
            found.push(Block::Table(rows));
            (len, is_open) = (used, false);
        } else if let Some((directive, used)) = directive_at(&lines[at..]).filter(|_| depth < DEEPEST_INDENTATION) {
            add_directive(directive, depth, found);
            (len, is_open) = (used, false);
        } else if is_rule(line) && !is_open {
        } else if let Some((block, used)) = code_at(&lines[at..]) {
            match (found.last_mut(), block) {
                (Some(Block::Code { tag, text }), Block::Code { text: more, .. })
                    if tag == "pycon" && more.starts_with(">>>") =>
                {
                    text.extend(["\n\n", &more])
                }
                (_, block) => found.push(block),
            }
            (len, is_open) = (used, false);
        } else if let Some((marker, rest)) = bullet(line).filter(|(marker, _)| {
            !is_open || is_in_item || above.ends_with([':', '.']) || marker.starts_with(['-', '1'])
        }) {
            let marker = if marker.ends_with(['.', ')']) { marker } else { "-" };
            found.push(Block::Item { indent, marker: marker.to_owned(), lines: vec![rest.to_owned()] });
            is_open = true;
        } else if indent >= margin + 2 && (!is_in_item || above.ends_with("::")) && (!is_open || above.ends_with(':')) {
            len = lines[at..].iter().take_while(|line| line.is_empty() || indent_of(line) >= margin + 2).count();
            let inner = without_margin(&lines[at..at + len]);
            let is_literal = above.ends_with("::") && !above.trim_start().starts_with("..");
            let is_structured = inner.iter().any(|line| line.trim_start().starts_with("```") || bullet(line).is_some());
            if depth < DEEPEST_INDENTATION && !is_literal && (is_structured || reads_as_prose(&inner)) {
                read(&inner, depth + 1, found);
            } else {
                found.push(code_block("", &inner));
            }
            is_open = false;
        } else if !is_open
            && lines.get(at + 1).is_some_and(|next| is_rule(next))
            && text.contains(char::is_alphanumeric)
        {
            found.push(Block::Title(text.to_owned()));
            len = 2;
        } else if let Some(title) =
            text.strip_prefix("##").or(text.strip_prefix("# ")).filter(|_| !is_open && !is_in_item)
        {
            found.push(Block::Title(title.trim_start_matches('#').trim().to_owned()));
        } else if let (true, Some(Block::Paragraph(lines) | Block::Item { lines, .. })) =
            (is_open || is_in_item, found.last_mut())
        {
            lines.push(text.to_owned());
            is_open = true;
        } else {
            found.push(Block::Paragraph(vec![text.to_owned()]));
            (is_open, margin) = (true, indent);
        }
        at += len;
    }
}

fn add_directive(directive: Directive, depth: usize, found: &mut Vec<Block>) {
    match directive {
        Directive::Code { tag, lines } => {
            found.push(code_block(if is_language_tag(tag) { tag } else { "text" }, &lines))
        }
        Directive::Math(text) => found.push(Block::Code { tag: "math".to_owned(), text }),
        Directive::Text { lead, body } => {
            let mut inner = Vec::new();
            read(&body, depth + 1, &mut inner);
            match inner.first_mut() {
                _ if lead.is_empty() => {}
                Some(Block::Paragraph(lines)) => lines[0] = format!("{lead} {}", lines[0]),
                _ => found.push(Block::Paragraph(vec![lead])),
            }
            found.extend(inner);
        }
        Directive::Table(title, rows) => {
            found.extend(non_empty(title.to_owned()).map(|title| Block::Paragraph(vec![title + ":"])));
            found.push(Block::Table(rows));
        }
        Directive::Hidden => {}
    }
}

fn parse(text: &str) -> Vec<Block> {
    let mut found = Vec::new();
    read(&text.split('\n').map(str::trim_end).collect_vec(), 0, &mut found);
    found
}

/// Joins wrapped lines, and keeps the break before each of a run of `name: text` or `a = b` lines.
fn joined(lines: &[String], links: &Links) -> String {
    let is_labelled = |line: &str| {
        line.split_once(": ").or(line.split_once(" = ")).is_some_and(|(label, _)| {
            !label.contains([' ', '`']) || (label.ends_with(')') && label.matches(' ').count() < 3)
        })
    };
    let has_run = lines.iter().filter(|line| is_labelled(line)).count() > 1;
    let parts = lines.chunk_by(|_, next| !(has_run && is_labelled(next))).map(|part| part.join(" "));
    // A paragraph that introduces a literal block ends in `::`, which shows as one colon.
    let shown = |text: String| {
        inline_linked(&text[..text.len() - usize::from(text.ends_with("::") && !text.starts_with(".."))], links)
    };
    parts.map(shown).join("<br>")
}

pub(super) fn bold(text: String) -> String {
    if text.contains('*') || text.is_empty() { text } else { format!("**{text}**") }
}

/// Renders a docstring as Markdown blocks, without a final newline.
pub fn blocks(text: &str, links: &Links) -> String {
    let mut markdown = String::new();
    // For each list that is open: its indentation in the docstring, and that of its content in the Markdown.
    let mut lists: Vec<(usize, usize)> = Vec::new();
    for block in parse(text) {
        let is_item = matches!(block, Block::Item { .. });
        if !markdown.is_empty() {
            markdown.push_str(if is_item && !lists.is_empty() { "\n" } else { "\n\n" });
        }
        lists.truncate(if is_item { DEEPEST_INDENTATION } else { 0 });
        markdown.push_str(&match block {
            Block::Paragraph(lines) => joined(&lines, links),
            Block::Title(title) => bold(inline_linked(&title, links)),
            Block::Code { tag, text } => fenced(&tag, &text),
            Block::Table(rows) => {
                let mut lines =
                    rows.iter().map(|cells| row(cells.iter().map(|cell| inline_linked(cell, links)))).collect_vec();
                lines.insert(1, format!("|{}", "---|".repeat(rows[0].len())));
                lines.join("\n")
            }
            Block::Item { indent, marker, lines } => {
                lists.retain(|(outer, _)| *outer < indent);
                let margin = lists.last().map_or(0, |(_, content)| *content);
                lists.push((indent, margin + marker.len() + 1));
                format!("{}{marker} {}", " ".repeat(margin), joined(&lines, links))
            }
        });
    }
    markdown
}

/// Like [`blocks`], but on one line, for a table cell.
pub fn cell_blocks(text: &str, links: &Links) -> String {
    let line = |block: Block| match block {
        Block::Paragraph(lines) => joined(&lines, links),
        Block::Title(title) => bold(inline_linked(&title, links)),
        Block::Item { marker, lines, .. } => format!("{marker} {}", joined(&lines, links)),
        Block::Table(rows) => rows.iter().map(|cells| inline_linked(&cells.join(" · "), links)).join("<br>"),
        Block::Code { text, .. } => {
            text.lines().filter(|line| !line.trim().is_empty()).map(|line| code(line.trim())).join("<br>")
        }
    };
    parse(text).into_iter().map(line).join("<br>")
}
