//! Collects a file's accesses, with evidence about the variables and attributes whose values are not known.

use super::steps::{Step, step};
use super::values::{ValueReader, Verdict};
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::knowledge::config::{is_config_name, may_make_config};
use crate::model::*;
use crate::prelude::*;
use crate::settings::ConfigSettings;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder<'i> {
    Variable(FileId, VariableId),
    /// An attribute, identified by the class that declares it.
    Attribute(SymbolRef, &'i str),
    /// An attribute of some other object, as in `engine.config`.
    OtherAttribute(FileId, &'i str),
}

pub struct Evidence<'i> {
    pub file: FileId,
    pub name: &'i str,
    pub is_item: bool,
    pub keys: FxHashSet<&'i str>,
    /// Its name or class suggests a configuration.
    pub is_likely: bool,
}

pub enum Passed<'i> {
    Holder(Holder<'i>),
    /// An instance of this schema class.
    Config(SymbolRef),
    Other,
    Unknown,
}

/// An access that may read a key.
pub struct Access<'i> {
    pub expr: ExprId,
    pub object: ExprId,
    pub key: &'i str,
    pub is_optional: bool,
    pub is_target: bool,
    /// The object's class defines a member with this name.
    pub is_member: bool,
    /// The access that yields the object, as `a.b` does in `a.b.c`.
    pub outer: Option<ExprId>,
    pub verdict: Verdict,
    pub holder: Option<Holder<'i>>,
    /// The settings say that an object of its name is the configuration.
    pub is_given: bool,
    pub is_mixed: bool,
}

#[derive(Default)]
pub struct ConfigEvidence<'i> {
    pub evidence: IndexMap<Holder<'i>, Evidence<'i>>,
    pub assignments: Vec<(Holder<'i>, Passed<'i>)>,
}

pub struct EvidenceCollector<'i> {
    pub index: &'i Index,
    pub settings: &'i ConfigSettings,
    pub values: &'i ValueReader<'i>,
    pub schemas: FxHashSet<SymbolRef>,
}

pub fn is_named_as_config(settings: &ConfigSettings, name: &str) -> bool {
    is_config_name(name)
        || settings.likely_names.iter().any(|likely| likely.eq_ignore_ascii_case(name.trim_start_matches('_')))
        || settings.names.iter().any(|given| given == name)
}

/// Follows aliases such as `cfg = self.config`, up to a variable that is assigned anything else.
fn unaliased(module: &Module, expr: ExprId) -> ExprId {
    let next = |&name: &ExprId| module.assigned_value(name).filter(|&value| module.last_name(value).is_some());
    successors(Some(expr), next).take(8).last().unwrap_or(expr)
}

impl<'i> EvidenceCollector<'i> {
    fn schema_of(&self, file: FileId, expr: ExprId) -> Option<SymbolRef> {
        self.index.meaning(file, expr).iter().filter_map(Value::instance_of).find(|class| self.schemas.contains(class))
    }

    /// A class with `__getattr__` or `__getitem__` may wrap a configuration.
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
                Value::Instance(class) => !self.schemas.contains(class) && !self.is_wrapper(value),
                Value::Made(maker) => !may_make_config(maker),
                Value::External(name) => !name.contains("()"),
                Value::Unknown => false,
                _ => true,
            })
    }

    fn attribute_holder(&self, class: SymbolRef, name: &'i str) -> Holder<'i> {
        Holder::Attribute(self.index.declaring_class(class, name).unwrap_or(class), name)
    }

    fn holder(&self, file: FileId, expr: ExprId) -> Option<(Holder<'i>, &'i str)> {
        let module = self.index.module(file);
        let expr = unaliased(module, expr);
        let name =
            module.last_name(expr).filter(|name| !self.settings.ignore_names.iter().any(|ignored| ignored == name))?;
        let holder = match (module[expr].kind, module.own_attribute(expr)) {
            _ if module.receiver_class(expr).is_some() || self.is_something_else(file, expr) => return None,
            (_, Some((id, _))) => self.attribute_holder(SymbolRef { file, id }, name),
            (ExprKind::Name(variable), _) => Holder::Variable(file, variable?),
            _ => Holder::OtherAttribute(file, Some(name).filter(|name| is_named_as_config(self.settings, name))?),
        };
        Some((holder, name))
    }

    /// Collects the file's evidence about holders, and its accesses in source order.
    pub fn collect(&self, file: FileId) -> (ConfigEvidence<'i>, Vec<Access<'i>>) {
        let module = self.index.module(file);
        let (mut evidence, mut accesses) = (IndexMap::default(), Vec::new());
        for (expr, taken) in module.expr_ids().filter_map(|expr| Some((expr, step(module, expr)?))) {
            let Step { object, key, is_item, is_optional } = taken;
            if module.receiver_class(object).is_some() {
                continue;
            }
            let is_ignored = |name: &str| self.settings.ignore_names.iter().any(|ignored| ignored == name);
            if module.last_name(object).is_some_and(is_ignored) {
                continue;
            }
            let (held, verdict) = (self.holder(file, object), self.values.verdict(file, object, key, is_item));
            let outer = Some(module.through_names(object)).filter(|&object| step(module, object).is_some());
            if held.is_some() || outer.is_some() || matches!(verdict, Verdict::Declared(_) | Verdict::Undeclared(_)) {
                let is_member = key.starts_with("model_fields")
                    || self
                        .index
                        .meaning(file, expr)
                        .iter()
                        .any(|value| matches!(value, Value::Bound(_) | Value::Named(_)));
                let (is_target, holder) = (module.is_target(expr), held.map(|(holder, _)| holder));
                let is_mixed = matches!(verdict, Verdict::Declared(_)) && self.values.is_mixed(file, object, key);
                let is_given = held.is_some_and(|(_, name)| self.settings.names.iter().any(|given| given == name));
                accesses.push(Access {
                    expr,
                    object,
                    key,
                    is_optional,
                    is_target,
                    is_member,
                    outer,
                    verdict,
                    holder,
                    is_given,
                    is_mixed,
                });
            }
            let Some((holder, name)) = held else { continue };
            let found = evidence.entry(holder).or_insert_with(|| {
                let is_likely = is_named_as_config(self.settings, name)
                    || self.may_wrap(file, object)
                    || self.values.is_loaded(file, object);
                Evidence { file, name, is_item, keys: FxHashSet::default(), is_likely }
            });
            found.keys.insert(key);
        }
        (ConfigEvidence { evidence, assignments: self.assignments_in(file) }, accesses)
    }

    fn may_wrap(&self, file: FileId, expr: ExprId) -> bool {
        self.index.meaning(file, expr).iter().any(|value| {
            self.is_wrapper(value)
                || matches!(value, Value::Made(maker) if maker.contains('.') && may_make_config(maker))
        })
    }

    fn passed(&self, file: FileId, value: ExprId) -> Passed<'i> {
        match (self.schema_of(file, value), self.holder(file, value)) {
            (Some(class), _) => Passed::Config(class),
            (_, Some((holder, _))) => Passed::Holder(holder),
            _ if self.is_something_else(file, value) => Passed::Other,
            _ => Passed::Unknown,
        }
    }

    /// The values that `file` passes to holders, as arguments or by assigning attributes.
    fn assignments_in(&self, file: FileId) -> Vec<(Holder<'i>, Passed<'i>)> {
        let (index, module) = (self.index, self.index.module(file));
        let mut found = Vec::new();
        for call in &module.calls {
            for callee in index.callees(file, call) {
                let bound = index.bound_args(file, call, callee);
                let class =
                    callee.callable().filter(|&class| bound.is_empty() && index[class].kind == SymbolKind::Class);
                let field =
                    |arg: &Argument| Some((self.attribute_holder(class?, module.slice(arg.keyword?)), arg.value));
                let params =
                    bound.iter().map(|(callee, param, value)| (Holder::Variable(callee.file, param.variable), *value));
                let given = params.chain(call.args.iter().filter_map(field));
                found.extend(given.map(|(holder, value)| (holder, self.passed(file, value))));
            }
        }
        for write in &module.writes {
            if let (Some((id, name)), Some(value)) = (module.own_attribute(write.target), write.value) {
                found.push((self.attribute_holder(SymbolRef { file, id }, name), self.passed(file, value)));
            }
        }
        // Tests pass mocks in place of the real configuration.
        found.retain(|(_, passed)| !(index[file].is_test && matches!(passed, Passed::Other | Passed::Unknown)));
        found
    }
}
