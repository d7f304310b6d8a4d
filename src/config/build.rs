//! Finds the repository's configurations.

use super::dispatch::Dispatches;
use super::loaders::Sources;
use super::reads::Accesses;
use super::values::ValueReader;
use super::*;
use crate::flow::{CallGraph, Objects};
use crate::index::{FileId, Index, SymbolRef};
use crate::model::{Diagnostic, short_name};
use crate::prelude::*;
use crate::settings::{self, ConfigSettings, Settings};

impl Config {
    pub fn new<'i>(
        index: &'i Index,
        all: &Settings,
        found: &ConfigFiles,
        mentions: impl FnOnce() -> Mentions<'i> + Send,
        calls: &CallGraph,
        objects: &Objects,
    ) -> Config {
        let profiles =
            all.profiles.iter().filter(|profile| profile.applies_to(index.data_files.iter().map(|(_, data)| data)));
        let settings = &ConfigSettings {
            likely_names: profiles.flat_map(|profile| profile.config_names.clone()).collect(),
            ..all.config.clone()
        };
        let mut families = found.families.clone();
        let ((sources, unknown_schemas), mut mentions) = rayon::join(
            || {
                let sources = Sources::new(index, calls, objects);
                let unknown_schemas = pairing::join_schemas(index, &sources, &settings.schemas, &mut families);
                families.extend(flask::find_family(index));
                (sources, unknown_schemas)
            },
            mentions,
        );
        let values = ValueReader::new(index, calls, objects, &sources, &families);
        let (accesses, holders) = rayon::join(
            || reads::find_accesses(index, settings, &values, &families),
            || {
                mentions.add_groups(index, &values);
                index.files.ids().collect_vec().par_iter().map(|&file| values.changed_holders(file)).collect()
            },
        );
        let wrappers = values.wrappers;
        let mut config = Config { families, holders, stored: found.stored.clone(), ..Config::default() };
        index.files.ids().zip(accesses).for_each(|(file, accesses)| config.add_accesses(index, file, accesses));
        // A key that code adds by its name, past any schema, is there when it is read.
        for (file, reads) in index.files.ids().zip(&mut config.reads) {
            for read in reads.iter_mut().filter(|read| !config.families[read.family].keys.contains_key(&read.key)) {
                read.is_followed &= !mentions.may_add(short_name(&read.key));
                read.is_optional |= steps::is_tested_for(index.module(file), read.expr);
            }
        }
        for (at, family) in config.families.iter_mut().enumerate() {
            if family.app.is_none()
                && family.base.is_some()
                && (family.is_read || family.is_schema_known || sources.names(family))
            {
                let wraps_schema =
                    |class| wrappers.get(&class).zip(family.schema).is_some_and(|(all, own)| all.contains(&own));
                family.loader = sources.loader(family, wraps_schema);
                family.named_loads = sources.named_loads(family);
            }
            if family.is_read {
                mentions.mark_unread(index, at, family);
            }
        }
        overrides::find_overrides(index, &mut config);
        config.add_selections(index);
        config.add_diagnostics(index, settings, unknown_schemas);
        config
    }

    fn add_accesses(&mut self, index: &Index, file: FileId, Accesses { reads, writes, also_read }: Accesses) {
        let read_keys = reads.iter().map(|read| (read.family, read.key.clone())).chain(also_read);
        for (family, key) in read_keys.filter(|_| !index[file].is_test) {
            self.families[family].is_read = true;
            let readers = self.families[family].readers.entry(key).or_default();
            readers.extend((readers.last() != Some(&file)).then_some(file));
        }
        for write in writes.iter().filter(|_| !index[file].is_test) {
            let keys = &mut self.families[write.family].keys;
            if let Some(id) = index.module(file).owner_of(write.expr).filter(|_| !keys.contains_key(&write.key)) {
                keys.entry(write.key.clone()).or_default().computed_in.push((SymbolRef { file, id }, true));
            }
        }
        self.reads.push(reads);
        self.writes.push(writes);
    }

    fn add_selections(&mut self, index: &Index) {
        let files = index.files.ids_without_tests().filter(|&file| !self.reads_in_file(file).is_empty()).collect_vec();
        let of_file = |&file: &FileId| {
            let selections = Dispatches::new(index, self, file).selections().into_iter();
            selections.map(|(read, value, target)| (file, read.family, read.key.clone(), value, target)).collect_vec()
        };
        for (file, family, key, value, target) in files.par_iter().flat_map_iter(of_file).collect::<Vec<_>>() {
            let value = value.to_text();
            let Some(key) = self.families[family].keys.get_mut(&key) else { continue };
            key.selected_in.insert(file);
            let targets = key.selects.entry(value).or_default();
            targets.extend((!targets.contains(&target)).then_some(target));
        }
    }

    fn add_diagnostics(&mut self, index: &Index, settings: &ConfigSettings, unknown_schemas: Vec<&String>) {
        let unknown_files = settings.files.iter().filter(|path| index.data_file(path).is_none());
        for (key, name) in
            unknown_files.map(|name| ("files", name)).chain(unknown_schemas.into_iter().map(|name| ("schemas", name)))
        {
            let message = format!("`config.{key}` names `{name}`, which was not found; correct or remove it");
            self.diagnostics.push(Diagnostic::new(settings::FILE_NAME, message));
        }
        for (path, data) in &index.data_files {
            // Other YAML is often a template, which is not meant to parse.
            let is_config = files::is_likely_config(path) || settings.files.contains(path);
            let problem = data.problem.as_ref().filter(|_| is_config || (data.is_refused && files::is_yaml(path)));
            let loss = optional(!data.is_refused, "; its keys are left off the pages until it is fixed");
            self.diagnostics.extend(
                problem.map(|problem| Diagnostic { message: problem.message.clone() + &loss, ..problem.in_file(path) }),
            );
        }
    }
}
