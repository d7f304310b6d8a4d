//! Faults in the rules, and in the names that code uses.

use super::{ShardingConfig, sites};
use crate::index::Index;
use crate::prelude::*;

#[derive(Serialize)]
pub struct Finding {
    /// `no-rule`, `unreachable-rule` or `unknown-axis`.
    pub kind: &'static str,
    /// The logical name or mesh axis, as the allow-list takes it.
    pub name: String,
    pub path: String,
    pub line: u32,
    pub message: String,
}

pub fn lint(index: &Index, config: &ShardingConfig) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (position, rule) in config.rules.iter().enumerate() {
        let mut add = |kind, name: &str, message| {
            findings.push(Finding { kind, name: name.to_owned(), path: rule.path.clone(), line: rule.line, message })
        };
        // Whenever the earlier rule is blocked, one that needs all its axes is blocked too.
        let mut namesakes = config.rules[..position].iter().filter(|earlier| earlier.name == rule.name);
        if let Some(earlier) = namesakes.find(|earlier| earlier.axes.iter().all(|axis| rule.axes.contains(axis))) {
            let message = format!(
                "this rule for `{}` can never apply: the one at line {} comes first and needs no other axis",
                rule.name, earlier.line
            );
            add("unreachable-rule", &rule.name, message);
        }
        for axis in rule.axes.iter().filter(|axis| !config.mesh_axes.contains(axis)) {
            let message = format!("the rule for `{}` names `{axis}`, which is not an axis of the mesh", rule.name);
            add("unknown-axis", axis, message);
        }
    }
    for file in index.files.ids_without_tests() {
        for site in sites::find(index, file, config) {
            findings.extend(site.names().filter(|name| !config.has_rule(name)).map(|name| Finding {
                kind: "no-rule",
                name: name.to_owned(),
                path: index[file].path.clone(),
                line: index.module(file).line_at(index.module(file).start_of(site.tuple)),
                message: format!("`{name}` has no rule, so that dimension is never sharded"),
            }));
        }
    }
    findings
}
