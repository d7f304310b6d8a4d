//! The call graph, from following functions, classes and instances through the whole program.
//!
//! For Python this is an inclusion-based points-to analysis (Andersen, 1994), in three phases: `lower` reduces each file
//! to the operations that move values, `solve` propagates values to a fixed point, and `edges` reads off the calls.
//! Rust's types settle most calls, so `rust` only adds those through traits and function values.
//!
//! The analysis misses what goes through a library without a row, `eval`, or a name computed at run time. Such a call
//! is unresolved, or counts as a call into the library. It never guesses a target from a name.

mod edges;
mod entry_points;
mod graph;
mod hierarchy;
mod lower;
mod names;
mod objects;
mod program;
mod rust;
mod search;
mod selection;
mod solve;

pub use edges::CONSTRUCTORS;
pub use entry_points::*;
pub use graph::*;
pub use lower::table_subjects;
pub use objects::*;
pub use search::*;
pub use selection::*;

use crate::index::Index;
use crate::knowledge::calls::{Libraries, Row};
use crate::model::SymbolKind;
use crate::prelude::*;
use hierarchy::Hierarchy;
use names::{Names, SharedNames};
use std::sync::{Mutex, PoisonError};

/// The code of all files, lowered.
pub struct Programs<'i> {
    index: &'i Index,
    libraries: Libraries,
    method_names: FxHashSet<&'i str>,
    names: Names<'i>,
    hierarchy: Hierarchy<'i>,
    files: Vec<program::Program>,
}

impl<'i> Programs<'i> {
    /// `rows` are the project's own additions to what is known about libraries.
    pub fn new(index: &'i Index, rows: &[Row]) -> Self {
        let libraries = Libraries::new(rows);
        let symbols = index.files.list.iter().flat_map(|source| &source.module.symbols);
        let methods = symbols.filter(|symbol| symbol.kind == SymbolKind::Method).map(|method| method.short_name());
        let (method_names, ids) = (methods.collect(), index.files.ids().collect_vec());
        let names = Mutex::default();
        let lower = |&file| lower::lower(index, &libraries, &method_names, SharedNames::new(&names), file);
        let (hierarchy, files) =
            rayon::join(|| Hierarchy::new(index, &libraries), || ids.par_iter().with_max_len(4).map(lower).collect());
        let names = names.into_inner().unwrap_or_else(PoisonError::into_inner);
        Programs { index, libraries, method_names, names, hierarchy, files }
    }

    /// The calls, and what expressions hold, which is too large to keep for long.
    pub fn solve(self, documents: &Documents) -> (CallGraph, Objects) {
        let Programs { index, libraries, method_names, names, hierarchy, files } = self;
        let (solution, contents) = solve::solve(index, &libraries, &method_names, names, &hierarchy, documents, &files);
        let mut found = edges::read(index, &libraries, &solution);
        drop(solution);
        let objects = Objects::new(files, contents);
        rust::add_calls(index, &method_names, &mut found);
        (CallGraph::from_files(index, found, method_names.iter().map(|&name| name.to_owned()).collect()), objects)
    }
}
