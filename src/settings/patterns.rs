//! Path patterns, as in `.gitignore`.

use super::schema::{FILE_NAME, Settings};
use crate::prelude::*;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

impl Settings {
    pub fn filter(&self) -> Result<PathFilter> {
        let include = (!self.include.is_empty()).then(|| path_patterns("include", &self.include)).transpose()?;
        Ok(PathFilter { include, exclude: path_patterns("exclude", &self.exclude)? })
    }
}

/// The `include` and `exclude` settings, compiled.
pub struct PathFilter {
    include: Option<GlobSet>,
    exclude: GlobSet,
}

impl PathFilter {
    pub fn excludes(&self, path: &str) -> bool {
        self.exclude.is_match(path)
    }

    pub fn includes(&self, path: &str) -> bool {
        self.include.as_ref().is_none_or(|patterns| patterns.is_match(path))
    }
}

/// As in `.gitignore`, a pattern covers everything under a folder that it matches, and one without `/` fits any depth.
pub fn path_patterns(key: &str, patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for written in patterns {
        let pattern = written.trim_end_matches('/');
        let depth = if pattern.contains('/') { "" } else { "**/" };
        let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
        for suffix in ["", "/**"] {
            let glob = GlobBuilder::new(&format!("{depth}{pattern}{suffix}")).literal_separator(true).build();
            set.add(glob.map_err(|error| {
                anyhow!("{FILE_NAME}: `{written}` in `{key}` is not a valid pattern: {}", error.kind())
            })?);
        }
    }
    Ok(set.build()?)
}
