//! What a change can affect: code, programs, configurations and tests.
//!
//! Unlike the call graph on pages, this errs towards too much, since a missed test is worse than a spare one.

mod changes;
mod configs;
mod graph;
mod links;
mod mentions;
mod report;
mod search;

pub use changes::Changes;
pub use report::{Impact, Step};
