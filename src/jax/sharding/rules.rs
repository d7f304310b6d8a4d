//! Logical names to a `PartitionSpec`, as `flax.linen.logical_to_mesh_axes` does it.

use crate::prelude::*;
#[derive(Clone, Debug, Serialize)]
pub struct Rule {
    pub name: String,
    pub axes: Vec<String>,
    pub path: String,
    pub line: u32,
}

pub enum Verdict<'r> {
    Won,
    /// The mesh axis that was taken, and the dimension that took it.
    Blocked(&'r str, usize),
}

pub struct Resolution<'r> {
    /// The mesh axes of each dimension.
    pub spec: Vec<Vec<String>>,
    /// For each dimension, the rules that were tried, with their positions.
    pub trials: Vec<Vec<(usize, Verdict<'r>)>>,
}

/// Goes through the rules, not the dimensions. A rule applies, whole or not at all, if its dimension is still
/// unassigned and none of its mesh axes is taken. None is an unnamed dimension.
pub fn resolve<'r>(names: &[Option<&str>], rules: &'r [Rule]) -> Result<Resolution<'r>> {
    if let Some(name) = names.iter().enumerate().find_map(|(at, name)| name.filter(|_| names[..at].contains(name))) {
        bail!("the logical name `{name}` stands twice, which Flax rejects; give each dimension its own name, or None");
    }
    let mut resolution =
        Resolution { spec: vec![Vec::new(); names.len()], trials: names.iter().map(|_| Vec::new()).collect() };
    for (position, rule) in rules.iter().enumerate() {
        let Some(dimension) = names.iter().position(|name| *name == Some(&rule.name)) else { continue };
        if matches!(resolution.trials[dimension].last(), Some((_, Verdict::Won))) {
            continue;
        }
        let blocked = rule.axes.iter().find_map(|axis| {
            Some(Verdict::Blocked(axis, resolution.spec.iter().position(|taken| taken.contains(axis))?))
        });
        if blocked.is_none() {
            resolution.spec[dimension].clone_from(&rule.axes);
        }
        resolution.trials[dimension].push((position, blocked.unwrap_or(Verdict::Won)));
    }
    Ok(resolution)
}

/// NNX puts the rules into a dictionary, so the last for a name wins, and no rule blocks another.
pub fn resolve_as_nnx<'r>(names: &[Option<&str>], rules: &'r [Rule]) -> Resolution<'r> {
    let winners = names.iter().map(|name| rules.iter().rposition(|rule| Some(&*rule.name) == *name)).collect_vec();
    Resolution {
        spec: winners.iter().map(|winner| winner.map(|at| rules[at].axes.clone()).unwrap_or_default()).collect(),
        trials: winners.iter().map(|winner| winner.iter().map(|&at| (at, Verdict::Won)).collect()).collect(),
    }
}

/// As Python would write it.
pub fn spec_text(spec: &[Vec<String>]) -> String {
    let dimension = |axes: &Vec<String>| match &axes[..] {
        [] => "None".to_owned(),
        [only] => format!("'{only}'"),
        many => format!("('{}')", many.join("', '")),
    };
    format!("P({})", spec.iter().map(dimension).join(", "))
}
