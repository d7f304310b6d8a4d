//! Guesses which configuration a variable holds, for code that no known value gets to.
//!
//! A holder has a configuration if its type is the schema, if it is passed one, or if it is named like one and most
//! keys read from it are declared. It has none if it, or every value passed to it, is known to be something else.

use super::Family;
use super::holders::{ConfigEvidence, Evidence, Holder, Passed, is_named_as_config};
use crate::index::{Index, SymbolRef};
use crate::prelude::*;
use crate::settings::ConfigSettings;

/// A holder, and a value passed to it.
type Assignment<'i> = (Holder<'i>, Passed<'i>);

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

/// The holders to which every value passed, even indirectly, is known not to be a configuration.
fn holders_of_other_things<'i>(assignments: &[Assignment<'i>]) -> FxHashSet<Holder<'i>> {
    (0..4).fold(FxHashSet::default(), |others, _| {
        let mut verdicts = FxHashMap::default();
        for (holder, passed) in assignments {
            let is_other =
                matches!(passed, Passed::Other) || matches!(passed, Passed::Holder(from) if others.contains(from));
            *verdicts.entry(*holder).or_insert(true) &= is_other;
        }
        verdicts.into_iter().filter_map(|(holder, is_other)| is_other.then_some(holder)).collect()
    })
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
        let (mut evidence, mut assignments) = (FxHashMap::<Holder, Evidence>::default(), Vec::new());
        for of_file in all_evidence {
            assignments.extend(of_file.assignments);
            for (holder, more) in of_file.evidence {
                evidence.entry(holder).and_modify(|known| known.keys.extend(&more.keys)).or_insert(more);
            }
        }
        let others = holders_of_other_things(&assignments);
        let candidates = evidence.par_iter().filter(|(holder, _)| !others.contains(holder));
        let mut scopes: FxHashMap<Holder, Scope> =
            candidates.filter_map(|(&holder, found)| Some((holder, self.scope_by_keys(found)?))).collect();
        // Configurations spread to the holders that they are passed to. A match by type overrides a match by keys.
        let mut typed = FxHashSet::default();
        for _ in 0..16 {
            let mut has_grown = false;
            for &(holder, ref passed) in &assignments {
                let (scope, comes_typed) = match *passed {
                    Passed::Config(class) => (self.of_schemas.get(&class), true),
                    Passed::Holder(from) => (scopes.get(&from), typed.contains(&from)),
                    _ => continue,
                };
                let fits = |scope: &&Scope| {
                    evidence.get(&holder).is_none_or(|found| {
                        (found.keys.len() <= 1 && is_named_as_config(self.settings, found.name))
                            || self.declared(scope, &found.keys) * 2 >= found.keys.len()
                    })
                };
                let is_new = !scopes.contains_key(&holder) || (comes_typed && !typed.contains(&holder));
                if let Some(scope) = scope.filter(|_| is_new).filter(fits) {
                    scopes.insert(holder, scope.clone());
                    typed.extend(comes_typed.then_some(holder));
                    has_grown = true;
                }
            }
            if !has_grown {
                break;
            }
        }
        scopes
    }

    fn declared(&self, scope: &Scope, keys: &FxHashSet<&str>) -> usize {
        keys.iter().filter(|key| self.is_declared(scope, key)).count()
    }

    /// The family that a holder's name and keys point to.
    fn scope_by_keys(&self, evidence: &Evidence) -> Option<Scope> {
        let pooled = evidence.pooled.as_ref()?;
        let is_given = self.settings.names.iter().any(|given| given == evidence.name);
        let has_files = self.families.iter().any(|family| family.base.is_some());
        let path = &self.index[evidence.file].path;
        let candidates = self
            .families
            .iter()
            .enumerate()
            .filter(|(_, family)| family.base.is_some() || family.is_given || !has_files);
        let scored = candidates.map(|(position, family)| {
            let scope = (position, String::new());
            let of_schema = family.schema.map_or("", |class| &self.index[class.file].path);
            let home = family.base.map_or(of_schema, |base| &self.index.data_files[base].0);
            let nearness = home.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
            (self.declared(&scope, &evidence.keys), self.declared(&scope, pooled), nearness, Reverse(position))
        });
        let (own, in_pool, _, Reverse(family)) = scored.max()?;
        let (share, pool_share) = (own * 100 / evidence.keys.len(), in_pool * 100 / pooled.len());
        // Unrelated dictionaries often share a few keys, so they need a closer match.
        let fits = match evidence.is_item || self.families[family].base.is_none() {
            true => (share >= 75 && pool_share >= 60) || (share >= 50 && pool_share >= 80),
            false => share >= 50 && (pool_share >= 50 || own >= 3),
        };
        (is_given || fits).then_some((family, String::new()))
    }
}
