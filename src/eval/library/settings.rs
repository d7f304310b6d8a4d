//! pydantic-settings: fields that the environment gives.

use super::dataclasses::Field;
use super::*;

const OWN_SOURCES: &str = "`settings_customise_sources` is not evaluated";

impl Interpreter<'_> {
    /// Adds to `given` what it lacks and the environment has. Returns why there may be more.
    pub(super) fn add_environment(
        &mut self,
        class: Id,
        fields: &[Field],
        annotations: &[Value],
        options: &IndexMap<Name, Value>,
        given: &mut IndexMap<Name, Value>,
    ) -> Eval<Option<Name>> {
        let text = |name: &str| {
            options
                .get(name)
                .map_or(Ok("".into()), |value| if value.is_none() { Ok("".into()) } else { self.text(value) })
        };
        let (prefix, delimiter) = (text("env_prefix")?, text("env_nested_delimiter")?);
        let is_on = |name: &str| options.get(name).is_some_and(Value::is_true);
        let folded = |name: &str| if is_on("case_sensitive") { name.to_owned() } else { name.to_lowercase() };
        let has_own_sources = self.class_attribute(class, "settings_customise_sources").is_some();
        let variables = self.entries(&Kind::Object(self.environment).into())?;
        let variables = variables
            .iter()
            .filter(|(_, value)| !(is_on("env_ignore_empty") && value.as_text().is_some_and(|text| text.is_empty())));
        let variables: IndexMap<String, &Value> = variables.map(|(name, value)| (folded(name), value)).collect();
        for (field, annotation) in fields.iter().zip(annotations) {
            let aliases = field.aliases();
            let names = aliases
                .iter()
                .map(|alias| folded(alias))
                .chain(aliases.is_empty().then(|| folded(&format!("{prefix}{}", field.name))))
                .collect_vec();
            let mut value = names.iter().find_map(|name| variables.get(name)).map(|&value| value.clone());
            if let Some(text) = value.as_mut().filter(|_| self.is_complex(annotation)) {
                *text = or_unknown(self.call_files("json.loads", Arguments::of([text.clone()])))?;
            }
            for (name, &inner) in variables.iter().filter(|_| !delimiter.is_empty()) {
                if let Some(key) = names.iter().find_map(|own| name.strip_prefix(own)?.strip_prefix(&*delimiter)) {
                    let is_json = inner.as_text().is_some_and(|text| text.starts_with(['[', '{']));
                    let inner = if is_json {
                        self.call_files("json.loads", Arguments::of([inner.clone()]))?
                    } else {
                        inner.clone()
                    };
                    let outer = value.get_or_insert_with(|| self.dictionary([])).clone();
                    self.set_dotted(&outer, &key.replace(&*delimiter, "."), inner)?;
                }
            }
            let key = aliases.first().unwrap_or(&field.name);
            if has_own_sources && value.is_some() {
                given.insert(key.clone(), Value::unknown(OWN_SOURCES));
                continue;
            }
            match (given.get(key).cloned(), value) {
                (None, Some(value)) => _ = given.insert(key.clone(), value),
                (Some(own), Some(value)) if self.as_mapping(&own).and(self.as_mapping(&value)).is_some() => {
                    let merged = self.call_omegaconf("merge", Arguments::of([value, own]))?;
                    given.insert(key.clone(), self.plain_copy(&merged)?);
                }
                _ => {}
            }
        }
        Ok(has_own_sources.then(|| OWN_SOURCES.into()))
    }

    /// Whether its variable holds JSON.
    fn is_complex(&self, annotation: &Value) -> bool {
        validation::options_of(annotation).iter().any(|option| match validation::generic(option) {
            Some((name, parts)) if name == "Annotated" => {
                parts.first().is_some_and(|inner| self.is_complex(inner))
                    && !parts.iter().any(|part| part.as_library().is_some_and(|name| name.ends_with("NoDecode")))
            }
            Some((name, _)) => matches!(
                &*name.to_lowercase(),
                "list" | "tuple" | "set" | "frozenset" | "dict" | "sequence" | "mapping"
            ),
            None => self.class_of_class(option).is_some_and(|class| !class.is_enum()),
        })
    }
}
