//! What must be on Python's import path for a file to load, given that only the project at the root is installed.

use crate::index::graph::Graph;
use crate::index::{FileId, Files, Location};
use crate::prelude::*;

/// For each file, the sorted import roots that it needs, directly or through its imports.
pub fn needed_roots(files: &Files, graph: &Graph) -> Vec<Vec<String>> {
    let mut importers: BTreeMap<&str, Vec<FileId>> = BTreeMap::new();
    for (file, source) in files.ids().zip(&files.list) {
        for (import, (location, _)) in
            source.module.imports.iter().zip(&source.imported).filter(|(import, _)| import.level == 0)
        {
            let root = match location {
                Location::File(imported) => files.layout.import_root(&files[*imported].path, &import.module),
                Location::Folder(folder) => files.layout.import_root(folder, &import.module),
                Location::External | Location::Missing => None,
            };
            if let Some(root) = root.filter(|root| !files.layout.is_installed(root)) {
                importers.entry(root).or_default().push(file);
            }
        }
    }
    let mut needed: Vec<Vec<String>> = vec![Vec::new(); files.list.len()];
    for (root, mut pending) in importers {
        while let Some(file) = pending.pop() {
            let roots = &mut needed[file.0 as usize];
            if roots.last().is_none_or(|last| last != root) {
                roots.push(root.to_owned());
                pending.extend(graph.dependents(file));
            }
        }
    }
    needed
}
