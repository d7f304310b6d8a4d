//! pydantic's models: their construction, validators and methods.

use super::dataclasses::Field;
use super::*;

/// Options under which the text that is given to a model is not evaluated.
const TEXT_OPTIONS: [&str; 4] = ["str_strip_whitespace", "str_to_lower", "str_to_upper", "coerce_numbers_to_str"];

/// Whether every model has this attribute.
pub fn is_inherited(name: &str) -> bool {
    name.starts_with("model_") || matches!(name, "dict" | "copy" | "parse_obj" | "json" | "__fields__")
}

/// The arguments of `Field(…)` by name. `...` is no default.
pub fn options_in(args: &Arguments) -> IndexMap<Name, Value> {
    let mut options = args.keywords.clone();
    options.extend(args.positional.first().map(|default| ("default".into(), default.clone())));
    options.retain(|_, value| {
        !value.as_library().is_some_and(|name| matches!(short_name(name), "Ellipsis" | "MISSING" | "NOTHING"))
    });
    options
}

pub struct Validator {
    function: Value,
    /// Empty for a validator of the whole model.
    pub fields: Vec<Name>,
    mode: Name,
    /// It is of pydantic 1, which gives the fields so far as a dictionary.
    is_old: bool,
    checks_default: bool,
}

impl Interpreter<'_> {
    pub(super) fn call_pydantic(&mut self, name: &str, mut args: Arguments) -> Eval {
        match short_name(name) {
            "Field" | "PrivateAttr" | "StringConstraints" => Ok(Value::record("field", args)),
            "ConfigDict" | "SettingsConfigDict" => self.call_builtin("dict", args),
            kind @ ("to_camel" | "to_pascal") => {
                let name = self.text(&args.at(0))?;
                let words = name
                    .split('_')
                    .enumerate()
                    .map(|(at, word)| if at == 0 && kind == "to_camel" { word.to_owned() } else { capitalised(word) });
                let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
                    && !name.contains("__")
                    && !name.ends_with('_');
                if is_plain {
                    Ok(Value::text(words.collect::<String>()))
                } else {
                    Ok(Value::unknown("this alias is not evaluated"))
                }
            }
            "AliasChoices" => Ok(Value::tuple(args.positional)),
            "computed_field" => Ok(match args.positional.first() {
                Some(function @ Value { kind: Kind::Function(_), .. }) => {
                    Value::record("property", Arguments::of([function.clone()]))
                }
                given => given.cloned().unwrap_or_else(|| Value::library(name)),
            }),
            kind @ ("field_validator" | "model_validator" | "validator" | "root_validator") => {
                args.keywords.insert("is_old".into(), matches!(kind, "validator" | "root_validator").into());
                let is_bare = args.positional.first().is_some_and(|first| first.as_text().is_none());
                Ok(Value::record(if is_bare { "validator" } else { "validator options" }, args))
            }
            kind @ ("BeforeValidator" | "AfterValidator") => Ok(Value::record(kind, args)),
            kind @ ("Gt" | "Ge" | "Lt" | "Le") => {
                Ok(Value::record("field", Arguments::named([(kind.to_lowercase().into(), args.at(0))])))
            }
            kind @ ("conint" | "confloat" | "constr") => {
                let parts = Value::tuple([Value::library(&kind[3..]), Value::record("field", args)]);
                Ok(Value::record("generic", Arguments::of([Value::library("typing.Annotated"), parts])))
            }
            _ => self.unknown(format!("`{name}` is not evaluated")),
        }
    }

    /// From `model_config`, `class Config` and the class's keywords, inherited ones too.
    pub(super) fn model_options(&self, class: Id) -> IndexMap<Name, Value> {
        let mut options = IndexMap::default();
        for holder in self.lineage(class).into_iter().rev() {
            let tables =
                ["Config", "model_config"].iter().filter_map(|name| self.heap[holder].entries.get(*name)?.as_object());
            options.extend(tables.flat_map(|table| self.heap[table].entries.clone()));
            options.extend(self.class_at(holder).into_iter().flat_map(|class| class.keywords.clone()));
        }
        options
    }

    pub(super) fn validators(&self, class: Id) -> Vec<Validator> {
        let mut found = IndexMap::default();
        for (name, value) in self.lineage(class).into_iter().rev().flat_map(|holder| &self.heap[holder].entries) {
            match value.as_record("validator") {
                Some(args) => {
                    let mode = args.keywords.get("mode").and_then(Value::as_text).cloned();
                    let validator = Validator {
                        function: args.at(0),
                        fields: args.positional.iter().skip(1).filter_map(Value::as_text).cloned().collect(),
                        mode: mode.unwrap_or(
                            ["each_item", "pre"]
                                .into_iter()
                                .find(|it| args.is_on(it))
                                .map_or("after", |it| if it == "pre" { "before" } else { it })
                                .into(),
                        ),
                        is_old: args.is_on("is_old"),
                        checks_default: args.is_on("always"),
                    };
                    found.insert(name, validator);
                }
                None => found
                    .get_mut(name)
                    .into_iter()
                    .for_each(|overridden: &mut Validator| overridden.function = value.clone()),
            }
        }
        found.into_values().collect()
    }

    /// Gives `context` too, if the function takes one more argument.
    pub(super) fn call_validator(&mut self, function: &Value, class: Option<Id>, value: Value, context: Value) -> Eval {
        let function = function
            .as_record("classmethod")
            .or(function.as_record("staticmethod"))
            .map_or(function.clone(), |args| args.at(0));
        let Kind::Function(closure) = &function.kind else { return self.call(&function, Arguments::of([value])) };
        let takes_class = closure.code.params.first().is_some_and(|param| &*param.name == "cls");
        let class = class.filter(|_| takes_class).map(|class| Kind::Object(class).into());
        let required =
            closure.code.params.iter().zip(&closure.defaults).filter(|(param, default)| {
                param.kind.is_positional() && (default.is_none() || &*param.name == "values")
            });
        self.call(&function, Arguments::of(chain(class, [value, context]).take(required.count())))
    }

    pub(in crate::eval) fn initialise_model(&mut self, instance: &Value, args: Arguments) -> Eval<()> {
        let Some((id, class)) = self.class_of(instance).and_then(|id| Some((id, self.class_at(id)?))) else {
            return Ok(());
        };
        let (validators, mut options, mut fields) = (self.validators(id), self.model_options(id), self.fields(id)?);
        let (mut given, mut gap) = (args.keywords, args.gap);
        let annotations: Vec<Value> =
            fields.iter_mut().map(|field| self.annotation_with_options(field)).try_collect()?;
        if let Some(generator) = options.get("alias_generator").filter(|generator| !generator.is_none()) {
            for field in fields.iter_mut().filter(|field| field.aliases().is_empty()) {
                field.options.insert("alias".into(), self.call(generator, Arguments::of([Value::text(&field.name)]))?);
            }
        }
        self.reads_dotenv |= options.get("env_file").is_some_and(|file| !file.is_none());
        if class.derives_from("BaseSettings") {
            options.entry("extra".into()).or_insert(Value::text("forbid"));
            options.entry("validate_default".into()).or_insert(true.into());
            gap = gap.or(self.add_environment(id, &fields, &annotations, &options, &mut given)?);
        }
        let of_model = || validators.iter().filter(|validator| validator.fields.is_empty());
        let unsupported = of_model().any(|validator| &*validator.mode == "wrap").then_some("mode=\"wrap\"");
        let unsupported = unsupported.or(options.get("strict").filter(|it| it.is_true()).map(|_| "strict"));
        if let Some(option) = unsupported.or(class.has_unknown_base().then_some("a base class")) {
            return self.unknown(format!("`{option}` of `{}` is not evaluated", class.name));
        }
        for validator in of_model().filter(|validator| &*validator.mode == "before").rev() {
            let data = self.dictionary(given);
            data.as_object().into_iter().for_each(|id| self.heap.change(id).gap.clone_from(&gap));
            let result = or_unknown(self.call_validator(
                &validator.function,
                Some(id),
                data,
                Value::unknown("`info` is not evaluated"),
            ))?;
            (given, gap) = self.known_entries(&result)?;
        }
        self.instances.push(instance.clone());
        let is_on = |name: &str| options.get(name).is_some_and(Value::is_true);
        for (field, annotation) in fields.iter().zip(&annotations) {
            let by_name =
                is_on("populate_by_name") || is_on("validate_by_name") || is_on("allow_population_by_field_name");
            let names = chain(field.aliases(), (by_name || field.aliases().is_empty()).then(|| field.name.clone()));
            let value = names
                .collect_vec()
                .iter()
                .find_map(|name| given.shift_remove(name))
                .or(gap.as_deref().map(Value::unknown));
            let doubt = match ["validation_alias", "alias"]
                .iter()
                .find_map(|name| field.options.get(*name))
                .and_then(|alias| alias.known().err())
            {
                Some(_) => Some("an alias that is not evaluated"),
                None => TEXT_OPTIONS.into_iter().find(|name| {
                    is_on(name) && value.as_ref().is_some_and(|value| self.may_be_changed_as_text(name, value))
                }),
            };
            let value = doubt.map(|why| Value::unknown(&format!("`{}`: {why} applies", field.name))).or(value);
            let own = validators
                .iter()
                .filter(|it| it.fields.iter().any(|name| *name == field.name || &**name == "*"))
                .collect_vec();
            let checks_default = is_on("validate_default")
                || field.options.get("validate_default").is_some_and(Value::is_true)
                || own.iter().any(|it| it.checks_default);
            let is_checked = value.is_some() || checks_default;
            let value = match value {
                Some(value) => self
                    .check_field(instance, field, annotation, &own, value)?
                    .also_from(&Value::NONE.set_at(field.origin.clone())),
                None => match self.default_of(field)? {
                    Some(default) if checks_default => self.check_field(instance, field, annotation, &own, default)?,
                    Some(default) => default,
                    None => self.required(field)?,
                },
            };
            let value = if is_on("use_enum_values") && is_checked { self.without_members(&value) } else { value };
            self.store(instance, &field.name, value);
        }
        let extra = options
            .get("extra")
            .and_then(|extra| extra.as_text().map(|text| &**text).or(extra.as_library().map(short_name)));
        for (key, value) in given.into_iter().filter(|(key, _)| !key.starts_with('_')) {
            match extra {
                Some("forbid") => self.refuse(&key, &value, "Extra inputs are not permitted", None)?,
                Some("allow") => self.store(instance, &key, value),
                _ => {}
            }
        }
        self.finish_model(instance, id, of_model().filter(|validator| &*validator.mode == "after").collect())
    }

    fn may_be_changed_as_text(&self, option: &str, value: &Value) -> bool {
        match (option, value.as_text()) {
            ("str_strip_whitespace", Some(text)) => text.trim() != &**text,
            ("coerce_numbers_to_str", _) => value.as_float().is_some(),
            (_, text) => text.is_some() || value.as_object().is_some_and(|id| self.heap[id].is_list()),
        }
    }

    /// With the value of each member of an enum in its place.
    fn without_members(&mut self, value: &Value) -> Value {
        let plain = |item: &Value| {
            if let Kind::Member(member) = &item.kind { item.converted(member.value.kind.clone()) } else { item.clone() }
        };
        if let Some(id) = value.as_object().filter(|_| self.class_of(value).is_none()) {
            let object = self.heap.change(id);
            chain(&mut object.items, object.entries.values_mut()).for_each(|item| *item = plain(item));
        }
        plain(value)
    }

    fn finish_model(&mut self, instance: &Value, class: Id, validators: Vec<&Validator>) -> Eval<()> {
        if let Some(hook) = self.class_attribute(class, "model_post_init") {
            self.change(instance, |this| this.call(&hook, Arguments::of([instance.clone(), Value::NONE])).map(drop))?;
        }
        for Validator { function, is_old, .. } in validators {
            let own = Value::record("vars", Arguments::of([instance.clone()]));
            self.change(instance, |this| {
                let subject = if *is_old { own.clone() } else { instance.clone() };
                let result =
                    this.call_validator(function, Some(class), subject, Value::unknown("`info` is not evaluated"))?;
                if *is_old { this.call_method(&own, "update", Arguments::of([result])).map(drop) } else { Ok(()) }
            })?;
        }
        Ok(())
    }

    /// Adds the options of a `Field(…)` inside `Annotated` to the field's own.
    fn annotation_with_options(&mut self, field: &mut Field) -> Eval {
        let annotation = self.annotation(field)?;
        let parts = validation::generic(&annotation).filter(|(name, _)| name == "Annotated").map(|(_, parts)| parts);
        for (name, value) in parts.iter().flatten().filter_map(|part| part.as_record("field")).flat_map(options_in) {
            field.options.entry(name).or_insert(value);
        }
        Ok(annotation)
    }

    fn check_field(
        &mut self,
        instance: &Value,
        field: &Field,
        annotation: &Value,
        validators: &[&Validator],
        given: Value,
    ) -> Eval {
        let (start, class) = (self.rejections.len(), self.class_of(instance));
        let earlier = Value::record("vars", Arguments::of([instance.clone()]));
        let info = Value::record(
            "info",
            Arguments::named([("data".into(), earlier.clone()), ("field_name".into(), Value::text(&field.name))]),
        );
        let run = |this: &mut Self, value: Value, validator: &&Validator| {
            let context = if validator.is_old { earlier.clone() } else { info.clone() };
            Ok(or_unknown(this.call_validator(&validator.function, class, value.clone(), context))?.also_from(&value))
        };
        if let Some(other) = validators.iter().find(|validator| !matches!(&*validator.mode, "before" | "after")) {
            return Ok(Value::unknown(&format!("a validator in `{}` mode is not evaluated", other.mode)));
        }
        let in_mode = |mode: &'static str| validators.iter().filter(move |validator| &*validator.mode == mode);
        let mut value =
            in_mode("before").rev().try_fold(given.clone(), |value, validator| run(self, value, validator))?;
        value = self.validated(field, annotation, value)?;
        if self.rejections.len() == start {
            value = in_mode("after").try_fold(value, |value, validator| run(self, value, validator))?;
        }
        let key = format!("{}{}", self.key_prefix, field.name);
        for rejection in &mut self.rejections[start..] {
            rejection.field.get_or_insert_with(|| (key.clone(), given.origins().first().cloned()));
        }
        Ok(value)
    }

    /// What assigning `value` stores, where the class checks assignments.
    pub(in crate::eval) fn check_assignment(&mut self, object: &Value, name: &str, value: Value) -> Eval {
        let Some(class) =
            self.class_of(object).filter(|&class| self.class_at(class).is_some_and(|class| class.is_model()))
        else {
            return Ok(value);
        };
        if !self.model_options(class).get("validate_assignment").is_some_and(Value::is_true) {
            return Ok(value);
        }
        let (Some(mut field), validators) =
            (self.fields(class)?.into_iter().find(|field| &*field.name == name), self.validators(class))
        else {
            return Ok(value);
        };
        if validators.iter().any(|validator| validator.fields.is_empty()) {
            return self.unknown("the validators that run again on an assignment are not evaluated");
        }
        let annotation = self.annotation_with_options(&mut field)?;
        self.check_field(
            object,
            &field,
            &annotation,
            &validators.iter().filter(|it| it.fields.contains(&field.name)).collect_vec(),
            value,
        )
    }

    /// What a model or its class inherits from pydantic.
    pub(in crate::eval) fn model_attribute(&mut self, receiver: &Value, class: Id, name: &str) -> Eval {
        match name {
            "model_fields" | "__fields__" => self.field_table(class),
            "model_fields_set" | "model_extra" | "model_config" => self.unknown(format!("`{name}` is not evaluated")),
            _ => Ok(Kind::Method(receiver.clone().into(), name.into()).into()),
        }
    }

    fn dumps_fields_as_they_are(&self, model: &Value) -> bool {
        let classes = self
            .class_of(model)
            .into_iter()
            .flat_map(|class| self.lineage(class))
            .filter_map(|id| self.class_at(id)?.symbol);
        let mut sources = classes.map(|class| self.index.module(class.file).slice(self.index[class].span));
        sources
            .all(|source| !["_serializer", "computed_field", "exclude=True"].iter().any(|sign| source.contains(sign)))
    }

    pub(super) fn model_method(&mut self, receiver: &Value, name: &str, args: Arguments) -> Eval {
        match (name, receiver.as_object()) {
            ("model_validate" | "parse_obj", _) if self.as_mapping(args.at(0).known()?).is_some() => {
                self.build_from(receiver, &args.at(0))
            }
            ("model_validate_json", _) => {
                self.call_files("json.loads", args).and_then(|data| self.build_from(receiver, &data))
            }
            ("model_dump" | "dict", _) if args.keywords.is_empty() && self.dumps_fields_as_they_are(receiver) => {
                self.plain_copy(receiver)
            }
            ("model_post_init" | "model_rebuild" | "__post_init__" | "__init_subclass__", _) => Ok(Value::NONE),
            ("model_copy" | "copy", Some(id)) => {
                let copy = if args.is_on("deep") {
                    self.deep_copy(receiver)?
                } else {
                    Kind::Object(self.heap.copy(id)).into()
                };
                let changes = args
                    .keywords
                    .get("update")
                    .filter(|update| !update.is_none())
                    .map(|update| self.entries(update))
                    .transpose()?;
                changes.into_iter().flatten().for_each(|(key, value)| self.store(&copy, &key, value));
                Ok(copy)
            }
            _ => self.unknown(format!("`{name}` is not evaluated")),
        }
    }
}

impl Field {
    /// The names under which it is given, if not under its own.
    pub(super) fn aliases(&self) -> Vec<Name> {
        match ["validation_alias", "alias", "env"].iter().find_map(|name| self.options.get(*name)) {
            Some(Value { kind: Kind::Tuple(choices), .. }) => {
                choices.iter().filter_map(Value::as_text).cloned().collect()
            }
            alias => alias.and_then(Value::as_text).cloned().into_iter().collect(),
        }
    }
}
