//! XLA's dumps: the collectives of each compiled module, and the Python lines that cause them.

mod dump;
mod groups;
pub mod measurement;
mod module;
mod parse;
mod shapes;

pub use dump::read_dump;
pub use module::*;

#[cfg(fuzzing)]
pub use parse::parse;
