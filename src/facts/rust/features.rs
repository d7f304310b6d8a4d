//! Cargo features, and the code that they gate.

use crate::facts::configuration::{FeatureFacts, FeatureGate};
use crate::facts::prelude::*;
use crate::index::Package;

/// The features that the file's gates name, and for the root of a crate also all the others.
pub fn of_module<'c>(cx: &Context<'c>) -> Vec<FeatureFacts<'c>> {
    let crates = &cx.index.files.crates;
    let Some(((package, _), placement)) = crates.target(cx.file).zip(crates.placements.get(&cx.file)) else {
        return Vec::new();
    };
    let is_root = placement.root == cx.file && !cx.source.is_test;
    let offered: Vec<&str> =
        package.features.keys().map(String::as_str).filter(|name| is_root && *name != "default").collect();
    let of_file: Vec<&str> = placement.gates.iter().flat_map(|gate| features_in(gate)).collect();
    let mut gates = grouped(gates_in(cx.code, cx.file));
    offered.iter().chain(&of_file).for_each(|name| _ = gates.entry(name).or_default());
    let facts = |(name, gates)| FeatureFacts {
        is_offered_here: offered.contains(&name),
        gates_whole_file: of_file.contains(&name),
        ..feature(package, name, gates)
    };
    gates.into_iter().map(facts).collect()
}

/// One feature, with its gates in every file of the package.
pub fn feature_of_package<'c>(code: &'c Codebase, package: &'c Package, name: &'c str) -> FeatureFacts<'c> {
    let files = &code.index.files;
    let is_own =
        |&file: &FileId| files.crates.target(file).is_some_and(|(owner, _)| owner.manifest == package.manifest);
    let gates = files.ids().filter(is_own).flat_map(|file| gates_in(code, file)).filter(|(named, _)| *named == name);
    feature(package, name, gates.map(|(_, gate)| gate).collect())
}

fn feature<'c>(package: &'c Package, name: &'c str, gates: Vec<FeatureGate<'c>>) -> FeatureFacts<'c> {
    let declared = package.features.get(name);
    FeatureFacts {
        name,
        manifest: &package.manifest,
        is_declared: declared.is_some(),
        is_default: package.is_on_by_default(name),
        enables: declared.map_or(&[], |feature| &feature.enables),
        comment: declared.map_or("", |feature| &feature.comment),
        is_offered_here: false,
        gates_whole_file: false,
        gates,
    }
}

/// Each gate, once for each feature that it names.
fn gates_in(code: &Codebase, file: FileId) -> impl Iterator<Item = (&str, FeatureGate<'_>)> {
    let module = code.index.module(file);
    module.gates.iter().flat_map(move |gate| {
        let (condition, at) = (gate.condition.as_str(), gate.span.start);
        let declared = module.namespaces.iter().find(|found| found.at == at).map(|found| format!("mod {}", found.name));
        let item = slice_by_key(&module.symbols, (at, at + 1), |symbol| symbol.span.start).first();
        let subject = declared.or_else(|| Some(item.or(module.owner_at(at).map(|id| &module[id]))?.name.clone()));
        let place = code.place(file, at);
        features_in(condition).map(move |name| {
            (name, FeatureGate { condition, is_negated: negates(condition, name), subject: subject.clone(), place })
        })
    })
}

fn features_in(condition: &str) -> impl Iterator<Item = &str> {
    let words = condition.match_indices("feature").filter(|(at, _)| !condition[..*at].ends_with('_'));
    words.filter_map(|(at, word)| condition[at + word.len()..].trim_start().strip_prefix('=')?.split('"').nth(1))
}

/// Whether the condition asks for `feature` to be off.
fn negates(condition: &str, feature: &str) -> bool {
    let before = condition.split(&format!("\"{feature}\"")).next().unwrap_or_default();
    let mut open = Vec::new();
    for (at, bracket) in before.match_indices(['(', ')']) {
        if bracket == "(" { open.push(before[..at].trim_end().ends_with("not")) } else { _ = open.pop() }
    }
    open.into_iter().filter(|&is_not| is_not).count() % 2 == 1
}
