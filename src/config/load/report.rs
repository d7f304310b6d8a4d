//! What a load gave, as plain data: each value with where it comes from, and why the others are unknown.

use super::*;
use crate::eval::Exit;
use crate::model::Data;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Place {
    /// None for one of libdoc's options.
    pub path: Option<String>,
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub option: Option<&'static str>,
}

impl Place {
    pub fn of(index: &Index, origin: &Origin) -> Place {
        let (path, line) = origin.place(index).unzip();
        Place { path, line, option: if let Origin::Option(option) = origin { Some(option) } else { None } }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}", self.path.as_deref().or(self.option).unwrap_or_default(), prefixed(":", self.line))
    }
}

#[derive(Serialize)]
pub struct Setting {
    pub value: serde_json::Value,
    /// The deciding one first.
    pub from: Vec<Place>,
    /// Its value under the file that it is compared with. Null also where that has no such key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<serde_json::Value>,
    /// Which side of a comparison has no such key: `value` or `other`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub absent: Option<&'static str>,
}

#[derive(Serialize)]
pub struct Refusal {
    pub message: String,
    #[serde(flatten)]
    pub place: Place,
}

#[derive(Default, Serialize)]
pub struct Report {
    pub values: BTreeMap<String, Setting>,
    pub unknown: BTreeMap<String, String>,
    pub rejected: Vec<Refusal>,
}

impl Loaded<'_> {
    /// The error says why it is unknown.
    pub fn data_of(&mut self, value: &Value) -> Result<Data, String> {
        let mut result = Err(String::new());
        self.interpreter.run(|this| {
            result = this.data_of(value).map_err(|exit| match exit {
                Exit::Unknown(reason) | Exit::Abort(reason) => reason.to_string(),
                _ => "reading it raises an exception".to_owned(),
            });
            Ok(Value::NONE)
        });
        result
    }

    /// Why nothing is known, if so.
    pub fn failure(&mut self) -> Option<String> {
        self.values.is_empty().then(|| self.data_of(&self.root.clone()).err())?
    }

    pub fn refusals(&self, index: &Index) -> Vec<Refusal> {
        self.rejections
            .iter()
            .map(|it| {
                // What no line of code raises is shown where the refused value stands.
                let given = it
                    .field
                    .as_ref()
                    .and_then(|(_, origin)| origin.as_ref())
                    .filter(|_| matches!(it.origin, Origin::Option(_)));
                Refusal { message: it.message.clone(), place: Place::of(index, given.unwrap_or(&it.origin)) }
            })
            .collect()
    }
}

impl Loading<'_> {
    pub fn report(&self, loaded: &mut Loaded) -> Report {
        let mut report = Report { rejected: loaded.refusals(self.index), ..Report::default() };
        let refused = (!report.rejected.is_empty()).then(|| "the loader refuses these settings".to_owned());
        if let Some(reason) = refused.or_else(|| loaded.failure()) {
            let declared =
                loaded.family.iter().flat_map(|&at| &self.config.families[at].keys).filter(|(_, key)| !key.is_group);
            report.unknown = chain(declared.map(|(name, _)| name), loaded.values.keys())
                .map(|name| (name.clone(), reason.clone()))
                .collect();
            return report;
        }
        let layers = loaded
            .interpreter
            .files_read
            .iter()
            .rev()
            .unique()
            .filter_map(|path| Some((path.clone(), (self.read)(path)?)))
            .collect_vec();
        let lines = layers
            .iter()
            .map(|(path, data)| {
                (path, data.entries.iter().map(|entry| (&*entry.key, entry.line)).collect::<FxHashMap<_, _>>())
            })
            .collect_vec();
        for (key, value) in loaded.values.clone() {
            let in_files = lines
                .iter()
                .filter_map(|(path, lines)| Some(Origin::File(path.as_str().into(), *lines.get(&*key)?)))
                .collect_vec();
            let mut origins =
                value.origins().iter().filter(|origin| **origin != Origin::Option("the loader")).cloned().collect_vec();
            // A value that the loader replaced by a constant, as `"none"` by `None`, still comes from its layer.
            let is_declaration = |origin: &Origin| {
                loaded.family.and_then(|at| self.config.families[at].keys.get(&key)?.field).is_some_and(|field| {
                matches!(*origin, Origin::Code(file, offset) if file == field.symbol.file && self.index[field.symbol].span.range().contains(&(offset as usize)))
            })
            };
            let at = origins.iter().position(is_declaration).unwrap_or(origins.len());
            origins.splice(at..at, in_files);
            let from = origins.iter().map(|origin| Place::of(self.index, origin)).unique().collect();
            match loaded.data_of(&value) {
                Ok(data) => {
                    _ = report.values.insert(key, Setting { value: data.to_json(), from, other: None, absent: None })
                }
                Err(reason) => _ = report.unknown.insert(key, reason),
            }
        }
        let declared = loaded
            .family
            .map(|at| &self.config.families[at])
            .filter(|family| family.is_flask)
            .into_iter()
            .flat_map(|it| it.keys.keys());
        let missing = declared.filter(|key| !loaded.values.keys().any(|known| known.split('.').next() == Some(key)));
        report.unknown.extend(
            missing.map(|key| (key.clone(), "the code that gives it is not evaluated, or does not run".to_owned())),
        );
        report
    }
}

impl Report {
    /// Keeps the keys that `wanted` names, or that lie in a group that it names. Returns the names that match nothing.
    pub fn keep<'k>(&mut self, wanted: &'k [String]) -> Vec<&'k String> {
        let is_under =
            |key: &str, name: &str| key.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let matches = |key: &str, name: &str| is_under(key, name) || is_under(name, key);
        let missing = wanted
            .iter()
            .filter(|name| !chain(self.values.keys(), self.unknown.keys()).any(|key| matches(key, name)))
            .collect();
        self.values.retain(|key, _| wanted.is_empty() || wanted.iter().any(|name| matches(key, name)));
        self.unknown.retain(|key, _| wanted.is_empty() || wanted.iter().any(|name| matches(key, name)));
        missing
    }

    /// Keeps what differs from `other`, or may.
    pub fn against(mut self, mut other: Report) -> Report {
        for key in other.values.keys().filter(|key| !self.unknown.contains_key(*key)) {
            self.values.entry(key.clone()).or_insert(Setting {
                value: serde_json::Value::Null,
                from: Vec::new(),
                other: None,
                absent: Some("value"),
            });
        }
        self.values.retain(|key, setting| {
            let theirs = other.values.remove(key).map(|it| it.value);
            let is_same = theirs.as_ref().is_some_and(|it| {
                *it == setting.value || it.as_f64().is_some_and(|it| Some(it) == setting.value.as_f64())
            });
            setting.absent = setting.absent.or(theirs.is_none().then_some("other"));
            setting.other = Some(theirs.unwrap_or_default());
            (!is_same || setting.absent.is_some()) && !other.unknown.contains_key(key)
        });
        other.unknown.into_iter().for_each(|(key, reason)| _ = self.unknown.entry(key).or_insert(reason));
        self.rejected.extend(other.rejected);
        self
    }
}
