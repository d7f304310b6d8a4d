//! Loads a configuration as the training code would: its bases, then the model's file, then the command line.

use super::rules::Rule;
use crate::config::{Config, parent_paths};
use crate::index::Index;
use crate::knowledge::config::PARENT_KEYS;
use crate::model::{Data, DataEntry, DataFile};
use crate::prelude::*;
use crate::settings::{MeshConventions, Overlay, Pipeline, Profile};
use crate::spelling::did_you_mean;

const COMMAND_LINE: &str = "--set";
pub const NO_PROFILE: &str =
    "libdoc.toml: the `profile` says nothing of sharding; remove the key, or add a `[sharding]` table to the profile";
const LONGEST_CHAIN: usize = 100;

pub struct ShardingConfig {
    pub path: String,
    pub mesh_axes: Vec<String>,
    /// In order of priority.
    pub rules: Vec<Rule>,
    pub conventions: MeshConventions,
    values: BTreeMap<String, Data>,
}

/// Gives the YAML file at a path from the root, if there is one.
pub type Reader<'r> = &'r dyn Fn(&str) -> Option<DataFile>;

type Layer = (String, DataFile);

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
        let read = |path: &str| index.data_files.iter().find(|(known, _)| known == path).map(|(_, data)| data.clone());
        ShardingConfig::load(ShardingConfig::base_in(index, config, profiles)?, &[], &read, profiles).ok()
    }

    /// `settings` are the `KEY=VALUE` pairs of the command line.
    pub fn load(path: &str, settings: &[String], read: Reader, profiles: &[Profile]) -> Result<ShardingConfig> {
        let chain = read_chain(path, read)?;
        let entries = settings.iter().map(|setting| parse_setting(setting)).try_collect()?;
        let given = DataFile { entries, ..DataFile::default() };
        let candidates = profiles.iter().filter_map(|profile| Some((profile, profile.sharding.as_ref()?)));
        let best = candidates.min_by_key(|(profile, _)| !profile.applies_to(chain.iter().map(|(_, data)| data)));
        let ((_, keys), (mesh_axes, rules, values)) = (best.context(NO_PROFILE)?, Default::default());
        let mut config = ShardingConfig { path: path.to_owned(), mesh_axes, rules, conventions: keys.clone(), values };
        chain.iter().rev().try_for_each(|layer| config.apply(layer, true))?;
        config.apply_overlay(&chain, &given, read)?;
        let axes = |config: &ShardingConfig| config.values.get(&keys.mesh_axes_key).and_then(names).unwrap_or_default();
        let mut known = vec![keys.rules_key.clone()];
        known.extend(keys.overlay.iter().map(|overlay| overlay.key.clone()).chain(keys.replace_rules_key.clone()));
        known.extend(axes(&config).iter().flat_map(|axis| [0, 1].map(|level| keys.size_keys(level, axis)).concat()));
        if let Some(entry) =
            given.entries.iter().find(|entry| !config.values.contains_key(&entry.key) && !known.contains(&entry.key))
        {
            let advice = did_you_mean(&entry.key, config.values.keys().map(String::as_str));
            bail!("{COMMAND_LINE}: {path} has no key `{}`{advice}", entry.key);
        }
        config.apply(&(COMMAND_LINE.to_owned(), given), false)?;
        config.mesh_axes = axes(&config);
        if config.mesh_axes.is_empty() {
            bail!("{path}: declares no mesh; give --config a file with a list of `{}`", keys.mesh_axes_key);
        }
        config.put_pipeline_first();
        Ok(config)
    }

    fn apply_overlay(&mut self, chain: &[Layer], given: &DataFile, read: Reader) -> Result<()> {
        let Some(Overlay { key, folder, default }) = &self.conventions.overlay else { return Ok(()) };
        let value = given.get(key).map(|entry| &entry.value).or(self.values.get(key));
        let Some(name) = value.and_then(Data::as_text).filter(|&name| Some(name) != default.as_deref()) else {
            return Ok(());
        };
        let candidates = chain.iter().flat_map(|(path, _)| {
            ["yml", "yaml"]
                .map(|extension| paths::resolve(paths::parent(path), &format!("{folder}/{name}.{extension}")))
        });
        match candidates.into_iter().find_map(|path| read(&path).map(|data| (path, data))) {
            Some(layer) => self.apply(&layer, false),
            None if given.get(key).is_none() => Ok(()),
            None => bail!(
                "{COMMAND_LINE}: there is no {folder}/{name}.yml beside {} or its bases; check that name",
                self.path
            ),
        }
    }
    /// The key that holds the size of `axis` at `level`, with its value.
    pub fn size_setting(&self, level: usize, axis: &str) -> Option<(&String, &Data)> {
        self.conventions.size_keys(level, axis).iter().find_map(|key| self.values.get_key_value(key))
    }

    /// -1 stands for what is left. An axis without a key has size 1.
    pub(super) fn size(&self, level: usize, axis: &str) -> Result<i64> {
        match self.size_setting(level, axis) {
            None => Ok(1),
            Some((_, &Data::Int(size))) if size > 0 || size == -1 => Ok(size),
            Some((key, value)) => {
                bail!("{}: `{key}` is {}; make it a positive whole number, or -1", self.path, value.to_json())
            }
        }
    }

    /// A base's list of rules is replaced whole. Any other layer replaces only the names that it mentions.
    fn apply(&mut self, (path, data): &Layer, is_inherited: bool) -> Result<()> {
        if let Some(problem) = &data.problem {
            bail!("{}", problem.in_file(path));
        }
        self.values.extend(data.entries.iter().map(|entry| (entry.key.clone(), entry.value.clone())));
        let Some(entry) = data.get(&self.conventions.rules_key) else { return Ok(()) };
        let rules = parse_rules(path, entry)?;
        let switch = self.conventions.replace_rules_key.as_ref().and_then(|key| data.get(key));
        let replaces_all = is_inherited || switch.is_some_and(|entry| entry.value == Data::Bool(true));
        self.rules.retain(|old| !replaces_all && rules.iter().all(|new| new.name != old.name));
        self.rules.extend(rules);
        Ok(())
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
}

/// The file, and then each file that it builds on.
fn read_chain(path: &str, read: Reader) -> Result<Vec<Layer>> {
    let mut chain = vec![(path.to_owned(), read(path).with_context(|| format!("{path}: no such configuration file"))?)];
    loop {
        let (path, data) = &chain[chain.len() - 1];
        let name = PARENT_KEYS.iter().find_map(|key| data.get(key)?.value.as_text());
        let name = name.filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("none"));
        let Some(name) = name else { return Ok(chain) };
        let parent = parent_paths(path, name).find_map(|parent| Some((read(&parent)?, parent)));
        let (data, parent) = parent.with_context(|| {
            format!("{path}: its base `{name}` is neither beside it nor in a `configs` folder above it")
        })?;
        if chain.iter().any(|(seen, _)| *seen == parent) {
            bail!("{path}: builds on {parent}, which builds on it; break the cycle");
        } else if chain.len() == LONGEST_CHAIN {
            bail!("{}: builds on more than {LONGEST_CHAIN} files, one upon another; merge some", chain[0].0);
        }
        chain.push((parent, data));
    }
}

fn parse_setting(setting: &str) -> Result<DataEntry> {
    let (key, written) =
        setting.split_once('=').with_context(|| format!("{COMMAND_LINE} {setting}: write it as KEY=VALUE"))?;
    let value = crate::analyze::yaml::parse_value(written)
        .map_err(|problem| anyhow!("{COMMAND_LINE} {setting}: {}", problem.message))?;
    Ok(DataEntry { key: key.to_owned(), value, written: written.to_owned(), line: 1, ..DataEntry::default() })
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

fn parse_rules(path: &str, entry: &DataEntry) -> Result<Vec<Rule>> {
    let Data::List(items) = &entry.value else {
        bail!("{path}:{}: `{}` must be a list of [name, mesh axes]", entry.line, entry.key)
    };
    let rule = |(position, item): (usize, &Data)| {
        let line = entry.item_lines.get(position).copied().unwrap_or(entry.line);
        let parts = if let Data::List(parts) = item { &parts[..] } else { &[] };
        let fault = || anyhow!("{path}:{line}: a rule must be a name and its mesh axes, as in ['embed', ['fsdp']]");
        let [Data::Text(name), axes] = parts else { return Err(fault()) };
        Ok(Rule { name: name.clone(), axes: names(axes).ok_or_else(fault)?, path: path.to_owned(), line })
    };
    items.iter().enumerate().map(rule).collect()
}
