//! What is kept from one call to the next, for as long as no file changes.

use crate::library::{Progress, Watch, Workspace};
use crate::prelude::*;
use crate::query::search::SearchIndex;
use crate::source::Project;
use std::cell::OnceCell;
use std::path::Path;
use std::time::SystemTime;

const MOST_ANSWERS: usize = 32;

/// Standard output belongs to the protocol, so progress is not shown.
struct Silent;

impl Progress for Silent {
    fn begin(&self, _: &'static str, _: usize) {}
    fn advance(&self) {}
    fn finish_one(&self, _: &str) {}
}

/// The work tree as it is now, locked for writing.
pub fn open(root: &Path, uses_cache: bool) -> Result<Workspace<'static>> {
    Workspace::open(Project::open(root)?, None, uses_cache, &Silent)
}

pub struct Session {
    /// Not locked, and so never written to.
    pub workspace: Workspace<'static>,
    pub watch: Watch,
    search_index: OnceCell<SearchIndex>,
    /// The latest whole answers by question, so that going on with one costs nothing.
    answers: IndexMap<String, String>,
}

impl Session {
    pub fn new(root: &Path, uses_cache: bool) -> Result<Session> {
        let (opened, mut workspace) = (SystemTime::now(), open(root, uses_cache)?);
        let watch = Watch::new(&workspace, opened);
        workspace.unlock();
        workspace.keep_codebases();
        Ok(Session { workspace, watch, search_index: OnceCell::new(), answers: IndexMap::default() })
    }

    pub fn search_index(&self) -> &SearchIndex {
        self.search_index.get_or_init(|| self.workspace.search_index())
    }

    /// The earlier answer to `question` if there is one and `may_reuse`, or else a new one.
    pub fn answer(
        &mut self,
        question: String,
        may_reuse: bool,
        find: impl FnOnce(&Session) -> Result<String>,
    ) -> Result<String> {
        let text = self.answers.shift_remove(&question).filter(|_| may_reuse).map_or_else(|| find(self), Ok)?;
        self.answers.drain(..(self.answers.len() + 1).saturating_sub(MOST_ANSWERS));
        self.answers.insert(question, text.clone());
        Ok(text)
    }
}
