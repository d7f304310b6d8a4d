//! Values as text: `str`, `repr`, and the three ways to format a string.

use super::*;

impl Interpreter<'_> {
    pub(super) fn text_of(&mut self, value: &Value) -> Eval<String> {
        let hook = self.class_of(value).and_then(|class| self.class_attribute(class, "__str__"));
        match &value.known()?.kind {
            _ if let Some(hook) = hook => {
                self.call(&hook, Arguments::of([value.clone()])).and_then(|text| Ok(self.text(&text)?.to_string()))
            }
            Kind::Text(text) | Kind::Path(text) => Ok(text.to_string()),
            Kind::Member(member) => match self.class_at(member.class) {
                Some(class) if !class.derives_from("StrEnum") && !class.derives_from("IntEnum") => {
                    Ok(format!("{}.{}", class.name, member.name))
                }
                _ => self.text_of(&member.value),
            },
            Kind::Record(record) if library::is_exception(&record.name) => {
                record.args.positional.first().map_or(Ok(String::new()), |it| self.text_of(it))
            }
            Kind::Object(id)
                if let Some(Kind::Tuple(args)) =
                    self.class_of(value).and(self.heap[*id].entries.get("args")).map(|it| it.kind.clone()) =>
            {
                args.first().map_or(Ok(String::new()), |first| self.nested(|this| this.text_of(first)))
            }
            _ => self.repr(value),
        }
    }

    pub(super) fn repr(&mut self, value: &Value) -> Eval<String> {
        let joined = |this: &mut Self, items: &[Value]| -> Eval<String> {
            Ok(items.iter().map(|item| this.nested(|this| this.repr(item))).collect::<Eval<Vec<_>>>()?.join(", "))
        };
        let text = match &value.known()?.kind {
            Kind::None => "None".to_owned(),
            Kind::Bool(value) => if *value { "True" } else { "False" }.to_owned(),
            Kind::Int(number) => number.to_string(),
            Kind::Float(number) => float_text(*number),
            Kind::Text(text) => {
                let quote = if text.contains('\'') && !text.contains('"') { "\"" } else { "'" };
                let escaped = text
                    .replace('\\', "\\\\")
                    .replace('\n', "\\n")
                    .replace('\t', "\\t")
                    .replace(quote, &format!("\\{quote}"));
                format!("{quote}{escaped}{quote}")
            }
            Kind::Tuple(items) => format!("({}{})", joined(self, items)?, optional(items.len() == 1, ",")),
            Kind::Member(member) => {
                format!("<{}.{}: {}>", self.type_name(value), member.name, self.repr(&member.value)?)
            }
            Kind::Library(name) if !name.contains('.') => format!("<class '{name}'>"),
            Kind::Object(id) if self.heap[*id].is_list() => {
                format!("[{}]", self.items(value).and_then(|items| joined(self, &items))?)
            }
            Kind::Object(id) if self.heap[*id].is_mapping() => {
                let entries = self.entries(value)?;
                let entry = |(key, value): (Name, Value)| {
                    self.nested(|this| Ok(format!("{}: {}", this.repr(&this.key_value(&key))?, this.repr(&value)?)))
                };
                format!("{{{}}}", entries.into_iter().map(entry).collect::<Eval<Vec<_>>>()?.join(", "))
            }
            _ if self.is_set(value) && self.frame.is_in_message => {
                format!("{{{}}}", self.items(value).and_then(|items| joined(self, &items))?)
            }
            _ => return self.unknown(format!("the text of a `{}` is not evaluated", self.type_name(value))),
        };
        self.check_length(text.len()).map(|()| text)
    }

    /// `format(value, spec)`, for the specifications that names and paths commonly use.
    pub(super) fn formatted(&mut self, value: &Value, spec: &str) -> Eval<String> {
        let is_plain_mixin = matches!(&value.kind, Kind::Member(member) if member.is_mixed && self.class_at(member.class).is_some_and(|class| class.derives_from("Enum")));
        let digits = |prefix: &str, suffix: &str| {
            spec.strip_prefix(prefix)?.strip_suffix(suffix)?.parse::<u8>().ok().map(usize::from)
        };
        match (value.known()?.plain(), spec) {
            _ if is_plain_mixin && !self.frame.is_in_message => {
                self.unknown("how an enum's member is formatted depends on the version of Python")
            }
            (_, "") | (Kind::Int(_), "d") | (Kind::Text(_), "s") => self.text_of(value),
            (Kind::Int(number), _) if let Some(width) = digits("0", "d").or(digits("0", "")) => {
                Ok(format!("{number:0width$}"))
            }
            _ if let Some((number, places)) = value.as_float().zip(digits(".", "f")) => {
                Ok(format!("{number:.places$}"))
            }
            _ => self.unknown(format!("the format `{spec}` is not evaluated")),
        }
    }

    pub(super) fn brace_format(&mut self, template: &str, args: &Arguments) -> Eval<String> {
        let (mut text, mut rest, mut next) = (String::new(), template, 0..);
        while let Some(at) = rest.find(['{', '}']) {
            text += &rest[..at];
            if rest[at..].starts_with("{{") || rest[at..].starts_with("}}") {
                text += &rest[at..=at];
                rest = &rest[at + 2..];
                continue;
            }
            let Some((field, after)) = rest[at + 1..].split_once('}') else {
                return self.unknown("a format is not closed");
            };
            let (name, spec) = field.split_once(':').unwrap_or((field, ""));
            let position = if name.is_empty() { next.next() } else { name.parse().ok() };
            let Some(value) = args.get(position.unwrap_or(usize::MAX), name) else {
                return self.unknown(format!("the field `{field}` is not evaluated"));
            };
            text += &self.formatted(value, spec)?;
            self.check_length(text.len())?;
            rest = after;
        }
        Ok(text + rest)
    }

    pub(super) fn percent_format(&mut self, template: &str, given: &Value) -> Eval<String> {
        let values = if let Kind::Tuple(values) = &given.kind { values.to_vec() } else { vec![given.clone()] };
        let (mut text, mut rest, mut values) = (String::new(), template, values.into_iter());
        while let Some((before, after)) = rest.split_once('%') {
            let end = after.find(|c: char| c.is_ascii_alphabetic() || c == '%').map_or(after.len(), |at| at + 1);
            text += before;
            text += &match &after[..end] {
                "%" => "%".to_owned(),
                spec => match (spec, values.next()) {
                    ("s", Some(value)) => self.text_of(&value)?,
                    ("r", Some(value)) => self.repr(&value)?,
                    (_, Some(value)) if !spec.is_empty() => self.formatted(&value, spec)?,
                    _ => return self.unknown("this format is not evaluated"),
                },
            };
            self.check_length(text.len())?;
            rest = &after[end..];
        }
        Ok(text + rest)
    }
}

/// As Python writes it: Rust's shortest form, with a signed exponent of two digits.
fn float_text(number: f64) -> String {
    let text = format!("{number:?}").to_lowercase();
    match text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => text,
    }
}
