//! Checks a model's Markdown before it is stored: citations are linked or flagged, and code must parse.

use super::citations::{Citations, Finding, has_file_extension};
use crate::analyze;
use crate::catalog::page_of;
use crate::index::FileId;
use crate::library::writing::writer::PageWriter;
use crate::markdown::rewrite::{Dialect, Plain, fence_tag, rewrite};
use crate::markdown::{code, fenced, without_controls};
use crate::model::Language;
use crate::page::Linker;
use crate::page::parts::{codes, listed};
use crate::prelude::*;
use crate::query::Scope;
use crate::source::Inventory;
use pulldown_cmark::{CodeBlockKind, Options, Parser};

const SETTING_WORDS: [&str; 10] =
    ["key", "set", "config", "option", "flag", "read", "control", "default", "enable", "tune"];

pub struct Reviewed {
    pub markdown: String,
    /// The problems for the writer to fix. Each is also flagged in `markdown`.
    pub faults: Vec<String>,
    /// The answer has no text apart from flags.
    pub is_empty: bool,
}

struct Reviewer<'c> {
    citations: Citations<'c>,
    is_about_settings: bool,
    unknown: Vec<String>,
    broken_blocks: Vec<String>,
}

pub fn review(
    PageWriter { code: codebase, catalog, .. }: &PageWriter,
    inventory: &Inventory,
    file: FileId,
    answer: &str,
) -> Reviewed {
    let link = Linker::new(catalog, &page_of(&codebase.index[file].path));
    let scope = Scope { code: codebase, pages: &catalog.pages, output: &catalog.output };
    let (citations, (unknown, broken_blocks)) = (Citations { scope, link, inventory, file }, Default::default());
    let mut reviewer = Reviewer { citations, is_about_settings: false, unknown, broken_blocks };
    let answer = answer.replace("\r\n", "\n");
    let mut markdown =
        rewrite(Parser::new_ext(unwrapped(&without_controls(&answer)), Options::ENABLE_TABLES), &mut reviewer);
    let is_empty = !markdown.contains(char::is_alphanumeric);
    let unknown = reviewer.unknown.into_iter().unique().collect_vec();
    if !unknown.is_empty() {
        markdown
            .push_str(&format!("\n\n> **⚠ Unverified:** not found in the repository: {}.", listed(codes(&unknown))));
    }
    if !reviewer.broken_blocks.is_empty() {
        markdown.push_str("\n\n> **⚠ Left out:** code that does not parse.");
    }
    let unknown = unknown.iter().map(|name| format!("{} is not in the repository", code(name)));
    Reviewed { markdown, faults: unknown.chain(reviewer.broken_blocks).collect(), is_empty }
}

/// Models often put the whole answer in a `markdown` fence, or their reasoning before it.
fn unwrapped(answer: &str) -> &str {
    let after_reasoning = answer.trim_start().strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
    let answer = after_reasoning.map_or(answer, |(_, rest)| rest).trim();
    let inside =
        ["```markdown\n", "```md\n"].iter().find_map(|opening| answer.strip_prefix(opening)?.strip_suffix("```"));
    inside.unwrap_or(answer)
}

impl Reviewer<'_> {
    /// Returns the address of a known citation, and records an unknown one.
    fn record(&mut self, cited: &str, finding: Finding) -> Option<String> {
        match finding {
            Finding::Known(address) => return Some(address),
            Finding::Unknown => self.unknown.push(cited.to_owned()),
            Finding::Unlinked => {}
        }
        None
    }
}

impl Dialect for Reviewer<'_> {
    fn begin_passage(&mut self, words: &str) {
        let lower = words.to_lowercase();
        self.is_about_settings = lower
            .split(|c: char| !c.is_alphabetic())
            .any(|word| SETTING_WORDS.iter().any(|start| word.starts_with(start)));
        for word in words.split_whitespace().map(|word| word.trim_matches(|c| !is_name_char(c))) {
            if has_file_extension(word)
                && !word.contains("://")
                && (word.contains('/') || crate::source::language_of(word).is_some())
            {
                self.record(word, self.citations.path(word));
            }
        }
    }

    fn address(&mut self, target: &str) -> Option<String> {
        let path = target.trim_start_matches(['.', '/']);
        let is_relative = !path.is_empty() && !target.starts_with('#') && !target.contains(':');
        if is_relative { self.record(target, self.citations.path(path)) } else { Plain.address(target) }
    }

    fn code_span(&mut self, text: &str) -> String {
        let finding = self.citations.span(text, self.is_about_settings);
        let flag = if matches!(finding, Finding::Unknown) { " (⚠ not found)" } else { "" };
        self.record(text, finding)
            .map_or_else(|| format!("{}{flag}", code(text)), |address| format!("[{}]({address})", code(text)))
    }

    fn code_block(&mut self, kind: &CodeBlockKind, text: &str) -> String {
        let tag = fence_tag(kind).to_ascii_lowercase();
        let parses = match tag.as_str() {
            "python" | "py" | "python3" if !text.starts_with(">>>") => analyze::is_valid(Language::Python, text),
            "rust" | "rs" => analyze::is_valid(Language::Rust, text),
            "json" => serde_json::from_str::<serde_json::Value>(text).is_ok(),
            "toml" => text.parse::<toml::Table>().is_ok(),
            "yaml" | "yml" => {
                let data = analyze::yaml::analyze(text);
                for key in data.entries.iter().filter_map(|entry| entry.key.rsplit('.').next()) {
                    self.record(key, self.citations.span(key, true));
                }
                data.problem.is_none()
            }
            _ => true,
        };
        if !parses {
            let first = code(text.lines().next().unwrap_or_default());
            self.broken_blocks.push(format!("the {tag} block that starts with {first} does not parse"));
        }
        if parses && !text.trim().is_empty() { fenced(&tag, text) } else { String::new() }
    }
}
