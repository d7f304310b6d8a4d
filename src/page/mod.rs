//! What a page says, as typed views that templates lay out. Every string in a view is Markdown, already escaped.

pub mod config_reference;
pub mod drift;
mod entries;
mod examples;
pub mod guides;
mod links;
pub mod markdown;
mod outline;
pub mod parts;
mod python_commands;
mod rust;
mod sections;
pub mod sharding_report;

pub use entries::signature;
pub use links::{Catalog, Linker, PageSet, page_of};
pub use sections::{is_worth_a_page, module_doc};

use crate::index::environment::EnvironmentUse;
use crate::index::{FileId, Index, SourceFile, SymbolRef, Use, UseKind};
use crate::model::*;
use markdown::{code, short_code};
use outline::Outline;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::cell::RefCell;

#[derive(Serialize)]
pub struct PageView {
    path: String,
    module_name: String,
    /// Why the page is partial, if it is.
    problems: Vec<String>,
    overview: sections::Overview,
    architecture: sections::Architecture,
    classes: sections::Classes,
    functions: sections::Functions,
    configuration: sections::Configuration,
    usage: sections::Usage,
    performance: sections::Performance,
    testing: sections::Testing,
    related: sections::Related,
    link_definitions: Vec<String>,
}

/// Whether `--all` covers this file.
pub fn deserves_page(index: &Index, filter: &crate::settings::PathFilter, file: FileId) -> bool {
    !index[file].is_test && filter.includes(&index[file].path) && is_worth_a_page(index.module(file))
}

/// The view of `file`'s page. `paired` are the modules given with `--with`.
pub fn build(catalog: &Catalog, file: FileId, paired: &[FileId]) -> PageView {
    let page = Page::new(catalog, file);
    let problem = |problem: &Problem| match problem.line {
        Some(line) => format!(
            "{}: {}",
            page.at_line(&format!("line {line}"), "problem", line),
            markdown::inline(&problem.message)
        ),
        None => format!("the file {}", markdown::inline(&problem.message)),
    };
    PageView {
        path: code(&page.source.path),
        module_name: code(&page.source.name),
        problems: page.module.problems.iter().map(problem).collect(),
        overview: sections::overview(&page),
        architecture: sections::architecture(&page),
        classes: sections::classes(&page),
        functions: sections::functions(&page),
        configuration: sections::configuration(&page),
        usage: sections::usage(&page, paired),
        performance: sections::performance(&page),
        testing: sections::testing(&page),
        related: sections::related(&page),
        link_definitions: page.link_definitions(),
    }
}

/// Links into the page's own source. Their labels hold no line numbers, so a shift of lines changes only the foot.
#[derive(Default)]
struct LineLinks {
    by_line: FxHashMap<u32, String>,
    repeats: FxHashMap<String, u32>,
}

/// One page in the making.
struct Page<'c> {
    index: &'c Index,
    file: FileId,
    source: &'c SourceFile,
    module: &'c Module,
    outline: &'c Outline,
    link: Linker<'c>,
    /// The public symbols at the top of the module, those most used from outside first.
    ranked: Vec<SymbolRef>,
    environment: Vec<EnvironmentUse>,
    line_links: RefCell<LineLinks>,
}

const LONGEST_CONDITION: usize = 280;

impl<'c> Page<'c> {
    fn new(catalog: &'c Catalog<'c>, file: FileId) -> Self {
        let (index, outline) = (catalog.index, catalog.outline(file));
        let link = Linker::new(catalog, &page_of(&index[file].path));
        let ranked = sections::rank_symbols(index, file, outline);
        Page {
            index,
            file,
            source: &index[file],
            module: index.module(file),
            outline,
            link,
            ranked,
            environment: index
                .environment(file)
                .into_iter()
                .filter(|it| {
                    index[file].is_test || !index.module(file).is_test_at(index.module(file)[it.expr].span.start)
                })
                .collect(),
            line_links: RefCell::default(),
        }
    }

    fn symbol(&self, id: SymbolId) -> SymbolRef {
        SymbolRef { file: self.file, id }
    }

    /// Whether a symbol belongs on the page, as the unit tests in a Rust file do not.
    fn shows(&self, id: SymbolId) -> bool {
        self.shows_code_at(self.module[id].span.start)
    }

    fn shows_code_at(&self, offset: u32) -> bool {
        self.source.is_test || !self.module.is_test_at(offset)
    }

    fn own_link(&self, id: SymbolId) -> String {
        self.link.symbol(self.symbol(id))
    }

    /// The uses of any symbol of this module that stand in other files, or in its unit tests.
    fn uses_from_outside(&self) -> impl Iterator<Item = &'c Use> + use<'c> {
        let (index, file) = (self.index, self.file);
        let symbols = index.symbols(file).filter(move |&it| index[file].is_test || !index.is_test_code(it));
        symbols
            .flat_map(move |symbol| index.graph.uses_of(symbol))
            .filter(move |found| found.file != file || found.is_in_test != index[file].is_test)
    }

    /// The main symbol of every function and method.
    fn callables(&self) -> impl Iterator<Item = SymbolRef> + '_ {
        self.outline.callables().map(|heading| self.symbol(heading.main(self.module)))
    }

    fn at_line(&self, text: &str, label: &str, line: u32) -> String {
        let LineLinks { by_line, repeats } = &mut *self.line_links.borrow_mut();
        let label = by_line.entry(line).or_insert_with(|| {
            // An `impl` may be for a type such as `[T]`.
            let label = &label.replace(|it: char| it.is_ascii() && !it.is_alphanumeric() && !"_./:".contains(it), "_");
            // Labels are compared without regard to case.
            let count = repeats.entry(label.to_uppercase().to_lowercase()).and_modify(|count| *count += 1).or_insert(1);
            if *count == 1 { label.to_owned() } else { format!("{label}-{count}") }
        });
        ["[", text, "][", label, "]"].concat()
    }

    /// `text` as a link to `offset` in the source. `topic` tells its label from others in the same function.
    fn at(&self, text: &str, topic: &str, offset: u32) -> String {
        let owner = self.module.owner_at(offset).map_or("module", |id| &self.module[id].name);
        let topic: String = topic.chars().filter(|it| it.is_alphanumeric() || "_.".contains(*it)).take(60).collect();
        self.at_line(text, &format!("{owner}/{topic}"), self.module.line_at(offset))
    }

    fn at_expr(&self, text: &str, topic: &str, expr: ExprId) -> String {
        self.at(text, topic, self.module[expr].span.start)
    }

    fn at_definition(&self, text: &str, id: SymbolId) -> String {
        self.at_line(text, &self.module[id].name, self.module[id].line)
    }

    /// The name of the function around `offset`, as a link to that very line.
    fn place(&self, topic: &str, offset: u32) -> String {
        let name =
            self.module.subject_at(offset).map_or_else(|| "module level".to_owned(), |id| code(&self.module[id].name));
        self.at(&name, topic, offset)
    }

    fn link_definitions(&self) -> Vec<String> {
        let target = self.link.file_target(&self.source.path);
        let links = self.line_links.borrow();
        let mut lines: Vec<_> = links.by_line.iter().collect();
        lines.sort_unstable();
        lines.into_iter().map(|(line, label)| format!("[{label}]: {target}#L{line}")).collect()
    }

    /// The function that a use stands in, or its module.
    fn user(&self, found: &Use) -> String {
        match found.user() {
            Some(user) => self.link.symbol(user),
            None if found.file == self.file => self.at_expr("module level", "use", found.expr),
            None => self.link.module(found.file),
        }
    }

    /// Calls of `symbol` that stand outside tests, unless the symbol is itself in one.
    fn real_calls(&self, symbol: SymbolRef) -> impl Iterator<Item = &'c Use> + use<'c> {
        let (index, is_test) = (self.index, self.source.is_test);
        index
            .graph
            .uses_of(symbol)
            .iter()
            .filter(move |found| found.kind == UseKind::Call && (is_test || !found.is_in_test))
    }

    /// ` when …`, or nothing if there are no conditions.
    fn when(&self, conditions: &[Condition]) -> String {
        let innermost_handler = conditions.iter().rfind(|it| matches!(it, Condition::Handles(_)));
        let situations = conditions.iter().filter_map(|condition| match *condition {
            Condition::Handles(_) if Some(condition) != innermost_handler => None,
            Condition::Handles(None) => Some(" while handling any exception".to_owned()),
            Condition::Handles(Some(types)) => Some(format!(" while handling {}", code(&self.module.quote(types)))),
            Condition::Matches { pattern, .. } if self.module.matches_anything(pattern) => {
                Some(" if no other case matches".to_owned())
            }
            Condition::Matches { subject, pattern } => Some(format!(
                " if {} matches {}",
                code(&self.module.quote(subject)),
                code(&self.module.one_line(pattern))
            )),
            _ => None,
        });
        let mut text: String = situations.collect();
        // The innermost tests say most, so a long chain loses its outer ones, and says so.
        let fits =
            |from: &usize| self.module.conjunction(&conditions[*from..]).is_none_or(|it| it.len() <= LONGEST_CONDITION);
        let from = (conditions.len().saturating_sub(8)..conditions.len())
            .find(fits)
            .unwrap_or(conditions.len().saturating_sub(1));
        if let Some(tests) = self.module.conjunction(&conditions[from..]) {
            let omitted = if from > 0 { if self.module.is_rust() { "… && " } else { "… and " } } else { "" };
            text.push_str(&format!(" when {}", short_code(&format!("{omitted}{tests}"), 2 * LONGEST_CONDITION)));
        }
        text
    }

    /// A link to the row of a configuration key on this page.
    fn key_link(&self, key: &str) -> String {
        format!("[{}](#{})", code(key), key_anchor(key))
    }
}

pub fn key_anchor(key: &str) -> String {
    let safe = key.chars().map(|it| if it.is_alphanumeric() || it == '_' { it } else { '-' });
    format!("key-{}", safe.collect::<String>().to_lowercase())
}
