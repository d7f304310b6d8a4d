//! `libdoc.toml`.

mod file;
mod groups;
mod patterns;
mod profile;
mod schema;

pub use patterns::PathFilter;
pub use profile::*;
pub use schema::*;
