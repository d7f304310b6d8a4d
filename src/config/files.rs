//! Groups YAML files into families: a base, the files that inherit from it, and overlays.

use super::{EntryRef, Family};
use crate::index::Index;
use crate::knowledge::config::{BASE_NAMES, PARENT_KEYS, is_tool_file};
use crate::model::{Data, DataFile};
use crate::prelude::*;

/// Whether the path suggests a configuration file, so that a parse error in it deserves a warning.
pub fn is_likely_config(path: &str) -> bool {
    let is_in_config_folder = paths::parent(path).split('/').any(|part| part.starts_with("conf") || part == "settings");
    !is_tool_file(path)
        && !paths::is_test_folder(path)
        && (is_in_config_folder || BASE_NAMES.contains(&paths::stem(path)))
}

/// Candidate paths for the parent config `name` of `path`: beside it, or in a config folder further up.
pub fn parent_paths(path: &str, name: &str) -> impl Iterator<Item = String> {
    let folders = paths::ancestors(path)
        .flat_map(|folder| ["", "configs", "config", "conf"].map(|inner| paths::join(folder, inner)));
    folders.flat_map(move |folder| {
        ["", ".yml", ".yaml"].map(|extension| paths::resolve(&folder, &format!("{name}{extension}")))
    })
}

/// The parent of `path`: its name as written, and its index in `all` if found.
pub fn parent_file<'d>(all: &[(String, DataFile)], path: &str, data: &'d DataFile) -> Option<(&'d str, Option<usize>)> {
    let name = PARENT_KEYS.iter().find_map(|key| match &data.get(key)?.value {
        Data::List(names) => names.iter().filter_map(Data::as_text).find(|name| *name != "_self_"),
        value => value.as_text().filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("none")),
    })?;
    let position =
        |parent: String| all.binary_search_by(|(known, _)| known.cmp(&parent)).ok().filter(|_| parent != path);
    Some((name, parent_paths(path, name).find_map(position)))
}

pub fn find_families(index: &Index, given: &[String]) -> Vec<Family> {
    let all = &index.data_files;
    let is_given = |file: usize| given.contains(&all[file].0);
    let parents: Vec<Option<usize>> = all.iter().map(|(path, data)| parent_file(all, path, data)?.1).collect();
    // In a cycle, the first file by path serves as the base.
    let base_of = |file: usize| {
        let chain: Vec<usize> =
            successors(Some(file), |&child| parents[child].filter(|_| !is_given(child))).take(64).collect();
        if chain.len() < 64 { chain[chain.len() - 1] } else { chain[32..].iter().copied().min().unwrap_or(file) }
    };
    let is_candidate = |&file: &usize| {
        is_given(file)
            || (!is_tool_file(&all[file].0) && !paths::is_test_folder(&all[file].0) && !all[file].1.entries.is_empty())
    };
    let candidates: Vec<usize> = (0..all.len()).filter(is_candidate).collect();
    let mut children = vec![Vec::new(); all.len()];
    candidates.iter().filter(|&&file| base_of(file) != file).for_each(|&file| children[base_of(file)].push(file));
    let mut bases: Vec<usize> = candidates.into_iter().filter(|&file| base_of(file) == file).collect();
    bases.sort_by_key(|&file| {
        let is_named_as_base = BASE_NAMES.contains(&paths::stem(&all[file].0));
        Reverse((is_given(file), !children[file].is_empty(), is_named_as_base, all[file].1.entries.len()))
    });
    let mut families: Vec<Family> = Vec::new();
    for file in bases {
        let overlaid = families.iter().position(|family| !is_given(file) && is_overlay(index, file, family));
        if overlaid.is_none() && !is_given(file) && !given.is_empty() {
            continue;
        }
        let position = overlaid.unwrap_or_else(|| {
            families.push(Family { base: Some(file), is_given: is_given(file), ..Family::default() });
            families.len() - 1
        });
        once(&file).chain(&children[file]).for_each(|&member| add_keys(index, member, &mut families[position]));
    }
    let keys = families.iter_mut().flat_map(|family| family.keys.values_mut());
    keys.for_each(|key| key.overrides.sort_by_key(|at| at.file));
    families
}

/// An overlay lies beside or below the base and mostly sets keys that the base has.
fn is_overlay(index: &Index, file: usize, family: &Family) -> bool {
    let (path, data) = &index.data_files[file];
    let is_near =
        family.base.is_some_and(|base| paths::below(paths::parent(&index.data_files[base].0), path).is_some());
    is_near
        && data.entries.iter().filter(|entry| family.keys.contains_key(&entry.key)).count() * 5
            >= data.entries.len() * 3
}

fn add_keys(index: &Index, file: usize, family: &mut Family) {
    let (path, data) = &index.data_files[file];
    let is_base = family.base == Some(file);
    add_entries(index, file, "", is_base, family);
    for (group, option) in hydra_groups(data) {
        let name = paths::join(paths::parent(path), &format!("{group}/{option}"));
        family.keys.entry(group.replace('/', ".")).or_default().is_group = true;
        if let Some(part) =
            index.data_files.iter().position(|(known, _)| known.rsplit_once('.').is_some_and(|(stem, _)| stem == name))
        {
            add_entries(index, part, &format!("{}.", group.replace('/', ".")), is_base, family);
        }
    }
}

/// Hydra's `defaults: [{db: mysql}]` puts the keys of `db/mysql.yaml` under `db`.
fn hydra_groups(data: &DataFile) -> Vec<(&str, &str)> {
    let Some(Data::List(items)) = data.get("defaults").map(|entry| &entry.value) else { return Vec::new() };
    let choices = items.iter().filter_map(|item| if let Data::Map(choice) = item { choice.first() } else { None });
    let plain = choices.filter(|(group, _)| !group.contains([' ', '@']));
    plain.filter_map(|(group, option)| Some((group.as_str(), option.as_text()?))).collect()
}

fn add_entries(index: &Index, file: usize, prefix: &str, is_default: bool, family: &mut Family) {
    let (path, data) = &index.data_files[file];
    let inherits = parent_file(&index.data_files, path, data).is_some_and(|(_, parent)| parent.is_some())
        || !hydra_groups(data).is_empty();
    for (entry, found) in
        data.entries.iter().enumerate().filter(|(_, entry)| !(inherits && PARENT_KEYS.contains(&entry.key.as_str())))
    {
        let key = family.keys.entry(format!("{prefix}{}", found.key)).or_default();
        key.is_group |= matches!(&found.value, Data::Map(entries) if !entries.is_empty());
        if is_default && key.default.is_none() {
            key.default = Some(EntryRef { file, entry });
        } else {
            key.overrides.push(EntryRef { file, entry });
        }
    }
}
