//! A package's features.

use super::manifest::Manifest;
use crate::prelude::*;

#[derive(Debug)]
pub struct Feature {
    pub enables: Vec<String>,
    pub comment: String,
}

pub(super) fn declared(manifest: &Manifest) -> BTreeMap<String, Feature> {
    let mut comments = comments(manifest.text);
    let feature = |(name, enables): (&String, &Vec<String>)| {
        let comment = comments.remove(name.as_str()).unwrap_or_default();
        (name.clone(), Feature { enables: enables.clone(), comment })
    };
    let mut all: BTreeMap<String, Feature> = manifest.tables.features.iter().map(feature).collect();
    // An optional dependency is a feature too, unless some feature names it with `dep:`.
    for (name, _) in manifest.dependencies().filter(|(_, dependency)| dependency.optional()) {
        let enables = vec![format!("dep:{name}")];
        if all.values().all(|feature| !feature.enables.contains(&enables[0])) {
            all.entry(name.clone()).or_insert(Feature { enables, comment: String::new() });
        }
    }
    all
}

/// The comment above or beside each feature. Read from the text, since the TOML parser drops comments.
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
