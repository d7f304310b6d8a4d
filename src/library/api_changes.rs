//! What changed between two versions of a module's interface, or of a configuration.

use crate::index::Index;
use crate::model::*;
use crate::page::markdown::{code, shortened};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Removed,
    Changed,
    Added,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    /// Code or settings that worked before can now fail.
    pub breaking: bool,
    /// A symbol's name or a configuration key; None for a whole module.
    pub symbol: Option<String>,
    /// Markdown.
    pub description: String,
    #[serde(skip)]
    pub is_public: bool,
}

fn definitions(module: &Module) -> BTreeMap<&str, &Symbol> {
    let is_part = |it: &&Symbol| {
        !it.is_local
            && !it.is_continuation()
            && !module.is_test_at(it.span.start)
            && it.name != "__all__"
            && !module.main_block.is_some_and(|main| module.is_within(it.block, main))
    };
    module.symbols.iter().filter(is_part).map(|symbol| (symbol.name.as_str(), symbol)).collect()
}

pub fn module_changes(old: &Module, new: &Module) -> Vec<Change> {
    let (before, after) = (definitions(old), definitions(new));
    let mut changes = Vec::new();
    let parent_is_in = |symbol: &Symbol, all: &BTreeMap<&str, &Symbol>| {
        let holder = symbol.name.rsplit_once('.').or(symbol.name.rsplit_once("::")).map(|(holder, _)| holder);
        holder.is_none_or(|holder| {
            all.contains_key(holder) || !(before.contains_key(holder) || after.contains_key(holder))
        })
    };
    let is_imported = |name: &str| {
        new.imports
            .iter()
            .any(|it| it.block == MODULE_BLOCK && it.alias.as_deref().or(it.name.as_deref()) == Some(name))
    };
    for (&name, &was) in &before {
        let mut add = |kind, breaking: bool, description| {
            changes.push(Change {
                kind,
                breaking: breaking && was.is_public,
                symbol: Some(name.to_owned()),
                description,
                is_public: was.is_public,
            })
        };
        match after.get(name) {
            None if is_imported(name) => {
                add(ChangeKind::Changed, false, format!("{} is now imported from another module", code(name)))
            }
            None if parent_is_in(was, &after) => {
                add(ChangeKind::Removed, true, format!("removed {} {}", was.noun(), code(name)))
            }
            None => {}
            Some(is) => symbol_changes((old, was), (new, is))
                .into_iter()
                .for_each(|(breaking, text)| add(ChangeKind::Changed, breaking, text)),
        }
    }
    for (&name, &is) in after.iter().filter(|(name, is)| !before.contains_key(*name) && parent_is_in(is, &before)) {
        let is_required_field = is.kind == SymbolKind::Attribute
            && is.value.is_none()
            && is
                .parent
                .is_some_and(|class| new[class].decorators.iter().any(|&it| new.source(it).contains("dataclass")));
        let description = format!("new {} {}", is.noun(), code(name));
        changes.push(Change {
            kind: ChangeKind::Added,
            breaking: is_required_field && is.is_public,
            symbol: Some(name.to_owned()),
            description,
            is_public: is.is_public,
        });
    }
    changes
}

/// Each difference, with whether it can break a caller.
fn symbol_changes((old, was): (&Module, &Symbol), (new, is): (&Module, &Symbol)) -> Vec<(bool, String)> {
    let name = code(&is.name);
    let mut changes = Vec::new();
    let mut compare = |breaking: bool, what: String, before: Option<String>, after: Option<String>| {
        let bare = |text: &Option<String>| text.as_ref().map(|it| it.replace([' ', ','], "").replace('\'', "\""));
        let shown = |text: Option<String>| text.map_or("none".to_owned(), |it| code(&shortened(&it, 60)));
        if bare(&before) != bare(&after) {
            changes.push((breaking, format!("{what} {} → {}", shown(before), shown(after))));
        }
    };
    let joined = |module: &Module, exprs: &mut dyn Iterator<Item = ExprId>| {
        Some(exprs.map(|it| module.quote(it)).collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())
    };
    let nature = |it: &Symbol| {
        Some(format!(
            "{}{}",
            if it.is_async { "async " } else { "" },
            if it.kind == SymbolKind::Constant { "variable" } else { it.noun() }
        ))
    };
    compare(was.kind.is_definition() && is.kind.is_definition(), format!("kind of {name}"), nature(was), nature(is));
    compare(
        was.receiver == Receiver::None && is.receiver == Receiver::Instance,
        format!("decorators of {name}"),
        joined(old, &mut was.decorators.iter().copied()),
        joined(new, &mut is.decorators.iter().copied()),
    );
    compare(
        false,
        format!("bases of {name}"),
        joined(old, &mut was.bases.iter().map(|it| it.value)),
        joined(new, &mut is.bases.iter().map(|it| it.value)),
    );
    compare(
        new.is_rust(),
        format!("{} of {name}", if is.kind.is_function() { "return type" } else { "type" }),
        was.annotation.map(|it| old.quote(it)),
        is.annotation.map(|it| new.quote(it)),
    );
    let visibility = |it: &Symbol| it.item.as_ref().map(|item| item.visibility.clone()).filter(|it| !it.is_empty());
    compare(was.is_public && !is.is_public, format!("visibility of {name}"), visibility(was), visibility(is));
    compare(false, format!("value of {name}"), was.value.map(|it| old.quote(it)), is.value.map(|it| new.quote(it)));
    let find = |symbol: &'_ Symbol, param: &Param| {
        symbol.explicit_params().iter().position(|it| {
            it.kind == param.kind && it.is_variadic()
                || it.name == param.name && !it.is_variadic() && !param.is_variadic()
        })
    };
    let mut others = Vec::new();
    for (position, before) in was.explicit_params().iter().enumerate() {
        let param = code(&before.starred_name());
        let Some((moved_to, after)) = find(is, before).map(|at| (at, &is.explicit_params()[at])) else {
            others.push((true, format!("removed parameter {param} from {name}")));
            continue;
        };
        compare(
            after.default.is_none(),
            format!("default of {param} on {name}"),
            before.default.map(|it| old.quote(it)),
            after.default.map(|it| new.quote(it)),
        );
        compare(
            new.is_rust(),
            format!("type of {param} on {name}"),
            before.annotation.map(|it| old.quote(it)),
            after.annotation.map(|it| new.quote(it)),
        );
        match (before.kind == after.kind, after.kind) {
            (false, ParamKind::KeywordOnly) => {
                others.push((true, format!("parameter {param} of {name} is now keyword-only")))
            }
            (false, ParamKind::PositionalOnly) => {
                others.push((true, format!("parameter {param} of {name} is now positional-only")))
            }
            (false, _) => {
                others.push((false, format!("parameter {param} of {name} can now be given by position or keyword")))
            }
            _ if before.is_positional() && moved_to != position => others.push((
                true,
                format!("parameter {param} of {name} moved from position {} to {}", position + 1, moved_to + 1),
            )),
            _ => {}
        }
    }
    let added = is.explicit_params().iter().filter(|param| find(was, param).is_none());
    let added = added.map(|param| {
        (
            param.default.is_none() && !param.is_variadic(),
            format!("new parameter {} on {name}", code(&param.starred_name())),
        )
    });
    added.chain(others).chain(changes).collect()
}

/// Each change with the file that declares the key.
pub fn config_changes(old: &Index, new: &Index) -> Vec<(String, Change)> {
    let (before, after) = (defaults(old), defaults(new));
    let change = |kind, key: &str, description| Change {
        kind,
        breaking: kind == ChangeKind::Removed,
        symbol: Some(key.to_owned()),
        description,
        is_public: true,
    };
    let shown = |default: &KeyDefault| code(&shortened(&default.written, 80));
    let mut changes = Vec::new();
    for (id @ (_, key), was) in &before {
        changes.extend(match after.get(id) {
            None => Some((was.path.to_owned(), change(ChangeKind::Removed, key, format!("removed key {}", code(key))))),
            Some(is) if is.value.map_or(is.written == was.written, |value| was.value == Some(value)) => None,
            Some(is) => Some((
                is.path.to_owned(),
                change(ChangeKind::Changed, key, format!("default of {} {} → {}", code(key), shown(was), shown(is))),
            )),
        });
    }
    let added = after.iter().filter(|(id, _)| !before.contains_key(*id));
    changes.extend(added.map(|((_, key), is)| {
        (is.path.to_owned(), change(ChangeKind::Added, key, format!("new key {}, by default {}", code(key), shown(is))))
    }));
    changes
}

struct KeyDefault<'i> {
    path: &'i str,
    written: String,
    value: Option<&'i Data>,
}

/// By the name of the base file and the key, so that moving the file changes nothing. Schemas count as code.
fn defaults(index: &Index) -> BTreeMap<(&str, &str), KeyDefault<'_>> {
    let families = index
        .config
        .families
        .iter()
        .filter(|family| family.is_read)
        .filter_map(|family| Some((crate::source::paths::stem(&index.data_files[family.base?].0), family)));
    let keys = families.flat_map(|(base, family)| {
        family.keys.iter().filter(|(_, key)| !key.is_group).map(move |(name, key)| ((base, name.as_str()), key))
    });
    let with_default = keys.filter_map(|(id, key)| {
        let default = index.default_of(key)?;
        Some((
            id,
            KeyDefault { path: default.path, value: default.entry.map(|entry| &entry.value), written: default.written },
        ))
    });
    with_default.collect()
}
