//! The entry of a Rust type or trait, with its `impl` blocks from every file.

use super::{ClassEntry, Entry, behaviour, defined_when, function_entry, signature, users};
use crate::analyze::rust::doc::summary;
use crate::index::SymbolRef;
use crate::index::behaviour::Changed;
use crate::model::*;
use crate::page::Page;
use crate::page::markdown::{code, fenced, inline, short_code};
use crate::page::outline::Heading;
use crate::page::parts::*;
use crate::page::rust::gate_phrase;

pub(super) fn type_entry(page: &Page, heading: &Heading, methods: &[Heading]) -> ClassEntry {
    let (index, module, first) = (page.index, page.module, page.symbol(heading.symbols[0]));
    let is_defined_here = index[first].form() != Form::Impl;
    let mut facts = Vec::new();
    if is_defined_here {
        facts.extend(defined_when(page, first.id).into_iter().chain(behaviour::deprecation(page, first)));
        facts.extend(traits(page, first));
        facts.extend(methods_elsewhere(page, first));
        facts.extend(users::facts(page, first));
    } else {
        facts.extend(index.implemented_type(first).map(|own| {
            format!("**Defined** in {}: {}.", page.link.module(own.file), page.link.symbol_as(&index[own].name, own))
        }));
        let own_traits = distinct(heading.symbols.iter().flat_map(|&id| index.own_traits(page.symbol(id))));
        facts.extend((!own_traits.is_empty()).then(|| {
            format!("**Implements** {}", sentence_list(own_traits.into_iter().map(|it| page.link.symbol(it)), 8))
        }));
    }
    let docs = heading.symbols.iter().filter_map(|&id| {
        let doc = page.doc_blocks(Some(id), module[id].doc.as_deref()?);
        let origin = || format!("On {}:\n\n", short_code(&module.one_line(module[id].header), 120));
        Some(if module[id].form() == Form::Impl && heading.symbols.len() > 1 { origin() + &doc } else { doc })
    });
    let entry = Entry {
        name: code(&index[first].name),
        signature: fenced("rust", &distinct(heading.symbols.iter().map(|&id| signature(module, id))).join("\n")),
        doc: docs.collect::<Vec<_>>().join("\n\n"),
        source: page.at_definition("source", first.id),
        parameters: None,
        facts,
    };
    ClassEntry {
        entry,
        constructor: None,
        attributes: members(page, heading, methods),
        methods: methods.iter().map(|it| function_entry(page, it)).collect(),
    }
}

/// A trait as written in an `impl` block or after a trait's name, linked if it is the repository's.
fn trait_link(page: &Page, holder: SymbolRef, base: &Argument) -> String {
    let module = page.index.module(holder.file);
    let own = if let ExprKind::Type { path, .. } = module[base.value].kind {
        page.index.symbol(holder.file, path)
    } else {
        None
    };
    own.map_or_else(
        || short_code(&module.quote(base.value), 80),
        |own| page.link.symbol_as(&module.quote(base.value), own),
    )
}

fn traits(page: &Page, own: SymbolRef) -> Vec<String> {
    let index = page.index;
    let is_shown = |it: &SymbolRef| page.source.is_test || !index.is_test_code(*it);
    let elsewhere = |block: SymbolRef| {
        if block.file == page.file { String::new() } else { format!(" (in {})", page.link.module(block.file)) }
    };
    let implemented = index
        .impls_of(own)
        .into_iter()
        .filter(is_shown)
        .filter_map(|block| Some(trait_link(page, block, index[block].bases.first()?) + &elsewhere(block)));
    let implementors = index.implementors(own).into_iter().filter(is_shown).map(|block| {
        page.link
            .symbol_as(&index[block].annotation.map(|it| index.module(block.file).quote(it)).unwrap_or_default(), block)
    });
    let lists = [
        ("Requires", index[own].bases.iter().map(|base| trait_link(page, own, base)).collect()),
        ("Implements", distinct(implemented)),
        ("Implemented for", distinct(implementors)),
    ];
    lists
        .into_iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(label, items)| format!("**{label}** {}", sentence_list(items, 8)))
        .collect()
}

/// For each other file with `impl` blocks of the type, the methods there with their first sentences.
fn methods_elsewhere(page: &Page, own: SymbolRef) -> Vec<String> {
    let index = page.index;
    let methods = index
        .methods(own)
        .into_iter()
        .filter(|&it| it.file != page.file && (page.source.is_test || !index.is_test_code(it)));
    let line = |(file, methods): (_, Vec<SymbolRef>)| {
        let item = |method: SymbolRef| {
            let said = index[method].doc.as_deref().and_then(summary).map(|it| format!(": {}", inline(&it)));
            let base = index[method].parent.and_then(|id| index.module(method.file)[id].bases.first());
            let of_trait = base
                .map(|it| format!(" (of {})", short_code(&index.module(method.file).quote(it.value), 60)))
                .unwrap_or_default();
            format!("\n  - {}{of_trait}{}", page.link.symbol_as(&index[method].name, method), said.unwrap_or_default())
        };
        format!("**Methods in** {}:{}", page.link.module(file), methods.into_iter().map(item).collect::<String>())
    };
    grouped(methods.map(|it| (it.file, it))).into_iter().map(line).collect()
}

/// Fields, variants, and associated constants and types.
fn members(page: &Page, heading: &Heading, methods: &[Heading]) -> Option<Table> {
    let module = page.module;
    let changes = methods.iter().map(|it| it.symbols[0]).flat_map(|id| {
        page.index
            .changes(page.symbol(id))
            .into_iter()
            .filter(|it| it.what == Changed::OwnAttribute)
            .map(move |it| (it.name, id))
    });
    let changers: rustc_hash::FxHashMap<String, Vec<SymbolId>> = grouped(distinct(changes)).into_iter().collect();
    let row = |id: SymbolId| {
        let symbol = &module[id];
        let written = module.one_line(symbol.header);
        let said = symbol.doc.as_deref().map(|doc| page.doc_cell(id, doc));
        let inherited = symbol.parent.map_or(0, |parent| module[parent].gates().len());
        let gates = gate_phrase(&symbol.gates()[inherited..]).map(|gates| format!("{}.", capitalised(&gates)));
        let changed_by = changers.get(symbol.short_name()).into_iter().flatten().map(|&it| page.symbol(it));
        let others = page.index.changers_of(page.symbol(id)).filter(|it| page.source.is_test || !it.is_in_test);
        let changed_by = distinct(changed_by.chain(others.filter_map(|it| it.user()))).into_iter().map(|it| {
            let is_own =
                it.file == page.file && module[it.id].parent.is_some_and(|block| heading.symbols.contains(&block));
            if is_own { page.link.symbol_as(module[it.id].short_name(), it) } else { page.link.symbol(it) }
        });
        [
            page.at_definition(&short_code(written.trim_end_matches(';'), 160), id),
            said.into_iter().chain(gates).collect::<Vec<_>>().join("<br>"),
            abridged(changed_by, 6),
        ]
    };
    let members =
        heading.symbols.iter().flat_map(|&id| module.members(id)).filter(|&id| !module[id].kind.is_function());
    let title = match module[heading.symbols[0]].form() {
        Form::Enum => "Variant or member",
        Form::Struct | Form::Union => "Field or member",
        _ => "Member",
    };
    Table::new([title, "Meaning", "Changed by"], members.map(row).collect(), 20)
}

/// How a method stands to a trait.
pub(super) fn trait_facts(page: &Page, method: SymbolRef) -> Option<String> {
    let index = page.index;
    let (holder, name) = (page.symbol(index[method].parent?), index[method].short_name());
    let namesake =
        |other: SymbolRef| Some(SymbolRef { id: index[other.file].definition(Some(other.id), name)?, ..other });
    match index[holder].form() {
        Form::Impl => {
            let declared = index.own_traits(holder).find_map(namesake);
            Some(match declared {
                Some(declared) => {
                    format!("**Implements** {}, where calls through the trait are listed.", page.link.symbol(declared))
                }
                None => format!("**Part of** {}.", short_code(&page.module.one_line(index[holder].header), 120)),
            })
            .filter(|_| !index[holder].bases.is_empty())
        }
        Form::Trait => {
            let blocks =
                index.implementors(holder).into_iter().filter(|&it| page.source.is_test || !index.is_test_code(it));
            let others: Vec<String> = blocks.filter_map(namesake).map(|it| page.link.symbol(it)).collect();
            let label = if page.module.slice(index[method].span).ends_with('}') {
                "**Provided**; overridden by"
            } else {
                "**Required**; implemented by"
            };
            Some(if others.is_empty() {
                format!("{} by the trait.", label.split(';').next()?)
            } else {
                format!("{label} {}", sentence_list(others, 6))
            })
        }
        _ => None,
    }
}

/// The functions whose errors it hands on with `?`.
pub(super) fn passed_errors(page: &Page, function: SymbolRef) -> Option<String> {
    let module = page.module;
    let is_tried = |expr: ExprId| {
        let is_in_closure = module.enclosing_in_body(module[expr].block).any(|kind| *kind == BlockKind::Lambda);
        let outer = std::iter::successors(module[expr].parent, |&it| module[it].parent)
            .find(|&it| !matches!(module[it].kind, ExprKind::Await(_)));
        !is_in_closure && outer.is_some_and(|it| matches!(module[it].kind, ExprKind::Try(_)))
    };
    let returns_result = page.index[function].annotation.is_some_and(|it| module.source(it).contains("Result"));
    let tried = distinct(
        page.index
            .uses_in(function)
            .iter()
            .filter(|it| returns_result && page.index[it.target].kind.is_function() && is_tried(it.expr))
            .map(|it| it.target),
    );
    (!tried.is_empty()).then(|| {
        format!(
            "**Passes on errors** with `?` from {}",
            sentence_list(tried.into_iter().map(|it| page.link.symbol(it)), 5)
        )
    })
}
