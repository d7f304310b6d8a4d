//! What code changes after the configuration is loaded, so that its loaded value decides nothing.

use crate::config::dispatch::Dispatches;
use crate::config::load::Method;
use crate::config::values::changed_object;
use crate::config::{Config, Loader};
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::knowledge::config::{changes_collection, changes_object, is_config_name};
use crate::model::*;
use crate::prelude::*;

#[derive(Default)]
pub struct Changes<'i> {
    /// The last names of the keys that may get another value.
    keys: FxHashSet<&'i str>,
    /// The prefixes of the groups in which a key with a computed name is set.
    groups: FxHashSet<String>,
    /// The keys whose lists or mappings are changed in place.
    wholes: FxHashSet<String>,
    /// The attributes that are assigned on something other than `self`, and the variables that are changed in place.
    pub attributes: FxHashSet<&'i str>,
}

impl<'i> Changes<'i> {
    pub fn new(
        index: &'i Index,
        config: &'i Config,
        method: Method,
        prefixes: &FxHashMap<usize, String>,
        files: impl Iterator<Item = FileId>,
        mut runs_later: impl FnMut(FileId, ExprId) -> bool,
    ) -> Self {
        let classes: FxHashSet<SymbolRef> =
            prefixes.keys().flat_map(|&at| &config.families[at].classes).map(|(class, _)| *class).collect();
        let builds = |target: SymbolRef| {
            Method::Project(Loader::Function(target)) == method
                || index.classes_above(target).any(|class| classes.contains(&class))
        };
        let is_untyped = prefixes.keys().any(|&at| config.families[at].schema.is_none());
        let (mut changes, mut loads) = (Changes::default(), 0);
        for file in files {
            let module = index.module(file);
            let is_schema = |id: SymbolId| index.can_be_schema(SymbolRef { file, id });
            let may_be_config = |expr: ExprId| {
                let mut parts = chain(module.subtree(expr), module.subtree(module.through_names(expr)));
                parts.any(|part| {
                    module.last_name(part).is_some_and(is_config_name)
                        || module.receiver_class(part).is_some_and(is_schema)
                        || config.holders[file.0 as usize].contains_key(&part)
                })
            };
            let groups_in = |expr: ExprId| {
                let scopes = config.holders[file.0 as usize].get(&expr).into_iter().flatten();
                scopes.filter_map(|(family, group)| Some(format!("{}{group}", prefixes.get(family)?)))
            };
            let writes = config.writes[file.0 as usize].iter().filter(|write| runs_later(file, write.expr));
            changes.keys.extend(writes.map(|write| short_name(&write.key)));
            let updated =
                module.writes.iter().filter(|write| write.kind == WriteKind::Update).map(|write| write.target);
            let receivers = module
                .calls
                .iter()
                .filter_map(|call| module.as_attribute(call.callee))
                .filter(|(_, name)| changes_collection(name));
            let items = module.writes.iter().filter_map(|write| {
                if let ExprKind::Index { object, .. } = module[write.target].kind { Some(object) } else { None }
            });
            for changed in
                chain!(updated.clone(), receivers.map(|(object, _)| object), items).filter(|&it| runs_later(file, it))
            {
                let read = Dispatches::new(index, config, file).read_behind(changed);
                changes
                    .wholes
                    .extend(read.and_then(|read| Some(format!("{}{}", prefixes.get(&read.family)?, read.key))));
                changes
                    .attributes
                    .extend(module.last_name(changed).filter(|_| module.own_attribute(changed).is_none()));
            }
            // A dictionary that is written out may take the place of one that was loaded, or be merged into it.
            let tables = module.expr_ids().filter(|_| is_untyped).filter(|&expr| {
                matches!(module[expr].kind, ExprKind::Mapping(_) | ExprKind::Pair(..) | ExprKind::Call(_))
            });
            for table in tables {
                let pair = if let ExprKind::Pair(key, _) = module[table].kind { module.plain_text(key) } else { None };
                let names = module.entries(table).into_iter().map(|(name, _)| name).chain(pair).collect_vec();
                changes.keys.extend(if !names.is_empty() && runs_later(file, table) { names } else { Vec::new() });
            }
            changes.groups.extend(updated.filter(|&it| runs_later(file, it)).flat_map(groups_in));
            for target in module.writes.iter().map(|write| write.target).filter(|&target| runs_later(file, target)) {
                match (module[target].kind, module.as_attribute(target)) {
                    (ExprKind::Index { object, key }, _) if may_be_config(object) => {
                        match index.constant_text(file, key) {
                            Some(name) => _ = changes.keys.insert(name),
                            None => changes.groups.extend(groups_in(object)),
                        }
                    }
                    (_, Some((object, name))) => {
                        changes.keys.extend(may_be_config(object).then_some(name));
                        changes.attributes.extend(module.receiver_class(object).is_none().then_some(name));
                    }
                    _ => {}
                }
            }
            for call in module.calls.iter().filter(|call| runs_later(file, call.expr)) {
                let is_change = module.last_name(call.callee).is_some_and(changes_object);
                let built = index.callees(file, call).iter().filter_map(Value::callable).find(|&target| builds(target));
                let subject = changed_object(index, file, call);
                if is_change && has_computed_names(index, file, call) {
                    changes.groups.extend(subject.into_iter().flat_map(groups_in));
                }
                if built.is_some() || (is_change && subject.is_some_and(may_be_config)) {
                    changes.keys.extend(names_in(module, call));
                } else if is_change {
                    changes.attributes.extend(names_in(module, call));
                }
                // Any instance but the loaded one has values of its own.
                let is_load = match method {
                    Method::Project(Loader::Function(loader)) if index[loader].kind == SymbolKind::Class => {
                        built == Some(loader) && call.args.iter().all(|arg| arg.keyword.is_some())
                    }
                    _ => call.args.iter().any(|arg| arg.is_spread),
                };
                loads += usize::from(is_load && built.is_some());
                let fields = built.filter(|_| !is_load || loads > 1).into_iter().flat_map(|class| index.fields(class));
                changes.keys.extend(fields.map(|field| index[field.symbol].short_name()));
            }
        }
        changes
    }

    /// Whether `more` held anything new.
    pub fn add(&mut self, more: Changes<'i>) -> bool {
        let count = |all: &Changes| all.keys.len() + all.wholes.len() + all.groups.len() + all.attributes.len();
        let before = count(self);
        self.keys.extend(more.keys);
        self.wholes.extend(more.wholes);
        self.groups.extend(more.groups);
        self.attributes.extend(more.attributes);
        count(self) > before
    }

    pub fn may_change(&self, key: &str) -> bool {
        self.wholes.contains(key)
            || key.split('.').any(|part| self.keys.contains(part))
            || self.groups.iter().any(|group| key.starts_with(group))
    }
}

/// Whether a call that changes an object takes the names of what it changes from a value.
fn has_computed_names(index: &Index, file: FileId, call: &Call) -> bool {
    let module = index.module(file);
    let is_function = call.args.first().map(|arg| arg.value) == changed_object(index, file, call);
    let mut given = call
        .args
        .iter()
        .filter(|arg| arg.keyword.is_none_or(|name| module.slice(name) == "update"))
        .skip(usize::from(is_function));
    let is_written_out = |value: ExprId| match module[module.through_names(value)].kind {
        ExprKind::Mapping(items) => {
            module.items(items).iter().step_by(2).all(|&key| module.plain_text(key).is_some())
                && module.as_variable(value).is_none()
        }
        _ => index.constant_text(file, value).is_some(),
    };
    given.next().is_some_and(|arg| arg.is_spread || !is_written_out(arg.value))
}

/// The keywords of a call, and the keys that its strings name, as `"a.b=1"` does.
fn names_in<'m>(module: &'m Module, call: &'m Call) -> Vec<&'m str> {
    let parts = call.args.iter().flat_map(|arg| module.subtree(module.through_names(arg.value))).collect_vec();
    let texts = parts.iter().filter_map(|&part| {
        if let ExprKind::Text(text) = module[part].kind { Some(module.literal(text)) } else { None }
    });
    let calls = chain([call], parts.iter().filter_map(|&part| module.as_call(part)));
    let keywords = calls.flat_map(|call| &call.args).filter_map(|arg| Some(module.slice(arg.keyword?)));
    texts.map(|text| short_name(text.split('=').next().unwrap_or(text))).chain(keywords).collect()
}
