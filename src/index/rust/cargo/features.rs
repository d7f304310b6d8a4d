//! A package's features, and the options that switch on what some code needs.

use super::{Manifest, Package};
use cfg_expr::{Expression, Predicate};
use std::collections::{BTreeMap, BTreeSet};

/// Each subset of the features that a condition names is tried.
const MOST_NAMED_FEATURES: usize = 10;

#[derive(Debug, Hash)]
pub struct Feature {
    pub enables: Vec<String>,
    pub comment: String,
}

pub(super) fn declared(manifest: &Manifest) -> BTreeMap<String, Feature> {
    let mut comments = comments(manifest.text);
    let feature = |(name, enables): (&String, &Vec<String>)| {
        (
            name.clone(),
            Feature { enables: enables.clone(), comment: comments.remove(name.as_str()).unwrap_or_default() },
        )
    };
    let mut all: BTreeMap<String, Feature> = manifest.tables.features.iter().map(feature).collect();
    // An optional dependency is a feature too, unless some feature names it with `dep:`.
    for (name, _) in manifest.dependencies().filter(|(_, dependency)| dependency.optional()) {
        let enables = vec![format!("dep:{name}")];
        if all.values().all(|it| !it.enables.contains(&enables[0])) {
            all.entry(name.clone()).or_insert(Feature { enables, comment: String::new() });
        }
    }
    all
}

/// The comment above or beside each feature. The parser keeps none.
fn comments(text: &str) -> BTreeMap<&str, String> {
    let (mut comments, mut above) = (BTreeMap::new(), Vec::new());
    let lines = text.lines().map(str::trim).skip_while(|line| *line != "[features]").skip(1);
    for line in lines.take_while(|line| !line.starts_with('[')) {
        match (line.strip_prefix('#'), line.split_once('=')) {
            (Some(comment), _) => above.push(comment.trim_start_matches(['#', '!']).trim()),
            (_, Some((name, rest))) => {
                above.extend(rest.split_once('#').map(|(_, beside)| beside.trim()));
                comments.insert(name.trim().trim_matches('"'), std::mem::take(&mut above).join(" "));
            }
            _ => above.clear(),
        }
    }
    comments
}

impl Package {
    pub fn is_on_by_default(&self, feature: &str) -> bool {
        self.enabled_by(["default"]).contains(feature)
    }

    fn enabled_by<'f>(&'f self, features: impl IntoIterator<Item = &'f str>) -> BTreeSet<&'f str> {
        let (mut enabled, mut pending) = (BTreeSet::new(), Vec::from_iter(features));
        while let Some(written) = pending.pop() {
            // `dependency/feature` also switches on the feature that is named as the dependency.
            let name = written.split('/').next().unwrap_or(written);
            if let Some(feature) = self.features.get(name).filter(|_| enabled.insert(name)) {
                pending.extend(feature.enables.iter().map(String::as_str));
            }
        }
        enabled
    }

    /// The options, as few as may be, under which `required` features are on and all `gates` can hold. None if no
    /// features make them hold.
    pub fn feature_options(&self, required: &[String], gates: &[&String], is_test_build: bool) -> Option<Vec<String>> {
        let conditions: Vec<Expression> = gates.iter().filter_map(|gate| Expression::parse(gate).ok()).collect();
        let named = conditions.iter().flat_map(Expression::predicates).filter_map(|it| match it {
            Predicate::Feature(name) if self.features.contains_key(name) => Some(name),
            _ => None,
        });
        let named: Vec<&str> = named.collect::<BTreeSet<_>>().into_iter().take(MOST_NAMED_FEATURES).collect();
        // None where it depends on the platform.
        let holds = |features: &[&str]| {
            let enabled = self.enabled_by(features.iter().copied());
            let value = |predicate: &Predicate| match predicate {
                Predicate::Feature(name) => Some(enabled.contains(name)),
                Predicate::Test => Some(is_test_build),
                _ => None,
            };
            let values: Vec<Option<bool>> = conditions.iter().map(|it| it.eval(value)).collect();
            if values.contains(&Some(false)) { Some(false) } else { values.into_iter().try_fold(true, |_, it| it) }
        };
        let mut subsets: Vec<u32> = (0..1 << named.len()).collect();
        subsets.sort_by_key(|subset| subset.count_ones());
        let choice = |start: &'static [&str], subset: u32| -> Vec<&str> {
            let chosen = named.iter().enumerate().filter(|(at, _)| subset >> at & 1 == 1).map(|(_, name)| *name);
            start.iter().copied().chain(required.iter().map(String::as_str)).chain(chosen).collect()
        };
        let choices =
            || [&["default"][..], &[]].into_iter().flat_map(|start| subsets.iter().map(move |&it| choice(start, it)));
        let mut features =
            choices().find(|it| holds(it) == Some(true)).or_else(|| choices().find(|it| holds(it).is_none()))?;

        let has_defaults = features.contains(&"default");
        if has_defaults {
            features.retain(|it| *it != "default" && !self.is_on_by_default(it));
        }
        // The crate may not build without its other defaults.
        for default in self.features.get("default").iter().flat_map(|it| &it.enables).filter(|_| !has_defaults) {
            let with_it = [&features[..], &[default]].concat();
            if !default.starts_with("dep:") && holds(&with_it) == holds(&features) {
                features = with_it;
            }
        }
        let features = BTreeSet::from_iter(features).into_iter().collect::<Vec<_>>().join(",");
        let options = (!has_defaults).then_some("--no-default-features").into_iter();
        Some(
            options
                .chain(["--features", &features].into_iter().filter(|_| !features.is_empty()))
                .map(str::to_owned)
                .collect(),
        )
    }
}
