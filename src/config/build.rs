//! Finds the repository's configurations.

use super::{Config, Family, Key, files, overrides, reads, schema};
use crate::index::Index;
use crate::model::Diagnostic;
use crate::prelude::*;
use crate::settings::{self, ConfigSettings, Settings};
use std::iter::repeat;

impl Config {
    pub fn new(index: &Index, all: &Settings) -> Config {
        let profiles =
            all.profiles.iter().filter(|profile| profile.applies_to(index.data_files.iter().map(|(_, data)| data)));
        let settings = &ConfigSettings {
            likely_names: profiles.flat_map(|profile| profile.config_names.clone()).collect(),
            ..all.config.clone()
        };
        let mut families = files::find_families(index, &settings.files);
        let unknown_schemas = schema::join_schemas(index, &settings.schemas, &mut families);
        let reads = reads::find_reads(index, settings, &mut families);
        for (file, read) in index.files.ids_without_tests().flat_map(|file| repeat(file).zip(&reads[file.0 as usize])) {
            families[read.family].is_read = true;
            let readers = families[read.family].readers.entry(read.key.clone()).or_default();
            readers.extend((readers.last() != Some(&file)).then_some(file));
        }
        let mut config = Config { families, reads, diagnostics: Vec::new() };
        overrides::find_overrides(index, &mut config);
        config.families.iter_mut().filter(|family| family.is_read).for_each(|family| family.mark_unread(index));
        let unknown_files =
            settings.files.iter().filter(|path| index.data_files.iter().all(|(known, _)| known != *path));
        for (key, name) in
            unknown_files.map(|name| ("files", name)).chain(unknown_schemas.into_iter().map(|name| ("schemas", name)))
        {
            let message = format!("`config.{key}` names `{name}`, which was not found; correct or remove it");
            config.diagnostics.push(Diagnostic::new(settings::FILE_NAME, message));
        }
        for (path, data) in &index.data_files {
            // Other YAML is often a template, which is not meant to parse.
            let is_config = files::is_likely_config(path) || settings.files.contains(path);
            let problem = data.problem.as_ref().filter(|_| is_config || data.is_refused);
            let loss = optional(!data.is_refused, "; its keys are left off the pages until it is fixed");
            config.diagnostics.extend(
                problem.map(|problem| Diagnostic { message: problem.message.clone() + &loss, ..problem.in_file(path) }),
            );
        }
        config
    }
}

impl Family {
    fn mark_unread(&mut self, index: &Index) {
        let is_read = |name: &str| {
            successors(Some(name), |key| Some(key.rsplit_once('.')?.0)).any(|key| self.readers.contains_key(key))
        };
        let keys = self.keys.iter_mut().filter(|(name, key)| !key.is_group && !key.is_read_by_schema && !is_read(name));
        let mut unread: FxHashMap<&str, &mut Key> = keys.map(|(name, key)| (name.as_str(), key)).collect();
        let texts = index.files.ids_without_tests().flat_map(|file| &index.module(file).texts);
        texts.for_each(|text| _ = unread.remove(&*text.value));
        unread.into_values().for_each(|key| key.is_unread = true);
    }
}
