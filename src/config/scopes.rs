//! Distinguishes the real configuration from other things called `config`.
//!
//! A holder has a configuration if its type is the schema, if it is passed one, or if it is named like one and most
//! keys read from it are declared. It has none if it, or every value passed to it, is known to be something else.

use super::Family;
use super::holders::{ConfigEvidence, Evidence, Holder, Passed, is_named_as_config};
use crate::index::{Index, SymbolRef};
use crate::settings::ConfigSettings;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// A holder's index, and a value passed to that holder.
type Assignment = (usize, Passed<usize>);

/// A family, and the prefix of the group within it.
pub type Scope = (usize, String);

pub struct ScopeSolver<'i> {
    index: &'i Index,
    settings: &'i ConfigSettings,
    families: &'i [Family],
    /// The keys of each family.
    keys: Vec<FxHashSet<&'i str>>,
    pub of_schemas: FxHashMap<SymbolRef, Scope>,
}

/// For each of `count` holders, whether every value passed to it, even indirectly, is known not to be a configuration.
fn holders_of_other_things(assignments: &[Assignment], count: usize) -> Vec<bool> {
    let mut others = vec![false; count];
    for _ in 0..4 {
        let mut verdicts = vec![None; count];
        for (holder, passed) in assignments {
            let is_other = matches!(passed, Passed::Other) || matches!(passed, Passed::Holder(from) if others[*from]);
            *verdicts[*holder].get_or_insert(true) &= is_other;
        }
        others = verdicts.into_iter().map(|it| it == Some(true)).collect();
    }
    others
}

impl<'i> ScopeSolver<'i> {
    pub fn new(index: &'i Index, settings: &'i ConfigSettings, families: &'i [Family]) -> Self {
        let mut of_schemas = FxHashMap::default();
        for (family, found) in families.iter().enumerate() {
            for (class, prefix) in &found.classes {
                of_schemas.entry(*class).or_insert((family, prefix.clone()));
            }
        }
        let keys = families.iter().map(|family| family.keys.keys().map(String::as_str).collect()).collect();
        ScopeSolver { index, settings, families, keys, of_schemas }
    }

    pub fn is_declared(&self, (family, prefix): &Scope, key: &str) -> bool {
        let keys = &self.keys[*family];
        if prefix.is_empty() { keys.contains(key) } else { keys.contains(&*[prefix, key].concat()) }
    }

    /// Combines the evidence of all files to decide which configuration each holder has.
    pub fn scopes(&self, all_evidence: Vec<ConfigEvidence<'i>>) -> FxHashMap<Holder<'i>, Scope> {
        let mut numbers: FxHashMap<Holder, usize> = FxHashMap::default();
        numbers.reserve(all_evidence.iter().map(|it| it.evidence.len()).sum::<usize>() * 2);
        let mut number = |holder: Holder<'i>| {
            let next = numbers.len();
            *numbers.entry(holder).or_insert(next)
        };
        let (found, passed): (Vec<_>, Vec<_>) =
            all_evidence.into_iter().map(|it| (it.evidence, it.assignments)).unzip();
        let mut evidence: Vec<Evidence> = Vec::new();
        for (holder, more) in found.into_iter().flatten() {
            match evidence.get_mut(number(holder)) {
                Some(known) => known.keys.extend(more.keys),
                None => evidence.push(more),
            }
        }
        let numbered = |(holder, passed): (Holder<'i>, Passed<Holder<'i>>)| {
            let passed = match passed {
                Passed::Holder(from) => Passed::Holder(number(from)),
                Passed::Config(class) => Passed::Config(class),
                Passed::Other => Passed::Other,
                Passed::Unknown => Passed::Unknown,
            };
            (number(holder), passed)
        };
        let assignments: Vec<Assignment> = passed.into_iter().flatten().map(numbered).collect();
        let by_keys =
            |(holder, is_other): (usize, bool)| self.scope_by_keys(evidence.get(holder).filter(|_| !is_other)?);
        let others = holders_of_other_things(&assignments, numbers.len());
        let mut scopes: Vec<Option<Scope>> = others.into_par_iter().enumerate().map(by_keys).collect();
        self.propagate(&mut scopes, &evidence, &assignments);
        numbers.into_iter().filter_map(|(holder, number)| Some((holder, scopes[number].take()?))).collect()
    }

    /// Propagates configurations to the holders they are passed to. A match by type overrides a match by keys.
    fn propagate(&self, scopes: &mut [Option<Scope>], evidence: &[Evidence], assignments: &[Assignment]) {
        let mut is_typed = vec![false; scopes.len()];
        for _ in 0..16 {
            let mut has_grown = false;
            for &(holder, ref passed) in assignments {
                let (scope, comes_typed) = match *passed {
                    Passed::Config(class) => (self.of_schemas.get(&class), true),
                    Passed::Holder(from) => (scopes[from].as_ref(), is_typed[from]),
                    _ => continue,
                };
                let fits = |scope: &&Scope| {
                    evidence.get(holder).is_none_or(|it| {
                        (it.keys.len() <= 1 && is_named_as_config(self.settings, it.name))
                            || self.declared(scope, &it.keys) * 2 >= it.keys.len()
                    })
                };
                let is_new = scopes[holder].is_none() || (comes_typed && !is_typed[holder]);
                if let Some(scope) = scope.filter(|_| is_new).filter(fits) {
                    scopes[holder] = Some(scope.clone());
                    is_typed[holder] |= comes_typed;
                    has_grown = true;
                }
            }
            if !has_grown {
                break;
            }
        }
    }

    fn declared(&self, scope: &Scope, keys: &FxHashSet<&str>) -> usize {
        keys.iter().filter(|key| self.is_declared(scope, key)).count()
    }

    /// The family that a holder's name and keys point to.
    fn scope_by_keys(&self, evidence: &Evidence) -> Option<Scope> {
        let pooled = evidence.pooled.as_ref()?;
        let is_given = self.settings.names.iter().any(|it| it == evidence.name);
        let has_files = self.families.iter().any(|family| family.base.is_some());
        let path = &self.index[evidence.file].path;
        let candidates =
            self.families.iter().enumerate().filter(|(_, it)| it.base.is_some() || it.is_given || !has_files);
        let scored = candidates.map(|(position, family)| {
            let scope = (position, String::new());
            let home = family.base.map_or_else(
                || family.schema.map_or("", |it| &self.index[it.file].path),
                |base| &self.index.data_files[base].0,
            );
            let nearness = home.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
            (
                self.declared(&scope, &evidence.keys),
                self.declared(&scope, pooled),
                nearness,
                std::cmp::Reverse(position),
            )
        });
        let (own, in_pool, _, std::cmp::Reverse(family)) = scored.max()?;
        let (share, pool_share) = (own * 100 / evidence.keys.len(), in_pool * 100 / pooled.len());
        // Unrelated dictionaries often share a few keys, so they need a closer match.
        let fits = match evidence.is_item || self.families[family].base.is_none() {
            true => (share >= 75 && pool_share >= 60) || (share >= 50 && pool_share >= 80),
            false => share >= 50 && (pool_share >= 50 || own >= 3),
        };
        (is_given || fits).then_some((family, String::new()))
    }
}
