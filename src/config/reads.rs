//! Finds the reads of configuration keys: by the values that objects hold, and by their names where none is known.

use super::holders::{Access, EvidenceCollector, Holder};
use super::scopes::{Scope, ScopeSolver};
use super::values::{KeyRef, ValueReader, Verdict};
use super::{Family, Read};
use crate::index::{FileId, Index};
use crate::model::Language;
use crate::prelude::*;
use crate::settings::ConfigSettings;

/// What one file does with configurations.
#[derive(Default)]
pub struct Accesses {
    pub reads: Vec<Read>,
    pub writes: Vec<Read>,
    /// The keys that a read stands for too, since its object can be one of several configurations.
    pub also_read: Vec<KeyRef>,
}

/// By file.
pub fn find_accesses(
    index: &Index,
    settings: &ConfigSettings,
    values: &ValueReader,
    families: &[Family],
) -> Vec<Accesses> {
    let solver = ScopeSolver::new(index, settings, families);
    let collector = EvidenceCollector { index, settings, values, schemas: solver.of_schemas.keys().copied().collect() };
    let files: Vec<FileId> = index.files.ids().collect();
    let collect = |&file: &FileId| match index.module(file).language {
        Language::Python if !families.is_empty() => collector.collect(file),
        // Rust fields are never keys of a Python program's YAML.
        _ => Default::default(),
    };
    let (all_evidence, accesses): (Vec<_>, Vec<_>) = files.par_iter().with_max_len(8).map(collect).unzip();
    let reader = Reader { scopes: solver.scopes(all_evidence), solver, families };
    accesses.par_iter().map(|of_file| reader.accesses(of_file)).collect()
}

struct Reader<'i> {
    solver: ScopeSolver<'i>,
    families: &'i [Family],
    scopes: FxHashMap<Holder<'i>, Scope>,
}

impl<'i> Reader<'i> {
    /// The key that `access` takes, and whether a value says so. `earlier` holds the same for the accesses before it.
    fn key(&self, access: &Access<'i>, earlier: &FxHashMap<u32, (KeyRef, bool)>) -> Option<(KeyRef, bool)> {
        // `config.a.b` names its key in full, even where the class of `a` serves several keys.
        let outer = access.outer.and_then(|expr| earlier.get(&expr.get()));
        let group =
            outer.filter(|((family, name), _)| self.families[*family].keys.get(name).is_some_and(|key| key.is_group));
        let nested = group.map(|((family, name), is_followed)| ((*family, format!("{name}.")), *is_followed));
        let (scope, is_followed) = match (&access.verdict, nested) {
            (_, Some((scope, is_followed))) if self.solver.is_declared(&scope, access.key) => (scope, is_followed),
            (Verdict::Declared(keys), _) => return Some((keys.first()?.clone(), !access.is_mixed)),
            (Verdict::Undeclared((family, name)), _) => ((*family, name.strip_suffix(access.key)?.to_owned()), true),
            (Verdict::NoKey, _) => return None,
            (Verdict::Open, Some((scope, _))) => (scope, false),
            (Verdict::Open, None) if outer.is_some() => return None,
            (Verdict::Open, None) => (self.scopes.get(&access.holder?)?.clone(), access.is_given),
        };
        let is_declared = self.solver.is_declared(&scope, access.key);
        (is_declared || !(access.is_member || self.is_open_group(&scope)))
            .then(|| ((scope.0, scope.1 + access.key), is_followed))
    }

    fn accesses(&self, all: &[Access<'i>]) -> Accesses {
        let (mut found, mut earlier) = (Accesses::default(), FxHashMap::default());
        for access in all {
            let Some(((family, key), is_followed)) = self.key(access, &earlier) else { continue };
            earlier.insert(access.expr.get(), ((family, key.clone()), is_followed));
            // `config.group.key` reads the key, not the group.
            let is_group = |read: &Read| read.expr == access.object && key.starts_with(&read.key);
            if let Some(group) = found.reads.iter().rev().take(4).position(is_group) {
                found.reads.remove(found.reads.len() - 1 - group);
            }
            if let Verdict::Declared(keys) = &access.verdict {
                found.also_read.extend(keys.iter().filter(|other| other.0 != family && !access.is_target).cloned());
            }
            let read = Read { family, key, expr: access.expr, is_optional: access.is_optional, is_followed };
            if access.is_target { found.writes.push(read) } else { found.reads.push(read) }
        }
        found
    }

    /// A field that the schema leaves as a plain dictionary may hold any key.
    fn is_open_group(&self, (family, prefix): &Scope) -> bool {
        let Family { keys, classes, .. } = &self.families[*family];
        let group = keys.get(prefix.trim_end_matches('.'));
        group.is_some_and(|group| group.field.is_some() && classes.iter().all(|(_, nested)| nested != prefix))
    }
}
