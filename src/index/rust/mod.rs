//! What the index knows about Rust.

pub mod behaviour;
pub mod cargo;
mod crates;
pub mod dependencies;
mod failures;
mod impls;
mod resolve;

pub use crates::Crates;
pub use failures::with_same_error;
pub use resolve::SharedTables;
