//! Checks and converts a value by an annotation, as pydantic does in its default, lax mode.

use super::dataclasses::Field;
use super::*;
use crate::knowledge::config::{BOUND_KEYWORDS, bound_of_type};

/// The converted value, or what pydantic says of it.
type Checked = Result<Value, String>;

/// The name and the arguments of a type such as `list[int]`. A bare type has none.
pub fn generic(annotation: &Value) -> Option<(String, Vec<Value>)> {
    let Some(args) = annotation.as_record("generic") else {
        return Some((short_name(annotation.as_library()?).to_owned(), Vec::new()));
    };
    let parts = if let Kind::Tuple(parts) = &args.at(1).kind { parts.to_vec() } else { vec![args.at(1)] };
    Some((short_name(args.at(0).as_library()?).to_owned(), parts))
}

/// The members of a union, or else the type alone.
pub fn options_of(annotation: &Value) -> Vec<Value> {
    let parts = match (annotation.as_record("union"), generic(annotation)) {
        (Some(args), _) => args.positional.clone(),
        (_, Some((name, parts))) if name == "Union" => parts,
        (_, Some((name, parts))) if name == "Optional" => chain(parts, [Value::NONE]).collect(),
        _ => return vec![annotation.clone()],
    };
    // Unions nest only a little, and a type that is built in a loop can nest without bound.
    let inner = |part: &Value| part.as_record("union").map_or(vec![part.clone()], |args| args.positional.clone());
    parts.iter().flat_map(inner).collect()
}

impl Interpreter<'_> {
    /// Records that a field refuses a value, or raises that if the program handles it.
    pub(super) fn refuse(&mut self, key: &str, value: &Value, problem: &str, declared: Option<&Origin>) -> Eval<()> {
        let (key, start) = (format!("{}{key}", self.key_prefix), self.rejections.len());
        let shown = self.repr(value).ok().map(|shown| crate::markdown::shortened(&shown, 80));
        let message = format!("`{key}`{}: {problem}", prefixed(" is ", shown));
        let exception = Value::record("ValidationError", Arguments::of([Value::text(message)]));
        self.raise(declared.into_iter().cloned().fold(exception, Value::set_at))?;
        self.rejections[start..]
            .iter_mut()
            .for_each(|rejection| rejection.field = Some((key.clone(), value.origins().first().cloned())));
        Ok(())
    }

    pub(super) fn required(&mut self, field: &Field) -> Eval {
        let missing = Value::unknown("it is required, and nothing gives it");
        self.refuse(&field.name, &missing, "Field required", Some(&field.origin)).map(|()| missing)
    }

    pub(super) fn validated(&mut self, field: &Field, annotation: &Value, value: Value) -> Eval {
        let length = self.key_prefix.len();
        self.key_prefix += &format!("{}.", field.name);
        let checked = self.check(&value, annotation, false);
        self.key_prefix.truncate(length);
        match checked.and_then(|checked| {
            checked.map_or_else(|problem| Ok(Err(problem)), |value| self.constrained(value, &field.options))
        }) {
            Ok(Err(problem)) => self.refuse(&field.name, &value, &problem, Some(&field.origin)).map(|()| value),
            checked => Ok(or_unknown(checked.map(|checked| checked.unwrap_or(Value::NONE)))?.also_from(&value)),
        }
    }

    /// As a field of OmegaConf's structured configuration converts it, which checks only plain types and enums.
    pub(super) fn convert_for_node(&mut self, value: &Value, annotation: &Value) -> Eval<Checked> {
        let options = options_of(annotation).into_iter().filter(|option| !option.is_none()).collect_vec();
        match (&options[..], value.as_text()) {
            _ if value.is_none() || value.known().is_err() => Ok(Ok(value.clone())),
            ([only], _)
                if only.as_object().is_some_and(|class| self.is_dataclass(class)) && self.is_plain_mapping(value) =>
            {
                self.call_omegaconf("merge", Arguments::of([only.clone(), value.clone()])).map(Ok)
            }
            ([only], _)
                if let Some((id, part)) =
                    value.as_object().zip(generic(only).and_then(|(_, parts)| parts.last().cloned())) =>
            {
                let (copy, mut object) = (self.heap.copy(id), self.heap[id].clone());
                for held in chain(&mut object.items, object.entries.values_mut())
                    .filter(|held| !held.as_text().is_some_and(|text| text.contains("${")))
                {
                    match self.nested(|this| this.convert_for_node(held, &part))? {
                        Ok(converted) => *held = converted,
                        refused => return Ok(refused),
                    }
                }
                *self.heap.change(copy) = object;
                Ok(Ok(value.converted(Kind::Object(copy))))
            }
            _ if value.as_object().is_some() || matches!(value.kind, Kind::Tuple(_) | Kind::Member(_)) => {
                Ok(Ok(value.clone()))
            }
            ([only], _) if only.as_library() == Some("str") => {
                self.call_builtin("str", Arguments::of([value.clone()])).map(Ok)
            }
            ([only], _) if matches!(only.as_library(), Some("int" | "float" | "bool")) => {
                self.check(value, only, false)
            }
            ([only], Some(name)) if self.class_of_class(only).is_some_and(|class| class.is_enum()) => {
                let names = self.attribute(only, "__members__").and_then(|members| self.items(&members))?;
                match self.optional_attribute(only, short_name(name))? {
                    Some(member) => Ok(Ok(value.converted(member.kind))),
                    None => self.not_one_of(&names, value),
                }
            }
            _ => Ok(Ok(value.clone())),
        }
    }

    /// With `is_strict`, nothing is converted. A union tries that first.
    fn check(&mut self, value: &Value, annotation: &Value, is_strict: bool) -> Eval<Checked> {
        self.spend(1)?;
        let options = options_of(annotation.known()?);
        if options.len() > 1 {
            return self.check_union(value.known()?, &options, is_strict);
        } else if let Some(class) = annotation.as_object() {
            return self.check_class(value.known()?, class, is_strict);
        } else if annotation.is_none() {
            return Ok(if value.known()?.is_none() { Ok(value.clone()) } else { Err("Input should be None".into()) });
        }
        let Some((name, parts)) = generic(annotation) else { return self.unknown("its annotation is not evaluated") };
        match name.as_str() {
            "Any" | "object" => Ok(Ok(value.clone())),
            "Annotated" if !parts.is_empty() => self.check_annotated(value, &parts, is_strict),
            "Final" | "Required" | "NotRequired" if !parts.is_empty() => self.check(value, &parts[0], is_strict),
            "Literal" => {
                for option in &parts {
                    let is_bool = |value: &Value| matches!(value.kind, Kind::Bool(_));
                    if self.equal(option, value)? && !(is_strict && is_bool(option) != is_bool(value)) {
                        return Ok(Ok(value.converted(option.kind.clone())));
                    }
                }
                self.not_one_of(&parts, value)
            }
            "list" | "List" | "Sequence" | "tuple" | "Tuple" | "set" | "Set" | "frozenset" | "FrozenSet" => {
                self.check_items(value.known()?, &name.to_lowercase(), &parts, is_strict)
            }
            "dict" | "Dict" | "Mapping" if self.as_mapping(value.known()?).is_none() => {
                Ok(Err("Input should be a valid dictionary".into()))
            }
            "dict" | "Dict" | "Mapping" => {
                let mut checked = IndexMap::default();
                for (key, item) in self.entries(value)? {
                    let pair = [self.key_value(&key), item]
                        .into_iter()
                        .zip(chain(&parts, [&Value::library("Any"); 2]).cloned().collect_vec());
                    let pair: Result<Vec<Value>, String> = pair
                        .map(|(part, annotation)| self.nested(|this| this.check(&part, &annotation, is_strict)))
                        .collect::<Eval<_>>()?;
                    let Ok(pair) = pair else { return Ok(pair.map(Value::tuple)) };
                    checked.insert(self.key(&pair[0])?, pair[1].clone());
                }
                Ok(Ok(self.dictionary(checked).also_from(value)))
            }
            _ => match annotation.as_library().and_then(bound_of_type).and_then(|bound| bound.strip_suffix(" 0")) {
                Some(sign) => {
                    let keyword = BOUND_KEYWORDS
                        .iter()
                        .filter(|(_, other)| *other == sign)
                        .map(|(keyword, _)| (Name::from(*keyword), Value::int(0)));
                    let checked = self.check_scalar(
                        value.known()?,
                        if name.ends_with("Int") { "int" } else { "float" },
                        is_strict,
                    )?;
                    checked.map_or_else(|problem| Ok(Err(problem)), |value| self.constrained(value, &keyword.collect()))
                }
                None => self.check_scalar(value.known()?, &name, is_strict),
            },
        }
    }

    fn check_scalar(&mut self, value: &Value, name: &str, is_strict: bool) -> Eval<Checked> {
        let whole = |number: f64| (number.fract() == 0.0 && number.abs() < 9e18).then_some(Kind::Int(number as i64));
        let kind = match (name, value.plain()) {
            (_, Kind::Library(_) | Kind::Record(_)) => return self.unknown("a library's object is validated"),
            ("int", kind @ Kind::Int(_))
            | ("float", kind @ Kind::Float(_))
            | ("bool", kind @ Kind::Bool(_))
            | ("str", kind @ Kind::Text(_))
            | ("Path", kind @ Kind::Path(_)) => Some(kind.clone()),
            ("int" | "float" | "bool" | "str" | "Path", _) if is_strict => None,
            ("int", Kind::Bool(_) | Kind::Float(_)) => value.as_float().and_then(whole),
            ("int", Kind::Text(text)) => {
                let digits = text
                    .trim()
                    .split_once('.')
                    .filter(|(_, zeros)| !zeros.is_empty() && zeros.bytes().all(|digit| digit == b'0'));
                digits.map_or(text.trim(), |(digits, _)| digits).replace('_', "").parse().ok().map(Kind::Int)
            }
            ("float", Kind::Text(text)) => text.trim().replace('_', "").parse().ok().map(Kind::Float),
            ("float", _) => value.as_float().map(Kind::Float),
            ("bool", Kind::Text(text)) => match &*text.to_lowercase() {
                "1" | "on" | "t" | "true" | "y" | "yes" => Some(Kind::Bool(true)),
                "0" | "off" | "f" | "false" | "n" | "no" => Some(Kind::Bool(false)),
                _ => None,
            },
            ("bool", _) => value
                .as_float()
                .filter(|&number| number == 0.0 || number == 1.0)
                .map(|number| Kind::Bool(number == 1.0)),
            ("Path", Kind::Text(_)) => Some(self.call_files("pathlib.Path", Arguments::of([value.clone()]))?.kind),
            ("str", Kind::Member(_)) => return self.unknown("an enum's member is given as text"),
            ("int" | "str" | "Path", _) => None,
            _ => return self.unknown(format!("the type `{name}` is not evaluated")),
        };
        let nouns = [("int", "integer"), ("float", "number"), ("bool", "boolean"), ("str", "string")];
        let noun = nouns.iter().find(|(own, _)| *own == name).map_or("path", |(_, noun)| noun);
        Ok(kind.map(|kind| value.converted(kind)).ok_or_else(|| format!("Input should be a valid {noun}")))
    }

    fn check_union(&mut self, value: &Value, options: &[Value], is_strict: bool) -> Eval<Checked> {
        let others = options.iter().filter(|option| !option.is_none()).collect_vec();
        match others[..] {
            _ if value.is_none() && others.len() < options.len() => return Ok(Ok(value.clone())),
            [only] => return self.check(value, only, is_strict),
            _ => {}
        }
        let is_model = |option: &&&Value| self.class_of_class(option).is_some_and(|class| !class.is_enum());
        if self.as_mapping(value).is_some() && others.iter().filter(is_model).count() > 1 {
            let mut trial = |option: &&Value| {
                self.catching(Value::library("ValueError"), |this| this.check(value, option, is_strict))
            };
            let fitting = others
                .iter()
                .map(&mut trial)
                .filter(|result| !matches!(result, Ok(Err(_)) | Err(Exit::Raise(_))))
                .collect_vec();
            return match fitting.into_iter().at_most_one() {
                Ok(only) => only.unwrap_or(Ok(Err("Input fits none of the models".into()))),
                Err(_) => self.unknown("which of several models fits best is not evaluated"),
            };
        }
        // A whole number fits `float` better than any type that would convert it.
        let is_whole = matches!(value.kind, Kind::Int(_));
        let as_float = others
            .iter()
            .filter(|option| is_whole && option.as_library() == Some("float"))
            .map(|option| (option, false));
        let trials = chain!(
            others.iter().map(|option| (option, true)),
            as_float,
            others.iter().map(|option| (option, is_strict))
        );
        let mut problems = Vec::new();
        for (option, is_strict) in trials.collect_vec() {
            match self.catching(Value::library("ValueError"), |this| this.check(value, option, is_strict)) {
                Ok(Err(problem)) => problems.push(problem),
                Err(Exit::Raise(exception)) => problems.push(self.text_of(&exception)?),
                fitting => return fitting,
            }
        }
        Ok(Err(problems.into_iter().unique().join(", or ")))
    }

    fn check_class(&mut self, value: &Value, id: Id, is_strict: bool) -> Eval<Checked> {
        let (Some(class), wanted) = (self.class_at(id), Kind::Object(id).into()) else {
            return self.unknown("its annotation is no type");
        };
        match () {
            _ if self.is_instance(value, &wanted)? => Ok(Ok(value.clone())),
            _ if class.is_enum() => match self.member_with(id, value)?.filter(|_| !is_strict) {
                Some(member) => Ok(Ok(member)),
                None if class.derives_from("IntEnum")
                    && !is_strict
                    && let Ok(number) = self.check_scalar(value, "int", false)?
                    && !number.is_same(value) =>
                {
                    self.check_class(&number, id, false)
                }
                None => {
                    let values = self.heap[id]
                        .items
                        .iter()
                        .filter_map(|it| if let Kind::Member(it) = &it.kind { Some(it.value.clone()) } else { None });
                    self.not_one_of(&values.collect_vec(), value)
                }
            },
            _ if !class.is_model() && !self.is_dataclass(id) => {
                self.unknown(format!("the type `{}` is not evaluated", class.name))
            }
            _ if self.as_mapping(value).is_none()
                && !is_strict
                && (self.validators(id).iter().any(|it| it.fields.is_empty())
                    || self.model_options(id).contains_key("from_attributes")) =>
            {
                self.unknown(format!(
                    "what `{}` makes of something other than a dictionary is not evaluated",
                    class.name
                ))
            }
            _ if self.as_mapping(value).is_none() || is_strict => {
                Ok(Err(format!("Input should be a valid dictionary or instance of {}", class.name)))
            }
            _ => Ok(Ok(self.nested(|this| this.build_from(&wanted, value))?.also_from(value))),
        }
    }

    fn not_one_of(&mut self, options: &[Value], value: &Value) -> Eval<Checked> {
        let shown: Vec<String> = options.iter().map(|option| self.repr(option)).try_collect()?;
        let texts = options.iter().filter_map(Value::as_text).map(|text| &**text);
        let advice = value.as_text().map(|given| crate::spelling::did_you_mean(given, texts)).unwrap_or_default();
        Ok(Err(match shown.split_last() {
            Some((last, rest)) if !rest.is_empty() => format!("Input should be {} or {last}{advice}", rest.join(", ")),
            _ => format!("Input should be {}{advice}", shown.concat()),
        }))
    }

    fn check_items(&mut self, value: &Value, name: &str, parts: &[Value], is_strict: bool) -> Eval<Checked> {
        let own = self.type_name(value).to_lowercase().replace("config", "");
        let is_fixed = name == "tuple" && parts.last().is_some_and(|last| last.as_library() != Some("Ellipsis"));
        let name = name.trim_start_matches("frozen").replace("sequence", if own == "tuple" { "tuple" } else { "list" });
        if !matches!(&*own, "list" | "tuple" | "set" | "generator") || (is_strict && own != name) {
            return Ok(Err(format!("Input should be a valid {name}")));
        }
        let (items, any) = (self.items(value)?, Value::library("Any"));
        if is_fixed && items.len() != parts.len() {
            return Ok(Err(format!("Tuple should have {} items", parts.len())));
        }
        let mut checked = Vec::new();
        for (at, item) in items.iter().enumerate() {
            match self
                .nested(|this| this.check(item, parts.get(if is_fixed { at } else { 0 }).unwrap_or(&any), is_strict))?
            {
                Ok(item) => checked.push(item),
                Err(problem) => return Ok(Err(format!("{problem}, at position {at}"))),
            }
        }
        Ok(Ok(self.call_builtin(&name, Arguments::of([Value::tuple(checked)]))?.also_from(value)))
    }

    fn check_annotated(&mut self, value: &Value, parts: &[Value], is_strict: bool) -> Eval<Checked> {
        let Some((last, inner)) = parts.split_last().filter(|(_, inner)| !inner.is_empty()) else {
            return self.check(value, &parts[0], is_strict);
        };
        let run = |this: &mut Self, kind: &str, value: Value| match last.known()?.as_record(kind) {
            Some(args) => Ok(this
                .call_validator(&args.at(0), None, value.clone(), Value::unknown("`info` is not evaluated"))?
                .also_from(&value)),
            None => Ok(value),
        };
        let prepared = run(self, "BeforeValidator", value.clone())?;
        match (self.check_annotated(&prepared, inner, is_strict)?, last.as_record("field")) {
            (Ok(checked), Some(options)) => self.constrained(checked, &options.keywords),
            (Ok(checked), None) => run(self, "AfterValidator", checked).map(Ok),
            (refused, _) => Ok(refused),
        }
    }

    fn constrained(&mut self, value: Value, options: &IndexMap<Name, Value>) -> Eval<Checked> {
        for (keyword, bound) in options.iter().filter(|(_, bound)| !bound.is_none() && !value.is_none()) {
            let (subject, operator, words) = match &**keyword {
                "gt" => (value.clone(), ">", "be greater than"),
                "ge" => (value.clone(), ">=", "be greater than or equal to"),
                "lt" => (value.clone(), "<", "be less than"),
                "le" => (value.clone(), "<=", "be less than or equal to"),
                "min_length" => (Value::int(self.length(&value)? as i64), ">=", "have a length of at least"),
                "max_length" => (Value::int(self.length(&value)? as i64), "<=", "have a length of at most"),
                "multiple_of" if bound.as_int().is_some() => {
                    (self.binary(&value, "%", bound)?.also_from(bound), "==", "be a multiple of")
                }
                "strict" | "strip_whitespace" | "to_lower" | "to_upper" | "union_mode"
                    if !matches!(bound.kind, Kind::Bool(false)) =>
                {
                    return self.unknown(format!("`{keyword}` is not evaluated"));
                }
                _ => continue,
            };
            if !self.compare(&subject, operator, &if operator == "==" { Value::int(0) } else { bound.clone() })? {
                return Ok(Err(format!("Input should {words} {}", self.repr(bound)?)));
            }
        }
        Ok(Ok(value))
    }
}
