//! The mesh and the rules of a loaded configuration.

use super::rules::Rule;
use crate::config::Config;
use crate::config::load::{Loaded, Loading, Method, Place, Request, SET};
use crate::eval::{Origin, Value};
use crate::index::Index;
use crate::model::Data;
use crate::prelude::*;
use crate::settings::{MeshConventions, Pipeline, Profile};

pub const NO_PROFILE: &str =
    "libdoc.toml: the `profile` says nothing of sharding; remove the key, or add a `[sharding]` table to the profile";

pub struct ShardingConfig {
    pub path: String,
    pub mesh_axes: Vec<String>,
    /// In order of priority.
    pub rules: Vec<Rule>,
    pub conventions: MeshConventions,
    pub values: BTreeMap<String, Data>,
    /// What the loader would refuse, or why it could not be evaluated.
    pub warnings: Vec<String>,
    /// Why each of the other keys is unknown.
    pub unknown: BTreeMap<String, String>,
}

impl ShardingConfig {
    /// The path of the repository's own base file that declares a mesh.
    pub fn base_in<'i>(index: &'i Index, config: &Config, profiles: &[Profile]) -> Option<&'i str> {
        let families = config.families.iter().filter_map(|family| {
            let (path, data) = &index.data_files[family.base?];
            let mut conventions = profiles.iter().filter_map(|profile| profile.sharding.as_ref());
            conventions
                .any(|keys| data.get(&keys.mesh_axes_key).and(data.get(&keys.rules_key)).is_some())
                .then_some((family.is_read, path))
        });
        families.rev().max_by_key(|(is_read, _)| *is_read).map(|(_, path)| path.as_str())
    }

    /// The repository's base configuration. None if it has no mesh, or a faulty one.
    pub fn of(index: &Index, config: &Config, profiles: &[Profile]) -> Option<ShardingConfig> {
        let request =
            Request { file: Some(ShardingConfig::base_in(index, config, profiles)?.to_owned()), ..Request::default() };
        let read = |path: &str| index.data_at(path).cloned();
        ShardingConfig::load(&Loading { index, config, profiles, read: &read }, &request).ok()
    }

    pub fn load(loading: &Loading, request: &Request) -> Result<ShardingConfig> {
        let path = request.file.clone().unwrap_or_else(|| "the configuration".to_owned());
        let (mut loaded, mut warnings) = (loading.load(loading.family_for(request, &[]), request)?, Vec::new());
        loaded.misspelling.iter().try_for_each(|message| Err(anyhow!("{SET}: {message}")))?;
        for (rejection, refusal) in loaded.rejections.iter().zip(loaded.refusals(loading.index)) {
            if rejection.field.as_ref().is_some_and(|(_, origin)| *origin == Some(Origin::Option(SET))) {
                bail!("{SET}: {}", crate::markdown::shortened(&refusal.message, 2000));
            }
            warnings.push(format!(
                "{}: the loader would refuse these settings: {}",
                refusal.place,
                crate::markdown::shortened(&refusal.message, 400)
            ));
        }
        let all = loading.profiles.iter().filter_map(|profile| profile.sharding.as_ref());
        let keys = all.min_by_key(|keys| !loaded.values.contains_key(&keys.mesh_axes_key)).context(NO_PROFILE)?;
        let mut doubt = |key: &String| loaded.values.get(key).cloned().and_then(|value| loaded.data_of(&value).err());
        let doubt = doubt(&keys.mesh_axes_key).or_else(|| doubt(&keys.rules_key)).or_else(|| loaded.failure());
        if let Some(reason) = doubt.filter(|_| loaded.method != Method::Conventions && request.file.is_some()) {
            warnings.push(format!(
                "{path}: its loader could not be evaluated, so the profile's conventions apply: {reason}"
            ));
            loaded = loading.by_conventions(None, &path, request, None)?;
        }
        let (mesh_axes, rules, values, unknown) = Default::default();
        let mut config =
            ShardingConfig { path, mesh_axes, rules, conventions: keys.clone(), values, warnings, unknown };
        for (key, value) in loaded.values.clone() {
            match loaded.data_of(&value) {
                Ok(data) => _ = config.values.insert(key, data),
                Err(reason) => _ = config.unknown.insert(key, reason),
            }
        }
        if let Some(rules) = loaded.values.get(&keys.rules_key).cloned() {
            config.rules = config.parse_rules(loading.index, &mut loaded, &rules)?;
        }
        config.mesh_axes = config.values.get(&keys.mesh_axes_key).and_then(names).unwrap_or_default();
        if config.mesh_axes.is_empty() {
            bail!("{}: declares no mesh; give --config a file with a list of `{}`", config.path, keys.mesh_axes_key);
        } else if loaded.method == Method::Conventions {
            config.put_pipeline_first();
        }
        Ok(config)
    }

    /// The key that holds the size of `axis` at `level`, with its value.
    pub fn size_setting(&self, level: usize, axis: &str) -> Option<(&String, &Data)> {
        self.conventions.size_keys(level, axis).iter().find_map(|key| self.values.get_key_value(key))
    }

    /// -1 stands for what is left. An axis without a key has size 1.
    pub(super) fn size(&self, level: usize, axis: &str) -> Result<i64> {
        let unknown = self.conventions.size_keys(level, axis).iter().find_map(|key| self.unknown.get_key_value(key));
        match self.size_setting(level, axis) {
            None if let Some((key, reason)) = unknown => bail!("{}: `{key}` is unknown: {reason}", self.path),
            None => Ok(1),
            Some((_, &Data::Int(size))) if size > 0 || size == -1 => Ok(size),
            Some((key, value)) => {
                bail!("{}: `{key}` is {}; make it a positive whole number, or -1", self.path, value.to_json())
            }
        }
    }

    fn put_pipeline_first(&mut self) {
        let is_on =
            |pipeline: &&Pipeline| (0..2).any(|level| self.size(level, &pipeline.axis).is_ok_and(|size| size > 1));
        let Some(pipeline) = self.conventions.pipeline.as_ref().filter(is_on) else { return };
        let [before, own] =
            [&pipeline.before, &pipeline.axis].map(|name| self.mesh_axes.iter().position(|axis| axis == name));
        if let Some((before, own)) = before.zip(own).filter(|(before, own)| before < own) {
            self.mesh_axes.swap(before, own);
        }
        for (name, axes) in &pipeline.rules {
            if let Some(rule) = self.rules.iter_mut().find(|rule| rule.name == *name) {
                rule.axes.clone_from(axes);
            }
        }
    }

    pub fn has_rule(&self, name: &str) -> bool {
        self.rules.iter().any(|rule| rule.name == name)
    }

    fn parse_rules(&self, index: &Index, loaded: &mut Loaded, all: &Value) -> Result<Vec<Rule>> {
        let place = |value: &Value| value.origins().first().map(|origin| Place::of(index, origin));
        let whole = place(all).map_or_else(|| self.path.clone(), |place| place.to_string());
        let items = loaded.interpreter.items_of(all);
        let items = items.with_context(|| {
            format!("{whole}: `{}` must be a list of [name, mesh axes]", self.conventions.rules_key)
        })?;
        let rule = |item: &Value| {
            // A rule keeps its name, and so its line, when the loader rebuilds it.
            let name = loaded.interpreter.items_of(item).and_then(|parts| parts.first().cloned());
            let place = chain!(&name, [item, all]).find_map(place);
            let (path, line) =
                place.map_or((self.path.clone(), 1), |it| (it.path.unwrap_or(SET.to_owned()), it.line.unwrap_or(1)));
            let fault = || anyhow!("{path}:{line}: a rule must be a name and its mesh axes, as in ['embed', ['fsdp']]");
            let Ok(Data::List(parts)) = loaded.data_of(item) else { return Err(fault()) };
            let [Data::Text(name), axes] = &parts[..] else { return Err(fault()) };
            Ok(Rule { name: name.clone(), axes: names(axes).ok_or_else(fault)?, path: path.clone(), line })
        };
        items.iter().map(rule).collect()
    }
}

/// One name, a list of names, or none.
fn names(data: &Data) -> Option<Vec<String>> {
    match data {
        Data::Null => Some(Vec::new()),
        Data::Text(name) if name.eq_ignore_ascii_case("none") => Some(Vec::new()),
        Data::Text(name) => Some(vec![name.clone()]),
        Data::List(items) => items.iter().map(|item| item.as_text().map(str::to_owned)).collect(),
        _ => None,
    }
}
