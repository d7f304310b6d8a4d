//! Pydantic models and dataclasses that declare configuration keys: types, ranges, validators and computed values.

use super::{Family, Guard, Key};
use crate::index::{Field, FieldDefault, FileId, Index, SymbolRef, Value};
use crate::knowledge::config::{BOUND_KEYWORDS, bound_of_type, is_schema_name};
use crate::model::*;
use crate::prelude::*;

/// Adds each schema to the family that it describes, or to a new one. Returns the names in `given` that match nothing.
pub fn join_schemas<'g>(index: &Index, given: &'g [String], families: &mut Vec<Family>) -> Vec<&'g String> {
    let is_named = |class: SymbolRef, name: &str| {
        name == index[class].name || name == format!("{}.{}", index[class.file].name, index[class].name)
    };
    let is_given = |class: SymbolRef| given.iter().any(|name| is_named(class, name));
    let files: Vec<FileId> = index.files.ids_without_tests().collect();
    let classes = files.par_iter().flat_map_iter(|&file| index.symbols(file)).filter(|&class| {
        index[class].kind == SymbolKind::Class && index.family(class).is_some_and(|family| family.can_be_schema)
    });
    let mut schemas: Vec<(SymbolRef, Vec<Field>)> =
        classes.map(|class| (class, index.fields(class))).filter(|(_, fields)| !fields.is_empty()).collect();
    schemas.sort_by_key(|(class, fields)| Reverse((is_given(*class), fields.len())));
    let mut taken = FxHashSet::default();
    for family in families.iter_mut() {
        let top_keys = family.keys.iter().filter(|(name, key)| key.default.is_some() && !name.contains('.')).count();
        let shared = |fields: &[Field]| {
            fields.iter().filter(|field| family.keys.contains_key(index[field.symbol].short_name())).count()
        };
        let scored = schemas
            .iter()
            .map(|(class, fields)| (is_given(*class) && shared(fields) > 0, shared(fields), fields.len(), *class));
        let fitting = scored.filter(|&(is_given, shared, fields, class)| {
            !taken.contains(&class) && (is_given || (shared >= 2 && shared * 2 >= top_keys && shared * 3 >= fields))
        });
        if let Some((.., class)) =
            fitting.max_by_key(|&(is_given, shared, fields, _)| (is_given, shared, Reverse(fields)))
        {
            adopt(index, class, family, &mut taken);
        }
    }
    for &(class, _) in &schemas {
        let is_settings = index.external_bases(class).any(|base| base.ends_with(".BaseSettings"));
        let is_wanted =
            is_given(class) || (given.is_empty() && (is_settings || is_schema_name(index[class].short_name())));
        if is_wanted && !taken.contains(&class) {
            let mut family = Family { is_given: is_given(class), ..Family::default() };
            adopt(index, class, &mut family, &mut taken);
            families.push(family);
        }
    }
    given.iter().filter(|name| !schemas.iter().any(|(class, _)| is_named(*class, name))).collect()
}

fn adopt(index: &Index, class: SymbolRef, family: &mut Family, taken: &mut FxHashSet<SymbolRef>) {
    family.schema = Some(class);
    add_fields(index, class, "", family);
    taken.extend(family.classes.iter().map(|(class, _)| *class));
}

fn add_fields(index: &Index, class: SymbolRef, prefix: &str, family: &mut Family) {
    family.classes.extend(index.classes_above(class).map(|holder| (holder, prefix.to_owned())));
    for field in index.fields(class) {
        let name = format!("{prefix}{}", index[field.symbol].short_name());
        let module = index.module(field.symbol.file);
        let is_one_type = |written: &str| !written.contains('[') || written.contains("Optional[");
        let annotation = index[field.symbol].annotation.filter(|&written| is_one_type(module.source(written)));
        let parts = annotation.into_iter().flat_map(|written| module.subtree(written));
        let mut named = parts.filter_map(|part| index.symbol(field.symbol.file, part));
        let nested = named.find(|&other| index.family(other).is_some_and(|family| family.can_be_schema));
        let nested =
            nested.filter(|&other| prefix.matches('.').count() < 4 && family.classes.len() < 1000 && other != class);
        let key = family.keys.entry(name.clone()).or_default();
        key.field = Some(field);
        key.is_group |= nested.is_some();
        if let Some(nested) = nested {
            add_fields(index, nested, &format!("{name}."), family);
        }
    }
    let members = index.classes_above(class).flat_map(|holder| index.files.members(holder));
    members
        .filter(|&member| index[member].kind.is_function())
        .for_each(|method| read_method(index, method, prefix, family));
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
        family.keys.entry(format!("{prefix}{}", index[method].short_name())).or_default().computed_in =
            vec![(method, true)];
    }
    for expr in index[method].expr_ids() {
        let Some(name) = key_of(expr) else { continue };
        if module[expr].is_target && runs_on_load {
            let computed = &mut family.keys.entry(name).or_default().computed_in;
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
    for raise in index.raises(method).into_iter().filter(|raise| runs_on_load && raise.nested_in.is_none()) {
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
        if let Some(options) = field.options {
            self.describe_type(field.symbol.file, options, 0, &mut parts);
        }
        parts.iter().any(|part| part != "None").then(|| parts.join(", "))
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

    /// The schema's default as data, where it is a literal, a list of them or the member of an enum.
    pub fn schema_default(&self, key: &Key) -> Option<Data> {
        let field = key.field.as_ref()?;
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
