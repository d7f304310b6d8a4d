//! Section 5: configuration keys, flags, environment variables and constants.

use crate::analyze::attached_comment;
use crate::index::config::{Key, Override, Read};
use crate::index::environment::Access;
use crate::index::{Index, SymbolRef, UseKind};
use crate::model::*;
use crate::page::config_reference::PAGE as REFERENCE_PAGE;
use crate::page::markdown::{code, fenced, inline, short_code, shortened};
use crate::page::parts::*;
use crate::page::{Linker, Page, key_anchor};
use rustc_hash::FxHashMap;
use serde::Serialize;

const MOST_KEYS_SHOWN: usize = 12;
const MOST_KEYS_IN_FRAGMENT: usize = 8;

#[derive(Serialize)]
pub struct Configuration {
    /// Where the defaults are from.
    keys_origin: Option<String>,
    keys: Option<Table>,
    validators: Option<List>,
    override_example: Option<Example>,
    other_overrides: Option<List>,
    sharded: Option<Table>,
    /// The file whose rules give the specs.
    rules_origin: Option<String>,
    features_origin: Option<String>,
    features: Option<Table>,
    flags: Option<Table>,
    environment: Option<Table>,
    exports: Option<String>,
    constants: Option<Table>,
}

type Readings<'c> = Vec<((usize, &'c str), Vec<&'c Read>)>;

pub(in crate::page) fn configuration(page: &Page) -> Configuration {
    let reads = page.index.config.reads_in_file(page.file);
    let mut readings: Readings = grouped(reads.iter().map(|read| ((read.family, read.key.as_str()), read)));
    if readings.len() > MOST_KEYS_SHOWN + 2 {
        let weights = branch_weights(page);
        let weight = |read: &&Read| {
            std::iter::successors(Some(read.expr), |&it| page.module[it].parent)
                .filter_map(|it| weights.get(&it))
                .sum::<u32>()
        };
        readings.sort_by_cached_key(|(_, reads)| std::cmp::Reverse((reads.iter().map(weight).max(), reads.len())));
    }
    let (features_origin, features) = crate::page::rust::features(page).unzip();
    Configuration {
        features_origin,
        features,
        keys_origin: keys_origin(page, &readings),
        keys: Table::new(
            ["Key", "Default", "Valid values", "Meaning", "Read in"],
            readings.iter().map(|(_, reads)| key_row(page, reads)).collect(),
            MOST_KEYS_SHOWN,
        ),
        validators: List::new(validators(page, &readings), 3),
        override_example: override_example(page, &readings),
        other_overrides: List::whole(other_overrides(page, &readings)),
        sharded: super::sharded::sharded_tensors(page),
        rules_origin: page.link.catalog.sharding.as_ref().map(|config| page.link.file(&config.path)),
        flags: flags(page),
        environment: environment(page),
        exports: page
            .module
            .exports
            .as_ref()
            .filter(|names| !names.is_empty())
            .map(|names| sentence_list(names.iter().map(|name| code(name)), 20)),
        constants: constants(page),
    }
}

/// For each test of an `if`, how much code depends on it, the functions of this module that it calls included.
fn branch_weights(page: &Page) -> FxHashMap<ExprId, u32> {
    let module = page.module;
    let calls = page
        .index
        .graph
        .uses_in_file(page.file)
        .iter()
        .filter(|it| it.kind == UseKind::Call && it.target.file == page.file);
    let calls = calls.map(|it| (module[it.expr].block, page.index[it.target].exprs.1 - page.index[it.target].exprs.0));
    let mut weights = FxHashMap::default();
    for (block, weight) in module.statements.iter().map(|statement| (statement.block, 10)).chain(calls) {
        for kind in module.enclosing_in_body(block) {
            if let BlockKind::If(test) | BlockKind::Else(test) = kind {
                let total: &mut u32 = weights.entry(*test).or_default();
                *total = total.saturating_add(weight);
            }
        }
    }
    weights
}

fn keys_origin(page: &Page, readings: &Readings) -> Option<String> {
    let index = page.index;
    let families =
        distinct(readings.iter().map(|((family, _), _)| *family)).into_iter().map(|at| &index.config.families[at]);
    let origins = families.flat_map(|family| {
        family
            .base
            .map(|base| page.link.file(&index.data_files[base].0))
            .into_iter()
            .chain(family.schema.map(|it| page.link.symbol(it)))
    });
    let has_reference = page.link.catalog.pages.generated.contains(REFERENCE_PAGE);
    let reference = if has_reference {
        format!(
            " The [configuration reference]({}) lists overrides and other readers.",
            page.link.page_target(REFERENCE_PAGE)
        )
    } else {
        String::new()
    };
    (!readings.is_empty())
        .then(|| format!("{}, declared by {}.{reference}", counted(readings.len(), "key"), listed(origins)))
}

pub(in crate::page) fn default_cell(link: &Linker, key: &Key) -> String {
    let index = link.catalog.index;
    let by = |always: bool| {
        listed(
            key.computed_in
                .iter()
                .filter(|(_, is_always)| *is_always == always)
                .map(|(function, _)| link.symbol_as(index[*function].short_name(), *function)),
        )
    };
    if key.computed_in.iter().any(|(_, is_always)| *is_always) {
        let input = key.default.map(|it| format!("; {} in the file", short_code(&index.entry(it).1.written, 70)));
        return format!("computed in {}{}", by(true), input.unwrap_or_default());
    }
    let default = match index.default_of(key) {
        Some(default) if key.default.is_some() || key.field.is_some() => short_code(&default.written, 70),
        Some(default) => format!("{} in {}", short_code(&default.written, 70), link.file(default.path)),
        None if key.field.is_some() => "required".to_owned(),
        None => "none".to_owned(),
    };
    if key.computed_in.is_empty() { default } else { format!("{default}; {} may replace it", by(false)) }
}

/// The range that the schema allows, or else the type.
pub(in crate::page) fn range_cell(index: &Index, key: &Key) -> String {
    let annotation =
        || key.field.and_then(|field| Some(index.module(field.symbol.file).quote(index[field.symbol].annotation?)));
    index.valid_range(key).or_else(annotation).map(|text| short_code(&text, 200)).unwrap_or_default()
}

fn key_row(page: &Page, reads: &[&Read]) -> [String; 5] {
    let (index, module, name) = (page.index, page.module, reads[0].key.as_str());
    let places = grouped(reads.iter().map(|read| (module.owner_at(module[read.expr].span.start), read.expr)));
    let places = places.iter().map(|(_, exprs)| page.place(name, module[exprs[0]].span.end - 1));
    let title = format!("<a id=\"{}\"></a>{}", key_anchor(name), code(name));
    match index.config.key(reads[0]) {
        Some(key) => {
            let meaning = index.description_of(key).map(|text| inline(&shortened(&text, 400))).unwrap_or_default();
            [title, default_cell(&page.link, key), range_cell(index, key), meaning, abridged(places, 4)]
        }
        None => [title, "not declared".to_owned(), String::new(), String::new(), abridged(places, 4)],
    }
}

fn validators(page: &Page, readings: &Readings) -> Vec<String> {
    let keys = readings.iter().filter_map(|(_, reads)| page.index.config.key(reads[0]));
    let guards = distinct(keys.flat_map(|key| &key.guards).map(|guard| (guard.function, guard.condition.as_str())));
    let line = |(function, condition): (SymbolRef, &str)| {
        format!(
            "{} rejects {}.",
            page.link.symbol_as(page.index[function].short_name(), function),
            short_code(condition, 240)
        )
    };
    guards.into_iter().map(line).collect()
}

/// The keys of the first family that the base file sets to a short value.
fn settable<'c>(page: &Page<'c>, readings: &Readings<'c>) -> Vec<&'c DataEntry> {
    let of_first_family = readings.iter().filter(|((family, _), _)| *family == readings[0].0.0);
    let keys = of_first_family
        .filter_map(|(_, reads)| page.index.config.key(reads[0]))
        .filter(|key| !key.is_group && key.computed_in.iter().all(|(_, is_always)| !is_always));
    let is_plain = |key: &str| key.chars().all(|it| it.is_alphanumeric() || "_.".contains(it));
    keys.filter_map(|key| {
        Some(
            page.index
                .entry(key.default.filter(|it| Some(it.file) == page.index.config.families[readings[0].0.0].base)?)
                .1,
        )
    })
    .filter(|entry| entry.written.len() <= 70 && is_plain(&entry.key))
    .take(MOST_KEYS_IN_FRAGMENT)
    .collect()
}

fn override_example(page: &Page, readings: &Readings) -> Option<Example> {
    let mut entries = settable(page, readings);
    entries.sort_by_key(|entry| &entry.key);
    let (mut lines, mut open): (Vec<String>, Vec<&str>) = Default::default();
    for entry in &entries {
        let parts: Vec<&str> = entry.key.split('.').collect();
        let shared = open.iter().zip(&parts[..parts.len() - 1]).take_while(|(a, b)| a == b).count();
        lines.extend(
            parts.iter().enumerate().skip(shared).map(|(depth, part)| format!("{}{part}:", "  ".repeat(depth))),
        );
        lines.last_mut()?.extend([" ", &entry.written]);
        open = parts;
    }
    let base = page.index.config.families[readings.first().filter(|_| !entries.is_empty())?.0.0].base?;
    Some(Example {
        caption: format!("As {} sets them:", page.link.file(&page.index.data_files[base].0)),
        code: fenced("yaml", &lines.join("\n")),
    })
}

fn other_overrides(page: &Page, readings: &Readings) -> Vec<String> {
    let entries = settable(page, readings);
    let Some(entry) = entries.iter().find(|it| {
        !it.key.contains('.') && matches!(it.value, Data::Bool(_) | Data::Int(_) | Data::Float(_) | Data::Text(_))
    }) else {
        return Vec::new();
    };
    let line = |way: &Override| match way {
        Override::CommandLine { function } => format!(
            "On the command line: {}, parsed by {}.",
            code(&format!("{}=…", entry.key)),
            page.link.symbol(*function)
        ),
        Override::Environment { function, prefix } => {
            format!(
                "In the environment: {}, read by {}.",
                code(&format!("{prefix}{}=…", entry.key.to_uppercase())),
                page.link.symbol(*function)
            )
        }
    };
    page.index.config.families[readings[0].0.0].overrides.iter().map(line).collect()
}

fn flags(page: &Page) -> Option<Table> {
    let rows = page.index.command_line(page.file).flags.into_iter().map(|flag| {
        let default = if flag.is_required {
            "required".to_owned()
        } else {
            flag.default.map(|it| short_code(&it, 70)).unwrap_or_default()
        };
        let subcommands = flag.commands.iter().filter(|path| !path.is_empty());
        let name = page.at_expr(&code(&flag.names.join(", ")), &flag.names[0], flag.expr);
        [
            name,
            subcommands.map(|path| code(&path.join(" "))).collect::<Vec<_>>().join(", "),
            default,
            flag.choices.map(|it| short_code(&page.module.quote(it), 160)).unwrap_or_default(),
            flag.help.map(|it| inline(&it)).unwrap_or_default(),
        ]
    });
    Table::new(["Flag", "Subcommand", "Default", "Choices", "Meaning"], rows.collect(), 15)
}

fn environment(page: &Page) -> Option<Table> {
    let module = page.module;
    let rows = page.environment.iter().map(|found| {
        let value = found.value.map(|it| short_code(&module.quote(it), 90));
        let what = match (found.access, value) {
            (Access::Read, Some(fallback)) => format!("read, with the fallback {fallback}"),
            (Access::Read, None) if found.is_required => "read, and must be set".to_owned(),
            (Access::Read, None) => "read".to_owned(),
            (Access::Build, _) if found.is_required => "read when compiling, and must be set".to_owned(),
            (Access::Build, _) => "read when compiling".to_owned(),
            (Access::Write, Some(value)) => format!("written: {value}"),
            (Access::Write, None) => "changed or removed".to_owned(),
        };
        ((found.name.as_str(), what), module[found.expr].span.start)
    });
    let rows = grouped(rows).into_iter().map(|((name, what), offsets)| {
        let places = grouped(offsets.into_iter().map(|at| (module.owner_at(at), at)));
        [code(name), what, listed(places.iter().map(|(_, offsets)| page.place(name, offsets[0])))]
    });
    Table::new(["Variable", "Use", "In"], rows.collect(), 15)
}

fn constants(page: &Page) -> Option<Table> {
    let (index, module) = (page.index, page.module);
    let is_listed = |&id: &SymbolId| {
        let symbol = &module[id];
        let is_script_local = module.main_block.is_some_and(|main| module.is_within(symbol.block, main));
        symbol.parent.is_none()
            && matches!(symbol.kind, SymbolKind::Constant | SymbolKind::Variable)
            && symbol.name != "__all__"
            && !is_script_local
            && page.shows(id)
            && !index.is_made_class(page.symbol(id))
    };
    let mut symbols: Vec<SymbolId> = module.symbol_ids().filter(is_listed).collect();
    symbols.sort_by_key(|&id| (!module[id].is_public, module[id].kind != SymbolKind::Constant));
    let rows = symbols.into_iter().map(|id| {
        let symbol = &module[id];
        let users = distinct(
            index
                .graph
                .uses_of(page.symbol(id))
                .iter()
                .map(|it| it.file)
                .filter(|&user| user != page.file && !index[user].is_test),
        );
        let value = symbol.value.map(|it| short_code(&module.quote(it), 100)).unwrap_or_default();
        [
            page.at_definition(&code(&symbol.name), id),
            symbol.annotation.map(|it| short_code(&module.quote(it), 60)).unwrap_or_default(),
            format!(
                "{value}{}",
                crate::page::rust::gate_phrase(symbol.gates())
                    .map_or_else(|| page.when(&module.conditions(symbol.block)), |gates| format!(" {gates}"))
            ),
            symbol
                .doc
                .clone()
                .or_else(|| attached_comment(module, symbol.span))
                .map(|text| page.doc_cell(id, &text))
                .unwrap_or_default(),
            if users.len() > 3 {
                format!(
                    "{} and others",
                    users[..2].iter().map(|&it| page.link.module(it)).collect::<Vec<_>>().join(", ")
                )
            } else {
                listed(users.iter().map(|&it| page.link.module(it)))
            },
        ]
    });
    Table::new(["Name", "Type", "Value", "Meaning", "Used by"], rows.collect(), 15)
}
