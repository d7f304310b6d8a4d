//! Finds the reads of configuration keys, and tells the real configuration from other things called `config`.
//!
//! A *holder* is a variable or attribute that may hold a configuration. It does if its type is the schema, if it is
//! handed one, or if it is named like one and most of the keys read from it are declared. It does not if it is known
//! to be something else, or if all that it is handed is.

use super::{Family, Read};
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::knowledge::config::{is_config_name, may_make_config};
use crate::model::*;
use crate::settings::ConfigSettings;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder<'i> {
    Variable(FileId, VariableId),
    /// Of the class that declares it.
    Attribute(SymbolRef, &'i str),
    /// An attribute of some other object, as in `engine.config`.
    Reached(FileId, &'i str),
}

/// `object.key`, `object["key"]`, `object.get("key")` or `getattr(object, "key")`.
#[derive(Clone, Copy)]
struct Step<'i> {
    object: ExprId,
    key: &'i str,
    is_item: bool,
    is_optional: bool,
}

/// A family, and the prefix of the group within it.
type Place = (usize, String);

struct Evidence<'i> {
    file: FileId,
    name: &'i str,
    is_item: bool,
    is_wrapper: bool,
    keys: FxHashSet<&'i str>,
}

enum Handed<'i> {
    Holder(Holder<'i>),
    Config(Place),
    Other,
    Unknown,
}

struct Finder<'i> {
    index: &'i Index,
    settings: &'i ConfigSettings,
    families: &'i [Family],
    schema_places: FxHashMap<SymbolRef, Place>,
    places: FxHashMap<Holder<'i>, Place>,
}

pub fn find_reads(index: &Index, settings: &ConfigSettings, families: &mut [Family]) -> Vec<Vec<Read>> {
    if families.is_empty() {
        return vec![Vec::new(); index.files.list.len()];
    }
    let mut finder =
        Finder { index, settings, families, schema_places: FxHashMap::default(), places: FxHashMap::default() };
    for (family, found) in families.iter().enumerate() {
        for (class, prefix) in &found.classes {
            finder.schema_places.entry(*class).or_insert((family, prefix.clone()));
        }
    }
    finder.classify();
    let files: Vec<FileId> = index.files.ids().collect();
    let (reads, writes): (Vec<_>, Vec<_>) = files.par_iter().map(|&file| finder.accesses(file)).unzip();
    for (file, write) in files
        .into_iter()
        .zip(writes)
        .filter(|(file, _)| !index[*file].is_test)
        .flat_map(|(file, all)| all.into_iter().map(move |it| (file, it)))
    {
        let (module, keys) = (index.module(file), &mut families[write.family].keys);
        if let Some(id) = module.owner(module[write.expr].block).filter(|_| !keys.contains_key(&write.key)) {
            keys.entry(write.key).or_default().computed_in.push((SymbolRef { file, id }, true));
        }
    }
    reads
}

fn step(module: &Module, expr: ExprId) -> Option<Step<'_>> {
    let text = |key: Option<ExprId>| module.plain_text(key?);
    match module[expr].kind {
        // A Rust field has a declared type, and is no key of a Python program's YAML.
        _ if module.is_rust() => None,
        ExprKind::Attribute { object, name }
            if module.call_of(expr).is_none() && !module.slice(name).starts_with('_') =>
        {
            Some(Step { object, key: module.slice(name), is_item: false, is_optional: false })
        }
        ExprKind::Index { object, key } => {
            Some(Step { object, key: text(Some(key))?, is_item: true, is_optional: false })
        }
        ExprKind::Call(call) => {
            let call = &module[call];
            match (module[call.callee].kind, module.last_name(call.callee)?) {
                (ExprKind::Attribute { object, .. }, "get") => {
                    Some(Step { object, key: text(module.arg(call, 0, ""))?, is_item: true, is_optional: true })
                }
                (ExprKind::Name(None), name @ ("getattr" | "hasattr")) => {
                    let is_optional = name == "hasattr" || call.args.len() > 2;
                    Some(Step {
                        object: module.arg(call, 0, "")?,
                        key: text(module.arg(call, 1, ""))?,
                        is_item: false,
                        is_optional,
                    })
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// Follows `cfg = self.config`, and stops at the variable that receives anything else.
fn unaliased(module: &Module, expr: ExprId) -> ExprId {
    let next = |&name: &ExprId| {
        module
            .assigned_value(name)
            .filter(|&value| matches!(module[value].kind, ExprKind::Name(_) | ExprKind::Attribute { .. }))
    };
    std::iter::successors(Some(expr), next).take(8).last().unwrap_or(expr)
}

/// The holders that are only ever handed something that is no configuration, directly or through each other.
fn holders_of_other_things<'i>(handovers: &[(Holder<'i>, Handed<'i>)]) -> FxHashSet<Holder<'i>> {
    let mut others = FxHashSet::default();
    for _ in 0..4 {
        let mut verdicts: FxHashMap<Holder, bool> = FxHashMap::default();
        for (holder, handed) in handovers {
            let is_other =
                matches!(handed, Handed::Other) || matches!(handed, Handed::Holder(from) if others.contains(from));
            *verdicts.entry(*holder).or_insert(true) &= is_other;
        }
        others.extend(verdicts.into_iter().filter_map(|(holder, is_other)| is_other.then_some(holder)));
    }
    others
}

impl<'i> Finder<'i> {
    fn typed_place(&self, file: FileId, expr: ExprId) -> Option<&Place> {
        self.index
            .meaning(file, expr)
            .iter()
            .find_map(|value| if let Value::Instance(class) = value { self.schema_places.get(class) } else { None })
    }

    /// A class that answers for any attribute or item may stand in front of a configuration.
    fn is_wrapper(&self, value: &Value) -> bool {
        let Value::Instance(class) = *value else { return false };
        ["__getattr__", "__getitem__"].iter().any(|name| self.index.method(class, name).is_some())
            || self.index.external_bases(class).any(may_make_config)
    }

    fn is_something_else(&self, file: FileId, expr: ExprId) -> bool {
        let mut values =
            self.index.meaning(file, expr).iter().filter(|value| !matches!(value, Value::Named(_))).peekable();
        values.peek().is_some()
            && values.all(|value| match value {
                Value::Instance(class) => !self.schema_places.contains_key(class) && !self.is_wrapper(value),
                Value::Made(maker) => !may_make_config(maker),
                Value::External(name) => !name.contains("()"),
                Value::Unknown => false,
                _ => true,
            })
    }

    fn attribute_holder(&self, class: SymbolRef, name: &'i str) -> Holder<'i> {
        let declares = |it: &SymbolRef| {
            self.index[it.file].definition(Some(it.id), name).is_some()
                || self.index[it.file].own_writes(it.id, name).next().is_some()
        };
        Holder::Attribute(self.index.classes_above(class).find(declares).unwrap_or(class), name)
    }

    fn holder(&self, file: FileId, expr: ExprId) -> Option<(Holder<'i>, &'i str)> {
        let module = self.index.module(file);
        let expr = unaliased(module, expr);
        let name = module.last_name(expr).filter(|name| !self.settings.ignore_names.iter().any(|it| it == name))?;
        let holder = match (module[expr].kind, module.own_attribute(expr)) {
            _ if module.receiver_class(expr).is_some() || self.is_something_else(file, expr) => return None,
            (_, Some((id, _))) => self.attribute_holder(SymbolRef { file, id }, name),
            (ExprKind::Name(variable), _) => Holder::Variable(file, variable?),
            _ => Holder::Reached(file, Some(name).filter(|name| self.is_named_as_config(name))?),
        };
        Some((holder, name))
    }

    fn is_named_as_config(&self, name: &str) -> bool {
        is_config_name(name) || self.settings.names.iter().any(|it| it == name)
    }

    fn gather_evidence(&self, file: FileId) -> Vec<(Holder<'i>, Evidence<'i>)> {
        let module = self.index.module(file);
        let mut found: Vec<(Holder, Evidence)> = Vec::new();
        let mut positions = FxHashMap::default();
        for step in module.expr_ids().filter_map(|expr| step(module, expr)) {
            let Some((holder, name)) = self.holder(file, step.object) else { continue };
            let position = *positions.entry(holder).or_insert_with(|| {
                let is_wrapper = self.index.meaning(file, step.object).iter().any(|it| {
                    self.is_wrapper(it)
                        || matches!(it, Value::Made(maker) if maker.contains('.') && may_make_config(maker))
                });
                found.push((
                    holder,
                    Evidence { file, name, is_item: step.is_item, is_wrapper, keys: FxHashSet::default() },
                ));
                found.len() - 1
            });
            found[position].1.keys.insert(step.key);
        }
        found
    }

    fn handed(&self, file: FileId, value: ExprId) -> Handed<'i> {
        match (self.typed_place(file, value), self.holder(file, value)) {
            (Some(place), _) => Handed::Config(place.clone()),
            (_, Some((holder, _))) => Handed::Holder(holder),
            _ if self.is_something_else(file, value) => Handed::Other,
            _ => Handed::Unknown,
        }
    }

    /// What each holder is handed in `file`: as an argument, or by an assignment to an attribute.
    fn gather_handovers(&self, file: FileId) -> Vec<(Holder<'i>, Handed<'i>)> {
        let (index, module) = (self.index, self.index.module(file));
        let mut found = Vec::new();
        for call in &module.calls {
            for callee in index.callees(file, call) {
                let bound = index.bound_args(file, call, callee);
                let class = callee.callable().filter(|&it| bound.is_empty() && index[it].kind == SymbolKind::Class);
                let fields = call
                    .args
                    .iter()
                    .filter_map(|arg| Some((self.attribute_holder(class?, module.slice(arg.keyword?)), arg.value)));
                let params = bound
                    .into_iter()
                    .map(|(function, param, value)| (Holder::Variable(function.file, param.variable), value));
                found.extend(params.chain(fields).map(|(holder, value)| (holder, self.handed(file, value))));
            }
        }
        for write in &module.writes {
            if let (Some((id, name)), Some(value)) = (module.own_attribute(write.target), write.value) {
                found.push((self.attribute_holder(SymbolRef { file, id }, name), self.handed(file, value)));
            }
        }
        // Tests hand over stand-ins for the real thing.
        found.retain(|(_, handed)| !(index[file].is_test && matches!(handed, Handed::Other | Handed::Unknown)));
        found
    }

    fn declared(&self, (family, prefix): &Place, keys: &FxHashSet<&str>) -> usize {
        let declared = &self.families[*family].keys;
        keys.iter()
            .filter(|key| {
                if prefix.is_empty() {
                    declared.contains_key(**key)
                } else {
                    declared.contains_key(&format!("{prefix}{key}"))
                }
            })
            .count()
    }

    /// The family that a holder's name and keys point to. `pooled` has the keys of its namesakes in the same file.
    fn place_by_keys(&self, evidence: &Evidence, pooled: &FxHashSet<&str>) -> Option<Place> {
        let is_given = self.settings.names.iter().any(|it| it == evidence.name);
        let has_files = self.families.iter().any(|family| family.base.is_some());
        let path = &self.index[evidence.file].path;
        let candidates =
            self.families.iter().enumerate().filter(|(_, it)| it.base.is_some() || it.is_given || !has_files);
        let scored = candidates.map(|(position, family)| {
            let place = (position, String::new());
            let home = family.base.map_or_else(
                || family.schema.map_or("", |it| &self.index[it.file].path),
                |base| &self.index.data_files[base].0,
            );
            let nearness = home.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
            (
                self.declared(&place, &evidence.keys),
                self.declared(&place, pooled),
                nearness,
                std::cmp::Reverse(position),
            )
        });
        let (own, in_pool, _, std::cmp::Reverse(family)) = scored.max()?;
        let (share, pool_share) = (own * 100 / evidence.keys.len(), in_pool * 100 / pooled.len());
        // Dictionaries from elsewhere often share a few keys, so they are held to more.
        let fits = match evidence.is_item || self.families[family].base.is_none() {
            true => (share >= 75 && pool_share >= 60) || (share >= 50 && pool_share >= 80),
            false => share >= 50 && (pool_share >= 50 || own >= 3),
        };
        (is_given || fits).then_some((family, String::new()))
    }

    fn classify(&mut self) {
        let files: Vec<FileId> = self.index.files.ids().collect();
        let gathered: Vec<_> =
            files.par_iter().map(|&file| (self.gather_evidence(file), self.gather_handovers(file))).collect();
        let mut evidence: FxHashMap<Holder, Evidence> = FxHashMap::default();
        let mut pools: FxHashMap<(FileId, &str, bool), FxHashSet<&str>> = FxHashMap::default();
        let mut handovers = Vec::new();
        for (found, handed) in gathered {
            handovers.extend(handed);
            for (holder, more) in found {
                pools.entry((more.file, more.name, more.is_item)).or_default().extend(&more.keys);
                match evidence.get_mut(&holder) {
                    Some(known) => known.keys.extend(more.keys),
                    None => drop(evidence.insert(holder, more)),
                }
            }
        }
        let others = holders_of_other_things(&handovers);
        for (holder, found) in evidence
            .iter()
            .filter(|(holder, it)| (it.is_wrapper || self.is_named_as_config(it.name)) && !others.contains(*holder))
            .collect::<Vec<_>>()
        {
            if let Some(place) = self.place_by_keys(found, &pools[&(found.file, found.name, found.is_item)]) {
                self.places.insert(*holder, place);
            }
        }
        handovers.retain(|(_, handed)| matches!(handed, Handed::Holder(_) | Handed::Config(_)));
        let mut typed = FxHashSet::default();
        for _ in 0..16 {
            let mut has_grown = false;
            for (holder, handed) in &handovers {
                let (place, is_typed) = match handed {
                    Handed::Config(place) => (Some(place), true),
                    Handed::Holder(from) => (self.places.get(from), typed.contains(from)),
                    _ => (None, false),
                };
                let Some(place) =
                    place.filter(|_| !self.places.contains_key(holder) || (is_typed && !typed.contains(holder)))
                else {
                    continue;
                };
                if evidence.get(holder).is_none_or(|it| {
                    (it.keys.len() <= 1 && self.is_named_as_config(it.name))
                        || self.declared(place, &it.keys) * 2 >= it.keys.len()
                }) {
                    self.places.insert(*holder, place.clone());
                    typed.extend(is_typed.then_some(*holder));
                    has_grown = true;
                }
            }
            if !has_grown {
                break;
            }
        }
    }

    /// The configuration, or the group in one, that `expr` is.
    fn place(&self, file: FileId, expr: ExprId, depth: u32) -> Option<Place> {
        let module = self.index.module(file);
        if depth > 8 || module.receiver_class(expr).is_some() {
            return None;
        }
        let group = step(module, module.through_names(expr)).and_then(|step| {
            let (family, prefix) = self.place(file, step.object, depth + 1)?;
            let name = format!("{prefix}{}", step.key);
            Some(self.families[family].keys.get(&name).filter(|key| key.is_group).map(|_| (family, format!("{name}."))))
        });
        group.unwrap_or_else(|| {
            self.typed_place(file, expr).or_else(|| self.places.get(&self.holder(file, expr)?.0)).cloned()
        })
    }

    /// The reads in `file`, and the writes.
    fn accesses(&self, file: FileId) -> (Vec<Read>, Vec<Read>) {
        let module = self.index.module(file);
        let (mut reads, mut writes): (Vec<Read>, Vec<Read>) = Default::default();
        for (expr, step) in module.expr_ids().filter_map(|expr| Some((expr, step(module, expr)?))) {
            let Some((family, prefix)) = self.place(file, step.object, 0) else { continue };
            let key = format!("{prefix}{}", step.key);
            let is_member = || {
                self.index.meaning(file, expr).iter().any(|it| matches!(it, Value::Bound(_) | Value::Named(_)))
                    || step.key.starts_with("model_fields")
            };
            let keys = &self.families[family].keys;
            // A field that the schema leaves as a plain dictionary may hold any key.
            let is_in_open_group = || {
                keys.get(prefix.trim_end_matches('.')).is_some_and(|group| {
                    group.field.is_some() && self.families[family].classes.iter().all(|(_, nested)| *nested != prefix)
                })
            };
            if !keys.contains_key(&key) && (is_member() || is_in_open_group()) {
                continue;
            }
            // `config.group.key` reads the key, not the group.
            if let Some(group) = reads.iter().rev().take(4).position(|read| read.expr == step.object) {
                reads.remove(reads.len() - 1 - group);
            }
            let list = if module[expr].is_target { &mut writes } else { &mut reads };
            list.push(Read { family, key, expr, is_optional: step.is_optional });
        }
        (reads, writes)
    }
}
