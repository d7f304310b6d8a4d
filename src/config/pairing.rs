//! Decides which class is the schema of which files, and which classes are configurations by themselves.

use super::Family;
use super::loaders::Sources;
use super::schema::{add_fields, nested_schema};
use crate::index::{Field, FileId, Index, SymbolRef};
use crate::knowledge::config::is_schema_name;
use crate::model::*;
use crate::prelude::*;

/// Adds each schema to the family that it describes, or to a new one. Returns the names in `given` that match nothing.
pub fn join_schemas<'g>(
    index: &Index,
    sources: &Sources,
    given: &'g [String],
    families: &mut Vec<Family>,
) -> Vec<&'g String> {
    let is_named = |class: SymbolRef, name: &str| {
        name == index[class].name || name == format!("{}.{}", index[class.file].name, index[class].name)
    };
    let is_given = |class: SymbolRef| given.iter().any(|name| is_named(class, name));
    let files: Vec<FileId> = index.files.ids_without_tests().collect();
    let classes =
        files.par_iter().flat_map_iter(|&file| index.symbols(file)).filter(|&class| index.can_be_schema(class));
    let mut schemas: Vec<(SymbolRef, Vec<Field>)> =
        classes.map(|class| (class, index.fields(class))).filter(|(_, fields)| !fields.is_empty()).collect();
    schemas.sort_by_key(|(class, fields)| Reverse((is_given(*class), fields.len())));
    let builds: FxHashMap<SymbolRef, Vec<(FileId, ExprId)>> =
        schemas.iter().map(|(class, _)| (*class, sources.builds(*class))).collect();
    let mut taken = FxHashSet::default();
    let fitting = |family: &Family| {
        let top_keys = family.keys.iter().filter(|(name, key)| key.default.is_some() && !name.contains('.')).count();
        let with_fit = |(class, fields): &(SymbolRef, Vec<Field>)| {
            Some((fit(index, (family, top_keys), *class, fields, is_given(*class), &builds[class])?, *class))
        };
        schemas.iter().filter(|_| family.schema.is_none()).filter_map(with_fit).collect_vec()
    };
    let fits = nearest_pairs(families.iter().map(fitting).collect());
    for (family, fits) in families.iter_mut().zip(fits) {
        if family.schema.is_none() {
            let best = fits.into_iter().filter(|(_, class)| !taken.contains(class)).max();
            family.schema = best.map(|(_, class)| class);
            family.is_schema_known = best.is_some_and(|(_, class)| is_given(class) || !builds[&class].is_empty());
        }
        // A loader that is told which class to build gives the same reads any of them.
        let sites = family.schema.and_then(|class| builds.get(&class));
        let shares_site = |class: &SymbolRef| {
            Some(*class) != family.schema
                && builds[class].iter().any(|site| sites.is_some_and(|own| own.contains(site)))
        };
        let is_related = |class: &SymbolRef| {
            index
                .classes_above(*class)
                .any(|base| family.schema.is_some_and(|own| index.classes_above(own).contains(&base)))
        };
        family.variants = schemas.iter().map(|(class, _)| *class).filter(shares_site).filter(is_related).collect();
        let stored = family.stored.iter().map(|(class, package)| (*class, format!("{package}."))).collect_vec();
        for (class, prefix) in
            chain(family.schema, family.variants.clone()).map(|class| (class, String::new())).chain(stored)
        {
            add_fields(index, class, &prefix, family, &|_| true);
        }
        taken.extend(family.classes.iter().map(|(class, _)| *class));
    }
    let is_wanted = |class: SymbolRef| {
        let is_settings = index.external_bases(class).any(|base| base.ends_with(".BaseSettings"));
        is_given(class) || (given.is_empty() && (is_settings || is_schema_name(index[class].short_name())))
    };
    let wanted = schemas.iter().map(|(class, _)| *class).filter(|&class| is_wanted(class) && !taken.contains(&class));
    add_class_families(index, &wanted.collect_vec(), &is_given, taken, families);
    given.iter().filter(|name| !schemas.iter().any(|(class, _)| is_named(*class, name))).collect()
}

/// How well a class describes a family's base. An earlier field outweighs all later ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    is_given: bool,
    is_built: bool,
    is_named: bool,
    nearness: usize,
    shared_keys: usize,
    fields: Reverse<usize>,
}

/// Programs side by side often have schemas that are nearly alike, and each program's files lie near its own. So a family
/// that several classes fit keeps the nearest, and leaves a class to a family that is nearer to it.
fn nearest_pairs(mut by_family: Vec<Vec<(Fit, SymbolRef)>>) -> Vec<Vec<(Fit, SymbolRef)>> {
    for fits in &mut by_family {
        // Lying near does not make up for declaring far fewer of the keys.
        let rank = |fit: &Fit| (fit.is_given, fit.is_built, fit.is_named, fit.shared_keys);
        let most = fits.iter().map(|(fit, _)| rank(fit)).max().map_or(0, |(.., keys)| keys);
        fits.iter_mut().filter(|(fit, _)| fit.shared_keys * 5 < most * 4).for_each(|(fit, _)| fit.nearness = 0);
    }
    let mut nearest = FxHashMap::<SymbolRef, usize>::default();
    for &(fit, class) in by_family.iter().filter_map(|fits| fits.iter().max()) {
        nearest.entry(class).and_modify(|most| *most = fit.nearness.max(*most)).or_insert(fit.nearness);
    }
    for fits in by_family.iter_mut().filter(|fits| fits.len() > 1) {
        let least = fits.iter().max().map(|(best, _)| best.nearness);
        fits.retain(|(fit, class)| fit.is_given || Some(fit.nearness) >= least.max(nearest.get(class).copied()));
    }
    by_family
}

/// None if `class` does not describe the family's base.
fn fit(
    index: &Index,
    (family, top_keys): (&Family, usize),
    class: SymbolRef,
    fields: &[Field],
    is_given: bool,
    sites: &[(FileId, ExprId)],
) -> Option<Fit> {
    let is_in_base =
        |field: &&Field| family.keys.get(index[field.symbol].short_name()).is_some_and(|key| key.default.is_some());
    let shared = fields.iter().filter(is_in_base).count();
    // The function that builds it names it, if only as the default of a parameter.
    let is_named = sites.iter().any(|&(file, expr)| {
        let owner = index.module(file).owner_of(expr);
        let within = owner.map_or((expr.get(), expr.get() + 1), |id| index.module(file)[id].exprs);
        index.graph.uses_among(file, within).iter().any(|usage| usage.target == class)
    });
    let fits = match (is_given, sites.is_empty()) {
        (true, _) => shared > 0,
        (_, false) => shared > 0 && shared * 2 >= top_keys,
        _ => shared >= 2 && shared * 2 >= top_keys && shared * 3 >= fields.len(),
    };
    let home = family.base.map_or("", |base| &index.data_files[base].0);
    let files = chain([class.file], sites.iter().map(|(file, _)| *file));
    let nearness = files.map(|file| paths::nearness(home, &index[file].path)).max().unwrap_or(0);
    let (is_built, fields) = (!sites.is_empty(), Reverse(fields.len()));
    fits.then_some(Fit { is_given, is_built, is_named, nearness, shared_keys: shared, fields })
}

/// A key belongs to the class that declares it. A base or a nested class is part of its user only if it has no other.
fn add_class_families(
    index: &Index,
    wanted: &[SymbolRef],
    is_given: &dyn Fn(SymbolRef) -> bool,
    mut taken: FxHashSet<SymbolRef>,
    families: &mut Vec<Family>,
) {
    let (mut users, mut pending, mut nested) =
        (FxHashMap::<SymbolRef, usize>::default(), wanted.to_vec(), FxHashSet::default());
    let mut all: IndexSet<SymbolRef> = wanted.iter().copied().collect();
    while let Some(class) = pending.pop() {
        let own = index.fields(class).into_iter().filter(|field| index.parent(field.symbol) == Some(class));
        let inner = own.filter_map(|field| nested_schema(index, &field)).collect_vec();
        let bases = index[class]
            .bases
            .iter()
            .filter_map(|base| index.symbol(class.file, index.module(class.file).without_subscript(base.value)));
        nested.extend(inner.iter().copied());
        // A base that is named as a configuration is one by itself.
        for (used, count) in chain(
            inner.iter().map(|&class| (class, 1)),
            bases.map(|base| (base, 1 + usize::from(wanted.contains(&base)))),
        ) {
            *users.entry(used).or_default() += count;
            pending.extend(all.insert(used).then_some(used));
        }
    }
    let is_part = |class: SymbolRef| users.get(&class) == Some(&1) && !is_given(class);
    for &class in all.iter().sorted_by_key(|&&class| is_part(class)) {
        if taken.contains(&class) || !index.can_be_schema(class) {
            continue;
        }
        let mut family =
            Family { schema: Some(class), is_schema_known: true, is_given: is_given(class), ..Family::default() };
        add_fields(index, class, "", &mut family, &|other| {
            other == class || (is_part(other) && !taken.contains(&other))
        });
        family.is_root = !nested.contains(&class);
        taken.extend(family.classes.iter().map(|(class, _)| *class));
        families.push(family);
    }
}
