//! What Rust adds to sections 1, 2, 6, 8 and 9.

use super::gate_phrase;
use crate::analyze::rust::doc;
use crate::index::raises::Manner;
use crate::index::rust::cargo::TargetKind;
use crate::index::{SymbolRef, Value};
use crate::knowledge::rust::is_standard_crate;
use crate::model::*;
use crate::page::Page;
use crate::page::markdown::{code, fenced, inline};
use crate::page::parts::*;
use std::collections::{BTreeMap, BTreeSet};

const LONGEST_EXAMPLE: usize = 40;

/// Where the file stands in its crate, if that is worth saying.
pub(in crate::page) fn placement(page: &Page) -> Option<String> {
    let crates = &page.index.files.crates;
    let placement = crates.placements.get(&page.file)?;
    match (crates.target(page.file), placement.parent) {
        (Some((package, target)), None) => {
            let kind = match target.kind {
                TargetKind::Lib => "library",
                TargetKind::Bin => "program",
                TargetKind::Bench => "benchmark",
                TargetKind::Build => "build script",
                other => other.word(),
            };
            Some(format!(
                "**Crate root** of the {kind} {}, by {}.",
                code(&target.name),
                page.link.file(&package.manifest)
            ))
        }
        _ => gate_phrase(&placement.gates).map(|gates| format!("**Declared** {gates}.")),
    }
}

/// The submodules and the re-exports.
pub(in crate::page) fn modules(page: &Page) -> Vec<String> {
    let (index, module) = (page.index, page.module);
    let mut lines = Vec::new();
    for (position, declared) in module.namespaces.iter().enumerate().filter(|(_, it)| page.shows_code_at(it.at)) {
        let child = index.files.crates.children.get(&(page.file, position)).and_then(|files| files.first());
        let name = match child {
            Some(&child) => format!("[{}]({})", code(&declared.name), page.link.module_target(child, None)),
            None => page.at(&code(&declared.name), &declared.name, declared.at),
        };
        let gates = gate_phrase(&declared.gates).map(|gates| format!(" ({gates})")).unwrap_or_default();
        let said = declared.doc.as_deref().or_else(|| index.module(*child?).doc.as_deref()).and_then(doc::summary);
        lines.push(format!("Module {name}{gates}{}", said.map(|it| format!(": {}", inline(&it))).unwrap_or_default()));
    }
    let exported =
        module.imports.iter().zip(0..).filter(|(it, _)| it.is_exported && page.shows_code_at(it.span.start)).map(
            |(import, id)| {
                let name = match (&import.alias, import.name.as_deref().unwrap_or_default()) {
                    (Some(alias), _) => alias.clone(),
                    (_, "*") => format!("{}::*", import.module),
                    (_, name) => name.to_owned(),
                };
                match index.import_meaning(page.file, ImportId(id)).first() {
                    Some(Value::Symbol(it) | Value::Named(it)) => page.link.symbol_as(&name, *it),
                    Some(Value::Module(file)) => format!("[{}]({})", code(&name), page.link.module_target(*file, None)),
                    _ => code(&name),
                }
            },
        );
    let exported = distinct(exported);
    lines.extend((!exported.is_empty()).then(|| format!("Re-exports: {}", sentence_list(exported, 15))));
    lines
}

pub(in crate::page) fn patterns(page: &Page) -> Vec<(String, String)> {
    let (index, module) = (page.index, page.module);
    let mut found = Vec::new();
    for (heading, methods) in &page.outline.classes {
        let symbol = &module[heading.symbols[0]];
        let mut add = |pattern: &str| found.push((pattern.to_owned(), page.own_link(heading.symbols[0])));
        let members = || module.members(heading.symbols[0]);
        if symbol.form() == Form::Struct && members().count() == 1 && members().all(|id| module[id].short_name() == "0")
        {
            add("Newtype");
        }
        let returns_self = |id: SymbolId| {
            let is_self = module[id].annotation.is_some_and(|it| {
                module.source(it).trim_start_matches("&mut ") == "Self"
                    || module.source(it).trim_start_matches("&mut ") == symbol.short_name()
            });
            is_self && module[id].receiver != Receiver::None && index.changes(page.symbol(id)).len() == 1
        };
        if methods.iter().filter(|it| returns_self(it.symbols[0])).count() > 1 {
            add("Builder");
        }
        let traits =
            heading.symbols.iter().filter(|&&id| module[id].form() == Form::Impl).flat_map(|&id| &module[id].bases);
        for base in traits {
            let ExprKind::Type { path, .. } = module[base.value].kind else { continue };
            match index
                .external(page.file, path)
                .unwrap_or_default()
                .trim_start_matches("core::")
                .trim_start_matches("std::")
            {
                "Drop" | "ops::Drop" => add("Cleans up when dropped"),
                "Iterator" | "iter::Iterator" => add("Iterator"),
                "error::Error" => add("Error type"),
                _ => {}
            }
        }
    }
    found
}

/// The doc comments of the file and of its most used items first.
pub(super) fn docs<'p>(page: &'p Page) -> impl Iterator<Item = (Option<SymbolRef>, &'p str)> {
    let symbols = distinct(page.ranked.iter().copied().chain(page.index.symbols(page.file)));
    let of_symbols = symbols.into_iter().filter_map(|it| Some((Some(it), page.index[it].doc.as_deref()?)));
    page.module
        .doc
        .as_deref()
        .map(|doc| (None, doc))
        .into_iter()
        .chain(of_symbols)
        .filter(|(_, doc)| doc.contains("```"))
}

fn is_counter_example(code: &str) -> bool {
    let comments = code.lines().filter_map(|line| Some(line.split_once("//")?.1.trim().to_lowercase()));
    comments
        .into_iter()
        .any(|it| ["bad", "wrong", "incorrect", "don't", "do not", "error"].iter().any(|word| it.starts_with(word)))
}

pub(in crate::page) fn doc_example(page: &Page) -> Option<Example> {
    docs(page).find_map(|(symbol, text)| {
        let shown = doc::examples(text).into_iter().map(|it| doc::visible_code(&it.code));
        let code = shown.into_iter().find(|it| {
            (1..=LONGEST_EXAMPLE).contains(&it.lines().count())
                && !is_counter_example(it)
                && crate::analyze::rust::is_valid(it)
        })?;
        let origin = symbol.map_or_else(|| "the module".to_owned(), |it| page.link.symbol(it));
        Some(Example {
            caption: format!("**Excerpt** from the documentation of {origin}."),
            code: fenced("rust", &code),
        })
    })
}

pub(in crate::page) fn pitfalls(page: &Page) -> Vec<String> {
    let (index, module) = (page.index, page.module);
    let mut lines = Vec::new();
    let mut add = |label: &str, items: Vec<String>| {
        lines.extend((!items.is_empty()).then(|| format!("**{label}:** {}", sentence_list(items, 8))))
    };
    let marked = || {
        index.symbols(page.file).filter(|&it| {
            page.shows_code_at(index[it].span.start) && index[it].item.as_ref().is_some_and(|it| it.is_unsafe)
        })
    };
    let with_contract = |it: SymbolRef| {
        let has_contract = index[it].doc.as_ref().is_some_and(|doc| {
            doc.lines().any(|line| line.trim_start_matches('#').trim().eq_ignore_ascii_case("safety"))
        });
        format!("{}{}", page.link.symbol(it), if has_contract { "" } else { " (no Safety section)" })
    };
    add("`unsafe` to call", marked().filter(|&it| index[it].kind.is_function()).map(with_contract).collect());
    add("`unsafe` to implement", marked().filter(|&it| index[it].form() == Form::Trait).map(with_contract).collect());
    let blocks = marked().filter(|&it| index[it].form() == Form::Impl);
    add(
        "Promises that the compiler does not check",
        blocks.map(|it| page.at(&code(&module.one_line(index[it].header)), "unsafe", index[it].header.start)).collect(),
    );
    let blocks = grouped(
        module
            .unsafe_blocks
            .iter()
            .filter(|it| page.shows_code_at(it.start))
            .map(|it| (module.owner_at(it.start), it.start)),
    );
    add("`unsafe` blocks in", blocks.iter().map(|(_, offsets)| page.place("unsafe", offsets[0])).collect());
    let panicking = page.callables().filter_map(|function| {
        let ways = distinct(
            index.raises(function).into_iter().filter(|it| it.manner == Manner::Panic).map(|it| code(&it.type_name)),
        );
        (!ways.is_empty()).then(|| format!("{} ({})", page.link.symbol(function), ways.join(", ")))
    });
    add("Can panic", panicking.collect());
    lines
}

pub(in crate::page) fn external(page: &Page) -> Vec<String> {
    let (index, module) = (page.index, page.module);
    let imports = module.imports.iter().zip(0..).filter(|(it, _)| page.shows_code_at(it.span.start));
    let imported =
        imports.flat_map(|(_, id)| index.import_meaning(page.file, ImportId(id))).filter_map(Value::external);
    let written = module
        .expr_ids()
        .filter(|&it| page.shows_code_at(module[it].span.start))
        .filter_map(|it| index.external(page.file, it));
    let mut crates: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for path in imported.chain(written).filter(|path| path.starts_with(char::is_lowercase)) {
        let mut parts = path.split("::");
        if let (Some(name), Some(second)) =
            (parts.next().filter(|it| !crate::knowledge::rust::is_in_prelude(it)), parts.next())
        {
            crates.entry(name).or_default().insert(second.trim_end_matches('!'));
        }
    }
    let (standard, others): (Vec<_>, Vec<_>) = crates.into_iter().partition(|(name, _)| is_standard_crate(name));
    let standard: BTreeSet<&str> = standard.into_iter().flat_map(|(_, modules)| modules).collect();
    let standard = (!standard.is_empty()).then(|| format!("Standard library: {}.", listed_code(standard)));
    others
        .into_iter()
        .map(|(name, used)| format!("**{}**: {}", code(name), sentence_list(used.into_iter().map(code), 8)))
        .chain(standard)
        .collect()
}
