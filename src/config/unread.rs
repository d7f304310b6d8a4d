//! Finds the keys that nothing reads. It goes by every way in which code could name one, so it needs no guess about objects.

use super::scopes::Scope;
use super::values::ValueReader;
use super::{Family, Key};
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::knowledge::config::{is_config_name, is_inert, keeps_keys_unread};
use crate::model::*;
use crate::prelude::*;

/// How code takes a value whole.
#[derive(Clone, Copy, PartialEq)]
enum WholeUse {
    Spread,
    GivenToLibrary,
    /// By `items` or `values`.
    Iterated,
}

/// The ways in which the code outside tests may read a key.
#[derive(Default)]
pub struct Mentions<'i> {
    /// Of attributes, in strings, and in `${…}`.
    names: FxHashSet<&'i str>,
    /// The names under which it assigns an item or sets an attribute by a call, and those that it asks for with `in`.
    added: FxHashSet<&'i str>,
    /// The start and the end of each format string that may build a name.
    patterns: FxHashSet<(&'i str, &'i str)>,
    wholes: Vec<(FileId, ExprId, WholeUse)>,
    /// The groups that are spread into arguments, or whose items are gone through.
    spread: FxHashSet<Scope>,
    /// The groups that a library is given.
    handed_over: FxHashSet<Scope>,
    /// The classes whose methods go through all their fields.
    listed: FxHashSet<SymbolRef>,
    /// A mapping that is named like a configuration, and whose value is not known, is spread into arguments.
    has_unknown_spread: bool,
}

impl<'i> Mentions<'i> {
    /// As far as the index tells. [`Mentions::add_groups`] adds the rest, once values are followed.
    pub fn new(index: &'i Index) -> Self {
        let files = index
            .files
            .ids_without_tests()
            .filter(|&file| index.module(file).language == Language::Python)
            .collect_vec();
        let mut all = Mentions::default();
        for found in files.par_iter().map(|&file| Mentions::in_file(index, file)).collect::<Vec<_>>() {
            all.names.extend(found.names);
            all.added.extend(found.added);
            all.patterns.extend(found.patterns);
            all.listed.extend(found.listed);
            all.wholes.extend(found.wholes);
        }
        let entries = index.data_files.iter().flat_map(|(_, data)| &data.entries);
        let references =
            entries.flat_map(|entry| entry.written.split("${").skip(1)).filter_map(|rest| rest.split('}').next());
        all.names.extend(references.flat_map(|reference| reference.split(|c| !is_name_char(c))));
        all
    }

    pub(super) fn add_groups(&mut self, index: &Index, values: &ValueReader) {
        for (file, whole, how) in std::mem::take(&mut self.wholes) {
            let scopes = values.scopes_of(file, whole);
            self.has_unknown_spread |= how == WholeUse::Spread
                && scopes.is_empty()
                && index.module(file).last_name(whole).is_some_and(is_config_name);
            match how {
                WholeUse::Spread => self.spread.extend(scopes),
                WholeUse::GivenToLibrary => self.handed_over.extend(scopes),
                // A loop over the whole configuration only prints or copies it.
                WholeUse::Iterated => self.spread.extend(scopes.into_iter().filter(|(_, group)| !group.is_empty())),
            }
        }
    }

    fn in_file(index: &'i Index, file: FileId) -> Self {
        let (module, mut found) = (index.module(file), Mentions::default());
        let schemas: FxHashSet<SymbolRef> = index.symbols(file).filter(|&class| index.can_be_schema(class)).collect();
        for expr in module.expr_ids().filter(|&expr| !module.is_target(expr)) {
            let Some((object, name)) = module.as_attribute(expr) else { continue };
            let is_other_class = module.receiver_class(object).is_some_and(|id| {
                !schemas.contains(&SymbolRef { file, id })
                    && index.declaring_class(SymbolRef { file, id }, name).is_some()
            });
            if !is_other_class && !matches!(index.meaning(file, object), [Value::Module(_)]) {
                found.names.insert(name);
            }
        }
        for (value, is_formatted) in module.literals().filter(|(value, _)| !value.contains(char::is_whitespace)) {
            found.names.extend(once(value).chain(value.rsplit('.').next()));
            let ends = value.split_once('{').zip(value.rsplit_once('}')).map(|((start, _), (_, end))| (start, end));
            let is_name = |(start, end): &(&str, &str)| {
                start.len() + end.len() > 2 && chain(start.chars(), end.chars()).all(is_name_char)
            };
            found.patterns.extend(ends.filter(|_| is_formatted || value.contains("{}")).filter(is_name));
            found
                .patterns
                .extend((value.len() > 3 && value.ends_with('_') && is_identifier(value)).then_some((value, "")));
        }
        let assigned = module.writes.iter().filter_map(|write| {
            if let ExprKind::Index { key, .. } = module[write.target].kind { Some(key) } else { None }
        });
        found.added.extend(assigned.filter_map(|key| module.plain_text(key)));
        let tested = module.exprs.iter().filter_map(|expr| match expr.kind {
            ExprKind::Compare { left, operator: Comparison::In | Comparison::NotIn, .. } => module.plain_text(left),
            _ => None,
        });
        found.added.extend(tested);
        // `"%(name)s" % config` and `"{name}".format_map(config)`.
        let fields = module
            .literals()
            .filter(|(_, is_formatted)| !is_formatted)
            .flat_map(|(value, _)| chain(value.split("%(").skip(1), value.split('{').skip(1)));
        found.names.extend(fields.filter_map(|rest| rest.split_once([')', '}', ':', '!'])).map(|(name, _)| name));
        for call in &module.calls {
            if matches!(module.last_name(call.callee), Some("setattr" | "__setattr__" | "setdefault" | "update")) {
                let parts = call
                    .args
                    .iter()
                    .flat_map(|arg| module.subtree(arg.value))
                    .filter_map(|part| module.plain_text(part));
                found.added.extend(
                    parts.chain(call.args.iter().filter_map(|arg| Some(module.slice(arg.keyword?)))).map(short_name),
                );
            }
            // A class that lists its own fields reads them by computed names.
            let own = module.arg(call, 0, "").and_then(|first| module.receiver_class(first));
            let lists_fields = matches!(module.last_name(call.callee), Some("fields" | "asdict" | "vars"));
            found.listed.extend(own.filter(|_| lists_fields).map(|id| SymbolRef { file, id }));
            let is_schema = || {
                index.callees(file, call).iter().filter_map(Value::callable).any(|callee| index.can_be_schema(callee))
            };
            let is_library =
                index.external(file, call.callee).is_some_and(|name| !keeps_keys_unread(name) && !is_inert(name));
            let given = call.args.iter().filter(|arg| (arg.is_spread && !is_schema()) || is_library);
            let how = |arg: &Argument| if arg.is_spread { WholeUse::Spread } else { WholeUse::GivenToLibrary };
            found.wholes.extend(given.map(|arg| (file, as_whole(module, arg.value), how(arg))));
            if let Some((object, "items" | "values")) = module.as_attribute(call.callee) {
                found.wholes.push((file, as_whole(module, object), WholeUse::Iterated));
            }
        }
        found
    }

    pub(super) fn may_add(&self, name: &str) -> bool {
        self.added.contains(name)
    }

    pub(super) fn mark_unread(&self, index: &Index, at: usize, family: &mut Family) {
        // Flask and its extensions read keys themselves.
        if family.is_flask || (family.schema.is_none() && self.has_unknown_spread) {
            return;
        }
        let has_loader_and_schema = family.base.is_some() && family.schema.is_some();
        let is_used_whole = |prefix: String| {
            let group = prefix.trim_end_matches('.');
            let is_typed = family.classes.iter().any(|(_, own)| *own == prefix);
            (!is_typed && (family.readers.contains_key(group) || self.is_dynamic_group(family, group)))
                || family.keys.contains_key(&format!("{prefix}_target_"))
                || self.spread.contains(&(at, prefix.clone()))
                || (!has_loader_and_schema && self.handed_over.contains(&(at, prefix)))
        };
        let is_unread = |(name, key): &(&String, &Key)| {
            let last = name.rsplit('.').next().unwrap_or(name);
            let mut prefixes =
                once(0).chain(name.match_indices('.').map(|(dot, _)| dot + 1)).map(|end| name[..end].to_owned());
            !(key.is_group
                || key.is_read_by_schema
                || family.readers.contains_key(*name)
                || last.starts_with('_')
                || key
                    .field
                    .and_then(|field| index.parent(field.symbol))
                    .is_some_and(|class| self.listed.contains(&class))
                || self.names.contains(last)
                || self.patterns.iter().any(|(start, end)| {
                    last.len() > start.len() + end.len() && last.starts_with(start) && last.ends_with(end)
                }))
                && !prefixes.any(is_used_whole)
        };
        let unread = family.keys.iter().filter(is_unread).map(|(name, _)| name.clone()).collect_vec();
        unread.iter().for_each(|name| _ = family.keys.entry(name.clone()).and_modify(|key| key.is_unread = true));
    }

    /// The code names the group, and no read of a key in it was found, so it may take the group whole.
    fn is_dynamic_group(&self, family: &Family, group: &str) -> bool {
        let has_read_inside =
            family.readers.keys().any(|key| key.strip_prefix(group).is_some_and(|rest| rest.starts_with('.')));
        !group.is_empty() && self.names.contains(short_name(group)) && !has_read_inside
    }
}

/// `x` in `asdict(x)`, `x.model_dump()`, `x.__dict__` and the like.
fn as_whole(module: &Module, mut expr: ExprId) -> ExprId {
    for _ in 0..3 {
        let value = module.through_names(expr);
        let callee = module.without_call(value);
        let inner = match (module.last_name(callee), module.as_call(value)) {
            (Some("asdict" | "vars" | "dict" | "to_container" | "to_object" | "deepcopy"), Some(call))
                if !call.args.is_empty() =>
            {
                Some(call.args[0].value)
            }
            (Some("model_dump" | "dict" | "to_dict" | "__dict__" | "copy"), _) => {
                module.as_attribute(callee).map(|(object, _)| object)
            }
            _ => None,
        };
        expr = inner.unwrap_or(expr);
    }
    expr
}
