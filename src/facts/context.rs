//! The module whose facts are being derived, with the look-ups that several groups of facts share.

use super::codebase::Codebase;
use super::docs::{Drift, find_drift};
use super::evidence::*;
use super::outline::Outline;
use crate::index::{EnvironmentUse, FileId, Index, SourceFile, SymbolRef, Use};
use crate::model::*;
use crate::prelude::*;

/// What the index alone says about a file.
pub(super) struct FileTables {
    pub outline: Outline,
    ranked: Vec<SymbolRef>,
    environment: Vec<EnvironmentUse>,
    pub drift: Vec<Drift>,
}

impl FileTables {
    pub fn new(index: &Index, file: FileId) -> FileTables {
        let outline = Outline::new(index, file);
        let (ranked, environment) = (rank_symbols(index, file, &outline), index.environment(file));
        FileTables { outline, ranked, environment, drift: find_drift(index.module(file)) }
    }
}

pub struct Context<'c> {
    pub code: &'c Codebase,
    pub index: &'c Index,
    pub file: FileId,
    pub source: &'c SourceFile,
    pub module: &'c Module,
    pub outline: &'c Outline,
    /// The public top-level symbols, those most used from other files first.
    pub ranked: &'c [SymbolRef],
    pub environment: &'c [EnvironmentUse],
    pub drift: &'c [Drift],
}

impl<'c> Context<'c> {
    pub fn new(code: &'c Codebase, file: FileId) -> Self {
        let (index, FileTables { outline, ranked, environment, drift }) = (&code.index, code.file_tables(file));
        let (source, module) = (&index[file], index.module(file));
        Context { code, index, file, source, module, outline, ranked, environment, drift }
    }

    pub fn symbol(&self, id: SymbolId) -> SymbolRef {
        SymbolRef { file: self.file, id }
    }

    pub fn name(&self, symbol: SymbolRef) -> SymbolName<'c> {
        self.code.name(symbol)
    }

    pub fn name_of(&self, id: SymbolId) -> SymbolName<'c> {
        self.name(self.symbol(id))
    }

    pub fn place(&self, offset: u32) -> Place<'c> {
        self.code.place(self.file, offset)
    }

    pub fn place_of(&self, expr: ExprId) -> Place<'c> {
        self.place(self.module.start_of(expr))
    }

    pub fn quote(&self, text: &'c str, offset: u32) -> Quote<'c> {
        let subject = self.module.subject_at(offset).map(|id| &*self.module[id].name);
        Quote { text, place: self.place(offset), subject }
    }

    /// Whether the code at `offset` belongs on the page. The unit tests inside a source do not.
    pub fn shows(&self, offset: u32) -> bool {
        self.source.is_test || !self.module.is_test_at(offset)
    }

    /// Whether the page may name `symbol`. Only the page of a test file names test code.
    pub fn may_name(&self, symbol: SymbolRef) -> bool {
        self.source.is_test || !self.index.is_test_code(symbol)
    }

    /// The main symbol of every function and method.
    pub fn callables(&self) -> impl Iterator<Item = SymbolRef> + '_ {
        let methods = self.outline.classes.iter().flat_map(|(_, methods)| methods);
        methods.chain(&self.outline.functions).map(|heading| self.symbol(heading.main))
    }

    /// The calls of `symbol` outside tests. On the page of a test file, all calls.
    pub fn calls_of(&self, symbol: SymbolRef) -> impl Iterator<Item = &'c Use> {
        self.index.calls_of(symbol).filter(|call| self.source.is_test || !call.is_in_test)
    }

    /// The calls of this module's symbols from other files, or from its unit tests.
    pub fn calls_from_outside(&self) -> impl Iterator<Item = &'c Use> {
        let symbols = self.index.symbols(self.file).filter(|&symbol| self.may_name(symbol));
        symbols.flat_map(|symbol| self.index.calls_of(symbol)).filter(|call| self.is_from_outside(call))
    }

    pub fn is_from_outside(&self, usage: &Use) -> bool {
        usage.file != self.file || usage.is_in_test != self.source.is_test
    }

    /// The symbols' docstrings and the comments, each with its offset.
    pub fn docs_and_comments(&self) -> impl Iterator<Item = (u32, &'c str)> {
        let module = self.module;
        let docs = module.symbols.iter().filter_map(|symbol| Some((symbol.doc_span?.start, symbol.doc.as_deref()?)));
        let text = |comment: Span| (comment.start, module.slice(comment).trim_start_matches(['#', '/']));
        docs.chain(module.plain_comments().map(text))
    }
}

fn rank_symbols(index: &Index, file: FileId, outline: &Outline) -> Vec<SymbolRef> {
    let (module, conventions) = (index.module(file), index.module(file).language.conventions());
    let rank = |symbol: SymbolRef| {
        let parts = chain!([symbol], index.files.members(symbol), index.methods(symbol)).unique();
        let files = parts.flat_map(|part| index.graph.uses_of(part)).map(|usage| usage.file).dedup().unique();
        let (tests, users): (Vec<_>, Vec<_>) =
            files.filter(|&user| user != file).partition(|&user| index[user].is_test);
        let found = &index[symbol];
        let is_main = (module.main_block.is_some() || conventions.starts_at_main) && found.name == "main";
        let is_offered = found.is_public || (conventions.is_checked && (is_main || !users.is_empty()));
        // Only orders of magnitude count, so that an edit seldom changes the order.
        let rank = (
            index.deprecation(symbol).is_none(),
            is_offered,
            is_main,
            users.len().checked_ilog2(),
            !tests.is_empty(),
            found.size().checked_ilog(4),
        );
        ((found.is_public && found.form() != Form::Impl) || !users.is_empty()).then_some((Reverse(rank), symbol))
    };
    let headings = outline.classes.iter().map(|(class, _)| class).chain(&outline.functions);
    let top =
        headings.map(|heading| SymbolRef { file, id: heading.main }).filter(|&symbol| index[symbol].parent.is_none());
    top.filter_map(rank).sorted_by_key(|(rank, _)| *rank).map(|(_, symbol)| symbol).collect()
}
