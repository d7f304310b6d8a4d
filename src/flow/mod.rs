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
mod lower;
mod program;
mod rust;
mod search;
mod selection;
mod solve;

pub use entry_points::*;
pub use graph::*;
pub use search::*;
pub use selection::*;

use crate::index::Index;
use crate::knowledge::calls::{Libraries, Row};
use crate::model::SymbolKind;
use crate::prelude::*;

impl CallGraph {
    /// `rows` are the project's own additions to what is known about libraries.
    pub fn new(index: &Index, rows: &[Row]) -> CallGraph {
        let libraries = Libraries::new(rows);
        let symbols = index.files.list.iter().flat_map(|source| &source.module.symbols);
        let methods = symbols.filter(|symbol| symbol.kind == SymbolKind::Method).map(|method| method.short_name());
        let (method_names, files) = (methods.collect(), index.files.ids().collect_vec());
        let programs: Vec<_> =
            files.par_iter().map(|&file| lower::lower(index, &libraries, &method_names, file)).collect();
        let solution = solve::solve(index, &libraries, &method_names, &programs);
        let mut found = edges::read(index, &libraries, &programs, &solution);
        rust::add_calls(index, &method_names, &mut found);
        CallGraph::from_files(index, found, method_names.into_iter().map(str::to_owned).collect())
    }
}
