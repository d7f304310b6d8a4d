//! Loads a configuration as the program would, for given files, settings and surroundings.
//!
//! The project's own loader is evaluated where one was found. Hydra's is built in, and other files follow conventions.

mod choice;
mod classes;
mod conventions;
mod hydra;
mod project;
mod report;

pub use choice::Choice;
pub use report::*;

use super::{Config, Family, Loader};
use crate::eval::{Eval, Interpreter, Origin, Reader, Rejection, Surroundings, Value};
use crate::index::{Index, SymbolRef};
use crate::prelude::*;
use crate::settings::Profile;
use crate::spelling::did_you_mean;

pub const SET: &str = "--set";

/// The config options of a command.
#[derive(Clone, Default)]
pub struct Request {
    /// From the root.
    pub file: Option<String>,
    /// A function that returns the configuration, or its class, in place of a file.
    pub symbol: Option<SymbolRef>,
    pub settings: Vec<String>,
    pub environment: Vec<(String, String)>,
    pub devices: Option<u64>,
    pub slices: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Project(Loader),
    Hydra,
    /// No loader was found, so files are merged by the keys that name their parents.
    Conventions,
}

pub struct Loaded<'i> {
    pub interpreter: Interpreter<'i>,
    pub method: Method,
    pub family: Option<usize>,
    pub root: Value,
    /// The leaves, by dotted key.
    pub values: IndexMap<String, Value>,
    /// Those that are sure: the first, and the fields that are refused with it.
    pub rejections: Vec<Rejection>,
    /// What is said of a setting that the loader takes, though nothing declares or reads its key.
    pub misspelling: Option<String>,
}

/// What loading works from.
pub struct Loading<'i> {
    pub index: &'i Index,
    pub config: &'i Config,
    pub profiles: &'i [Profile],
    pub read: Reader<'i>,
}

impl<'i> Loading<'i> {
    /// The configuration that the request is about. Of several, one that has `keys`, and then the one that is read most.
    pub fn family_for(&self, request: &Request, keys: &[String]) -> Option<usize> {
        let (index, families) = (self.index, &self.config.families);
        let file = request.file.as_deref().map(|path| (index.data_file(path), (self.read)(path).unwrap_or_default()));
        let rank = |&at: &usize| {
            let family = &families[at];
            let is_own = file.as_ref().is_some_and(|(file, _)| file.is_some_and(|file| family.files.contains(&file)));
            let is_base = file.as_ref().is_some_and(|(file, _)| file.is_some() && *file == family.base);
            let fits = file.as_ref().is_none_or(|(_, data)| {
                let names_base = |name: &&str| {
                    family.files.iter().any(|&it| paths::stem(&index.data_files[it].0) == paths::stem(name))
                };
                let shared = data.entries.iter().filter(|entry| family.keys.contains_key(&entry.key)).count();
                is_own
                    || shared * 2 > data.entries.len()
                    || super::files::parents_of(data).is_some_and(|(_, names)| names.iter().any(names_base))
            });
            let set = request.settings.iter().map(|setting| key_of(setting));
            let has_keys = keys.iter().all(|key| family.keys.contains_key(key));
            let known =
                chain(keys.iter().map(String::as_str), set).filter(|key| family.keys.contains_key(*key)).count();
            let is_class = request.symbol.is_some_and(|symbol| family.schema == Some(symbol));
            let is_loaded = family.base.is_some() || family.is_flask || family.app.is_some();
            let is_used = family.is_read || family.loader.is_some() || family.app.is_some();
            let readers: usize = family.readers.values().map(Vec::len).sum();
            // Of classes, the one that brings the most others together is the program's.
            let own_fields = family
                .keys
                .iter()
                .filter(|(name, _)| !is_loaded && !name.contains('.'))
                .filter_map(|(_, key)| key.field);
            let parts = own_fields.filter_map(|field| super::schema::nested_schema(index, &field)).unique().count();
            let standing = (family.is_given, is_loaded, family.is_root, parts, readers);
            fits.then_some((is_class, is_base, is_own, has_keys, is_used, known, standing, Reverse(at)))
        };
        (0..families.len()).filter_map(|at| rank(&at)).max().map(|(.., Reverse(at))| at)
    }

    /// The files of the other configurations that the code reads.
    pub fn other_files(&self, family: Option<usize>) -> Vec<&'i str> {
        let others = self.config.families.iter().enumerate().filter(|(at, other)| Some(*at) != family && other.is_read);
        others.filter_map(|(_, other)| Some(self.index.data_files[other.default_file()?].0.as_str())).collect()
    }

    pub fn load(&self, family: Option<usize>, request: &Request) -> Result<Loaded<'i>> {
        self.load_with(family, request, None)
    }

    /// `extra` is a file whose keys are put into the chosen one as it is read.
    pub(super) fn load_with(&self, at: Option<usize>, request: &Request, extra: Option<usize>) -> Result<Loaded<'i>> {
        let family = at.map(|at| &self.config.families[at]);
        let base = family.and_then(Family::default_file).map(|base| self.index.data_files[base].0.clone());
        let request = &Request {
            file: request.file.clone().or(base.clone()).filter(|_| request.symbol.is_none()),
            ..request.clone()
        };
        if let Some(path) = &request.file {
            let file = (self.read)(path).with_context(|| format!("{path}: no such configuration file"))?;
            file.problem.iter().try_for_each(|problem| Err(anyhow!("{}", problem.in_file(path))))?;
        }
        if let Some(setting) =
            request.settings.iter().find(|setting| !setting.contains('=') && !setting.starts_with('~'))
        {
            bail!("{SET} {setting}: write it as KEY=VALUE");
        }
        let app = family.and_then(|family| family.app.as_ref()).filter(|_| request.symbol.is_none());
        let mut loaded = match (app, request.symbol, family.and_then(|family| family.loader), &request.file) {
            (Some(app), ..) => return self.by_hydra(at, app, request),
            (_, Some(symbol), ..) => self.by_symbol(at, symbol, request)?,
            (_, _, Some(loader), _) => self.by_project(at, loader, request, base, extra)?,
            (.., Some(path)) => self.by_conventions(at, path, request, extra)?,
            _ => match family.and_then(|family| family.schema) {
                Some(class) => self.by_symbol(at, class, request)?,
                None => bail!(
                    "no configuration was found; name its file with --config, or with `config.files` in libdoc.toml"
                ),
            },
        };
        loaded.misspelling = self.misspelling(&mut loaded, request);
        let is_taken = loaded.rejections.is_empty()
            && loaded.interpreter.has_parsed_settings
            && request.settings.iter().all(|setting| loaded.values.keys().any(|key| key.starts_with(key_of(setting))));
        if let Some(message) = loaded.misspelling.take_if(|_| !is_taken) {
            loaded.rejections = vec![Rejection {
                message,
                origin: Origin::Option(SET),
                field: Some((String::new(), Some(Origin::Option(SET)))),
            }];
        }
        Ok(loaded)
    }

    fn interpreter(&self, request: &Request) -> Interpreter<'i> {
        let Request { file, settings, environment, devices, slices, .. } = request.clone();
        let surroundings = Surroundings { environment, devices, slices, file, settings, ..Surroundings::default() };
        Interpreter::new(self.index, self.read, surroundings)
    }

    /// Lists the leaves of `root`. An object that only passes attributes on is asked for the keys of what it wraps.
    fn finish(&self, mut interpreter: Interpreter<'i>, method: Method, at: Option<usize>, root: Value) -> Loaded<'i> {
        let is_field = |rejection: &&Rejection| rejection.field.is_some();
        let sure = interpreter.rejections.iter().take_while(is_field).count().max(1);
        let rejections = interpreter.rejections.iter().take(sure).cloned().collect();
        let (family, mut leaves) = (at.map(|at| &self.config.families[at]), Vec::new());
        let is_wrapper = interpreter
            .symbol_of_class(&root)
            .is_some_and(|class| !self.index.can_be_schema(class) && self.index.method(class, "__getattr__").is_some());
        interpreter.run(|this| {
            if !is_wrapper {
                this.flatten("", root.clone(), &mut leaves);
                return Ok(Value::NONE);
            }
            let is_schema = |instance: &&Value| {
                this.symbol_of_class(instance)
                    .is_some_and(|class| family.is_some_and(|family| family.has_schema(class)))
            };
            let names = match this.instances.iter().rfind(is_schema).cloned() {
                Some(inner) => this.parts(&inner)?.into_iter().flatten().map(|(name, _)| name).collect_vec(),
                None => family
                    .iter()
                    .flat_map(|family| family.keys.iter())
                    .filter(|(name, key)| key.default.is_some() && !name.contains('.'))
                    .map(|(name, _)| name.clone())
                    .collect(),
            };
            for name in names {
                let value = this.lenient_attribute(&root, &name);
                this.flatten(&name, value, &mut leaves);
            }
            Ok(Value::NONE)
        });
        leaves.retain(|(key, _)| !key.is_empty());
        Loaded {
            interpreter,
            method,
            family: at,
            root,
            values: leaves.into_iter().collect(),
            rejections,
            misspelling: None,
        }
    }

    /// A message for the first setting whose key nothing declares or reads.
    fn misspelling(&self, loaded: &mut Loaded, request: &Request) -> Option<String> {
        let family = loaded.family.map(|at| &self.config.families[at]);
        let is_declared = |value: &Value| {
            value.origins().iter().any(|origin| matches!(origin, Origin::File(..))) || request.symbol.is_some()
        };
        let of_values = loaded.values.iter().filter(|(_, value)| is_declared(value)).map(|(key, _)| key.as_str());
        let of_family =
            family.iter().flat_map(|family| chain(family.keys.keys(), family.readers.keys())).map(String::as_str);
        let mut known: BTreeSet<String> =
            chain(of_values, of_family).map(str::to_owned).chain(loaded.interpreter.options_given.clone()).collect();
        for keys in self
            .profiles
            .iter()
            .filter_map(|profile| profile.sharding.as_ref())
            .filter(|_| loaded.method == Method::Conventions)
        {
            let axes = loaded
                .values
                .get(&keys.mesh_axes_key)
                .and_then(|axes| loaded.interpreter.items_of(axes))
                .unwrap_or_default();
            let sizes = axes
                .iter()
                .filter_map(Value::as_text)
                .flat_map(|axis| [0, 1].map(|level| keys.size_keys(level, axis)).concat());
            let switches =
                chain!([&keys.rules_key], &keys.replace_rules_key, keys.overlay.as_ref().map(|overlay| &overlay.key));
            known.extend(sizes.chain(switches.filter(|_| !axes.is_empty()).cloned()));
        }
        let is_below = |outer: &str| {
            known.range(format!("{outer}.")..).next().is_some_and(|key| key.starts_with(&format!("{outer}.")))
        };
        // A key that holds a plain dictionary or a list may be given any part.
        let is_known = |key: &str| {
            known.contains(key)
                || is_below(key)
                || key.match_indices('.').any(|(dot, _)| known.contains(&key[..dot]) && !is_below(&key[..dot]))
        };
        let mut keys =
            request.settings.iter().filter(|setting| !setting.starts_with('+')).map(|setting| key_of(setting));
        let (key, holder) = (keys.find(|key| !is_known(key))?, request.file.as_deref().unwrap_or("the configuration"));
        Some(format!("{holder} has no key `{key}`{}", did_you_mean(key, known.iter().map(String::as_str))))
    }
}

impl Loaded<'_> {
    /// The families of which the configuration holds exactly one instance, each with the prefix of its keys there.
    pub(in crate::config) fn prefixes(&mut self, index: &Index, config: &Config) -> FxHashMap<usize, String> {
        let (mut instances, root) = (Vec::new(), self.root.clone());
        let is_whole = self
            .interpreter
            .run(|this| this.instances_in(Some(String::new()), &root, &mut instances).map(|()| Value::NONE))
            .is_none();
        let folder = |family: &Family| family.app.as_ref().map(|app| app.folder.clone());
        let own = self.family.map(|at| &config.families[at]);
        let prefix = |(at, family): (usize, &Family)| {
            if self.family == Some(at) || (folder(family).is_some() && folder(family) == own.and_then(folder)) {
                return Some((at, String::new()));
            }
            let schema = family.schema.filter(|_| is_whole && family.base.is_none())?;
            let (_, key) = instances
                .iter()
                .filter(|(class, _)| index.classes_above(*class).contains(&schema))
                .exactly_one()
                .ok()?;
            Some((at, key.clone()?))
        };
        config.families.iter().enumerate().filter_map(prefix).collect()
    }
}

impl Family {
    fn has_schema(&self, class: SymbolRef) -> bool {
        self.schema == Some(class) || self.variants.contains(&class)
    }
}

fn key_of(setting: &str) -> &str {
    setting.split('=').next().unwrap_or(setting).trim_start_matches(['+', '~'])
}

/// Each setting's key, with its value read as YAML.
fn parse_settings(interpreter: &mut Interpreter, request: &Request) -> Result<Vec<(String, Value)>> {
    let parse = |setting: &String| {
        let (_, written) =
            setting.split_once('=').with_context(|| format!("{SET} {setting}: write it as KEY=VALUE"))?;
        let data = crate::analyze::yaml::parse_value(written)
            .map_err(|problem| anyhow!("{SET} {setting}: {}", problem.message))?;
        Ok((key_of(setting).to_owned(), interpreter.value_of(&data, &Origin::Option(SET))))
    };
    request.settings.iter().map(parse).collect()
}

/// The top-level keys of a file of the repository, with their values.
fn top_entries(interpreter: &mut Interpreter, index: &Index, file: Option<usize>) -> Vec<(String, Value)> {
    let Some((path, data)) = file.map(|at| &index.data_files[at]) else { return Vec::new() };
    let content = interpreter.run(|this| this.file_value(path, data, crate::eval::Dialect::Other));
    interpreter.files_read.clear();
    interpreter.parts(&content).ok().flatten().unwrap_or_default()
}

fn symbol_value(interpreter: &mut Interpreter, index: &Index, symbol: SymbolRef) -> Eval {
    interpreter.global(symbol.file, &index[symbol].name)
}
