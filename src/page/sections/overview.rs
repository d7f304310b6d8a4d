//! Section 1: what the module is for, what matters most in it, and who uses it.

use crate::analyze::doc_summary;
use crate::analyze::docstring::is_licence;
use crate::index::{FileId, Index, SymbolRef};
use crate::model::*;
use crate::page::markdown::{code, inline, shortened};
use crate::page::outline::Outline;
use crate::page::parts::*;
use crate::page::{Page, python_commands, rust};
use serde::Serialize;

const MOST_FEATURES: usize = 5;
const MOST_USERS: usize = 5;
const LONGEST_UNFOLDED_DOC: usize = 12;

#[derive(Serialize)]
pub struct Overview {
    purpose: String,
    /// The whole docstring, where it is too long to stand as the purpose.
    full_doc: Option<String>,
    summary: String,
    key_features: Option<List>,
    users: Option<List>,
}

/// The module's docstring without its licence, or else the string that follows.
pub fn module_doc(module: &Module) -> Option<String> {
    [&module.doc, &module.late_doc].into_iter().flatten().find_map(|doc| {
        let kept: Vec<&str> = doc.split("\n\n").filter(|paragraph| !is_licence(paragraph)).collect();
        Some(kept.join("\n\n").trim_matches('\n').to_owned()).filter(|doc| !doc.trim().is_empty())
    })
}

/// Whether the file defines, re-exports, does or says anything.
pub fn is_worth_a_page(module: &Module) -> bool {
    let is_action = |statement: &Statement| matches!(statement.kind, StatementKind::Expression(it) if !matches!(module[it].kind, ExprKind::Text(_) | ExprKind::Literal));
    !module.symbols.is_empty()
        || !module.namespaces.is_empty()
        || !module.problems.is_empty()
        || module.imports.iter().any(|import| import.module != "__future__")
        || module.statements.iter().any(is_action)
        || module_doc(module).is_some()
}

/// One plain sentence from the docstring, if there is one.
pub fn purpose(module: &Module) -> Option<String> {
    doc_summary(module.language, &module_doc(module)?)
}

pub(in crate::page) fn rank_symbols(index: &Index, file: FileId, outline: &Outline) -> Vec<SymbolRef> {
    let module = index.module(file);
    let headings = outline.classes.iter().map(|(class, _)| class).chain(&outline.functions);
    let mut symbols: Vec<SymbolRef> =
        headings.map(|it| SymbolRef { file, id: it.main(module) }).filter(|&it| index[it].parent.is_none()).collect();
    let outside_users = |symbol: SymbolRef| {
        let of_impls = if module.is_rust() { index.methods(symbol) } else { Vec::new() };
        let parts =
            std::iter::once(symbol).chain(module.members(symbol.id).map(|id| SymbolRef { file, id })).chain(of_impls);
        let files = distinct(
            parts.flat_map(|part| index.graph.uses_of(part)).map(|found| found.file).filter(|&user| user != file),
        );
        let tests = files.iter().filter(|&&user| index[user].is_test).count();
        (files.len() - tests, tests > 0)
    };
    symbols.sort_by_cached_key(|&it| {
        let (users, is_tested) = outside_users(it);
        let is_main = (module.main_block.is_some() || module.is_rust()) && index[it].name == "main";
        std::cmp::Reverse((
            index.deprecation(it).is_none(),
            index[it].is_public || (module.is_rust() && (is_main || users > 0)),
            is_main,
            users,
            is_tested,
            index[it].exprs.1 - index[it].exprs.0,
        ))
    });
    symbols.retain(|&it| (index[it].is_public && index[it].form() != Form::Impl) || outside_users(it).0 > 0);
    symbols
}

pub(in crate::page) fn overview(page: &Page) -> Overview {
    let doc = module_doc(page.module);
    let is_long = doc.as_ref().is_some_and(|doc| doc.lines().count() > LONGEST_UNFOLDED_DOC);
    let blocks = |text: &str| page.doc_blocks(None, text);
    let first_sentence = purpose(page.module).filter(|_| is_long);
    let feature = |&symbol: &SymbolRef| {
        let said = page.index[symbol]
            .doc
            .as_deref()
            .and_then(|doc| doc_summary(page.module.language, doc))
            .map(|text| format!(": {}", inline(&shortened(&text, 200))));
        format!("{}{}", page.link.symbol(symbol), said.unwrap_or_default())
    };
    Overview {
        full_doc: doc.as_deref().filter(|_| first_sentence.is_some()).map(blocks),
        purpose: first_sentence
            .map(|it| inline(&it))
            .or_else(|| doc.as_deref().map(blocks))
            .unwrap_or_else(|| derived_purpose(page)),
        summary: summary_line(page),
        key_features: List::whole(page.ranked.iter().take(MOST_FEATURES).map(feature)),
        users: List::whole(rust::placement(page).into_iter().chain(entry_points(page)).chain(users(page))),
    }
}

fn derived_purpose(page: &Page) -> String {
    let module = page.module;
    let variables =
        module.symbols.iter().filter(|it| it.parent.is_none() && !it.kind.is_definition()).map(|it| it.name.as_str());
    let private = module
        .symbols
        .iter()
        .filter(|it| {
            it.parent.is_none() && it.kind.is_definition() && !it.is_continuation() && page.shows_code_at(it.span.start)
        })
        .map(|it| it.name.as_str());
    let defined = distinct(
        page.ranked
            .iter()
            .map(|&it| page.index[it].name.as_str())
            .chain(private)
            .chain(variables)
            .chain(module.namespaces.iter().filter(|it| !module.is_test_at(it.at)).map(|it| it.name.as_str()))
            .filter(|name| *name != "__all__"),
    );
    let imported = distinct(
        module
            .imports
            .iter()
            .map(|it| it.alias.as_deref().or(it.name.as_deref().filter(|name| *name != "*")).unwrap_or(&it.module)),
    );
    let extended = distinct(module.symbols.iter().filter(|it| it.form() == Form::Impl).map(|it| code(&it.name)));
    let doc = if module.is_rust() { "doc comment" } else { "docstring" };
    match (defined.is_empty(), imported.is_empty()) {
        (true, _) if !extended.is_empty() => format!("No {doc}. Holds `impl` blocks for {}.", abridged(extended, 3)),
        (false, _) => format!("No {doc}. Defines {}.", abridged(defined.into_iter().map(code), 3)),
        (_, false) => {
            format!("No {doc} and no definitions. Imports {}.", abridged(imported.into_iter().map(code), 5))
        }
        _ => format!("No {doc}, definitions or imports were found."),
    }
}

fn summary_line(page: &Page) -> String {
    let counts = [
        (page.outline.classes.len(), if page.module.is_rust() { "type" } else { "class" }),
        (page.outline.functions.len(), "function"),
    ];
    let mut parts = vec![format!("Module {}", code(&page.source.name))];
    parts.extend(counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)));
    let keys = distinct(page.index.config.reads_in_file(page.file).iter().map(|read| &read.key)).len();
    parts.extend(
        (keys > 0).then(|| format!("reads [{}](#5-configuration--parameters)", counted(keys, "configuration key"))),
    );
    parts.push(format!("[source]({})", page.link.file_target(&page.source.path)));
    parts.join(" · ")
}

/// It does its work when loaded, nothing imports it, and a document or a shell script names it.
fn is_unguarded_script(index: &Index, file: FileId) -> bool {
    let (source, outside) = (&index[file], &index.outside);
    let is_work = |it: &Statement| {
        matches!(it.kind, StatementKind::Expression(expr) if source.module.as_call(expr).is_some())
            && source.module[it.block].symbol.is_none()
    };
    (outside.documents.contains_key(&file) || outside.launchers.contains_key(&file))
        && !source.is_test
        && !matches!(crate::source::paths::stem(&source.path), "__init__" | "conf" | "setup")
        && source.module.statements.iter().any(is_work)
        && index.graph.dependents(file).is_empty()
}

/// How to start the module as a program, if it is one.
pub(in crate::page) fn command(index: &Index, file: FileId) -> Option<String> {
    let (source, module) = (&index[file], index.module(file));
    if module.is_rust() {
        return rust::run_command(index, file);
    }
    let is_program = module.main_block.is_some()
        || source.name.rsplit('.').next() == Some("__main__")
        || is_unguarded_script(index, file);
    is_program.then(|| python_commands::run_command(index, file)).flatten()
}

fn entry_points(page: &Page) -> Vec<String> {
    let outside = &page.index.outside;
    let mut points: Vec<String> = command(page.index, page.file)
        .map(|command| format!("**Entry point:** {}.", code(&command)))
        .into_iter()
        .collect();
    for script in outside.console_scripts.get(&page.file).into_iter().flatten() {
        points.push(format!(
            "**Command** {} runs its {}, by {}.",
            code(&script.command),
            code(&script.function),
            page.link.file(&script.manifest)
        ));
    }
    points.extend(outside.launchers.get(&page.file).map(|scripts| {
        format!("**Launched by** {}", sentence_list(scripts.iter().map(|path| page.link.file(path)), 2))
    }));
    points
}

fn users(page: &Page) -> Vec<String> {
    let (index, graph) = (page.index, &page.index.graph);
    let (tests, mut users): (Vec<FileId>, Vec<FileId>) =
        graph.dependents(page.file).iter().partition(|&&file| index[file].is_test);
    let names = |user: FileId| graph.dependencies(user).get(&page.file).into_iter().flat_map(|it| &it.names);
    users.sort_by_key(|&user| std::cmp::Reverse(names(user).count().min(3)));
    let line = |&user: &FileId| match abridged(names(user).map(|name| code(name)), 3) {
        used if used.is_empty() => format!("{} {} it.", page.link.module(user), index.verb_of_import(user, page.file)),
        used => format!("{} uses {used}.", page.link.module(user)),
    };
    let mut lines: Vec<String> = users.iter().take(MOST_USERS).map(line).collect();
    let others = users.len().saturating_sub(MOST_USERS);
    let rest = [(others, "more module"), (tests.len(), "test file")].into_iter().filter(|(count, _)| *count > 0);
    if others + tests.len() > 0 {
        lines.push(format!(
            "{}: see [section 9](#9-related-modules--references).",
            listed(rest.map(|(count, noun)| counted(count, noun)))
        ));
    }
    lines
}
