//! The repository's packages, and how they depend on each other.

use super::listing::{FolderSummary, Listing};
use crate::facts::prelude::*;

/// A folder with the modules below it that no other package has. In a project that is one package: a single module.
#[derive(Serialize)]
pub struct PackageFacts<'c> {
    pub path: &'c str,
    pub is_folder: bool,
    pub summary: FolderSummary<'c>,
    /// The largest first.
    pub modules: Vec<ModuleName<'c>>,
    /// The position of each package that it imports from, with the number of its modules that do.
    pub uses: BTreeMap<usize, usize>,
}

/// Splits every folder that holds more than a third of the modules into its subfolders.
pub(super) fn packages<'c>(listing: &Listing<'c>) -> Vec<PackageFacts<'c>> {
    let (index, files) = (&listing.code.index, listing.without_tests().collect_vec());
    let sizes = files.iter().flat_map(|&file| paths::ancestors(&index[file].path)).counts();
    let folder_of = |path: &'c str| {
        let small = paths::ancestors(path).take_while(|folder| sizes[folder] * 3 <= files.len());
        small.last().unwrap_or(paths::parent(path))
    };
    let by = |key: &dyn Fn(&'c str) -> &'c str| grouped(files.iter().map(|&file| (key(&index[file].path), file)));
    let is_folder = by(&folder_of).values().filter(|files| files.len() > 1).count() > 1;
    let mut groups = if is_folder { by(&folder_of) } else { by(&|path| path) };
    groups.sort_keys();
    let homes: BTreeMap<FileId, usize> =
        groups.values().enumerate().flat_map(|(at, files)| files.iter().map(move |&file| (file, at))).collect();
    let package = |(at, (path, mut files)): (usize, (&'c str, Vec<FileId>))| {
        let used_by =
            |&file: &FileId| index.graph.dependencies(file).keys().filter_map(|used| homes.get(used)).unique();
        let uses = files.iter().flat_map(used_by).copied().filter(|&other| other != at).counts().into_iter().collect();
        let summary = listing.summary_of(path, &files);
        files.sort_by_key(|&file| Reverse(index.module(file).exprs.len().max(1).ilog2()));
        PackageFacts { path, is_folder, summary, modules: listing.code.module_names(files), uses }
    };
    groups.into_iter().enumerate().map(package).collect()
}
