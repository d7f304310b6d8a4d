//! Which names `from module import *` may bring. Without this, a look-up in a package that gathers hundreds of modules
//! would read them all, and so be done again after an edit to any.

use super::layout::Layout;
use super::{FileId, SourceFile};
use crate::model::MODULE_BLOCK;
use crate::source::paths;
use crate::store::{Digest, digest_of};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;

/// For each file that is imported with `*`: the sorted hashes of the names, and their digest.
pub struct Offers(FxHashMap<FileId, (Vec<u64>, Digest)>);

impl Offers {
    pub fn new(files: &[SourceFile], layout: &Layout) -> Offers {
        let starred: FxHashSet<FileId> = files.iter().flat_map(|it| &it.wildcards).copied().collect();
        let own: FxHashMap<FileId, Vec<u64>> =
            starred.par_iter().map(|&file| (file, own_names(&files[file.0 as usize], files, layout))).collect();
        let with_those_passed_on = |&file: &FileId| {
            let (mut names, mut pending, mut seen) = (Vec::new(), vec![file], FxHashSet::from_iter([file]));
            while let Some(next) = pending.pop() {
                names.extend(&own[&next]);
                let source = &files[next.0 as usize];
                pending
                    .extend(source.wildcards.iter().filter(|&&it| source.module.exports.is_none() && seen.insert(it)));
            }
            names.sort_unstable();
            names.dedup();
            let digest = digest_of(&names);
            (file, (names, digest))
        };
        Offers(starred.par_iter().map(with_those_passed_on).collect())
    }

    pub fn may_bring(&self, from: FileId, name: &str) -> bool {
        self.0.get(&from).is_some_and(|(names, _)| names.binary_search(&FxBuildHasher.hash_one(name)).is_ok())
    }

    /// Of all that [`Offers::may_bring`] can say about the imports of `source`.
    pub fn digests_for(&self, source: &SourceFile) -> Vec<Option<&Digest>> {
        source.wildcards.iter().map(|from| self.0.get(from).map(|(_, digest)| digest)).collect()
    }
}

/// Those in its `__all__`, or else its variables and submodules.
fn own_names(source: &SourceFile, files: &[SourceFile], layout: &Layout) -> Vec<u64> {
    let module = &source.module;
    if let Some(exports) = &module.exports {
        return exports.iter().map(|name| FxBuildHasher.hash_one(name.as_str())).collect();
    }
    let variables = module.variables.iter().filter(|it| it.scope == MODULE_BLOCK).map(|it| module.slice(it.name));
    let submodules = source.package_folder().into_iter().flat_map(|folder| {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let inside = files[files.partition_point(|it| it.path < prefix)..].iter();
        let of_files = inside.map_while(move |it| paths::below(folder, &it.path));
        let of_links = layout.links().into_iter().filter_map(move |(link, _)| paths::below(folder, link));
        of_files.chain(of_links).filter_map(|rest| rest.split(['/', '.']).next())
    });
    let public = variables.chain(submodules).filter(|name| !name.starts_with('_'));
    public.map(|name| FxBuildHasher.hash_one(name)).collect()
}
