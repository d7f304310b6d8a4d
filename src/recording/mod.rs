//! `libdoc record`: what the repository's functions did in a real run.
//!
//! `run` starts the user's command with the recorder from `recorder/`, `logs` turns what that leaves into a
//! [`Recording`], and `matched` finds the parts of stored recordings that still describe the code.

mod format;
pub mod logs;
mod matched;
mod observed;
pub mod run;
mod symbols;

pub use format::*;
pub use matched::*;
pub use observed::*;
pub use symbols::bindings_of;
