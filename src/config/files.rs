//! Groups configuration files into families: a base, the files that inherit from it, and overlays.

use super::hydra::{self, App, Composer, Content, Stored};
use super::{EntryRef, Family};
use crate::flow::Documents;
use crate::index::Index;
use crate::knowledge::config::{BASE_NAMES, PARENT_KEYS, is_data_file, is_tool_file};
use crate::model::{Data, DataFile};
use crate::prelude::*;
use crate::settings::Settings;

/// What is known of the configurations before any value is followed.
pub struct ConfigFiles {
    pub(super) families: Vec<Family>,
    pub(super) stored: Vec<Stored>,
    pub documents: Documents,
}

impl ConfigFiles {
    pub fn new(index: &Index, settings: &Settings) -> ConfigFiles {
        let stored = hydra::find_stored(index);
        let mut families =
            hydra::find_apps(index).into_iter().filter_map(|app| hydra_family(index, app, &stored)).collect_vec();
        families.sort_by_key(|family| Reverse(family.keys.len()));
        let taken = families.iter().flat_map(|family| family.files.iter().copied()).collect();
        families.extend(find_families(index, &settings.config.files, &taken));
        for key in families.iter_mut().flat_map(|family| family.keys.values_mut()) {
            key.overrides.sort_by_key(|at| at.file);
        }
        ConfigFiles { documents: documents(index, &families), families, stored }
    }
}

fn documents(index: &Index, families: &[Family]) -> Documents {
    let mut documents = Documents::default();
    for (family, (name, key)) in families.iter().flat_map(|family| std::iter::repeat(family).zip(&family.keys)) {
        documents.groups.extend(key.is_group.then(|| name.clone()));
        let Some(outer) = name.strip_suffix("_target_") else { continue };
        for at in chain(&key.default, &key.overrides) {
            let (path, entry) = index.entry(*at);
            let partial = index.data_files[at.file].1.get(&entry.key.replace("_target_", "_partial_"));
            let folder =
                family.app.as_ref().and_then(|app| app.sources.first()).map_or(path, |(file, _)| &index[*file].path);
            if let Some(target) =
                entry.value.as_text().and_then(|dotted| hydra::target_named(index, paths::parent(folder), dotted))
            {
                let targets = documents.targets.entry(outer.trim_end_matches('.').to_owned()).or_default();
                targets.push((target, partial.is_some_and(|entry| entry.value == Data::Bool(true))));
                targets.dedup();
            }
        }
    }
    documents
}

/// Whether the path suggests a configuration file, so that a parse error in it deserves a warning.
pub fn is_likely_config(path: &str) -> bool {
    let is_in_config_folder = paths::parent(path).split('/').any(|part| part.starts_with("conf") || part == "settings");
    !is_tool_file(path)
        && !paths::is_test_folder(path)
        && is_yaml(path)
        && (is_in_config_folder || BASE_NAMES.contains(&paths::stem(path)))
}

pub fn is_yaml(path: &str) -> bool {
    matches!(paths::extension(path), "yml" | "yaml")
}

/// The files that a string in code can mean, as `configs/base.yml` does, or `{ROOT}/base.yml`.
pub fn files_named(index: &Index, written: &str) -> Vec<usize> {
    let known = written.rsplit('}').next().unwrap_or(written).trim_start_matches(['.', '/']);
    let ends_so = |&at: &usize| paths::without_end(&index.data_files[at].0, known).is_some();
    if is_data_file(known) { (0..index.data_files.len()).filter(ends_so).collect() } else { Vec::new() }
}

/// Candidate paths for the parent config `name` of `path`: beside it, or in a config folder further up.
pub fn parent_paths(path: &str, name: &str) -> impl Iterator<Item = String> {
    let folders = paths::ancestors(path)
        .flat_map(|folder| ["", "configs", "config", "conf"].map(|inner| paths::join(folder, inner)));
    folders.flat_map(move |folder| {
        ["", ".yml", ".yaml"].map(|extension| paths::resolve(&folder, &format!("{name}{extension}")))
    })
}

/// The key by which a file names those that it builds on, and their names. Later ones win.
pub fn parents_of(data: &DataFile) -> Option<(&'static str, Vec<&str>)> {
    PARENT_KEYS.into_iter().find_map(|key| {
        let names = match &data.get(key)?.value {
            Data::List(names) => names.iter().filter_map(Data::as_text).collect_vec(),
            value => Vec::from_iter(value.as_text()),
        };
        let names =
            names.into_iter().filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("none")).collect_vec();
        (!names.is_empty()).then_some((key, names))
    })
}

fn parent_files(index: &Index, file: usize) -> Vec<usize> {
    let (path, data) = &index.data_files[file];
    let find =
        |name: &str| parent_paths(path, name).find_map(|parent| index.data_file(&parent).filter(|&at| at != file));
    parents_of(data).into_iter().flat_map(|(_, names)| names).filter_map(find).collect()
}

/// The files that `file` builds on, directly or not.
pub fn ancestors_of(index: &Index, file: usize) -> Vec<usize> {
    reachable([file], |child| parent_files(index, child)).into_iter().skip(1).collect()
}

fn find_families(index: &Index, given: &[String], taken: &FxHashSet<usize>) -> Vec<Family> {
    let all = &index.data_files;
    let is_given = |file: usize| given.contains(&all[file].0);
    let parents: Vec<Vec<usize>> = (0..all.len()).map(|file| parent_files(index, file)).collect();
    // In a cycle, the first file by path serves as the base.
    let base_of = |file: usize| {
        let first_parent = |&child: &usize| parents[child].first().copied().filter(|_| !is_given(child));
        let chain: Vec<usize> = successors(Some(file), first_parent).take(64).collect();
        if chain.len() < 64 { chain[chain.len() - 1] } else { chain[32..].iter().copied().min().unwrap_or(file) }
    };
    let texts = index.files.ids_without_tests().flat_map(|file| index.module(file).literals());
    let named: FxHashSet<usize> =
        texts.filter(|(text, _)| !is_yaml(text)).flat_map(|(text, _)| files_named(index, text)).collect();
    let is_candidate = |&file: &usize| {
        let (path, data) = &all[file];
        !taken.contains(&file)
            && (is_given(file) || (!is_tool_file(path) && !paths::is_test_folder(path) && !data.entries.is_empty()))
    };
    let mut candidates: Vec<usize> = (0..all.len()).filter(is_candidate).collect();
    let mut children = vec![Vec::new(); all.len()];
    for &file in candidates.iter().filter(|&&file| base_of(file) != file) {
        // A file's further parents belong with its first.
        children[base_of(file)]
            .extend(chain([file], parents[file].iter().copied().skip(1).filter(|&other| !is_given(other))));
    }
    let in_family: FxHashSet<usize> = children.iter().flatten().copied().collect();
    candidates.retain(|&file| base_of(file) == file && (!in_family.contains(&file) || !children[file].is_empty()));
    candidates.sort_by_key(|&file| {
        let is_named_as_base = BASE_NAMES.contains(&paths::stem(&all[file].0));
        Reverse((is_given(file), !children[file].is_empty(), is_named_as_base, all[file].1.entries.len()))
    });
    let mut families: Vec<Family> = Vec::new();
    for file in candidates {
        let overlaid = families.iter().position(|family| !is_given(file) && is_overlay(index, file, family));
        // Most TOML and JSON is no configuration, so the code must name it.
        if overlaid.is_none()
            && !is_given(file)
            && (!given.is_empty() || !(is_yaml(&all[file].0) || named.contains(&file)))
        {
            continue;
        }
        let position = overlaid.unwrap_or_else(|| {
            families.push(Family { base: Some(file), is_given: is_given(file), ..Family::default() });
            families.len() - 1
        });
        for &member in once(&file).chain(&children[file]).unique() {
            let skipped = parents_of(&all[member].1).filter(|_| !parents[member].is_empty()).map(|(key, _)| key);
            let is_base = families[position].base == Some(member);
            families[position].add_file(index, member, "", is_base, skipped);
        }
    }
    families
}

/// An overlay lies beside or below the base and mostly sets keys that the base has.
fn is_overlay(index: &Index, file: usize, family: &Family) -> bool {
    let Some(home) = family.base.map(|base| paths::parent(&index.data_files[base].0)) else { return false };
    let (path, data) = &index.data_files[file];
    let shared = |data: &DataFile| data.entries.iter().filter(|entry| family.keys.contains_key(&entry.key)).count();
    let fits = |data: &DataFile| !data.entries.is_empty() && shared(data) * 5 >= data.entries.len() * 3;
    // In a folder of overlays, a file with many stray keys is one too.
    let is_among_overlays = || {
        let beside = index.data_files.iter().filter(|(other, _)| paths::parent(other) == paths::parent(path));
        let (fitting, others): (Vec<_>, Vec<_>) = beside.partition(|(_, data)| fits(data));
        fitting.len() >= others.len()
    };
    paths::below(home, path).is_some()
        && (fits(data) || (paths::parent(path) != home && shared(data) > 0 && is_among_overlays()))
}

/// The defaults are those of the composition without overrides. Every other option of a group may set keys too.
fn hydra_family(index: &Index, app: App, stored: &[Stored]) -> Option<Family> {
    let composer = Composer { index, app: &app, stored };
    let (primary, _) = composer.find(&app.name)?;
    let base = if let Content::File(at) = primary { Some(at) } else { None };
    let mut family = Family { base, ..Family::default() };
    let whole = vec![hydra::Layer { content: primary, package: String::new() }];
    for layer in composer.compose(&[], &mut |_| None).unwrap_or(whole).iter().rev() {
        match layer.content {
            Content::File(at) => family.add_file(index, at, &layer.package, true, Some("defaults")),
            Content::Class(class) if layer.package.is_empty() => {
                (family.schema, family.is_schema_known) = (Some(class), true)
            }
            Content::Class(class) => family.stored.push((class, layer.package.clone())),
        }
    }
    for (at, (path, data)) in index.data_files.iter().enumerate() {
        let group = paths::below(&app.folder, paths::parent(path)).filter(|group| !group.is_empty());
        if let Some(group) = group.filter(|_| !family.files.contains(&at) && is_yaml(path) && !is_tool_file(path)) {
            let package = data
                .package
                .as_deref()
                .filter(|header| *header != "_group_")
                .map_or(group.replace('/', "."), |header| header.replace("_global_", ""));
            family.add_file(index, at, package.trim_matches('.'), false, Some("defaults"));
        }
    }
    family.keys.retain(|name, _| name.split('.').next() != Some("hydra"));
    Some(Family { app: Some(app), ..family })
}

impl Family {
    /// `skipped` is the key by which the file includes others.
    fn add_file(&mut self, index: &Index, file: usize, package: &str, is_default: bool, skipped: Option<&str>) {
        self.files.push(file);
        for outer in successors(Some(package), |key| Some(key.rsplit_once('.')?.0)).filter(|key| !key.is_empty()) {
            self.keys.entry(outer.to_owned()).or_default().is_group = true;
        }
        let entries = index.data_files[file].1.entries.iter().enumerate();
        for (entry, found) in entries.filter(|(_, entry)| Some(entry.key.as_str()) != skipped) {
            let key =
                self.keys.entry(format!("{package}{}{}", optional(!package.is_empty(), "."), found.key)).or_default();
            key.is_group |= matches!(&found.value, Data::Map(entries) if !entries.is_empty());
            if is_default && key.default.is_none() {
                key.default = Some(EntryRef { file, entry });
            } else {
                key.overrides.push(EntryRef { file, entry });
            }
        }
    }
}
