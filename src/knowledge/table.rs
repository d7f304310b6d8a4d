//! The two forms in which names are listed.

use crate::prelude::*;

/// Whether `name` is one of the space-separated `patterns`. One that ends in `*` is a prefix.
pub fn is_listed(patterns: &str, name: &str) -> bool {
    // Most names are not listed, and searching for them is faster than splitting the list.
    let is_exact = patterns.contains(name) && patterns.split_ascii_whitespace().contains(&name);
    let word_before = |end: usize| split_at_last(&patterns[..end], *b" \n").map_or(&patterns[..end], |(_, word)| word);
    is_exact || memchr::memchr_iter(b'*', patterns.as_bytes()).any(|star| name.starts_with(word_before(star)))
}

/// A look-up table of dotted names, built from rows of (value, packages, names).
pub struct Table<T>(FxHashMap<String, T>);

impl<T: Copy> Table<T> {
    pub fn new(rows: &[(T, &str, &str)]) -> Table<T> {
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

    pub fn get(&self, name: &str) -> Option<T> {
        self.0.get(name).copied()
    }
}
