//! What resolving each file finds: what its names mean, and whom it uses.

use super::graph::{Dependency, Use, dependencies_of, find_uses};
use super::memory::Memory;
use super::resolve::{self, Meanings};
use super::{FileId, Files, rust};
use crate::model::Language;
use crate::store::{Cache, Digest, digest_of};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize)]
pub struct Findings {
    pub meanings: Meanings,
    /// In source order.
    pub uses: Vec<Use>,
    pub dependencies: BTreeMap<FileId, Dependency>,
}

impl Findings {
    fn new(files: &Files, file: FileId, meanings: Meanings) -> Findings {
        let uses = find_uses(files, file, &meanings);
        Findings { dependencies: dependencies_of(files, file, &meanings, &uses), meanings, uses }
    }
}

/// By file; and the memory for work that builds on them.
pub fn find_all<'c>(files: &Files, cache: &'c Cache) -> (Vec<Findings>, Memory<'c>) {
    let paths: Vec<_> = files.list.iter().map(|it| &it.path).collect();
    let states: Vec<Digest> = files
        .list
        .par_iter()
        .map(|it| {
            digest_of(&(
                &it.module.text_hash,
                &it.imported,
                it.is_test,
                files.offers.digests_for(it),
                &it.lazy,
                &it.fixtures,
            ))
        })
        .collect();
    let memory =
        Memory::new(cache, digest_of(&(paths, files.layout.links(), &files.runner, &files.plugins)), states.clone());
    let world = rust::World::new(files);
    let find = |(state, file): (Digest, u32)| {
        let file = FileId(file);
        match files.module(file).language {
            Language::Python => {
                memory.recall_or(file, || Findings::new(files, file, resolve::resolve_file(files, file)))
            }
            // Any file may hold an `impl` block that matters, so nothing about the names in a Rust file is kept.
            Language::Rust => (Findings::new(files, file, world.resolve_file(files, file)), state),
        }
    };
    let (findings, states) = states.into_par_iter().zip(0..files.list.len() as u32).with_max_len(4).map(find).unzip();
    (findings, memory.building_on(states))
}
