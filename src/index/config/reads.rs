//! Finds the reads of configuration keys.

use super::holders::{Access, Holder, Surveyor};
use super::places::{Judge, Place};
use super::{Family, Read};
use crate::index::memory::Memory;
use crate::index::{FileId, Index, SymbolRef};
use crate::settings::ConfigSettings;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

pub fn find_reads(
    index: &Index,
    settings: &ConfigSettings,
    memory: &Memory,
    families: &mut [Family],
) -> Vec<Vec<Read>> {
    if families.is_empty() {
        return vec![Vec::new(); index.files.list.len()];
    }
    let judge = Judge::new(index, settings, families);
    let schemas: BTreeSet<SymbolRef> = judge.of_schemas.keys().copied().collect();
    let memory = memory.for_work(&(&schemas, &settings.names, &settings.ignore_names));
    let surveyor = Surveyor { index, settings, schemas: schemas.into_iter().collect() };
    let files: Vec<FileId> = index.files.ids().collect();
    let survey = |&file: &FileId| match index.module(file).is_rust() {
        // Rust fields are never keys of a Python program's YAML.
        true => Default::default(),
        false => memory.recall_or(file, || surveyor.survey(file)).0,
    };
    let (sightings, accesses): (Vec<_>, Vec<_>) = files.par_iter().with_max_len(8).map(survey).unzip();
    let reader = Reader { places: judge.places(sightings), judge, families };
    let (reads, writes): (Vec<_>, Vec<_>) = accesses.par_iter().map(|it| reader.reads_and_writes(it)).unzip();
    for (file, write) in files
        .into_iter()
        .zip(writes)
        .filter(|(file, _)| !index[*file].is_test)
        .flat_map(|(file, all)| all.into_iter().map(move |it| (file, it)))
    {
        let (module, keys) = (index.module(file), &mut families[write.family].keys);
        if let Some(id) = module.owner(module[write.expr].block).filter(|_| !keys.contains_key(&write.key)) {
            keys.entry(write.key).or_default().computed_in.push((SymbolRef { file, id }, true));
        }
    }
    reads
}

struct Reader<'i> {
    judge: Judge<'i>,
    families: &'i [Family],
    places: FxHashMap<Holder<'i>, Place>,
}

impl<'i> Reader<'i> {
    /// The configuration or group from which `access` takes its key. `all` lists the file's accesses.
    fn place(&self, access: &Access<'i>, all: &[Access<'i>], depth: u32) -> Option<Place> {
        let outer =
            access.outer.filter(|_| depth < 8).and_then(|expr| all.binary_search_by_key(&expr, |it| it.expr).ok());
        if let Some(outer) = outer.map(|at| &all[at])
            && let Some((family, prefix)) = self.place(outer, all, depth + 1)
        {
            let name = prefix + outer.key;
            return self.families[family].keys.get(&name).filter(|key| key.is_group).map(|_| (family, name + "."));
        }
        let by_type = access.schema.and_then(|class| self.judge.of_schemas.get(&class));
        by_type.or_else(|| self.places.get(&access.holder?)).cloned()
    }

    fn reads_and_writes(&self, accesses: &[Access<'i>]) -> (Vec<Read>, Vec<Read>) {
        let (mut reads, mut writes): (Vec<Read>, Vec<Read>) = Default::default();
        for access in accesses {
            let Some(place) = self.place(access, accesses, 0) else { continue };
            if !self.judge.is_declared(&place, access.key) && (access.is_member || self.is_open_group(&place)) {
                continue;
            }
            // `config.group.key` reads the key, not the group.
            if let Some(group) = reads.iter().rev().take(4).position(|read| read.expr == access.object) {
                reads.remove(reads.len() - 1 - group);
            }
            let (family, prefix) = place;
            let read = Read { family, key: prefix + access.key, expr: access.expr, is_optional: access.is_optional };
            if access.is_target { writes.push(read) } else { reads.push(read) }
        }
        (reads, writes)
    }

    /// A field that the schema leaves as a plain dictionary may hold any key.
    fn is_open_group(&self, (family, prefix): &Place) -> bool {
        let Family { keys, classes, .. } = &self.families[*family];
        let group = keys.get(prefix.trim_end_matches('.'));
        group.is_some_and(|group| group.field.is_some() && classes.iter().all(|(_, nested)| nested != prefix))
    }
}
