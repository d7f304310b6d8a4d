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
    /// The families that keys alone can point to.
    candidates: Vec<usize>,
    /// By key, the candidates that have it.
    candidates_with: IndexMap<&'i str, Vec<usize>>,
    pub of_schemas: FxHashMap<SymbolRef, Scope>,
}

/// How many of some keys each family has.
struct Matches {
    keys: usize,
    by_family: FxHashMap<usize, usize>,
}

impl Matches {
    fn of(&self, family: usize) -> usize {
        self.by_family.get(&family).copied().unwrap_or(0)
    }

    fn percent(&self, family: usize) -> usize {
        self.of(family) * 100 / self.keys
    }
}

/// The holders to which every value passed, even indirectly, is known not to be a configuration.
fn holders_of_other_things<'i>(assignments: &[Assignment<'i>]) -> FxHashSet<Holder<'i>> {
    let may_be_config = |passed: &Passed| matches!(passed, Passed::Config(_) | Passed::Unknown);
    let ruled_out: FxHashSet<Holder> = assignments.iter().filter(|it| may_be_config(&it.1)).map(|it| it.0).collect();
    let mut sources = FxHashMap::<Holder, Vec<Holder>>::default();
    for (holder, passed) in assignments.iter().filter(|(holder, _)| !ruled_out.contains(holder)) {
        sources.entry(*holder).or_default().extend(if let Passed::Holder(from) = passed { Some(*from) } else { None });
    }
    (0..4).fold(FxHashSet::default(), |others, _| {
        let is_other = |from: &[Holder]| from.iter().all(|source| others.contains(source));
        sources.iter().filter(|(_, from)| is_other(from)).map(|(holder, _)| *holder).collect()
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
        let has_files = families.iter().any(|family| family.base.is_some());
        let candidates =
            families.iter().positions(|family| family.base.is_some() || family.is_given || !has_files).collect_vec();
        let candidates_with =
            grouped(candidates.iter().flat_map(|&at| families[at].keys.keys().map(move |key| (key.as_str(), at))));
        ScopeSolver { index, settings, families, keys, candidates, candidates_with, of_schemas }
    }

    pub fn is_declared(&self, (family, prefix): &Scope, key: &str) -> bool {
        let keys = &self.keys[*family];
        if prefix.is_empty() { keys.contains(key) } else { keys.contains(&*[prefix, key].concat()) }
    }

    /// Combines the evidence of all files to decide which configuration each holder has.
    pub fn scopes(&self, all_evidence: Vec<ConfigEvidence<'i>>) -> FxHashMap<Holder<'i>, Scope> {
        let (mut evidence, mut assignments) = (FxHashMap::<Holder, Evidence>::default(), Vec::new());
        // The keys read from all holders of one name in a file.
        let mut pools = FxHashMap::<_, FxHashSet<&str>>::default();
        let pool = |found: &Evidence<'i>| (found.file, found.name, found.is_item);
        for of_file in all_evidence {
            assignments.extend(of_file.assignments);
            for (holder, more) in of_file.evidence {
                pools.entry(pool(&more)).or_default().extend(&more.keys);
                evidence.entry(holder).and_modify(|known| known.keys.extend(&more.keys)).or_insert(more);
            }
        }
        let others = holders_of_other_things(&assignments);
        let likely = evidence.iter().filter(|(holder, found)| found.is_likely && !others.contains(holder));
        let by_pool = Vec::from_iter(grouped(likely.map(|(&holder, found)| (pool(found), (holder, found)))));
        let by_keys = by_pool.into_par_iter().flat_map_iter(|(name, holders)| {
            let pooled = self.matches(&pools[&name]);
            holders.into_iter().filter_map(move |(holder, found)| Some((holder, self.scope_by_keys(found, &pooled)?)))
        });
        let mut scopes: FxHashMap<Holder, Scope> = by_keys.collect();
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

    fn matches(&self, keys: &FxHashSet<&str>) -> Matches {
        let families = keys.iter().filter_map(|key| self.candidates_with.get(key)).flatten();
        Matches { keys: keys.len(), by_family: families.copied().counts().into_iter().collect() }
    }

    /// The family that a holder's name and keys point to.
    fn scope_by_keys(&self, evidence: &Evidence, pooled: &Matches) -> Option<Scope> {
        let is_given = self.settings.names.iter().any(|given| given == evidence.name);
        let (path, own) = (&self.index[evidence.file].path, self.matches(&evidence.keys));
        let rank = |&position: &usize| {
            let family = &self.families[position];
            let of_schema = family.schema.map_or("", |class| &self.index[class.file].path);
            let home = family.base.map_or(of_schema, |base| &self.index.data_files[base].0);
            (own.of(position), pooled.of(position), paths::nearness(home, path), Reverse(position))
        };
        let any = || self.candidates.iter().filter(|_| is_given).copied().max_by_key(rank);
        let family = own.by_family.keys().copied().max_by_key(rank).or_else(any)?;
        let (share, pool_share) = (own.percent(family), pooled.percent(family));
        // Unrelated dictionaries often share a few keys, so they need a closer match.
        let fits = match evidence.is_item || self.families[family].base.is_none() {
            true => (share >= 75 && pool_share >= 60) || (share >= 50 && pool_share >= 80),
            false => share >= 50 && (pool_share >= 50 || own.of(family) >= 3),
        };
        (is_given || fits).then_some((family, String::new()))
    }
}
