//! Section 9: the modules, documents, libraries and papers around this module.

use crate::index::{FileId, Location};
use crate::knowledge::stdlib;
use crate::model::*;
use crate::page::Page;
use crate::page::markdown::{code, web_address};
use crate::page::parts::*;
use crate::source::paths;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Serialize)]
pub struct Related {
    dependencies: Option<String>,
    unresolved: Option<String>,
    dependent_count: usize,
    dependents: Option<List>,
    cross_references: Option<List>,
    external: Option<List>,
    concepts: Option<List>,
}

pub(in crate::page) fn related(page: &Page) -> Related {
    let (index, graph) = (page.index, &page.index.graph);
    let dependencies = graph.dependencies(page.file);
    let mut folders = grouped(graph.dependents(page.file).iter().map(|&file| (paths::parent(&index[file].path), file)));
    folders.sort_by_key(|(_, files)| index[files[0]].is_test);
    let folder_line = |(folder, files): (&str, Vec<FileId>)| {
        let link = |file: FileId| {
            let is_indirect = graph.dependencies(file).get(&page.file).is_some_and(|it| it.through.is_some());
            let remark = if is_indirect { " (through a re-export)" } else { "" };
            format!("[{}]({}){remark}", code(paths::file_name(&index[file].path)), page.link.module_target(file, None))
        };
        format!(
            "{}: {}",
            code(&format!("{}/", if folder.is_empty() { "." } else { folder })),
            sentence_list(files.into_iter().map(link), 12)
        )
    };
    let missing = page
        .module
        .imports
        .iter()
        .zip(&page.source.imported)
        .filter(|(_, (location, _))| *location == Location::Missing);
    let missing = grouped(
        missing
            .map(|(import, _)| (format!("{}{}", ".".repeat(import.level as usize), import.module), import.span.start)),
    );
    Related {
        dependencies: (!dependencies.is_empty())
            .then(|| sentence_list(dependencies.keys().map(|&file| page.link.module_by_path(file)), 20)),
        unresolved: (!missing.is_empty())
            .then(|| listed(missing.iter().map(|(name, offsets)| page.at(&code(name), "import", offsets[0])))),
        dependent_count: graph.dependents(page.file).len(),
        dependents: List::new(folders.into_iter().map(folder_line), 8),
        cross_references: List::whole(cross_references(page)),
        external: List::new(if page.module.is_rust() { crate::page::rust::external(page) } else { external(page) }, 12),
        concepts: List::new(concepts(page), 6),
    }
}

fn cross_references(page: &Page) -> Vec<String> {
    let (index, path) = (page.index, &page.source.path);
    let twin = path.strip_suffix(".pyi").map_or_else(
        || (format!("{path}i"), "Its type stub is"),
        |stem| (format!("{stem}.py"), "It is the type stub of"),
    );
    let mut lines: Vec<String> =
        index.files.find(&twin.0).map(|file| format!("{} {}.", twin.1, page.link.module(file))).into_iter().collect();
    lines.extend(
        index.outside.documents.get(&page.file).map(|documents| {
            format!("Named in {}", sentence_list(documents.iter().map(|path| page.link.file(path)), 5))
        }),
    );
    lines
}

fn external(page: &Page) -> Vec<String> {
    let (index, module) = (page.index, page.module);
    let imports = module
        .imports
        .iter()
        .zip(&page.source.imported)
        .filter(|(_, (location, _))| *location == Location::External)
        .map(|(import, _)| import);
    let mut packages: BTreeMap<&str, BTreeSet<&str>> =
        imports.map(|import| (import.module.split('.').next().unwrap_or_default(), BTreeSet::new())).collect();
    for expr in module.expr_ids() {
        let is_whole = !module[expr].parent.is_some_and(|it| matches!(module[it].kind, ExprKind::Attribute { .. }));
        let Some((package, name)) = index
            .external(page.file, expr)
            .filter(|name| is_whole && !name.contains("()"))
            .and_then(|name| name.split_once('.'))
        else {
            continue;
        };
        packages.entry(package).and_modify(|names| names.extend([name]));
    }
    let (standard, third_party): (Vec<_>, Vec<_>) =
        packages.into_iter().partition(|(package, _)| stdlib::contains(package));
    let line = |(package, names): (&str, BTreeSet<&str>)| match names.is_empty() {
        true => format!("**{}**", code(package)),
        false => format!("**{}**: {}", code(package), sentence_list(names.into_iter().map(code), 8)),
    };
    let standard = (!standard.is_empty())
        .then(|| format!("Standard library: {}.", listed_code(standard.iter().map(|(package, _)| package))));
    third_party.into_iter().map(line).chain(standard).collect()
}

fn concepts(page: &Page) -> Vec<String> {
    let module = page.module;
    let docs = module.symbols.iter().filter_map(|symbol| Some((symbol.doc_span?.start, symbol.doc.as_deref()?)));
    let texts = module
        .doc
        .as_deref()
        .map(|doc| (0, doc))
        .into_iter()
        .chain(docs)
        .chain(module.plain_comments().map(|it| (it.start, module.slice(it))));
    let cited = texts.flat_map(|(at, text)| {
        text.match_indices("http")
            .filter(|(start, _)| !text[..*start].ends_with(['"', '\'']))
            .filter_map(move |(start, _)| Some((web_address(&text[start..])?, at)))
    });
    let is_reference = |address: &str| {
        !["licenses/", "/LICENSE", "example.", "shields.io", "localhost", "127.0.0.1"]
            .iter()
            .any(|it| address.contains(it))
    };
    let mut lines: Vec<String> = sharers(page).into_iter().collect();
    for (address, offsets) in grouped(cited.filter(|(address, _)| is_reference(address))) {
        lines.push(format!(
            "<{address}>, cited {} {}.",
            if module.subject_at(offsets[0]).is_some() { "in" } else { "at" },
            page.place("link", offsets[0])
        ));
    }
    lines
}

/// Modules that are the only other reader of several keys. A wider net would change with most commits.
fn sharers(page: &Page) -> Option<String> {
    let keys = distinct(page.index.config.reads_in_file(page.file).iter().map(|read| (read.family, read.key.as_str())));
    let is_read_by_schema = |&(family, key): &(usize, &str)| {
        page.index.config.families[family].keys.get(key).is_some_and(|it| it.is_read_by_schema)
    };
    let shared = keys.into_iter().filter(|key| !is_read_by_schema(key)).filter_map(|(family, key)| {
        match *page.index.config.families[family].readers_of(key) {
            [a, b] if a == page.file => Some((b, key)),
            [a, b] if b == page.file => Some((a, key)),
            _ => None,
        }
    });
    let phrases: Vec<String> = grouped(shared)
        .into_iter()
        .filter(|(_, keys)| keys.len() > 1)
        .map(|(file, keys)| {
            format!("{} ({})", page.link.module(file), abridged(keys.into_iter().map(|key| page.key_link(key)), 3))
        })
        .collect();
    (!phrases.is_empty()).then(|| format!("Shares keys that no third module reads with {}", sentence_list(phrases, 3)))
}
