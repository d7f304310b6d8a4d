//! reStructuredText's directives, and MkDocs' admonitions and tabs.

use super::markup::link_target_in;
use super::tables::{Rows, list_table};
use crate::analyze::docstring::{indent_of, without_margin};
use crate::prelude::*;

pub(super) enum Directive<'t> {
    Code {
        tag: &'t str,
        lines: Vec<&'t str>,
    },
    Math(String),
    /// With its title, which may be empty.
    Table(&'t str, Rows),
    /// Words that introduce the body, which is read as any other text.
    Text {
        lead: String,
        body: Vec<&'t str>,
    },
    /// It only instructs the documentation tool.
    Hidden,
}

/// The directive that starts at the first line, and the number of lines that it takes.
pub(super) fn directive_at<'t>(lines: &[&'t str]) -> Option<(Directive<'t>, usize)> {
    let first = lines[0].trim();
    if !first.starts_with(['.', '!', '?', '=']) {
        return None;
    }
    let len = lines[1..].iter().take_while(|line| line.is_empty() || indent_of(line) > indent_of(lines[0])).count();
    let body = without_margin(&lines[1..=len]);
    let directive = if link_target_in(first).is_some() {
        Directive::Hidden
    } else if let Some(footnote) = first.strip_prefix(".. [") {
        Directive::Text { lead: format!("[{footnote}"), body }
    } else if let Some((name, argument)) = first.strip_prefix(".. ").and_then(|rest| rest.split_once("::")) {
        sphinx(name.trim(), argument.trim(), body)
    } else {
        Directive::Text { lead: mkdocs(first)?, body }
    };
    Some((directive, len + 1))
}

fn sphinx<'t>(name: &str, argument: &'t str, mut body: Vec<&'t str>) -> Directive<'t> {
    let is_option = |line: &&&str| {
        line.strip_prefix(':').and_then(|rest| rest.split_once(':')).is_some_and(|(_, rest)| !rest.starts_with('`'))
    };
    let options = body.drain(..body.iter().take_while(is_option).count()).collect_vec();
    let has_body = body.iter().any(|line| !line.is_empty());
    let (version, remark) = argument.split_once(' ').unwrap_or((argument, ""));
    let since =
        |words: &str| format!("{words} {version}{} {remark}", if has_body || !remark.is_empty() { ':' } else { '.' });
    let lead = match name {
        "code" | "code-block" | "sourcecode" => return Directive::Code { tag: argument, lines: body },
        "doctest" | "testcode" | "testoutput" | "ipython" | "parsed-literal" | "plot" | "jupyter-execute"
            if has_body =>
        {
            return Directive::Code { tag: "", lines: body };
        }
        "list-table" if let Some(rows) = list_table(&body) => return Directive::Table(argument, rows),
        "math" => return Directive::Math(once(argument).chain(body).join("\n").trim_matches('\n').to_owned()),
        "currentmodule" | "module" | "index" | "highlight" | "contents" | "testsetup" | "testcleanup" => {
            return Directive::Hidden;
        }
        "versionadded" => since("Added in"),
        "versionchanged" => since("Changed in"),
        "versionremoved" => since("Removed in"),
        "deprecated" => since("Deprecated since"),
        "seealso" => format!("See also: {argument}"),
        "admonition" | "topic" | "rubric" | "sidebar" | "table" | "list-table" | "tab" | "tab-item" | "dropdown" => {
            non_empty(argument.to_owned()).map(|title| title + ":").unwrap_or_default()
        }
        "figure" | "image" => {
            let described = options.iter().find_map(|option| option.strip_prefix(":alt:")).filter(|_| !has_body);
            format!("{}: {argument}{}", capitalised(name), described.unwrap_or_default())
        }
        _ => format!("{}: {argument}", capitalised(name)),
    };
    Directive::Text { lead: lead.trim_end().to_owned(), body }
}

/// `!!! note "Title"`, `??? tip` or `=== "Tab"`.
fn mkdocs(line: &str) -> Option<String> {
    let rest = ["!!! ", "??? ", "???+ ", "=== "].iter().find_map(|mark| line.strip_prefix(mark))?;
    let (kind, title) =
        rest.split_once('"').map_or((rest, ""), |(kind, title)| (kind.trim(), title.trim_end_matches('"')));
    let is_well_formed = if line.starts_with('=') { kind.is_empty() } else { is_identifier(kind.split(' ').next()?) };
    let (kind, inline_text) = kind.split_once(' ').unwrap_or((kind, ""));
    let parts = [capitalised(kind), format!("{inline_text}{title}")];
    is_well_formed.then(|| parts.iter().filter(|part| !part.is_empty()).join(": ") + ":")
}
