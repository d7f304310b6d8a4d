//! Finds the reads of configuration keys.

use super::holders::{Access, EvidenceCollector, Holder};
use super::scopes::{Scope, ScopeSolver};
use super::{Family, Read};
use crate::index::{FileId, Index, SymbolRef};
use crate::model::Language;
use crate::prelude::*;
use crate::settings::ConfigSettings;
use std::iter::repeat;

pub fn find_reads(index: &Index, settings: &ConfigSettings, families: &mut [Family]) -> Vec<Vec<Read>> {
    if families.is_empty() {
        return vec![Vec::new(); index.files.list.len()];
    }
    let solver = ScopeSolver::new(index, settings, families);

    let collector = EvidenceCollector { index, settings, schemas: solver.of_schemas.keys().copied().collect() };
    let files: Vec<FileId> = index.files.ids().collect();
    let collect = |&file: &FileId| match index.module(file).language {
        Language::Python => collector.collect(file),
        // Rust fields are never keys of a Python program's YAML.
        Language::Rust => Default::default(),
    };
    let (all_evidence, accesses): (Vec<_>, Vec<_>) = files.par_iter().with_max_len(8).map(collect).unzip();
    let reader = Reader { scopes: solver.scopes(all_evidence), solver, families };
    let (reads, writes): (Vec<_>, Vec<Vec<_>>) =
        accesses.par_iter().map(|of_file| reader.reads_and_writes(of_file)).unzip();
    for (file, write) in index.files.ids_without_tests().flat_map(|file| repeat(file).zip(&writes[file.0 as usize])) {
        let (module, keys) = (index.module(file), &mut families[write.family].keys);
        if let Some(id) = module.owner_of(write.expr).filter(|_| !keys.contains_key(&write.key)) {
            keys.entry(write.key.clone()).or_default().computed_in.push((SymbolRef { file, id }, true));
        }
    }
    reads
}

struct Reader<'i> {
    solver: ScopeSolver<'i>,
    families: &'i [Family],
    scopes: FxHashMap<Holder<'i>, Scope>,
}

impl<'i> Reader<'i> {
    /// The configuration or group from which `access` takes its key. `all` lists the file's accesses.
    fn scope(&self, access: &Access<'i>, all: &[Access<'i>], depth: u32) -> Option<Scope> {
        let outer = access
            .outer
            .filter(|_| depth < 8)
            .and_then(|expr| all.binary_search_by_key(&expr, |access| access.expr).ok());
        if let Some(outer) = outer.map(|at| &all[at])
            && let Some((family, prefix)) = self.scope(outer, all, depth + 1)
        {
            let name = prefix + outer.key;
            return self.families[family].keys.get(&name).filter(|key| key.is_group).map(|_| (family, name + "."));
        }
        let by_type = access.schema.and_then(|class| self.solver.of_schemas.get(&class));
        by_type.or_else(|| self.scopes.get(&access.holder?)).cloned()
    }

    fn reads_and_writes(&self, accesses: &[Access<'i>]) -> (Vec<Read>, Vec<Read>) {
        let (mut reads, mut writes): (Vec<Read>, Vec<Read>) = Default::default();
        for access in accesses {
            let Some(scope) = self.scope(access, accesses, 0) else { continue };
            if !self.solver.is_declared(&scope, access.key) && (access.is_member || self.is_open_group(&scope)) {
                continue;
            }
            // `config.group.key` reads the key, not the group.
            if let Some(group) = reads.iter().rev().take(4).position(|read| read.expr == access.object) {
                reads.remove(reads.len() - 1 - group);
            }
            let (family, prefix) = scope;
            let read = Read { family, key: prefix + access.key, expr: access.expr, is_optional: access.is_optional };
            if access.is_target { writes.push(read) } else { reads.push(read) }
        }
        (reads, writes)
    }

    /// A field that the schema leaves as a plain dictionary may hold any key.
    fn is_open_group(&self, (family, prefix): &Scope) -> bool {
        let Family { keys, classes, .. } = &self.families[*family];
        let group = keys.get(prefix.trim_end_matches('.'));
        group.is_some_and(|group| group.field.is_some() && classes.iter().all(|(_, nested)| nested != prefix))
    }
}
