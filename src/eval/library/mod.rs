//! What the libraries that load configurations do. Any other library gives an unknown value.

mod argparse;
mod dataclasses;
mod files;
mod flask;
mod interpolation;
pub(super) mod omegaconf;
pub(super) mod pydantic;
mod settings;
mod validation;

use super::*;
use crate::knowledge::config::{is_inert, is_transparent_decorator};
use crate::model::short_name;

pub fn is_exception(name: &str) -> bool {
    !name.contains('.') && (name.ends_with("Error") || matches!(name, "Exception" | "SystemExit"))
}

impl Interpreter<'_> {
    /// What a name outside the repository is, where that is more than its name.
    pub(super) fn library_value(&mut self, name: &str) -> Eval {
        Ok(match name {
            "os.environ" => Kind::Object(self.environment).into(),
            "os.sep" | "os.path.sep" => Value::text("/"),
            "typing.TYPE_CHECKING" => false.into(),
            "omegaconf.MISSING" => Value::text("???"),
            "math.pi" => Kind::Float(std::f64::consts::PI).into(),
            "math.inf" => Kind::Float(f64::INFINITY).into(),
            "sys.argv" => self.command_line(),
            _ => Value::library(name.strip_prefix("builtins.").unwrap_or(name)),
        })
    }

    /// A program's name, the chosen file and the settings.
    pub fn command_line(&mut self) -> Value {
        let file = self.surroundings.file.iter().map(Value::text);
        self.list(chain!([Value::text("program")], file, self.settings_as_words()).collect())
    }

    pub fn settings_as_words(&self) -> Vec<Value> {
        self.surroundings.settings.iter().map(|word| Value::text(word).set_at(Origin::Option("--set"))).collect()
    }

    pub fn call_library(&mut self, name: &str, args: Arguments) -> Eval {
        let (package, last) = (name.split('.').next().unwrap_or_default(), short_name(name));
        self.reads_dotenv |= last == "load_dotenv";
        let takes_unknown_keywords = matches!(last, "dict" | "SimpleNamespace" | "Namespace" | "replace" | "partial")
            && args.positional.len() < 2;
        match (package, last) {
            _ if is_exception(name) => Ok(Value::record(name, args)),
            _ if is_inert(name) => Ok(if last == "getLogger" { Value::library("logging.Logger") } else { Value::NONE }),
            _ if let Some(reason) = args.gap.clone().filter(|_| !takes_unknown_keywords) => Err(Exit::Unknown(reason)),
            _ if is_transparent_decorator(name) => Ok(match args.positional.first() {
                Some(decorated)
                    if last != "wraps"
                        && matches!(decorated.kind, Kind::Function(_) | Kind::Record(_) | Kind::Object(_)) =>
                {
                    decorated.clone()
                }
                _ => Value::library("typing.final"),
            }),
            ("sys", "exit") | ("exit", _) => self.raise(Value::record("SystemExit", args)).map(|()| Value::NONE),
            ("eval", _) if args.positional.len() == 1 => self.evaluate_text(&args.at(0)),
            ("functools", "partial") | ("contextlib", "suppress") | ("enum", "auto") => Ok(Value::record(last, args)),
            ("functools", "cached_property") => Ok(Value::record(last, args)),
            ("functools", "reduce") => {
                let mut items = chain(args.positional.get(2).cloned(), self.ordered_items(&args.at(1))?);
                let first = items.next().unwrap_or_else(|| Value::unknown("there is nothing to reduce"));
                items.try_fold(first, |total, item| self.call(&args.at(0), Arguments::of([total, item])))
            }
            ("operator", "mul" | "add") => self.binary(&args.at(0), if last == "mul" { "*" } else { "+" }, &args.at(1)),
            ("typing" | "typing_extensions", "cast" | "NewType") => Ok(args.at(1)),
            ("types", "SimpleNamespace") | ("argparse", "Namespace") => {
                let namespace = self.heap.mapping(Shape::Instance(None), args.keywords);
                namespace.as_object().into_iter().for_each(|id| self.heap.change(id).gap.clone_from(&args.gap));
                Ok(namespace)
            }
            ("importlib", "import_module") => {
                let dotted = self.text(&args.at(0))?;
                let file = self.index.files.module_named("", &dotted);
                file.map_or_else(
                    || self.unknown(format!("`{dotted}` is not in the repository")),
                    |file| Ok(Kind::Module(file).into()),
                )
            }
            ("jax" | "numpy", "dtype") => match args.at(0) {
                name if name.known()?.as_text().is_some_and(|name| name.contains("float") || name.contains("int")) => {
                    Ok(Value::record("dtype", Arguments::of([name.clone()])).also_from(&name))
                }
                _ => self.unknown("this dtype is not evaluated"),
            },
            ("jax", "devices" | "device_count") if args.positional.is_empty() => self.devices(last == "devices"),
            ("argparse", "ArgumentParser") => Ok(Value::record("parser", Arguments::of([self.list(Vec::new())]))),
            ("flask" | "quart", "Flask" | "Quart") => self.flask_app(),
            ("omegaconf", _) => self.call_omegaconf(last, args),
            (
                "easydict" | "munch" | "box" | "addict" | "ml_collections",
                "EasyDict" | "Munch" | "munchify" | "Box" | "Dict" | "ConfigDict",
            ) => {
                let plain = self.call_builtin("dict", args)?;
                self.node_of(&plain, None)
            }
            ("pydantic", "dataclass") | ("dataclasses" | "attr" | "attrs" | "dacite", _) => {
                self.call_dataclasses(name, args)
            }
            ("flax" | "chex", "dataclass" | "field") => self.call_dataclasses(name, args),
            ("pydantic" | "pydantic_settings" | "annotated_types", _) => self.call_pydantic(name, args),
            ("os" | "pathlib" | "open" | "io" | "yaml" | "json" | "toml" | "tomllib" | "tomli", _) => {
                self.call_files(name, args)
            }
            _ => self.call_builtin(name, args),
        }
    }

    fn devices(&mut self, as_list: bool) -> Eval {
        let Some(count) = self.surroundings.devices else {
            return self.unknown("it depends on the number of devices; give --devices");
        };
        let origin = Origin::Option("--devices");
        if !as_list {
            return Ok(Value::int(count as i64).set_at(origin));
        }
        let in_slice = (count / self.surroundings.slices.max(1)).max(1) as i64;
        let device = |at: i64| {
            let known = [("id", at), ("slice_index", at / in_slice)]
                .map(|(name, number)| (name.into(), Value::int(number).set_at(origin.clone())));
            Value::record("device", Arguments::named(known))
        };
        let devices = self.range(0, count as i64, 1)?.map(device).collect();
        Ok(self.list(devices).set_at(origin))
    }

    pub(super) fn call_record(&mut self, record: &Record, args: Arguments) -> Eval {
        match &*record.name {
            "partial" => {
                let mut all = record.args.clone().without_first();
                all.positional.extend(args.positional);
                all.keywords.extend(args.keywords);
                all.gap = all.gap.or(args.gap);
                self.call(&record.args.at(0), all)
            }
            "generic" | "staticmethod" => self.call(&record.args.at(0), args),
            "validator options" => Ok(Value::record("validator", record.args.clone().with_first(args.at(0)))),
            _ => self.unknown(format!("a `{}` is called", record.name)),
        }
    }

    pub(super) fn record_attribute(&mut self, object: &Value, record: &Record, name: &str) -> Eval {
        let method = Kind::Method(object.clone().into(), name.into()).into();
        match (&*record.name, record.args.keywords.get(name)) {
            (_, Some(given)) => Ok(given.clone()),
            ("generic" | "union", _) if name.starts_with("model_") => self.error("AttributeError", name),
            ("super", _) => {
                let receiver = record.args.at(1);
                let later = self.classes_after(record);
                match later.into_iter().find_map(|holder| self.heap[holder].entries.get(name).cloned()) {
                    Some(found) if name != "__init__" => self.bound(found, &receiver),
                    _ => Ok(method),
                }
            }
            ("vars" | "file" | "parser" | "property", _) => Ok(method),
            _ => self.unknown(format!("`{name}` of a `{}` is not evaluated", record.name)),
        }
    }

    /// The classes that `super()` searches.
    fn classes_after(&self, record: &Record) -> Vec<Id> {
        let receiver = record.args.at(1);
        let lineage =
            self.class_of(&receiver).or(receiver.as_object()).map(|class| self.lineage(class)).unwrap_or_default();
        lineage.into_iter().skip_while(|&class| Some(class) != record.args.at(0).as_object()).skip(1).collect()
    }

    pub(super) fn call_builtin_method(&mut self, receiver: &Value, name: &str, args: Arguments) -> Eval {
        match &receiver.kind {
            Kind::Text(_) => self.string_method(receiver, name, args),
            Kind::Path(path) => self.path_method(receiver, path, name, args),
            Kind::Float(number) if name == "is_integer" => Ok((number.fract() == 0.0).into()),
            Kind::Int(number) if name == "bit_length" => {
                Ok(Value::int((64 - number.unsigned_abs().leading_zeros()).into()))
            }
            Kind::Tuple(items) => {
                let list = self.list(items.to_vec());
                self.call_method(&list, name, args)
            }
            _ if let Some(id) = self.as_mapping(receiver) => self.collection_method(id, name, args),
            Kind::Object(id) if matches!(self.heap[*id].shape, Shape::Instance(_) | Shape::Class(_)) => {
                self.model_method(receiver, name, args)
            }
            Kind::Object(id) => self.collection_method(*id, name, args),
            Kind::Record(record) => match (&*record.name, name) {
                ("file", "read" | "decode") => Ok(receiver.clone()),
                ("file", "close") => Ok(Value::NONE),
                ("property", "setter") => Ok(Value::record("property", Arguments::of([record.args.at(0), args.at(0)]))),
                ("parser", _) => self.parser_method(receiver, &record.args.at(0), name, args),
                ("super", "__init__") => {
                    let instance = record.args.at(1);
                    self.change(&instance, |this| this.initialise(&instance, &this.classes_after(record), args))
                        .map(|()| Value::NONE)
                }
                ("super", "__setattr__" | "__getattribute__") => {
                    self.call_builtin(&format!("object.{name}"), args.with_first(record.args.at(1)))
                }
                ("super", _) => self.model_method(&record.args.at(1), name, args),
                _ => self.unknown(format!("`{name}` is not evaluated")),
            },
            _ => self.unknown(format!("`{name}` is not evaluated")),
        }
    }
}
