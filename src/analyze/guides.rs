//! The sections and the blocks of code in a Markdown or reStructuredText document.

use super::docstring::{indent_of, without_margin};
use crate::markdown::Fences;
use crate::prelude::*;

pub struct GuideSection<'t> {
    /// Empty before the first heading.
    pub title: &'t str,
    pub line: u32,
    pub lines: Vec<&'t str>,
}

/// Whether the document tells of past versions, whose commands and examples may no longer work.
pub fn is_history(path: &str) -> bool {
    let name = paths::file_name(path).to_lowercase();
    ["change", "history", "news", "release", "upgrad", "migrat"].iter().any(|word| name.contains(word))
}

fn is_underline(line: &str) -> bool {
    line.trim_end().len() >= 3 && line.starts_with(['=', '-', '~', '^', '*']) && line.trim_end().chars().all_equal()
}

pub fn sections(text: &str) -> Vec<GuideSection<'_>> {
    let (mut found, mut fences) = (vec![GuideSection { title: "", line: 1, lines: Vec::new() }], Fences::default());
    for ((line, next), number) in text.lines().chain([""]).tuple_windows().zip(1..) {
        // A row of tildes underlines a title more often than it opens a fence.
        let is_code = !is_underline(line) && fences.is_code(line);
        let marked = line.trim_start_matches('#').strip_prefix(' ').filter(|_| line.starts_with('#'));
        let underlined = Some(line).filter(|line| is_underline(next) && line.starts_with(char::is_alphanumeric));
        match marked.or(underlined).filter(|_| !is_code) {
            Some(title) => found.push(GuideSection { title: title.trim(), line: number, lines: Vec::new() }),
            None => found
                .last_mut()
                .into_iter()
                .filter(|_| !is_underline(line))
                .for_each(|section| section.lines.push(line)),
        }
    }
    found
}

/// The text of each fenced or literal block.
pub fn code_blocks(text: &str) -> Vec<String> {
    let (lines, mut found, mut at) = (text.lines().map(str::trim_end).collect_vec(), Vec::new(), 0);
    while let Some(&line) = lines.get(at) {
        let (opening, rest) = (line.trim_start(), &lines[at + 1..]);
        let is_fence = opening.starts_with("```");
        let is_literal = opening.starts_with(".. code") || (line.ends_with("::") && !opening.starts_with(".."));
        let belongs = |inner: &&&str| match is_fence {
            true => !inner.trim_start().starts_with("```"),
            false => is_literal && (inner.is_empty() || indent_of(inner) > indent_of(line)),
        };
        let body = &rest[..rest.iter().take_while(belongs).count()];
        let options = body.iter().take_while(|inner| inner.trim_start().starts_with(':')).count();
        found.extend(non_empty(without_margin(&body[options..]).join("\n").trim_matches('\n').to_owned()));
        at += 1 + body.len() + usize::from(is_fence);
    }
    found
}
