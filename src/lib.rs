//! libdoc reads a code base without running it, and writes one Markdown page for each source file.
//!
//! The interface is the command line, which [`run`] offers to Rust programs.

mod analyze;
mod ask;
mod catalog;
mod cli;
mod config;
mod diff;
mod eval;
mod facts;
mod flow;
#[cfg(fuzzing)]
pub mod fuzzing;
mod git;
mod impact;
mod index;
mod jax;
mod knowledge;
mod library;
mod markdown;
mod mcp;
mod model;
mod page;
mod paths;
mod prelude;
mod query;
mod recording;
mod render;
mod settings;
mod site;
mod source;
mod spelling;
mod store;
mod testing;

pub use cli::run;

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded_properties() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
