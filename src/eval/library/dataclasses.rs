//! Dataclasses and attrs, and the fields that they share with pydantic's models.

use super::*;
use crate::model::tree::Expr;

/// A field as its class declares it.
pub struct Field {
    pub name: Name,
    pub holder: Id,
    pub annotation: Arc<Expr>,
    /// The arguments of its `field(…)` or `Field(…)`. A plain default is under `default`.
    pub options: IndexMap<Name, Value>,
    pub origin: Origin,
}

impl Interpreter<'_> {
    pub(super) fn is_dataclass(&self, class: Id) -> bool {
        self.lineage(class)
            .into_iter()
            .any(|holder| self.class_at(holder).is_some_and(|class| class.dataclass.is_some()))
    }

    pub(super) fn call_dataclasses(&mut self, name: &str, mut args: Arguments) -> Eval {
        let first = args.at(0);
        let class = self.class_of(&first).or(first.as_object());
        match (short_name(name), class) {
            ("dataclass" | "define" | "frozen" | "mutable", _) if args.positional.is_empty() => {
                Ok(Value::record("partial", args.with_first(Value::library(name))))
            }
            ("dataclass" | "define" | "frozen" | "mutable", Some(class)) => {
                args.keywords.insert("validates".into(), name.starts_with("pydantic").into());
                self.change_class(class, |class| class.dataclass = Some(args));
                Ok(first)
            }
            ("field" | "ib", _) => Ok(Value::record("field", args)),
            ("Factory", _) if args.keywords.is_empty() => {
                Ok(Value::record("field", Arguments::named([("factory".into(), first)])))
            }
            ("is_dataclass", _) if first.known()?.as_library().is_none_or(|name| !name.contains('.')) => {
                Ok(class.is_some_and(|class| self.is_dataclass(class)).into())
            }
            ("asdict", Some(_)) if args.keywords.is_empty() => self.plain_copy(&first),
            ("fields", Some(class)) => {
                self.field_table(class).and_then(|table| self.call_method(&table, "values", Arguments::default()))
            }
            ("replace" | "evolve", Some(class)) => {
                let mut all = self.field_values(&first, class).and_then(|values| self.entries(&values))?;
                let in_constructor = self
                    .fields(class)?
                    .into_iter()
                    .filter(Field::is_in_constructor)
                    .map(|field| field.name)
                    .collect_vec();
                all.retain(|name, _| in_constructor.contains(name));
                for (name, value) in args.keywords {
                    all.insert(name.clone(), all.get(&name).into_iter().fold(value, Value::also_from));
                }
                self.construct(class, Arguments { gap: args.gap, ..Arguments::named(all) })
            }
            ("from_dict", _)
                if args.get(2, "config").is_none()
                    && let Some((class, data)) = args.get(0, "data_class").zip(args.get(1, "data")) =>
            {
                self.build_from(class, data)
            }
            _ => first.known().and(self.unknown(format!("`{name}` is not evaluated"))),
        }
    }

    /// Builds a model or a dataclass from nested mappings. A key that a dataclass lacks is passed over.
    pub fn build_from(&mut self, class: &Value, data: &Value) -> Eval {
        let Some(id) = class.known()?.as_object() else { return self.unknown("a class is expected") };
        let (mut given, gap) = self.without_nodes(data).and_then(|data| self.known_entries(&data))?;
        if self.is_dataclass(id) {
            let fields = self.fields(id)?;
            given.retain(|name, _| fields.iter().any(|field| field.name == *name));
            for field in fields {
                let Some(inner) = given.get_mut(&field.name).filter(|inner| self.as_mapping(inner).is_some()) else {
                    continue;
                };
                let options = self.annotation(&field).map(|annotation| validation::options_of(&annotation))?;
                if let Some(nested) = options.iter().find(|option| self.class_of_class(option).is_some()) {
                    *inner = or_unknown(self.nested(|this| this.build_from(nested, inner)))?;
                }
            }
        }
        self.construct(id, Arguments { gap, ..Arguments::named(given) })
    }

    fn without_nodes(&mut self, data: &Value) -> Eval {
        let is_node = data.as_object().is_some_and(|id| matches!(self.heap[id].shape, Shape::Node { .. }));
        if is_node { self.plain_copy(data) } else { Ok(data.clone()) }
    }

    /// Inherited ones first.
    pub(super) fn fields(&self, id: Id) -> Eval<Vec<Field>> {
        let (mut fields, is_dataclass) = (IndexMap::default(), self.is_dataclass(id));
        for holder in self.lineage(id).into_iter().rev() {
            let Some(class) = self.class_at(holder).filter(|class| !is_dataclass || class.dataclass.is_some()) else {
                continue;
            };
            let mut is_keyword_only = class.dataclass.as_ref().is_some_and(|options| options.is_on("kw_only"));
            for (name, annotation) in &class.annotations {
                is_keyword_only |= &**name == "_";
                if !class.declares_field(name, self.index) {
                    continue;
                }
                let given = if is_dataclass {
                    self.class_attribute(holder, name)
                } else {
                    self.heap[holder].entries.get(name).cloned()
                };
                let mut options: IndexMap<Name, Value> =
                    IndexMap::from_iter([("kw_only".into(), is_keyword_only.into())]);
                match given.as_ref().and_then(|given| given.as_record("field")) {
                    Some(args) => options.extend(pydantic::options_in(args)),
                    None => options.extend(given.map(|given| ("default".into(), given))),
                }
                let origin = class.file.map_or_else(|| self.here(), |file| Origin::Code(file, annotation.span.start));
                fields.insert(
                    name.clone(),
                    Field { name: name.clone(), holder, annotation: annotation.clone(), options, origin },
                );
            }
        }
        self.spend(fields.len() / 4)?;
        Ok(fields.into_values().collect())
    }

    pub(super) fn annotation(&mut self, field: &Field) -> Eval {
        let Some(class) = self.class_at(field.holder) else { return self.unknown("a class is expected") };
        // A default may hide the type of the same name, so of the class's own names only classes count.
        let inner = self.heap[field.holder].entries.iter().filter(|(_, value)| self.class_of_class(value).is_some());
        let inner = inner.map(|(name, value)| (name.clone(), value.clone())).collect_vec();
        let scope = self.heap.mapping(Shape::Scope(Some(class.scope)), inner).as_object().unwrap_or_default();
        let frame = Frame { file: class.file, offset: field.annotation.span.start, scope, ..Frame::default() };
        let caller = std::mem::replace(&mut self.frame, frame);
        let result = self.expr(&field.annotation).and_then(|value| match value.as_text() {
            Some(_) => or_unknown(self.evaluate_text(&value)),
            None => Ok(value),
        });
        self.frame = caller;
        match result {
            Err(Exit::Raise(_)) => Ok(Value::unknown("its annotation raises an exception")),
            result => result,
        }
    }

    /// None for a required field.
    pub(super) fn default_of(&mut self, field: &Field) -> Eval<Option<Value>> {
        let factory = ["default_factory", "factory"].iter().find_map(|name| field.options.get(*name));
        let default = match (factory, field.options.get("default")) {
            (Some(factory), _) => or_unknown(self.call(factory, Arguments::default()))?,
            (_, Some(default)) if default.as_record("field").is_some() => {
                Value::unknown("this default is not evaluated")
            }
            (_, Some(default)) if self.class_at(field.holder).is_some_and(|class| class.is_model()) => {
                self.deep_copy(default)?
            }
            (_, Some(default)) => default.clone(),
            _ => return Ok(None),
        };
        let is_from_option = default.origins().iter().any(|origin| matches!(origin, Origin::Option(_)));
        Ok(Some(if is_from_option {
            default.also_from(&Value::NONE.set_at(field.origin.clone()))
        } else {
            Value::from(default.kind).set_at(field.origin.clone())
        }))
    }

    /// A dictionary of the fields of an instance, or of a class's defaults with `???` for what is required.
    pub(super) fn field_values(&mut self, source: &Value, class: Id) -> Eval {
        if let Some(id) = source.as_object().filter(|&id| id != class) {
            let declared = self.is_dataclass(class).then(|| self.fields(class)).transpose()?;
            let is_field = |name: &Name| {
                declared
                    .as_ref()
                    .map_or(!name.starts_with('_'), |fields| fields.iter().any(|field| field.name == *name))
            };
            let values = self.heap[id].entries.iter().filter(|(name, _)| is_field(name));
            let values = values.map(|(name, value)| (name.clone(), value.clone())).collect_vec();
            return Ok(self.dictionary(values));
        }
        let mut values = Vec::new();
        for field in self.fields(class)? {
            let default = match self.default_of(&field)? {
                Some(default) => default,
                None => Some(self.annotation(&field)?)
                    .filter(|it| it.as_object().is_some_and(|id| self.is_dataclass(id)))
                    .unwrap_or(Value::text("???")),
            };
            values.push((field.name, default.set_at(field.origin)));
        }
        Ok(self.dictionary(values))
    }

    /// Each field's description by its name, as in `model_fields`.
    pub(in crate::eval) fn field_table(&mut self, class: Id) -> Eval {
        let mut table = Vec::new();
        for field in self.fields(class)? {
            let (annotation, mut options) = (self.annotation(&field)?, field.options);
            options.extend(
                [("name", Value::text(&field.name)), ("type", annotation.clone()), ("annotation", annotation)]
                    .map(|(key, value)| (key.into(), value)),
            );
            table.push((field.name, Value::record("field", Arguments::named(options))));
        }
        Ok(self.dictionary(table))
    }

    pub(in crate::eval) fn initialise_dataclass(
        &mut self,
        instance: &Value,
        holder: Id,
        mut args: Arguments,
    ) -> Eval<()> {
        let (fields, Some(class)) = (self.fields(holder)?, self.class_at(holder)) else { return Ok(()) };
        let by_position =
            fields.iter().filter(|field| field.is_in_constructor() && !field.options["kw_only"].is_true());
        let by_position = by_position.map(|field| field.name.clone()).zip(std::mem::take(&mut args.positional));
        args.keywords.extend(by_position);
        self.instances.push(instance.clone());
        let (validates, mut extras) =
            (class.dataclass.as_ref().is_some_and(|options| options.is_on("validates")), Vec::new());
        if validates && !self.validators(holder).is_empty() {
            return self.unknown(format!("the validators of the dataclass `{}` are not evaluated", class.name));
        }
        for field in &fields {
            let given = args.keywords.shift_remove(&field.name).or(args.gap.as_deref().map(Value::unknown));
            let default = if given.is_none() { self.default_of(field)? } else { None };
            let value = match (given, default) {
                _ if field.options.contains_key("converter") => Value::unknown("its converter is not evaluated"),
                (Some(given), _) if validates => {
                    self.annotation(field).and_then(|annotation| self.validated(field, &annotation, given))?
                }
                (Some(given), _) => given.also_from(&Value::NONE.set_at(field.origin.clone())),
                (None, Some(default)) => default,
                (None, None) if !field.is_in_constructor() => continue,
                (None, None) => self.required(field)?,
            };
            let file = self.class_at(field.holder).and_then(|class| class.file);
            match file.is_some_and(|file| self.index.module(file).slice(field.annotation.span).contains("InitVar")) {
                true => extras.push(value),
                false => self.store(instance, &field.name, value),
            }
        }
        for (key, value) in args.keywords.iter().filter(|_| !validates) {
            self.refuse(key, value, &format!("{}() got an unexpected keyword argument", class.name), None)?;
        }
        let own = self.class_of(instance).unwrap_or(holder);
        match ["__post_init__", "__attrs_post_init__"].iter().find_map(|name| self.class_attribute(own, name)) {
            Some(hook) => self.change(instance, |this| {
                this.call(&hook, Arguments::of(extras).with_first(instance.clone())).map(drop)
            }),
            None => Ok(()),
        }
    }
}

impl Field {
    fn is_in_constructor(&self) -> bool {
        self.options.get("init").is_none_or(Value::is_true)
    }
}
