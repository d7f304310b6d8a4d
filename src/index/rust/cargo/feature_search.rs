//! Finds the features under which some code is compiled.

use super::{package::Package, targets::TargetKind};
use crate::prelude::*;
use cfg_expr::{Expression, Predicate};
use std::slice::from_ref;

/// Limits the search, which tries every subset of the features that the conditions name.
const MOST_NAMED_FEATURES: usize = 10;

/// Looks for features that make some conditions hold.
struct Search<'p> {
    package: &'p Package,
    conditions: Vec<Expression>,
    is_test_build: bool,
}

impl Package {
    /// The fewest Cargo options that enable the `required` features and satisfy all `gates`. None if no set of
    /// features does.
    pub fn feature_options(&self, required: &[String], gates: &[&String], is_test_build: bool) -> Option<Vec<String>> {
        let of_macros = &self.conditions.of_macros;
        let expanded = gates.iter().flat_map(|&gate| of_macros.get(gate).map_or(from_ref(gate), Vec::as_slice));
        let search = |required: &[String], more: &[String]| {
            let parse = |gate: &String| Expression::parse(gate).ok();
            let conditions = expanded.clone().map(parse).chain(more.iter().map(parse)).flatten().collect();
            Search { package: self, conditions, is_test_build }.options(required)
        };
        // Tests often use features that no gate names. A crate that has `full` is tested with that.
        let has_full = is_test_build && self.features.contains_key("full");
        let with_full = has_full.then(|| [required, &["full".to_owned()]].concat());
        let for_compiling = &self.conditions.for_compiling;
        // A `compile_error!` may itself be in a module that is not compiled.
        with_full
            .and_then(|required| search(&required, for_compiling))
            .or_else(|| search(required, for_compiling))
            .or_else(|| search(required, &[]))
    }
}

impl Search<'_> {
    fn options(&self, required: &[String]) -> Option<Vec<String>> {
        let mut features = self.fewest_features(required)?;
        let has_defaults = features.contains(&"default");
        if has_defaults {
            features.retain(|name| *name != "default" && !self.package.is_on_by_default(name));
        } else {
            // The crate may not build without its other defaults.
            let defaults = self.package.features.get("default").into_iter().flat_map(|feature| &feature.enables);
            for default in defaults.filter(|name| !name.starts_with("dep:")) {
                let with_it = [&features[..], &[default]].concat();
                if self.holds(&with_it) != Some(false) {
                    features = with_it;
                }
            }
        }
        let mut options = Vec::from_iter((!has_defaults).then(|| "--no-default-features".to_owned()));
        if !features.is_empty() {
            options.extend(["--features".to_owned(), features.iter().sorted().dedup().join(",")]);
        }
        Some(options)
    }

    /// The smallest feature set that works. Prefers one with the defaults, then one that works on every platform.
    fn fewest_features<'s>(&'s self, required: &'s [String]) -> Option<Vec<&'s str>> {
        let name_of = |predicate| if let Predicate::Feature(name) = predicate { Some(name) } else { None };
        let named = self.conditions.iter().flat_map(Expression::predicates).filter_map(name_of).unique();
        let named =
            named.filter(|name| self.package.features.contains_key(*name)).take(MOST_NAMED_FEATURES).collect_vec();
        let subsets = (0..1u32 << named.len()).sorted_by_key(|subset| subset.count_ones()).collect_vec();
        [&["default"][..], &[]].into_iter().find_map(|start| {
            let choices = subsets.iter().map(|subset| {
                let chosen = named.iter().enumerate().filter(|(at, _)| subset >> at & 1 == 1).map(|(_, name)| *name);
                start.iter().copied().chain(required.iter().map(String::as_str)).chain(chosen).collect_vec()
            });
            [Some(true), None].iter().find_map(|verdict| choices.clone().find(|choice| self.holds(choice) == *verdict))
        })
    }

    /// Whether the conditions hold with `features`. None if that depends on the platform or a build script.
    fn holds(&self, features: &[&str]) -> Option<bool> {
        let enabled = self.package.enabled_by(features.iter().copied());
        let has_script = self.package.targets.iter().any(|target| target.kind == TargetKind::Build);
        let value = |predicate: &Predicate| match *predicate {
            Predicate::Feature(name) => Some(enabled.contains(name)),
            Predicate::Test => Some(self.is_test_build),
            Predicate::Flag(literal @ ("true" | "false")) => Some(literal == "true"),
            Predicate::Flag(name) if !has_script && name != "doctest" => Some(false),
            _ => None,
        };
        let values: Vec<Option<bool>> = self.conditions.iter().map(|condition| condition.eval(value)).collect();
        if values.contains(&Some(false)) { Some(false) } else { values.into_iter().try_fold(true, |_, value| value) }
    }
}
