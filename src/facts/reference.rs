//! The configuration reference, and how a large one is split into parts.

use super::keys::{ConfigOrigin, KeyEntry};
use crate::catalog::{CONFIG_REFERENCE, key_anchor, reference_part};
use crate::config::{Config, Family, Key};
use crate::facts::prelude::*;

/// By [`size_of`]. It leaves room below the 400 KB up to which code hosts render a page well.
const MOST_BYTES: usize = 300_000;

/// Which page holds each key.
pub struct ReferenceLayout {
    /// By page: a title, and the keys with their families. It has only the reference itself unless that is split.
    pages: IndexMap<String, (String, Vec<(usize, String)>)>,
}

impl ReferenceLayout {
    pub fn new(index: &Index, config: &Config) -> Self {
        let families = config.families.iter().enumerate().filter(|(_, family)| family.is_read);
        let leaves = families
            .flat_map(|(at, family)| {
                family.keys.iter().filter(|(_, key)| !key.is_group).map(move |(name, key)| (at, name, key))
            })
            .collect_vec();
        let size = |at: usize, name: &str| size_of(index, &config.families[at], name);
        if leaves.iter().map(|(at, name, _)| size(*at, name)).sum::<usize>() <= MOST_BYTES {
            let keys = leaves.into_iter().map(|(at, name, _)| (at, name.clone())).collect();
            return ReferenceLayout {
                pages: IndexMap::from_iter([(CONFIG_REFERENCE.to_owned(), (String::new(), keys))]),
            };
        }
        let titled = leaves
            .into_iter()
            .map(|(at, name, key)| (part_title(index, &config.families[at], name, key), (at, name.clone())));
        let mut pages = IndexMap::default();
        for (_, keys) in grouped(titled.map(|(title, key)| (reference_part(&title), (title, key))))
            .into_iter()
            .sorted_by(|a, b| a.0.cmp(&b.0))
        {
            let mut before = 0;
            for (_, (at, name)) in &keys {
                let number = 1 + before / MOST_BYTES;
                let title = keys[0].0.clone() + &optional(number > 1, format!(" ({number})"));
                pages.entry(reference_part(&title)).or_insert((title, Vec::new())).1.push((*at, name.clone()));
                before += size(*at, name);
            }
        }
        ReferenceLayout { pages }
    }

    /// Empty unless the reference is split.
    pub fn parts(&self) -> impl Iterator<Item = &String> {
        self.pages.keys().filter(|page| *page != CONFIG_REFERENCE)
    }

    /// The page of a key, and its anchor unless another key there has taken that.
    pub fn locate(&self, family: usize, name: &str) -> Option<(&str, Option<String>)> {
        let is_it = |(at, key): &(usize, String)| *at == family && key == name;
        let (page, (_, keys)) = self.pages.iter().find(|(_, (_, keys))| keys.iter().any(is_it))?;
        let anchor = key_anchor(name);
        let first = keys.iter().find(|(_, key)| key.len() == name.len() && key_anchor(key) == anchor)?;
        Some((page, is_it(first).then_some(anchor)))
    }
}

/// About as many bytes as the key's rows take. Most of them are links.
fn size_of(index: &Index, family: &Family, name: &str) -> usize {
    let (key, link) = (&family.keys[name], |path: &str| 2 * path.len() + name.len() + 50);
    let readers = family.readers_of(name).iter().map(|&file| link(&index[file].path));
    let overrides = key.overrides.iter().map(|&at| link(index.entry(at).0));
    let selected = key.selects.values().flatten().map(|target| 2 * link(&index[target.file].path));
    let description = index.description_of(key).map_or(0, |text| text.len().min(400));
    400 + description + 300 * key.formulas.len().min(3) + chain!(readers, overrides, selected).sum::<usize>()
}

/// Files are split by the class that declares a key, or by its group. Classes without files go by their module.
fn part_title(index: &Index, family: &Family, name: &str, key: &Key) -> String {
    let class = key.field.and_then(|field| index.parent(field.symbol)).map(|class| index[class].name.as_str());
    match (family.base, family.schema) {
        (Some(base), _) => {
            let group = name.split_once('.').map(|(group, _)| group).or(class);
            paths::file_name(&index.data_files[base].0).to_owned() + &prefixed(": ", group)
        }
        (_, Some(schema)) => index[schema.file].name.clone(),
        _ => "app.config".to_owned(),
    }
}

#[derive(Serialize)]
pub struct ReferenceFacts<'c> {
    /// Only a part has one.
    pub title: Option<&'c str>,
    pub families: Vec<ConfigFacts<'c>>,
}

/// One configuration, or the keys of it that a part holds.
#[derive(Serialize)]
pub struct ConfigFacts<'c> {
    pub origin: ConfigOrigin<'c>,
    pub keys: Vec<KeyEntry<'c>>,
    /// The keys that are read and never declared, each with its readers.
    pub undeclared: Vec<(&'c str, Vec<ModuleName<'c>>)>,
    /// If the reference is split: each part's page and title, and its keys of this configuration.
    pub parts: Vec<(&'c str, &'c str, Vec<&'c str>)>,
}

impl<'c> ReferenceFacts<'c> {
    /// None if there is no such page.
    pub fn new(code: &'c Codebase, page: &str) -> Option<Self> {
        if page == CONFIG_REFERENCE {
            return Some(ReferenceFacts { title: None, families: configurations(code) })
                .filter(|facts| !facts.families.is_empty());
        }
        let (title, keys) = code.reference().pages.get(page)?;
        let facts = |(at, names): (usize, Vec<&'c String>)| {
            let family = &code.config().families[at];
            let keys = names.into_iter().map(|name| KeyEntry::new(code, family, name)).collect();
            ConfigFacts { origin: ConfigOrigin::new(code, family), keys, undeclared: Vec::new(), parts: Vec::new() }
        };
        Some(ReferenceFacts {
            title: Some(title),
            families: grouped(keys.iter().map(|(at, name)| (*at, name))).into_iter().map(facts).collect(),
        })
    }
}

/// The configurations that the code reads.
pub fn configurations<'c>(code: &'c Codebase) -> Vec<ConfigFacts<'c>> {
    let reads = code
        .index
        .files
        .ids_without_tests()
        .flat_map(|file| code.config().reads_in_file(file).iter().map(move |read| (read, file)));
    let undeclared = reads
        .filter(|(read, _)| code.config().is_undeclared(read))
        .map(|(read, file)| ((read.family, &*read.key), file));
    let undeclared = grouped(undeclared.sorted().dedup());
    let facts = |(at, family): (usize, &'c Family)| {
        let part = |page: &'c String| {
            let (title, keys) = &code.reference().pages[page];
            let own = keys.iter().filter(|(own, _)| *own == at).map(|(_, name)| name.as_str()).collect_vec();
            (!own.is_empty()).then_some((page.as_str(), title.as_str(), own))
        };
        let undeclared = undeclared.iter().filter(|((own, _), _)| *own == at);
        ConfigFacts {
            origin: ConfigOrigin::new(code, family),
            keys: family
                .keys
                .iter()
                .filter(|(_, key)| !key.is_group)
                .map(|(name, _)| KeyEntry::new(code, family, name))
                .collect(),
            undeclared: undeclared.map(|((_, key), files)| (*key, code.module_names(files.clone()))).collect(),
            parts: code.reference().parts().filter_map(part).collect(),
        }
    };
    code.config().families.iter().enumerate().filter(|(_, family)| family.is_read).map(facts).collect()
}
