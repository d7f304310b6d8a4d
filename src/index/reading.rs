//! Records which parts of the index a page or a resolver reads, so that its work stands until one of them changes.
//!
//! Whatever the index holds about one file must be reached through [`note`], and hashed in [`Index::digest`].
//! All else belongs in [`Index::shared_digest`].

use super::{FileId, Files, Index};
use crate::store::{Digest, digest_of};
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};

#[derive(Clone, Copy)]
pub enum Aspect {
    /// Its text, and what its names mean.
    Content,
    /// Who imports, calls and tests it.
    Users,
}

/// One aspect of one file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Facet(pub u32);

const NOT_RECORDING: u32 = u32::MAX;

thread_local! {
    static LATEST: Cell<u32> = const { Cell::new(NOT_RECORDING) };
    static SEEN: RefCell<Vec<bool>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub fn note(file: FileId, aspect: Aspect) {
    let (facet, latest) = (file.0 * 2 + aspect as u32, LATEST.get());
    if latest != NOT_RECORDING && latest != facet {
        note_another(facet);
    }
}

#[inline(never)]
fn note_another(facet: u32) {
    LATEST.set(facet);
    SEEN.with_borrow_mut(|seen| seen[facet as usize] = true);
}

impl Facet {
    pub fn file(self) -> FileId {
        FileId(self.0 / 2)
    }
}

/// Runs `work`, which must stay on this thread, and tells what it read.
pub fn recording<T>(file_count: usize, work: impl FnOnce() -> T) -> (T, Vec<Facet>) {
    SEEN.set(vec![false; file_count * 2]);
    LATEST.set(NOT_RECORDING - 1);
    let result = work();
    LATEST.set(NOT_RECORDING);
    (result, SEEN.take().into_iter().zip(0..).filter_map(|(is_seen, facet)| is_seen.then_some(Facet(facet))).collect())
}

impl Index {
    pub fn facet_count(&self) -> usize {
        self.files.list.len() * 2
    }

    pub fn digest(&self, facet: Facet) -> Digest {
        let (file, graph, outside) = (facet.file(), &self.graph, &self.outside);
        if facet.0 % 2 == Aspect::Users as u32 {
            let users: Vec<_> = self.symbols(file).map(|it| (graph.uses_of(it), self.tests.reaching(it))).collect();
            return digest_of(&(users, graph.dependents(file)));
        }
        let source = &self[file];
        digest_of(&(
            (&source.module.text_hash, &source.module.problems, &source.imported, self.meanings_of(file)),
            (
                graph.uses_in_file(file),
                graph.dependencies(file),
                self.config.reads_in_file(file),
                self.tests.in_file(file),
                self.needed_roots(file),
            ),
            (outside.documents.get(&file), outside.launchers.get(&file), outside.console_scripts.get(&file)),
        ))
    }

    /// Of what belongs to no one source, apart from the texts of YAML files and manifests.
    pub fn shared_digest(&self) -> Digest {
        let names: Vec<_> = self.files.list.iter().map(|it| (&it.path, &it.name, it.is_test)).collect();
        let Files { crates, layout, runner, .. } = &self.files;
        digest_of(&(names, &self.config.families, crates, layout.imported_names(), layout.declarations(), runner))
    }
}
