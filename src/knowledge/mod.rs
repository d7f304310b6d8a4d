//! Tables of what libraries mean, keyed by dotted name. Teaching libdoc a library is a change here and nowhere else.

use crate::prelude::*;
pub mod classes;
pub mod config;
pub mod effects;
pub mod performance;
pub mod rust;
pub mod sharding;
pub mod stdlib;

/// Whether `name` is one of the space-separated `patterns`. One that ends in `*` is a prefix.
fn is_listed(patterns: &str, name: &str) -> bool {
    patterns
        .split_ascii_whitespace()
        .any(|pattern| pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix)))
}

/// A look-up table of dotted names, built from rows of (value, packages, names).
struct Table<T>(FxHashMap<String, T>);

impl<T: Copy> Table<T> {
    fn new(rows: &[(T, &str, &str)]) -> Table<T> {
        let mut table = FxHashMap::default();
        for &(value, packages, names) in rows {
            for package in packages.split(' ') {
                table.extend(
                    names
                        .split_ascii_whitespace()
                        .map(|name| (format!("{package}.{name}").trim_start_matches('.').to_owned(), value)),
                );
            }
        }
        Table(table)
    }

    fn get(&self, name: &str) -> Option<T> {
        self.0.get(name).copied()
    }
}
