//! pytest's patterns for names and paths.

use crate::paths;
use globset::{GlobBuilder, GlobSet};

/// A pattern without `/` matches a file name, and one with `/` matches the end of a path.
pub struct PathPatterns {
    names: GlobSet,
    ends: GlobSet,
}

impl PathPatterns {
    pub fn new(patterns: Vec<&str>) -> PathPatterns {
        let (ends, names): (Vec<&str>, Vec<&str>) = patterns.into_iter().partition(|pattern| pattern.contains('/'));
        PathPatterns {
            names: fnmatch(names.into_iter().map(str::to_owned)),
            ends: fnmatch(ends.iter().map(|end| format!("*/{end}"))),
        }
    }

    pub fn is_match(&self, path: &str) -> bool {
        self.names.is_match(paths::file_name(path)) || (!self.ends.is_empty() && self.ends.is_match(format!("/{path}")))
    }
}

/// Makes a pattern that is relative to `folder` relative to the root.
pub fn below(folder: &str, pattern: &str) -> String {
    paths::resolve(&globset::escape(folder), pattern)
}

/// Compiles patterns with the rules of Python's `fnmatch`, where `*` also matches `/`.
pub fn fnmatch(patterns: impl Iterator<Item = String>) -> GlobSet {
    globs(patterns.map(|pattern| pattern.replace("**", "*")), false)
}

pub fn globs(patterns: impl Iterator<Item = String>, stops_at_slash: bool) -> GlobSet {
    let glob = |pattern: String| {
        // Python's globs have no `{a,b}` alternatives.
        let literal = pattern.replace("[{]", "{").replace("[}]", "}").replace('{', "[{]").replace('}', "[}]");
        GlobBuilder::new(&literal).literal_separator(stops_at_slash).backslash_escape(false).build().ok()
    };
    GlobSet::new(patterns.filter_map(glob)).unwrap_or_default()
}
