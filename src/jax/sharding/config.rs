//! Loads a configuration as the training code would: its bases, then the model's file, then the command line.

use crate::index::Index;
use crate::index::config::parent_paths;
use crate::knowledge::config::PARENT_KEYS;
use crate::knowledge::sharding::*;
use crate::model::{Data, DataEntry, DataFile};
use crate::settings::closest;
use crate::source::paths;
use anyhow::{Context, Result, anyhow, bail};
use std::collections::BTreeMap;

const COMMAND_LINE: &str = "--set";
const LONGEST_CHAIN: usize = 100;

#[derive(Clone, Debug, serde::Serialize)]
pub struct Rule {
    pub name: String,
    pub axes: Vec<String>,
    pub path: String,
    pub line: u32,
}

pub struct ShardingConfig {
    pub path: String,
    pub mesh_axes: Vec<String>,
    /// In order of priority.
    pub rules: Vec<Rule>,
    pub(super) values: BTreeMap<String, Data>,
}

/// Gives the YAML file at a path from the root, if there is one.
pub type Reader<'r> = &'r dyn Fn(&str) -> Option<DataFile>;

type Layer = (String, DataFile);

impl ShardingConfig {
    /// The path of the repository's own base file that declares a mesh.
    pub fn base_in(index: &Index) -> Option<&str> {
        let declares_mesh = |(_, data): &&Layer| data.get(MESH_AXES_KEY).is_some() && data.get(RULES_KEY).is_some();
        let families =
            index.config.families.iter().filter_map(|family| {
                Some((family.is_read, Some(&index.data_files[family.base?]).filter(declares_mesh)?))
            });
        families.rev().max_by_key(|(is_read, _)| *is_read).map(|(_, (path, _))| path.as_str())
    }

    /// The repository's base configuration. None if it has no mesh, or a faulty one.
    pub fn of(index: &Index) -> Option<ShardingConfig> {
        let read = |path: &str| index.data_files.iter().find(|(known, _)| known == path).map(|(_, data)| data.clone());
        ShardingConfig::load(ShardingConfig::base_in(index)?, &[], &read).ok()
    }

    pub fn load(path: &str, settings: &[String], read: Reader) -> Result<ShardingConfig> {
        let chain = read_chain(path, read)?;
        let mut config =
            ShardingConfig { path: path.to_owned(), mesh_axes: Vec::new(), rules: Vec::new(), values: BTreeMap::new() };
        chain.iter().rev().try_for_each(|layer| config.apply(layer, true))?;
        let command_line = (
            COMMAND_LINE.to_owned(),
            DataFile {
                entries: settings.iter().map(|it| parse_setting(it)).collect::<Result<_>>()?,
                ..DataFile::default()
            },
        );
        let model = command_line.1.get(MODEL_KEY).map(|entry| &entry.value).or(config.values.get(MODEL_KEY));
        let overlay = model
            .and_then(Data::as_text)
            .filter(|name| *name != "default")
            .map(|name| (name.to_owned(), read_model(&chain, name, read)));
        match overlay {
            Some((_, Some(layer))) => config.apply(&layer, false)?,
            Some((name, None)) if command_line.1.get(MODEL_KEY).is_some() => bail!(
                "{COMMAND_LINE}: there is no {MODELS_FOLDER}/{name}.yml beside {path} or its bases; check the model's name"
            ),
            _ => {}
        }
        for entry in &command_line.1.entries {
            let is_size = |axis: &String| LEVELS.iter().any(|level| size_keys(level, axis).contains(&entry.key));
            let axes = config.values.get(MESH_AXES_KEY).and_then(names).unwrap_or_default();
            if !config.values.contains_key(&entry.key)
                && ![MODEL_KEY, REPLACES_RULES_KEY, RULES_KEY].contains(&entry.key.as_str())
                && !axes.iter().any(is_size)
            {
                let advice = closest(&entry.key, config.values.keys().map(String::as_str))
                    .map(|key| format!("; did you mean `{key}`?"));
                bail!("{COMMAND_LINE}: {path} has no key `{}`{}", entry.key, advice.unwrap_or_default());
            }
        }
        config.apply(&command_line, false)?;
        let axes = config.values.get(MESH_AXES_KEY).and_then(names).filter(|axes| !axes.is_empty());
        config.mesh_axes = axes.with_context(|| {
            format!("{path}: declares no mesh; give --config a file with a list of `{MESH_AXES_KEY}`")
        })?;
        config.put_pipeline_first();
        Ok(config)
    }

    /// A base's list of rules is replaced whole. Any other layer replaces only the names that it mentions.
    fn apply(&mut self, (path, data): &Layer, is_inherited: bool) -> Result<()> {
        if let Some(problem) = &data.problem {
            bail!("{}", problem.in_file(path));
        }
        self.values.extend(data.entries.iter().map(|entry| (entry.key.clone(), entry.value.clone())));
        let Some(entry) = data.get(RULES_KEY) else { return Ok(()) };
        let rules = parse_rules(path, entry)?;
        let replaces_all = is_inherited || data.get(REPLACES_RULES_KEY).is_some_and(|it| it.value == Data::Bool(true));
        self.rules.retain(|old| !replaces_all && rules.iter().all(|new| new.name != old.name));
        self.rules.extend(rules);
        Ok(())
    }

    fn put_pipeline_first(&mut self) {
        if !LEVELS.iter().any(|level| self.size(level, PIPELINE_AXIS).is_ok_and(|size| size > 1)) {
            return;
        }
        let position = |axis: &str| self.mesh_axes.iter().position(|it| it == axis);
        if let Some((data, stage)) =
            position(DATA_AXIS).zip(position(PIPELINE_AXIS)).filter(|(data, stage)| data < stage)
        {
            self.mesh_axes.swap(data, stage);
        }
        if let Some(rule) = self.rules.iter_mut().find(|rule| rule.name == PIPELINED_RULE.0) {
            rule.axes = PIPELINED_RULE.1.iter().map(|&axis| axis.to_owned()).collect();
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
        let name = PARENT_KEYS
            .iter()
            .find_map(|key| data.get(key)?.value.as_text())
            .filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("none"));
        let Some(name) = name else { return Ok(chain) };
        let parent = parent_paths(path, name).find_map(|it| Some((read(&it)?, it)));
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

fn read_model(chain: &[Layer], name: &str, read: Reader) -> Option<Layer> {
    let candidates = chain.iter().flat_map(|(path, _)| {
        ["yml", "yaml"]
            .map(|extension| paths::resolve(paths::parent(path), &format!("{MODELS_FOLDER}/{name}.{extension}")))
    });
    candidates.into_iter().find_map(|path| read(&path).map(|data| (path, data)))
}

fn parse_setting(setting: &str) -> Result<DataEntry> {
    let (key, written) =
        setting.split_once('=').with_context(|| format!("{COMMAND_LINE} {setting}: write it as KEY=VALUE"))?;
    let value = crate::analyze::yaml::parse_value(written)
        .map_err(|problem| anyhow!("{COMMAND_LINE} {setting}: {}", problem.message))?;
    Ok(DataEntry {
        key: key.to_owned(),
        value,
        written: written.to_owned(),
        line: 1,
        item_lines: Vec::new(),
        comment: None,
        is_comment_above: false,
    })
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
        bail!("{path}:{}: `{RULES_KEY}` must be a list of [name, mesh axes]", entry.line)
    };
    let rule = |(position, item): (usize, &Data)| {
        let line = entry.item_lines.get(position).copied().unwrap_or(entry.line);
        let parts = if let Data::List(parts) = item { &parts[..] } else { &[] };
        let rule = if let [Data::Text(name), axes] = parts {
            names(axes).map(|axes| Rule { name: name.clone(), axes, path: path.to_owned(), line })
        } else {
            None
        };
        rule.with_context(|| {
            format!("{path}:{line}: a rule must be a name and its mesh axes, as in ['embed', ['fsdp']]")
        })
    };
    items.iter().enumerate().map(rule).collect()
}
