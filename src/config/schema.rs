//! Pydantic models and dataclasses that declare configuration keys: types, ranges, validators and computed values.

use super::{Family, Formula, Guard, Key};
use crate::index::{Field, FieldDefault, FileId, Index, SymbolRef, Value};
use crate::knowledge::config::{BOUND_KEYWORDS, bound_of_type};
use crate::model::*;
use crate::prelude::*;

/// The schema that a field's type is, where that is a single one.
pub fn nested_schema(index: &Index, field: &Field) -> Option<SymbolRef> {
    let (file, module) = (field.symbol.file, index.module(field.symbol.file));
    let is_one_type = |written: &str| !written.contains('[') || written.starts_with("Optional[");
    let annotation = index[field.symbol].annotation.filter(|&written| is_one_type(module.source(written)))?;
    let is_whole_name = |&part: &ExprId| module[part].parent.is_none_or(|outer| module.as_attribute(outer).is_none());
    let named = module.subtree(annotation).filter(is_whole_name).filter_map(|part| index.symbol(file, part));
    named.filter(|&other| index.can_be_schema(other)).exactly_one().ok()
}

/// Adds the keys of `class` and of the classes above and inside it, as far as `includes` accepts those.
pub fn add_fields(
    index: &Index,
    class: SymbolRef,
    prefix: &str,
    family: &mut Family,
    includes: &dyn Fn(SymbolRef) -> bool,
) {
    let is_new = |holder: &SymbolRef| !family.classes.iter().any(|(known, own)| known == holder && own == prefix);
    let holders = index.classes_above(class).filter(|&holder| includes(holder)).filter(is_new).collect_vec();
    family.classes.extend(holders.iter().map(|&holder| (holder, prefix.to_owned())));
    for field in index
        .fields(class)
        .into_iter()
        .filter(|field| index.parent(field.symbol).is_some_and(|it| holders.contains(&it)))
    {
        let name = format!("{prefix}{}", index[field.symbol].short_name());
        let is_within_limits = prefix.matches('.').count() < 4 && family.classes.len() < 1000;
        let nested =
            nested_schema(index, &field).filter(|&other| is_within_limits && other != class && includes(other));
        let variable =
            environment_variable(index, class, &field, family.keys.get(prefix.trim_end_matches('.')), family.schema);
        adopt_alias(index, class, &field, prefix, family);
        let key = family.keys.entry(name.clone()).or_default();
        if key.field.is_none() {
            (key.field, key.variable) = (Some(field), variable);
            key.is_group |= nested.is_some();
        }
        nested.into_iter().for_each(|nested| add_fields(index, nested, &format!("{name}."), family, includes));
    }
    // What a variant checks and computes says nothing of the keys that it shares with the schema.
    let is_variant = prefix.is_empty() && family.variants.contains(&class);
    let members = holders.into_iter().filter(|_| !is_variant).flat_map(|holder| index.files.members(holder));
    members
        .filter(|&member| index[member].kind.is_function())
        .for_each(|method| read_method(index, method, prefix, family));
}

/// Moves what the files set under the field's alias to the field's own key.
fn adopt_alias(index: &Index, class: SymbolRef, field: &Field, prefix: &str, family: &mut Family) {
    let (module, own) = (index.module(field.symbol.file), index[field.symbol].short_name());
    let call = field.options.and_then(|options| module.as_call(options));
    let written = ["validation_alias", "alias"].iter().filter_map(|keyword| module.keyword_arg(call?, keyword));
    let aliases =
        written.flat_map(|alias| module.subtree(alias)).filter_map(|part| module.plain_text(part)).collect_vec();
    let has_generator =
        || index.classes_above(class).any(|it| index.module(it.file).slice(index[it].span).contains("alias_generator"));
    let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let is_there = family.keys.contains_key(&format!("{prefix}{own}"));
    let generated = || {
        let mut names =
            family.keys.iter().filter(|(_, key)| key.field.is_none()).filter_map(|(name, _)| name.strip_prefix(prefix));
        names.find(|name| letters(name) == letters(own))
    };
    let alias = aliases.into_iter().find(|alias| family.keys.contains_key(&format!("{prefix}{alias}")));
    let alias = alias.or_else(|| (!is_there && family.base.is_some() && has_generator()).then(generated)?);
    let Some(alias) = alias.filter(|_| !is_there).map(|alias| format!("{prefix}{alias}")) else { return };
    let moved = family
        .keys
        .extract_if(.., |name, _| {
            name.strip_prefix(&alias).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
        .collect_vec();
    family.keys.extend(moved.into_iter().map(|(name, key)| (format!("{prefix}{own}{}", &name[alias.len()..]), key)));
}

/// The variable from which pydantic-settings reads `field`. `outer` is the key around it, and `root` the whole schema.
fn environment_variable(
    index: &Index,
    class: SymbolRef,
    field: &Field,
    outer: Option<&Key>,
    root: Option<SymbolRef>,
) -> Option<String> {
    let settings = root.filter(|_| outer.is_some()).unwrap_or(class);
    index.external_bases(settings).find(|base| base.ends_with(".BaseSettings"))?;
    let option = |name: &str| {
        index.classes_above(settings).find_map(|holder| {
            let module = index.module(holder.file);
            let table = index.files.member(holder, "model_config").and_then(|it| index[it].value);
            let in_table = table.and_then(|table| {
                module
                    .as_call(table)
                    .and_then(|call| module.keyword_arg(call, name))
                    .or_else(|| Some(module.entries(table).into_iter().find(|(key, _)| *key == name)?.1))
            });
            let in_class = || index[index.files.member(index.files.member(holder, "Config")?, name)?].value;
            let in_header = || {
                index[holder]
                    .bases
                    .iter()
                    .find(|base| base.keyword.is_some_and(|it| module.slice(it) == name))
                    .map(|base| base.value)
            };
            Some((holder.file, in_table.or_else(in_class).or_else(in_header)?))
        })
    };
    let text = |name: &str| option(name).map_or(Some(""), |(file, value)| index.constant_text(file, value));
    let (file, module) = (field.symbol.file, index.module(field.symbol.file));
    let call = field.options.and_then(|options| module.as_call(options));
    let alias = ["validation_alias", "alias", "env"].iter().find_map(|keyword| module.keyword_arg(call?, keyword));
    let name = alias.map_or(Some(index[field.symbol].short_name()), |alias| index.constant_text(file, alias))?;
    let start = match outer {
        Some(outer) => {
            format!("{}{}", outer.variable.as_ref()?, Some(text("env_nested_delimiter")?).filter(|it| !it.is_empty())?)
        }
        None => optional(alias.is_none(), text("env_prefix")?),
    };
    let is_exact = option("case_sensitive").is_some_and(|(file, value)| index.module(file).source(value) == "True");
    Some(if is_exact { start + name } else { (start + name).to_uppercase() })
}

/// Records which keys a method of the schema reads, computes and validates.
fn read_method(index: &Index, method: SymbolRef, prefix: &str, family: &mut Family) {
    let module = index.module(method.file);
    let key_of = |expr: ExprId| module.own_attribute(expr).map(|(_, name)| format!("{prefix}{name}"));
    let decorators = || {
        index[method]
            .decorators
            .iter()
            .map(|&expr| (module.last_name(module.without_call(expr)).unwrap_or_default(), expr))
    };
    let runs_on_load = index[method].short_name() == "__post_init__"
        || index[method].short_name() == "model_post_init"
        || decorators().any(|(name, _)| name.ends_with("validator"));
    if index[method].kind == SymbolKind::Property {
        let key = family.keys.entry(format!("{prefix}{}", index[method].short_name())).or_default();
        let returned = module.returns(method.id).filter_map(|(_, value)| value);
        (key.computed_in, key.formulas) =
            (vec![(method, true)], returned.map(|value| formula(index, method, value)).collect());
    }
    for expr in index[method].expr_ids() {
        let Some(name) = key_of(expr) else { continue };
        if module.is_target(expr) && runs_on_load {
            let Key { computed_in: computed, formulas, .. } = family.keys.entry(name).or_default();
            formulas.extend(assigned_formula(index, method, expr));
            if computed.last().is_none_or(|(last, _)| *last != method) {
                computed.push((method, is_always_assigned(index, method, expr)));
            }
        } else if let Some(key) = family.keys.get_mut(&name) {
            key.is_read_by_schema = true;
        }
    }
    let validators = decorators().filter(|(name, _)| matches!(*name, "field_validator" | "validator"));
    let args = validators.filter_map(|(_, decorator)| module.as_call(decorator)).flat_map(|call| &call.args);
    let names = args.filter(|arg| arg.keyword.is_none()).filter_map(|arg| module.plain_text(arg.value));
    let validated = names.map(|name| format!("{prefix}{name}")).collect_vec();
    for raise in index.raises(method).iter().filter(|raise| runs_on_load && raise.nested_in.is_none()) {
        let Some(condition) = module.conjunction(&raise.conditions) else { continue };
        let Some(Condition::Holds(test) | Condition::Fails(test)) = raise.conditions.last() else { continue };
        let names: FxHashSet<String> =
            module.subtree(*test).filter_map(key_of).chain(validated.iter().cloned()).collect();
        for name in names {
            if let Some(key) = family.keys.get_mut(&name) {
                key.guards.push(Guard { function: method, condition: condition.clone() });
            }
        }
    }
}

fn formula(index: &Index, function: SymbolRef, value: ExprId) -> Formula {
    let module = index.module(function.file);
    let condition = module.conjunction(&module.conditions(module[value].block));
    Formula { function, code: module.quote(module.through_names(value)), condition }
}

fn assigned_formula(index: &Index, method: SymbolRef, target: ExprId) -> Option<Formula> {
    let module = index.module(method.file);
    let write = module.writes_in(method.id).iter().find(|write| write.target == target)?;
    let (value, part) = match write.source {
        _ if write.kind == WriteKind::Update => {
            let (whole, value) = (module.statement_of(target)?.span, write.value?);
            return Some(Formula { code: module.one_line(whole), ..formula(index, method, value) });
        }
        Source::Unpacked { value, position } => (value, format!("[{position}]")),
        _ => (write.value?, String::new()),
    };
    let found = formula(index, method, value);
    Some(Formula { code: found.code + &part, ..found })
}

/// Whether `method` assigns the attribute `target` on every branch, without using its old value.
fn is_always_assigned(index: &Index, method: SymbolRef, target: ExprId) -> bool {
    let module = index.module(method.file);
    let assignments = module.writes_in(method.id).iter().filter(|write| write.kind == WriteKind::Assign);
    let same = assignments.filter(|write| module.source(write.target) == module.source(target));
    let fresh = same.filter(|write| {
        write.value.is_none_or(|value| module.subtree(value).all(|part| module.source(part) != module.source(target)))
    });
    let blocks: Vec<&Block> = fresh.map(|write| &module[module[write.target].block]).collect();
    blocks.iter().any(|block| match block.kind {
        BlockKind::Body => block.symbol == Some(method.id),
        BlockKind::If(test) => {
            block.parent == index[method].body && blocks.iter().any(|other| other.kind == BlockKind::Else(test))
        }
        _ => false,
    })
}

impl Index {
    /// The values that the schema allows for `key`, such as `> 0` or `"a", "b"`.
    pub fn valid_range(&self, key: &Key) -> Option<String> {
        let field = key.field.as_ref()?;
        let mut parts = Vec::new();
        self.describe_type(field.symbol.file, self[field.symbol].annotation?, 0, &mut parts)?;
        parts.extend(self.field_bounds(field).filter(|_| field.options == self[field.symbol].value));
        parts.iter().any(|part| part != "None").then(|| parts.join(", "))
    }

    /// The limits that a field's `Field(…)` sets, such as `≤ 99`.
    pub fn field_bounds(&self, field: &Field) -> Option<String> {
        let mut parts = Vec::new();
        self.describe_type(field.symbol.file, field.options?, 0, &mut parts);
        non_empty(parts.join(", "))
    }

    /// Appends the annotation's constraints to `parts`. None if they would be too narrow, as for `Literal["a"] | str`.
    fn describe_type(&self, file: FileId, annotation: ExprId, depth: u32, parts: &mut Vec<String>) -> Option<()> {
        let (file, expr) = self.origin(file, annotation);
        let module = self.module(file);
        let mut any_of = |choices: Vec<ExprId>| {
            let before = parts.len();
            let mut plain = 0;
            for choice in choices {
                let count = parts.len();
                self.describe_type(file, choice, depth + 1, parts)?;
                plain += usize::from(parts.len() == count);
            }
            if plain > 0 && parts[before..].iter().all(|part| part == "None") {
                parts.truncate(before);
            }
            (plain == 0 || parts.len() == before).then_some(())
        };
        match module[expr].kind {
            _ if depth > 8 => return None,
            ExprKind::Literal => parts.push(module.quote(expr)),
            ExprKind::Union(left, right) => any_of(vec![left, right])?,
            ExprKind::Index { object, key } => match module.last_name(object).unwrap_or_default() {
                "Literal" => parts.extend(module.one_or_many(key).into_iter().map(|item| module.quote(item))),
                "Union" => any_of(module.one_or_many(key))?,
                "Optional" | "Annotated" => {
                    for part in module.one_or_many(key) {
                        self.describe_type(file, part, depth + 1, parts)?
                    }
                }
                _ => {}
            },
            ExprKind::Call(call) => {
                parts.extend(BOUND_KEYWORDS.iter().filter_map(|(keyword, sign)| {
                    Some(format!("{sign} {}", module.quote(module.keyword_arg(&module[call], keyword)?)))
                }));
            }
            _ => match self.meaning(file, expr).last() {
                Some(Value::External(name)) => parts.extend(bound_of_type(name).map(str::to_owned)),
                Some(&Value::Symbol(class)) if self.external_bases(class).any(|base| base.starts_with("enum.")) => {
                    let module = self.module(class.file);
                    let values = module.members(class.id).filter_map(|id| Some((id, module[id].value?)));
                    parts.extend(values.map(|(id, value)| {
                        if module.as_call(value).is_some() { module[id].name.clone() } else { module.quote(value) }
                    }));
                }
                _ => {}
            },
        }
        Some(())
    }

    /// All the values that the schema allows for `key`, if it lists them in an enum or a `Literal`.
    pub fn members_of(&self, key: &Key) -> Option<Vec<Data>> {
        let field = key.field?.symbol;
        let (file, annotation) = self.origin(field.file, self[field].annotation?);
        let module = self.module(file);
        if let ExprKind::Index { object, key } = module[annotation].kind {
            let options = module.one_or_many(key).into_iter().map(|option| self.literal_data(file, option, 0));
            return options.collect::<Option<_>>().filter(|_| module.last_name(object) == Some("Literal"));
        }
        let class = self
            .symbol(file, annotation)
            .filter(|&class| self.external_bases(class).any(|base| base.starts_with("enum.")))?;
        self.files
            .members(class)
            .filter_map(|member| self[member].value)
            .map(|value| self.literal_data(class.file, value, 0))
            .collect()
    }

    /// The schema's default as data, where it is a literal, a list of them or the member of an enum.
    pub fn schema_default(&self, key: &Key) -> Option<Data> {
        let Some(field) = &key.field else {
            return key.assigned.and_then(|(file, value)| self.literal_data(file, value, 0));
        };
        let FieldDefault::Value(value) = field.default else { return None };
        self.literal_data(field.symbol.file, value, 0)
    }

    pub fn literal_data(&self, file: FileId, expr: ExprId, depth: u32) -> Option<Data> {
        let (file, expr) = self.origin(file, expr);
        let module = self.module(file);
        match module[expr].kind {
            _ if depth > 8 => None,
            ExprKind::Text(_) => module.plain_text(expr).map(|text| Data::Text(text.to_owned())),
            ExprKind::Literal if module.source(expr) == "None" => Some(Data::Null),
            ExprKind::Literal => {
                crate::analyze::yaml::parse_value(module.source(expr)).ok().filter(|data| data.as_text().is_none())
            }
            ExprKind::Sequence(items) => {
                let items = module.items(items).iter().map(|&item| self.literal_data(file, item, depth + 1));
                items.collect::<Option<_>>().map(Data::List)
            }
            ExprKind::Attribute { object, .. } => match self.meaning(file, expr).first()? {
                Value::Named(member) if self.symbol(file, object).is_some() => {
                    self.literal_data(member.file, self[*member].value?, depth + 1)
                }
                _ => None,
            },
            _ => None,
        }
    }
}
