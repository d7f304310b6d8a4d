//! Builds the prompt for a writer.

use crate::index::FileId;
use crate::library::notes::text::PageText;
use crate::markdown::{code, fenced, without_links};
use crate::prelude::*;
use crate::query::{Scope, search, shortest_path};

/// The most informative sections come first, since the end may be truncated.
const SECTION_ORDER: [usize; 9] = [1, 2, 5, 6, 4, 3, 8, 7, 9];

#[derive(Serialize)]
pub struct Prompt {
    path: String,
    /// The module, or the symbol under whose heading the note goes.
    subject: String,
    topic: String,
    facts: String,
    /// Fenced: a chain of calls from an entry point to the subject.
    route: Option<String>,
    source: String,
    is_source_cut: bool,
    pub faults: Vec<String>,
}

/// Truncates `text` to the whole lines that fit in `budget` bytes.
fn cut(text: &str, budget: usize) -> &str {
    match text.get(..text.floor_char_boundary(budget)).filter(|_| text.len() > budget) {
        Some(head) => head.rsplit_once('\n').map_or(head, |(lines, _)| lines),
        None => text,
    }
}

/// How the foremost program that gets to the module does so: to the symbol of `heading`, if that is one.
fn route(scope: Scope, file: FileId, heading: &str) -> Option<String> {
    let (index, program) = (&scope.code.index, crate::facts::guides::main_program(scope.code, Some(file))?);
    let symbol = heading.strip_prefix('`').and_then(|name| name.strip_suffix('`'));
    let goal = index[file].path.clone() + &prefixed(":", symbol);
    let chain = shortest_path(scope, &index[program].path, &goal, &mut |_| None).ok()?;
    (!chain.path.is_empty()).then(|| chain.to_string())
}

impl Prompt {
    /// The facts and the source share `budget` bytes, and either may use what the other leaves.
    pub fn new(scope: Scope, file: FileId, page: &PageText, heading: &str, topic: &str, budget: usize) -> Prompt {
        let source = &scope.code.index[file];
        let route = route(scope, file, heading).filter(|route| route.len() <= budget / 10);
        let budget = budget - route.as_ref().map_or(0, String::len);
        let words = search::words(topic);
        let mut chunks: Vec<_> = page.chunks.iter().filter(|chunk| chunk.place.section > 0).collect();
        chunks.sort_by_cached_key(|chunk| {
            let is_asked_for = chunk.place.heading == heading
                || search::words(&chunk.place.heading).iter().any(|word| word.len() > 3 && words.contains(word));
            (
                chunk.place.section != 1,
                !is_asked_for,
                SECTION_ORDER.iter().position(|&section| section == chunk.place.section),
            )
        });
        let facts: String = chunks.into_iter().map(|chunk| chunk.readable(without_links)).collect();
        let module = &source.module;
        // A licence says nothing about the code.
        let first_statement = module.statements.first().map(|statement| statement.span.start);
        let first_code =
            chain(first_statement, module.symbols.first().map(|symbol| symbol.span.start)).min().unwrap_or(0);
        let (head, rest) = module.text.split_at(module.text.floor_char_boundary(first_code as usize));
        let has_licence =
            !module.language.conventions().has_markdown_docs && crate::analyze::docstring::is_licence(head);
        let text = if has_licence { rest } else { &module.text };
        let facts = cut(&facts, budget.saturating_sub(text.len()).max(budget / 2));
        let shown = cut(text, budget - facts.len());
        Prompt {
            path: code(&source.path),
            subject: if heading.starts_with('`') { heading.to_owned() } else { "this module".to_owned() },
            topic: topic.to_owned(),
            facts: fenced("markdown", facts.trim()),
            route: route.map(|route| fenced("text", &route)),
            source: fenced(module.language.tag(), shown.trim_end()),
            is_source_cut: shown.len() < text.len(),
            faults: Vec::new(),
        }
    }
}
