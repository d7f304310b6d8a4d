//! Keeps a result about one file between runs, and has it worked out again only if a file that it read has changed.

use super::FileId;
use super::reading::{Facet, recording};
use crate::store::{Cache, Digest, digest_of};
use serde::{Deserialize, Serialize};

/// Holds two records for a file: which files the work read, by that file's state; and the result, by their states.
pub struct Memory<'c> {
    cache: &'c Cache,
    /// Of the kind of work, and of all that it can learn without reading a file.
    context: Digest,
    /// By file, a digest of what the work can read of it.
    states: Vec<Digest>,
}

impl<'c> Memory<'c> {
    pub fn new(cache: &'c Cache, context: Digest, states: Vec<Digest>) -> Self {
        Memory { cache, context, states }
    }

    /// For work that also reads the results of this, given the state that came with each.
    pub fn building_on(self, states: Vec<Digest>) -> Self {
        Memory { states, ..self }
    }

    /// For another kind of work on the same states.
    pub fn for_work(&self, context: &impl std::hash::Hash) -> Self {
        Memory { cache: self.cache, context: digest_of(&(self.context, context)), states: self.states.clone() }
    }

    fn state(&self, file: FileId, read: Option<&[Facet]>) -> Digest {
        let own = |file: FileId| (file, self.states.get(file.0 as usize));
        let read = read.map(|facets| facets.iter().map(|facet| own(facet.file())).collect::<Vec<_>>());
        digest_of(&(self.context, own(file), read))
    }

    /// The result, and a digest of all that it depends on.
    pub fn recall_or<T: Serialize + Deserialize<'c>>(&self, file: FileId, work: impl FnOnce() -> T) -> (T, Digest) {
        if !self.cache.is_on() {
            return (work(), Digest::default());
        }
        let of_list = blake3::hash(&self.state(file, None));
        let known: Option<Vec<Facet>> = self.cache.get(&of_list);
        let state = known.as_deref().map(|read| self.state(file, Some(read)));
        state.and_then(|state| Some((self.cache.get(&blake3::hash(&state))?, state))).unwrap_or_else(|| {
            let (result, read) = recording(self.states.len(), work);
            let state = self.state(file, Some(&read));
            self.cache.put(&blake3::hash(&state), &result);
            if known.as_ref() != Some(&read) {
                self.cache.put(&of_list, &read);
            }
            (result, state)
        })
    }
}
