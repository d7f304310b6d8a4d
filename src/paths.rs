//! Paths as libdoc keeps them: relative to the root, with `/`, and empty for the root itself.

use crate::prelude::split_at_last;
use anyhow::{Context, Result};
use itertools::Itertools;
use relative_path::RelativePath;
use std::iter::successors;
use std::path::{Component, Path, PathBuf};

pub fn parent(path: &str) -> &str {
    split_at_last(path, *b"/").map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    split_at_last(path, *b"/").map_or(path, |(_, name)| name)
}

/// The file name without its extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    split_at_last(name, *b".").map_or(name, |(stem, _)| stem)
}

/// Without the dot.
pub fn extension(path: &str) -> &str {
    split_at_last(file_name(path), *b".").map_or("", |(_, extension)| extension)
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() { [folder, name].concat() } else { [folder, "/", name].concat() }
}

/// The folders above `path`, nearest first, ending with the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    successors(Some(path), |path| (!path.is_empty()).then(|| parent(path))).skip(1)
}

/// The rest of `path` if it lies under `folder`.
pub fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// Strips the trailing components `end` from `path`. None if it does not end with them.
pub fn without_end<'p>(path: &'p str, end: &str) -> Option<&'p str> {
    let start = path.strip_suffix(end)?;
    if start.is_empty() || end.is_empty() { Some(start) } else { start.strip_suffix('/') }
}

/// `relative` as seen from `folder`, with `.` and `..` resolved. It starts with `..` if it leaves the root.
pub fn resolve(folder: &str, relative: &str) -> String {
    RelativePath::new(folder).join(relative).normalize().into_string()
}

/// The relative path from `folder` to `path`.
pub fn relative(folder: &str, path: &str) -> String {
    let split = |path| str::split(path, ['/']).filter(|part| !part.is_empty());
    let (mut ups, mut downs) = (split(folder).peekable(), split(path).peekable());
    while ups.next_if(|part| downs.next_if_eq(part).is_some()).is_some() {}
    let mut relative = String::with_capacity(folder.len() + path.len());
    relative.extend(Itertools::intersperse(ups.map(|_| "..").chain(downs), "/"));
    relative
}

/// How many folders two paths share, from the root on.
pub fn nearness(a: &str, b: &str) -> usize {
    parent(a).split('/').zip(parent(b).split('/')).take_while(|(a, b)| a == b && !a.is_empty()).count()
}

/// The shortest end of `path` that none of `others` ends in, itself aside.
pub fn distinct_end<'p, 'o>(path: &'p str, others: impl Iterator<Item = &'o str>) -> &'p str {
    let namesakes = others.filter(|other| *other != path && file_name(other) == file_name(path)).collect_vec();
    let mut ends = ancestors(path).filter_map(|folder| below(folder, path));
    ends.find(|end| namesakes.iter().all(|other| without_end(other, end).is_none())).unwrap_or(path)
}

pub fn to_slashes(path: &Path) -> Option<String> {
    let parts = path.components().filter(|part| !matches!(part, Component::RootDir | Component::CurDir));
    Some(parts.map(|part| part.as_os_str().to_str()).collect::<Option<Vec<_>>>()?.join("/"))
}

/// An absolute path with its links resolved as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = real.canonicalize().unwrap_or(real);
        }
    }
    real
}

/// Quotes `word` for a POSIX shell, if it needs it.
pub fn shell_word(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-./:=@+,".contains(c));
    let word = if word.starts_with('-') { format!("./{word}") } else { word.to_owned() };
    if is_plain { word } else { format!("'{}'", word.replace('\'', "'\\''")) }
}

pub fn is_test_folder(folder: &str) -> bool {
    folder.split('/').any(|part| part == "test" || part == "tests")
}

/// Whether its name or its folder marks a file as test code, whatever the settings say.
pub fn is_named_as_test(path: &str) -> bool {
    let stem = stem(path);
    let is_named_so =
        stem.starts_with("test_") || stem.ends_with("_test") || stem.ends_with("_tests") || stem == "conftest";
    is_named_so || is_test_folder(parent(path))
}

pub fn real_folder(folder: &Path) -> Result<PathBuf> {
    folder.canonicalize().with_context(|| format!("{}: cannot enter this folder", folder.display()))
}
