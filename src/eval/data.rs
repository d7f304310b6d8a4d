//! Converts between the interpreter's values and the data of configuration files.

use super::*;
use crate::model::{Data, DataEntry};

/// Which library reads the YAML. OmegaConf takes `1e-3` for a number, and PyYAML for text.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    PyYaml,
    Other,
}

const DEEPEST_KEY: usize = 32;

impl Interpreter<'_> {
    pub fn value_of(&mut self, data: &Data, origin: &Origin) -> Value {
        self.convert(data, origin, &[])
    }

    /// `as_text` lists the numbers that stay text, each with its spelling.
    fn convert(&mut self, data: &Data, origin: &Origin, as_text: &[(f64, &str)]) -> Value {
        let value = match data {
            Data::Null => Value::NONE,
            Data::Bool(value) => (*value).into(),
            Data::Int(number) => Value::int(*number),
            Data::Float(number) => match as_text.iter().find(|(other, _)| other == number) {
                Some((_, spelling)) => Value::text(spelling),
                None => Kind::Float(*number).into(),
            },
            Data::Text(text) => Value::text(text),
            Data::Tagged(tag) => {
                Value::unknown(&format!("the tag `{tag}` gives a value that only its constructor knows"))
            }
            Data::List(items) => {
                let items = items.iter().map(|item| self.convert(item, origin, as_text)).collect();
                self.list(items)
            }
            Data::Map(entries) => {
                let entries =
                    entries.iter().map(|(key, value)| (self.data_key(key), self.convert(value, origin, as_text)));
                let entries = entries.collect_vec();
                self.dictionary(entries)
            }
        };
        value.set_at(origin.clone())
    }

    /// YAML's `1:` is a number.
    fn data_key(&mut self, written: &str) -> Name {
        let number = written.parse::<i64>().ok().filter(|number| self.is_reading_yaml && number.to_string() == written);
        number.and_then(|number| self.key(&Value::int(number)).ok()).unwrap_or_else(|| written.into())
    }

    /// The file's top mapping, in which each value knows its line.
    pub fn file_value(&mut self, path: &str, file: &DataFile, dialect: Dialect) -> Eval {
        if let Some(problem) = &file.problem {
            let origin = Origin::File(path.into(), problem.line.unwrap_or(1));
            return Err(Exit::Raise(
                Value::record("ValueError", Arguments::of([Value::text(&problem.message)])).set_at(origin),
            ));
        }
        self.files_read.push(path.to_owned());
        self.is_reading_yaml = path.ends_with(".yml") || path.ends_with(".yaml");
        let mapping = self.mapping_of(&path.into(), &mut file.entries.iter(), (0, usize::MAX), dialect);
        self.is_reading_yaml = false;
        Ok(mapping)
    }

    /// The entries of a mapping follow its own, so this takes `count` of them, with keys that start after `skipped`.
    fn mapping_of(
        &mut self,
        path: &Name,
        entries: &mut std::slice::Iter<DataEntry>,
        (skipped, count): (usize, usize),
        dialect: Dialect,
    ) -> Value {
        let mut found = IndexMap::default();
        for _ in 0..count {
            let Some(entry) = entries.next() else { break };
            let at = |line: u32| Origin::File(path.clone(), line);
            let words = entry
                .written
                .split(['[', ']', '{', '}', ',', ' '])
                .filter(|word| dialect == Dialect::PyYaml && is_text_to_pyyaml(word));
            let words = words.filter(|_| !entry.written.starts_with("!!"));
            let as_text = words.filter_map(|word| Some((word.parse().ok()?, word))).collect_vec();
            let value = match &entry.value {
                Data::Map(inner) => self.mapping_of(path, entries, (entry.key.len() + 1, inner.len()), dialect),
                Data::List(items) => {
                    let lines = entry.item_lines.iter().copied().chain(std::iter::repeat(entry.line));
                    let items =
                        items.iter().zip(lines).map(|(item, line)| self.convert(item, &at(line), &as_text)).collect();
                    self.list(items)
                }
                data => self.convert(data, &at(entry.line), &as_text),
            };
            found.insert(self.data_key(entry.key.get(skipped..).unwrap_or_default()), value.set_at(at(entry.line)));
        }
        self.dictionary(found)
    }

    /// Sets a dotted key, and makes the mappings on the way.
    pub fn set_dotted(&mut self, root: &Value, key: &str, value: Value) -> Eval<()> {
        let (first, rest) = key.split_once('.').map_or((key, None), |(first, rest)| (first, Some(rest)));
        let is_list = root.as_object().is_some_and(|id| self.heap[id].is_list());
        let name = first.parse().ok().filter(|_| is_list).map_or_else(|| Value::text(first), Value::int);
        let Some(rest) = rest else { return self.set_item(root, &name, value) };
        if !is_list && self.at_dotted(root, first)?.is_none_or(|inner| inner.as_object().is_none()) {
            let inner = self.dictionary([]);
            self.set_item(root, &name, inner)?;
        }
        let inner = self.item(root, &name)?;
        self.nested(|this| this.set_dotted(&inner, rest, value))
    }

    /// What a dotted key holds in nested mappings, lists and instances.
    pub fn at_dotted(&mut self, root: &Value, key: &str) -> Eval<Option<Value>> {
        let mut found = root.clone();
        for part in key.split(['.', '[', ']']).filter(|part| !part.is_empty()) {
            let next = match (found.known()?.as_object(), part.parse::<usize>()) {
                (Some(id), _) if self.heap[id].is_mapping() => self.entry(id, part)?,
                (Some(id), Ok(at)) if self.heap[id].is_list() => self.items(&found)?.into_iter().nth(at),
                (Some(id), _) if matches!(self.heap[id].shape, Shape::Instance(_)) => {
                    self.optional_attribute(&found, part)?
                }
                _ => None,
            };
            let Some(next) = next else { return Ok(None) };
            found = next;
        }
        Ok(Some(found))
    }

    /// An enum is its value, and a tuple a list.
    pub fn data_of(&mut self, value: &Value) -> Eval<Data> {
        self.nested(|this| {
            Ok(match &value.known()?.kind {
                Kind::None => Data::Null,
                Kind::Bool(value) => Data::Bool(*value),
                Kind::Int(number) => Data::Int(*number),
                Kind::Float(number) => Data::Float(*number),
                Kind::Text(text) | Kind::Path(text) if text.contains(ROOT) => {
                    let shown = text.replace(ROOT, "<root>");
                    return Err(Exit::Unknown(
                        format!("it is `{shown}`, which depends on where the repository lies").into(),
                    ));
                }
                Kind::Text(text) | Kind::Path(text) => Data::Text(text.to_string()),
                Kind::Member(member) => this.data_of(&member.value)?,
                Kind::Record(record) if &*record.name == "dtype" => this.data_of(&record.args.at(0))?,
                Kind::Library(name) => {
                    return Err(Exit::Unknown(format!("it is `{name}`, which a library defines").into()));
                }
                _ if let Some(parts) = this.parts(value)? => {
                    let parts = parts.into_iter().map(|(key, value)| Ok((key, this.data_of(&value)?)));
                    Data::Map(parts.collect::<Eval<_>>()?)
                }
                Kind::Tuple(_) | Kind::Object(_) if this.class_of_class(value).is_none() => {
                    let items = if this.is_set(value) {
                        this.sorted(value, &Arguments::default())?
                    } else {
                        this.items(value)?
                    };
                    Data::List(items.iter().map(|item| this.data_of(item)).collect::<Eval<_>>()?)
                }
                _ => return Err(Exit::Unknown(format!("it is a {}, which is no data", this.type_name(value)).into())),
            })
        })
    }

    /// A node's data, with `${…}` and `???` as they are written.
    pub fn raw_data_of(&mut self, value: &Value) -> Option<Data> {
        let Some(node) = value.as_object().map(|id| self.heap[id].clone()) else { return self.data_of(value).ok() };
        match node.shape {
            Shape::Node { is_list: true, .. } => {
                node.items.iter().map(|item| self.raw_data_of(item)).collect::<Option<_>>().map(Data::List)
            }
            Shape::Node { .. } => node
                .entries
                .iter()
                .map(|(key, item)| Some((key.to_string(), self.raw_data_of(item)?)))
                .collect::<Option<_>>()
                .map(Data::Map),
            _ => None,
        }
    }

    /// The configuration in a loader's result, which may be a tuple with other things, such as the parsed arguments.
    pub fn config_among(&self, result: Value) -> Value {
        let Kind::Tuple(items) = &result.kind else { return result };
        let is_config = |item: &&Value| self.as_mapping(item).is_some() || self.symbol_of_class(item).is_some();
        let found = items.iter().filter(is_config).exactly_one().ok().cloned();
        found.unwrap_or_else(|| Value::unknown("the loader returns several values, and it is not clear which holds it"))
    }

    /// Whether it is a dictionary, or a node that no dataclass types.
    pub fn is_plain_mapping(&self, value: &Value) -> bool {
        value.as_object().is_some_and(|id| {
            matches!(self.heap[id].shape, Shape::Dictionary | Shape::Node { is_list: false, schema: None, .. })
        })
    }

    /// The items of a list or tuple.
    pub fn items_of(&mut self, value: &Value) -> Option<Vec<Value>> {
        let is_list =
            matches!(value.kind, Kind::Tuple(_)) || value.as_object().is_some_and(|id| self.heap[id].is_list());
        is_list.then(|| self.items(value).ok())?
    }

    /// The keys of a mapping, or the public attributes of an instance. None for anything else.
    pub fn parts(&mut self, value: &Value) -> Eval<Option<Vec<(String, Value)>>> {
        let Some(id) = value.as_object() else { return Ok(None) };
        if self.heap[id].is_mapping() {
            let (entries, gap) = self.known_entries(value)?;
            let parts =
                entries.into_iter().map(|(key, value)| (key.trim_start_matches('\0').to_owned(), value)).collect_vec();
            return gap.filter(|_| parts.is_empty()).map_or(Ok(Some(parts)), |reason| Err(Exit::Unknown(reason)));
        } else if !matches!(self.heap[id].shape, Shape::Instance(_)) {
            return Ok(None);
        }
        let mut names = self.heap[id].entries.keys().cloned().collect_vec();
        for holder in self.class_of(value).map(|class| self.lineage(class)).unwrap_or_default() {
            let is_plain = self.class_at(holder).is_some_and(|class| !class.is_model());
            let is_data = |held: &Value| {
                is_plain
                    && !matches!(held.kind, Kind::Function(_) | Kind::Record(_))
                    && self.class_of_class(held).is_none()
            };
            let shared = self.heap[holder].entries.iter().filter(|(name, held)| {
                held.as_record("property").or(held.as_record("cached_property")).is_some()
                    || (is_data(held)
                        && !self
                            .class_at(holder)
                            .is_some_and(|class| class.dataclass.is_some() && class.annotations.contains_key(*name)))
            });
            names.extend(shared.map(|(name, _)| name.clone()));
        }
        // A wrapper hands out the keys of the mapping that it holds.
        if self.symbol_of_class(value).is_some_and(|class| self.index.method(class, "__getattr__").is_some()) {
            let held = self.heap[id]
                .entries
                .iter()
                .filter(|(name, _)| name.starts_with('_'))
                .filter_map(|(_, held)| held.as_object());
            names.extend(
                held.filter(|&inner| self.heap[inner].is_mapping())
                    .flat_map(|inner| self.heap[inner].entries.keys().cloned()),
            );
        }
        let public = names.into_iter().unique().filter(|name| !name.starts_with('_'));
        Ok(Some(public.map(|name| (name.to_string(), self.lenient_attribute(value, &name))).collect()))
    }

    /// A property that fails has no value, and rejects nothing, since the program may never read it.
    pub fn lenient_attribute(&mut self, object: &Value, name: &str) -> Value {
        let start = self.possible_exits.len();
        let result = self.catching(Value::library("BaseException"), |this| this.attribute(object, name));
        self.possible_exits.truncate(start);
        match result {
            Ok(value) => value,
            Err(Exit::Unknown(reason) | Exit::Abort(reason)) => Kind::Unknown(reason).into(),
            Err(_) => Value::unknown("reading it raises an exception"),
        }
    }

    /// The class of each instance under `value`, with its dotted key unless it lies in a list.
    pub fn instances_in(
        &mut self,
        key: Option<String>,
        value: &Value,
        found: &mut Vec<(crate::index::SymbolRef, Option<String>)>,
    ) -> Eval<()> {
        found.extend(
            self.symbol_of_class(value).filter(|_| value.as_object().is_some()).map(|class| (class, key.clone())),
        );
        let Some(object) = value.as_object().filter(|&id| self.class_at(id).is_none()).map(|id| self.heap[id].clone())
        else {
            return Ok(());
        };
        let named =
            object.entries.iter().map(|(name, part)| (key.as_ref().map(|outer| format!("{outer}{name}.")), part));
        for (key, part) in named.chain(object.items.iter().map(|item| (None, item))).collect_vec() {
            self.nested(|this| this.instances_in(key, part, found))?;
        }
        Ok(())
    }

    /// Adds each leaf under `value` with its dotted key.
    pub fn flatten(&mut self, key: &str, value: Value, leaves: &mut Vec<(String, Value)>) {
        let is_within_limits = key.matches('.').count() < DEEPEST_KEY && self.spend(16).is_ok();
        match is_within_limits.then(|| self.parts(&value)) {
            Some(Ok(Some(parts))) if !parts.is_empty() || key.is_empty() => {
                let dot = optional(!key.is_empty(), ".");
                parts.into_iter().for_each(|(name, part)| self.flatten(&format!("{key}{dot}{name}"), part, leaves));
            }
            _ => leaves.push((key.to_owned(), value)),
        }
    }
}

/// YAML 1.1 wants a point and a signed exponent in a number with an exponent.
fn is_text_to_pyyaml(word: &str) -> bool {
    word.split_once(['e', 'E'])
        .is_some_and(|(digits, exponent)| !digits.contains('.') || !exponent.starts_with(['+', '-']))
}
