//! The collections, traits and small helpers that most files use.

pub(crate) use crate::paths;
pub use anyhow::{Context as _, Result, anyhow, bail, ensure};
pub use itertools::{Itertools, chain};
pub use rayon::prelude::*;
pub use rustc_hash::{FxHashMap, FxHashSet};
pub use serde::{Deserialize, Serialize};
pub use std::cmp::Reverse;
pub use std::collections::{BTreeMap, BTreeSet};
pub use std::iter::{once, successors};

pub type IndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
pub type IndexSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

/// Groups values by key, in the order in which the keys first occur.
pub fn grouped<K: Eq + std::hash::Hash, V>(pairs: impl IntoIterator<Item = (K, V)>) -> IndexMap<K, Vec<V>> {
    let mut groups = IndexMap::<K, Vec<V>>::default();
    pairs.into_iter().for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

/// `starts` and all that `next` leads to from them, nearest first.
pub fn reachable<T: Copy + Eq + std::hash::Hash, I: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    mut next: impl FnMut(T) -> I,
) -> IndexSet<T> {
    let (mut found, mut done): (IndexSet<T>, _) = (starts.into_iter().collect(), 0);
    while let Some(&item) = found.get_index(done) {
        found.extend(next(item));
        done += 1;
    }
    found
}

/// The part of `sorted` whose keys are in `range`.
pub fn slice_by_key<T>(sorted: &[T], (start, end): (u32, u32), key: impl Fn(&T) -> u32) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key(item) < start)..];
    &rest[..rest.partition_point(|item| key(item) < end)]
}

/// Moves the items to a vector of their size. With `shrink_to_fit`, the allocator would keep up to half as room.
pub fn without_spare_room<T>(mut items: Vec<T>) -> Vec<T> {
    let mut exact = Vec::with_capacity(items.len());
    exact.append(&mut items);
    exact
}

/// Splits `text` around the last of some ASCII signs. On short names, `rsplit_once` takes several times as long.
pub fn split_at_last<const N: usize>(text: &str, signs: [u8; N]) -> Option<(&str, &str)> {
    text.bytes().rposition(|byte| signs.contains(&byte)).map(|at| (&text[..at], &text[at + 1..]))
}

/// As `text.split_inclusive('\n')`, but with the processor's vector instructions.
pub fn whole_lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let line;
        (line, text) = text.split_at(memchr::memchr(b'\n', text.as_bytes()).map_or(text.len(), |at| at + 1));
        (!line.is_empty()).then_some(line)
    })
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn starts_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

pub fn is_identifier(text: &str) -> bool {
    starts_name(text) && text.chars().all(is_name_char)
}

pub fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// `text` if it applies, or else nothing.
pub fn optional(applies: bool, text: impl Into<String>) -> String {
    if applies { text.into() } else { String::new() }
}

/// `text` after `prefix`, or else nothing.
pub fn prefixed(prefix: &str, text: Option<impl std::fmt::Display>) -> String {
    text.map(|text| format!("{prefix}{text}")).unwrap_or_default()
}

/// Lowering and resolving recurse as deep as the code nests. Only the part of a stack that is used takes memory.
pub const STACK_SIZE: usize = 128 << 20;
