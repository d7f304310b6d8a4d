//! Finds the repository's configurations.

use super::{Config, Family, Key, files, overrides, reads, schema};
use crate::index::Index;
use crate::model::Diagnostic;
use crate::settings::{self, ConfigSettings, Settings};
use rustc_hash::FxHashMap;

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
        for (file, read) in index
            .files
            .ids()
            .zip(&reads)
            .filter(|(file, _)| !index[*file].is_test)
            .flat_map(|(file, reads)| reads.iter().map(move |read| (file, read)))
        {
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
            unknown_files.map(|it| ("files", it)).chain(unknown_schemas.into_iter().map(|it| ("schemas", it)))
        {
            config.diagnostics.push(Diagnostic::new(
                settings::FILE_NAME,
                format!("`config.{key}` names `{name}`, which was not found; correct or remove it"),
            ));
        }
        for (path, data) in &index.data_files {
            // Other YAML is often a template, which is not meant to parse.
            let is_config = files::is_likely_config(path) || settings.files.contains(path);
            let problem = data.problem.as_ref().filter(|_| is_config || data.is_refused);
            config.diagnostics.extend(problem.map(|problem| {
                let mut diagnostic = problem.in_file(path);
                diagnostic
                    .message
                    .extend((!data.is_refused).then_some("; its keys are left off the pages until it is fixed"));
                diagnostic
            }));
        }
        config
    }
}

impl Family {
    fn mark_unread(&mut self, index: &Index) {
        let is_read = |name: &str| {
            std::iter::successors(Some(name), |key| Some(key.rsplit_once('.')?.0))
                .any(|it| self.readers.contains_key(it))
        };
        let keys = self.keys.iter_mut().filter(|(name, key)| !key.is_group && !key.is_read_by_schema && !is_read(name));
        let mut unread: FxHashMap<&str, &mut Key> = keys.map(|(name, key)| (name.as_str(), key)).collect();
        let texts = index.files.ids_without_tests().flat_map(|file| &index.module(file).texts);
        texts.for_each(|text| _ = unread.remove(&*text.value));
        unread.into_values().for_each(|key| key.is_unread = true);
    }
}
